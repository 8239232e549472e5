"""Whose each submitted bot is. It is worked out anew each time, from the list as it stands."""

import re
from collections import defaultdict
from typing import NamedTuple

from arena.intake.matching import ClassList, Found
from arena.roster.names import name_key
from arena.store import people, roster
from arena.store.home import Home
from arena.store.people import Person, Sender
from arena.store.roster import Listing


class Owned(NamedTuple):
    person: Person
    bot: Listing | None
    doubt: str = ""
    """Why they have no bot, though one may be theirs."""


class Claim(NamedTuple):
    """A bot, and one who sent it."""

    bot: Listing
    sender: Sender
    taken_at: str
    found: Found


def claims(home: Home, class_list: ClassList) -> list[Claim]:
    listings = {name_key(each.name): each for each in roster.every(home)}
    by_download: dict[str, list[tuple[Listing, Sender]]] = defaultdict(list)
    for hand_in in people.hand_ins(home):
        if listing := listings.get(name_key(hand_in.bot)):
            by_download[hand_in.taken_at] += [(listing, sender) for sender in hand_in.senders]
    handed_in = {listing.name for sent in by_download.values() for listing, _ in sent}
    found = []
    for taken_at, sent in by_download.items():
        # One that has been retired stands in nobody's way.
        matched = class_list.match(sender for _, sender in sent)
        matched |= class_list.match(sender for listing, sender in sent if not listing.is_retired)
        found += [Claim(listing, sender, taken_at, matched[sender]) for listing, sender in sent]
    authors = {name_key(class_list.author(place)): place for place in range(len(class_list.people))}
    for listing in listings.values():
        if listing.name not in handed_in and not listing.is_anonymous:
            sender, place = _sender_of(listing), authors.get(name_key(listing.author))
            whose = class_list.match([sender])[sender] if place is None else Found(class_list.team_of(place))
            found.append(Claim(listing, sender, listing.submissions[-1].submitted_at, whose))
    return found


def _sender_of(listing: Listing) -> Sender:
    """Of a bot that was uploaded, or submitted by itself."""
    if listing.author:
        # A namesake's token has their id in brackets.
        return Sender((listing.author,), (listing.author, *re.findall(r" \((.+)\)$", listing.author)))
    return Sender((listing.name,), (listing.name, *re.findall(r"\d{4,}", listing.name)))


def owners(home: Home) -> tuple[list[Owned], list[Claim]]:
    """Each person on the list, or each bot if there is no list; and the claims that match nobody."""
    class_list = ClassList(people.class_list(home))
    every = claims(home, class_list)
    if not class_list.people:
        return _by_bot(home, every), []
    own, suspected = defaultdict(list), set[int]()
    for claim in every:
        for place in claim.found.people:
            own[place].append(claim)
        suspected.update(claim.found.suspects)
    result = []
    for place, person in enumerate(class_list.people):
        team = class_list.team_of(place)
        bots = _latest([claim for member in team for claim in own[member]])
        if len(bots) > 1:
            bots = _latest(own[place]) or bots
        doubt = ""
        if len(bots) > 1:
            doubt = f"{len(bots)} different hand-ins could count: {', '.join(each.name for each in bots)}"
            doubt += ". Retire all but one"
        elif not bots and suspected.intersection(team):
            doubt = "a hand-in that did not match the class list may be theirs"
        result.append(Owned(person, bots[0] if len(bots) == 1 else None, doubt))
    return result, [claim for claim in every if not claim.found.people and not claim.bot.is_retired]


def _latest(found: list[Claim]) -> list[Listing]:
    """Of those that are not retired, the bots of the latest download, and the working ones among those."""

    def standing(claim: Claim) -> tuple[bool, str, bool]:
        return not claim.bot.is_retired, claim.taken_at, claim.bot.current() is not None

    best = max(map(standing, found), default=None)
    return list({claim.bot.name: claim.bot for claim in found if standing(claim) == best}.values())


def _by_bot(home: Home, every: list[Claim]) -> list[Owned]:
    senders = defaultdict(list)
    for claim in every:
        senders[claim.bot.name].append(claim.sender)
    result = []
    for listing in roster.every(home):
        own = senders[listing.name]
        ids = dict.fromkeys(each.id for each in own if each.id != each.name)
        names = dict.fromkeys(each.name or each.id for each in own)
        result.append(Owned(Person(", ".join(ids), ", ".join(names)), listing))
    return sorted(result, key=lambda each: name_key(each.person.name))
