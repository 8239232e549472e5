"""Reading a tree of processes from /proc."""

import os
from collections.abc import Iterator

HAS_PROC = os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def read(path: str) -> bytes:
    """A file of /proc, or nothing if its process has gone."""
    try:
        file = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        data = b""
        while chunk := os.read(file, 4096):
            data += chunk
            if len(chunk) < 2048:
                break
        return data
    except OSError:
        return b""
    finally:
        os.close(file)


def listing(folder: str) -> list[str]:
    """The paths in a folder of /proc, or none if its process has gone, even while they were being read."""
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def descendants(root: int) -> Iterator[tuple[int, list[str]]]:
    """Each process below `root`, parents first, with the /proc folders of its threads."""
    waiting = _children([f"/proc/{root}/task/{root}"])
    while waiting:
        pid = waiting.pop()
        if threads := listing(f"/proc/{pid}/task"):
            yield pid, threads
            waiting += _children(threads)


def stat_fields(folder: str) -> list[bytes]:
    """The fields of a stat file from the state on. The name before it may hold any character."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def _children(threads: list[str]) -> list[int]:
    return [int(pid) for thread in threads for pid in read(f"{thread}/children").split()]
