"""The games that have rules, views, words, endings and pictures of our own.

A game's module has its `STATE`, and `finish`, which makes the whole game from the raw one. Its rules lie
beside it. `board` and `poker` are what those kinds share.
"""

from pkgutil import get_data

from arena.games.game import Game
from arena.games.narration import options_markdown


def read_rules(game: Game, kind: str) -> str:
    """Return a game's own rules with its options, and then the section that its kind shares."""
    own = _read(game.name.rpartition(":")[2])
    return f"{own}\nThese rules can be changed:\n\n{options_markdown(game)}\n\n{_read(kind)}"


def _read(name: str) -> str:
    return (get_data(__name__, f"{name}.md") or b"").decode()
