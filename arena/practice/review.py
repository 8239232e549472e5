"""What `review` prints: a bot's costliest moves, or one match split into luck and play."""

from collections.abc import Collection, Sequence

from arena.analysis.review import decisions_of, split_of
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
    """Return the mistakes of these entrants, or of all, the worst first."""
    mistakes = []
    for decision in decisions_of(network_of(match), match.division, match.deal, match.record):
        if entrants is None or match.entrants[decision.seat].id in entrants:
            mistakes.append(judge_closely(decision, match.division, match.id))
    return worst_first(mistakes)


def bot_text(review: Review, name: str, program: str) -> str:
    lines = [f"{name}: {counted(review.decisions, 'decision')} in {counted(review.matches, 'match')}"]
    for number, mistake in enumerate(review.mistakes, 1):
        lines += ["", f"{number}. {mistake}", f"   saw  {mistake.saw}, from seat {mistake.seat}"]
        lines.append(f"   see  {program} replay {mistake.match} --seat {mistake.seat}")
    return "\n".join([*lines, "", FALLIBLE if review.mistakes else "The judge found no better move."])


def match_text(match: Match, mistakes: Sequence[Mistake]) -> str:
    names = match.names
    rows = [
        [mistake.move, names[mistake.seat], mistake.played, mistake.best, f"{mistake.loss:.1%}", mistake.saw]
        for mistake in sorted(mistakes)
        if mistake.loss >= WORTH_TELLING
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
    split = split_of(network_of(match), match.division, match.deal, match.record, seat=0)
    first, second = match.names
    rows = [
        ["an even match", f"{split.start:.0%}"],
        ["the cards", f"{split.luck:+z.0%}"],
        [f"{first}'s play", f"{split.own:+z.0%}"],
        [f"{second}'s play", f"{split.other:+z.0%}"],
        ["the seats, and the judge's error", f"{split.drift:+z.0%}"],
        ["the result", f"{split.result:.0%}"],
    ]
    heading = f"{first}'s chance"
    return table(rows, ["", heading], right=[heading])
