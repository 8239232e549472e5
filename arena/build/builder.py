"""Building each version once, and making the job that runs it."""

import os
import shlex
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from arena.base.errors import SetupError
from arena.bots.bot import Bot, Recipe
from arena.bots.project import SUFFIXES, Project, Unclear, is_dependency
from arena.bots.source_store import SourceStore
from arena.build.build_record import (
    BuildRecord,
    add_composed_names,
    make_runnable,
    read_record,
    seal,
    unseal,
)
from arena.build.cleaning import hold_builds
from arena.build.commands import job_for, languages_of, toolchains_of
from arena.build.languages import kind_named
from arena.build.source_text import normalise
from arena.build.surroundings import clear_place, fence
from arena.build.workspace import (
    BUILD_MEMORY_MB,
    TOOL_CACHE,
    Built,
    LacksProgram,
    NotRunnable,
    UnclearProgram,
    Workspace,
    locked,
)
from arena.process import folders
from arena.process.job import Job, Sandbox
from arena.process.preload import with_preload
from arena.process.system import is_within, system_paths
from arena.process.toolchains import MissingProgram, find_toolchain

# Some file systems store times to only the nearest two seconds.
_CLEARLY_OLDER = 3
BUILD_SECONDS = 300
WRAPPER = ".wrapper"
"""The folder of a build that holds a copy of its game's wrapper."""


class Builder:
    """Makes and keeps the builds in one folder, which belongs to a home or to a cluster worker."""

    def __init__(self, root: Path, sandbox: Sandbox, *, network: bool = False) -> None:
        self.root = root
        self.sandbox = sandbox
        self.network = network
        self.sources = SourceStore(root)
        self.build_seconds: float = BUILD_SECONDS
        # The path is absolute because the keeper that starts a job has a different working folder.
        self._builds = root.absolute() / "builds"
        self._paths: dict[str, list[str]] = {}
        self._jobs: dict[tuple[str, int, Path, tuple[str, ...]], Job] = {}
        hold_builds(self, root)

    def build(self, bot: Bot, cancel: int | None = None, *, verify: bool = True) -> BuildRecord:
        """Build the bot unless it is already built, and return the build's record. Raises NotRunnable.

        With `verify`, the bot is built again if its build has lost part of a file, or lacks dependencies that
        can now be fetched. Turn `verify` off while the bot may be playing.
        """
        folder = self._folder(bot)
        record = self._finished(folder, verify=verify)
        if record:
            return record
        with locked([folder.with_suffix(".lock")], cancel):
            # Another process may have built it while this one waited.
            return self._finished(folder, verify=verify) or self._build_afresh(bot, folder, cancel)

    def job(self, bot: Bot, memory_mb: int, cancel: int | None = None, *, verify: bool = True) -> Job:
        """Build the bot unless it is already built, and return the job that runs it. Raises NotRunnable."""
        run = self.build(bot, cancel, verify=verify).run
        folder = self._folder(bot)
        key = f"{bot.built_in}@{bot.version}", memory_mb, folder, run
        if key not in self._jobs:
            try:
                self._jobs[key] = self._job(bot, (*run, *bot.args), folder, memory_mb)
            except MissingProgram as error:
                raise LacksProgram("crash", error) from None
        return self._jobs[key]

    def _finished(self, folder: Path, *, verify: bool) -> BuildRecord | None:
        """Return the record of the build in this folder, or None if it must be built."""
        record = read_record(folder, verify=verify)
        if record and verify and record.wants_network and self.network:
            return None
        return record

    def _languages_of(self, bot: Bot) -> list[str]:
        """Return the languages that the bot's build depends on."""
        named = languages_of(bot.recipe.build, *self._files(bot)) if bot.recipe.build else []
        return [*bot.recipe.languages, *named]

    def _tools_hash(self, bot: Bot) -> str:
        """Return a hash of the build's toolchains and sandbox. A build may not run with others."""
        toolchains = [*map(find_toolchain, bot.recipe.languages)]
        if bot.recipe.build:
            toolchains += toolchains_of(bot.recipe.build, *self._files(bot))
        return _short_hash([self.sandbox.kind, [toolchain.identity() for toolchain in toolchains]])

    def _files(self, bot: Bot) -> tuple[Path, list[str]]:
        if bot.source_hash not in self._paths:
            self._paths[bot.source_hash] = self.sources.paths(bot.source_hash)
        return self.sources.folder(bot.source_hash), [*self._paths[bot.source_hash], *self._wrapper(bot)]

    def _wrapper(self, bot: Bot) -> dict[str, Path]:
        """Return the files of the wrapper that runs the bot, by their paths in its build."""
        files = self.sources.files(bot.recipe.wrapper) if bot.recipe.wrapper else {}
        return {
            WRAPPER + path.removeprefix("wrapper"): place
            for path, place in files.items()
            if path.startswith("wrapper/")
        }

    def _folder(self, bot: Bot) -> Path:
        return self._builds / f"{bot.source_hash}-{_short_hash([self._tools_hash(bot), bot.recipe])}"

    def _job(self, bot: Bot, command: tuple[str, ...], folder: Path, memory_mb: int) -> Job:
        sandboxed = self.sandbox.kind != "none"
        _, paths = self._files(bot)
        job = job_for(command, bot.recipe, folder, paths, memory_mb, sandboxed=sandboxed)
        shown = [os.path.realpath(path) for path in (*system_paths(), *job.readable)]
        if sandboxed and is_within(os.path.realpath(self.root), shown):
            raise SetupError(f"{self.root} is inside a folder that bots may read. Choose another --home.")
        if self.sandbox.kind != "bubblewrap":
            job.readable.append(str(fence(folder.parent)))
        job = job._replace(built_in=bot.built_in)
        return with_preload(job, self._builds) if self.sandbox.kind == "landlock" else job

    def _build_afresh(self, bot: Bot, folder: Path, cancel: int | None) -> BuildRecord:
        self.sources.require_intact(bot.source_hash)
        recipe = bot.recipe
        languages = self._languages_of(bot)
        unseal(folder)
        folders.remove(folder)
        with ExitStack() as stack:
            place, kept = folder, None
            if bot.origin and (recipe.cache or recipe.kind or "go" in languages):
                # Some tools put their folder's path into their cache, so a cached build always runs in the
                # same folder.
                cache = self._builds.with_name("caches") / _short_hash([bot.origin, self._tools_hash(bot)])
                stack.enter_context(locked([cache / "lock"], cancel))
                place, kept = cache / "bot", cache / "kept"
                folders.remove(place)
            if self.sandbox.kind != "bubblewrap":
                place = stack.enter_context(clear_place(place, languages))
            try:
                built, output = self._make_in(place, kept, bot, cancel)
            except BaseException:
                folders.remove(place)
                raise
            folders.remove(place / TOOL_CACHE)
            add_composed_names(place)
            if place != folder:
                folders.move(place, folder)
        record = BuildRecord(
            run=built.run,
            recognised=f"Recognised {recipe.title}; it runs {built.what}.",
            output=output,
            wants_network=built.wants_network,
            sizes=[],
        )
        return seal(folder, record)

    def _make_in(self, place: Path, kept: Path | None, bot: Bot, cancel: int | None) -> tuple[Built, str]:
        """Build in `place`, with the caches in `kept`. Return what was built, and the tools' output."""
        recipe = bot.recipe
        project = Project(self.sources.files(bot.source_hash) | self._wrapper(bot))
        _copy(project, recipe, place)
        if kept:
            _restore_caches(kept, place, recipe.cache)
        workspace = Workspace(
            place,
            project,
            lambda command: self._job(bot, command, place, BUILD_MEMORY_MB),
            self.sandbox,
            network=self.network,
            seconds=self.build_seconds,
            cancel=cancel,
            slots=self._builds,
        )
        try:
            if recipe.kind:
                built = kind_named(recipe.kind).build(workspace, recipe)
            else:
                built = Built(recipe.run, recipe.entry or shlex.join(recipe.run))
                if recipe.build:
                    workspace.run(*recipe.build)
        except Unclear as error:
            raise UnclearProgram(str(error)) from None
        except NotRunnable:
            # The dependencies that were built before the failure are still good to cache.
            if kept and not workspace.was_over_a_limit:
                _keep_caches(kept, place, recipe.cache)
            raise
        if kept:
            _keep_caches(kept, place, recipe.cache)
        return built, workspace.output


