"""Finding the people whom a teacher means by an id or a name."""

from collections.abc import Sequence

from arena.base.errors import BadInput
from arena.base.text import listed, one_line, quoted
from arena.bots.names import name_key
from arena.store import people, roster
from arena.store.home import Home
from arena.submissions.owners.claims import Owned, owners
from arena.submissions.owners.matching import ClassList, team_key


def find_owners(everyone: Sequence[Owned], given: str) -> list[Owned]:
    """Return the people who have this id or name, or else this team, or else this bot."""
    text = given.strip()
    return (
        [everyone[row] for row in ClassList([each.person for each in everyone]).called(text)]
        or _in_team(everyone, text)
        or [each for each in everyone if each.bot and name_key(each.bot.name) == name_key(text)]
    )


def _in_team(everyone: Sequence[Owned], name: str) -> list[Owned]:
    return [each for each in everyone if each.person.team and team_key(each.person.team) == team_key(name)]


def require_owners(everyone: Sequence[Owned], given: str) -> list[Owned]:
    """Return what `find_owners` does. Raises BadInput unless that is one person, or people with one bot."""
    found = find_owners(everyone, given)
    if not found:
        # A nearby id is another student's, so none is suggested.
        raise BadInput(
            f"nobody in the class has the id or the team {quoted(given)}. "
            "Look it up in `arena grades`, or remove it if they have left."
        )
    if (team := _in_team(everyone, given)) and found[0] not in team:
        raise BadInput(
            f"{quoted(given)} is both a person and a team. Give the name of the person, or of a member."
        )
    if len({each.bot.id if each.bot else each.person.team or each.person.id for each in found}) > 1:
        ids = listed((one_line(each.person.id) for each in found), "or")
        raise BadInput(f"{quoted(given)} could be several people. Give the id: {ids}.")
    return found


def bot_name_for(home: Home, given: str) -> str:
    """Return the name of the bot whose owner has the id `given`. Anything else is returned unchanged."""
    name, at, version = given.strip().partition("@")
    everyone = people.class_list(home)
    rows = ClassList(everyone).with_id(name)
    if len(rows) != 1 or roster.find(home, name):
        return given
    bot = owners(people.records(home))[0][rows[0]].bot
    return f"{bot.name}{at}{version}" if bot else given
