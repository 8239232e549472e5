"""Turning the class of format 3 into people, assignments and hand-ins.

Format 3 stored a list and the senders of each download, and worked out whose each bot was at every command.
This works that out for the last time, for each closed tournament and for the home as it stands.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from arena.bots.names import id_key, name_key
from arena.classroom.matching import ClassList, Found, recognise, sender_of, team_key
from arena.model.people import Known, Participant, Person, Sender
from arena.store.migrations import Row, read_rows

_STORED_AT = "coalesce(json_extract(report, '$.checked_at'), submitted_at)"


def _insert(db: sqlite3.Connection, table: str, **row: object) -> int:
    query = f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    return db.execute(query, row).lastrowid or 0


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def move_class(db: sqlite3.Connection) -> None:
    everyone = _Everyone(db)
    closed = {
        row["tournament_id"]: _Class(json.loads(row["records"]), everyone)
        for row in read_rows(db, "SELECT * FROM closed_classes ORDER BY tournament_id")
    }
    present = _Class(_present_records(db), everyone)
    for records in (*closed.values(), present):
        records.store_owners(db)
    present.store_tokens(db)

    tournaments = read_rows(db, "SELECT * FROM tournaments WHERE purpose IN ('event', 'duel') ORDER BY id")
    last_runs = []
    for tournament in tournaments:
        if _store_assignment(db, tournament, closed.get(tournament["id"], present), tournaments):
            last_runs.append(tournament["ran_at"])
    _store_loose(db, present, max(last_runs, default=""))

    is_anonymous, has_bots = db.execute("SELECT max(is_anonymous), max(is_handed_in) FROM bots").fetchone()
    if has_bots and not is_anonymous:
        naming = "named"
    elif is_anonymous or present.members:
        naming = "anonymous"
    else:
        naming = ""
    db.execute("UPDATE class SET naming = ?", (naming,))


def _present_records(db: sqlite3.Connection) -> Row:
    """Return the home's class in the form in which format 3 kept that of a closed tournament."""
    submissions = defaultdict(list)
    for row in read_rows(db, "SELECT *, files AS source_hash FROM submissions ORDER BY id"):
        submissions[row["bot_id"]].append(row)
    bots = read_rows(db, "SELECT *, is_retired AS is_withdrawn FROM bots ORDER BY name_key")
    hand_ins = read_rows(db, "SELECT * FROM old_hand_ins")
    return {
        "people": [
            json.loads(row["person"]) for row in read_rows(db, "SELECT * FROM old_people ORDER BY position")
        ],
        "hand_ins": [{**hand_in, "senders": json.loads(hand_in["senders"])} for hand_in in hand_ins],
        "bots": [{**bot, "submissions": submissions[bot["id"]]} for bot in bots if submissions[bot["id"]]],
    }


