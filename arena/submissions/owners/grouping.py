"""Which bot each hand-in belongs to. Work belongs to people, and the bots follow from that.

- A person has one bot, which holds all that they have sent, from any site or folder.
- A team has one bot. It begins with its members' work, and keeps it when members join or leave. Work that
  a new member did before joining does not replace the team's.
- If one owner's hand-ins differ and nothing says which is the latest, each hand-in keeps a bot of its own.

No version is moved or removed. A bot that needs a version gets a copy. A bot that no longer counts for anyone
is marked as displaced.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.text import listed, one_line
from arena.bots.names import name_key
from arena.store import people, roster
from arena.store.home import Home
from arena.store.people import StoredHandIn
from arena.store.roster import Listing, Submission
from arena.submissions.owners.claims import match_senders
from arena.submissions.owners.matching import ClassList, team_key
from arena.submissions.owners.naming import Namer


class Work(NamedTuple):
    """The latest attempt of a hand-in."""

    label: str
    """The name for the hand-in's bot, if it gets a bot of its own."""
    stamp: str
    """A text that sorts after the stamp of any earlier attempt. It is "" if the site gives no order."""
    files: Callable[[], str]
    """A function that returns the hash of the files. It copies them, so it is called only when needed."""


class _Owner(NamedTuple):
    team: str = ""
    people: tuple[int, ...] = ()
    """The owner's rows on the class list."""
    hand_in: str = ""
    """The hand-in's key, if the hand-in matches nobody."""


def regroup(
    home: Home, namer: Namer, arriving: Mapping[str, Work], note: Callable[[str], None]
) -> dict[str, Listing]:
    """Give every stored hand-in its bot, by the stored class list. Return the bots by the hand-ins' keys."""
    with home.writing():
        grouping = _Grouping(home, namer, arriving, note)
        for owner, hand_ins in grouping.by_owner().items():
            grouping.place(owner, hand_ins)
        grouping.finish()
    return grouping.targets


