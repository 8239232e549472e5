"""Submitted bots and their versions."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from arena.base.errors import BadInput
from arena.base.text import quoted, suggestion
from arena.base.timestamps import timestamp, to_the_minute
from arena.bots.bot import Bot, version_of
from arena.bots.names import id_key, name_key
from arena.store.damage import unreadable_as
from arena.store.home import Home

Status = Literal["pending", "passed", "failed"]


class Submission(Struct, frozen=True):
    id: int
    bot_id: int
    name: str
    author: str
    source_hash: str
    """Empty for a hand-in that could not be taken."""
    submitted_at: str
    status: Status
    file_name: str
    """The name of the uploaded file, if this is an upload."""
    note: str = ""
    """The label that was last given to these files of this bot."""

    @property
    def version(self) -> str:
        return version_of(self.source_hash) if self.source_hash else ""

    @property
    def order(self) -> tuple[str, int]:
        return self.submitted_at, self.id

    def is_late(self, deadline: datetime | None) -> bool:
        return deadline is not None and self.submitted_at > timestamp(deadline)

    @property
    def when(self) -> str:
        """The submission time, formatted for people to read."""
        return f"{to_the_minute(self.submitted_at)} UTC"


class SubmittedBot(Struct, frozen=True):
    """A submitted bot."""

    id: int
    name: str
    author: str
    owner_id: int | None
    """In a class, the person or team whose bot it is."""
    is_retired: bool
    retired_after: int
    """The id of the home's last submission when it was last retired."""
    is_handed_in: bool
    """Whether its versions are hand-ins. Each assignment then decides which of them plays."""
    is_anonymous: bool
    """If so, it has no author, and text that it writes is not published."""
    submissions: list[Submission]
    """Its submissions, in the order in which they were stored."""

    @property
    def is_sent_in(self) -> bool:
        """Whether it has a version from a hand-in or an upload. Then a stranger may have named it."""
        return self.is_handed_in or any(submission.file_name for submission in self.submissions)

    @property
    def is_removed(self) -> bool:
        """Whether it was retired without ever passing a check, and nothing has come for it since."""
        return self.current() is None and not any(map(self.would_admit, self.submissions))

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
        fitting = [
            submission
            for submission in self.submissions
            if submission.status == status
            and submission.submitted_at >= start
            and not submission.is_late(deadline)
        ]
        return max(fitting, key=lambda submission: submission.order, default=None)

    def would_admit(self, submission: Submission) -> bool:
        """Return whether this version may play once it passes its check, as far as retirement decides."""
        return not self.is_retired or submission.id > self.retired_after

    @property
    def versions(self) -> list[str]:
        stored = [submission for submission in self.submissions if submission.source_hash]
        return list(dict.fromkeys(submission.version for submission in stored))

    def number_of(self, version: str) -> int:
        """Return a version's number. They count from 1, in the order in which they first came."""
        return self.versions.index(version) + 1

    @property
    def status(self) -> str:
        """One of "retired", "ok" (it has a version that plays), "pending" and "failed"."""
        if self.is_retired:
            return "retired"
        return "ok" if self.current() else self.submissions[-1].status


def every(home: Home) -> list[SubmittedBot]:
    """Return the submitted bots in order of name, including retired bots."""
    return _bots_where(home, "1", ())


def pending(home: Home) -> list[Submission]:
    bots = _bots_where(home, "status = 'pending'", ())
    return [submission for bot in bots for submission in bot.submissions]


def find(home: Home, name: str) -> SubmittedBot | None:
    key = name_key(name).encode(errors="replace").decode()
    found = _bots_where(home, "name_key = ?", (key,))
    return found[0] if found else None


def get(home: Home, name: str) -> SubmittedBot:
    found = find(home, name)
    if found is None:
        hint = suggestion(name, (bot.name for bot in every(home)))
        raise BadInput(f"no bot {quoted(name)} is submitted. {hint}")
    return found


def by_id(home: Home, bot_id: int) -> SubmittedBot:
    return _bots_where(home, "b.id = ?", (bot_id,))[0]


def with_id(home: Home, bot_id: int) -> SubmittedBot | None:
    found = _bots_where(home, "b.id = ?", (bot_id,))
    return found[0] if found else None


def submission_by_id(home: Home, submission_id: int) -> Submission:
    return _bots_where(home, "s.id = ?", (submission_id,))[0].submissions[0]


def of_owner(home: Home, owner_id: int) -> SubmittedBot | None:
    """Return the bot that takes an owner's next version: the one in use that had the last."""
    owned = _bots_where(home, "owner_id = ?", (owner_id,))
    return max(owned, key=lambda bot: (not bot.is_retired, bot.submissions[-1].id), default=None)


