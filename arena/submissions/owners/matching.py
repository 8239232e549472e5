"""Who on the class list sent a hand-in. Where that is not certain, it is nobody."""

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
    """Their rows on the list: one, or a whole team."""
    problem: str = ""
    suspects: tuple[int, ...] = ()
    """Where there is a problem, those who could have sent it."""


def _with_accents(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text.casefold())))


def team_key(text: str) -> str:
    """Spaces and dashes aside, signs tell teams apart: "C++" is not "C#"."""
    return re.sub(r"[\s_-]+", "", name_key(text))


def _as_number(text: str) -> str:
    """A spreadsheet drops an id's leading zeros, and may add ".0"."""
    return re.sub(r"^0+(?=\d)|\.0$", "", text) if re.fullmatch(r"\d+(\.0)?", text) else text.casefold()


def orders_of(name: str) -> Iterator[str]:
    """The name beginning at each of its words, since sites put the family name first or last."""
    words = re.split(r"[\s,]+", name, maxsplit=_MOST_WORDS)
    return (" ".join(words[start:] + words[:start]) for start in range(len(words)))


class _Index:
    """From texts to rows on the list. The first way of comparing that finds anyone decides."""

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
        """Everyone whose bot is this person's too, and they themselves."""
        return tuple(sorted(self._teams[self.people[row].team] or {row}))

    def author(self, row: int) -> str:
        """What this person's bot is said to be by: their team, or their name, which tells namesakes apart."""
        person = self.people[self.team_of(row)[0]]
        name = person.team or person.name or person.id
        if not person.team and (len(self._names[name]) > 1 or self._teams[name]):
            return f"{name[: AUTHOR_LIMIT - 43]} ({person.id[:40] or row + 1})"
        return name[:AUTHOR_LIMIT].strip()

    def called(self, text: str) -> list[int]:
        """Those who have this id, or else this name."""
        return sorted(self._ids[text] or self._names[text] or self._other_ids[text])

    def match(self, senders: Iterable[Sender]) -> dict[Sender, Found]:
        """For the senders of one download. A name counts only if no other of them could have it."""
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
        """Return whether the sender's name allows it to be this person, whose id it has."""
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
        return Found(tuple(rows)) if rows else Found(problem="nobody on the list has its id or its name")

    def _shown(self, rows: Iterable[int]) -> str:
        people = (self.people[row] for row in sorted(rows)[:5])
        return listed(one_line(f"{each.name} ({each.id})" if each.id else each.name) for each in people)


def unmatched_text(lost: Sequence[tuple[Sender, Found]]) -> str:
    """What does not match, and the way to settle it."""
    lines = [f"{counted(len(lost), 'name')} did not match the class list:"]
    for sender, found in lost:
        name, alias = quoted(sender.name or sender.id), quoted(sender.id or sender.name)
        lines.append(f"  {name}: {found.problem}. Its alias is {alias}.")
    lines.append(
        'To settle one, add the person to the list, or put its alias in a column "alias" of their row.'
    )
    return "\n".join([*lines, "Then run `arena submit --each` again, with --people."])
