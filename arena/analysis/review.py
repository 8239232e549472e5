"""What a bot's decisions cost, judged only on what its seat could know about the hidden cards."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from arena.analysis.judge import move_chances, result_of
from arena.analysis.luck import swings_of
from arena.analysis.moment import Moment, moment_of
from arena.analysis.network import Network
from arena.games import Message, Move, Observer, Scene, View, get_game
from arena.games.stepping import DEFAULT_LIMITS, hello_message
from arena.match.record import Division, Record
from arena.match.retell import Choice, choices_of

GLANCE = 10
"""The number of samples that is enough to find the moves that may be mistakes."""
SECOND_LOOK = 16
CLOSE_LOOK = 128


class Judgement(NamedTuple):
    best: Move
    loss: float
    """The chance of winning that the better move would have added."""
    contenders: list[Move]
    """The two best moves other than the one that was played."""


class Decision:
    """A choice of one seat. All that it says depends only on what that seat was sent."""

    def __init__(self, network: Network, choice: Choice, earlier: list[Message]) -> None:
        self.move, self.seat, self.played = choice.move, choice.seat, choice.played
        self.view: View = choice.turn["view"]
        self._network = network
        self._legal = choice.turn["legal"]
        self._messages = [*earlier, choice.turn]

    def judge(self, samples: int, among: Sequence[Move] = ()) -> Judgement:
        """Compare the move that was played with these others, or else with all legal moves."""
        moves = [self.played, *among] if among else self._legal
        rng = Random(f"{self._messages[1]['seed']}/{self.move}/{samples}")
        found = move_chances(self._network, self._observer(), moves, samples, rng)
        chances = dict(zip(moves, found, strict=True))
        played = chances.pop(self.played)
        contenders = sorted(chances, key=chances.__getitem__, reverse=True)[:2]
        gain = chances[contenders[0]] - played
        return Judgement(contenders[0] if gain > 0 else self.played, round(max(gain, 0.0), 6), contenders)

    def moment(self, best: Move) -> Moment:
        hello, _, *turns = self._messages
        state = self._observer().sample(Random(0))
        events = [event for turn in turns for event in turn["events"]]
        scene = Scene(rules=hello["rules"], views=[state.view(0), state.view(1)], events=events, latest=())
        return moment_of(get_game(hello["game"]), scene, self.seat, self.played, best)

    def _observer(self) -> Observer:
        observer = Observer()
        for message in self._messages:
            observer.observe(message)
        return observer


def decisions_of(network: Network, division: Division, deal: bytes, record: Record) -> Iterator[Decision]:
    hello = hello_message(division.game, division.seats, division.rules, DEFAULT_LIMITS)
    sent: dict[int, list[Message]] = {}
    for choice in choices_of(division, deal, record):
        earlier = sent.setdefault(choice.seat, [hello, choice.start])
        yield Decision(network, choice, earlier)
        earlier.append(choice.turn)


class Split(NamedTuple):
    """How a seat's chance of winning got from `start` to `result`, with every card known."""

    start: float
    luck: float
    own: float
    other: float
    drift: float
    result: float


def split_of(
    network: Network, division: Division, deal: bytes, record: Record, *, seat: int, first_move: int = 0
) -> Split:
    """Return what the cards and each side's play gave this seat, from `first_move` on."""
    swings = list(swings_of(network, division, deal, record))
    start = 0.5
    if first_move:
        start = swings[first_move].chance
        swings = swings[first_move + 1 :]
    result = result_of(record.places)
    # The swings are from seat 0's side.
    sign = 1 if seat == 0 else -1
    return Split(
        start=start if seat == 0 else 1 - start,
        luck=sign * sum(swing.luck for swing in swings),
        own=sign * sum(swing.play or 0 for swing in swings if swing.seat == seat),
        other=sign * sum(swing.play or 0 for swing in swings if swing.seat != seat),
        drift=sign * sum(swing.drift for swing in swings),
        result=result if seat == 0 else 1 - result,
    )
