"""Turning a .7z archive into a zip. This runs as a process of its own, since py7zr bounds nothing.

Its arguments are the archive, the zip to write, and the most megabytes and files. It exits with the cause.
"""

import io
import resource
import stat
import sys
import zipfile
from contextlib import suppress
from typing import IO

from py7zr import PasswordRequired, SevenZipFile
from py7zr.io import Py7zIO, WriterFactory

from arena.base.errors import BadInput
from arena.bots.files import SizeLimits

_MEMORY_MB = 2048


class _MemberWriter(Py7zIO):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, s: bytes | bytearray) -> int:
        return self._file.write(s)

    def read(self, size: int | None = None) -> bytes:
        raise io.UnsupportedOperation

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def flush(self) -> None:
        pass

    def size(self) -> int:
        return 0


class _Zip(WriterFactory):
    def __init__(self, archive: zipfile.ZipFile, links: set[str]) -> None:
        self._archive, self._links = archive, links
        self.last: IO[bytes] = io.BytesIO()

    def create(self, filename: str) -> _MemberWriter:
        self.last.close()
        entry = zipfile.ZipInfo(filename)
        entry.external_attr = (stat.S_IFLNK if filename in self._links else stat.S_IFREG) << 16
        self.last = self._archive.open(entry, "w", force_zip64=True)
        return _MemberWriter(self.last)


def _convert(source: str, target: str, limits: SizeLimits) -> None:
    # Given an open file, py7zr unpacks one member after another.
    with open(source, "rb") as file, SevenZipFile(file) as packed, zipfile.ZipFile(target, "w") as archive:
        if packed.needs_password():
            raise PasswordRequired
        members = packed.list()
        limits.check(
            sum(member.uncompressed for member in members), sum(not member.is_directory for member in members)
        )
        factory = _Zip(archive, {member.filename for member in members if member.is_symlink})
        try:
            packed.extractall(factory=factory)
        finally:
            factory.last.close()


def _main(source: str, target: str, megabytes: str, files: str) -> str | None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for kind, most in (
        (resource.RLIMIT_AS, _MEMORY_MB << 20),
        (resource.RLIMIT_FSIZE, (int(megabytes) << 20) + int(files) * 2048),
    ):
        with suppress(ValueError):
            resource.setrlimit(kind, (most, most))
    try:
        _convert(source, target, SizeLimits(int(megabytes), int(files)))
    except BadInput as error:
        return str(error)
    except PasswordRequired:
        return "the archive has a password. Pack it again without one."
    except Exception as error:
        return f"the archive cannot be unpacked ({str(error)[:100]}). Pack it again as zip or tar."
    return None


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
