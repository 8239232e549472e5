"""Matching senders to a class list, and a list's rows to known people. An uncertain match is no match."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arena.base.text import listed, one_line
from arena.bots.names import AUTHOR_LIMIT, folded, id_key, name_key, orders_of
from arena.model.people import Known, Participant, Person, Sender


class Found(NamedTuple):
    people: tuple[int, ...] = ()
    """The matching rows of the class list: one person, or a whole team."""
    problem: str = ""
    suspects: tuple[int, ...] = ()
    """If there is a problem, the rows of the people who could have sent the hand-in."""


def _folded_with_accents(text: str) -> str:
    """Return the text as `folded` does, but with its accents, so that "Lê" and "Le" stay two names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text.casefold())))


def team_key(text: str) -> str:
    """Return a team's name in the form used to compare it.

    Spaces, underscores and dashes are ignored. Other signs count: "C++" is not "C#".
    """
    return re.sub(r"[\s_-]+", "", name_key(text))


def words_of(name: str) -> set[str]:
    return {folded(word) for word in re.split(r"[\W\d_]+", name) if len(word) > 1}


def sender_of(name: str, author: str) -> Sender:
    """Return the sender of a bot that was submitted alone, outside a download."""
    if author:
        # When two people have the same name, the author on each one's token ends with their id in brackets.
        return Sender((author,), (author, *re.findall(r" \((.+)\)$", author)))
    return Sender((name,), (name, *re.findall(r"\d{4,}", name)))


class _Index:
    """Finds rows of the class list by a text. The first way of comparing that finds anyone is used."""

    def __init__(self, texts: Iterable[Iterable[str]], *ways: Callable[[str], str]) -> None:
        self._ways = [(way, defaultdict[str, set[int]](set)) for way in ways]
        for row, own in enumerate(texts):
            for text in own:
                for way, rows in self._ways:
                    rows[way(text)].add(row)

    def __getitem__(self, text: str) -> set[int]:
        for way, rows in self._ways:
            key = way(text)
            if key and key in rows:
                return rows[key]
        return set()

    def first_of(self, texts: Iterable[str]) -> set[int]:
        """Return the rows for the first of these texts that finds anyone."""
        for text in texts:
            rows = self[text]
            if rows:
                return rows
        return set()


class ClassList:
    def __init__(self, participants: Sequence[Participant]) -> None:
        self.participants = participants
        self.people = people = [member.row for member in participants]
        self._earlier_ids = _Index((member.ids for member in participants), str.casefold, id_key)
        self._aliases = _Index((member.aliases for member in participants), str.casefold, id_key, folded)
        self._ids = _Index(([person.id] for person in people), str.casefold, id_key)
        self._other_ids = _Index((person.other_ids for person in people), str.casefold, id_key)
        self._names = _Index((orders_of(person.name) for person in people), _folded_with_accents, folded)
        self._teams = _Index(([person.team] for person in people), team_key, _folded_with_accents, folded)

    def team_of(self, row: int) -> tuple[int, ...]:
        """Return the rows of everyone who shares this person's bot, including the person's own row."""
        return tuple(sorted(self._teams[self.people[row].team] or {row}))

    def author(self, row: int) -> str:
        """Return the author to show for this person's bot: their team, or else their name.

        If another person or a team has the same name, the person's id is added.
        """
        person = self.people[self.team_of(row)[0]]
        name = person.team or person.name or person.id
        if not person.team and (len(self._names[name]) > 1 or self._teams[name]):
            return f"{name[: AUTHOR_LIMIT - 43]} ({person.id[:40] or row + 1})"
        return name[:AUTHOR_LIMIT].strip()

    def with_id(self, text: str) -> list[int]:
        return sorted(self._ids[text] or self._other_ids[text] or self._earlier_ids[text])

    def called(self, text: str) -> list[int]:
        """Return the rows of the people who have this id, or else this name."""
        return sorted(self._ids[text] or self._names[text] or self.with_id(text))

    def in_team(self, name: str) -> list[int]:
        return sorted(self._teams[name])

    def resembling(self, sender: Sender) -> list[int]:
        """Return the rows of the people who have a word of the sender's name in theirs."""
        words = set().union(*map(words_of, sender.names))
        return [row for row, person in enumerate(self.people) if words & words_of(person.name)]

    def match(self, senders: Iterable[Sender]) -> dict[Sender, Found]:
        """Match the senders of one download to the class list.

        A match by name counts only if no other sender could be the same person.
        """
        by_id = {sender: self._by_id(sender) for sender in senders}
        by_name = {sender: self._by_name(sender) for sender, found in by_id.items() if found is None}
        claims = Counter(row for found in by_id.values() if found for row in found.people)
        claims.update(row for found in by_name.values() for row in found.people)
        result = {sender: found or by_name[sender] for sender, found in by_id.items()}
        for sender, found in by_name.items():
            if found.people and claims[found.people[0]] > 1:
                problem = f"another hand-in could be from {self._shown(found.people)} too"
                result[sender] = Found(problem=problem, suspects=found.people)
            elif not (found.people or found.suspects):
                team = self._teams.first_of(sender.names)
                if team:
                    result[sender] = Found(tuple(sorted(team)))
        return result

    def _by_id(self, sender: Sender) -> Found | None:
        rows = {row for text in (*sender.ids, *sender.names[:1]) for row in self._aliases[text]}
        if not rows:
            for text in sender.ids:
                is_internal = sender.has_internal_id and text == sender.ids[-1]
                for row in self.with_id(text):
                    if not is_internal or self._could_be(sender, row):
                        rows.add(row)
        if not rows:
            return None
        if len({self.team_of(row) for row in rows}) > 1:
            return Found(problem=f"it has the ids of {self._shown(rows)}", suspects=tuple(rows))
        return Found(tuple(sorted(rows)))

    def _could_be(self, sender: Sender, row: int) -> bool:
        """Return whether the sender's name fits the person in `row`, whose id the sender has."""
        person = self.people[row]
        sent = folded(" ".join(sender.names))
        if sender.may_be_group and sent:
            if any(row in self._names[name] for name in sender.names):
                return True
            if person.name or self._teams[sender.name]:
                return False
        if person.has_internal_id or not (person.name and sent):
            return True
        named = self._names[sender.name] | self._teams[sender.name]
        if named:
            return row in named
        words = [word for word in map(folded, person.name.split()) if len(word) > 2]
        return any(word in sent for word in words)

    def _by_name(self, sender: Sender) -> Found:
        rows = self._names.first_of(sender.names)
        if len(rows) > 1:
            return Found(problem=f"it has the name of {self._shown(rows)}", suspects=tuple(rows))
        # A site gives two people two numbers, whatever their names.
        is_numbered = sender.has_internal_id and not sender.may_be_group
        if is_numbered and any(self.people[row].has_internal_id for row in rows):
            return Found(
                problem=f"it has the name of {self._shown(rows)}, but another id", suspects=tuple(rows)
            )
        return Found(tuple(rows)) if rows else Found(problem="nobody on the list has its id or its name")

    def _shown(self, rows: Iterable[int]) -> str:
        people = (self.people[row] for row in sorted(rows)[:5])
        return listed(one_line(person.shown_as) for person in people)


