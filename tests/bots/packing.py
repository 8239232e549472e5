"""Folders, archives and repositories made from a mapping of paths to contents."""

import io
import os
import stat
import subprocess
import tarfile
import zipfile
from typing import NamedTuple

from tests import needs


class Link(NamedTuple):
    to: str


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def folder(path, files):
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            (path / name).symlink_to(content.to)
        else:
            (path / name).write_bytes(_bytes(content))
    return path


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            if isinstance(content, Link):
                entry.external_attr, content = stat.S_IFLNK << 16, content.to
            archive.writestr(entry, content, compression)
    return out.getvalue()


def tarred(files, compression="", **fields):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            entry, data = tarfile.TarInfo(name), b""
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, content.to
            else:
                data = _bytes(content)
            entry.size = len(data)
            for field, value in fields.items():
                setattr(entry, field, value)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def repository(path, files, branch="main"):
    """Commit the files on a new branch, and give the repository's URL."""
    git = [
        needs.program("git"),
        "-C",
        folder(path, files),
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@t.invalid",
    ]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for words in (["init"], ["checkout", "-b", branch], ["add", "."], ["commit", "-m", "bot"]):
        subprocess.run([*git, *words], env=env, check=True, capture_output=True)
    return path.as_uri()
