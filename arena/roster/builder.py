"""Building a version once, and giving the job that runs it."""

import fcntl
import os
import select
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Literal

from arena.errors import SetupError
from arena.process.batch import run_to_end
from arena.process.blame import require_sound_machine
from arena.process.failure import describe_ending
from arena.process.job import Job
from arena.process.launcher import Cancelled, Sandbox
from arena.process.removal import remove_folder
from arena.process.system import is_within, system_paths
from arena.process.toolchains import Toolchain
from arena.roster.bot import Bot
from arena.roster.build_record import BuildRecord, make_runnable, read_record, seal, unseal
from arena.roster.commands import MissingProgram, job_for, languages_of, toolchains_of
from arena.roster.source_store import SourceStore
from arena.roster.surroundings import clear_place, fence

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
        # The keeper that starts a job has another working folder.
        self._builds = root.absolute() / "builds"
        self._toolchains: dict[str, list[Toolchain]] = {}
        self._jobs: dict[tuple[str, int, Path], Job] = {}

    def build(self, bot: Bot, cancel: int | None = None, *, verify: bool = True) -> str:
        """Build the bot unless that is done, and return the build's output. Raises NotRunnable.

        With `verify`, a build that has lost part of a file is made again. Leave it off while the bot may be
        playing: without a sandbox, a bot can rewrite its own files.
        """
        folder = self._folder(bot)
        if not (record := read_record(folder, verify=verify)):
            with _locked(folder.with_suffix(".lock"), cancel):
                record = read_record(folder, verify=verify) or self._build_afresh(bot, folder, cancel)
        return record.output

    def job(self, bot: Bot, memory_mb: int, cancel: int | None = None, *, verify: bool = True) -> Job:
        """Build the bot unless that is done, and give the job that runs it. Raises NotRunnable."""
        self.build(bot, cancel, verify=verify)
        folder = self._folder(bot)
        key = bot.version, memory_mb, folder
        if key not in self._jobs:
            try:
                self._jobs[key] = self._job(bot, (*bot.recipe.run, *bot.args), folder, memory_mb)
            except MissingProgram as error:
                raise NotRunnable("crash", str(error), lacks_toolchain=error.is_toolchain) from None
        return self._jobs[key]

    def _folder(self, bot: Bot) -> Path:
        """What one version of a toolchain has built may not run on another, so each has its own."""
        if bot.source_hash not in self._toolchains:
            files = self.sources.folder(bot.source_hash), self.sources.paths(bot.source_hash)
            commands = (bot.recipe.build, bot.recipe.run) if bot.recipe.build else ()
            self._toolchains[bot.source_hash] = [
                each for words in commands for each in toolchains_of(words, *files)
            ]
        identity = repr([each.identity() for each in self._toolchains[bot.source_hash]])
        return self._builds / f"{bot.source_hash}-{sha256(identity.encode()).hexdigest()[:12]}"

    def _job(self, bot: Bot, command: tuple[str, ...], folder: Path, memory_mb: int) -> Job:
        sandboxed = self.sandbox.kind != "none"
        try:
            job = job_for(
                command, folder, self.sources.paths(bot.source_hash), memory_mb, sandboxed=sandboxed
            )
        except MissingProgram:
            # Once it is installed, the build belongs in another folder.
            self._toolchains.pop(bot.source_hash, None)
            raise
        shown = [os.path.realpath(path) for path in (*system_paths(), *job.readable)]
        if sandboxed and is_within(os.path.realpath(self.root), shown):
            raise SetupError(f"{self.root} is inside a folder that bots may read. Choose another --home.")
        if self.sandbox.kind != "bubblewrap":
            job.readable.append(str(fence(self._builds)))
        return job

    def _build_afresh(self, bot: Bot, folder: Path, cancel: int | None) -> BuildRecord:
        self.sources.require_intact(bot.source_hash)
        unseal(folder)
        if folder.exists():
            remove_folder(str(folder))
        languages = []
        if bot.recipe.build and self.sandbox.kind != "bubblewrap":
            paths = self.sources.paths(bot.source_hash)
            languages = languages_of(bot.recipe.build, self.sources.folder(bot.source_hash), paths)
        with clear_place(folder, languages) as place:
            try:
                self._copy_sources(bot, place)
                output = self._run_build(bot, place, cancel) if bot.recipe.build else ""
            except BaseException:
                remove_folder(str(place))
                raise
            if place != folder:
                make_runnable(place)
                shutil.move(place, folder)
        return seal(folder, output)

    def _copy_sources(self, bot: Bot, folder: Path) -> None:
        from arena.roster.sourcetext import mend

        for path, source in self.sources.places(bot.source_hash).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / path)
            mend(folder / path)
        if bot.recipe.rename:
            (folder / bot.recipe.rename[0]).rename(folder / bot.recipe.rename[1])
        make_runnable(folder)

    def _run_build(self, bot: Bot, folder: Path, cancel: int | None) -> str:
        try:
            job = self._job(bot, bot.recipe.build, folder, _BUILD_MEMORY_MB)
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
        if ending.status == 0 and not ending.excess:
            return output
        require_sound_machine(job, self.sandbox, ending, output)
        if ending.excess:
            raise NotRunnable("build", ending.excess, output)
        if ending.status is None:
            raise NotRunnable("build", f"it took more than {self.build_seconds:g} seconds", output)
        raise NotRunnable("build", f"{bot.recipe.build[0]} {describe_ending(ending)}", output)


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
