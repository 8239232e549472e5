"""Who owns each submitted bot. This is worked out from the class's records alone."""

import re
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from arena.bots.names import name_key
from arena.store.people import ClassRecords, Person, Sender, StoredHandIn
from arena.store.roster import Listing
from arena.submissions.owners.matching import ClassList, Found, team_key


class Owned(NamedTuple):
    person: Person
    bot: Listing | None
    doubt: str = ""
    """Why the person has no bot, although a bot may be theirs."""


class Claim(NamedTuple):
    """A bot, and somebody who sent it or whose team it belongs to."""

    bot: Listing
    sender: Sender
    taken_at: str
    found: Found


def match_senders(records: ClassRecords, class_list: ClassList) -> dict[str, dict[Sender, Found]]:
    """Return the people on the class list that each hand-in's senders match, by the hand-in's key."""
    withdrawn = {bot.id for bot in records.bots if bot.is_withdrawn}
    downloads: dict[str, list[StoredHandIn]] = defaultdict(list)
    for hand_in in records.hand_ins:
        downloads[hand_in.taken_at].append(hand_in)
    found: dict[str, dict[Sender, Found]] = {}
    for hand_ins in downloads.values():
        matched = class_list.match(sender for each in hand_ins for sender in each.senders)
        # A retired hand-in must not prevent a match for another sender with the same name.
        active = (each for each in hand_ins if each.bot_id not in withdrawn)
        matched |= class_list.match(sender for each in active for sender in each.senders)
        found |= {each.key: {sender: matched[sender] for sender in each.senders} for each in hand_ins}
    return found


def claims(records: ClassRecords, class_list: ClassList) -> list[Claim]:
    senders = match_senders(records, class_list)
    hand_ins = {each.key: each for each in records.hand_ins}
    teams = _teams(class_list)
    authors = {name_key(class_list.author(row)): row for row in range(len(class_list.people))}
    found = []
    for bot in records.bots:
        sent = [hand_ins[key] for key in sorted(bot.hand_ins) if key in hand_ins]
        for hand_in in sent:
            found += [
                Claim(bot, sender, hand_in.taken_at, who) for sender, who in senders[hand_in.key].items()
            ]
        taken_at = max((each.taken_at for each in sent), default=bot.submissions[-1].submitted_at)
        if bot.team in teams:
            found.append(Claim(bot, Sender(), taken_at, Found(teams[bot.team])))
        elif not (sent or bot.is_anonymous):
            sender, row = sender_of(bot.name, bot.author), authors.get(name_key(bot.author))
            who = class_list.match([sender])[sender] if row is None else Found(class_list.team_of(row))
            found.append(Claim(bot, sender, taken_at, who))
    return found


def _teams(class_list: ClassList) -> dict[str, tuple[int, ...]]:
    people = enumerate(class_list.people)
    return {team_key(person.team): class_list.team_of(row) for row, person in people if person.team}


def sender_of(name: str, author: str) -> Sender:
    """Return the sender of a bot that was uploaded or submitted alone, outside a download."""
    if author:
        # When two people have the same name, the author on each one's token ends with their id in brackets.
        return Sender((author,), (author, *re.findall(r" \((.+)\)$", author)))
    return Sender((name,), (name, *re.findall(r"\d{4,}", name)))


def owners(
    records: ClassRecords, deadline: datetime | None = None, since: datetime | None = None
) -> tuple[list[Owned], list[Claim]]:
    """Return each person on the class list with their bot, and the claims that match nobody.

    If there is no class list, the first result has one item for each bot.
    """
    class_list = ClassList(records.people)
    every = [claim for claim in claims(records, class_list) if not claim.bot.is_displaced]
    if not class_list.people:
        return _by_bot(records, every), []
    own, suspected = defaultdict(list), set[int]()
    for claim in every:
        for row in claim.found.people:
            # A team's bot stays with the team when the member who sent it leaves.
            if claim.bot.team in ("", team_key(class_list.people[row].team)):
                own[row].append(claim)
        suspected.update(claim.found.suspects)

    def best(found: list[Claim]) -> list[Listing]:
        """Return the best claimed bots. Work that can be graded comes first, then the latest download."""

        def standing(claim: Claim) -> tuple[bool, bool, str]:
            return not claim.bot.is_retired, claim.bot.current(deadline, since) is not None, claim.taken_at

        highest = max(map(standing, found), default=None)
        return list({claim.bot.id: claim.bot for claim in found if standing(claim) == highest}.values())

    result = []
    for row, person in enumerate(class_list.people):
        team = class_list.team_of(row)
        bots = best([claim for member in team for claim in own[member]])
        if len(bots) > 1:
            bots = best(own[row]) or bots
        doubt = ""
        if len(bots) > 1:
            doubt = f"{len(bots)} different hand-ins could count: {', '.join(each.name for each in bots)}"
            doubt += ". Retire all but one"
        elif not bots and suspected.intersection(team):
            doubt = "a hand-in that did not match the class list may be theirs"
        result.append(Owned(person, bots[0] if len(bots) == 1 else None, doubt))
    return result, [claim for claim in every if not (claim.found.people or claim.bot.is_retired)]


def _by_bot(records: ClassRecords, every: list[Claim]) -> list[Owned]:
    senders = defaultdict(list)
    for claim in every:
        senders[claim.bot.id].append(claim.sender)
    result = []
    for bot in (each for each in records.bots if not each.is_displaced):
        ids = dict.fromkeys(each.id for each in senders[bot.id] if each.id != each.name)
        names = dict.fromkeys(each.name or each.id for each in senders[bot.id])
        result.append(Owned(Person(", ".join(ids), ", ".join(names)), bot))
    return sorted(result, key=lambda each: name_key(each.person.name))
