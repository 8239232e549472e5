"""Unpacking a stranger's zip, tar or 7z archive, in bounded time and space."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO, NamedTuple

from arena.base.errors import BadInput, is_machines_fault
from arena.base.text import decoded, one_line, quoted
from arena.bots.files import DEPTH_LIMIT, SizeLimits, is_clutter, is_environment
from arena.bots.project import DOCUMENTS, Unclear
from arena.process import folders
from arena.process.trusted import run_trusted

SUFFIXES = (".zip", ".7z", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")

_CHUNK = 64 * 1024
_TAR_HEADER_LIMIT = 64 * 1024


class _Member(NamedTuple):
    name: str
    size: int = 0
    open: Callable[[], IO[bytes] | None] | None = None
    link: str | None = None
    """The link's target, relative to the folder that holds the link."""


def unpack(archive: Path, target: Path, limits: SizeLimits) -> None:
    """Unpack into the empty folder `target`, which the caller removes. Raises BadInput for a bad archive."""
    with _as_zip_or_tar(archive, limits) as readable:
        _unpack(readable, target, limits, lambda parts: _reading())


def unpack_many(archive: Path, target: Path, whole: SizeLimits, per_file: SizeLimits) -> dict[Path, str]:
    """Unpack an archive of many people's files. One bad file does not stop the others from being unpacked.

    Return the reason, by path, for each file that was not unpacked because it is too large, is damaged or is
    a link out of the archive. An empty file is put in its place. A clone keeps its `.git`, for its time.
    """
    problems = {}

    @contextmanager
    def sparing(parts: list[str]) -> Iterator[None]:
        try:
            with _reading():
                yield
        except BadInput as error:
            with _reading():
                path = target.joinpath(*parts)
                if not folders.stays_inside(target, path):
                    raise error from None
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            problems[path] = str(error)

    # A first pass refuses an archive that is too large before any of it is written.
    with _as_zip_or_tar(archive, whole) as readable:
        with readable.open("rb") as file, _reading():
            for _ in _within_limits(_members(file, whole), whole):
                pass
        _unpack(readable, target, whole, sparing, per_file, keeps_git=True)
    return problems


@contextmanager
def _as_zip_or_tar(archive: Path, limits: SizeLimits) -> Iterator[Path]:
    with archive.open("rb") as file:
        is_7z = file.read(6) == b"7z\xbc\xaf\x27\x1c"
    if not is_7z:
        yield archive
        return
    limits.check(archive.stat().st_size, 0)
    if find_spec("py7zr") is None:
        raise BadInput(
            "a .7z archive needs `pip install 'card-arena[class]'`. Install that, or pack it as zip."
        )
    with folders.temporary_folder() as folder:
        converted = Path(folder, "converted.zip")
        arguments = map(str, (archive.absolute(), converted, limits.megabytes, limits.files))
        command = [sys.executable, "-P", "-m", "arena.bots.seven_zip", *arguments]
        try:
            done = run_trusted(command, seconds=30 + limits.megabytes / 5, env=os.environ)
        except subprocess.TimeoutExpired:
            raise BadInput("the archive takes too long to unpack. Pack it again as zip or tar.") from None
        if done.returncode:
            raise BadInput(one_line(decoded(done.stderr).strip()) or "the archive is damaged. Pack it again.")
        yield converted


def _unpack(
    archive: Path,
    target: Path,
    limits: SizeLimits,
    guard: Callable[[list[str]], AbstractContextManager[None]],
    per_file: SizeLimits | None = None,
    *,
    keeps_git: bool = False,
) -> None:
    """Write the members. Each is written inside `guard`, which gets its path's parts and its errors."""
    limits.check(archive.stat().st_size, 0)
    links = []
    with archive.open("rb") as file, _reading():
        for member, parts in _within_limits(_members(file, limits), limits, keeps_git):
            if member.link is not None:
                links.append((member, parts))
            elif member.open:
                with guard(parts):
                    (per_file or limits).check(member.size, 1)
                    _write(member, target.joinpath(*parts))
        # Links come last, so that no file is ever written through one.
        for member, parts in links:
            above = (target.joinpath(*parts[:depth]) for depth in range(1, len(parts)))
            if not any(map(is_environment, above)):
                with guard(parts):
                    _link(target, parts, member.link or "")
        # A later link can change where an earlier one leads.
        for _, parts in links:
            path = target.joinpath(*parts)
            if folders.is_direct(target, "/".join(parts)) and not folders.stays_inside(target, path):
                path.unlink()
                with guard(parts):
                    raise _link_out(parts)


