"""Naming a class's bots, after their owners or with pseudonyms."""

import secrets
from collections.abc import Callable

from arena.base.errors import BadInput
from arena.base.text import some_of
from arena.bots.names import RESERVED, free_name, name_key, tidy_name
from arena.store import people, roster, tournaments
from arena.store.home import Home
from arena.store.roster import Listing


def should_be_anonymous(home: Home, asked: bool | None, *, is_class: bool) -> bool:
    """Return whether hand-ins get pseudonyms. `asked` is what --anonymous or --named says."""
    if roster.pseudonyms(home):
        if asked is False:
            raise BadInput("this home's class is anonymous. Leave out --named, or use another --home.")
        return True
    return is_class and not people.hand_ins(home) if asked is None else asked


class Namer:
    """Makes bots under names that no other bot has."""

    def __init__(self, home: Home, *, anonymous: bool) -> None:
        self._home = home
        self._anonymous = anonymous
        self._taken = {*RESERVED, *(name_key(bot.name) for bot in roster.with_empty(home))}

    def create(self, label: str, author: str, team: str = "") -> Listing:
        name = self._pseudonym() if self._anonymous else free_name(tidy_name(label), self._taken)
        self._taken.add(name_key(name))
        return roster.create(self._home, name, author, team=team, is_anonymous=self._anonymous)

    def disguise(self, note: Callable[[str], None]) -> None:
        """In an anonymous class, give a pseudonym to each hand-in's bot that has none.

        Rated tournaments in which these bots played under their old names become private.
        """
        named = [bot for bot in roster.every(self._home) if bot.hand_ins and not bot.is_anonymous]
        if not (self._anonymous and named):
            return
        for bot in named:
            roster.make_anonymous(self._home, bot, self._pseudonym())
        ids = {bot.id for bot in named}
        showing = [
            each
            for each in tournaments.every(self._home)
            if each.is_rated
            and any(entrant.bot_id in ids for entrant in tournaments.entrants(self._home, each).values())
        ]
        for each in showing:
            tournaments.make_private(self._home, each)
        if showing:
            note(
                "These bots have played under their own names in "
                f"{some_of([each.name for each in showing])}, so that is now private. To publish the class, "
                "run it under a new --name."
            )

    def _pseudonym(self) -> str:
        """Return a new pseudonym. It is random, so that it cannot be worked out from facts about a person."""
        while True:
            # Without vowels or digits, it spells no name and holds no id.
            name = "bot-" + "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(6))
            if name not in self._taken:
                self._taken.add(name)
                return name
