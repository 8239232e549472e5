"""Each tournament's marking scheme and exceptions."""

import msgspec

from arena.model.grading import Grading
from arena.model.tournament import TournamentInfo
from arena.store.damage import unreadable_as
from arena.store.home import Home


def of_tournament(home: Home, tournament: TournamentInfo) -> Grading:
    row = home.db.execute("SELECT grading FROM gradings WHERE tournament_id = ?", (tournament.id,)).fetchone()
    with unreadable_as(home.path, f"the marking scheme of {tournament.name}"):
        return msgspec.json.decode(row[0], type=Grading) if row else Grading()


def keep(home: Home, tournament: TournamentInfo, grading: Grading) -> None:
    if grading != of_tournament(home, tournament):
        with home.writing():
            stored = msgspec.json.encode(grading).decode()
            home.db.execute("REPLACE INTO gradings VALUES (?, ?)", (tournament.id, stored))
