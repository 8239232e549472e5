"""A bot's memory of a match, from which it can imagine the cards that it cannot see."""

from collections.abc import Callable
from random import Random

from arena.base.errors import BadInput
from arena.games.catalogue import get_game
from arena.games.game import Event, Game, Message, Seen, State, View


class Observer:
    """Give `observe` every message of the protocol, in order; `sample` then works on each turn."""

    def __init__(self) -> None:
        self._hello: Message | None = None
        self._seat: int | None = None
        self._events: list[Event] = []
        self._view: View | None = None
        self._draw: Callable[[Random], State] | None = None

    def observe(self, message: Message) -> None:
        """Take in one message, and keep parts of it: do not change it afterwards."""
        kind = message["type"]
        if kind == "hello":
            self._hello, self._seat, self._view = message, None, None
        elif kind == "start":
            self._seat, self._events, self._view = message["seat"], [], None
        elif kind == "turn":
            self._events += message["events"]
            self._view, self._draw = message["view"], None
        elif kind == "end":
            self._seat = self._view = None

    def sample(self, rng: Random) -> State:
        """A new state, with this seat to move, that agrees with all that the seat has seen.

        The hidden cards and all later shuffles come from `rng` alone. Raises BadInput unless the last
        message was a `turn`, or if the game has no sampler.
        """
        if self._draw is None or self._view is None:
            game, seen = self._turn()
            if game.sampler is None:
                raise BadInput(f"{game.name} has no sampler. Choose a move from the view and the events.")
            self._draw = game.sampler(seen)
        return self._draw(rng)

    def vector(self) -> list[float]:
        """This turn as numbers from 0 to 1: the observation that `arena.rl` gives for it."""
        game, seen = self._turn()
        if game.encoding is None:
            raise BadInput(f"{game.name} has no encoding. Make numbers of the view and the events yourself.")
        return game.encoding.vector(seen)

    def _turn(self) -> tuple[Game, Seen]:
        hello = self._hello
        if hello is None or self._seat is None or self._view is None:
            raise BadInput("there is no turn to sample. Observe the hello, the start and each turn first.")
        seen = Seen(
            seats=hello["seats"], rules=hello["rules"], seat=self._seat, view=self._view, events=self._events
        )
        return get_game(hello["game"]), seen