def _within_limits(
    members: Iterator[_Member], limits: SizeLimits, keeps_git: bool = False
) -> Iterator[tuple[_Member, list[str]]]:
    """Yield each member that is not clutter, with the parts of its path. Raises BadInput over the limits."""
    size = files = listed_folders = 0
    parents: set[tuple[str, ...]] = set()
    for member in members:
        parts = _safe_parts(member.name)
        is_folder = member.open is None and member.link is None
        size += member.size
        if is_folder:
            listed_folders += 1
        else:
            files += 1
        parents.update(tuple(parts[:depth]) for depth in range(1, len(parts)))
        limits.check(size, max(files, listed_folders, len(parents)))
        clutter = set(filter(is_clutter, parts))
        if keeps_git:
            clutter.discard(".git")
        if parts and not clutter:
            yield member, parts


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        # The archive libraries raise a dozen kinds of error on damaged input.
        if is_machines_fault(error):
            raise
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        raise BadInput(
            f"the archive cannot be unpacked ({one_line(cause[:100])}). Pack it again as zip or tar."
        ) from None


def _members(file: IO[bytes], limits: SizeLimits) -> Iterator[_Member]:
    magic = file.read(6)
    file.seek(0)
    if magic.startswith((b"PK\3\4", b"PK\5\6")):
        return _zip_members(_ZipStream(file, limits))
    stream: io.BufferedIOBase | IO[bytes] = file
    if magic.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=file)
    elif re.match(rb"BZh[1-9]1A", magic):
        stream = bz2.BZ2File(file)
    elif magic.startswith(b"\xfd7zXZ"):
        stream = lzma.LZMAFile(file)  # noqa: SIM115
    return _tar_members(_TarStream(stream, limits))


def _zip_members(stream: "_ZipStream") -> Iterator[_Member]:
    with zipfile.ZipFile(stream) as archive:
        for entry, name in zip(archive.infolist(), _zip_names(archive), strict=True):
            if entry.flag_bits & 1:
                raise BadInput("the archive has a password. Pack it again without one.")
            # For the other methods, zipfile puts no bound on what one read unpacks.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput("the archive has an unusual compression. Pack it again with the default one.")
            if name.endswith(("/", "\\")):
                yield _Member(name)
            elif stat.S_ISLNK(entry.external_attr >> 16):
                with archive.open(entry) as link:
                    yield _Member(name, link=os.fsdecode(link.read(4096)))
            else:
                yield _Member(name, entry.file_size, partial(archive.open, entry))


def _tar_members(stream: "_TarStream") -> Iterator[_Member]:
    with tarfile.TarFile(fileobj=stream) as archive:  # type: ignore[arg-type]
        for entry in archive:
            if entry.size < 0:
                raise ValueError("a file has a negative size")
            if entry.issym():
                yield _Member(entry.name, link=entry.linkname)
            elif entry.islnk():
                up = [".."] * (len(_safe_parts(entry.name)) - 1)
                yield _Member(entry.name, link="/".join([*up, *_safe_parts(entry.linkname)]))
            elif entry.isfile():
                stream.is_at_header = False
                yield _Member(entry.name, entry.size, partial(archive.extractfile, entry))
                stream.is_at_header = True
            elif entry.isdir():
                yield _Member(entry.name)
            else:
                raise BadInput(f"{quoted(entry.name)} is a device or a pipe. Pack only files and folders.")


