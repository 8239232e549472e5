"""What the machine, and not a program, ran short of. The keeper looks before it cleans up."""

import os
import re
from contextlib import suppress

from arena.process import tree

_PROBE_BYTES = 64 * 1024


def memory_kills() -> int:
    """How many processes the kernel has killed for want of memory since it started."""
    found = re.search(rb"\noom_kill (\d+)", tree.read("/proc/vmstat"))
    return int(found[1]) if found else 0


def find_shortage(folders: list[str], kills_before: int | None) -> str:
    """Whether one of these folders takes no more, or memory ran out since `kills_before`. "" if neither."""
    for folder in folders:
        # A write also meets a quota and the end of the inodes, which the free bytes do not show.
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
