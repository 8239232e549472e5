"""Deciding whether the machine made a program fail. The program's own output is never proof by itself."""

import os
import re
import shutil
import tempfile

from arena.base.errors import SetupError
from arena.base.text import one_line
from arena.process.batch import run_to_end
from arena.process.capacity import MB
from arena.process.job import Ending, Job, Sandbox
from arena.process.scratch import guaranteed_mb

_NO_ROOM = re.compile("No space left on device|ENOSPC", re.IGNORECASE)
_NEVER_STARTED = ("bwrap: ", "arena: cannot start ")


def require_sound_machine(job: Job, sandbox: Sandbox, ending: Ending, log: str) -> None:
    """Raise SetupError if a program's failure may be the machine's fault. Call it only after a failure."""
    if ending.excess:
        return
    cause = ending.shortage or _lack_of_room(job, sandbox, log) or _no_start(job, sandbox, log)
    if cause:
        raise SetupError(f"{cause}, and try again. No bot was blamed for it.")


def _lack_of_room(job: Job, sandbox: Sandbox, log: str) -> str:
    """Return a message if the log says that a disk is full and a disk has little room, or else "".

    The log is needed because a program may remove its half-written file before the keeper checks the disk.
    """
    if _NO_ROOM.search(log):
        for folder in job.disks(sandbox, tempfile.gettempdir()):
            if shutil.disk_usage(folder).free < guaranteed_mb(job) * MB:
                return f"{folder} is full, or has under {guaranteed_mb(job):,} MB free. Make room"
    return ""


def _no_start(job: Job, sandbox: Sandbox, log: str) -> str:
    if not log.startswith(_NEVER_STARTED):
        return ""
    if os.path.isabs(job.argv[0]) and not os.path.exists(job.argv[0]):
        return f"{one_line(job.argv[0])} is gone. Install it"
    ending, output, _ = run_to_end(job._replace(argv=["/bin/sh", "-c", ":"]), sandbox, seconds=60)
    return "" if ending.status == 0 else f"no program starts here ({one_line(output.strip())}). Fix that"
