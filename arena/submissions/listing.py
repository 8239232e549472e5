"""Submitted bots as data, and the reasons why a bot does not play."""

from dataclasses import dataclass

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.bots.names import name_and_hash, name_key, name_with_number, without_number
from arena.model.parts import Entrant
from arena.model.tournament import Tournament
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import SubmittedBot
from arena.submissions.lookup import passed_versions, version_named
from arena.submissions.submission import findings_of


@dataclass(frozen=True)
class BotRow:
    """A row of `arena bots`, with the keys of its JSON."""

    name: str
    author: str
    version: str | None
    versions: list[str]
    status: str
    reason: str | None


@dataclass(frozen=True)
class VersionRow:
    """A row of `arena bots NAME`, with the keys of its JSON."""

    name: str
    number: int
    version: str
    submitted_at: str
    status: str
    current: bool
    note: str


def version_rows(bot: SubmittedBot) -> list[VersionRow]:
    """Return each version of a bot, the first one first.

    One that has ever passed its check counts as passed.
    """
    current = bot.current()
    passed = passed_versions(bot)
    rows = []
    for number, version in enumerate(bot.versions, 1):
        own = [submission for submission in bot.submissions if submission.version == version]
        row = VersionRow(
            name=name_with_number(bot.name, number),
            number=number,
            version=version,
            submitted_at=own[0].submitted_at,
            status="passed" if version in passed else own[-1].status,
            current=bool(current and current.version == version),
            note=own[-1].note,
        )
        rows.append(row)
    return rows


def bot_row(home: Home, bot: SubmittedBot) -> BotRow:
    current = bot.current()
    return BotRow(
        name=bot.name,
        author=bot.author,
        version=current.version if current else None,
        versions=bot.versions,
        status=bot.status,
        reason=last_failure(home, bot),
    )


def last_failure(home: Home, bot: SubmittedBot) -> str | None:
    """Return why the bot's latest submission failed, or None if it did not fail."""
    last = bot.submissions[-1]
    findings = findings_of(home, last) if last.status == "failed" else None
    if findings is None:
        return None
    # A compiler's output names files, and files are often named after people.
    return "the grades say why" if bot.is_anonymous else findings.summary


def why_absent(home: Home, bot: SubmittedBot) -> str:
    """Return why a submitted bot is not in a tournament."""
    if bot.is_retired:
        return "it is retired"
    current = bot.current()
    if current and bot.is_handed_in:
        return "it was late, or has not been entered in a run"
    if current:
        return f"it was submitted at {current.when}, and was late or has not been entered in a run"
    if bot.status == "pending":
        findings = findings_of(home, bot.submissions[-1])
        if findings:
            return f"its check is held up: {findings.summary}"
    failure = last_failure(home, bot)
    return f"it failed its check: {failure}" if failure else "its check has not ended"


def entrant_ids(home: Home, tournament: Tournament, given: str) -> set[int]:
    """Return the ids of the entrants that `given` refers to.

    A name means the version that plays, or all versions if none plays. NAME@VERSION means the versions that
    begin with VERSION.
    """
    name, version = _name_and_version(home, tournament, given)
    entrants = entrants_named(home, tournament, given)
    if not version:
        called_so_now = [entrant for entrant in entrants if name_key(entrant.name) == name]
        entrants = called_so_now or entrants
        playing = [entrant for entrant in entrants if entrant.is_current]
        entrants = playing or entrants
    return {entrant.id for entrant in entrants}


def entrants_named(home: Home, tournament: Tournament, given: str) -> list[Entrant]:
    """Return every entrant that `given` fits, whether it still plays or not. Raises BadInput if none does."""
    name, version = _name_and_version(home, tournament, given)
    entrants = tournament.entrants.values()
    fitting = []
    for entrant in entrants:
        names = {*entrant.names, *map(without_number, entrant.names)}
        if name in names and entrant.version.startswith(version):
            fitting.append(entrant)
    if fitting:
        return fitting

    if version:
        known = [f"{entrant.name}@{entrant.version}" for entrant in entrants]
    else:
        known = [entrant.name for entrant in entrants]
        bot = roster.find(home, name)
        if bot:
            raise BadInput(f"{bot.name} did not play in this tournament: {why_absent(home, bot)}.")
    raise BadInput(f"this tournament has no entrant {quoted(given)}. {suggestion(given, known)}")


def _name_and_version(home: Home, tournament: Tournament, given: str) -> tuple[str, str]:
    """Return the key of the name under which the bot was entered, and the start of its version or ""."""
    entered = {name for entrant in tournament.entrants.values() for name in entrant.names}
    name, version = name_and_hash(name_key(given).removesuffix("@*"))
    # Only a league enters a bot as mine@v3. Anywhere else, that is the entrant mine with the third version.
    own_name, _, number = name.partition("@")
    if number and name not in entered:
        bot = roster.find(home, own_name)
        if bot:
            name = own_name
            version = version_named(bot, version or number).version
    if name not in entered:
        name = name_key(roster.name_for(home, name, tournament.name))
    return name, version