def _copy(project: Project, recipe: Recipe, folder: Path) -> None:
    for path, source in project.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / path)
        # Cargo checks vendored files against their digests.
        if not (recipe.kind == "cargo" and is_dependency(path)):
            normalise(folder / path)
    if recipe.rename:
        old, new = recipe.rename
        (folder / old).rename(folder / new)
    # Source files get no second name: a compiler that reads a whole folder would compile them twice.
    add_composed_names(folder, but=SUFFIXES)


def _short_hash(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]


def _restore_caches(kept: Path, place: Path, names: Sequence[str]) -> None:
    """Move the cached folders into a build's new copy of the sources, and date them before every source."""
    latest = time.time() - _CLEARLY_OLDER
    for name in [TOOL_CACHE, *names]:
        source, target = kept / _cache_name(name), place / name
        # One cached folder may lie inside another, which a build has written.
        if folders.is_folder(source) and folders.is_direct(place, name) and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            folders.move(source, target)
            for path, status in make_runnable(target).items():
                if status.st_mtime > latest:
                    os.utime(path, (latest, latest))


def _keep_caches(kept: Path, place: Path, names: Sequence[str]) -> None:
    """Save these folders for the next build.

    All but the tools' cache also stay in this build, since the program may be inside one of them.
    """
    folders.remove(kept)
    kept.mkdir(parents=True)
    make_runnable(place)
    for name in dict.fromkeys([TOOL_CACHE, *names]):
        if folders.is_direct(place, name) and folders.is_folder(place / name):
            transfer = folders.move if name == TOOL_CACHE else folders.copy
            transfer(place / name, kept / _cache_name(name))


def _cache_name(name: str) -> str:
    return name.replace("%", "%25").replace("/", "%2F")