def name_for(home: Home, given: str, tournament: str = "") -> str:
    """Return the name of the bot of the person who has the id `given`. Anything else is returned unchanged.

    A person's team may differ between assignments. That of `tournament` counts, or else the latest.
    """
    name, at, version = given.strip().encode(errors="replace").decode().partition("@")
    rows = home.db.execute(
        "SELECT person_id, owner_id FROM aliases JOIN participants USING (person_id)"
        " JOIN assignments a ON a.id = assignment_id WHERE kind = 'id' AND key = ?"
        " ORDER BY a.name_key = nullif(?, '') DESC, is_borrowing, a.id DESC",
        (id_key(name), name_key(tournament)),
    ).fetchall()
    if len({person_id for person_id, _ in rows}) != 1 or find(home, name):
        return given
    for _, owner_id in rows:
        bot = of_owner(home, owner_id)
        if bot:
            return f"{bot.name}{at}{version}"
    return given


def _bots_where(home: Home, condition: str, values: tuple[object, ...]) -> list[SubmittedBot]:
    rows = home.db.execute(
        "SELECT b.id, name, author, owner_id, is_retired, retired_after, is_handed_in, is_anonymous,"
        " s.id, bot_id, name, author, files, submitted_at, status, file_name,"
        " CASE WHEN is_anonymous THEN '' ELSE note END"
        f" FROM bots b JOIN submissions s ON b.id = bot_id WHERE {condition} ORDER BY name_key, s.id",
        values,
    )
    bots: dict[int, SubmittedBot] = {}
    fields: dict[str, object]
    with unreadable_as(home.path, "a submission"):
        for row in rows:
            bot, submission = row[:8], row[8:]
            if bot[0] not in bots:
                fields = dict(zip(SubmittedBot.__struct_fields__, (*bot, []), strict=True))
                bots[bot[0]] = msgspec.convert(fields, SubmittedBot, strict=False)
            fields = dict(zip(Submission.__struct_fields__, submission, strict=True))
            bots[bot[0]].submissions.append(msgspec.convert(fields, Submission))
    return list(bots.values())


def add(
    home: Home,
    name: str,
    author: str,
    source_hash: str,
    *,
    is_strangers: bool,
    at: datetime | None = None,
    note: str | None = None,
) -> Submission:
    """Add a version that waits for its check. A bot keeps its author unless another author is given.

    With `at`, earlier submissions of the same files get that time too. So it is with `note`.
    """
    with home.writing():
        home.db.execute(
            "INSERT INTO bots (name, name_key, author) VALUES (?, ?, ?) ON CONFLICT (name_key) DO UPDATE"
            " SET author = coalesce(nullif(excluded.author, ''), author) WHERE NOT is_anonymous",
            (name, name_key(name), author),
        )
        (bot_id,) = home.db.execute("SELECT id FROM bots WHERE name_key = ?", (name_key(name),)).fetchone()
        if at and source_hash:
            query = "UPDATE submissions SET submitted_at = ? WHERE files = ? AND bot_id = ?"
            home.db.execute(query, (timestamp(at), source_hash, bot_id))
        cursor = home.db.execute(
            "INSERT INTO submissions (bot_id, files, submitted_at, is_strangers, status)"
            " VALUES (?, ?, ?, ?, 'pending')",
            (bot_id, source_hash, timestamp(at), is_strangers),
        )
        home.db.execute(
            "UPDATE submissions SET note = coalesce(:note, (SELECT max(note) FROM submissions"
            " WHERE files = :files AND bot_id = :bot)) WHERE files = :files AND bot_id = :bot",
            {"note": note, "files": source_hash, "bot": bot_id},
        )
        return submission_by_id(home, cursor.lastrowid or 0)


def set_owner(home: Home, bot_id: int, owner_id: int | None) -> None:
    """Make this a bot of the class. One that has an owner keeps that owner."""
    query = "UPDATE bots SET is_handed_in = 1, owner_id = coalesce(owner_id, ?) WHERE id = ?"
    home.db.execute(query, (owner_id, bot_id))


def copy_to(home: Home, name: str, submission_id: int) -> Submission:
    """Make a submission a version of the bot with this name too. That bot is made if there is none."""
    bot_id = _id_for(home, name)
    columns = "files, submitted_at, is_strangers, status, report, file_name"
    query = f"INSERT INTO submissions (bot_id, {columns}) SELECT ?, {columns} FROM submissions WHERE id = ?"
    return submission_by_id(home, home.db.execute(query, (bot_id, submission_id)).lastrowid or 0)


