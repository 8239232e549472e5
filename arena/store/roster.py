"""Submitted bots and their versions."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.base.timestamps import timestamp, to_the_minute
from arena.bots.bot import Bot, version_of
from arena.bots.names import name_key
from arena.store.damage import unreadable_as
from arena.store.home import Home

Status = Literal["pending", "passed", "failed"]
Mark = Literal["", "late", "on-time", "untimed"]
"""What a course site said about a hand-in. A mark decides lateness instead of the hand-in's time.

"untimed" means that neither the site nor the teacher gave a time: `submitted_at` is then only the time when
the arena took it.
"""


class Submission(Struct, frozen=True):
    id: int
    bot_id: int
    name: str
    author: str
    source_hash: str
    """Empty for a hand-in that could not be taken."""
    submitted_at: str
    status: Status
    mark: Mark
    attempt: str
    """Identifies the attempt within a download, if the site distinguishes attempts."""
    file_name: str
    """The name of the uploaded file, if this is an upload."""
    hand_in: str
    """In a class, the key of the hand-in that it came with."""

    @property
    def version(self) -> str:
        return version_of(self.source_hash) if self.source_hash else ""

    @property
    def order(self) -> tuple[str, int]:
        return self.submitted_at, self.id

    def is_late(self, deadline: datetime | None) -> bool:
        if self.mark or deadline is None:
            return self.mark == "late"
        return self.submitted_at > timestamp(deadline)

    @property
    def when(self) -> str:
        """The submission time, formatted for people to read."""
        return f"{to_the_minute(self.submitted_at)} UTC"


class Listing(Struct, frozen=True):
    """A submitted bot."""

    id: int
    name: str
    author: str
    team: str
    """In a class, the key of the team whose bot it is."""
    is_withdrawn: bool
    """Whether `arena retire` has taken it out."""
    retired_after: int
    """The id of the home's last submission when it was last withdrawn."""
    is_displaced: bool
    """Whether a change of the class list has made another bot count in its place."""
    is_anonymous: bool
    """Whether its name is a pseudonym. If so, it has no author, and text that it writes is not published."""
    submissions: list[Submission]
    """Its submissions, in the order in which they were stored."""

    @property
    def is_retired(self) -> bool:
        return self.is_withdrawn or self.is_displaced

    @property
    def is_sent_in(self) -> bool:
        """Whether it has a version from a hand-in or an upload. Then a stranger may have named it."""
        return any(each.hand_in or each.file_name for each in self.submissions)

    @property
    def hand_ins(self) -> set[str]:
        """The keys of the hand-ins that it has versions from."""
        return {each.hand_in for each in self.submissions} - {""}

    def current(self, deadline: datetime | None = None, since: datetime | None = None) -> Submission | None:
        """Return the latest version that was submitted between these times and passed its check."""
        return self.latest("passed", deadline, since)

    def latest(
        self, status: Status, deadline: datetime | None = None, since: datetime | None = None
    ) -> Submission | None:
        """Return the latest submission with this status between these times, or None.

        Submissions are ordered by the time at which they count as submitted, and then by the order of
        storing.
        """
        start = timestamp(since) if since else ""
        fitting = (each for each in self.submissions if each.status == status and each.submitted_at >= start)
        in_time = [each for each in fitting if deadline is None or not each.is_late(deadline)]
        return max(in_time, key=lambda each: each.order, default=None)

    def would_admit(self, submission: Submission) -> bool:
        """Return whether this version may play once it passes its check, as far as retirement decides."""
        return not self.is_displaced and (not self.is_withdrawn or submission.id > self.retired_after)

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(each.version for each in self.submissions if each.source_hash))

    @property
    def status(self) -> str:
        """One of "retired", "ok" (it has a version that plays), "pending" and "failed"."""
        return "retired" if self.is_retired else "ok" if self.current() else self.submissions[-1].status


def every(home: Home) -> list[Listing]:
    """Return the submitted bots in order of name, including retired bots."""
    return _listings(home, "1", ())


def pending(home: Home) -> list[Submission]:
    return [each for listing in _listings(home, "status = 'pending'", ()) for each in listing.submissions]


def find(home: Home, name: str) -> Listing | None:
    return next(
        iter(_listings(home, "name_key = ?", (name_key(name).encode(errors="replace").decode(),))), None
    )


def get(home: Home, name: str) -> Listing:
    if found := find(home, name):
        return found
    raise BadInput(
        f"no bot {quoted(name)} is submitted. {suggestion(name, (bot.name for bot in every(home)))}"
    )


def with_empty(home: Home) -> list[Listing]:
    """Return the same bots as `every`, and also the bots that have no version yet."""
    return _listings(home, "1", (), join="LEFT JOIN")


