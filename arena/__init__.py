"""A tournament runner for competing bots. `arena.games` has the rules; this has tournaments and boards."""

from importlib import import_module
from typing import TYPE_CHECKING

from arena.base.errors import ArenaError, BadInput

if TYPE_CHECKING:
    from arena.api import duel, leaderboard, run, submit
    from arena.boards.rated import Board, Row
    from arena.practice.duel import DuelResult
    from arena.submissions.submission import SubmitResult

__version__ = "1.3.0"
__all__ = [
    "ArenaError",
    "BadInput",
    "Board",
    "DuelResult",
    "Row",
    "SubmitResult",
    "duel",
    "leaderboard",
    "run",
    "submit",
]

# These bring in numpy and pydantic, which neither a worker nor `arena --help` should wait for.
_LAZY = {
    "duel": "arena.api",
    "submit": "arena.api",
    "DuelResult": "arena.practice.duel",
    "SubmitResult": "arena.submissions.submission",
    "leaderboard": "arena.api",
    "run": "arena.api",
    "Board": "arena.boards.rated",
    "Row": "arena.boards.rated",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
