"""Matches that are stored to be replayed and are never rated: those of `play`, `check` and `rerun`."""

import secrets
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

from arena.errors import BadInput, SetupError
from arena.games.stepping import Watcher
from arena.match.leg import seated
from arena.match.record import Division, Record
from arena.match.referee import Player, play_match
from arena.process.clock import Starved
from arena.process.job import Job
from arena.process.program import Stage
from arena.roster.bot import Bot, Recipe
from arena.roster.commands import MissingProgram
from arena.roster.names import HUMAN, NAME_LIMIT, name_key
from arena.roster.workshop import BuildFailed, Workshop
from arena.store import recording, tables, tournaments
from arena.store.home import Home
from arena.store.packing import pack
from arena.store.tournaments import Demand

# What the store holds for a person at the keyboard.
PERSON = Bot(HUMAN, "", "", Recipe(()))
OVERLOADED = "the machine is too busy to time a bot fairly. Try again when it is quieter."


class Shown(NamedTuple):
    division: Division
    deal: bytes
    bots: Sequence[Bot]
    """By seat, each with a name of its own."""
    record: Record


def ready_job(workshop: Workshop, bot: Bot, division: Division) -> Job:
    """Build a bot, and give the job that runs it. Raises BadInput with the compiler's words."""
    if not bot.plays(division.game):
        raise BadInput(f"{bot.name} does not play {division.game}. Add it to `games` in its bot.toml.")
    try:
        workshop.build(bot)
        return workshop.job(bot, division.limits.memory_mb)
    except BuildFailed as error:
        raise BadInput(f"{bot.name} does not build: {error}.\n{error.output}".rstrip()) from None
    except MissingProgram as error:
        raise BadInput(f"{bot.name} cannot be started: {error}.") from None


def play_one(
    workshop: Workshop,
    division: Division,
    deal: bytes,
    bots: Sequence[Bot],
    *,
    people: Sequence[Player] = (),
    watcher: Watcher | None = None,
) -> Shown:
    """Play one match with these bots by seat. Each one without files is the next of `people`."""
    jobs = [ready_job(workshop, bot, division) for bot in bots if bot.files]
    try:
        with ExitStack() as stack:
            programs = iter(
                stack.enter_context(seated(jobs, division, stack.enter_context(Stage(workshop.sandbox))))
            )
            waiting = iter(people)
            players = [next(programs) if bot.files else next(waiting) for bot in bots]
            record = play_match(division.load_game(), division, deal, players, watcher)
    except Starved:
        raise SetupError(OVERLOADED) from None
    return Shown(division, deal, bots, record)


def store_exhibition(home: Home, stem: str, matches: Sequence[Shown], sandbox: str) -> tuple[str, list[int]]:
    """Store matches under the first free name of `stem`-1, `stem`-2 and so on. Return it, and their ids."""
    with home.writing():
        taken = {name_key(each.name) for each in tournaments.every(home)}
        name = next(name for n in count(1) if name_key(name := f"{stem[: NAME_LIMIT - 8]}-{n}") not in taken)
        tournament = tournaments.create(
            home, name, "exhibition", secrets.token_bytes(32), seed_is_chosen=False
        )
        tournaments.add_sandbox(home, tournament, sandbox)
        divisions = {match.division.name: match.division for match in matches}
        tournaments.set_divisions(home, tournament, [Demand(terms, 0) for terms in divisions.values()])
        division_ids = {each.terms.name: each.id for each in tournaments.divisions(home, tournament)}
        bots = {bot.name: bot for match in matches for bot in match.bots}
        ids = dict(
            zip(bots, tournaments.set_entrants(home, tournament, list(bots.values()), {}), strict=True)
        )
        match_ids = []
        for match in matches:
            division_id, by_seat = division_ids[match.division.name], [ids[bot.name] for bot in match.bots]
            if not tables.of_division(home, division_id):
                tables.add(home, division_id, [sorted(by_seat)])
            (table,) = tables.of_division(home, division_id)
            packed = pack(table.played, [table.entrants.index(each) for each in by_seat], match.record)
            match_ids.append(recording.add_exhibition_match(home, table, match.deal, packed))
        return name, match_ids
