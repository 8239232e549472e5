"""Making a Bot from fetched files: choosing the files, finding the recipe, and storing a copy."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena.base.bundled import DATA
from arena.base.errors import BadInput, is_machines_fault, located
from arena.base.text import decode_text, one_line, quoted, suggestion
from arena.bots import archives, notebooks
from arena.bots.bot import Bot, Recipe, version_of
from arena.bots.fetching import Fetched, fetch_path, fetch_repository, is_git_url, project_within
from arena.bots.files import SizeLimits, bot_files
from arena.bots.gitignore import GitIgnored
from arena.bots.manifest import MANIFEST_PATTERN, Manifest, find_manifest, is_manifest, read_manifest
from arena.bots.names import name_key
from arena.bots.program import SeveralPrograms, file_called
from arena.bots.project import Project, Unclear, is_source, without_txt
from arena.bots.source_store import SourceStore, hash_of
from arena.bots.spelling import respelled
from arena.build import languages
from arena.process import folders

DEFAULT_LIMITS = SizeLimits()

_SCRIPT = "main.py"


def take_source(
    source: str,
    sources: SourceStore,
    limits: SizeLimits = DEFAULT_LIMITS,
    *,
    entry: str | None = None,
    left_out: list[str] | None = None,
) -> Bot:
    """Copy a bot from a path or a git URL into `sources`, and return it. `entry` must be the file that plays.

    If `left_out` is given, what .gitignore lists is left out of the bot, and is added to that list.
    """
    path = Path(os.path.expanduser(source))
    fetching = fetch_repository(source, limits) if is_git_url(source) else fetch_path(path, limits)
    # A shell completes the entry's path from the current folder.
    if entry and os.path.isfile(entry) and Path(entry).resolve().parent.is_relative_to(path.resolve()):
        entry = os.path.relpath(os.path.realpath(entry), path.resolve())
    with _readable(source), fetching as fetched:
        bot = _take(fetched, sources, limits, entry=entry or "", must_have_entry=True, left_out=left_out)
    return bot if is_git_url(source) else replace(bot, origin=os.path.realpath(path))


def take_path(
    path: Path,
    sources: SourceStore,
    limits: SizeLimits = DEFAULT_LIMITS,
    *,
    shown_as: str = "",
    entry: str | None = None,
) -> Bot:
    """Copy a bot into `sources`, and return it. Its name, from its manifest or path, may be reserved.

    `entry` is the file that plays, if the bot has that file and its manifest does not say what plays.
    """
    with _readable(shown_as or str(path)), fetch_path(path, limits, shown_as) as fetched:
        bot = _take(fetched, sources, limits, entry=entry or "")
    return replace(bot, origin=os.path.realpath(path))


def built_in(name: str, sources: SourceStore) -> Bot:
    manifest, files = built_in_files(name)
    recipe = _recipe(manifest, files)
    return Bot(name_key(name), manifest.author, sources.add(files), recipe, built_in=name_key(name))


def built_in_version(name: str) -> str:
    _, files = built_in_files(name)
    return version_of(hash_of(files))


def built_in_files(name: str) -> tuple[Manifest, dict[str, Path]]:
    folder = DATA / "bots" / name_key(name)
    manifest = read_manifest(folder, shown_as=name)
    assert manifest
    borrowed = {"search.py": DATA / "bots" / "search" / "bot.py"} if name_key(name) == "expert" else {}
    return manifest, _files_of(folder, manifest, DEFAULT_LIMITS, DATA) | borrowed


def stored_recipe(source_hash: str, sources: SourceStore, *, shown_as: str) -> Recipe:
    """Work out the recipe of files that are in the source store."""
    manifest = read_manifest(sources.folder(source_hash), shown_as=shown_as)
    return _recipe(manifest or Manifest(), sources.files(source_hash))


@contextmanager
def _readable(shown_as: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_machines_fault(error):
            raise
        place = one_line(str(error.filename or shown_as))
        raise BadInput(f"{place}: it cannot be read: {error.strerror}. Fix that, and try again.") from None


def _take(
    fetched: Fetched,
    sources: SourceStore,
    limits: SizeLimits,
    *,
    entry: str,
    must_have_entry: bool = False,
    left_out: list[str] | None = None,
) -> Bot:
    place, name, shown_as = fetched
    manifest = Manifest()
    if place.is_dir():
        manifest = read_manifest(place, shown_as=shown_as) or manifest
    with located(shown_as), folders.temporary_folder() as scratch:
        if place.is_dir():
            folder = place if find_manifest(place) else project_within(place)
            files = _files_of(folder, manifest, limits, sources.home, left_out)
        else:
            files = {without_txt(place.name): place}
            limits.check(place.stat().st_size, 1)
        if manifest.run or manifest.entry:
            if entry and must_have_entry:
                raise BadInput("its bot.toml says what plays. Change that, or leave out --entry.")
        elif entry and (must_have_entry or file_called(Project(files), entry)):
            files, manifest = _with_entry(files, manifest, _entry_among(files, entry), Path(scratch))
        files, recipe = _files_and_recipe(files, manifest, Path(scratch))
        return Bot(manifest.name or name, manifest.author, sources.add(files), recipe)


def _files_of(
    folder: Path, manifest: Manifest, limits: SizeLimits, home: Path, left_out: list[str] | None = None
) -> dict[str, Path]:
    """Return where each of the bot's files is on the disk, by its path inside the bot."""
    ignore = [] if manifest.run else languages.leftovers(folder)
    ignore += [*manifest.ignore, *(f"/{name}/" for name in manifest.cache)]
    # The manifest is part of the version, whatever it says to ignore.
    ignore.append(f"!{MANIFEST_PATTERN}")
    if left_out is None:
        paths = bot_files(folder, ignore, limits, home=home)
    else:
        by_git = GitIgnored(folder, manifest.ignore, left_out)
        paths = bot_files(folder, ignore, limits, home=home, leaves_out=by_git.leaves_out)
    if not find_manifest(folder):
        _require_one_bot(paths)
    if manifest.run or any(map(is_source, paths)):
        return {path: folder / path for path in paths}
    return {without_txt(path): folder / path for path in paths}


