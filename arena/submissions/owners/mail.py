"""Work that a student sent separately, outside a download."""

from arena.base.timestamps import timestamp
from arena.bots.names import name_key
from arena.store import people, roster
from arena.store.home import Home
from arena.store.people import StoredHandIn
from arena.submissions.owners.claims import sender_of
from arena.submissions.owners.grouping import Work, regroup
from arena.submissions.owners.matching import ClassList
from arena.submissions.owners.naming import Namer


def bot_for_mail(home: Home, name: str, author: str) -> tuple[str, str] | None:
    """Route a separately submitted bot to the person of the class that it is named after.

    Return the name of that person's bot and the key of a hand-in, or None if the bot is not routed.
    """
    with home.writing():
        class_list, sender = ClassList(people.class_list(home)), sender_of(name, author)
        hand_ins = people.hand_ins(home)
        if not hand_ins or roster.find(home, name) or not class_list.match([sender])[sender].people:
            return None
        key = f"mail:{name_key(author or name)}"
        if all(each.key != key for each in hand_ins):
            people.set_hand_ins(home, [*hand_ins, StoredHandIn(key, None, timestamp(), (sender,))])
        namer = Namer(home, anonymous=bool(roster.pseudonyms(home)))
        # It counts as new work, whatever its files are.
        return regroup(home, namer, {key: Work(name, "", lambda: key)}, lambda text: None)[key].name, key
