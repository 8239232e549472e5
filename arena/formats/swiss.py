"""The Swiss system: in each round, bots with like points meet, if possible for the first time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from arena.base.columns import as_markdown, table
from arena.base.text import counted, some_of
from arena.formats.swiss_pairing import BYE, Pair, pair_round, pair_with_repeats
from arena.formats.ties import Meeting, SeededFormat, Ties, points_text, score_text
from arena.model.parts import TieResult
from arena.model.tournament import Tournament

_OUTCOMES = {1.0: "won", 0.5: "level", 0.0: "lost"}


@dataclass(frozen=True)
class Swiss(SeededFormat):
    """In edition 1, a tournament ends sooner than repeat anything, and unplayed rounds add no tiebreak."""

    name: ClassVar = "swiss"
    keys: ClassVar = {"rounds": range(1, 31)}
    latest_edition: ClassVar = 2

    rounds: int | None = None
    edition: int = latest_edition

    def standings(self, tournament: Tournament) -> "SwissStandings":
        ties = Ties(tournament)
        bots = len(ties.names)
        halvings = (bots - 1).bit_length()
        # After that many rounds, every bot has met every other.
        planned = min(self.rounds or halvings + 2, bots - 1 + bots % 2)
        rounds: list[Round] = []
        meetings = Counter[Pair]()
        while len(rounds) < planned:
            # For pairing, only the opponents that a bot has really had count.
            rows = _rows(ties.names, rounds, edition=1)
            pairs = self._pair([row for row in rows if not row.is_out], meetings, planned - len(rounds))
            if not pairs:
                break
            results = {pair: ties.of_meeting(*pair, meetings[pair]) for pair in pairs if BYE not in pair}
            bye = next((seed for other, seed in pairs if other == BYE), None)
            rounds.append(Round(results, bye))
            meetings.update(pairs)
            if any(
                not result.decided_by or ties.may_change(pair, result) for pair, result in results.items()
            ):
                return SwissStandings(ties.names, rounds, planned, self.edition, is_finished=False)
        return SwissStandings(ties.names, rounds, planned, self.edition, is_finished=bots > 1)

    def _pair(self, playing: Sequence["Row"], meetings: Counter[Pair], rounds_left: int) -> list[Pair]:
        points = tuple((row.seed, row.points) for row in playing)
        pairs = pair_round(points, frozenset(meetings), is_last=rounds_left == 1)
        if pairs or self.edition == 1 or len(playing) < 2:
            return pairs
        return pair_with_repeats([row.seed for row in playing], meetings)


class Round(NamedTuple):
    results: dict[Pair, TieResult]
    bye: int | None


class Row(NamedTuple):
    seed: int
    bot: str
    points: float
    byes: int
    tiebreak: float
    """The sum of its opponents' points, with allowance for unplayed rounds."""
    is_out: bool
    """Whether it is disqualified, and so plays no further round."""


def _points_of(seed: int, result: TieResult) -> float:
    if result.winner == seed:
        return 1.0
    return 0.5 if result.decided_by == "level" else 0.0


def _rows(names: Sequence[str], rounds: Sequence[Round], edition: int) -> list[Row]:
    """Return a row for each seed, the best first, from the byes and the ties that are decided."""
    seeds = range(1, len(names) + 1)
    byes = Counter(round_.bye for round_ in rounds)
    points = {seed: float(byes[seed]) for seed in seeds}
    opponents: dict[int, list[tuple[int, bool]]] = {seed: [] for seed in seeds}
    """For each seed, its opponent in each tie, and whether that one was disqualified in it."""
    rounds_missed: dict[int, int] = {}
    """For each disqualified seed, how many rounds came after that."""
    for number, round_ in enumerate(rounds, 1):
        for pair, result in round_.results.items():
            if not result.decided_by:
                continue
            for seed, other in (pair, pair[::-1]):
                points[seed] += _points_of(seed, result)
                is_walkover = result.decided_by == "disqualification"
                opponents[seed].append((other, is_walkover and result.winner != other))
                if is_walkover and result.winner != seed:
                    rounds_missed[seed] = len(rounds) - number

    def tiebreak(seed: int) -> float:
        if edition == 1:
            return sum(points[other] for other, _ in opponents[seed])
        # As FIDE counts: a round that a bot did not play is a game against itself, and an opponent that has
        # left draws its remaining rounds.
        total = byes[seed] * points[seed]
        for other, is_walkover in opponents[seed]:
            theirs = points[other] + rounds_missed.get(other, 0) / 2
            total += max(theirs, points[seed]) if is_walkover else theirs
        return total

    rows = [
        Row(seed, names[seed - 1], points[seed], byes[seed], tiebreak(seed), is_out=seed in rounds_missed)
        for seed in seeds
    ]
    return sorted(rows, key=lambda row: (_merit(row), row.seed))


