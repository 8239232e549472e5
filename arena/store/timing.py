"""Each entrant's times in each division."""

from collections.abc import Sequence

import msgspec

from arena.match.times import Times
from arena.store.damage import unreadable_as
from arena.store.home import Home


def of_entrant(home: Home, division_id: int, entrant_id: int) -> Times:
    query = "SELECT times FROM times WHERE division_id = ? AND entrant_id = ?"
    row = home.db.execute(query, (division_id, entrant_id)).fetchone()
    with unreadable_as(home.path, "an entrant's times"):
        return msgspec.json.decode(row[0], type=Times) if row else Times()


def add(home: Home, division_id: int, entrants: Sequence[int], times: Sequence[Times]) -> None:
    for entrant_id, new in zip(entrants, times, strict=False):
        total = msgspec.json.encode(of_entrant(home, division_id, entrant_id) + new).decode()
        home.db.execute("REPLACE INTO times VALUES (?, ?, ?)", (division_id, entrant_id, total))
