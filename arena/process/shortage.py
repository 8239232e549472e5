"""Finding out whether the machine ran short of disk or memory. The keeper checks before it cleans up."""

import os
import re
from contextlib import suppress

from arena.process import tree

_PROBE_BYTES = 64 * 1024


def memory_kills() -> int:
    """Return how many processes the kernel has killed for lack of memory since it started."""
    found = re.search(rb"\noom_kill (\d+)", tree.read("/proc/vmstat"))
    return int(found[1]) if found else 0


def find_shortage(disks: list[str], kills_before: int | None) -> str:
    """Return a message if a folder cannot be written or memory ran out since `kills_before`, or else ""."""
    for folder in disks:
        # A real write also detects a full quota or a lack of inodes, which the free bytes do not show.
        path = os.path.join(folder, f".arena-probe-{os.getpid()}")
        try:
            with open(path, "wb") as file:
                file.write(os.urandom(_PROBE_BYTES))
        except OSError as error:
            return f"{folder} cannot be written ({error.strerror}). Make room there"
        finally:
            with suppress(OSError):
                os.unlink(path)
    if kills_before is not None and memory_kills() > kills_before:
        return "the machine ran out of memory. Free some, or use fewer workers"
    return ""