def _merit(row: Row) -> tuple[bool, float, float]:
    return row.is_out, -row.points, -row.tiebreak


@dataclass(frozen=True)
class SwissStandings:
    names: Sequence[str]
    """By seed, from the first."""
    rounds: Sequence[Round]
    planned: int
    edition: int
    is_finished: bool

    @cached_property
    def rows(self) -> list[Row]:
        return _rows(self.names, self.rounds, self.edition)

    @cached_property
    def places(self) -> list[int]:
        """For each row, its place. Bots that are level on points and on the tiebreak share one."""
        merits = [_merit(row) for row in self.rows]
        return [bisect_left(merits, merit) + 1 for merit in merits]

    @property
    def ranks(self) -> dict[str, int]:
        return {row.bot: place for row, place in zip(self.rows, self.places, strict=True)}

    @property
    def ties(self) -> dict[Pair, TieResult]:
        """Each pair's latest result, in the order of the rounds."""
        latest: dict[Pair, TieResult] = {}
        for round_ in self.rounds:
            for pair, result in round_.results.items():
                last = latest.pop(pair, None)
                earlier = (*last.earlier, replace(last, earlier=())) if last else ()
                latest[pair] = replace(result, earlier=earlier)
        return latest

    @property
    def _leaders(self) -> list[str]:
        return [row.bot for row in self.rows[: self.places.count(1)] if not row.is_out]

    @property
    def champion(self) -> str | None:
        return self._leaders[0] if self.is_finished and len(self._leaders) == 1 else None

    @property
    def outcome(self) -> str:
        if not self.is_finished and not self.rounds:
            return "it has not begun"
        if not self.is_finished:
            return f"round {len(self.rounds)} of {self.planned} is not finished"
        after = f"after {counted(len(self.rounds), 'round')}"
        if len(self.rounds) < self.planned:
            after += f" of {self.planned}, since no further round can be paired"
        if self.champion:
            return f"champion: {self.champion}, {after}"
        if self._leaders:
            return f"level at the top: {some_of(self._leaders, 4)}, {after}"
        return "no champion: nobody is left"

    @property
    def round_names(self) -> list[str]:
        return [f"round {number}" for number in range(1, len(self.rounds) + 1)]

    @property
    def decider(self) -> str:
        """What settled first place, if the points did not."""
        level = [row for row in self.rows if row.points == self.rows[0].points and not row.is_out]
        if not self.is_finished or len(level) < 2:
            return ""
        points = f"{len(level)} bots are level on points"
        if not self.champion:
            return (
                f"{points}, and the best {len(self._leaders)} on the tiebreak too, which is the sum of "
                "the opponents' points."
            )
        first, second = (points_text(row.tiebreak) for row in level[:2])
        return f"{points}. The tiebreak decides, {first} to {second}: it is the sum of the opponents' points."

    def meetings(self, seed: int) -> list[Meeting | None]:
        """Return what a bot did in each round, with None for a round in which it did not play."""
        found: list[Meeting | None] = []
        for round_ in self.rounds:
            pair = next((pair for pair in round_.results if seed in pair), None)
            if pair is None:
                found.append(Meeting("", "bye") if round_.bye == seed else None)
                continue
            result = round_.results[pair]
            own = pair.index(seed)
            outcome = _OUTCOMES[_points_of(seed, result)] if result.decided_by else "undecided"
            found.append(Meeting(self.names[pair[1 - own] - 1], outcome, score_text(result, own)))
        return found

    def as_json(self) -> dict[str, object]:
        keys = ("bot", "points", "byes", "tiebreak")
        return {"standings": [{key: getattr(row, key) for key in keys} for row in self.rows]}

    def as_text(self, *, markdown: bool) -> str:
        headers = ["place", "bot", "points", "tiebreak", "byes"]
        cells = [
            [
                "disqualified" if row.is_out else place,
                row.bot,
                points_text(row.points),
                points_text(row.tiebreak),
                row.byes,
            ]
            for row, place in zip(self.rows, self.places, strict=True)
        ]
        outcome = f"\n{as_markdown(self.outcome)}" if markdown else self.outcome
        return f"{table(cells, headers, right=headers[2:], markdown=markdown)}\n{outcome}"
