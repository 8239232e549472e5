"""Building each version once, and making the job that runs it."""

import os
import shlex
import shutil
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

from arena.base.errors import SetupError
from arena.bots.bot import Bot, Recipe
from arena.bots.project import SUFFIXES, Project, Unclear, is_dependency
from arena.bots.source_store import SourceStore
from arena.build import caches
from arena.build.build_record import (
    BuildRecord,
    add_composed_names,
    read_record,
    seal,
    unseal,
)
from arena.build.cleaning import hold_builds
from arena.build.commands import job_for, languages_of, toolchains_of
from arena.build.languages import kind_named
from arena.build.locks import locked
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
)
from arena.process import folders
from arena.process.job import Job, Sandbox
from arena.process.preload import with_preload
from arena.process.system import is_within, system_paths
from arena.process.toolchains import MissingProgram, find_toolchain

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

        def finished() -> BuildRecord | None:
            record = read_record(folder, verify=verify)
            return None if record and record.wants_network and self.network and verify else record

        if record := finished():
            return record
        with locked([folder.with_suffix(".lock")], cancel):
            return finished() or self._build_afresh(bot, folder, cancel)

    def job(self, bot: Bot, memory_mb: int, cancel: int | None = None, *, verify: bool = True) -> Job:
        """Build the bot unless it is already built, and return the job that runs it. Raises NotRunnable."""
        run, folder = self.build(bot, cancel, verify=verify).run, self._folder(bot)
        key = f"{bot.built_in}@{bot.version}", memory_mb, folder, run
        if key not in self._jobs:
            try:
                self._jobs[key] = self._job(bot, (*run, *bot.args), folder, memory_mb)
            except MissingProgram as error:
                raise LacksProgram("crash", error) from None
        return self._jobs[key]

    def _languages_of(self, bot: Bot) -> list[str]:
        """Return the languages that the bot's build depends on."""
        named = languages_of(bot.recipe.build, *self._files(bot)) if bot.recipe.build else []
        return [*bot.recipe.languages, *named]

    def _setting(self, bot: Bot) -> str:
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
        return self._builds / f"{bot.source_hash}-{_short_hash([self._setting(bot), bot.recipe])}"

    def _job(self, bot: Bot, command: tuple[str, ...], folder: Path, memory_mb: int) -> Job:
        sandboxed = self.sandbox.kind != "none"
        job = job_for(command, bot.recipe, folder, self._files(bot)[1], memory_mb, sandboxed=sandboxed)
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
        unseal(folder)
        folders.remove(folder)
        with ExitStack() as stack:
            place, kept = folder, None
            if bot.origin and (recipe.cache or recipe.kind or "go" in self._languages_of(bot)):
                # Some tools put their folder's path into their cache, so a cached build always runs in the
                # same folder.
                cache = self._builds.with_name("caches") / _short_hash([bot.origin, self._setting(bot)])
                stack.enter_context(locked([cache / "lock"], cancel))
                place, kept = cache / "bot", cache / "kept"
                folders.remove(place)
            place = stack.enter_context(
                clear_place(place, self._languages_of(bot) if self.sandbox.kind != "bubblewrap" else [])
            )
            try:
                built, output = self._make_in(place, kept, bot, recipe, cancel)
            except BaseException:
                folders.remove(place)
                raise
            folders.remove(place / TOOL_CACHE)
            add_composed_names(place)
            if place != folder:
                folders.move(place, folder)
        recognised = f"Recognised {recipe.title}; it runs {built.what}."
        return seal(folder, BuildRecord(built.run, recognised, output, built.wants_network, []))

    def _make_in(
        self, place: Path, kept: Path | None, bot: Bot, recipe: Recipe, cancel: int | None
    ) -> tuple[Built, str]:
        project = Project(self.sources.files(bot.source_hash) | self._wrapper(bot))
        _copy(project, recipe, place)
        if kept:
            caches.restore(kept, place, recipe.cache)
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
                caches.keep(kept, place, recipe.cache)
            raise
        if kept:
            caches.keep(kept, place, recipe.cache)
        return built, workspace.output


def _copy(project: Project, recipe: Recipe, folder: Path) -> None:
    for path, source in project.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / path)
        # Cargo checks vendored files against their digests.
        if not (recipe.kind == "cargo" and is_dependency(path)):
            normalise(folder / path)
    if recipe.rename:
        (folder / recipe.rename[0]).rename(folder / recipe.rename[1])
    # Source files get no second name: a compiler that reads a whole folder would compile them twice.
    add_composed_names(folder, but=SUFFIXES)


def _short_hash(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]
