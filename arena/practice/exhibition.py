"""One match to be watched: a new one, or a stored match's deal played again and compared with it."""

import dataclasses
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.bots.bot import Bot, Recipe, numbered
from arena.bots.names import HUMAN, name_key, name_with
from arena.build.builder import Builder
from arena.games import Event, Move, State
from arena.games.keys import key_from_seed
from arena.games.stepping import Watcher
from arena.match.leg import job_in, seated
from arena.match.record import Division, Record
from arena.match.referee import Player, play_match
from arena.match.retell import check_record
from arena.model.match import Match
from arena.process.job import Job
from arena.process.program import Stage
from arena.referees.moves import move_words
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


def first_difference(before: Match, after: Record, names: Sequence[str]) -> str:
    """Return a sentence about the first move that differs. `names` are the names in `after`, by seat."""
    movers: list[int] = []
    steps: list[int] = []

    def watch(seat: int | None, move: Move | None, events: Sequence[Event], state: State) -> None:
        if seat is not None and move is not None:
            movers.append(seat)
        for event in events if before.division.referee else ():
            if event["event"] == "move":
                movers.append(event["seat"])
                steps.append(event["step"])

    check_record(before.division, before.deal, before.record, watch)
    old = before.record
    for index in range(max(len(old.moves), len(after.moves)) + 1):
        old_faults, new_faults = _faults_at(old, index), _faults_at(after, index)
        if old.moves[index : index + 1] == after.moves[index : index + 1] and old_faults == new_faults:
            continue
        faulty = [*old_faults, *new_faults]
        is_by_fault = faulty and (old_faults != new_faults or index >= len(movers))
        seat = faulty[0] if is_by_fault else movers[min(index, len(movers) - 1)]
        step = f", in step {steps[index]}," if index < len(steps) else ""
        return (
            f"Move {index}{step} is the first that differs: {names[seat]} in seat {seat} "
            f"{_what_it_did(after, index, seat)}, where {before.entrants[seat].name} in match {before.id} "
            f"{_what_it_did(old, index, seat)}."
        )
    return f"No move differs: all {len(old.moves)} are the same."


def _faults_at(record: Record, index: int) -> dict[int, str]:
    """Return the kind of each fault at this move, by seat."""
    return {fault.seat: fault.kind for fault in record.faults if fault.move == index}


def _what_it_did(record: Record, index: int, seat: int) -> str:
    faults = _faults_at(record, index)
    if seat in faults:
        return f"forfeited ({faults[seat]})"
    if index < len(record.moves):
        return f"played {move_words(record.moves[index])}"
    return "made no move"
