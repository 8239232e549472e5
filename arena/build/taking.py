"""Making a Bot from fetched files: choosing the files, finding the recipe, and storing a copy."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from arena.base.bundled import DATA
from arena.base.errors import BadInput, is_machines_fault, located
from arena.base.text import one_line, quoted
from arena.bots import archives
from arena.bots.bot import Bot, Recipe, version_of
from arena.bots.fetching import Fetched, fetch_path, fetch_repository, is_git_url, project_within
from arena.bots.files import SizeLimits, bot_files
from arena.bots.manifest import Manifest, is_manifest, read_manifest
from arena.bots.names import name_key
from arena.bots.notebooks import with_scripts
from arena.bots.project import Project, is_source, without_txt
from arena.bots.source_store import SourceStore, hash_of
from arena.bots.spelling import respelled
from arena.build import languages
from arena.process import folders

DEFAULT_LIMITS = SizeLimits()


def take_source(source: str, sources: SourceStore, limits: SizeLimits = DEFAULT_LIMITS) -> Bot:
    """Copy a bot from a path or a git URL into `sources`, and return it."""
    if not is_git_url(source):
        return take_path(Path(os.path.expanduser(source)), sources, limits)
    with fetch_repository(source, limits) as fetched:
        return _take(fetched, sources, limits)


def take_path(
    path: Path, sources: SourceStore, limits: SizeLimits = DEFAULT_LIMITS, *, shown_as: str = ""
) -> Bot:
    """Copy a bot into `sources`, and return it. Its name comes from its manifest or path, and may be
    reserved.
    """
    try:
        with fetch_path(path, limits, shown_as) as fetched:
            return replace(_take(fetched, sources, limits), origin=os.path.realpath(path))
    except OSError as error:
        if is_machines_fault(error):
            raise
        place = one_line(str(error.filename or shown_as or path))
        raise BadInput(f"{place}: it cannot be read: {error.strerror}. Fix that, and try again.") from None


def built_in(name: str, sources: SourceStore) -> Bot:
    manifest, files = built_in_files(name)
    recipe = _recipe(manifest, files)
    return Bot(name_key(name), manifest.author, sources.add(files), recipe, built_in=name_key(name))


def built_in_version(name: str) -> str:
    return version_of(hash_of(built_in_files(name)[1]))


def built_in_files(name: str) -> tuple[Manifest, dict[str, Path]]:
    folder = DATA / "bots" / name_key(name)
    manifest = read_manifest(folder, shown_as=name)
    assert manifest
    borrowed = {"search.py": DATA / "bots" / "search" / "bot.py"} if name_key(name) == "expert" else {}
    return manifest, _files_of(folder, manifest, DEFAULT_LIMITS, DATA) | borrowed


def stored_recipe(source_hash: str, sources: SourceStore, *, shown_as: str) -> Recipe:
    """Work out the recipe of files that are in the source store."""
    return _recipe(read_manifest(sources.folder(source_hash), shown_as=shown_as), sources.files(source_hash))


def _take(fetched: Fetched, sources: SourceStore, limits: SizeLimits) -> Bot:
    place, name, shown_as = fetched
    manifest = read_manifest(place, shown_as=shown_as) if place.is_dir() else None
    with located(shown_as):
        if manifest:
            files = _files_of(place, manifest, limits, sources.home)
        elif place.is_dir():
            inner = project_within(place)
            files = _loose_files(inner, languages.leftovers(inner), limits, sources.home)
        else:
            files = {without_txt(place.name): place}
            limits.check(place.stat().st_size, 1)
        if manifest:
            recipe = _recipe(manifest, files)
            return Bot(manifest.name or name, manifest.author, sources.add(files), recipe)
        with folders.temporary_folder() as scratch:
            files = with_scripts(files, Path(scratch))
            recipe = _recipe(None, files)
            return Bot(name, "", sources.add(files), recipe)


def _files_of(folder: Path, manifest: Manifest, limits: SizeLimits, home: Path) -> dict[str, Path]:
    """Return where each of the bot's files is on the disk, by its path inside the bot."""
    # The manifest is part of the version, whatever it says to ignore.
    ignore = [*manifest.ignore, *(f"/{name}/" for name in manifest.cache), "!/[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]*"]
    return {path: folder / path for path in bot_files(folder, ignore, limits, home=home)}


def _loose_files(folder: Path, ignore: list[str], limits: SizeLimits, home: Path) -> dict[str, Path]:
    paths = bot_files(folder, ignore, limits, home=home)
    if len(paths) == 1 and paths[0].lower().endswith(archives.SUFFIXES):
        raise BadInput(f"it holds only the archive {quoted(paths[0])}. Submit that archive itself.")
    if deeper := [path for path in paths if is_manifest(Path(path).name)]:
        raise BadInput(
            f"it has no bot.toml at its top, but has {quoted(deeper[0])}. Give the folder of one bot, "
            "or use `arena submit --each` for a folder of bots."
        )
    if any(map(is_source, paths)):
        return {path: folder / path for path in paths}
    return {without_txt(path): folder / path for path in paths}


def _recipe(manifest: Manifest | None, files: Mapping[str, Path]) -> Recipe:
    if manifest is None:
        return languages.recipe_of(Project(files))
    return Recipe(
        run=respelled(manifest.run, files),
        build=respelled(manifest.build, files),
        games=None if manifest.games is None else tuple(manifest.games),
        seats=None if manifest.seats is None else tuple(manifest.seats),
        cache=tuple(manifest.cache),
    )
