"""Finding the decisions that cost a bot most."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from arena.analysis.judge import network_for, why_no_evaluator, why_no_review
from arena.analysis.moment import Moment
from arena.analysis.network import Network
from arena.analysis.review import CLOSE_LOOK, GLANCE, Decision, decisions_of
from arena.base.errors import BadInput
from arena.base.text import counted, one_line
from arena.games import Move
from arena.games.narration import view_text
from arena.match.record import Division
from arena.model.match import Match
from arena.model.parts import StoredDivision, Table
from arena.model.tournament import Tournament
from arena.store import matches
from arena.store.home import Home
from arena.workers.listener import Listener

FALLIBLE = "The judge is a small network, and can be wrong: trust large losses, and those that repeat."
WORTH_TELLING = 0.01
"""A match's list leaves out losses below this, which are mostly the judge's noise."""


class Mistake(NamedTuple):
    """A decision that lowered a bot's chance of winning. The fields up to `loss` are its JSON keys."""

    match: int
    move: int
    seat: int
    played: Move
    best: Move
    loss: float
    game: str
    saw: str
    """The seat's view, with the names that the protocol uses."""
    moment: Moment

    def __str__(self) -> str:
        better = f"{self.best} would have added {self.loss:.1%} to its chance of winning"
        where = f"match {self.match}" if self.match else "a practice match"
        return one_line(f"{self.game}, {where}, move {self.move}: it played {self.played}; {better}")


class Review(NamedTuple):
    mistakes: list[Mistake]
    """The worst first."""
    decisions: int
    matches: int
    of_matches: int


def judged_divisions(
    tournament: Tournament, note: Callable[[str], None], *, for_luck: bool = False
) -> list[StoredDivision]:
    """Return the divisions that have an evaluator, and note the others. Raises BadInput if none has one."""
    why_not = why_no_evaluator if for_luck else why_no_review
    found = [(d, why_not(d.terms.game, d.terms.seats, d.terms.rules)) for d in tournament.divisions]
    if found and all(why for _, why in found):
        raise _no_judge(tournament.name, found[0][1])
    for division, why in found:
        if why:
            note(f"{division.terms.name} cannot be judged: {why}.")
    return [division for division, why in found if not why]


def _no_judge(what: str, why: str) -> BadInput:
    return BadInput(f"{what} cannot be judged: {why}. `arena replay` tells any match move by move.")


def review_bot(
    home: Home,
    tournament: Tournament,
    entrants: Collection[int],
    listener: Listener,
    *,
    worst: int,
    most: int,
) -> Review:
    """Review whole matches, from each table in turn, until `most` decisions are seen. 0 means no limit."""
    own = [
        each
        for division in judged_divisions(tournament, listener.note)
        for each in division.tables
        if each.played and any(entrant in entrants for entrant in each.entrants)
    ]
    total = sum(each.played for each in own)
    return _review(_in_turn(home, own), total, entrants, listener, worst=worst, most=most)


def _review(
    played: Iterable[Match],
    total: int,
    entrants: Collection[int],
    listener: Listener,
    *,
    worst: int,
    most: int,
) -> Review:
    suspects: list[tuple[float, int, Match, Decision]] = []
    seen = looked_at = 0
    for match in played:
        for decision in decisions_of(network_of(match), match.division, match.deal, match.record):
            if match.entrants[decision.seat].id in entrants:
                seen += 1
                heapq.heappush(suspects, (decision.judge(GLANCE).loss, -seen, match, decision))
                if len(suspects) > 3 * worst + 3:
                    heapq.heappop(suspects)
        looked_at += 1
        done = max(looked_at / total, seen / most if most else 0)
        listener.progress(min(done, 1), 1, f"judged {counted(seen, 'decision')}")
        if 0 < most <= seen:
            break
    # The largest of many rough figures are too large, so the suspects are judged again on fresh samples.
    mistakes = []
    for number, (*_, match, decision) in enumerate(suspects):
        listener.progress(number, len(suspects), "looking closely at the worst")
        mistakes.append(judge_closely(decision, match.division, match.id))
    return Review(worst_first(mistakes)[:worst], seen, looked_at, total)


def costliest_moves(home: Home, tournament: Tournament, entrant_id: int, decisions: int) -> Review:
    """Return the three worst moves in a sample of decisions, or no moves if no evaluator fits."""
    try:
        return review_bot(home, tournament, {entrant_id}, Listener(), worst=3, most=decisions)
    except BadInput:
        return Review([], 0, 0, 0)


def costliest_moves_in(played: Sequence[Match], entrant_id: int, decisions: int) -> Review:
    """Return the same review as `costliest_moves`, for matches that are not stored."""
    judged = [
        each
        for each in played
        if not why_no_review(each.division.game, each.division.seats, each.division.rules)
    ]
    return _review(judged, len(judged), {entrant_id}, Listener(), worst=3, most=decisions)


def _in_turn(home: Home, own: Sequence[Table]) -> Iterator[Match]:
    """Yield matches from each table in turn, one deal at a time.

    Only complete deals are used where a table has any, because the cards of an incomplete deal may still be
    played.
    """
    for number in count():
        if not (left := [each for each in own if number < (each.complete_deals or _unrated(each))]):
            return
        for each in left:
            yield from matches.of_table(home, each.id, range(number, number + 1))


def _unrated(table: Table) -> int:
    return 0 if table.wanted else table.deals_begun


def network_of(match: Match) -> Network:
    terms = match.division
    if why := why_no_review(terms.game, terms.seats, terms.rules):
        raise _no_judge(f"match {match.id}", why)
    network = network_for(terms.game, terms.seats, terms.rules)
    assert network
    return network


def judge_closely(decision: Decision, division: Division, match_id: int = 0) -> Mistake:
    best, loss = decision.judge(CLOSE_LOOK)
    saw = one_line(view_text(division.load_game(), decision.view))
    where = match_id, decision.move, decision.seat
    return Mistake(*where, decision.played, best, loss, division.game, saw, decision.moment(best))


def worst_first(mistakes: Sequence[Mistake]) -> list[Mistake]:
    return sorted((each for each in mistakes if each.loss > 0), key=lambda each: -each.loss)
