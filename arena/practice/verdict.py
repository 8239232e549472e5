"""A duel's result in words."""

import shlex

from arena.base.text import counted, listed, one_line
from arena.practice.duel import DuelSettings, PlayedDuel, elo_of


def verdict_text(
    duel: PlayedDuel, settings: DuelSettings, *, hint: str = "Raise --max-deals to go on."
) -> str:
    result, margin = duel.result, settings.margin
    new, old, *opponents = (bot.name for bot in duel.bots)
    low, high = result.interval
    if duel.problem:
        hint = ""
    elif duel.is_spent:
        hint = "More deals would only repeat these matches."
    shortfall = "it is weaker" if high < 0.5 else f"it does not reach a score of {0.5 + margin:.1%}"
    asked = "not worse than" if settings.not_worse else "stronger than"
    meaning = {
        "stronger": f"{new} is stronger than {old}.",
        "not-stronger": f"{new} is not stronger than {old}: {shortfall}.",
        "not-worse": f"{new} is not worse than {old}: it does not fall to a score of {0.5 - margin:.1%}.",
        "worse": f"{new} is worse than {old}.",
        "undecided": f"It is undecided whether {new} is {asked} {old}. {hint}".rstrip(),
    }
    lines = [
        meaning[result.verdict],
        f"{new} scored {result.score:.1%} (95% interval: {low:.1%} to {high:.1%}) "
        f"in the first {counted(result.matches, 'match')}.",
    ]
    lines.append(_record_text(duel))
    ruled_out = {"not-stronger": 0.5 + margin, "not-worse": 0.5 - margin}.get(result.verdict)
    if ruled_out and low < ruled_out < high:
        lines.append("The verdict is a one-sided test, so it can be certain before the interval is.")
    if duel.repeats:
        lines.append(
            f"The game has no chance, and {duel.repeats:,} of those repeat another. Identical matches count "
            "once."
        )
    if opponents:
        lines.append(f"That is 50% plus what it won more than {old} against {listed(opponents)}.")
    if duel.is_without_luck:
        lines.append(f"The luck of the cards is taken out. With it, the score is {result.raw_score:.1%}.")
    lines += [one_line(f"{bot.name} ran with {shlex.join(bot.args)}") for bot in duel.bots if bot.args]
    for name, means in zip((new, old), result.metrics.values(), strict=False):
        if means:
            figures = [f"{key} {_figure(mean)}" for key, mean in means.items()]
            lines.append(one_line(f"{name}'s mean metrics for a move: {', '.join(figures)}"))
    return "\n".join(lines)


def _figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def _record_text(duel: PlayedDuel) -> str:
    result, has_opponents = duel.result, len(duel.bots) > 2
    own_matches = result.matches // 2 if has_opponents else result.matches
    if result.draws is None:
        seats = duel.tournament.divisions[0].terms.seats
        return (
            f"The score counts how often a bot finished ahead of each other one at {seats} seats. It came "
            f"first in {result.wins:,} of its {counted(own_matches, 'match')}."
        )
    record = (
        f"It won {result.wins - result.draws:,}, drew {result.draws:,} and lost {own_matches - result.wins:,}"
    )
    if has_opponents:
        return f"{record} of its own."
    if result.elo is None:
        return f"{record}, which is too one-sided to give a difference in Elo."
    low, high = map(elo_of, result.interval)
    ends = ("-∞" if low is None else f"{low:+z.0f}", "+∞" if high is None else f"{high:+z.0f}")
    return f"{record}. That score is a difference of {result.elo:+z.0f} Elo ({' to '.join(ends)})."
