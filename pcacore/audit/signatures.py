"""Detached signatures, made and checked by OpenSSH's `ssh-keygen -Y`."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Literal

from pcacore.support.errors import UserError
from pcacore.support.i18n import _
from pcacore.versions import checksums, log
from pcacore.versions.manifest import read_manifest

NAMESPACE = "pcacore"


@dataclass(frozen=True)
class SignatureCheck:
    """What one signature shows."""

    state: Literal["trusted", "unchecked", "bad"]
    text: str


def sign(version: Path, key: Path, meaning: str, signer: str | None) -> Path:
    """Signs a statement that names the version's digest, and returns the statement's file."""
    manifest = read_manifest(version)
    statement = {
        "analysis": manifest.analysis,
        "version": manifest.version,
        "digest": checksums.version_digest(version),
    }
    statement |= {"signer": signer or log.account(), "time": log.now(), "meaning": meaning}
    content = json.dumps(statement, ensure_ascii=False, indent=1).encode() + b"\n"
    signed = _ssh_keygen(["sign", "-f", str(key.resolve()), "-n", NAMESPACE], content)
    if signed.returncode:
        cause = " ".join(signed.stderr.decode(errors="replace").split())
        raise UserError(_("{key} cannot sign: {cause}. Give an OpenSSH private key.", key=key, cause=cause))
    candidates = (_beside(version, str(number)) for number in count(1))
    path = next(path for path in candidates if not path.exists())
    for target, data in ((path, content), (_signature_of(path), signed.stdout)):
        with target.open("xb") as file:
            file.write(data)
        target.chmod(0o444)
    return path


def check(version: Path, signers: Path | None) -> list[SignatureCheck]:
    """Every signature beside the version, by the list of allowed signers if there is one."""
    prefix = _beside(version, "").name.removesuffix(".json")
    names = {
        path.name.removesuffix(".sig") for path in version.resolve().parent.iterdir() if path.name.startswith(prefix)
    }
    return [
        _check(version.resolve().parent / name, checksums.version_digest(version), signers) for name in sorted(names)
    ]


def _check(path: Path, digest: str, signers: Path | None) -> SignatureCheck:
    signature = _signature_of(path)
    if not (checksums.is_plain_file(path) and checksums.is_plain_file(signature)):
        return SignatureCheck("bad", _("{file} lacks its statement or its signature.", file=path.name))
    content = path.read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        copy = str(shutil.copy(signature, Path(scratch, "signature")))
        if _ssh_keygen(["check-novalidate", "-n", NAMESPACE, "-s", copy], content).returncode:
            return SignatureCheck("bad", _("{file} does not match its signature.", file=path.name))
        try:
            said = {name: json.loads(content)[name] for name in ("digest", "signer", "time", "meaning")}
        except (ValueError, KeyError, TypeError):
            return SignatureCheck("bad", _("{file} is missing or damaged.", file=path.name))
        if said["digest"] != digest:
            return SignatureCheck("bad", _("{file} signs other content than this version holds.", file=path.name))
        if signers is None:
            text = _(
                "Signed “{meaning}” at {time}, in the name of {signer}. "
                "Whose key it is was not checked: use `--signers`.",
                **said,
            )
            return SignatureCheck("unchecked", text)
        signer = _allowed_signer(signers, copy, content, at=None)
        if signer:
            text = _(
                "Signed “{meaning}” at {time}, in the name of {signer}, by {principal}, a trusted signer.",
                principal=signer,
                **said,
            )
            return SignatureCheck("trusted", text)
        signed_at = _past_time(said["time"])
        signer = _allowed_signer(signers, copy, content, at=signed_at) if signed_at else None
        if signer:
            text = _(
                "Signed “{meaning}” at {time}, in the name of {signer}, by {principal}, whose key was valid then and "
                "has since expired. The time is the signer's own statement.",
                principal=signer,
                **said,
            )
            return SignatureCheck("trusted", text)
    return SignatureCheck(
        "bad", _("{file} is signed by a key that {signers} does not allow.", file=path.name, signers=signers)
    )


def _allowed_signer(signers: Path, signature: str, content: bytes, at: datetime | None) -> str | None:
    """Who signed, if the list allows their key at that time, or else now."""
    options = ["-f", str(signers.resolve()), "-s", signature]
    if at:
        options += ["-O", f"verify-time={at.astimezone():%Y%m%d%H%M%S}"]  # older OpenSSH knows local time only
    for principal in _ssh_keygen(["find-principals", *options], b"").stdout.decode(errors="replace").splitlines():
        if not _ssh_keygen(["verify", *options, "-n", NAMESPACE, "-I", principal], content).returncode:
            return principal
    return None


def _past_time(stated: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(stated)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return moment if moment <= datetime.now(UTC) else None


def _beside(version: Path, number: str) -> Path:
    return version.resolve().with_name(f"{version.resolve().name}.signature-{number}.json")


def _signature_of(statement: Path) -> Path:
    return statement.with_name(f"{statement.name}.sig")


def _ssh_keygen(arguments: list[str], content: bytes) -> subprocess.CompletedProcess[bytes]:
    program = shutil.which("ssh-keygen")
    if program is None:
        raise UserError(_("Signatures need `ssh-keygen`, which is not installed. Install OpenSSH 8.2 or newer."))
    return subprocess.run([program, "-Y", *arguments], input=content, capture_output=True, check=False)
