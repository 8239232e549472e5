"""The hook by which a game lets a network judge its positions and its luck."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Position(NamedTuple):
    """A moment of a two-seat match, with every card known but not the order of the stock."""

    seat: int
    """From whose side it is described."""
    features: Sequence[int]
    """The numbers of the facts that hold. One that is given twice counts twice."""
    stock: bytes
    """The kind of each card that could come next. All must be equally likely, whatever has happened."""
    came: int | None = None
    """At a chance step, the kind of the card that came."""


@dataclass(frozen=True, kw_only=True)
class Evaluator:
    """For two seats and the default rules."""

    features: int
    kinds: int
    """How many there are of each. Both are numbered from 0, and there are at most 256 kinds."""
    position: Callable[[Any], Position]
    """Describes a state in which the match goes on."""
    chance_steps: Callable[[Any, Sequence[dict[str, Any]]], Iterable[Position]]
    """From such a state and the events that led to it, the position before each card that they dealt."""
    weights: Callable[[], bytes]
    """The network, as a file of `numpy.savez`."""


class Numbering:
    """Gives each group of features the next free numbers."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, size: int) -> int:
        self.count += size
        return self.count - size