class _Everyone:
    """Gives each person and each team one id, whichever lists they are on."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._people: dict[int, Known] = {}
        self._teams: dict[str, int] = {}

    def _new_owner(self) -> int:
        return self._db.execute("INSERT INTO owners DEFAULT VALUES").lastrowid or 0

    def participants(self, rows: Sequence[Person]) -> Iterator[Participant]:
        for row, found in zip(rows, recognise(rows, list(self._people.values())), strict=True):
            person_id = found or self._new_owner()
            earlier = self._people.get(person_id, Known(person_id, row, [], []))
            ids = [row.id, *row.other_ids]
            self._people[person_id] = Known(person_id, row, earlier.ids + ids, [*earlier.names, row.name])
            _insert(self._db, "people", id=person_id, person=_json(row))
            aliases = [("name", name_key(row.name), row.name), ("given", id_key(row.alias), row.alias)]
            aliases += [("id", id_key(text), text) for text in ids]
            for kind, key, text in aliases:
                if text:
                    _insert(self._db, "aliases", kind=kind, key=key, person_id=person_id, text=text)
            owner_id = self._team(row.team) if row.team else person_id
            yield Participant(row, person_id, owner_id, aliases=(row.alias,))

    def _team(self, name: str) -> int:
        key = team_key(name)
        if key not in self._teams:
            self._teams[key] = _insert(self._db, "teams", id=self._new_owner(), name=name, name_key=key)
        return self._teams[key]


class _Claim(NamedTuple):
    bot: Row
    taken_at: str
    found: Found


class _Class:
    """A class as format 3 stored it, with the people whom each sender matches."""

    def __init__(self, records: Row, everyone: _Everyone) -> None:
        self.members = list(everyone.participants(msgspec.convert(records["people"], list[Person])))
        self.class_list = ClassList(self.members)
        self.bots: list[Row] = records["bots"]
        self._hand_ins = {hand_in["key"]: hand_in for hand_in in records["hand_ins"]}
        self._found = self._match_senders()
        self._claims = [claim for bot in self.bots for claim in self._claims_on(bot)]
        self.in_class = {claim.bot["id"] for claim in self._claims if claim.found.people}
        self.in_class |= {
            bot["id"] for bot in self.bots if any(submission["hand_in"] for submission in bot["submissions"])
        }

    def _match_senders(self) -> dict[str, dict[Sender, Found]]:
        withdrawn = {bot["id"] for bot in self.bots if bot["is_withdrawn"]}
        senders = {
            key: msgspec.convert(hand_in["senders"], list[Sender]) for key, hand_in in self._hand_ins.items()
        }
        downloads = defaultdict(list)
        for key, hand_in in self._hand_ins.items():
            downloads[hand_in["taken_at"]].append(key)
        found: dict[str, dict[Sender, Found]] = {}
        for keys in downloads.values():
            active = [key for key in keys if self._hand_ins[key]["bot_id"] not in withdrawn]
            matched = self.class_list.match(sender for key in keys for sender in senders[key])
            matched |= self.class_list.match(sender for key in active for sender in senders[key])
            found |= {key: {sender: matched[sender] for sender in senders[key]} for key in keys}
        return found

    def senders_of(self, bot: Row, submission: Row) -> dict[Sender, Found]:
        if self._found.get(submission["hand_in"]):
            return self._found[submission["hand_in"]]
        sender = sender_of(bot["name"], bot["author"])
        return {sender: Found() if bot["is_anonymous"] else self._by_author(sender, bot["author"])}

    def _by_author(self, sender: Sender, author: str) -> Found:
        for row in range(len(self.members) if author else 0):
            if name_key(self.class_list.author(row)) == name_key(author):
                return Found(self.class_list.team_of(row))
        return self.class_list.match([sender])[sender]

    def _claims_on(self, bot: Row) -> Iterator[_Claim]:
        keys = {submission["hand_in"] for submission in bot["submissions"]} & self._hand_ins.keys()
        times = [self._hand_ins[key]["taken_at"] for key in keys] or [bot["submissions"][-1]["submitted_at"]]
        for key in keys:
            for found in self._found[key].values():
                yield _Claim(bot, self._hand_ins[key]["taken_at"], found)
        team = [row for row, member in enumerate(self.members) if _is_teams_bot(bot, member)]
        if team:
            yield _Claim(bot, max(times), Found(tuple(team)))
        elif not keys:
            for found in self.senders_of(bot, {"hand_in": ""}).values():
                yield _Claim(bot, max(times), found)

    def bots_by_row(self, tournament: Row) -> list[list[Row]]:
        """Return the bot that counts for each row of the list. There are several if that is not clear."""
        own = defaultdict(list)
        for claim in self._claims:
            if claim.bot["is_displaced"]:
                continue
            for row in claim.found.people:
                if claim.bot["team"] in ("", team_key(self.members[row].row.team)):
                    own[row].append(claim)
        found = []
        for row in range(len(self.members)):
            claims = [claim for member in self.class_list.team_of(row) for claim in own[member]]
            bots = _best(claims, tournament)
            if len(bots) > 1:
                bots = _best(own[row], tournament) or bots
            found.append(bots)
        return found

    def store_owners(self, db: sqlite3.Connection) -> None:
        claimants = defaultdict(set)
        for claim in self._claims:
            members = [self.members[row] for row in claim.found.people]
            if any(_is_teams_bot(claim.bot, member) for member in members) or len(members) > 1:
                claimants[claim.bot["id"]].add(members[0].owner_id)
            elif members and not claim.bot["team"]:
                claimants[claim.bot["id"]].add(members[0].person_id)
        for bot_id in self.in_class:
            owner_id = min(claimants[bot_id]) if len(claimants[bot_id]) == 1 else None
            query = "UPDATE bots SET is_handed_in = 1, owner_id = coalesce(?, owner_id) WHERE id = ?"
            db.execute(query, (owner_id, bot_id))

    def store_tokens(self, db: sqlite3.Connection) -> None:
        for token in read_rows(db, "SELECT id, author FROM tokens"):
            rows = self._by_author(sender_of("", token["author"]), token["author"]).people
            if rows:
                db.execute(
                    "UPDATE tokens SET owner_id = ? WHERE id = ?",
                    (self.members[rows[0]].owner_id, token["id"]),
                )


def _is_teams_bot(bot: Row, member: Participant) -> bool:
    team: str = bot["team"]
    return team != "" and team_key(member.row.team) == team


def _best(claims: Sequence[_Claim], tournament: Row) -> list[Row]:
    """Return the best of the claimed bots. Work that can be graded comes first, then the latest download."""

    def can_play(submission: Row) -> bool:
        at, deadline = submission["submitted_at"], tournament["deadline"]
        is_late = deadline and (submission["mark"] == "late" if submission["mark"] else at > deadline)
        return submission["status"] == "passed" and at >= (tournament["since"] or "") and not is_late

    def standing(claim: _Claim) -> tuple[bool, bool, str]:
        return not claim.bot["is_withdrawn"], any(map(can_play, claim.bot["submissions"])), claim.taken_at

    highest = max(map(standing, claims), default=None)
    return list({claim.bot["id"]: claim.bot for claim in claims if standing(claim) == highest}.values())


class _Work(NamedTuple):
    """A bot whose versions become hand-ins."""

    bot: Row
    owner_id: int | None = None
    rows: Sequence[int] = ()
    """The rows of the list for which it counts, or else those whose it may be."""
    is_shared: bool = False


def _works(records: _Class, tournament: Row) -> tuple[list[Participant], list[_Work]]:
    if not records.members:
        graded = [bot for bot in records.bots if tournament["closed_at"] or bot["id"] in records.in_class]
        return [], [_Work(bot) for bot in graded if not bot["is_displaced"]]
    by_row = records.bots_by_row(tournament)
    members = []
    counts_for: dict[tuple[int, int | None], list[int]] = defaultdict(list)
    for row, member in enumerate(records.members):
        # A team whose members were graded by different bots has no work in common.
        is_one = all(by_row[other] == by_row[row] for other in records.class_list.team_of(row))
        members.append(member if is_one else member._replace(owner_id=member.person_id))
        for bot in by_row[row]:
            counts_for[bot["id"], members[-1].owner_id if len(by_row[row]) == 1 else None].append(row)
    for bot in records.bots:
        found = [
            match for version in bot["submissions"] for match in records.senders_of(bot, version).values()
        ]
        rows = [row for match in found for row in match.people]
        if bot["id"] in records.in_class and not (rows or bot["is_displaced"] or bot["team"]):
            counts_for[bot["id"], None] = [
                row for match in found for row in match.suspects if not by_row[row]
            ]
        elif rows and any(version["file_name"] for version in bot["submissions"]):
            counts_for.setdefault((bot["id"], members[rows[0]].owner_id), rows[:1])
    bots = {bot["id"]: bot for bot in records.bots}
    owners = defaultdict(set)
    for bot_id, owner_id in counts_for:
        owners[bot_id].add(owner_id)
    works = [
        _Work(bots[bot_id], owner_id, rows, len(owners[bot_id]) > 1)
        for (bot_id, owner_id), rows in counts_for.items()
    ]
    return members, works


def _hand_in_rows(records: _Class, work: _Work, submission: Row) -> Iterator[Row]:
    senders = records.senders_of(work.bot, submission)
    mark = submission["mark"]
    own = {sender: found for sender, found in senders.items() if set(found.people) & set(work.rows)}
    key = submission["hand_in"].replace("GitHub Classroom:", "git clones:")
    if key.startswith("mail:") or not key:
        key = f"upload:{work.bot['id']}" if submission["file_name"] else "alone"
    for sender, found in (own or senders).items():
        is_waiting = bool(records.members) and work.owner_id is None
        is_sent_by_one = len(found.people) == 1 and not is_waiting
        yield {
            "submission_id": submission["id"],
            "key": key if work.bot["id"] in records.in_class else "",
            "sender": _json(sender),
            "person_id": records.members[found.people[0]].person_id if is_sent_by_one else None,
            "owner_id": work.owner_id,
            "is_shared": work.is_shared,
            "doubt": (found.problem or "nothing says that it is the latest") if is_waiting else "",
            "suspects": _json([records.members[row].person_id for row in work.rows] if is_waiting else []),
            # The id keeps two versions of one time apart. Format 3 went by the order of their storing.
            "taken_at": f"{submission['submitted_at']} {submission['id']:09}",
            "at": submission["submitted_at"],
            "is_timed": not mark,
            "site_mark": "" if mark == "untimed" else mark,
            "attempt": submission["attempt"],
        }


def _store(
    db: sqlite3.Connection, assignment_id: int, records: _Class, tournament: Row, left_out: set[int]
) -> list[Participant]:
    """Store an assignment's list and its hand-ins, except for the submissions in `left_out`."""
    members, works = _works(records, tournament)
    for position, member in enumerate(members, 1):
        ids = {"assignment_id": assignment_id, "person_id": member.person_id, "owner_id": member.owner_id}
        _insert(db, "participants", **ids, position=position, person=_json(member.row))
    query = "SELECT terms FROM divisions WHERE tournament_id = ? AND position IS NOT NULL ORDER BY position"
    divisions = _json([json.loads(row["terms"]) for row in read_rows(db, query, tournament["id"])])
    reports = dict(db.execute("SELECT id, coalesce(report, '') FROM submissions"))
    for work in works:
        bot = {
            "is_retired": work.bot["is_withdrawn"],
            "name_at_close": tournament["closed_at"] and work.bot["name"],
        }
        for submission in work.bot["submissions"]:
            if submission["id"] in left_out or submission["id"] not in reports:
                continue
            # A pass stands. A failure may have come from other terms, so the next run checks that again.
            status = submission["status"]
            check = {
                "status": status,
                "report": reports[submission["id"]],
                "checked_in": "[]" if status == "failed" else divisions,
            }
            if status == "pending" and submission["file_name"] and not tournament["closed_at"]:
                check |= {"status": None, "report": None}
            for row in _hand_in_rows(records, work, submission):
                _insert(db, "hand_ins", assignment_id=assignment_id, **row, **check, **bot)
    return members


