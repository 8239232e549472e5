"""A build in progress: its folder, and the commands that run there in the sandbox with one time limit."""

import os
import re
import select
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from arena.base.errors import SetupError
from arena.base.locks import try_lock
from arena.base.text import one_line, some_of
from arena.bots.project import Project
from arena.build.build_record import make_runnable
from arena.process import folders
from arena.process.batch import run_to_end
from arena.process.blame import require_sound_machine
from arena.process.capacity import how_many_fit
from arena.process.failure import describe_ending
from arena.process.job import FOLDER, Job, Sandbox
from arena.process.languages import TOOLCHAINS, language_of
from arena.process.launcher import Cancelled
from arena.process.toolchains import MissingProgram, find_toolchain, is_installed, missing

TOOL_CACHE = ".arena-cache"
"""Where a build's tools keep what the next build of the same path may use. The bot does not get it."""
CACHE = f"{FOLDER}/{TOOL_CACHE}"
BUILD_MEMORY_MB = 4096

_DISK_MB = 4096
_NOT_EXECUTABLE = re.compile("Permission denied|could not execute")
_NETWORK_SETTINGS = """
    HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE PIP_CERT PIP_INDEX_URL PIP_TRUSTED_HOST NPM_CONFIG_REGISTRY
    NODE_EXTRA_CA_CERTS GOPROXY GOSUMDB GONOSUMDB
""".split()  # noqa: SIM905


class NotRunnable(Exception):
    """A bot cannot be built, or its command cannot be started."""

    def __init__(
        self,
        kind: Literal["build", "crash"],
        message: str,
        output: str = "",
        *,
        lacks_toolchain: bool = False,
    ) -> None:
        super().__init__(message)
        self.kind: Literal["build", "crash"] = kind
        self.output = output
        """The compiler's output."""
        self.lacks_toolchain = lacks_toolchain
        self.problem = message
        """The message without any advice that only the machine's owner can follow."""


class LacksProgram(NotRunnable):
    def __init__(self, kind: Literal["build", "crash"], error: MissingProgram) -> None:
        super().__init__(kind, str(error), lacks_toolchain=error.is_toolchain)
        self.problem = error.problem


class LacksDependencies(NotRunnable):
    def __init__(self, names: Sequence[str], vendoring: str, output: str = "") -> None:
        message = (
            f"it needs {some_of(sorted(set(names)))}, and its build has no network. "
            f"Either {vendoring}, or build it with --build-network"
        )
        super().__init__("build", message, output)


class UnclearProgram(NotRunnable):
    """Only the build has shown that the bot's files do not say what to play."""

    def __init__(self, message: str) -> None:
        super().__init__("build", message)


class Built(NamedTuple):
    run: tuple[str, ...]
    what: str
    """A few words that describe what `run` starts."""
    wants_network: bool = False
    """Whether the project declares dependencies that the build could not fetch."""


