"""A throwaway certificate authority, on the openssl command."""

import itertools
import ssl
import subprocess
from pathlib import Path
from typing import NamedTuple, Sequence

_serials = itertools.count(1)


class KeyPair(NamedTuple):
    certificate: Path
    key: Path

    def flags(self, server: str) -> list[str]:
        """The flags that make node-warden's "webhook" or "metrics" server use this pair."""
        return [f"--{server}-cert-path={self.key.parent}", f"--{server}-cert-key={self.key.name}",
                f"--{server}-cert-name={self.certificate.name}"]


def _make(folder: Path, subject: str, arguments: Sequence[str | Path]) -> KeyPair:
    stem = f"pki-{next(_serials)}"
    pair = KeyPair(folder / f"{stem}.crt", folder / f"{stem}.key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", subject,
                    "-out", pair.certificate, "-keyout", pair.key, *arguments],
                   check=True, capture_output=True)
    return pair


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.certificate, self.key = _make(folder, "/CN=node-warden test CA",
                                           ["-addext", "keyUsage=critical,keyCertSign"])

    def issue_server(self, *names: str) -> KeyPair:
        """`names` are like "IP:127.0.0.1" or "DNS:localhost"."""
        return self._issue("/CN=server", f"subjectAltName={','.join(names)}")

    def issue_client(self, user: str, *groups: str) -> KeyPair:
        subject = "".join(f"/O={group}" for group in groups) + f"/CN={user}"
        return self._issue(subject, "extendedKeyUsage=clientAuth")

    def _issue(self, subject: str, extension: str) -> KeyPair:
        return _make(self._folder, subject,
                     ["-CA", self.certificate, "-CAkey", self.key, "-addext", extension,
                      "-addext", "basicConstraints=critical,CA:FALSE"])


def certificate(folder: Path, name: str, *extensions: str, issuer: KeyPair | None = None,
                key: str | Path = "P-256", signing: Sequence[str] = ()) -> KeyPair:
    """One with exactly these extensions, for CN=`name`, and self-signed without an issuer.

    `key` is a key's file, a curve, "rsa:BITS" or a name like "ed25519". `signing` is for
    `openssl x509`.
    """
    stem = folder / f"pki-{next(_serials)}"
    pair = KeyPair(stem.with_suffix(".crt"),
                   key if isinstance(key, Path) else stem.with_suffix(".key"))
    if isinstance(key, str):
        algorithm, _, bits = key.partition(":")
        kind = (["EC", "-pkeyopt", f"ec_paramgen_curve:{key}"] if key.startswith("P-") else
                [algorithm, "-pkeyopt", f"rsa_keygen_bits:{bits}"] if bits else [algorithm])
        subprocess.run(["openssl", "genpkey", "-out", pair.key, "-algorithm", *kind], check=True,
                       capture_output=True)
    stem.write_text("\n".join(extensions))
    public = stem.with_suffix(".pub")
    subprocess.run(["openssl", "pkey", "-in", pair.key, "-pubout", "-out", public], check=True)
    signer: list[str | Path] = (
        ["-force_pubkey", public, "-CA", issuer.certificate, "-CAkey", issuer.key]
        if issuer else ["-key", pair.key])
    subprocess.run(["openssl", "x509", "-new", "-subj", f"/CN={name}", "-days", "2", "-extfile",
                    stem, "-out", pair.certificate, *signer, *signing], check=True,
                   capture_output=True)
    return pair


def _copy(pair: KeyPair, der: bytes) -> KeyPair:
    path = pair.certificate.with_name(f"pki-{next(_serials)}.crt")
    path.write_text(ssl.DER_cert_to_PEM_cert(der))
    return KeyPair(path, pair.key)


def edited(pair: KeyPair, old: bytes, new: bytes) -> KeyPair:
    """A copy with bytes that openssl would not write. Its signature no longer holds."""
    der = ssl.PEM_cert_to_DER_cert(pair.certificate.read_text())
    assert old in der and len(old) == len(new)
    return _copy(pair, der.replace(old, new))


def _splice(der: bytes, at: int, old: bytes, new: bytes) -> bytes:
    if at == 0:
        return new + der[len(old):]
    start = 2 + (der[1] - 0x80 if der[1] > 0x80 else 0)
    end = start + (int.from_bytes(der[2:start], "big") if start > 2 else der[1])
    if at >= end:
        return der[:end] + _splice(der[end:], at - end, old, new)
    content = _splice(der[start:end], at - start, old, new)
    length = len(content).to_bytes(1 if len(content) < 0x100 else 2, "big")
    head = bytes([der[0]] if len(content) < 0x80 else [der[0], 0x80 + len(length)])
    return head + length + content + der[end:]


def resized(pair: KeyPair, old: bytes, new: bytes) -> KeyPair:
    """A copy with the last of these whole elements replaced, and the lengths around it mended."""
    der = ssl.PEM_cert_to_DER_cert(pair.certificate.read_text())
    return _copy(pair, _splice(der, der.rindex(old), old, new))