def recognise(rows: Sequence[Person], known: Sequence[Known]) -> list[int | None]:
    """Return, for each row, the id of the person whom an earlier list had, or None for a new person."""
    by_id, by_name = defaultdict(list), defaultdict(list)
    for person in known:
        for key in set(map(id_key, person.ids)):
            by_id[key].append(person)
        for key in {folded(order) for name in person.names for order in orders_of(name)}:
            by_name[key].append(person)

    def with_id(row: Person) -> list[Known]:
        return [person for text in (row.id, *row.other_ids) for person in by_id[id_key(text)]]

    def with_both(row: Person) -> list[Known]:
        return [person for person in with_id(row) if person in by_name[folded(row.name)]]

    def with_like_name(row: Person) -> list[Known]:
        # Two sites can give one number to two people.
        return [person for person in with_id(row) if _may_be_one_name(row.name, person.row.name)]

    def with_name(row: Person) -> list[Known]:
        return [person for person in by_name[folded(row.name)] if not _has_other_id(row, person.row)]

    found: dict[int, int] = {}
    for candidates_of in (with_both, with_name, with_like_name):
        found |= _sure_pairs(rows, candidates_of, found)
    return [found.get(index) for index in range(len(rows))]


def _sure_pairs(
    rows: Sequence[Person], candidates_of: Callable[[Person], list[Known]], found: dict[int, int]
) -> dict[int, int]:
    """Pair each row that is left with a person who is left, where each is the other's only candidate."""
    taken = set(found.values())
    claims = defaultdict(list)
    for index, row in enumerate(rows):
        if index in found:
            continue
        candidates = {person.id for person in candidates_of(row)} - taken
        if len(candidates) == 1:
            claims[candidates.pop()].append(index)
    return {indexes[0]: person_id for person_id, indexes in claims.items() if len(indexes) == 1}


def _may_be_one_name(name: str, other: str) -> bool:
    return not (name and other) or bool(words_of(name) & words_of(other))


def _has_other_id(row: Person, earlier: Person) -> bool:
    """Return whether two lists of one kind give these rows different ids, so that they are namesakes."""
    if row.columns.keys() != earlier.columns.keys():
        return False
    ids, earlier_ids = _lasting_ids(row), _lasting_ids(earlier)
    if not (any(ids) and any(earlier_ids)):
        return False
    return set(map(id_key, ids)).isdisjoint(map(id_key, earlier_ids))


def _lasting_ids(person: Person) -> Sequence[str]:
    # Moodle's participant number changes with each assignment.
    return person.other_ids if person.is_from_worksheet else (person.id,)
