"""Naming a class's bots, after their owners or with pseudonyms."""

import secrets
from collections.abc import Callable

from arena.base.errors import BadInput
from arena.base.text import some_of
from arena.bots.names import RESERVED, free_name, name_key, tidy_name
from arena.store import people, roster, tournaments
from arena.store.home import Home


def is_anonymous(home: Home) -> bool:
    return people.naming(home) == "anonymous"


def decide_naming(home: Home, asked: bool | None, *, is_class: bool, note: Callable[[str], None]) -> None:
    """Store whether the class is anonymous, and if so disguise the bots that it has.

    `asked` is what --anonymous or --named says. `is_class` says whether a class list or a course site's
    download has come.
    """
    if asked is False:
        if any(bot.is_anonymous for bot in roster.every(home)):
            raise BadInput("this home's class is anonymous. Leave out --named, or use another --home.")
        people.set_naming(home, "named")
    elif asked or (is_class and not people.naming(home)):
        people.set_naming(home, "anonymous")
        if not asked:
            note("The class is anonymous, so that no page names a student. --named would keep their names.")
    # This cannot wait for the list: a bot whose versions all go to a team is gone by then.
    disguise(home, note)


class Namer:
    """Gives names that no other bot has."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._is_anonymous = is_anonymous(home)
        self._taken = {*RESERVED, *roster.name_keys(home)}

    def new_name(self, label: str) -> str:
        name = self._pseudonym() if self._is_anonymous else free_name(tidy_name(label), self._taken)
        self._taken.add(name_key(name))
        return name

    def _pseudonym(self) -> str:
        """Return a new pseudonym. It is random, so that it cannot be worked out from facts about a person."""
        while True:
            # Without vowels or digits, it spells no name and holds no id.
            name = "bot-" + "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(6))
            if name not in self._taken:
                return name

    def sign(self, bot_id: int, name: str, author: str) -> None:
        """Give a bot that `new_name` named its author, unless the class is anonymous."""
        if self._is_anonymous:
            roster.make_anonymous(self._home, bot_id, name)
        elif author:
            roster.set_author(self._home, name, author)


def disguise(home: Home, note: Callable[[str], None]) -> None:
    """In an anonymous class, take the author from each bot that has one, and give it a pseudonym.

    An upload keeps the name that its author chose. Tournaments that name any of them become private.
    """
    named = [bot for bot in roster.every(home) if bot.is_handed_in and not bot.is_anonymous]
    if not (named and is_anonymous(home)):
        return
    namer = Namer(home)
    for bot in named:
        is_uploaded = any(submission.file_name for submission in bot.submissions)
        roster.make_anonymous(home, bot.id, bot.name if is_uploaded else namer.new_name(bot.name))
    ids = {bot.id for bot in named}
    showing = []
    for tournament in tournaments.every(home):
        entrants = tournaments.entrants(home, tournament).values()
        if tournament.is_rated and any(entrant.bot_id in ids for entrant in entrants):
            tournaments.make_private(home, tournament)
            showing.append(tournament.name)
    if showing:
        note(
            f"These bots have played under their own names in {some_of(showing)}, so that is now private. "
            "To publish the class, run it under a new --name."
        )
