"""What a member's own page holds."""

import weakref
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.boards.mistakes import (
    Review,
    can_be_judged,
    cases_among,
    costliest_moves,
    stored_matches_to_review,
)
from arena.boards.rated import Rated, Row
from arena.boards.versions import Version
from arena.model.parts import Entrant
from arena.model.tournament import Tournament, TournamentInfo
from arena.publish.cache import Snapshots
from arena.publish.own_bots import FaultReport, OwnersView, entered_as, open_ladders, own_faults, owners_view
from arena.publish.refusals import NotShown
from arena.publish.snapshot import Snapshot
from arena.publish.visibility import public_tournaments
from arena.store import matches, tidying
from arena.store.at_freeze import HomeAtFreeze
from arena.store.home import Home
from arena.store.roster import SubmittedBot

_DECISIONS = 600
_KEPT_REVIEWS = 1000


class Standing(NamedTuple):
    """A bot in one tournament."""

    snapshot: Snapshot
    entrant: Entrant
    results: list[tuple[Rated, Row]]
    missing: int
    versions: list[Version]


class OwnBot(NamedTuple):
    view: OwnersView
    numbers: dict[str, int]
    """The number of each version."""
    standings: list[Standing]
    """The latest first."""
    reviewed: Entrant | None
    review: Review | None
    """The review of `reviewed`, once it is ready."""
    has_more: bool
    frozen: list[TournamentInfo]
    """The ladders whose latest matches are hidden."""


class Members:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._reviews: dict[object, dict[int, AsyncResult[Review]]] = {}
        """For each entrant, its reviews by the binary logarithm of its number of matches."""
        # A review takes seconds, so no page waits for one. The thread is a daemon, so Ctrl-C does not either.
        self._reviewer = ThreadPool(1)
        weakref.finalize(self, self._reviewer.close)

    def own_bot(self, home: Home, bot: SubmittedBot, most: int, match_id: int | None) -> OwnBot:
        """Return the member's page data for one bot. A forfeit in `match_id` comes first, however old."""
        entered: dict[TournamentInfo, list[Entrant]] = {}
        public = public_tournaments(home)
        for tournament, entrant in entered_as(home, bot, public):
            entered.setdefault(tournament, []).append(entrant)
        view = owners_view(home, bot, most)
        has_more = most in (len(view.faults), len(view.logs)) or len(bot.submissions) > len(view.versions)
        if match_id is not None:
            entrants = [entrant for own in entered.values() for entrant in own]
            others = [fault for fault in view.faults if fault.match != match_id]
            view.faults = _faults_in(home, match_id, entrants) + others
        standings = []
        for tournament, own in entered.items():
            with suppress(NotShown):
                if tournament.purpose == "event":
                    standings += _standing(self._snapshots.get(tournament.name), own)
        numbers = {version: number for number, version in enumerate(bot.versions, 1)}
        shown = next(filter(_can_be_reviewed, standings), None)
        return OwnBot(
            view=view,
            numbers=numbers,
            standings=standings,
            reviewed=shown.entrant if shown else None,
            review=self._review(home, shown) if shown else None,
            has_more=has_more,
            frozen=[ladder for ladder in open_ladders(public) if ladder.is_frozen],
        )

    def _review(self, home: Home, standing: Standing) -> Review | None:
        """Return the latest review that is ready, and begin another if one is due."""
        tournament, entrant = standing.snapshot.tournament, standing.entrant
        if len(self._reviews) > _KEPT_REVIEWS:
            self._reviews.clear()
        key = tournament.seed, tournament.freeze, entrant, tidying.removal_count(home)
        reviews = self._reviews.setdefault(key, {})
        # The review is repeated only when the number of matches has doubled, and they are all played.
        amount = standing.versions[0].matches.bit_length()
        if amount not in reviews and not (standing.missing and reviews):
            reviews[amount] = self._reviewer.apply_async(_review, (home.path, tournament, entrant))
        for amount, review in reversed(list(reviews.items())):
            if review.ready():
                if not review.successful():
                    reviews.pop(amount, None)
                return review.get()
        return None


def _can_be_reviewed(standing: Standing) -> bool:
    has_judge = any(can_be_judged(division.terms) for division in standing.snapshot.tournament.divisions)
    return has_judge and standing.versions[0].matches > 0 and not standing.snapshot.hides_cards


def _review(home_path: Path, tournament: Tournament, entrant: Entrant) -> Review:
    with HomeAtFreeze(home_path) as home, home.reading():
        played = stored_matches_to_review(home, tournament, entrant.id)
        return costliest_moves(cases_among(played, entrant.id, _DECISIONS), _DECISIONS)


def _standing(snapshot: Snapshot, own: Sequence[Entrant]) -> list[Standing]:
    """Return a list with the bot's standing, or an empty list if the snapshot is older than the bot."""
    ids = {entrant.id for entrant in own}
    versions = [entrant for entrant in snapshot.versions_of(own[0].name) if entrant.id in ids]
    if not versions:
        return []
    results = snapshot.rows_of(versions[0]) if versions[0].is_current else []
    missing = snapshot.missing_of(versions[0])
    return [Standing(snapshot, versions[0], results, missing, snapshot.compared(versions))]


def _faults_in(home: Home, match_id: int, own: Sequence[Entrant]) -> list[FaultReport]:
    try:
        return list(own_faults(home, matches.get(home, match_id), {entrant.id for entrant in own}))
    except BadInput:
        return []
