"""The knockout: the winner of each tie goes on, until one bot is left."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from wcwidth import wcswidth

from arena.base.columns import as_markdown
from arena.base.text import counted, one_line
from arena.formats.ties import Meeting, SeededFormat, Ties, points_text, score_text
from arena.model.parts import TieResult
from arena.model.tournament import Tournament

FURTHER_DEALS = 10
"""A level tie plays this many more deals in each division, and is then judged again."""
MOST_FURTHER_DEALS = 100

_NOBODY = 0


@dataclass(frozen=True)
class Knockout(SeededFormat):
    name: ClassVar = "knockout"
    reads_each_deal: ClassVar = True

    def standings(self, tournament: Tournament) -> "Bracket":
        ties = Ties(tournament)
        rounds = []
        left: list[int | None] = list(first_round(len(ties.names)))
        while len(left) > 1:
            rounds.append([_tie(ties, a, b) for a, b in zip(left[::2], left[1::2], strict=True)])
            left = [(result.winner or _NOBODY) if result.decided_by else None for _, result in rounds[-1]]
        return Bracket(ties.names, rounds)


def first_round(count: int) -> list[int]:
    """Return the seeds from the top of the bracket down, with 0 for a bye: 1, 8, 4, 5, 2, 7, 3, 6."""
    order = [1]
    while len(order) < count:
        size = 2 * len(order)
        order = [side for seed in order for side in (seed, size + 1 - seed)]
    return [seed if seed <= count else _NOBODY for seed in order]


class Tie(NamedTuple):
    seeds: tuple[int | None, int | None]
    """None stands for nobody, or for the winner of a tie that is still open."""
    result: TieResult

    @property
    def verdict(self) -> str:
        """How it was decided, and whether luck could explain that. It is "" unless both bots are known."""
        result = self.result
        further = f", after {result.further_deals} further deals" if result.further_deals else ""
        if result.decided_by == "points":
            luck = "more than luck would explain" if result.is_clear else "luck could explain it"
            return f"{further}; {luck}".lstrip(",; ")
        if result.decided_by == "seed":
            return f"level{further}, so the better seed goes on; luck could explain it"
        if result.decided_by == "disqualification":
            return "by disqualification" if result.winner else "both are disqualified"
        if result.decided_by is None and all(self.seeds):
            return f"{counted(result.matches, 'match')} played so far" if result.matches else "to be played"
        return ""


def _tie(ties: Ties, a: int | None, b: int | None) -> Tie:
    if a is None or b is None:
        return Tie((a or None, b or None), TieResult())
    if _NOBODY in (a, b):
        return Tie((a or b or None, None), TieResult("bye", a or b or None))
    better, worse = sorted((a, b))
    for further in range(0, MOST_FURTHER_DEALS + 1, FURTHER_DEALS):
        result = ties.on_points(better, worse, further)
        if result.decided_by != "level":
            break
    else:
        result = replace(result, decided_by="seed", winner=better)
    return Tie((better, worse), ties.final(better, worse, result))


@dataclass(frozen=True)
class Bracket:
    names: Sequence[str]
    """By seed, from the first."""
    rounds: Sequence[Sequence[Tie]]

    def name(self, seed: int | None) -> str | None:
        return self.names[seed - 1] if seed else None

    @property
    def is_finished(self) -> bool:
        return bool(self.rounds and self.rounds[-1][0].result.decided_by)

    @property
    def champion(self) -> str | None:
        return self.name(self.rounds[-1][0].result.winner) if self.rounds else None

    @property
    def outcome(self) -> str:
        if self.champion:
            return f"champion: {self.champion}"
        return "no champion: nobody is left" if self.is_finished else "no champion yet"

    @property
    def decider(self) -> str:
        """What settled the final, if its points did not."""
        result = self.rounds[-1][0].result if self.champion else TieResult()
        if result.decided_by == "seed":
            level = f"The final was level at {score_text(result, 0)}"
            return f"{level}, after {result.further_deals} further deals. The better seed wins."
        return "The final was decided by disqualification." if result.decided_by == "disqualification" else ""

    def place_of(self, name: str) -> str:
        """Return a bot's place, such as "1" or "3–4", or "" while it is still in."""
        if name == self.champion:
            return "1"
        meetings = self.meetings(name)
        if not meetings or meetings[-1].outcome != "lost":
            return ""
        ties = len(self.rounds[len(meetings) - 1])
        first = ties + 1
        last = min(2 * ties, len(self.names))
        return str(first) if first == last else f"{first}–{last}"

    def meetings(self, name: str) -> list[Meeting]:
        """Return what a bot did in each round that it has reached."""
        seed = self.names.index(name) + 1
        return [self._meeting(seed, tie) for ties in self.rounds for tie in ties if seed in tie.seeds]

    def _meeting(self, seed: int, tie: Tie) -> Meeting:
        seeds, result = tie
        if result.decided_by == "bye":
            return Meeting("", "bye")
        own = seeds.index(seed)
        opponent = self.name(seeds[1 - own]) or ""
        if not result.decided_by:
            return Meeting(opponent, "undecided", score_text(result, own) if result.matches else "")
        by_seed = ", by seed" if result.decided_by == "seed" else ""
        outcome = "won" if result.winner == seed else "lost"
        return Meeting(opponent, outcome, score_text(result, own) + by_seed)

    @property
    def ties(self) -> dict[tuple[int, int], TieResult]:
        return {(a, b): result for ties in self.rounds for (a, b), result in ties if a and b}

    @property
    def ranks(self) -> dict[str, int]:
        wins = Counter(tie.result.winner for ties in self.rounds for tie in ties)
        return {name: len(self.rounds) - wins[seed] for seed, name in enumerate(self.names, 1)}

    @staticmethod
    def round_name(ties: Sequence[Tie]) -> str:
        return {1: "final", 2: "semi-finals", 4: "quarter-finals"}.get(len(ties), f"round of {2 * len(ties)}")

    @property
    def round_names(self) -> list[str]:
        return [self.round_name(ties) for ties in self.rounds]

    def sides(self, tie: Tie) -> list[tuple[int | None, str]]:
        """Return each seed with its points, first the one that comes from higher up in the bracket."""
        order = first_round(len(self.names))
        found = list(zip(tie.seeds, map(points_text, tie.result.points), strict=True))
        return sorted(found, key=lambda side: order.index(side[0] or 0)) if all(tie.seeds) else found

    def as_json(self) -> dict[str, object]:
        bracket = [
            [self._tie_json(number, tie) for tie in ties] for number, ties in enumerate(self.rounds, 1)
        ]
        return {"champion": self.champion, "bracket": bracket}

    def _tie_json(self, number: int, tie: Tie) -> dict[str, object]:
        seeds, result = tie
        return {
            "round": number,
            "bots": [self.name(seed) for seed in seeds],
            "seeds": seeds,
            "points": result.points,
            "matches": result.matches,
            "score": result.score,
            "interval": result.interval,
            "winner": self.name(result.winner),
            "decided_by": result.decided_by,
            "clear": result.is_clear,
        }

    def as_text(self, *, markdown: bool) -> str:
        lines = [*self._tie_lines(), self.outcome]
        if markdown:
            items = [f"- {as_markdown(line)}" for line in lines]
            return "\n".join(["```", self._drawing(), "```", "", *items])
        return "\n".join([self._drawing(), "", *map(one_line, lines)])

    def _tie_lines(self) -> Iterator[str]:
        for ties in self.rounds:
            for tie in ties:
                if not tie.verdict:
                    continue
                a, b = tie.seeds
                gained, lost = tie.result.points
                if tie.result.winner == b:
                    a, b = b, a
                    gained, lost = lost, gained
                points = f" {points_text(gained)}–{points_text(lost)}" if tie.result.matches else ""
                verb = "beat" if tie.result.winner else "against"
                stage = self.round_name(ties).removesuffix("s")
                yield f"{stage}: {self.name(a)} {verb} {self.name(b)}{points} ({tie.verdict})"

    def _drawing(self) -> str:
        """Draw a column for each round. Each name stands on a line that joins its opponent's."""
        if not self.rounds:
            return ""
        names = [
            f"{seed} {self.name(seed)}" if seed else "bye" for tie in self.rounds[0] for seed in tie.seeds
        ]
        columns = [names, *([self._winner(tie) for tie in ties] for ties in self.rounds)]
        lines = [""] * (2 * len(names) - 1)
        for depth, column in enumerate(columns):
            labels = [one_line(name) for name in column]
            width = max(map(wcswidth, labels))
            step = 2**depth
            lead = "─ " if depth else ""
            for row in range(len(lines)):
                index, offset = divmod(row - (step - 1), 2 * step)
                if len(labels) == 1:
                    cell = lead + labels[0] if row == step - 1 else ""
                elif offset == 0:
                    rule = "─" * (width - wcswidth(labels[index]) + 1)
                    cell = f"{lead}{labels[index]} {rule}{'┘' if index % 2 else '┐'}"
                else:
                    joint = "├" if offset == step else "│"
                    cell = " " * (len(lead) + width + 2) + (" " if index % 2 else joint)
                lines[row] += cell
        return "\n".join(line.rstrip() for line in lines)

    def _winner(self, tie: Tie) -> str:
        return self.name(tie.result.winner) or ("nobody" if tie.result.decided_by else "?")
