"""One match of an OpenSpiel game, as a `State`."""

from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from typing import Any, NamedTuple, Self

from arena.games.game import Event, Move, Rules, View, illegal, places_by
from arena.games.keys import fraction
from arena.games.openspiel.rulings import Ruling

# OpenSpiel's numbers for the player to move when it is chance's turn, and at the end.
_CHANCE, _OVER = -1, -4


class Setup(NamedTuple):
    """A game with its parameters. Many matches share one."""

    game: Any
    seats: int
    rules: Rules
    hands: int
    """How often the game is played in a match. It is 0 for a game that is played once and has no payoffs."""
    is_simultaneous: bool
    has_hidden_information: bool
    has_observation: bool
    has_information_state: bool
    ruling: Callable[[Any], Ruling] | None
    """Makes, from a match's first state, what corrects OpenSpiel's rules in that match."""


class SpielState:
    def __init__(self, setup: Setup, deal: bytes) -> None:
        self.to_move: int | None = None
        self._setup, self._deal = setup, deal
        self._state = setup.game.new_initial_state()
        self._ruling = setup.ruling(self._state) if setup.ruling else None
        self._actions: dict[Move, int] = {}
        self._chosen: tuple[tuple[Move, int], ...] = ()
        """In a simultaneous step, the choices so far. OpenSpiel gets them only once all are made."""
        self._hand = self._draws = 0
        self._payoffs = [0.0] * setup.seats
        """By seat, of the finished hands."""
        self._observed = [""] * setup.seats
        self.opening = self._go_on([])

    def __deepcopy__(self, memo: object) -> Self:
        twin = copy(self)
        twin._state, twin._observed = self._state.clone(), self._observed.copy()
        twin._ruling = deepcopy(self._ruling)
        return twin

    def legal_moves(self) -> list[Move]:
        return [*self._actions]

    def play(self, move: Move) -> list[Event]:
        action = self._actions.get(move)
        if action is None:
            raise illegal(move, self.legal_moves()[:20])
        events: list[Event] = [{"event": "move", "seat": self.to_move, "move": move, "action": action}]
        self._describe(events[0])
        if not self._setup.is_simultaneous:
            if self._ruling:
                self._ruling.note(self._state, move, action)
            self._state.apply_action(action)
            return self._go_on(events)
        self._chosen += ((move, action),)
        if len(self._chosen) == self._setup.seats:
            moves, actions = zip(*self._chosen, strict=True)
            self._state.apply_actions(actions)
            self._chosen = ()
            events.append(
                {"event": "reveal", "moves": self._by_seat(moves), "actions": self._by_seat(actions)}
            )
        return self._go_on(events)

    def view(self, seat: int) -> View:
        setup, state = self._setup, self._state
        # The players move round the seats from hand to hand, so that no seat always begins.
        player = (seat - self._hand) % setup.seats
        view: View = {"player": player}
        if setup.has_observation:
            view["observation"] = self._observation(player)
        if setup.has_information_state:
            view["information_state"] = state.information_state_string(player)
        if setup.hands:
            view["hand_number"], view["payoffs"] = self._hand + 1, self._payoffs
        return view

    def actions(self) -> dict[Move, int]:
        """Return OpenSpiel's action for each legal move."""
        return self._actions

    def action_count(self) -> int:
        return int(self._setup.game.num_distinct_actions())

    def tensor(self, seat: int) -> list[float] | None:
        """Return what a seat knows as OpenSpiel's numbers, or None if the game has none."""
        facts, player = self._setup.game.get_type(), (seat - self._hand) % self._setup.seats
        has_observation = facts.provides_observation_tensor
        if facts.provides_information_state_tensor and (
            self._setup.has_hidden_information or not has_observation
        ):
            return list(self._state.information_state_tensor(player))
        return list(self._state.observation_tensor(player)) if has_observation else None

    def places(self) -> list[int]:
        if self._setup.hands:
            return places_by(self._payoffs)
        return places_by(self._ruling.returns(self._state) if self._ruling else self._state.returns())

    def _observation(self, player: int) -> str:
        text: str = self._state.observation_string(player)
        return text

    def _moves(self, player: int) -> dict[Move, int]:
        """Return the action of each legal move, in OpenSpiel's order."""
        state = self._state
        return {state.action_to_string(player, action): action for action in state.legal_actions(player)}

    def _describe(self, event: Event) -> None:
        """Add a game's own keys to the event of a move that is about to be made."""

    def _by_seat(self, by_player: Sequence[Any]) -> list[Any]:
        return [by_player[(seat - self._hand) % len(by_player)] for seat in range(len(by_player))]

    def _go_on(self, events: list[Event]) -> list[Event]:
        """Go on to the next choice or to the end, and add what happens on the way to `events`."""
        setup = self._setup
        while True:
            state = self._state
            player = state.current_player()
            if player == _CHANCE:
                events.append(self._draw())
                continue
            if setup.has_hidden_information and (player == _OVER or not setup.has_information_state):
                events += self._observations()
            if player != _OVER:
                player = len(self._chosen) if setup.is_simultaneous else player
                self.to_move = (player + self._hand) % setup.seats
                self._actions = self._moves(player)
                if self._ruling:
                    self._actions = self._ruling.allowed(state, self._actions)
                return events
            if setup.hands:
                won = self._by_seat(state.returns())
                self._payoffs = [round(old + new, 6) for old, new in zip(self._payoffs, won, strict=True)]
                events.append({"event": "payoffs", "hand_number": self._hand + 1, "payoffs": won})
            if self._hand + 1 >= setup.hands:
                self.to_move, self._actions = None, {}
                return events
            self._state, self._observed = setup.game.new_initial_state(), [""] * setup.seats
            self._hand, self._draws = self._hand + 1, 0

    def _draw(self) -> Event:
        action = draw(self._state.chance_outcomes(), self._deal, f"chance/{self._hand}/{self._draws}")
        event = {
            "event": "chance",
            "outcome": self._state.action_to_string(_CHANCE, action),
            "action": action,
        }
        self._state.apply_action(action)
        self._draws += 1
        return event

    def _observations(self) -> list[Event]:
        """Return an event for each seat whose text has changed, so that it misses nothing between turns."""
        events = []
        for seat in range(self._setup.seats):
            view = SpielState.view(self, seat)
            text = view["information_state" if self._setup.has_information_state else "observation"]
            if text != self._observed[seat]:
                self._observed[seat] = text
                events.append({"event": "observation", "seat": seat, "text": text})
        return events


def draw(outcomes: Sequence[tuple[int, float]], deal: bytes, label: str) -> int:
    """Return the chance outcome that the deal picks, from pairs of an action and its probability."""
    left = fraction(deal, label)
    for action, probability in outcomes:
        left -= probability
        if left < 0:
            return action
    return outcomes[-1][0]
