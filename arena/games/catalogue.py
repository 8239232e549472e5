"""The games that can be played: the two built in, and those that other packages add."""

from functools import cache

from arena.errors import BadInput, SetupError
from arena.games import crazy_eights, down_under, samplers
from arena.games.cards import conceal
from arena.games.game import Game
from arena.text import as_key, quoted, suggestion

BUILT_IN = (
    Game(
        name="down-under",
        summary="Add a card to a running total. Avoid multiples of 11 and anything over 77.",
        start=down_under.DownUnder,
        conceal=conceal,
        options=down_under.OPTIONS,
        sampler=samplers.down_under,
    ),
    Game(
        name="crazy-eights",
        summary="Be first to empty your hand. Eights are wild, and the queen of spades draws five.",
        start=crazy_eights.CrazyEights,
        conceal=conceal,
        options=crazy_eights.OPTIONS,
        adjust_rules=crazy_eights.adjust_rules,
        sampler=samplers.crazy_eights,
    ),
)


def game_names() -> list[str]:
    """The name of every installed game, the built-in ones first."""
    from importlib.metadata import entry_points

    added = sorted(entry_points(group="arena.games").names)
    return list(dict.fromkeys([*(game.name for game in BUILT_IN), *added]))


@cache
def get_game(name: str) -> Game:
    """The game of this name, which may be written as it is spoken: "Crazy Eights"."""
    for game in BUILT_IN:
        if _folded(game.name) == _folded(name):
            return game

    # Reading the installed packages takes longer than a bot's whole start, so built-in games skip it.
    from importlib.metadata import entry_points

    for entry in entry_points(group="arena.games"):
        if _folded(entry.name) == _folded(name):
            mend = f"Mend or remove the package that provides {entry.value}."
            try:
                loaded = entry.load()
            except Exception as error:
                raise SetupError(f"the game {entry.name} could not be loaded: {error!r}. {mend}") from error
            if not isinstance(loaded, Game) or loaded.name != entry.name:
                raise SetupError(f"the entry point {entry.name} is not a Game of that name. {mend}")
            return loaded
    raise BadInput(f"unknown game {quoted(name)}. {suggestion(name, game_names())}")


def _folded(name: str) -> str:
    return as_key(name).replace("_", "")
