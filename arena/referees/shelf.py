"""Where this process finds a referee by its hash, and builds it.

A division names only the hash, and is replayed far from any home. So each home that is opened, and each
folder that is read, is noted here. A hash means the same files wherever they are found.

In a home, the files of the hash lie with the bots' sources, and the game's other files in
games/HASH-NAME. A copy under another name may have other rules and bots, which must stay its own.
"""

import atexit
import filecmp
import os
import re
import shutil
import tempfile
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from arena.base.errors import BadInput, GameFailed, SetupError, StoreError
from arena.bots.source_store import SourceStore
from arena.process import folders
from arena.process.job import Job, Sandbox
from arena.referees.terms import key_of

if TYPE_CHECKING:
    from arena.referees.game import ProgramGame

MEMORY_MB = 4096
_TASKS = 256
GAMES = "games"

_homes: list[Path] = []
"""The one that was opened last comes first."""
_settings: dict[Path, tuple[Sandbox, bool]] = {}
"""By home, the sandbox that the user chose there, and whether builds may use the network."""
_read: dict[str, "ProgramGame"] = {}
"""By key, the games that were read from their authors' folders."""


def look_in(home: Path) -> None:
    if _homes[:1] != [home]:
        _homes[:] = [home, *(other for other in _homes if other != home)]


def build_with(home: Path, sandbox: Sandbox, *, network: bool) -> None:
    look_in(home)
    _settings[home] = sandbox, network


def current_home() -> Path:
    return _homes[0] if _homes else Path(".arena")


def note(game: "ProgramGame") -> "ProgramGame":
    _read[game.key] = game
    return game


def keep(home: Path, key: str) -> None:
    """Copy the game into the home, if it was read from a folder."""
    game = _read.get(key)
    if game is None or not game.folder.is_dir():
        return
    sources, source_hash = SourceStore(home), game.referee.hash
    if not sources.is_intact(source_hash) and sources.add(game.files) != source_hash:
        raise BadInput(f"{game.folder} was edited while it was read. Run the command again.")
    folder = home / GAMES / key
    kept = _files_in(folder)
    wanted = {path: source for path, source in game.extras.items() if source.exists()}
    if kept.keys() == wanted.keys() and all(
        filecmp.cmp(kept[path], wanted[path], shallow=False) for path in kept
    ):
        return
    for path in kept.keys() - wanted.keys():
        kept[path].unlink(missing_ok=True)
    for path, source in wanted.items():
        _copy(source, folder / path, drafts=folder.parent)
    os.utime(folder)


def _copy(source: Path, copy: Path, *, drafts: Path) -> None:
    """Replace the copy in one step, since a site may be reading it."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    draft = drafts / f".{os.urandom(8).hex()}"
    shutil.copyfile(source, draft)
    draft.replace(copy)


def load(name: str, source_hash: str) -> "ProgramGame":
    """Return the game with this hash. Raises SetupError if it is not at hand."""
    home = _home_with(source_hash)
    if home:
        extras = home / GAMES / key_of(name, source_hash)
        # `keep` changes this folder's time, which makes the cache read it again.
        stamp = extras.stat().st_mtime_ns if extras.exists() else 0
        return _stored(home, name, source_hash, stamp)
    same = [game for game in list(_read.values()) if game.referee.hash == source_hash]
    if same:
        return _read.get(key_of(name, source_hash), same[0])
    raise SetupError(
        f"the game {name} is a program, with the hash {source_hash}, and its files are not here. To verify "
        "an audit file, add --game and the game's folder. In a home, restore a backup, or run the folder "
        "again."
    )


@lru_cache(maxsize=64)
def _stored(home: Path, name: str, source_hash: str, stamp: int) -> "ProgramGame":
    from arena.referees.game import make_game
    from arena.referees.manifest import read_manifest

    sources, extras = SourceStore(home), home / GAMES / key_of(name, source_hash)
    if not sources.is_intact(source_hash):
        raise StoreError(
            f"the copy of the game {name} in {sources.folder(source_hash)} is damaged. Give its folder to "
            "`arena check` again, or restore a backup."
        )
    manifest = read_manifest(sources.folder(source_hash), name)
    return make_game(name, source_hash, manifest, sources.files(source_hash), _files_in(extras), extras)


def viewer_of(key: str) -> Path | None:
    """Return the viewer.html of the stored game with this key, if it has one."""
    is_key = re.fullmatch("[0-9a-f]{64}-[^/\0]{1,64}", key)
    home = _home_with(key[:64]) if is_key else None
    if home is None:
        return None
    file = home / GAMES / key / "viewer.html"
    return file if os.path.isfile(file) else None


def _files_in(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def _home_with(source_hash: str) -> Path | None:
    return next((home for home in _homes.copy() if SourceStore(home).has(source_hash)), None)


def place_of(game: "ProgramGame") -> Path:
    """Return the home in which the referee is built. Without one, that is a temporary folder."""
    home = _home_with(game.referee.hash)
    if home is None:
        home = _temporary_home()
        keep(home, game.key)
    return home


@cache
def _temporary_home() -> Path:
    home = Path(tempfile.mkdtemp(prefix="arena-"))
    atexit.register(folders.remove, home)
    return home


def build(game: "ProgramGame") -> tuple[Job, Sandbox]:
    """Build the referee unless it is built, and return the job that runs it, with its sandbox."""
    from arena.build.builder import Builder
    from arena.build.workspace import NotRunnable
    from arena.process.sandbox import choose_sandbox

    home = place_of(game)
    sandbox, network = _settings.get(home) or _settings.get(current_home()) or (choose_sandbox(), False)
    try:
        job = Builder(home, sandbox, network=network).job(game.program, MEMORY_MB)
    except NotRunnable as error:
        problem = "does not build" if error.kind == "build" else "cannot be started"
        cause = str(error).replace("bot.toml", "game.toml").replace("the bot's", "the game's")
        # Another machine of a cluster may have the toolchain.
        kind = SetupError if error.lacks_toolchain else GameFailed
        raise kind(f"the referee of {game.name} {problem}: {cause}.\n{error.output}".rstrip()) from None
    return job._replace(tasks=_TASKS), sandbox