class _ZipStream:
    """A stream that limits zipfile, which reads and parses the whole list of members before returning any."""

    def __init__(self, file: IO[bytes], limits: SizeLimits) -> None:
        self._file = file
        self._limits = limits
        self.tell, self.seek, self.seekable = file.tell, file.seek, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        # A normal list of members needs at most 512 bytes for each file.
        self._limits.check(0, (size - 2 * _CHUNK) // 512)
        return self._file.read(size)


class _TarStream:
    """A stream that limits tarfile, which reads a header of whatever length the archive claims."""

    def __init__(self, stream: io.BufferedIOBase | IO[bytes], limits: SizeLimits) -> None:
        self._stream = stream
        self._limits = limits
        self.tell = stream.tell
        self.is_at_header = True

    def read(self, size: int) -> bytes:
        if size < 0 or (self.is_at_header and size > _TAR_HEADER_LIMIT):
            raise ValueError("a header is too long")
        self._check(self.tell() + size)
        data = self._stream.read(size)
        # Before Python 3.11.10, tarfile takes quadratic time over a run of digits.
        if self.is_at_header and re.search(rb"(?<!\d)\d{256}", data):
            raise ValueError("a header is damaged")
        return data

    def seek(self, position: int) -> int:
        self._check(position)
        return self._stream.seek(position)

    def seekable(self) -> bool:
        return True

    def _check(self, position: int) -> None:
        headers = 4096 * (self._limits.files + 64)
        self._limits.check(position - headers, 0)


def _safe_parts(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", name):
        raise BadInput(
            f"the path {quoted(name)} leads out of the archive. Pack the bot from inside its folder."
        )
    # The unpacked folder meets the exact limit, as any folder does. Folders that only wrap it do not count.
    if len(parts) > 2 * DEPTH_LIMIT:
        raise BadInput(f"the path {quoted(name)} is over {DEPTH_LIMIT} folders deep. Use fewer levels.")
    return parts


def _write(member: _Member, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    source = member.open() if member.open else None
    assert source is not None
    with source, path.open("wb") as file:
        # Both libraries stop at the size that the member declares.
        while chunk := source.read(_CHUNK):
            file.write(chunk)


def _link(target: Path, parts: list[str], link: str) -> None:
    path = target.joinpath(*parts)
    for place in (path.parent, path.parent / link):
        if os.path.isabs(link) or not folders.stays_inside(target, place):
            raise _link_out(parts)
    if not folders.is_direct(target, "/".join(parts)):
        raise BadInput(f"{quoted('/'.join(parts))} lies inside a link. Pack the files themselves.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(link)


def _link_out(parts: list[str]) -> BadInput:
    return BadInput(f"{quoted('/'.join(parts))} is a link out of the archive. Pack the file itself.")


def _zip_names(archive: zipfile.ZipFile) -> list[str]:
    """Return the name of each member of a zip. Raises Unclear if one that matters cannot be read for certain.

    Windows writes names in the machine's code page, and does not say which that is.
    """
    entries = archive.infolist()
    paths = [entry.filename.replace("\\", "/").split("/") for entry in entries]
    # No bot refers to the folder that wraps it, or to a report.
    is_wrapped = len({path[0] for path in paths if not is_clutter(path[0])}) == 1
    names = []
    for entry, path in zip(entries, paths, strict=True):
        name = _certain_name(entry)
        inner = "/".join(path[1:] if is_wrapped and len(path) > 1 else path)
        is_needed = not (entry.is_dir() or any(map(is_clutter, path)) or inner.lower().endswith(DOCUMENTS))
        if name is None and is_needed and not inner.isascii():
            shown = "".join(letter if letter.isascii() else "?" for letter in inner)
            raise Unclear(
                f"the zip does not say how the name {quoted(shown)} is encoded, so it could be misread. "
                "Rename the file with plain letters, or unpack the zip where it was made and give the folder."
            )
        names.append(name or entry.filename)
    return names


def _certain_name(entry: zipfile.ZipInfo) -> str | None:
    # zipfile has changed the name if the archive also holds it in Unicode.
    if entry.flag_bits & 0x800 or entry.filename != entry.orig_filename:
        return entry.filename
    try:
        # macOS writes UTF-8 names without saying so.
        return entry.filename.encode("cp437").decode()
    except UnicodeError:
        return None
