"""Games from OpenSpiel, named openspiel:NAME. The library is imported only when such a game is loaded."""

from arena.base.errors import BadInput, SetupError
from arena.base.text import as_key, quoted, suggestion
from arena.games.game import Game
from arena.games.openspiel.offered import FINISHED, OFFERED, REFUSED

PREFIX = "openspiel:"
FINISHED_NAMES = [PREFIX + name for name in FINISHED]
RAW_NAMES = [PREFIX + name for name in OFFERED if name not in FINISHED]


def offered_name(given: str) -> str:
    """Return a game's full name. Raises BadInput with the reason if it is not offered."""
    short = as_key(given.rpartition(":")[2])
    if short in OFFERED:
        return PREFIX + short
    for reason, names in REFUSED.items():
        if short in names.split():
            raise BadInput(
                f"{PREFIX}{short} is not offered, because {reason}. `arena rules` lists those that are."
            )
    if "(" in short:
        raise BadInput(
            f"unknown game {quoted(given)}. Give its parameters as rules, such as --rule board_size=9."
        )
    offered = [PREFIX + name for name in OFFERED]
    raise BadInput(f"unknown game {quoted(given)}. {suggestion(PREFIX + short, offered)}")


def load(name: str) -> Game:
    try:
        from arena.games.openspiel.adapter import game_of
    except ImportError as error:
        raise SetupError(
            f"{name} needs OpenSpiel ({error}). In the arena's folder, run: pip install '.[openspiel]'"
        ) from None
    return game_of(name, name.removeprefix(PREFIX))
