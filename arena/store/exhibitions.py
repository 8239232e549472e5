"""Matches that are stored to be replayed and are never rated: those of `play`, `check` and `rerun`."""

import secrets
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from arena.bots.bot import Bot
from arena.bots.names import NAME_LIMIT, name_key, tidy_name
from arena.formats.round_robin import RoundRobin
from arena.match.record import Division, Record
from arena.model.parts import DivisionPlan
from arena.store import recording, tables, tournaments
from arena.store.home import Home
from arena.store.packing import pack


class ExhibitionMatch(NamedTuple):
    division: Division
    deal: bytes
    bots: Sequence[Bot]
    """The bots by seat. No two have the same name."""
    record: Record


def store_exhibition(
    home: Home, stem: str, matches: Sequence[ExhibitionMatch], sandbox: str
) -> tuple[str, list[int]]:
    """Store matches under the first free name of `stem`-1, `stem`-2 and so on. Return it, and their ids."""
    stem = tidy_name(stem)
    with home.writing():
        name = _free_name(home, stem)
        tournament = tournaments.create(
            home, name, RoundRobin(), "exhibition", secrets.token_bytes(32), seed_is_chosen=False
        )
        tournaments.add_sandbox(home, tournament, sandbox)
        divisions = {match.division.name: match.division for match in matches}
        tournaments.set_divisions(home, tournament, [DivisionPlan(terms, 0) for terms in divisions.values()])
        division_ids = {
            division.terms.name: division.id for division in tournaments.divisions(home, tournament)
        }
        bots = {bot.name: bot for match in matches for bot in match.bots}
        ids = dict(zip(bots, tournaments.set_entrants(home, tournament, list(bots.values())), strict=True))
        match_ids = []
        for match in matches:
            division_id = division_ids[match.division.name]
            by_seat = [ids[bot.name] for bot in match.bots]
            if not tables.of_division(home, division_id):
                tables.add(home, division_id, {tuple(sorted(by_seat)): 0})
            (table,) = tables.of_division(home, division_id)
            seating = [table.entrants.index(entrant) for entrant in by_seat]
            packed = pack(table.played, seating, match.record)
            match_ids.append(recording.add_exhibition_match(home, table, match.deal, packed))
        return name, match_ids


def _free_name(home: Home, stem: str) -> str:
    taken = {name_key(tournament.name) for tournament in tournaments.every(home)}
    names = (f"{stem[: NAME_LIMIT - 8]}-{number}" for number in count(1))
    return next(name for name in names if name_key(name) not in taken)
