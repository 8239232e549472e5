"""What a board's numbers do not say by themselves, each with the command that looks further."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from arena.base.text import counted, listed, some_of
from arena.boards.rated import NO_DEAL, Rated, labels
from arena.boards.results import Competitor, Results, house_rules
from arena.games.stepping import DEFAULT_LIMITS
from arena.match.record import loaded_games
from arena.model.parts import FORGOTTEN
from arena.rating import pairs
from arena.rating.models import MODELS, TRUESKILL
from arena.rating.score import Score

_MOST_OF_A_KIND = 8

Refer = Callable[[str, str], str]
"""A function from a bot's name and version to the text that names that bot in a command."""


class Remark(NamedTuple):
    text: str
    command: str = ""
    """The arguments for `arena`."""


def ranked(rated: Rated) -> list[tuple[int, str]]:
    """Return (index in `rated.field`, label) for each rated competitor, the best first."""
    index = rated.field_index()
    return [(index[key], label) for key, label in labels(rated.board.rows).items() if key in index]


def head_to_head(rated: Rated, *, is_raw: bool = False) -> tuple[list[str], list[list[Score | None]]]:
    """Return the labels, best first, and the grid of their scores. A pair that has not met has None."""
    order = ranked(rated)
    scores = pairs.head_to_head(len(rated.field), rated.tables)
    if rated.without_luck and not is_raw:
        scores = dict(rated.without_luck)
    grid = [[scores.get((bot, other)) for other, _ in order] for bot, _ in order]
    return [label for _, label in order], grid


def seat_worth(rated: Rated) -> list[Score]:
    if rated.results is None:
        return []
    # Of tables that share their deals, only the fullest is used: the others add little about the seats.
    shared = sorted(rated.results.shared_tables, key=lambda table: table.tally.deals)
    fullest = {(table.cards, table.members[1]): table.tally for table in shared}
    own = [tally for _, tally in rated.results.tables]
    return pairs.seat_worth([*own, *fullest.values()])


def remarks(rated: Rated, *, pairs_at: str = "--head-to-head", refer: Refer | None = None) -> list[Remark]:
    """Return the remarks to show under a board.

    `pairs_at` says where the reader finds each pair's score. Without `refer`, no duel is suggested.
    """
    found = _some(list(_close_calls(rated, refer)), "groups are too close to call")
    if rated.results:
        names = labels(rated.board.rows)
        found += [*_extremes(rated), *_circle(rated, pairs_at), *_settlement(rated, rated.results)]
        forfeits = [
            forfeit_remark(competitor, names[competitor.key])
            for competitor in rated.results.competitors
            if competitor.forfeits
        ]
        found += _some(forfeits, "bots forfeited matches")
    return [*found, *map(Remark, caveats(rated))]


def caveats(rated: Rated) -> Iterator[str]:
    """Yield the warnings that a reader needs even when only the board's numbers are shown."""
    if not rated.results:
        return
    names = labels(rated.board.rows)
    held_up = [competitor for competitor in rated.results.competitors if competitor.given_up]
    if held_up:
        turns = [f"{competitor.given_up:,} at {names[competitor.key]}'s turn" for competitor in held_up]
        total = counted(sum(competitor.given_up for competitor in held_up), "match")
        yield f"{total} given up on a busy machine, {some_of(turns)}; the next run tries again"
    repeating = [tally for _, tally in rated.tables if tally.weight < 1]
    if repeating:
        repeats = sum(tally.matches - (tally.distinct or 0) for tally in repeating)
        yield (
            f"this game has no chance, and {repeats:,} of these matches repeat another move for move; "
            "the intervals count identical matches once"
        )
    if rated.results.mixed_limits:
        limits = "; ".join(rated.results.mixed_limits)
        yield f"these matches were played under different limits ({limits})"


def without_rating(rated: Rated, *, is_last: bool) -> Iterator[Remark]:
    """Yield a remark for each bot without a rating.

    A disqualification is explained under its division, and any other reason under the last board shown.
    """
    is_due = {"disqualified": rated.results is not None, "unrated": is_last and rated.board.matches > 0}
    for row, label in zip(rated.board.rows, labels(rated.board.rows).values(), strict=True):
        if is_due.get(row.status):
            yield Remark(f"{label} is {row.status}: {row.reason}")
    if rated.results and not rated.board.matches:
        causes = {row.reason for row in rated.board.rows if row.status == "unrated"} - {NO_DEAL}
        yield from (Remark(f"nobody is rated: {cause}") for cause in causes)