def _store_assignment(db: sqlite3.Connection, tournament: Row, records: _Class, every: Sequence[Row]) -> bool:
    """Store a tournament's assignment, if it needs one. Return whether that has hand-ins of its own."""
    entrants = read_rows(db, "SELECT bot_id, files FROM entrants WHERE tournament_id = ?", tournament["id"])
    has_handed_in_entrant = any(entrant["bot_id"] in records.in_class for entrant in entrants)
    admits_class = tournament["admits"] != "listed" or has_handed_in_entrant
    has_class = admits_class and bool(records.in_class)
    is_own = has_class and not tournament["source_id"] and tournament["purpose"] == "event"
    stored = read_rows(db, "SELECT grading FROM gradings WHERE tournament_id = ?", tournament["id"])
    grading = json.loads(stored[0]["grading"]) if stored else {}
    has_final_grades = tournament["closed_at"] and (records.bots or records.members)
    if not (grading or has_class or has_final_grades):
        return False
    scheme = _json(grading["marks"]) if grading.get("marks") else ""
    names = {"name": tournament["name"], "name_key": tournament["name_key"]}
    assignment_id = _insert(db, "assignments", **names, is_borrowing=not is_own, scheme=scheme)

    played = {entrant["files"] for entrant in entrants}
    left_out = set()
    if is_own and not tournament["closed_at"]:
        left_out = {row["id"] for row in _later_work(db, tournament, every) if row["files"] not in played}
    members = _store(db, assignment_id, records, tournament, left_out)
    for exception in grading.get("exceptions", ()):
        _store_exception(db, assignment_id, exception, ClassList(members), records)
    return is_own


