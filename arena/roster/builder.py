"""Building a version once, and giving the job that runs it."""

import fcntl
import os
import select
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from arena.errors import SetupError
from arena.process.batch import run_to_end
from arena.process.failure import describe_ending
from arena.process.job import Job
from arena.process.launcher import Cancelled, Sandbox
from arena.process.system import is_within, system_paths
from arena.roster.bot import Bot
from arena.roster.commands import MissingProgram, job_for
from arena.roster.source_store import SourceStore

BUILD_SECONDS = 300
_BUILD_MEMORY_MB = 4096
_BUILD_DISK_MB = 4096

_NETWORK_SETTINGS = ("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "PIP_CERT", "PIP_INDEX_URL")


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
        """The compiler's own words."""
        self.lacks_toolchain = lacks_toolchain


class Builder:
    """The builds in one folder: a home's, or a cluster worker's."""

    def __init__(self, root: Path, sandbox: Sandbox, *, network: bool = False) -> None:
        self.root = root
        self.sandbox = sandbox
        self.network = network
        self.sources = SourceStore(root)
        self.build_seconds: float = BUILD_SECONDS
        self._jobs: dict[tuple[str, int], Job] = {}

    def build(self, bot: Bot, cancel: int | None = None) -> str:
        """Build the bot unless that is done, and return the build's output. Raises NotRunnable."""
        folder = self._folder(bot)
        # This file appears last, so a build that was cut short is made again.
        done = folder.with_suffix(".log")
        if not done.exists():
            with _locked(folder.with_suffix(".lock"), cancel):
                if not done.exists():
                    partial = folder.with_suffix(".partial")
                    partial.write_text(self._build_afresh(bot, folder, cancel), encoding="utf-8")
                    partial.rename(done)
        return done.read_text(encoding="utf-8")

    def job(self, bot: Bot, memory_mb: int, cancel: int | None = None) -> Job:
        """Build the bot unless that is done, and give the job that runs it. Raises NotRunnable."""
        self.build(bot, cancel)
        key = bot.version, memory_mb
        if key not in self._jobs:
            try:
                self._jobs[key] = self._job(bot, (*bot.recipe.run, *bot.args), memory_mb)
            except MissingProgram as error:
                raise NotRunnable("crash", str(error), lacks_toolchain=error.is_toolchain) from None
        return self._jobs[key]

    def _folder(self, bot: Bot) -> Path:
        # The keeper that starts a job has another working folder.
        return self.root.absolute() / "builds" / bot.source_hash

    def _job(self, bot: Bot, command: tuple[str, ...], memory_mb: int) -> Job:
        sandboxed = self.sandbox.kind != "none"
        job = job_for(
            command, self._folder(bot), self.sources.paths(bot.source_hash), memory_mb, sandboxed=sandboxed
        )
        shown = [os.path.realpath(path) for path in (*system_paths(), *job.readable)]
        if sandboxed and is_within(os.path.realpath(self.root), shown):
            raise SetupError(f"{self.root} is inside a folder that bots may read. Choose another --home.")
        return job

    def _build_afresh(self, bot: Bot, folder: Path, cancel: int | None) -> str:
        from arena.process.keeper import remove_folder
        from arena.roster.sourcetext import mend

        paths = self.sources.paths(bot.source_hash)
        if folder.exists():
            remove_folder(str(folder))
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.sources.folder(bot.source_hash) / path, folder / path)
            mend(folder / path)
        if bot.recipe.rename:
            (folder / bot.recipe.rename[0]).rename(folder / bot.recipe.rename[1])
        _make_runnable(folder)
        if not bot.recipe.build:
            return ""
        try:
            output = self._run_build(bot, cancel)
        except NotRunnable:
            remove_folder(str(folder))
            raise
        _make_runnable(folder)
        return output

    def _run_build(self, bot: Bot, cancel: int | None) -> str:
        try:
            job = self._job(bot, bot.recipe.build, _BUILD_MEMORY_MB)
        except MissingProgram as error:
            raise NotRunnable("build", str(error), lacks_toolchain=error.is_toolchain) from None
        names = [name for upper in _NETWORK_SETTINGS for name in (upper, upper.lower())]
        env = job.env | {name: os.environ[name] for name in names if self.network and name in os.environ}
        job = job._replace(
            env=env, is_build=True, network=self.network, scratch_mb=_BUILD_DISK_MB, files=200_000, tasks=256
        )
        ending, output = run_to_end(job, self.sandbox, seconds=self.build_seconds, cancel=cancel)
        if ending.trouble:
            raise SetupError(
                f"the build of {bot.name} was stopped from outside: {ending.trouble}. Try again."
            )
        if ending.excess:
            raise NotRunnable("build", ending.excess, output)
        if ending.status is None:
            raise NotRunnable("build", f"it took more than {self.build_seconds:g} seconds", output)
        if ending.status:
            raise NotRunnable("build", f"{bot.recipe.build[0]} {describe_ending(ending)}", output)
        return output


def _make_runnable(folder: Path) -> None:
    """Archives lose run bits, and under Landlock a build cannot set them."""
    # os.walk recurses, and a build can make a tree deeper than Python's stack.
    places = [str(folder)]
    while places:
        os.chmod(place := places.pop(), 0o755)
        with os.scandir(place) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    places.append(entry.path)
                elif not entry.is_symlink():
                    os.chmod(entry.path, 0o755)


@contextmanager
def _locked(path: Path, cancel: int | None) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    poll = select.poll()
    if cancel is not None:
        poll.register(cancel, select.POLLIN)
    with path.open("w") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if poll.poll(50):
                    raise Cancelled from None
        yield
