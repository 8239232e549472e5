"""Telling which stored entrant a bot is, however it is written this time."""

from collections import defaultdict
from collections.abc import Callable

from arena.bots.bot import Bot
from arena.bots.names import name_key, name_with, name_with_version, without_number
from arena.model.parts import Entrant
from arena.model.tournament import Tournament
from arena.tournament.plan import Lineup


def stored_keys(earlier: Tournament, lineup: Lineup) -> dict[str, str]:
    """Return, by the name of each bot that has entered before, the key of its entrant."""
    unclaimed: dict[str, list[Entrant]] = defaultdict(list)
    for entrant in earlier.entrants.values():
        unclaimed[entrant.version].append(entrant)
    keys: dict[str, str] = {}

    def claim(is_same: Callable[[Bot, Entrant], bool]) -> None:
        for bot in lineup.bots:
            if bot.name in keys:
                continue
            for entrant in unclaimed[bot.version]:
                if is_same(bot, entrant):
                    keys[bot.name] = entrant.key
                    unclaimed[bot.version].remove(entrant)
                    break

    def may_be(bot: Bot, entrant: Entrant) -> bool:
        has_same_role = entrant.is_opponent == (bot.name in lineup.opponents)
        is_another = None not in (bot.submitted_id, entrant.bot_id) and bot.submitted_id != entrant.bot_id
        return has_same_role and not (bot.is_named or is_another or entrant.is_forgotten)

    claim(lambda bot, entrant: name_key(bot.name) == entrant.key)
    claim(lambda bot, entrant: name_key(bot.name) == name_key(entrant.name))
    claim(lambda bot, entrant: may_be(bot, entrant) and _differs_by_a_suffix(bot, entrant))
    # Where everyone enters, equal files prove nothing: a student may have handed in the teacher's own bot.
    if lineup.admits == earlier.admits == "listed":
        claim(lambda bot, entrant: may_be(bot, entrant) and _is_path_and_submission(bot, entrant))
    return keys


def _differs_by_a_suffix(bot: Bot, entrant: Entrant) -> bool:
    """Return whether one name is the other with the version, its number or the arguments added."""

    def forms(name: str) -> set[str]:
        return {name_key(name_with_version(name, bot.version)), name_key(name_with(name, bot.args))}

    stored = entrant.names
    if name_key(without_number(bot.name)) in map(without_number, stored):
        return True
    if not stored.isdisjoint(forms(bot.name)):
        return True
    return any(name_key(bot.name) in forms(name) for name in stored)


def _is_path_and_submission(bot: Bot, entrant: Entrant) -> bool:
    """Return whether one of the two was given by path, and the other was submitted."""
    if bot.built_in or entrant.built_in:
        return False
    return (bot.submitted_id is None) != (entrant.bot_id is None)