def _later_work(db: sqlite3.Connection, tournament: Row, every: Sequence[Row]) -> list[Row]:
    """Return the submissions that may be for a later assignment. That one has them, or else the next run."""
    later = [other["since"] for other in every if other["id"] > tournament["id"] and other["since"]]
    next_since = min((since for since in later if since > tournament["ran_at"]), default=None)
    if next_since:
        return read_rows(db, "SELECT id, files FROM submissions WHERE submitted_at >= ?", next_since)
    # An upload is for the ladder that took it.
    query = f"SELECT id, files FROM submissions WHERE {_STORED_AT} > ? AND file_name = ''"
    return read_rows(db, query, tournament["ran_at"])


def _store_exception(
    db: sqlite3.Connection, assignment_id: int, exception: Row, class_list: ClassList, records: _Class
) -> None:
    who = exception.pop("who").strip()
    called, team = class_list.called(who), class_list.in_team(who)
    subject = {}
    if called or team:
        member = class_list.participants[(called or team)[0]]
        subject = {"owner_id": member.person_id if called else member.owner_id}
    query = (
        "SELECT owner_id, bot_id, sender, name FROM (SELECT * FROM hand_ins WHERE assignment_id = ?) h"
        " JOIN submissions s ON s.id = submission_id JOIN (SELECT id, name FROM bots) b ON b.id = bot_id"
    )
    candidates = read_rows(db, query, assignment_id)
    if not class_list.people:
        for bot in records.bots:
            sender = _json(sender_of(bot["name"], bot["author"]))
            candidates.append({"owner_id": None, "bot_id": bot["id"], "sender": sender, "name": bot["name"]})
    if not subject:
        subject = _subject_among(candidates, who, has_list=bool(class_list.people))
    if any(subject.values()):
        _insert(db, "exceptions", assignment_id=assignment_id, **subject, terms=_json(exception))


