"""Running a program that the arena trusts, such as git or a toolchain, outside any sandbox."""

import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from time import monotonic

from arena.process.signals import kill_descendants, signal_group

_POLL_SECONDS = 0.05


def run_trusted(
    command: Sequence[str],
    *,
    seconds: float,
    env: Mapping[str, str],
    cwd: str | None = None,
    check: Callable[[], None] = lambda: None,
    needs_terminal: bool = False,
) -> subprocess.CompletedProcess[bytes]:
    """Run a command to its end, and call `check` again and again meanwhile.

    Raises TimeoutExpired after `seconds`. On any exception, the command is killed with all its children.
    """
    deadline = monotonic() + seconds
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=not needs_terminal,
    ) as process:
        try:
            while monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=_POLL_SECONDS)
                    return subprocess.CompletedProcess(command, process.returncode, output, errors)
                check()
            raise subprocess.TimeoutExpired(command, seconds)
        finally:
            if process.returncode is None:
                kill_descendants(process.pid)
                signal_group(process.pid, signal.SIGKILL)
                process.kill()
