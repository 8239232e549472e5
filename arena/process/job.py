"""What to run, and what it may touch."""

from typing import NamedTuple

# In an argument, this stands for the scratch folder, whose path only the keeper knows.
SCRATCH = "\0scratch"


class Job(NamedTuple):
    argv: list[str]
    folder: str
    """The working folder. It is read-only unless `is_build`."""
    env: dict[str, str]
    readable: list[str]
    """What it may read besides its folder and the system's programs and libraries."""
    memory_mb: int
    scratch_mb: int = 128
    files: int = 10_000
    tasks: int = 64
    is_build: bool = False
    network: bool = False

    def command(self, scratch: str) -> tuple[list[str], dict[str, str]]:
        """The arguments and the environment, for the scratch folder as the program sees it."""
        argv = [word.replace(SCRATCH, scratch) for word in self.argv]
        return argv, {**self.env, "HOME": scratch, "TMPDIR": scratch}


class Ending(NamedTuple):
    """How a program ended."""

    status: int | None
    """Its exit code, minus the signal that killed it, or None if the arena ended it."""
    excess: str = ""
    """The limit that it went over."""
    trouble: str = ""
    """What went wrong on the machine's side."""
