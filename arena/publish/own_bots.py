"""What only a bot's author may see: its checks, its faults in full, and its logs."""

from collections.abc import Container, Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from arena.bots.names import name_key
from arena.match.record import Fault
from arena.model.match import Match
from arena.model.parts import Entrant
from arena.model.tournament import TournamentInfo
from arena.publish.cards import hides_all_cards, why_cards_hidden
from arena.publish.visibility import public_tournaments
from arena.store import browsing, disqualifications, matches, tournaments
from arena.store.home import Home
from arena.store.roster import Status, Submission, SubmittedBot
from arena.submissions.check import Findings
from arena.submissions.findings import findings_for_author
from arena.submissions.submission import findings_of

MOST_MATCHES = 10
# Looking for logs stops here, so that a bot which rarely writes one costs no scan of all its matches.
_LOG_TABLES = 20
_LOG_DEALS = 5
"""How many deals are searched at each table, for each log that is wanted."""


class VersionReport(Struct):
    submission: int
    version: str
    submitted_at: str
    status: Status
    problem: str
    output: str
    number: int
    """The version's number. Submitting the same files again gives the same number."""
    file: str


class FaultReport(Fault, frozen=True, kw_only=True):
    match: int
    tournament: str
    version: str


class LogReport(Struct):
    match: int
    tournament: str
    version: str
    log: str


class OwnersView(Struct):
    """What an author sees of their own bot. Each list has the latest first."""

    name: str
    author: str
    version: str | None
    status: Status
    versions: list[VersionReport]
    faults: list[FaultReport]
    logs: list[LogReport]
    retired: bool
    disqualified: list[str]
    """Each division of a ladder that the current version is disqualified from, with the reason."""


def owners_view(home: Home, bot: SubmittedBot, most: int = MOST_MATCHES) -> OwnersView:
    """Return the author's view of a bot, with up to `most` forfeits and logs, and twice as many versions."""
    with home.reading():
        entered = list(entered_as(home, bot, public_tournaments(home)))
        faults = (fault for _, entrant in entered for fault in _faults(home, entrant, most))
        logs = _latest_logs(home, entered, most)
        numbers = {version: number for number, version in enumerate(bot.versions, 1)}
        current = bot.current()
        latest_submissions = bot.submissions[::-1][: 2 * most]
        return OwnersView(
            name=bot.name,
            author=bot.author,
            version=current.version if current else None,
            status=bot.submissions[-1].status,
            versions=[_version(home, submission, numbers) for submission in latest_submissions],
            faults=list(islice(faults, most)),
            logs=list(islice(logs, most)),
            retired=bot.is_retired,
            disqualified=list(_disqualifications(home.path, bot, current)) if current else [],
        )


def open_ladders(among: Iterable[TournamentInfo]) -> list[TournamentInfo]:
    return [tournament for tournament in among if tournament.admits == "uploads" and not tournament.closed_at]


def _disqualifications(home_path: Path, bot: SubmittedBot, current: Submission) -> Iterator[str]:
    """Yield the current version's disqualifications on open ladders.

    This ignores any freeze, because an author must be able to fix the bot before the deadline.
    """
    with Home(home_path, create=False) as home, home.reading():
        for tournament, entrant in entered_as(home, bot, open_ladders(tournaments.every(home))):
            if entrant.source_hash != current.source_hash:
                continue
            for division in tournaments.divisions(home, tournament):
                why = disqualifications.of_division(home, division.id).get(entrant.id)
                if why and division.is_current and not why.until_next_run:
                    yield f"{division.terms.name} ({why.reason})"


def _version(home: Home, submission: Submission, numbers: dict[str, int]) -> VersionReport:
    findings = findings_of(home, submission) or Findings(submission.name, submission.version)
    return VersionReport(
        submission=submission.id,
        version=submission.version,
        submitted_at=submission.submitted_at,
        status=submission.status,
        problem=findings.cause or findings.problem,
        output=findings_for_author(findings),
        number=numbers.get(submission.version, 0),
        file=submission.file_name,
    )


def entered_as(
    home: Home, bot: SubmittedBot, among: Iterable[TournamentInfo]
) -> Iterator[tuple[TournamentInfo, Entrant]]:
    # The files decide, because a tournament file may give this name to somebody else's bot.
    own = {(name_key(bot.name), submission.source_hash) for submission in bot.submissions}
    for tournament in among:
        for entrant in reversed(tournaments.entrants(home, tournament).values()):
            if (name_key(entrant.name), entrant.source_hash) in own:
                yield tournament, entrant


def _faults(home: Home, entrant: Entrant, most: int) -> Iterator[FaultReport]:
    for match_id in browsing.latest_forfeits(home, entrant.id, most):
        yield from own_faults(home, matches.get(home, match_id), {entrant.id})


def own_faults(home: Home, match: Match, entrants: Container[int]) -> Iterator[FaultReport]:
    """Yield these entrants' faults in the match, unless its cards are hidden.

    A log can contain cards, which would help the author in a rotation that is still to be played.
    """
    for fault in match.record.faults:
        entrant = match.entrants[fault.seat]
        if entrant.id in entrants and not why_cards_hidden(home, match):
            yield FaultReport(
                **asdict(fault), match=match.id, tournament=match.tournament.name, version=entrant.version
            )


def _latest_logs(home: Home, entered: list[tuple[TournamentInfo, Entrant]], most: int) -> Iterator[LogReport]:
    for tournament, pairs in groupby(entered, key=lambda pair: pair[0]):
        yield from _logs(home, tournament, [entrant for _, entrant in pairs], most)


def _logs(home: Home, tournament: TournamentInfo, own: list[Entrant], most: int) -> Iterator[LogReport]:
    if hides_all_cards(tournament):
        return
    tables = browsing.tables_of_entrants(home, tournament, (entrant.id for entrant in own))
    for entrant in own:
        found = []
        for table in tables[entrant.id][-_LOG_TABLES:]:
            deals = range(table.complete_deals - _LOG_DEALS * most, table.complete_deals)
            found += browsing.logged(home, table.id, table.entrants.index(entrant.id), deals)
        for match_id, seat in sorted(found, reverse=True):
            yield LogReport(match_id, tournament.name, entrant.version, matches.logs(home, match_id)[seat])
