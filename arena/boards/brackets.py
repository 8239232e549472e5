"""A bracket in words, as a drawing for a terminal, and as JSON."""

from collections.abc import Iterator
from typing import TypedDict

from wcwidth import wcswidth

from arena.base.text import counted, one_line
from arena.boards.bracket import Bracket, Tie, first_round


class TieJson(TypedDict):
    round: int
    bots: list[str | None]
    seeds: list[int | None]
    points: list[float]
    matches: int
    score: float | None
    interval: tuple[float, float] | None
    winner: str | None
    decided_by: str | None
    clear: bool


def bracket_json(bracket: Bracket) -> list[list[TieJson]]:
    return [
        [
            TieJson(
                round=number,
                bots=[bracket.name(seed) for seed in seeds],
                seeds=list(seeds),
                points=list(result.points),
                matches=result.matches,
                score=result.score,
                interval=result.interval,
                winner=bracket.name(result.winner),
                decided_by=result.decided_by,
                clear=result.is_clear,
            )
            for seeds, result in ties
        ]
        for number, ties in enumerate(bracket.rounds, 1)
    ]


def round_name(ties: list[Tie]) -> str:
    return {1: "final", 2: "semi-finals", 4: "quarter-finals"}.get(len(ties), f"round of {2 * len(ties)}")


def points_text(points: float) -> str:
    return f"{points:,.1f}".removesuffix(".0")


def sides(bracket: Bracket, tie: Tie) -> list[tuple[int | None, float]]:
    """Each seed with its points, first the one that comes from higher up in the bracket."""
    order, found = first_round(len(bracket.names)), list(zip(tie.seeds, tie.result.points, strict=True))
    return sorted(found, key=lambda side: order.index(side[0] or 0)) if all(tie.seeds) else found


def verdict(tie: Tie) -> str:
    """How it was decided, and whether luck could explain that. It is "" for a bye or a tie not yet drawn."""
    result = tie.result
    further = f", after {result.further_deals} further deals" if result.further_deals else ""
    if result.decided_by == "points":
        luck = "more than luck would explain" if result.is_clear else "luck could explain it"
        return f"{further}; {luck}".lstrip(",; ")
    if result.decided_by == "seed":
        return f"level{further}, so the better seed goes on; luck could explain it"
    if result.decided_by == "disqualification":
        return "by disqualification" if result.winner else "both are disqualified"
    if result.decided_by is None and all(tie.seeds):
        return f"{counted(result.matches, 'match')} played so far" if result.matches else "to be played"
    return ""


def outcome(bracket: Bracket) -> str:
    if bracket.champion:
        return f"champion: {bracket.champion}"
    return "no champion: nobody is left" if bracket.is_decided else "no champion yet"


def tie_lines(bracket: Bracket) -> Iterator[str]:
    for ties in bracket.rounds:
        for tie in filter(verdict, ties):
            both = list(zip(tie.seeds, tie.result.points, strict=True))
            (a, gained), (b, lost) = both[::-1] if tie.result.winner == tie.seeds[1] else both
            points = f" {points_text(gained)}–{points_text(lost)}" if tie.result.matches else ""
            verb = "beat" if tie.result.winner else "against"
            stage = round_name(ties).removesuffix("s")
            yield f"{stage}: {bracket.name(a)} {verb} {bracket.name(b)}{points} ({verdict(tie)})"


def drawing(bracket: Bracket) -> str:
    """A column for each round. Each name stands on a line that joins its opponent's."""
    if not bracket.rounds:
        return ""
    names = [
        f"{seed} {bracket.name(seed)}" if seed else "bye" for tie in bracket.rounds[0] for seed in tie.seeds
    ]
    columns = [names, *([_winner(bracket, tie) for tie in ties] for ties in bracket.rounds)]
    lines = [""] * (2 * len(names) - 1)
    for depth, column in enumerate(columns):
        labels = [one_line(name) for name in column]
        width, step = max(map(wcswidth, labels)), 2**depth
        for row in range(len(lines)):
            index, offset = divmod(row - (step - 1), 2 * step)
            lead = "─ " if depth else ""
            if len(labels) == 1:
                cell = lead + labels[0] if row == step - 1 else ""
            elif offset == 0:
                rule = "─" * (width - wcswidth(labels[index]) + 1)
                cell = f"{lead}{labels[index]} {rule}{'┘' if index % 2 else '┐'}"
            else:
                joint = " " if index % 2 else "├" if offset == step else "│"
                cell = " " * (len(lead) + width + 2) + joint
            lines[row] += cell
    return "\n".join(line.rstrip() for line in lines)


def _winner(bracket: Bracket, tie: Tie) -> str:
    return bracket.name(tie.result.winner) or ("nobody" if tie.result.decided_by else "?")
