"""Working on a folder that a stranger wrote. Nothing here follows a link out of it, or opens a named pipe."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike

AnyPath = str | PathLike[str]

# This leaves room to move a tree to a place with a longer path.
_LONGEST_PATH = 3000


def walk(top: AnyPath) -> Iterator[tuple[str, os.stat_result]]:
    """Yield the path and the status of `top` and of all below it, each folder before its contents.

    A program may change the tree meanwhile. Raises OSError for a folder that cannot be read or lies too deep.
    """
    top = os.fspath(top)
    with suppress(FileNotFoundError, NotADirectoryError):
        status = os.lstat(top)
        yield top, status
        # os.walk recurses, and a build can make a tree deeper than Python's stack.
        folders = [(top, status)] if stat.S_ISDIR(status.st_mode) else []
        while folders:
            for path, status in _entries(*folders.pop()):
                if len(os.fsencode(path)) - len(top) > _LONGEST_PATH:
                    raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG), path)
                yield path, status
                if stat.S_ISDIR(status.st_mode):
                    folders.append((path, status))


def _entries(folder: str, expected: os.stat_result) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a folder's entries, or none if something else has taken its place."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return
        raise
    try:
        if os.path.samestat(os.fstat(descriptor), expected):
            with os.scandir(descriptor) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        yield f"{folder}/{entry.name}", entry.stat(follow_symlinks=False)
    finally:
        os.close(descriptor)


def is_folder(path: AnyPath) -> bool:
    """Return whether this is a folder itself, and not a link to one."""
    return not os.path.islink(path) and os.path.isdir(path)


def is_direct(top: AnyPath, relative: str) -> bool:
    """Return whether each folder between `top` and a path in it is a real folder or does not exist."""
    place = os.fspath(top)
    for part in relative.split("/")[:-1]:
        place = os.path.join(place, part)
        if part == ".." or (os.path.lexists(place) and not is_folder(place)):
            return False
    return True


def stays_inside(top: AnyPath, path: AnyPath) -> bool:
    """Return whether a path is still inside `top` once its links are resolved."""
    root = os.path.realpath(top)
    try:
        real = os.path.realpath(path, strict=True)
    except OSError as error:
        # Without `strict`, realpath treats a link that it cannot read, as on a very long path, as a file.
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            return False
        real = os.path.realpath(path)
    return os.path.commonpath([root, real]) == root


def remove(path: AnyPath) -> None:
    """Remove whatever has this path, however deep it is and whatever its modes. A link's target stays."""
    if not is_folder(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    try:
        os.rmdir(path)
    except OSError:
        # Neither chmod nor rm follows a link that it finds inside a folder.
        script = 'chmod -R u+rwx "$0" 2>/dev/null; rm -rf "$0"'
        child = os.posix_spawn("/bin/sh", ["sh", "-c", script, os.path.abspath(path)], {"PATH": os.defpath})
        os.waitpid(child, 0)


def copy(source: AnyPath, target: AnyPath, *, check: Callable[[int], None] = lambda size: None) -> None:
    """Copy a file or a tree with its times. Links stay links, and pipes, sockets and devices are left out.

    `check` is given the size of each file before it is copied.
    """
    import shutil

    start = len(os.fspath(source))
    for path, status in walk(source):
        new = os.fspath(target) + path[start:]
        if stat.S_ISDIR(status.st_mode):
            os.mkdir(new)
        elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            check(status.st_size)
            shutil.copy2(path, new, follow_symlinks=False)


def move(source: AnyPath, target: AnyPath) -> None:
    """Move a tree, also to another disk."""
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy(source, target)
        remove(source)


@contextmanager
def temporary_folder(parent: AnyPath | None = None) -> Iterator[str]:
    """Yield a temporary folder, and remove it afterwards.

    TemporaryDirectory is not used: before Python 3.11.8, its clean-up changes modes through links.
    """
    import tempfile

    folder = tempfile.mkdtemp(prefix="arena-", dir=parent)
    try:
        yield folder
    finally:
        remove(folder)
