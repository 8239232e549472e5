"""What `review` prints: a bot's costliest moves, or one match split into luck and play."""

from collections.abc import Collection, Sequence

from arena.analysis.judge import result_of
from arena.analysis.luck import swings_of
from arena.analysis.review import decisions_of
from arena.base.columns import table
from arena.base.text import counted
from arena.boards.mistakes import (
    FALLIBLE,
    WORTH_TELLING,
    Mistake,
    Review,
    judge_closely,
    network_of,
    worst_first,
)
from arena.boards.story import describe, result_lines
from arena.model.match import Match


def review_match(match: Match, entrants: Collection[int] | None) -> list[Mistake]:
    decisions = decisions_of(network_of(match), match.division, match.deal, match.record)
    own = (each for each in decisions if entrants is None or match.entrants[each.seat].id in entrants)
    return worst_first([judge_closely(each, match.division, match.id) for each in own])


def bot_text(review: Review, name: str, program: str) -> str:
    lines = [f"{name}: {counted(review.decisions, 'decision')} in {counted(review.matches, 'match')}"]
    for number, each in enumerate(review.mistakes, 1):
        lines += ["", f"{number}. {each}", f"   saw  {each.saw}, from seat {each.seat}"]
        lines.append(f"   see  {program} replay {each.match} --seat {each.seat}")
    return "\n".join([*lines, "", FALLIBLE if review.mistakes else "The judge found no better move."])


def match_text(match: Match, mistakes: Sequence[Mistake]) -> str:
    names = match.names
    rows = [
        [each.move, names[each.seat], each.played, each.best, f"{each.loss:.1%}", each.saw]
        for each in sorted(mistakes)
        if each.loss >= WORTH_TELLING
    ]
    costly = table(rows, ["move", "bot", "played", "better", "lost", "saw"], right=["move", "lost"])
    return "\n\n".join(
        [
            "\n".join([f"match {match.id} · {describe(match.division)}", *result_lines(names, match.record)]),
            costly if rows else f"No move lost {WORTH_TELLING:.0%} of the chance of winning.",
            _split(match),
            "The moves are compared with the best that their seat could have known of.\n"
            "The split knows every card, and compares play with an ordinary bot's, so play can gain.\n"
            + FALLIBLE,
        ]
    )


def _split(match: Match) -> str:
    swings, names = list(swings_of(network_of(match), match.division, match.deal, match.record)), match.names
    parts = {"the cards": sum(each.luck for each in swings)}
    for seat, name in enumerate(names):
        parts[f"{name}'s play"] = sum(each.play or 0 for each in swings if each.seat == seat)
    parts["the seats, and the judge's error"] = sum(each.drift for each in swings)
    rows = [["an even match", "50%"], *([part, f"{share:+z.0%}"] for part, share in parts.items())]
    rows.append(["the result", f"{result_of(match.record.places):.0%}"])
    return table(rows, ["", f"{names[0]}'s chance"], right=[f"{names[0]}'s chance"])
