"""Submitted bots as data, and the reasons why a bot does not play."""

from dataclasses import dataclass

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.bots.names import name_and_hash, name_key, name_with_number, without_number
from arena.model.tournament import Tournament
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import Listing
from arena.submissions.lookup import version_named
from arena.submissions.submission import findings_of


@dataclass(frozen=True)
class ListedBot:
    """A row of `arena bots`, with the keys of its JSON."""

    name: str
    author: str
    version: str | None
    versions: list[str]
    status: str
    reason: str | None


@dataclass(frozen=True)
class ListedVersion:
    """A row of `arena bots NAME`, with the keys of its JSON."""

    name: str
    number: int
    version: str
    submitted_at: str
    status: str
    current: bool
    note: str


def listed_versions(listing: Listing) -> list[ListedVersion]:
    """Return each version of a bot, the first one first.

    One that has ever passed its check counts as passed.
    """
    current = listing.current()
    rows = []
    for number, version in enumerate(listing.versions, 1):
        own = [submission for submission in listing.submissions if submission.version == version]
        has_passed = any(submission.status == "passed" for submission in own)
        row = ListedVersion(
            name=name_with_number(listing.name, number),
            number=number,
            version=version,
            submitted_at=own[0].submitted_at,
            status="passed" if has_passed else own[-1].status,
            current=bool(current and current.version == version),
            note=own[-1].note,
        )
        rows.append(row)
    return rows


def listed_bot(home: Home, listing: Listing) -> ListedBot:
    current = listing.current()
    return ListedBot(
        name=listing.name,
        author=listing.author,
        version=current.version if current else None,
        versions=listing.versions,
        status=listing.status,
        reason=last_failure(home, listing),
    )


def last_failure(home: Home, listing: Listing) -> str | None:
    """Return why the bot's latest submission failed, or None if it did not fail."""
    last = listing.submissions[-1]
    findings = findings_of(home, last) if last.status == "failed" else None
    if findings and listing.is_anonymous:
        # A compiler's output names files, and files are often named after people.
        return "the grades say why"
    return findings.summary if findings else None


def why_absent(home: Home, listing: Listing) -> str:
    if listing.is_retired:
        return "it is retired"
    if current := listing.current():
        if listing.is_handed_in:
            return "it was late, or has not been entered in a run"
        return f"it was submitted at {current.when}, and was late or has not been entered in a run"
    failure = last_failure(home, listing)
    if listing.status == "pending" and (held := findings_of(home, listing.submissions[-1])):
        return f"its check is held up: {held.summary}"
    return f"it failed its check: {failure}" if failure else "its check has not ended"


def entrant_ids(home: Home, tournament: Tournament, given: str) -> set[int]:
    """Return the ids of the entrants that `given` refers to.

    A name means the version that plays, or all versions if none plays. NAME@VERSION means the versions that
    begin with VERSION.
    """
    entrants = tournament.entrants
    name, version = name_and_hash(name_key(given).removesuffix("@*"))
    bot, _, number = name.partition("@")
    is_entered_so = any(name in entrant.names for entrant in entrants.values())
    if number and not is_entered_so and (listing := roster.find(home, bot)):
        name, version = bot, version_named(listing, version or number).version
    if not any(name in each.names for each in entrants.values()):
        name = name_key(roster.name_for(home, name, tournament.name))
    named = [
        entrant
        for entrant in entrants.values()
        if name in {*entrant.names, *map(without_number, entrant.names)}
        and entrant.version.startswith(version)
    ]
    if not version:
        named = [each for each in named if name_key(each.name) == name] or named
    if not named and not version and (listing := roster.find(home, name)):
        raise BadInput(f"{listing.name} did not play in this tournament: {why_absent(home, listing)}.")
    if not named:
        known = (f"{each.name}@{each.version}" if version else each.name for each in entrants.values())
        raise BadInput(f"this tournament has no entrant {quoted(given)}. {suggestion(given, known)}")
    return {each.id for each in [each for each in named if each.is_current and not version] or named}
