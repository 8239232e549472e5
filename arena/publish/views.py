"""All that a bot's page and a match's page may show."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.bots.names import name_key, without_number
from arena.model.match import Match
from arena.model.parts import Entrant
from arena.publish.cards import why_cards_hidden
from arena.publish.refusals import NotShown
from arena.publish.samples import MatchLink
from arena.publish.snapshot import Snapshot
from arena.publish.visibility import why_hidden
from arena.store import browsing, matches, roster
from arena.store.at_freeze import HomeAtFreeze

_MOST_FORFEITS = 10


class ForfeitRow(NamedTuple):
    match_id: int
    seat: int
    kind: str
    message: str
    """The fault's message, or a text that says until when the message is hidden."""
    has_replay: bool


class BotView(NamedTuple):
    snapshot: Snapshot
    entrant: Entrant
    played: Sequence[MatchLink]
    forfeits: list[ForfeitRow]
    """The latest forfeits."""
    all_forfeits: int
    opponents: list[str]
    numbers: dict[str, int]
    """The number of each of its versions."""


class MatchView(NamedTuple):
    match: Match
    rotations: list[int]
    """The ids of the other matches of its deal."""


def bot_view(
    home: HomeAtFreeze, snapshot: Snapshot, entrant: Entrant, played: Sequence[MatchLink]
) -> BotView:
    forfeits = []
    for match_id in browsing.latest_forfeits(home, entrant.id, _MOST_FORFEITS):
        match = matches.get(home, match_id)
        fault = next(fault for fault in match.record.faults if match.entrants[fault.seat].id == entrant.id)
        hidden = why_cards_hidden(home, match)
        message = f"hidden {hidden}" if hidden else fault.message
        forfeits.append(ForfeitRow(match_id, fault.seat, fault.kind, message, has_replay=not hidden))
    tournament = snapshot.tournament
    own = [
        table
        for division in tournament.divisions
        for table in division.tables
        if entrant.id in table.entrants
    ]
    total = sum(
        forfeit.number for table in own for forfeit in table.forfeits if forfeit.entrant_id == entrant.id
    )
    opponents = {tournament.entrants[other].name for table in own for other in table.entrants}
    opponents.discard(entrant.name)
    numbers = _version_numbers(home, snapshot.versions_of(entrant.name))
    return BotView(snapshot, entrant, played, forfeits, total, sorted(opponents, key=name_key), numbers)


def _version_numbers(home: HomeAtFreeze, own: Sequence[Entrant]) -> dict[str, int]:
    """Number a submitted bot's versions as its author knows them, and others in the order of their entry."""
    entered = [entrant.version for entrant in sorted(own)]
    bot = roster.find(home, without_number(own[0].name))
    known = bot.versions if bot and set(entered) <= set(bot.versions) else entered
    numbers = {version: number for number, version in enumerate(known, 1)}
    return {version: numbers[version] for version in entered}


def match_view(home: HomeAtFreeze, match_id: int) -> MatchView:
    """Return what the match's page shows. Raises NotShown unless the match and all its cards are public."""
    try:
        match = matches.get(home, match_id)
    except BadInput:
        match = None
    if match is None or why_hidden(home, match.tournament):
        raise NotShown(f"there is no match {match_id}. A bot's page lists its matches.")
    hidden = why_cards_hidden(home, match)
    if hidden:
        raise NotShown(f"match {match_id} stays hidden {hidden}.")
    deal = browsing.rotations(home, match.table_id, match.deal_number)
    return MatchView(match, [rotation.id for rotation in deal if rotation.id != match.id])