def move_to(home: Home, name: str, submission_id: int) -> Submission:
    """Give a submission to the bot with this name, with what it has played. A bot that has none left goes."""
    old = submission_by_id(home, submission_id)
    values = {"id": old.id, "files": old.source_hash, "old": old.bot_id, "new": _id_for(home, name)}
    for statement in (
        "UPDATE submissions SET bot_id = :new WHERE id = :id",
        "UPDATE entrants SET bot_id = :new WHERE bot_id = :old AND files = :files"
        " AND files NOT IN (SELECT files FROM submissions WHERE bot_id = :old)",
        "DELETE FROM bots WHERE id = :old AND NOT EXISTS (SELECT 1 FROM submissions WHERE bot_id = :old)",
    ):
        home.db.execute(statement, values)
    return submission_by_id(home, submission_id)


def _id_for(home: Home, name: str) -> int:
    query = "INSERT OR IGNORE INTO bots (name, name_key, author) VALUES (?, ?, '')"
    home.db.execute(query, (name, name_key(name)))
    return int(home.db.execute("SELECT id FROM bots WHERE name_key = ?", (name_key(name),)).fetchone()[0])


def set_author(home: Home, name: str, author: str) -> None:
    query = "UPDATE bots SET author = ? WHERE name_key = ? AND NOT is_anonymous"
    home.db.execute(query, (author, name_key(name)))


def set_arrival(home: Home, upload: Submission, file_name: str, at: datetime) -> Submission:
    query = "UPDATE submissions SET file_name = ?, submitted_at = ? WHERE id = ?"
    home.db.execute(query, (file_name, timestamp(at), upload.id))
    return submission_by_id(home, upload.id)


def set_time(home: Home, submission_id: int, at: str) -> None:
    home.db.execute("UPDATE submissions SET submitted_at = ? WHERE id = ?", (at, submission_id))


def make_anonymous(home: Home, bot_id: int, name: str) -> None:
    """Take a bot's author away, and give it this name."""
    query = "UPDATE bots SET name = ?, name_key = ?, author = '', is_anonymous = 1 WHERE id = ?"
    home.db.execute(query, (name, name_key(name), bot_id))


def name_keys(home: Home) -> set[str]:
    return {key for (key,) in home.db.execute("SELECT name_key FROM bots")}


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
            "UPDATE submissions SET status = :status,"
            " report = json_set(nullif(:report, ''), '$.checked_at', :now)"
            " WHERE id = :id OR (id < :id AND status = 'pending'"
            " AND files = :files AND bot_id = (SELECT id FROM bots WHERE name_key = :key))",
            {
                "status": "passed" if passed else "failed",
                "report": report,
                "now": timestamp(),
                "id": submission.id,
                "files": submission.source_hash,
                "key": key,
            },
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
    return {files for (files,) in home.db.execute("SELECT files FROM submissions")}


def has_strangers(home: Home, bots: Iterable[Bot]) -> bool:
    """Return whether any of these bots is a stranger's, and so must not fall back to no sandbox."""
    return not strangers_hashes(home).isdisjoint(bot.source_hash for bot in bots if bot.source_hash)


def retire(home: Home, name: str) -> SubmittedBot:
    with home.writing():
        bot = get(home, name)
        query = (
            "UPDATE bots SET is_retired = 1, retired_after = (SELECT max(id) FROM submissions) WHERE id = ?"
        )
        home.db.execute(query, (bot.id,))
    return bot


def bring_back(home: Home, bot_id: int) -> None:
    home.db.execute("UPDATE bots SET is_retired = 0 WHERE id = ?", (bot_id,))


def has_tokens_or_hand_ins(home: Home) -> bool:
    query = "SELECT 1 FROM tokens UNION ALL SELECT 1 FROM bots WHERE is_handed_in LIMIT 1"
    return home.db.execute(query).fetchone() is not None


def bots_of(home: Home, author: str) -> list[SubmittedBot]:
    """Return the bots that have this author, and those of the person or team whose token has this author."""
    query = "SELECT author, owner_id FROM tokens WHERE owner_id IS NOT NULL"
    owners = {owner for name, owner in home.db.execute(query) if name_key(name) == name_key(author)}
    return [bot for bot in every(home) if name_key(bot.author) == name_key(author) or bot.owner_id in owners]


def owns(home: Home, author: str, submitted: SubmittedBot) -> bool:
    return any(bot.id == submitted.id for bot in bots_of(home, author))
