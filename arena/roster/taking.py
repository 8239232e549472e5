"""From what was fetched to a Bot: which files count, their recipe, and a copy in the source store."""

import os
from collections.abc import Mapping
from pathlib import Path

from arena.bundled import DATA
from arena.errors import BadInput, StoreError, is_machines_fault, located
from arena.roster import archives, recipes
from arena.roster.bot import Bot, Recipe, version_of
from arena.roster.fetching import Fetched, fetch_path, fetch_repository, is_git_url
from arena.roster.files import SizeLimits, bot_files
from arena.roster.manifest import Manifest, is_manifest, read_manifest
from arena.roster.names import name_key
from arena.roster.source_store import SourceStore, hash_of
from arena.roster.spelling import respelled
from arena.text import one_line, quoted

DEFAULT_LIMITS = SizeLimits()


def take_source(source: str, sources: SourceStore, limits: SizeLimits = DEFAULT_LIMITS) -> Bot:
    """Like `take_path`, for a git URL too."""
    if not is_git_url(source):
        return take_path(Path(os.path.expanduser(source)), sources, limits)
    with fetch_repository(source) as fetched:
        return _take(fetched, sources, limits)


def take_path(
    path: Path, sources: SourceStore, limits: SizeLimits = DEFAULT_LIMITS, *, shown_as: str = ""
) -> Bot:
    """Copy a bot into `sources`. Its name is its manifest's or the path's, and may be a reserved one."""
    try:
        with fetch_path(path, limits, shown_as) as fetched:
            return _take(fetched, sources, limits)
    except OSError as error:
        if is_machines_fault(error):
            raise
        place = one_line(str(error.filename or shown_as or path))
        raise BadInput(f"{place}: it cannot be read: {error.strerror}. Mend that, and try again.") from None


def built_in(name: str, sources: SourceStore) -> Bot:
    return take_path(DATA / "bots" / name_key(name), sources)


def built_in_version(name: str) -> str:
    folder = DATA / "bots" / name_key(name)
    manifest = read_manifest(folder, shown_as=name)
    return version_of(hash_of(_files_in(folder, manifest, DEFAULT_LIMITS, home=DATA)))


def stored_bot(name: str, author: str, source_hash: str, args: tuple[str, ...], sources: SourceStore) -> Bot:
    """A bot whose files were taken before."""
    try:
        sources.require_intact(source_hash)
    except StoreError as error:
        raise StoreError(f"{name}: {error}") from None
    places = sources.places(source_hash)
    manifest = read_manifest(sources.folder(source_hash), shown_as=name)
    return Bot(name, author, source_hash, _recipe(manifest, places), args)


def _take(fetched: Fetched, sources: SourceStore, limits: SizeLimits) -> Bot:
    place, name, shown_as = fetched
    manifest = read_manifest(place, shown_as=shown_as) if place.is_dir() else None
    with located(shown_as):
        if place.is_dir():
            files = _files_in(place, manifest, limits, home=sources.home)
            recipe = _recipe(manifest, files)
        else:
            files = {recipes.without_txt(place.name): place}
            recipe = _recipe(None, files)
            limits.check(place.stat().st_size, 1)
    if manifest is None:
        return Bot(name, "", sources.add(files), recipe)
    return Bot(manifest.name or name, manifest.author, sources.add(files), recipe)


def _files_in(folder: Path, manifest: Manifest | None, limits: SizeLimits, *, home: Path) -> dict[str, Path]:
    """By the path that it has in the bot, where each file is."""
    if manifest:
        # The manifest is part of the version, whatever it says to ignore.
        ignore = [*manifest.ignore, "!/[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]*"]
        return {path: folder / path for path in bot_files(folder, ignore, limits, home=home)}
    paths = bot_files(folder, [], limits, home=home)
    if len(paths) == 1 and paths[0].lower().endswith(archives.SUFFIXES):
        raise BadInput(f"it holds only the archive {quoted(paths[0])}. Submit that archive itself.")
    if deeper := [path for path in paths if is_manifest(Path(path).name)]:
        raise BadInput(
            f"it has no bot.toml at its top, but has {quoted(deeper[0])}. Give the folder of one bot, "
            "or use `arena submit --each` for a folder of bots."
        )
    if any(map(recipes.is_source, paths)):
        return {path: folder / path for path in paths}
    return {recipes.without_txt(path): folder / path for path in paths}


def _recipe(manifest: Manifest | None, places: Mapping[str, Path]) -> Recipe:
    if manifest is None:
        return recipes.guess_recipe(places)
    games = None if manifest.games is None else tuple(manifest.games)
    return Recipe(respelled(manifest.run, places), respelled(manifest.build, places), games)
