"""The files of a release agree with each other and with the programs. krew itself is not run."""

import hashlib
import json
import re
import tarfile

from released import NAME, RELEASE, VERSION, ReleaseTest, run

EMULATOR = {"amd64": [], "arm64": ["qemu-aarch64"]}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Files(ReleaseTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.unpacked = {architecture: cls.unpack(f"{NAME}-linux-{architecture}.tar.gz")
                        for architecture in EMULATOR}

    def test_every_file_has_its_checksum(self):
        checked = run("sha256sum", "--check", "SHA256SUMS", cwd=RELEASE).splitlines()
        self.assertEqual(checked, [f"{path.name}: OK" for path in sorted(RELEASE.iterdir())
                                   if path.name != "SHA256SUMS"])

    def test_the_programs_are_static(self):
        for folder in self.unpacked.values():
            headers = run("readelf", "--program-headers", "--dynamic", folder / "bin/node-warden")
            self.assertIn("LOAD", headers)
            self.assertNotRegex(headers, "INTERP|NEEDED")

    def test_the_sbom_has_the_versions_that_each_program_reports(self):
        packages = {each["SPDXID"].removeprefix("SPDXRef-"): each for each in
                    json.loads((RELEASE / f"{NAME}.spdx.json").read_text())["packages"]}
        for architecture, folder in self.unpacked.items():
            program = folder / "bin/node-warden"
            self.assertEqual(packages[f"{architecture}-node-warden"]["checksums"],
                             [{"algorithm": "SHA256", "checksumValue": sha256(program)}])
            reported = run(*EMULATOR[architecture], program, "version").lower().splitlines()
            self.assertGreater(len(reported), 6)
            for name, version in map(str.split, reported):
                listed = packages[f"{architecture}-{name.replace('libcurl', 'curl')}"]
                self.assertRegex(listed["versionInfo"], rf"^{re.escape(version)}\b")
            for name in ("glibc", "libgcc", "tzdata"):
                self.assertRegex(packages[f"{architecture}-{name}"]["versionInfo"], r"^\d")

    def test_the_krew_manifest_finds_a_plugin_and_a_licence_in_each_archive(self):
        """Without `files`, krew installs the archive as it is."""
        spec = json.loads((RELEASE / "warden.yaml").read_text())["spec"]
        self.assertEqual((spec["version"], len(spec["platforms"])), (f"v{VERSION}", 2))
        for platform in spec["platforms"]:
            architecture = platform["selector"]["matchLabels"]["arch"]
            archive = RELEASE / platform["uri"].rpartition("/")[2]
            self.assertEqual(sha256(archive), platform["sha256"])
            self.assertNotIn("files", platform)
            installed = self.folder / f"krew-{architecture}"
            with tarfile.open(archive) as opened:
                self.assertEqual([each.name for each in opened if not each.isfile()
                                  and not each.isdir()], [], "krew unpacks nothing else")
                opened.extractall(installed)
            self.assertTrue((installed / "LICENSE").is_file())
            self.assertIn(VERSION,
                          run(*EMULATOR[architecture], installed / platform["bin"], "version"))
