"""What only a bot's author may see: its checks, its faults in full, and its logs."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import asdict

from arena.intake.check import Findings
from arena.intake.submission import findings_of
from arena.match.record import Fault
from arena.report.findings import findings_for_author
from arena.roster.names import name_key
from arena.store import matches, site, tables, tournaments
from arena.store.home import Home
from arena.store.roster import Listing, Status, Submission
from arena.store.tournaments import Entrant, Tournament
from arena.web.snapshot import public_tournaments

_MOST_VERSIONS = 20
_MOST_MATCHES = 10
# Looking for logs stops here, so that a bot which rarely writes one costs no scan of all its matches.
_LOG_TABLES = 20
_LOG_DEALS = 50


class VersionReport(Struct):
    submission: int
    version: str
    submitted_at: str
    status: Status
    problem: str
    build_output: str
    faults: list[Fault]
    output: str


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
    """Each list has the latest first."""

    name: str
    author: str
    version: str | None
    status: Status
    versions: list[VersionReport]
    faults: list[FaultReport]
    logs: list[LogReport]


def owners_view(home: Home, listing: Listing) -> OwnersView:
    with home.reading():
        entered = list(_entrants(home, listing))
        faults = (fault for _, entrant in entered for fault in _faults(home, entrant))
        logs = (log for tournament, entrant in entered[:2] for log in _logs(home, tournament, entrant))
        current = listing.current()
        return OwnersView(
            name=listing.name,
            author=listing.author,
            version=current.version if current else None,
            status=listing.submissions[-1].status,
            versions=[_version(home, each) for each in listing.submissions[::-1][:_MOST_VERSIONS]],
            faults=list(islice(faults, _MOST_MATCHES)),
            logs=list(islice(logs, _MOST_MATCHES)),
        )


def _version(home: Home, submission: Submission) -> VersionReport:
    findings = findings_of(home, submission) or Findings(submission.name, submission.version)
    return VersionReport(
        submission=submission.id,
        version=submission.version,
        submitted_at=submission.submitted_at,
        status=submission.status,
        problem=findings.problem,
        build_output=findings.build_output,
        faults=[trial.fault for trial in findings.trials if trial.fault],
        output=findings_for_author(findings),
    )


def _entrants(home: Home, listing: Listing) -> Iterator[tuple[Tournament, Entrant]]:
    # The files decide, because a tournament file may give this name to somebody else's bot.
    own = {(name_key(listing.name), each.source_hash) for each in listing.submissions}
    for tournament in public_tournaments(home):
        for entrant in reversed(tournaments.entrants(home, tournament).values()):
            if (name_key(entrant.name), entrant.source_hash) in own:
                yield tournament, entrant


def _may_see(home: Home, match: matches.Match, entrant: Entrant) -> bool:
    """A log can hold cards, which would help the author in a rotation that is still to be played."""
    if match.tournament.hides_cards:
        return False
    return matches.is_revealable(home, match) or site.is_out_for_good(home, match.table_id, entrant.id)


def _faults(home: Home, entrant: Entrant) -> Iterator[FaultReport]:
    for match_id in site.latest_forfeits(home, entrant.id, _MOST_MATCHES):
        match = matches.get(home, match_id)
        for fault in match.record.faults:
            if match.entrants[fault.seat].id == entrant.id and _may_see(home, match, entrant):
                yield FaultReport(
                    **asdict(fault), match=match.id, tournament=match.tournament.name, version=entrant.version
                )


def _logs(home: Home, tournament: Tournament, entrant: Entrant) -> Iterator[LogReport]:
    if tournament.hides_cards:
        return
    own = [
        table
        for division in tournaments.divisions(home, tournament)
        for table in tables.of_division(home, division.id)
        if entrant.id in table.entrants and table.played
    ]
    found = []
    for table in sorted(own)[-_LOG_TABLES:]:
        deals = range(table.complete_deals - _LOG_DEALS, table.complete_deals)
        found += site.logged(home, table.id, table.entrants.index(entrant.id), deals)
    for match_id, seat in sorted(found, reverse=True):
        yield LogReport(match_id, tournament.name, entrant.version, matches.logs(home, match_id)[seat])
