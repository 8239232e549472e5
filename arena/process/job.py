"""What to run, and what it may touch."""

import os
from typing import NamedTuple

# In an argument, this stands for the scratch folder, whose path only the keeper knows.
SCRATCH = "\0scratch"
# In an argument, this stands for the working folder, which a sandbox may show under another path.
FOLDER = "\0folder"
SCRATCH_MB = 128
USER = "bot"
_WARM_PARENT = os.path.join(os.path.dirname(os.path.realpath(__file__)), "warm_parent.py")
# What the arena tells a keeper.
MAY_EXIT, RESTS, PLAYS_ON = b"+", b"z", b"w"
RESTLESS_SECONDS = 0.02
"""A resting program that uses more CPU time than this has woken itself."""


class Job(NamedTuple):
    argv: list[str]
    folder: str
    """The working folder. It is read-only unless `is_build`."""
    env: dict[str, str]
    readable: list[str]
    """The paths that the program may read, besides its folder and the system's programs and libraries."""
    memory_mb: int
    scratch_mb: int = SCRATCH_MB
    files: int = 10_000
    tasks: int = 64
    is_build: bool = False
    network: bool = False
    niceness: int = 0
    preload: str = ""
    """The path of the library that is loaded into it under Landlock, if there is one."""
    built_in: str = ""
    """The name of the built-in bot that it runs, if it runs one."""

    def with_warm_parent(self) -> "Job":
        """Return the job of a Python script, changed so that `Program.renew` works."""
        script = next(index for index, word in enumerate(self.argv) if word.endswith(".py"))
        return self._replace(argv=[*self.argv[:script], "-P", _WARM_PARENT, *self.argv[script:]])

    @property
    def has_warm_parent(self) -> bool:
        return _WARM_PARENT in self.argv

    def disks(self, sandbox: "Sandbox", temporary: str) -> list[str]:
        """Return a folder on each disk that the job can fill. Scratch folders are made in `temporary`."""
        if sandbox.gives_tmpfs(self):
            return []
        return [temporary, os.path.dirname(self.folder)] if self.is_build else [temporary]

    def command(self, scratch: str, folder: str) -> tuple[list[str], dict[str, str]]:
        """Return the arguments and the environment, with the two folders as the program sees them."""

        def filled(word: str) -> str:
            return word.replace(SCRATCH, scratch).replace(FOLDER, folder)

        env = {name: filled(value) for name, value in self.env.items()}
        env |= {"HOME": scratch, "TMPDIR": scratch, "USER": USER, "LOGNAME": USER}
        return [filled(word) for word in self.argv], env


class Sandbox(NamedTuple):
    kind: str
    setting: str = ""
    """The path of bwrap, or the version of Landlock."""
    has_tmpfs: bool = False
    """Whether the sandbox can mount a tmpfs of a given size."""

    @property
    def helpers(self) -> int:
        """The number of the sandbox's own processes that run above a program."""
        return 2 if self.kind == "bubblewrap" else 0

    def gives_tmpfs(self, job: Job) -> bool:
        """Return whether this job's scratch folder is a tmpfs. A build's scratch is too large for memory."""
        return self.has_tmpfs and not job.is_build


class Holding(NamedTuple):
    """What a program holds while it rests. Sizes are in bytes."""

    tasks: int = 0
    memory: int = 0
    scratch: int = 0


class Ending(NamedTuple):
    """How a program ended."""

    status: int | None
    """The exit code, or the negated number of the signal that killed it, or None if the arena ended it."""
    excess: str = ""
    """A description of the limit that the program went over, or ""."""
    trouble: str = ""
    """What went wrong with the program's keeper, or ""."""
    shortage: str = ""
    """What the machine lacked as the program ended, and what to do."""
    memory: int = 0
    """The most bytes that its keeper saw it use."""
