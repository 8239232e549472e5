"""Practice matches for feedback notes. They use other deals, because the tournament will reuse its own."""

from collections.abc import Sequence

from arena.base.text import counted
from arena.games.keys import derive
from arena.model.match import Match
from arena.model.parts import Entrant, StoredDivision, Table
from arena.model.tournament import Tournament
from arena.store.home import Home
from arena.submissions.lookup import entered
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool
from arena.workers.tasks import TICK_SECONDS, Leg, LegResult

_DEALS = 4
_SECONDS = 5.0


def play_on_other_deals(
    home: Home,
    tournament: Tournament,
    tables: Sequence[tuple[StoredDivision, Table]],
    listener: Listener,
) -> dict[int, list[Match]]:
    """Play a few matches at each of these tables, and return them by the table's id. They are not stored."""
    seated = {
        table.id: [tournament.entrants[entrant_id] for entrant_id in table.entrants] for _, table in tables
    }
    bots = {entrant.id: entered(home, entrant) for entrants in seated.values() for entrant in entrants}
    waiting: list[Leg] = []
    for division, table in tables:
        deals = [
            (number, derive(tournament.seed, f"feedback/{table.id}/{number}")) for number in range(_DEALS)
        ]
        practice = Leg(
            table_id=table.id,
            rotation=0,
            deals=deals,
            division=division.terms,
            bots=tuple(bots[entrant_id] for entrant_id in table.entrants),
            seconds=_SECONDS,
            max_forfeits=1,
            # Each table has deals of its own, so one process of an opponent can play them all.
            play_on=[index for index, entrant in enumerate(seated[table.id]) if entrant.is_opponent],
        )
        waiting.append(practice)
    played: dict[int, list[Match]] = {}
    in_play = 0
    with open_pool(home, RunOptions(), list(bots.values()), listener) as pool:
        while waiting or in_play:
            listener.progress(
                len(played), len(tables), f"playing at {counted(len(tables), 'table')} on other cards"
            )
            while waiting and pool.room() > 0:
                pool.submit(waiting.pop())
                in_play += 1
            for leg, result in pool.collect(TICK_SECONDS):
                in_play -= 1
                if isinstance(leg, Leg) and isinstance(result, LegResult):
                    played[leg.table_id] = _matches(tournament, leg, result, seated[leg.table_id])
    return played


def _matches(tournament: Tournament, leg: Leg, result: LegResult, table: list[Entrant]) -> list[Match]:
    deals = dict(leg.deals)
    return [
        Match(
            id=0,
            tournament=tournament,
            division=leg.division,
            table_id=leg.table_id,
            deal_number=played.deal_number,
            rotation=leg.rotation,
            entrants=[table[index] for index in played.seating],
            record=played.bare_record(),
            own_deal=deals[played.deal_number],
            table=table,
        )
        for played in result.matches
    ]