def _subject_among(candidates: Sequence[Row], who: str, *, has_list: bool) -> Row:
    """Return the owner or the bot of the first candidate that is called `who`, as a column of exceptions."""
    for candidate in candidates:
        sent_by = msgspec.json.decode(candidate["sender"], type=Sender)
        texts = [candidate["name"]]
        if not has_list:
            texts += [sent_by.name, sent_by.id]
        if id_key(who) in map(id_key, texts):
            column = "owner_id" if has_list else "bot_id"
            return {column: candidate[column]}
    return {}


def _store_loose(db: sqlite3.Connection, records: _Class, last_run: str) -> None:
    """Keep for the next run the class list, and whatever has come since the last one."""
    query = f"SELECT id FROM submissions WHERE {_STORED_AT} <= ?"
    old = {row["id"] for row in read_rows(db, query, last_run)}
    handed_in = [bot for bot in records.bots if bot["id"] in records.in_class]
    has_news = any(submission["id"] not in old for bot in handed_in for submission in bot["submissions"])
    latest = "SELECT person FROM participants"
    latest += " WHERE assignment_id = (SELECT max(id) FROM assignments WHERE NOT is_borrowing)"
    stored_list = {row["person"] for row in read_rows(db, latest)}
    is_list_stored = stored_list == {_json(member.row) for member in records.members}
    if has_news or not is_list_stored:
        assignment_id = _insert(db, "assignments", name="", name_key="")
        _store(db, assignment_id, records, dict.fromkeys(("id", "deadline", "since", "closed_at")), old)