def _require_one_bot(paths: list[str]) -> None:
    if len(paths) == 1 and paths[0].lower().endswith(archives.SUFFIXES):
        raise BadInput(f"it holds only the archive {quoted(paths[0])}. Submit that archive itself.")
    deeper = [path for path in paths if is_manifest(Path(path).name)]
    if deeper:
        raise Unclear(
            f"it has no bot.toml at its top, but has {quoted(deeper[0])}. Give the folder of one bot, "
            "or use `arena submit --each` for a folder of bots."
        )


def _entry_among(files: Mapping[str, Path], entry: str) -> str:
    # A notebook is stored as its script.
    for name in (entry, notebooks.script_name(entry)):
        found = file_called(Project(files), name)
        if found:
            return found
    raise BadInput(f"it has no file {quoted(entry)} to play. {suggestion(entry, filter(is_source, files))}")


def _with_entry(
    files: dict[str, Path], manifest: Manifest, entry: str, scratch: Path
) -> tuple[dict[str, Path], Manifest]:
    """Return the files with `entry` written into their manifest. Another program is then another version."""
    named = manifest.model_copy(update={"entry": entry})
    with suppress(Unclear):
        _, recognised = _files_and_recipe(files, manifest, scratch)
        _, asked_for = _files_and_recipe(files, named, scratch)
        if recognised == asked_for:
            return files, manifest
    name = next((path for path in files if is_manifest(path)), "bot.toml")
    rest = decode_text(files[name].read_bytes()) if name in files else ""
    text = f"entry = {json.dumps(entry, ensure_ascii=False)}\n{rest}"
    (scratch / "bot.toml").write_text(text, encoding="utf-8", errors="surrogateescape")
    return files | {name: scratch / "bot.toml"}, named


def _files_and_recipe(
    files: dict[str, Path], manifest: Manifest, scratch: Path
) -> tuple[dict[str, Path], Recipe]:
    """Return the files to store and their recipe. Notebooks become scripts only if one of them plays."""
    if manifest.run:
        return files, _recipe(manifest, files)
    files = notebooks.without_magics(files, scratch)
    notebook_of = notebooks.notebooks_by_script(files)
    as_scripts = notebooks.with_scripts(files, scratch)
    try:
        recipe = _recipe(manifest, as_scripts)
    except SeveralPrograms as error:
        raise SeveralPrograms(notebook_of.get(path, path) for path in error.candidates) from None
    if recipe.start not in notebook_of:
        return files, recipe
    return notebooks.with_scripts(files, scratch, playing=recipe.start), recipe


def _recipe(manifest: Manifest, files: Mapping[str, Path]) -> Recipe:
    if manifest.run:
        recipe = Recipe(run=respelled(manifest.run, files), build=respelled(manifest.build, files))
    elif manifest.entry:
        recipe = languages.recipe_of(Project(files), _entry_among(files, manifest.entry))
    else:
        recipe = languages.recipe_of(Project(files))
        if _SCRIPT in files and recipe.start != _SCRIPT:
            recipe = replace(recipe, script=_SCRIPT)
    return replace(
        recipe,
        games=None if manifest.games is None else tuple(manifest.games),
        seats=None if manifest.seats is None else tuple(manifest.seats),
        cache=tuple(manifest.cache),
    )
