"""From a source file, a folder, an archive or a git URL to a bot on the shelf."""

import errno
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from arena.bundled import DATA
from arena.errors import BadInput, SetupError, is_disk_full, located
from arena.roster import archives, recipes
from arena.roster.bot import Bot, Recipe
from arena.roster.files import SizeLimits, bot_files, is_clutter
from arena.roster.manifest import Manifest, find_manifest, is_manifest, read_manifest
from arena.roster.names import name_key, tidy_name
from arena.roster.shelf import Shelf
from arena.roster.spelling import respelled
from arena.text import decoded, one_line, quoted, suggestion

DEFAULT_LIMITS = SizeLimits()
SUFFIXES = (*archives.SUFFIXES, *recipes.SUFFIXES)
_CLONE_SECONDS = 300


def is_git_url(source: str) -> bool:
    return bool(re.match(r"(git\+)?(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:", source))


def take_source(source: str, shelf: Shelf, limits: SizeLimits) -> Bot:
    """Copy a git URL's or a path's bot onto the shelf."""
    if is_git_url(source):
        return take_repository(source, shelf, limits)
    return take_path(Path(os.path.expanduser(source)), shelf, limits)


def take_path(path: Path, shelf: Shelf, limits: SizeLimits = DEFAULT_LIMITS, *, shown_as: str = "") -> Bot:
    """Copy a bot onto the shelf. Its name is its manifest's or the path's, and may be a reserved one."""
    shown_as = one_line(shown_as or str(path)).rstrip("/") or "/"
    try:
        if path.is_dir():
            if archive := _only_archive(path):
                return _take_archive(
                    archive, name_from(path), shelf, limits, f"{shown_as}/{one_line(archive.name)}"
                )
            return _take_folder(path, name_from(path), shelf, limits, shown_as)
        if not path.is_file():
            raise BadInput(f"{shown_as}: there is no such file or folder. {_nearby(path)}")
        if is_manifest(path.name):
            return take_path(path.parent, shelf, limits)
        if path.name.lower().endswith(archives.SUFFIXES):
            return _take_archive(path, name_from(path), shelf, limits, shown_as)
        files = {recipes.without_txt(path.name): path}
        with located(shown_as):
            recipe = recipes.guess_recipe(files)
            limits.check(path.stat().st_size, 1)
        return Bot(name_from(path), "", shelf.add(files), recipe)
    except OSError as error:
        if is_disk_full(error) or error.errno == errno.EROFS:
            raise
        place = one_line(str(error.filename or shown_as))
        raise BadInput(f"{place}: it cannot be read: {error.strerror}. Mend that, and try again.") from None


def take_repository(url: str, shelf: Shelf, limits: SizeLimits = DEFAULT_LIMITS) -> Bot:
    """Clone the default branch, or the branch or tag after a `#`."""
    address, _, branch = url.removeprefix("git+").partition("#")
    name = tidy_name(re.split("[/:]", address.rstrip("/").removesuffix(".git").rstrip("/"))[-1])
    shown_as = one_line(re.sub(r"//[^/]*@", "//", url))
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        command = ["git", "clone", "--quiet", "--depth=1", *([f"--branch={branch}"] if branch else [])]
        try:
            done = subprocess.run(
                [*command, "--", address, folder],
                env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_CLONE_SECONDS,
            )
        except FileNotFoundError:
            raise SetupError("git is not installed. Install it, or submit the bot as an archive.") from None
        except subprocess.TimeoutExpired:
            raise BadInput(
                f"{shown_as}: cloning took over five minutes. Submit an archive instead."
            ) from None
        if done.returncode:
            cause = one_line(decoded(done.stderr).strip().partition("\n")[0])
            raise BadInput(
                f"{shown_as}: git could not clone it ({cause}). Check the address and your access."
            )
        return _take_folder(Path(folder), name, shelf, limits, shown_as)


def built_in(name: str, shelf: Shelf) -> Bot:
    return take_path(DATA / "bots" / name_key(name), shelf)


