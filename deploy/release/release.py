#!/usr/bin/env python3
"""Writes the files of a release from programs that are already built. Use it through make."""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Mapping

import chart
import image
import sbom
from archive import Entry, compress, read_tree, tar, under
from kustomize import DEPLOY, RenderError, render

(VERSION,) = re.findall(r"(?m)^ +VERSION (\d+\.\d+\.\d+)$",
                        (DEPLOY.parent / "CMakeLists.txt").read_text())
NAME = f"node-warden-{VERSION}"
CHART, IMAGE = f"{NAME}.tgz", f"{NAME}-image.tar"
PLUGIN, DOCUMENTS = "kubectl-warden", "share/doc/node-warden/"

Installed = Mapping[str, Mapping[str, Entry]]


def git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", DEPLOY.parent, *arguments])


def install(builds: list[Path]) -> Installed:
    """The installed files of each build folder, by the architecture in its program's ELF header."""
    installed = {}
    for build in builds:
        with tempfile.TemporaryDirectory() as prefix:
            subprocess.run(["cmake", "--install", build, "--strip", "--prefix", prefix],
                           stdout=subprocess.DEVNULL, check=True)
            entries = read_tree(Path(prefix))
        installed[{62: "amd64", 183: "arm64"}[entries["bin/node-warden"].data[18]]] = entries
    return installed


def plugin_files(installed: Mapping[str, Entry]) -> dict[str, Entry]:
    """For krew, which refuses an archive that holds a link and wants a LICENSE at its top."""
    documents = {name.removeprefix(DOCUMENTS): entry for name, entry in installed.items()
                 if name.startswith(DOCUMENTS)}
    return {PLUGIN: installed["bin/node-warden"], **documents}


def krew_manifest(archives: Mapping[str, tuple[str, bytes]], download_url: str) -> bytes:
    """`archives` has a file's name and bytes for each architecture. JSON is YAML to krew."""
    return json.dumps({
        "apiVersion": "krew.googlecontainertools.github.com/v1alpha2", "kind": "Plugin",
        "metadata": {"name": "warden"},
        "spec": {
            "version": f"v{VERSION}", "shortDescription": "Preview and steer node-warden's repairs",
            "platforms": [{
                "selector": {"matchLabels": {"os": "linux", "arch": architecture}},
                "uri": f"{download_url.rstrip('/')}/{name}" if download_url else name,
                "sha256": hashlib.sha256(data).hexdigest(), "bin": PLUGIN,
            } for architecture, (name, data) in sorted(archives.items())]},
    }, indent=2).encode() + b"\n"


def everything(installed: Installed, repository: str, download_url: str) -> dict[str, bytes]:
    if git("status", "--porcelain"):
        sys.exit("A release is made from a commit, and this checkout has changes.")
    committed = time.gmtime(int(git("log", "-1", "--format=%ct")))
    files, plugins = {}, {}
    for architecture, entries in installed.items():
        suffix = f"{VERSION}-linux-{architecture}"
        folder = f"node-warden-{suffix}"
        files[f"{folder}.tar.gz"] = compress(tar(under(folder, entries)))
        plugins[architecture] = f"{PLUGIN}-{suffix}.tar.gz", compress(tar(plugin_files(entries)))
    files |= {
        **dict(plugins.values()),
        IMAGE: image.build(installed, repository, VERSION),
        CHART: chart.build(repository, VERSION),
        f"{NAME}-source.tar.gz": compress(git("archive", f"--prefix={NAME}/", "HEAD")),
        f"{NAME}.spdx.json": sbom.build(installed, VERSION,
                                        time.strftime("%Y-%m-%dT%H:%M:%SZ", committed)),
        "install.yaml": render(DEPLOY, images=[{
            "name": "node-warden", "newName": repository, "newTag": VERSION}]).encode(),
        "argocd-health.yaml": render(DEPLOY / "argocd").encode(),
        "warden.yaml": krew_manifest(plugins, download_url),
    }
    files["SHA256SUMS"] = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n"
                                  for name, data in sorted(files.items())).encode()
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("chart", "image", "all"))
    parser.add_argument("output", type=Path, help="the folder to write to")
    parser.add_argument("builds", type=Path, nargs="*", help="a build folder for each architecture")
    parser.add_argument("--registry", default="", help="where the image will be: HOST[/PATH]")
    parser.add_argument("--download-url", default="", help="where the files will be, for krew")
    options = parser.parse_args()
    if not re.fullmatch(r"([a-z0-9.-]+(:\d+)?(/[a-z0-9._-]+)*)?", options.registry):
        parser.error(f"'{options.registry}' is not like example.com/team, in lower case")
    repository = f"{options.registry}/node-warden".lstrip("/")

    if options.what == "chart":
        files = {CHART: chart.build(repository, VERSION)}
    elif options.what == "image":
        files = {IMAGE: image.build(install(options.builds), repository, VERSION)}
    else:
        files = everything(install(options.builds), repository, options.download_url)
    options.output.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (options.output / name).write_bytes(data)
        print(options.output / name)


if __name__ == "__main__":
    try:
        main()
    except RenderError as error:
        sys.exit(str(error))
