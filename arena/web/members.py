"""What a member's own page holds."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.boards.rated import Rated, Row
from arena.boards.versions import Version
from arena.errors import BadInput
from arena.report.review import Review, costliest_moves
from arena.store import matches, tidying
from arena.store.home import Home
from arena.store.roster import Listing
from arena.store.tournaments import Entrant, Tournament
from arena.web.private import FaultReport, OwnersView, entered_as, own_faults, owners_view
from arena.web.refusal import Refusal
from arena.web.snapshot import Snapshot, Snapshots, public_tournaments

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
    """By version."""
    standings: list[Standing]
    """The latest first."""
    review: Review | None
    has_more: bool


class Members:
    def __init__(self, snapshots: Snapshots) -> None:
        self._snapshots = snapshots
        self._reviews: dict[object, Review] = {}
        # A review takes a second or two of the process that serves everyone.
        self._reviewing = threading.Lock()

    def own_bot(self, home: Home, listing: Listing, most: int, match_id: int | None) -> OwnBot:
        """A forfeit in the match of this id comes first, however old it is."""
        entered: dict[Tournament, list[Entrant]] = {}
        for tournament, entrant in entered_as(home, listing, public_tournaments(home)):
            entered.setdefault(tournament, []).append(entrant)
        view = owners_view(home, listing, most)
        has_more = most in (len(view.faults), len(view.logs)) or len(listing.submissions) > len(view.versions)
        if match_id is not None:
            asked = _faults_in(home, match_id, [each for own in entered.values() for each in own])
            view.faults = [*asked, *(each for each in view.faults if each.match != match_id)]
        standings = []
        for tournament, own in entered.items():
            with suppress(Refusal):
                if not tournament.is_duel:
                    standings += _standing(home, self._snapshots.get(tournament.name), own)
        numbers = {version: number for number, version in enumerate(listing.versions, 1)}
        return OwnBot(
            view, numbers, standings, self._review(home, standings[0]) if standings else None, has_more
        )

    def _review(self, home: Home, standing: Standing) -> Review | None:
        tournament, entrant = standing.snapshot.tournament, standing.entrant
        if tournament.hides_cards or standing.missing:
            return None
        # More matches are worth another look only once they have doubled.
        amount = standing.versions[0].matches.bit_length()
        key = tournament.seed, tournament.freeze, entrant, amount, tidying.removal_count(home)
        if (review := self._reviews.get(key)) is None:
            with self._reviewing:
                if len(self._reviews) > _KEPT_REVIEWS:
                    self._reviews.clear()
                review = self._reviews.get(key) or costliest_moves(home, tournament, entrant.id, _DECISIONS)
                self._reviews[key] = review
        return review


def _standing(home: Home, snapshot: Snapshot, own: Sequence[Entrant]) -> list[Standing]:
    """None if the snapshot is older than the bot."""
    ids = {each.id for each in own}
    if not (versions := [each for each in snapshot.versions_of(own[0].name) if each.id in ids]):
        return []
    results = snapshot.rows_of(versions[0]) if versions[0].is_current else []
    missing = snapshot.missing_of(home, versions[0])
    return [Standing(snapshot, versions[0], results, missing, snapshot.compared(home, versions))]


def _faults_in(home: Home, match_id: int, own: Sequence[Entrant]) -> list[FaultReport]:
    try:
        return [*own_faults(home, matches.get(home, match_id), {each.id for each in own})]
    except BadInput:
        return []