def _some(found: list[Remark], what: str) -> list[Remark]:
    more = len(found) - _MOST_OF_A_KIND
    return found if more < 2 else [*found[:_MOST_OF_A_KIND], Remark(f"{more} more {what}")]


def _close_calls(rated: Rated, refer: Refer | None) -> Iterator[Remark]:
    """Yield a remark for each group of neighbours whose first bot is not clearly ahead of the others."""
    order, ratings = ranked(rated), rated.ratings
    start = 0
    while ratings and start < len(order) - 1:
        end = start
        while end + 1 < len(order) and not ratings.ahead[order[start][0], order[end + 1][0]]:
            end += 1
        group = [label for _, label in order[start : end + 1]]
        if len(group) > 1:
            who = listed(group) if len(group) < 6 else f"the {len(group)} bots from {group[0]} to {group[-1]}"
            pair = [rated.field[index] for index, _ in order[start : start + 2]]
            yield Remark(f"{who} are too close to call", _duel(rated.results, pair, refer))
        start = max(end, start + 1)


def _duel(results: Results | None, pair: Sequence[Competitor], refer: Refer | None) -> str:
    if results is None or refer is None:
        return ""
    if any(competitor.name.startswith(FORGOTTEN) for competitor in pair):
        return ""
    words = ["--game", results.division.game]
    if results.division.seats != 2:
        words += ["--seats", str(results.division.seats)]
    for rule in house_rules(results.division):
        words += ["--rule", rule]
    own_limits = next((game.limits for game in loaded_games([results.division])), {})
    for name, usual in {**DEFAULT_LIMITS, **own_limits}.items():
        value = getattr(results.division.limits, name)
        if value != usual and not results.mixed_limits:
            words += [f"--{name.replace('_', '-')}", str(value)]
    # Names contain no characters that need quoting in a shell.
    bots = " ".join(refer(competitor.name, competitor.version) for competitor in pair)
    return f"duel {bots} {shlex.join(words)}"


def _extremes(rated: Rated) -> Iterator[Remark]:
    if not rated.ratings:
        return
    for flags, what, side in (
        (rated.ratings.never_lost, "lost", "higher"),
        (rated.ratings.never_won, "won", "lower"),
    ):
        names = [label for index, label in ranked(rated) if flags[index]]
        if names:
            ratings = "its true rating" if len(names) == 1 else "their true ratings"
            yield Remark(f"{listed(names)} never {what}, so {ratings} may be far {side}")


def _circle(rated: Rated, pairs_at: str) -> Iterator[Remark]:
    if not rated.ratings or rated.opponents:
        return
    cycle = pairs.circle(rated.ratings, rated.tables)
    if cycle:
        label = dict(ranked(rated))
        beats = (f"{label[winner]} beats {label[loser]}" for winner, loser in pairwise([*cycle, cycle[0]]))
        yield Remark(f"the results are circular ({', '.join(beats)}), so read {pairs_at}")


def _settlement(rated: Rated, results: Results) -> Iterator[Remark]:
    if results.margin is None or len(rated.field) < 2:
        return
    from arena.rating.settle import settle

    label = dict(ranked(rated))
    found = settle(
        len(rated.field),
        rated.tables,
        margin=results.margin,
        max_deals=results.max_deals,
        model=MODELS.get(rated.method, TRUESKILL),
    )
    headings = {"separated": "separated", "level": f"level within {results.margin:g}", "open": "still open"}
    deals = [tally.deals for _, tally in rated.tables]
    if found.wanted == deals and any(number >= results.max_deals for number in deals):
        headings["open"] += " at max_deals"
    for status, heading in headings.items():
        sign = ">" if status == "separated" else "and"
        named = [f"{label[a]} {sign} {label[b]}" for a, b, state in found.pairs if state == status]
        if named:
            yield Remark(f"{heading}: {'; '.join(named)}")


def forfeit_remark(competitor: Competitor, label: str) -> Remark:
    kinds = ", ".join(kind for kind, _ in competitor.forfeits.most_common())
    text = f"{label} forfeited {counted(competitor.forfeits.total(), 'match')} ({kinds})"
    return Remark(text, f"replay {competitor.first_forfeit}")