def _listings(home: Home, condition: str, values: tuple[str, ...], join: str = "JOIN") -> list[Listing]:
    rows = home.db.execute(
        "SELECT b.id, name, author, team, is_retired, retired_after, is_displaced, is_anonymous,"
        " s.id, bot_id, name, author, files, submitted_at, status, mark, attempt, file_name, hand_in"
        f" FROM bots b {join} submissions s ON b.id = bot_id WHERE {condition} ORDER BY name_key, s.id",
        values,
    )
    listings: dict[int, Listing] = {}
    fields: dict[str, object]
    with unreadable_as(home.path, "a submission"):
        for row in rows:
            bot, submission = row[:8], row[8:]
            if bot[0] not in listings:
                fields = dict(zip(Listing.__struct_fields__, (*bot, []), strict=True))
                listings[bot[0]] = msgspec.convert(fields, Listing, strict=False)
            if submission[0] is not None:
                fields = dict(zip(Submission.__struct_fields__, submission, strict=True))
                listings[bot[0]].submissions.append(msgspec.convert(fields, Submission))
    return list(listings.values())


class Arrival(NamedTuple):
    """When and how a version came."""

    at: datetime | None = None
    """None stands for now."""
    mark: Mark = ""
    attempt: str = ""
    hand_in: str = ""
    """If it is empty, the version belongs to the same hand-in as its bot's last one."""


def add(
    home: Home,
    name: str,
    author: str,
    source_hash: str,
    *,
    is_strangers: bool,
    arrival: Arrival | None = None,
) -> Submission:
    """Add a version that waits for its check. A bot keeps its author unless another author is given.

    If `arrival` has a time, earlier submissions of the same files get that time too, unless the time belongs
    to one attempt among several.
    """
    at, mark, attempt, hand_in = arrival or Arrival()
    with home.writing():
        home.db.execute(
            "INSERT INTO bots (name, name_key, author) VALUES (?, ?, ?) ON CONFLICT (name_key) DO UPDATE"
            " SET author = coalesce(nullif(excluded.author, ''), author) WHERE NOT is_anonymous",
            (name, name_key(name), author),
        )
        (bot_id,) = home.db.execute("SELECT id FROM bots WHERE name_key = ?", (name_key(name),)).fetchone()
        if at and source_hash and not attempt:
            query = "UPDATE submissions SET submitted_at = ?, mark = '' WHERE files = ? AND bot_id = ?"
            home.db.execute(query, (timestamp(at), source_hash, bot_id))
        if not hand_in and (listing := find(home, name)):
            hand_in = listing.submissions[-1].hand_in
        home.db.execute(
            "INSERT INTO submissions (bot_id, files, submitted_at, is_strangers, status, mark, attempt, "
            "hand_in) VALUES (?, ?, ?, ?, 'pending', ?, ?, ?)",
            (bot_id, source_hash, timestamp(at), is_strangers, mark, attempt, hand_in),
        )
        return get(home, name).submissions[-1]


def create(home: Home, name: str, author: str, *, team: str, is_anonymous: bool) -> Listing:
    """Add a bot of a class, which has no version yet."""
    query = "INSERT INTO bots (name, name_key, author, team, is_anonymous) VALUES (?, ?, ?, ?, ?)"
    home.db.execute(query, (name, name_key(name), "" if is_anonymous else author, team, is_anonymous))
    return _listings(home, "name_key = ?", (name_key(name),), join="LEFT JOIN")[0]


def copy_to(home: Home, bot: Listing, submission: Submission) -> None:
    """Make a submission a version of another bot too, with its time and its check."""
    columns = "files, submitted_at, is_strangers, status, report, mark, attempt, file_name, hand_in"
    query = f"INSERT INTO submissions (bot_id, {columns}) SELECT ?, {columns} FROM submissions WHERE id = ?"
    home.db.execute(query, (bot.id, submission.id))


def set_displaced(home: Home, bot: Listing, is_displaced: bool) -> None:
    home.db.execute("UPDATE bots SET is_displaced = ? WHERE id = ?", (is_displaced, bot.id))


def set_hand_in(home: Home, submission: Submission, key: str) -> None:
    home.db.execute("UPDATE submissions SET hand_in = ? WHERE id = ?", (key, submission.id))


def drop_unused(home: Home) -> None:
    """Delete the bots that have no version and are not waiting for a version from a hand-in."""
    home.db.execute(
        "DELETE FROM bots WHERE id NOT IN"
        " (SELECT bot_id FROM submissions UNION SELECT bot_id FROM hand_ins WHERE bot_id IS NOT NULL)"
    )


def set_author(home: Home, name: str, author: str) -> None:
    query = "UPDATE bots SET author = ? WHERE name_key = ? AND NOT is_anonymous"
    home.db.execute(query, (author, name_key(name)))


def set_mark(home: Home, submission: Submission, mark: Mark) -> None:
    home.db.execute("UPDATE submissions SET mark = ? WHERE id = ?", (mark, submission.id))