def shelved(name: str, author: str, files: str, args: tuple[str, ...], shelf: Shelf) -> Bot:
    """A bot whose files are on the shelf already."""
    places = shelf.places(files)
    return Bot(name, author, files, _recipe(read_manifest(shelf.folder(files), shown_as=name), places), args)


def name_from(path: Path) -> str:
    name = Path(os.path.abspath(path)).name
    if not path.is_dir():
        name = recipes.without_txt(name)
        endings = [ending for ending in SUFFIXES if name.lower().endswith(ending)]
        name = name[: len(name) - max(map(len, endings), default=0)]
    # Moodle puts this after every student's name and number.
    return tidy_name(re.sub(r"_assignsubmission_file_?$", "", name))


def _only_archive(folder: Path) -> Path | None:
    """Course sites put each student's upload in a folder of its own, perhaps with a report."""
    match list(filter(_could_be_bot, _entries(_unwrapped(folder)))):
        case [only] if only.name.lower().endswith(archives.SUFFIXES) and not only.is_symlink():
            return only if only.is_file() else None
    return None


def _take_archive(archive: Path, name: str, shelf: Shelf, limits: SizeLimits, shown_as: str) -> Bot:
    with tempfile.TemporaryDirectory(prefix="arena-") as unpacked:
        with located(shown_as):
            archives.unpack(archive, Path(unpacked), limits)
        return _take_folder(Path(unpacked), name, shelf, limits, shown_as)


def _take_folder(folder: Path, name: str, shelf: Shelf, limits: SizeLimits, shown_as: str) -> Bot:
    folder = _unwrapped(folder)
    manifest = read_manifest(folder, shown_as=shown_as)
    with located(shown_as):
        # The manifest is part of the version, whatever it says to ignore.
        ignore = [*manifest.ignore, "!/[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]*"] if manifest else []
        paths = bot_files(folder, ignore, limits, home=shelf.root)
        if manifest is None and len(paths) == 1 and paths[0].lower().endswith(archives.SUFFIXES):
            raise BadInput(f"it holds only the archive {quoted(paths[0])}. Submit that archive itself.")
        if manifest is None and (deeper := [path for path in paths if is_manifest(Path(path).name)]):
            raise BadInput(
                f"it has no bot.toml at its top, but has {quoted(deeper[0])}. Give the folder of one bot, "
                "or use `arena submit --each` for a folder of bots."
            )
        places = {path: folder / path for path in paths}
        if manifest is None and not any(map(recipes.is_source, paths)):
            places = {recipes.without_txt(path): place for path, place in places.items()}
        recipe = _recipe(manifest, places)
    files = shelf.add(places)
    return Bot((manifest and manifest.name) or name, manifest.author if manifest else "", files, recipe)


def _unwrapped(folder: Path) -> Path:
    """Go down through folders that only wrap one folder, or that hold a report or the like beside it."""
    while True:
        entries = _entries(folder)
        inner = [entry for entry in entries if entry.is_dir() and not entry.is_symlink()]
        beside = [entry for entry in entries if entry not in inner]
        if len(inner) != 1 or any(map(_could_be_bot, beside)):
            return folder
        if beside and not find_manifest(inner[0]):
            return folder
        folder = inner[0]


def _could_be_bot(entry: Path) -> bool:
    return entry.is_dir() or is_manifest(entry.name) or entry.name.lower().endswith(SUFFIXES)


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not is_clutter(entry.name)]


def _recipe(manifest: Manifest | None, places: Mapping[str, Path]) -> Recipe:
    if manifest is None:
        return recipes.guess_recipe(places)
    games = None if manifest.games is None else tuple(manifest.games)
    return Recipe(respelled(manifest.run, places), respelled(manifest.build, places), games)


def _nearby(path: Path) -> str:
    names = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    guess = suggestion(path.name, names)
    return guess if guess.endswith("?") else "Check the path."
