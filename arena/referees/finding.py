"""Finding the game that a user means by a name or a path."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import one_line, quoted
from arena.bots.bot import Bot
from arena.bots.names import game_name_of
from arena.bots.source_store import SourceStore
from arena.build.taking import take_path
from arena.games import Game, get_game
from arena.games.catalogue import is_installed
from arena.referees import shelf
from arena.referees.game import ProgramGame, read_folder
from arena.referees.kaggle import is_kaggles, kaggle_game
from arena.referees.manifest import MANIFEST


def find_game(given: str, beside: Path = Path()) -> Game:
    """Return the installed game of this name, or else the one in this folder. A path starts at `beside`."""
    if not isinstance(given, str | os.PathLike):
        return get_game(given)
    text = _plain(given)
    if is_kaggles(text):
        return kaggle_game(text)
    if "/" not in text and not is_game(text, beside):
        return get_game(text)
    folder = _folder(text, beside)
    name = game_name_of(folder)
    if is_installed(name):
        raise BadInput(
            f"{one_line(text)}: {quoted(name)} is the name of an installed game. Rename the folder."
        )
    return shelf.note(read_folder(folder, name, shown_as=text, home=shelf.current_home()))


def find_games(given: Iterable[str]) -> list[Game]:
    """Return each of these games once."""
    return list(dict.fromkeys(map(find_game, given)))


def sparring_partners(game: ProgramGame, sources: SourceStore) -> Iterator[Bot]:
    """Copy each bot of the game's bots/ into `sources`, and yield it."""
    for path in game.bots:
        yield take_path(path, sources, shown_as=f"{game.name}/bots/{path.name}")


def is_game(given: str, beside: Path = Path()) -> bool:
    """Return whether this names a game that is a program."""
    text = _plain(given)
    if is_kaggles(text):
        return True
    return ("/" in text or not is_installed(text)) and os.path.isfile(_folder(text, beside) / MANIFEST)


def _plain(given: str) -> str:
    return os.fspath(given).strip().replace("\\", "/")


def _folder(text: str, beside: Path) -> Path:
    return beside / os.path.expanduser(text.removesuffix(f"/{MANIFEST}"))
