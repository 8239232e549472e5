"""Reading a tree of processes from /proc."""

import os
from collections.abc import Iterator


def read(path: str, most: int = 2**30) -> bytes:
    """Return the contents of a file in /proc, or b"" if its process has gone."""
    try:
        file = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        chunks = []
        while most > 0 and (chunk := os.read(file, 4096)):
            chunks.append(chunk)
            most -= len(chunk)
        return b"".join(chunks)
    except OSError:
        return b""
    finally:
        os.close(file)


def _is_foreign() -> bool:
    """Return whether /proc was mounted in another PID namespace, where the same ids name other processes."""
    status = read("/proc/self/status")
    # This line has the process's id in each namespace, from that of /proc down to its own.
    ids = status.partition(b"\nNSpid:")[2].partition(b"\n")[0].split()
    return len(ids) > 1 if status else os.path.exists("/proc/1/status")


IS_FOREIGN = _is_foreign()
HAS_PROC = not IS_FOREIGN and os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def listing(folder: str) -> list[str]:
    """Return the paths in a folder of /proc, or [] if its process has gone before or during the listing."""
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def descendants(root: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each process below `root`, parents first, with the /proc folders of its threads."""
    waiting = _children([f"/proc/{root}/task/{root}"]) if HAS_PROC else []
    while waiting:
        pid = waiting.pop()
        threads = listing(f"/proc/{pid}/task")
        if threads:
            yield pid, threads
            waiting += _children(threads)


def stat_fields(folder: str) -> list[bytes]:
    """Return the fields of a stat file from the state on. The name before them may hold any character."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def parent_of(pid: int) -> int:
    """Return the id of a process's parent, or 0 if it is not known."""
    fields = stat_fields(f"/proc/{pid}") if HAS_PROC else []
    return int(fields[1]) if fields else 0


def _children(threads: list[str]) -> list[int]:
    return [int(pid) for thread in threads for pid in read(f"{thread}/children").split()]
