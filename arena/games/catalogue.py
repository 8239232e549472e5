"""The games that can be played: the two built in, and those that other packages add."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from arena.base.errors import ArenaError, BadInput, SetupError
from arena.base.text import as_key, quoted, suggestion
from arena.games import crazy_eights, down_under, openspiel
from arena.games.game import Game
from arena.games.openspiel.offered import OFFERED

BUILT_IN = (down_under.GAME, crazy_eights.GAME)


def game_names() -> list[str]:
    """Return the names of the built-in games, and then those of plug-ins. OpenSpiel's are not among them."""
    from importlib.metadata import entry_points

    added = sorted(entry_points(group="arena.games").names)
    return list(dict.fromkeys([*(game.name for game in BUILT_IN), *added]))


def installed_name(name: str) -> str:
    """Return a game's own name, from one that may be written as it is spoken. No package is loaded."""
    if not isinstance(name, str):
        raise BadInput(f"a game's name is a string, not {name!r}.")
    # Reading the installed packages takes longer than a bot's whole start, so built-in games skip it.
    for game in BUILT_IN:
        if _folded(game.name) == _folded(name):
            return game.name
    if _folded(name).startswith(openspiel.PREFIX):
        return openspiel.offered_name(name)
    for known in game_names():
        if _folded(known) == _folded(name):
            return known
    in_openspiel = [openspiel.PREFIX + short for short in OFFERED if _folded(short) == _folded(name)]
    raise BadInput(f"unknown game {quoted(name)}. {suggestion(name, in_openspiel or game_names())}")


def is_installed(name: str) -> bool:
    try:
        return bool(installed_name(name))
    except BadInput:
        return False


@cache
def get_game(name: str) -> Game:
    """Return the game of this name, which may be in any case and have spaces for hyphens."""
    name = installed_name(name)
    if name.startswith(openspiel.PREFIX):
        return openspiel.load(name)
    return next((game for game in BUILT_IN if game.name == name), None) or _load(name)


def working_games(names: Iterable[str] | None = None) -> list[Game]:
    """Return those of these games that load, by default of `game_names`.

    Only `get_game` says why one does not.
    """
    games = []
    for name in dict.fromkeys(game_names() if names is None else names):
        with suppress(ArenaError):
            games.append(get_game(name))
    return games


def _load(name: str) -> Game:
    from importlib.metadata import entry_points

    entry = entry_points(group="arena.games")[name]
    fix = f"Fix or remove the package that provides {entry.value}."
    try:
        loaded = entry.load()
    except (Exception, SystemExit) as error:
        raise SetupError(f"the game {name} could not be loaded: {error!r}. {fix}") from error
    if not isinstance(loaded, Game) or loaded.name != name:
        raise SetupError(f"the entry point {name} is not a Game of that name. {fix}")
    return loaded


def _folded(name: str) -> str:
    return as_key(name).replace("_", "")
