"""Each tournament's marking scheme and exceptions, and the answers by which its bots are compared."""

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


def answers(home: Home, tournament: TournamentInfo) -> dict[str, dict[str, str]]:
    rows = home.db.execute("SELECT key, answers FROM answers WHERE tournament_id = ?", (tournament.id,))
    with unreadable_as(home.path, "a bot's answers"):
        return {key: msgspec.json.decode(text, type=dict[str, str]) for key, text in rows}


def keep_answers(home: Home, tournament: TournamentInfo, key: str, moves: dict[str, str]) -> None:
    with home.writing():
        row = tournament.id, key, msgspec.json.encode(moves).decode()
        home.db.execute("REPLACE INTO answers VALUES (?, ?, ?)", row)
