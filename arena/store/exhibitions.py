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
        taken = {name_key(each.name) for each in tournaments.every(home)}
        name = next(name for n in count(1) if name_key(name := f"{stem[: NAME_LIMIT - 8]}-{n}") not in taken)
        tournament = tournaments.create(
            home, name, RoundRobin(), "exhibition", secrets.token_bytes(32), seed_is_chosen=False
        )
        tournaments.add_sandbox(home, tournament, sandbox)
        divisions = {match.division.name: match.division for match in matches}
        tournaments.set_divisions(home, tournament, [DivisionPlan(terms, 0) for terms in divisions.values()])
        division_ids = {each.terms.name: each.id for each in tournaments.divisions(home, tournament)}
        bots = {bot.name: bot for match in matches for bot in match.bots}
        ids = dict(zip(bots, tournaments.set_entrants(home, tournament, list(bots.values())), strict=True))
        match_ids = []
        for match in matches:
            division_id, by_seat = division_ids[match.division.name], [ids[bot.name] for bot in match.bots]
            if not tables.of_division(home, division_id):
                tables.add(home, division_id, {tuple(sorted(by_seat)): 0})
            (table,) = tables.of_division(home, division_id)
            packed = pack(table.played, [table.entrants.index(each) for each in by_seat], match.record)
            match_ids.append(recording.add_exhibition_match(home, table, match.deal, packed))
        return name, match_ids