def set_file_name(home: Home, submission: Submission, file_name: str) -> None:
    home.db.execute("UPDATE submissions SET file_name = ? WHERE id = ?", (file_name, submission.id))


def set_time(home: Home, submission: Submission, at: datetime) -> None:
    query = "UPDATE submissions SET submitted_at = ?, mark = '' WHERE id = ?"
    home.db.execute(query, (timestamp(at), submission.id))


def make_anonymous(home: Home, bot: Listing, pseudonym: str) -> None:
    query = "UPDATE bots SET name = ?, name_key = ?, author = '', is_anonymous = 1 WHERE id = ?"
    home.db.execute(query, (pseudonym, name_key(pseudonym), bot.id))


def pseudonyms(home: Home) -> set[str]:
    return {name for (name,) in home.db.execute("SELECT name FROM bots WHERE is_anonymous")}


def is_anonymous_entrant(home: Home, entrant_id: int) -> bool:
    """Return whether the entrant is an anonymous bot.

    This compares files, not names, because a tournament file may give a bot another name.
    """
    query = (
        "SELECT 1 FROM bots b CROSS JOIN submissions s ON b.id = bot_id WHERE is_anonymous"
        " AND files = (SELECT files FROM entrants WHERE id = ? AND built_in = '')"
    )
    return home.db.execute(query, (entrant_id,)).fetchone() is not None


def conclude(home: Home, submission: Submission, *, passed: bool, report: str) -> None:
    """Store the check's result, also for earlier submissions of the same files that are still pending.

    A version that passes brings a retired bot back, unless it came before the bot was retired.
    The report, a JSON object, gains the present time as "checked_at".
    """
    with home.writing():
        key = name_key(submission.name)
        home.db.execute(
            "UPDATE submissions SET status = ?, report = json_set(nullif(?, ''), '$.checked_at', ?)"
            " WHERE id = ? OR (id < ? AND status = 'pending'"
            " AND files = ? AND bot_id = (SELECT id FROM bots WHERE name_key = ?))",
            (
                "passed" if passed else "failed",
                report,
                timestamp(),
                submission.id,
                submission.id,
                submission.source_hash,
                key,
            ),
        )
        if passed:
            query = "UPDATE bots SET is_retired = 0 WHERE name_key = ? AND retired_after < ?"
            home.db.execute(query, (key, submission.id))


def hold_up(home: Home, submission: Submission, report: str) -> None:
    """Store why a version is still pending."""
    query = "UPDATE submissions SET report = ? WHERE id = ? AND status = 'pending'"
    home.db.execute(query, (report, submission.id))


def report(home: Home, submission: Submission) -> str | None:
    """Return the report of the submission's check, as JSON."""
    row = home.db.execute("SELECT report FROM submissions WHERE id = ?", (submission.id,)).fetchone()
    return row[0] if row else None


def is_for_strangers(home: Home) -> bool:
    """Return whether everything submitted to this home counts as a stranger's code.

    That is so once the home has a token, an upload or a hand-in.
    """
    query = "SELECT 1 FROM submissions WHERE is_strangers UNION ALL SELECT 1 FROM tokens LIMIT 1"
    return home.db.execute(query).fetchone() is not None


def checked_at(home: Home, submission: Submission) -> str:
    """Return when its check ended, or when it was submitted if the check has not ended."""
    query = "SELECT json_extract(report, '$.checked_at') FROM submissions WHERE id = ?"
    return home.db.execute(query, (submission.id,)).fetchone()[0] or submission.submitted_at


def strangers_hashes(home: Home) -> set[str]:
    if not is_for_strangers(home):
        return set()
    return {each for (each,) in home.db.execute("SELECT files FROM submissions")}


def has_strangers(home: Home, bots: Iterable[Bot]) -> bool:
    """Return whether any of these bots is a stranger's, and so must not fall back to no sandbox."""
    return not strangers_hashes(home).isdisjoint(bot.source_hash for bot in bots if bot.source_hash)


def retire(home: Home, name: str) -> Listing:
    with home.writing():
        listing = get(home, name)
        query = (
            "UPDATE bots SET is_retired = 1, retired_after = (SELECT max(id) FROM submissions) WHERE id = ?"
        )
        home.db.execute(query, (listing.id,))
    return listing


def has_tokens_or_hand_ins(home: Home) -> bool:
    return (
        home.db.execute("SELECT 1 FROM tokens UNION ALL SELECT 1 FROM hand_ins LIMIT 1").fetchone()
        is not None
    )


def owns(author: str, listing: Listing) -> bool:
    return name_key(listing.author) == name_key(author)


def bots_of(home: Home, author: str) -> list[Listing]:
    return [listing for listing in every(home) if owns(author, listing)]