class Workspace:
    def __init__(
        self,
        folder: Path,
        project: Project,
        job_for: Callable[[tuple[str, ...]], Job],
        sandbox: Sandbox,
        *,
        network: bool,
        seconds: float,
        cancel: int | None,
        slots: Path,
    ) -> None:
        """Set up a build. `slots` is the folder of the locks with which builds share the machine's memory."""
        self.folder = folder
        self.project = project
        """The files as they were stored. Read these: a command may turn a file in `folder` into any link."""
        self.sandbox = sandbox
        self.network = network
        self.output = ""
        """The output of the last command."""
        self.was_over_a_limit = False
        self._slots = slots
        self._job_for = job_for
        self._seconds = self._seconds_left = seconds
        self._cancel = cancel

    def has(self, program: str) -> bool:
        return program in find_toolchain(language_of(program) or "").programs

    def require(self, language: str) -> None:
        """Raise NotRunnable if this machine lacks the language."""
        if not is_installed(language):
            raise LacksProgram("build", missing(TOOLCHAINS[language].programs[0], language))

    def run(self, *command: str, env: Mapping[str, str] = {}) -> None:
        """Run a command. Raises NotRunnable if it fails."""
        failure = self.attempt(*command, env=env)
        if failure:
            raise failure

    def attempt(self, *command: str, env: Mapping[str, str] = {}) -> NotRunnable | None:
        """Run a command, and return its failure or None. Raises NotRunnable if it goes over a limit."""
        try:
            job = self._job_for(command)
        except MissingProgram as error:
            raise LacksProgram("build", error) from None
        inherited = _network_settings() if self.network else {}
        env = {**job.env, "GOCACHE": f"{CACHE}/go", **inherited, **env}
        job = job._replace(
            env=env, is_build=True, network=self.network, scratch_mb=_DISK_MB, files=200_000, tasks=256
        )
        slots = [self._slots / f"slot-{number}.lock" for number in range(how_many_fit(job.memory_mb))]
        with locked(slots, self._cancel):
            ending, self.output, self._seconds_left = run_to_end(
                job, self.sandbox, seconds=self._seconds_left, cancel=self._cancel
            )
        self.was_over_a_limit = bool(ending.excess) or ending.status is None
        if ending.trouble:
            raise SetupError(f"a build was stopped from outside: {ending.trouble}. Try again.")
        if ending.status == 0 and not ending.excess:
            return None
        require_sound_machine(job, self.sandbox, ending, self.output)
        if ending.excess:
            raise NotRunnable("build", ending.excess, self.output)
        if ending.status is None:
            raise NotRunnable("build", f"it took more than {self._seconds:g} seconds", self.output)
        if "cross-device link" in self.output:
            self.require_moves()
        return NotRunnable("build", f"{command[0]} {describe_ending(ending)}", self.output)

    def require_moves(self) -> None:
        """Raise NotRunnable if the sandbox is Landlock version 1, which forbids moving files between folders.

        Call it after a tool has failed in a way that this could explain.
        """
        if (self.sandbox.kind, self.sandbox.setting) == ("landlock", "1"):
            message = (
                "this kernel's Landlock lets no build move files. Use bubblewrap, or Linux 5.19 or later"
            )
            raise NotRunnable("build", message, self.output, lacks_toolchain=True)

    def persist(self, *command: str, env: Mapping[str, str] = {}) -> NotRunnable | None:
        """Run a command as `attempt` does, and run it again if it lacked execute bits.

        This is for a tool that runs what it has just linked and can continue where it stopped. Under Landlock
        a linker cannot set execute bits, so they are set from outside between the tries.
        """
        seen = set()
        while True:
            failure = self.attempt(*command, env=env)
            if failure is None or self.sandbox.kind != "landlock":
                return failure
            lines = self.output.splitlines()
            denied = frozenset(filter(_NOT_EXECUTABLE.search, lines))
            if not denied or denied in seen:
                return failure
            seen.add(denied)
            make_runnable(self.folder)

    def clear(self, path: str) -> Path:
        """Remove whatever a command may have left at this path, and return the place for a new file."""
        if not folders.is_direct(self.folder, path):
            raise NotRunnable("build", f"its build has put a link or a file in the way of {one_line(path)}")
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        folders.remove(target)
        return target

    def write(self, path: str, text: str) -> None:
        self.clear(path).write_text(text, encoding="utf-8", errors="surrogateescape")

    def files(self, under: str = "") -> list[str]:
        """Return the relative paths of the plain files that are now in a folder. No link is followed."""
        if not folders.is_direct(self.folder, under):
            return []
        statuses = make_runnable(self.folder / under)
        plain = [path for path, status in statuses.items() if stat.S_ISREG(status.st_mode)]
        return [os.path.relpath(path, self.folder) for path in plain]

    def read(self, path: str, size: int) -> bytes:
        """Return the first `size` bytes of a file that `files` has listed."""
        with (self.folder / path).open("rb") as file:
            return file.read(size)


@contextmanager
def locked(paths: Sequence[Path], cancel: int | None) -> Iterator[None]:
    """Hold the lock on any one of these files. Raises Cancelled once the descriptor `cancel` is readable."""
    poll = select.poll()
    if cancel is not None:
        poll.register(cancel, select.POLLIN)
    while True:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w") as file:
                if try_lock(file):
                    yield
                    return
        if poll.poll(50):
            raise Cancelled


def _network_settings() -> dict[str, str]:
    """Return the user's variables that name proxies, certificates and package indexes."""
    names = [*_NETWORK_SETTINGS, *map(str.lower, _NETWORK_SETTINGS)]
    return {name: os.environ[name] for name in names if name in os.environ}
