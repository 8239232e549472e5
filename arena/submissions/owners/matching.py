"""Matching the sender of a hand-in to the class list. An uncertain match counts as no match."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.base.text import counted, listed, one_line, quoted
from arena.bots.names import AUTHOR_LIMIT, folded, name_key
from arena.store.people import Person, Sender

_MOST_WORDS = 8


class Found(NamedTuple):
    people: tuple[int, ...] = ()
    """The matching rows of the class list: one person, or a whole team."""
    problem: str = ""
    suspects: tuple[int, ...] = ()
    """If there is a problem, the rows of the people who could have sent the hand-in."""


def _with_accents(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text.casefold())))


def team_key(text: str) -> str:
    """Return a team's name in the form used to compare it.

    Spaces, underscores and dashes are ignored. Other signs count: "C++" is not "C#".
    """
    return re.sub(r"[\s_-]+", "", name_key(text))


def _as_number(text: str) -> str:
    """Return an id without leading zeros or a final ".0". Spreadsheets drop the zeros and may add ".0"."""
    return re.sub(r"^0+(?=\d)|\.0$", "", text) if re.fullmatch(r"\d+(\.0)?", text) else text.casefold()


def orders_of(name: str) -> Iterator[str]:
    """Yield each rotation of the name's words, because sites put the family name either first or last."""
    words = re.split(r"[\s,]+", name, maxsplit=_MOST_WORDS)
    return (" ".join(words[start:] + words[:start]) for start in range(len(words)))


class _Index:
    """Finds rows of the class list by a text. The first way of comparing that finds anyone is used."""

    def __init__(self, texts: Iterable[Iterable[str]], *ways: Callable[[str], str]) -> None:
        self._ways = [(way, defaultdict[str, set[int]](set)) for way in ways]
        for row, own in enumerate(texts):
            for text in own:
                for way, rows in self._ways:
                    rows[way(text)].add(row)

    def __getitem__(self, text: str) -> set[int]:
        return next((rows[way(text)] for way, rows in self._ways if way(text) and way(text) in rows), set())


class ClassList:
    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self._aliases = _Index(([each.alias] for each in people), str.casefold, _as_number, folded)
        self._ids = _Index(([each.id] for each in people), str.casefold, _as_number)
        self._other_ids = _Index((each.other_ids for each in people), str.casefold, _as_number)
        self._names = _Index((orders_of(each.name) for each in people), _with_accents, folded)
        self._teams = _Index(([each.team] for each in people), team_key, _with_accents, folded)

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
        return sorted(self._ids[text] or self._other_ids[text])

    def called(self, text: str) -> list[int]:
        """Return the rows of the people who have this id, or else this name."""
        return sorted(self._ids[text] or self._names[text] or self._other_ids[text])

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
                team = next(filter(None, (self._teams[name] for name in sender.names)), None)
                result[sender] = Found(tuple(sorted(team))) if team else found
        return result

    def _by_id(self, sender: Sender) -> Found | None:
        aliased = {row for text in (*sender.ids, *sender.names[:1]) for row in self._aliases[text]}
        rows = aliased or {
            row
            for text in sender.ids
            for row in self._ids[text] or self._other_ids[text]
            if not (sender.has_internal_id and text == sender.ids[-1]) or self._could_be(sender, row)
        }
        if not rows:
            return None
        if len({self.team_of(row) for row in rows}) > 1:
            return Found(problem=f"it has the ids of {self._shown(rows)}", suspects=tuple(rows))
        return Found(tuple(sorted(rows)))

    def _could_be(self, sender: Sender, row: int) -> bool:
        """Return whether the sender's name fits the person in `row`, whose id the sender has."""
        person, sent = self.people[row], folded(" ".join(sender.names))
        if sender.may_be_group and sent:
            if any(row in self._names[name] for name in sender.names):
                return True
            if person.name or self._teams[sender.name]:
                return False
        if person.has_internal_id or not (person.name and sent):
            return True
        words = [word for word in map(folded, person.name.split()) if len(word) > 2]
        if named := self._names[sender.name] | self._teams[sender.name]:
            return row in named
        return any(word in sent for word in words)

    def _by_name(self, sender: Sender) -> Found:
        rows = next(filter(None, (self._names[name] for name in sender.names)), set())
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
        return listed(one_line(each.shown_as) for each in people)


def unmatched_text(lost: Sequence[tuple[Sender, Found]]) -> str:
    """Return a message that lists the senders who match nobody, and says what to do."""
    lines = [f"{counted(len(lost), 'name')} did not match the class list:"]
    for sender, found in lost:
        name, alias = quoted(sender.name or sender.id), quoted(sender.id or sender.name)
        lines.append(f"  {name}: {found.problem}. Its alias is {alias}.")
    lines.append(
        'To fix this, add the person to the list, or put the alias in a column "alias" of their row.'
    )
    return "\n".join([*lines, "Then run `arena submit --each` again, with --people."])
