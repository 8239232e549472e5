"""What a class's records hold of one person, and what is left of them without that person."""

from typing import NamedTuple

from arena.errors import BadInput
from arena.intake.matching import ClassList
from arena.intake.owners import claims, owners
from arena.roster.names import folded, name_key
from arena.store import people
from arena.store.home import Home
from arena.store.people import Person, Sender, StoredHandIn
from arena.text import listed, one_line, quoted


class Leaving(NamedTuple):
    names: set[str]
    """What they are called, as an author and on the list."""
    bots: set[str]
    """Those that are theirs alone."""
    shared: set[str]
    """Those that others are graded by too."""
    doubtful: set[str]
    """Those that did not match the class list, and may be theirs."""
    is_listed: bool
    class_list: list[Person]
    """Without them."""


def leaving(home: Home, given: str) -> Leaving:
    """For a name or an id on the class list or in a download, or for a team's name."""
    class_list = ClassList(people.class_list(home))
    every = range(len(class_list.people))
    places = class_list.called(given.strip())
    if len(places) > 1:
        ids = listed((one_line(class_list.people[place].id) for place in places), "or")
        raise BadInput(
            f"{len(places)} people on the class list are called {quoted(given)}. Give the id: {ids}."
        )
    places = places or [place for place in every if name_key(class_list.author(place)) == name_key(given)]
    found, going = claims(home, class_list), [class_list.people[place] for place in places]
    if places:
        team = set(class_list.team_of(places[0]))
        theirs = [claim for claim in found if team.intersection(claim.found.people)]
        is_alone = team.issubset(places)
    else:
        theirs = [claim for claim in found if _is_called(claim.sender, given) and not claim.found.people]
        ids_sent = sorted({claim.sender.id for claim in theirs if claim.sender.id != claim.sender.name})
        if len(ids_sent) > 1:
            raise BadInput(
                f"several hand-ins are from {quoted(given)}. Give the id: {listed(ids_sent, 'or')}."
            )
        is_alone = True
    bots = {claim.bot.name for claim in theirs}
    shared = {claim.bot.name for claim in found if claim not in theirs} & bots
    if not is_alone:
        # What they alone sent, and the team is not graded by, goes with them.
        graded = {each.bot.name for each in owners(home)[0] if each.bot and each.person not in going}
        shared = graded | {claim.bot.name for claim in theirs if claim.found.people != tuple(places)}
        shared &= bots
    doubtful = {claim.bot.name for claim in found if set(claim.found.suspects).intersection(places)}
    names = {class_list.people[place].name for place in places}
    if places and is_alone:
        names.add(class_list.author(places[0]))
    staying = [class_list.people[place] for place in every if place not in places]
    return Leaving(names - {""}, bots - shared, shared, doubtful - bots, bool(places), staying)


def _is_called(sender: Sender, given: str) -> bool:
    return bool(folded(given)) and folded(given) in map(folded, (sender.name, sender.id))


def leave(home: Home, given: str, who: Leaving, gone: set[str]) -> None:
    """Drop their row, and their part in each hand-in. `gone` has the names of the bots that go with them."""
    before = ClassList(people.class_list(home))
    kept: list[StoredHandIn] = []
    for hand_in in people.hand_ins(home):
        if hand_in.bot in who.shared - gone:
            kept.append(_without(hand_in, given, before, who.class_list, number=len(kept)))
        elif hand_in.bot not in gone:
            kept.append(hand_in)
    people.set_hand_ins(home, kept)
    people.set_class_list(home, who.class_list)


def _without(
    hand_in: StoredHandIn, given: str, before: ClassList, staying: list[Person], number: int
) -> StoredHandIn:
    """Those who stay become its senders. Its key may hold an id, so it gets another."""
    senders = []
    for sender, found in before.match(hand_in.senders).items():
        members = [before.people[each] for place in found.people for each in before.team_of(place)]
        senders += [Sender((each.name,), (each.id,)) for each in members if each in staying]
        if not (members or _is_called(sender, given)):
            senders.append(sender)
    key = f"kept:{hand_in.bot}:{number}"
    entered_as = hand_in.entered_as if hand_in.entered_as.startswith("team:") else key
    return hand_in._replace(key=key, entered_as=entered_as, senders=tuple(dict.fromkeys(senders)))
