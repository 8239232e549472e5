"""Finding the decisions that cost a bot most."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from arena.analysis.judge import network_for, why_no_evaluator, why_no_review
from arena.analysis.moment import Moment
from arena.analysis.network import Network
from arena.analysis.review import CLOSE_LOOK, GLANCE, SECOND_LOOK, Decision, decisions_of
from arena.base.errors import BadInput
from arena.base.text import counted, one_line
from arena.games import Move
from arena.games.narration import view_text
from arena.match.record import Division, Record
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


class Case(NamedTuple):
    """A match to review. It has no more than a review needs, since it may go to another process."""

    match_id: int
    division: Division
    deal: bytes
    record: Record
    seats: list[int]
    """The seats whose decisions are judged."""


class _Suspect(NamedTuple):
    loss: float
    earliness: int
    decision: Decision
    division: Division
    match_id: int = 0
    contenders: Sequence[Move] = ()


def judged_divisions(
    tournament: Tournament, note: Callable[[str], None], *, for_luck: bool = False
) -> list[StoredDivision]:
    """Return the divisions that have an evaluator, and note the others. Raises BadInput if none has one."""
    why_not = why_no_evaluator if for_luck else why_no_review
    judged, reasons = [], {}
    for division in tournament.divisions:
        terms = division.terms
        reason = why_not(terms.game, terms.seats, terms.rules)
        if reason:
            reasons[terms.name] = reason
        else:
            judged.append(division)
    if reasons and not judged:
        raise _no_judge(tournament.name, next(iter(reasons.values())))
    for name, reason in reasons.items():
        note(f"{name} cannot be judged: {reason}.")
    return judged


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
    tables = _tables_of(judged_divisions(tournament, listener.note), entrants)
    cases = (_case(match, entrants) for match in _in_turn(home, tables))
    return _review(cases, sum(table.played for table in tables), listener, worst=worst, most=most)


def stored_matches_to_review(home: Home, tournament: Tournament, entrant_id: int) -> Iterator[Match]:
    """Yield the entrant's matches that can be judged, from each table in turn."""
    judged = [division for division in tournament.divisions if can_be_judged(division.terms)]
    return _in_turn(home, _tables_of(judged, {entrant_id}))


def cases_among(played: Iterable[Match], entrant_id: int, decisions: int) -> list[Case]:
    """Return enough of the first matches that can be judged for this many of the entrant's decisions."""
    cases, asked = [], 0
    for match in played:
        if can_be_judged(match.division):
            cases.append(_case(match, {entrant_id}))
            asked += match.record.asked
        # A seat makes about half of the decisions.
        if asked >= 3 * decisions:
            break
    return cases


def costliest_moves(cases: Sequence[Case], decisions: int) -> Review:
    """Return the three worst moves among about this many decisions."""
    return _review(cases, len(cases), Listener(), worst=3, most=decisions)


def can_be_judged(terms: Division) -> bool:
    return not why_no_review(terms.game, terms.seats, terms.rules)


def _tables_of(divisions: Iterable[StoredDivision], entrants: Collection[int]) -> list[Table]:
    return [table for division in divisions for table in division.played_tables(entrants)]


def _case(match: Match, entrants: Collection[int]) -> Case:
    seats = [seat for seat, entrant in enumerate(match.entrants) if entrant.id in entrants]
    return Case(match.id, match.division, match.deal, match.record, seats)


def _review(cases: Iterable[Case], total: int, listener: Listener, *, worst: int, most: int) -> Review:
    suspects: list[_Suspect] = []
    seen = looked_at = 0
    for case in cases:
        network = _network_for(case.division, case.match_id)
        for decision in decisions_of(network, case.division, case.deal, case.record):
            if decision.seat in case.seats:
                seen += 1
                heapq.heappush(suspects, _after_glance(decision, seen, case.division, case.match_id))
                if len(suspects) > _suspects_for(worst):
                    heapq.heappop(suspects)
        looked_at += 1
        done = max(looked_at / total, seen / most if most else 0)
        listener.progress(min(done, 1), 1, f"judged {counted(seen, 'decision')}")
        if 0 < most <= seen:
            break
    return Review(_worst_among(suspects, worst, listener), seen, looked_at, total)


def worst_of(decisions: Sequence[Decision], division: Division, worst: int) -> list[Mistake]:
    """Return the costliest of these decisions of one match, the worst first."""
    suspects = [_after_glance(decision, number, division) for number, decision in enumerate(decisions)]
    return _worst_among(heapq.nlargest(_suspects_for(worst), suspects), worst, Listener())


def _suspects_for(mistakes: int) -> int:
    return 3 * mistakes + 3


def _after_glance(decision: Decision, number: int, division: Division, match_id: int = 0) -> _Suspect:
    return _Suspect(decision.judge(GLANCE).loss, -number, decision, division, match_id)


def _worst_among(suspects: Sequence[_Suspect], worst: int, listener: Listener) -> list[Mistake]:
    """Look closely at the likeliest suspects, until no other seems worse than the mistakes that are found.

    The largest of many rough figures are too large, so each look has fresh samples.
    """
    likeliest = sorted(map(_after_second_look, suspects), reverse=True)
    mistakes: list[Mistake] = []
    for number, suspect in enumerate(likeliest):
        if len(mistakes) == worst and suspect.loss <= mistakes[-1].loss:
            break
        listener.progress(number, len(likeliest), "looking closely at the worst")
        found = judge_closely(suspect.decision, suspect.division, suspect.match_id, suspect.contenders)
        mistakes = worst_first([*mistakes, found])[:worst]
    return mistakes


def _after_second_look(suspect: _Suspect) -> _Suspect:
    """Return the suspect with its mean loss over the samples of the glance and of a second look."""
    second = suspect.decision.judge(SECOND_LOOK)
    loss = (GLANCE * suspect.loss + SECOND_LOOK * second.loss) / (GLANCE + SECOND_LOOK)
    return suspect._replace(loss=loss, contenders=second.contenders)


def _in_turn(home: Home, tables: Sequence[Table]) -> Iterator[Match]:
    """Yield matches from each table in turn, one deal at a time.

    Only complete deals are used where a table has any, because the cards of an incomplete deal may still be
    played.
    """
    for number in count():
        left = [table for table in tables if number < _deals_to_review(table)]
        if not left:
            return
        for table in left:
            yield from matches.of_table(home, table.id, range(number, number + 1))


def _deals_to_review(table: Table) -> int:
    if table.complete_deals:
        return table.complete_deals
    return 0 if table.wanted else table.deals_begun


def network_of(match: Match) -> Network:
    return _network_for(match.division, match.id)


def _network_for(terms: Division, match_id: int) -> Network:
    why = why_no_review(terms.game, terms.seats, terms.rules)
    if why:
        raise _no_judge(f"match {match_id}", why)
    network = network_for(terms.game, terms.seats, terms.rules)
    assert network
    return network


def judge_closely(
    decision: Decision, division: Division, match_id: int = 0, among: Sequence[Move] = ()
) -> Mistake:
    best, loss, _ = decision.judge(CLOSE_LOOK, among)
    saw = one_line(view_text(division.load_game(), decision.view))
    return Mistake(
        match=match_id,
        move=decision.move,
        seat=decision.seat,
        played=decision.played,
        best=best,
        loss=loss,
        game=division.game,
        saw=saw,
        moment=decision.moment(best),
    )


def worst_first(mistakes: Sequence[Mistake]) -> list[Mistake]:
    costly = [mistake for mistake in mistakes if mistake.loss > 0]
    return sorted(costly, key=lambda mistake: -mistake.loss)
