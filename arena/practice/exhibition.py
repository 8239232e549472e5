"""One match to be watched: a new one, or a stored match's deal played again."""

import dataclasses
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.bots.bot import Bot, Recipe, numbered
from arena.bots.names import HUMAN, name_key, name_with
from arena.build.builder import Builder
from arena.games.keys import key_from_seed
from arena.games.stepping import Watcher
from arena.match.leg import job_in, seated
from arena.match.record import Division
from arena.match.referee import Player, play_match
from arena.model.match import Match
from arena.process.job import Job
from arena.process.program import Stage
from arena.store import matches
from arena.store.exhibitions import ExhibitionMatch, store_exhibition
from arena.store.home import Home
from arena.store.roster import has_strangers
from arena.submissions.lookup import entered, find_bot_or_entrant, split_arguments
from arena.tournament.file import read_limits
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder

# What the store holds for a person at the keyboard.
_PERSON = Bot(HUMAN, "", "", Recipe(()))


class Person(NamedTuple):
    """Who takes the seat that is named "human"."""

    player: Player
    watcher: Callable[[Sequence[str], int], Watcher]
    """Makes the watcher that tells the person the match, given the names by seat and the person's seat."""


def play(
    home: Home,
    division: Division,
    given: Sequence[str],
    options: RunOptions,
    listener: Listener,
    *,
    seed: str | None,
    person: Person,
) -> Match:
    """Play and store one match. The bots sit in the order given, and the last takes the seats left over."""
    given = [*given, *[given[-1]] * (division.seats - len(given))]
    humans = [name_key(name) for name in given].count(HUMAN)
    if humans > 1:
        raise BadInput(
            "only one seat can be human, or each would see the other's cards. Name bots for the rest."
        )
    bots = [_PERSON if name_key(name) == HUMAN else find_player(home, name) for name in given]
    deal = secrets.token_bytes(32) if seed is None else key_from_seed(seed)
    return _exhibit(home, "play", division, deal, bots, options, listener, person if humans else None)


def rerun(
    home: Home,
    match: Match,
    replaced: Mapping[int, str],
    limits: Mapping[str, int],
    options: RunOptions,
    listener: Listener,
) -> Match:
    """Play and store the match's deal again, with other bots in some seats and some limits changed."""
    for seat, entrant in enumerate(match.entrants):
        if not entrant.source_hash and seat not in replaced:
            who = "a forgotten bot" if entrant.is_forgotten else "a human"
            raise BadInput(f"{who} played seat {seat}. Put a bot there with --seat {seat} --bot BOT.")
    bots = [
        find_player(home, replaced[seat]) if seat in replaced else entered(home, entrant)
        for seat, entrant in enumerate(match.entrants)
    ]
    division = replace(match.division, limits=replace(match.division.limits, **read_limits(limits)))
    return _exhibit(home, "rerun", division, match.deal, bots, options, listener)


def find_player(home: Home, given: str) -> Bot:
    """Return the bot that `given` names. Any arguments become part of its name."""
    bot = find_bot_or_entrant(home, given)
    _, args = split_arguments(given)
    return dataclasses.replace(bot, name=name_with(bot.name, args)) if args else bot


def _exhibit(
    home: Home,
    stem: str,
    division: Division,
    deal: bytes,
    bots: Sequence[Bot],
    options: RunOptions,
    listener: Listener,
    person: Person | None = None,
) -> Match:
    bots = numbered(bots)
    division.keep_in(home.path)
    builder = open_builder(home, options, listener, strangers=has_strangers(home, bots))
    jobs = [_job(builder, bot, division) for bot in bots if bot.source_hash]
    with Stage(builder.sandbox) as stage, seated(jobs, division, stage) as programs:
        players: list[Player] = list(programs)
        watcher = None
        if person:
            seat = bots.index(_PERSON)
            players.insert(seat, person.player)
            watcher = person.watcher([bot.name for bot in bots], seat)
        record = play_match(division.load_game(), division, deal, players, watcher)
    played = ExhibitionMatch(division, deal, bots, record)
    _, (match_id,) = store_exhibition(home, stem, [played], builder.sandbox.kind)
    return matches.get(home, match_id)


def _job(builder: Builder, bot: Bot, division: Division) -> Job:
    if not bot.plays(division.game, division.seats):
        raise BadInput(
            f"{bot.name} does not play {division.game} at {division.seats} seats. "
            "See `games` and `seats` in its bot.toml."
        )
    return job_in(builder, bot, division)