class _Grouping:
    def __init__(
        self, home: Home, namer: Namer, arriving: Mapping[str, Work], note: Callable[[str], None]
    ) -> None:
        self.targets: dict[str, Listing] = {}
        self._home, self._namer, self._arriving, self._note = home, namer, arriving, note
        self._records = people.records(home)
        self._class_list = ClassList(self._records.people)
        self._bots = {bot.id: bot for bot in roster.with_empty(home)}
        teams = {team_key(person.team) for person in self._records.people} - {""}
        self._team_bots = {bot.team: bot for bot in self._bots.values() if bot.team in teams}
        self._counting = {bot.id for bot in self._team_bots.values()}
        self._sent: dict[str, list[Submission]] = defaultdict(list)
        for submission in (each for bot in self._bots.values() for each in bot.submissions):
            self._sent[submission.hand_in].append(submission)

    def by_owner(self) -> dict[_Owner, list[StoredHandIn]]:
        senders, class_list = match_senders(self._records, self._class_list), self._class_list
        found = defaultdict(list)
        for hand_in in self._records.hand_ins:
            rows = tuple(sorted({row for who in senders[hand_in.key].values() for row in who.people}))
            teams = {class_list.team_of(row) for row in rows}
            if len(teams) == 1 and class_list.people[rows[0]].team:
                (members,) = teams
                owner = _Owner(team_key(class_list.people[members[0]].team), members)
            else:
                owner = _Owner(people=rows) if rows else _Owner(hand_in=hand_in.key)
            found[owner].append(hand_in)
        return found

    def place(self, owner: _Owner, hand_ins: list[StoredHandIn]) -> None:
        if withdrawn := [each for each in hand_ins if self._is_withdrawn(each)]:
            for each in withdrawn:
                self._assign([each], self._bots[each.bot_id or 0], counts=True)
            hand_ins = [each for each in hand_ins if each not in withdrawn]
        team_bot = self._team_bots.get(owner.team)
        if team_bot and team_bot.submissions:
            held = {each.source_hash for each in team_bot.submissions}
            earlier = [
                each for each in hand_ins if self._is_stored(each) and self._work(each).files() not in held
            ]
            rivals = self._rivals([each for each in hand_ins if not self._is_stored(each)])
            for each in earlier + rivals:
                self._assign([each], self._own_bot(owner, [each]), counts=False)
            self._assign([each for each in hand_ins if each not in earlier + rivals], team_bot, counts=True)
            hint = f"Its earlier work counts until you choose one: arena submit BOT --name {team_bot.name}"
        else:
            rivals = self._rivals(hand_ins)
            for group in [[each] for each in hand_ins] if rivals else filter(None, [hand_ins]):
                is_for_team = owner.team and not rivals
                bot = self._new_team_bot(owner, group) if is_for_team else self._own_bot(owner, group)
                self._assign(group, bot, counts=True)
            hint = "Retire all but one."
        if any(each.key in self._arriving for each in rivals):
            which = listed(
                f"{one_line(self._work(each).label)} ({self.targets[each.key].name})" for each in rivals
            )
            whose = one_line(self._author(owner) or "a group")
            self._note(
                f"{whose} has different hand-ins, and nothing says which is the latest: {which}. {hint}"
            )

    def finish(self) -> None:
        ids = {key: bot.id for key, bot in self.targets.items()}
        people.set_hand_ins(
            self._home, (replace(each, bot_id=ids[each.key]) for each in self._records.hand_ins)
        )
        for bot in roster.with_empty(self._home):
            if bot.hand_ins or bot.id in ids.values():
                roster.set_displaced(self._home, bot, bot.id not in self._counting)
        roster.drop_unused(self._home)

    def _work(self, hand_in: StoredHandIn) -> Work:
        if hand_in.key in self._arriving:
            return self._arriving[hand_in.key]
        last = max(self._sent[hand_in.key], key=lambda each: each.order, default=None)
        words = [word for each in hand_in.senders for word in dict.fromkeys((each.name, each.id)) if word]
        return Work("_".join(words), last.attempt if last else "", lambda: last.source_hash if last else "")

    def _is_stored(self, hand_in: StoredHandIn) -> bool:
        """Return whether the hand-in's latest attempt is already stored."""
        sent = self._sent[hand_in.key]
        return bool(sent) and self._work(hand_in).files() in {each.source_hash for each in sent}

    def _is_withdrawn(self, hand_in: StoredHandIn) -> bool:
        bot = self._bots.get(hand_in.bot_id or 0)
        return bool(bot and bot.is_withdrawn and self._is_stored(hand_in))

    def _rivals(self, hand_ins: Sequence[StoredHandIn]) -> list[StoredHandIn]:
        """Return the hand-ins of the last download if they differ and nothing says which is the latest."""
        last = max((each.taken_at for each in hand_ins), default="")
        together = [each for each in hand_ins if each.taken_at == last]
        works = [*map(self._work, together)]
        if len(works) < 2 or all(each.stamp for each in works):
            return []
        # A hand-in that could not be stored, such as a report alone, does not compete with code.
        return together if len({each.files() for each in works} - {""}) > 1 else []

    def _own_bot(self, owner: _Owner, hand_ins: Sequence[StoredHandIn]) -> Listing:
        """Return a bot that holds all the work of these hand-ins, and of no others."""
        keys = {each.key for each in hand_ins}
        ids = {each.bot_id for each in hand_ins} | {each.bot_id for key in keys for each in self._sent[key]}
        taken = {bot.id for bot in self.targets.values()}
        fitting = [
            bot
            for bot in map(self._bots.__getitem__, filter(None, ids - taken))
            if not bot.team and bot.hand_ins <= keys
        ]
        bot = min(fitting, key=lambda bot: (bot.is_retired, bot.id), default=None)
        if bot is None:
            work = self._work(hand_ins[0])
            bot = self._submitted_before(hand_ins[0], work) or self._namer.create(
                work.label, self._author(owner)
            )
        self._copy(hand_ins, bot)
        return bot

    def _submitted_before(self, hand_in: StoredHandIn, work: Work) -> Listing | None:
        """Return the bot that was submitted alone with this name and these files, or None.

        Its submissions are recorded as part of this hand-in.
        """
        for each in self._sent[""]:
            bot = self._bots[each.bot_id]
            if (
                name_key(bot.name) == name_key(work.label)
                and not bot.hand_ins
                and each.source_hash == work.files()
            ):
                for submission in bot.submissions:
                    roster.set_hand_in(self._home, submission, hand_in.key)
                return bot
        return None

    def _new_team_bot(self, owner: _Owner, hand_ins: Sequence[StoredHandIn]) -> Listing:
        team = self._class_list.people[owner.people[0]].team
        label = team if name_key(team).startswith(("team", "group")) else f"team-{team}"
        bot = self._team_bots.get(owner.team) or self._namer.create(label, self._author(owner), owner.team)
        self._copy(hand_ins, bot)
        return bot

    def _copy(self, hand_ins: Iterable[StoredHandIn], bot: Listing) -> None:
        def identity(submission: Submission) -> tuple[str, str, str]:
            return submission.hand_in, submission.source_hash, submission.attempt

        held = {*map(identity, bot.submissions)}
        sent = [each for hand_in in hand_ins for each in self._sent[hand_in.key]]
        for each in sorted(sent, key=lambda each: each.order):
            if identity(each) not in held and not self._bots[each.bot_id].is_withdrawn:
                held.add(identity(each))
                roster.copy_to(self._home, bot, each)

    def _assign(self, hand_ins: Iterable[StoredHandIn], bot: Listing, *, counts: bool) -> None:
        self.targets |= {each.key: bot for each in hand_ins}
        if counts:
            self._counting.add(bot.id)

    def _author(self, owner: _Owner) -> str:
        teams = {self._class_list.team_of(row) for row in owner.people}
        return self._class_list.author(owner.people[0]) if len(teams) == 1 else ""
