"""A match as one line of JSON."""

import json
from collections.abc import Iterator
from typing import NotRequired, TypedDict

from arena.games import Event, Move, Rules
from arena.match.retell import events_of
from arena.protocol.wire import FaultKind
from arena.store import matches
from arena.store.home import Home
from arena.store.matches import Match
from arena.store.tournaments import Tournament

# Escaping all but ASCII keeps a note from driving the terminal that the line is printed to.
to_json = json.JSONEncoder(separators=(",", ":")).encode


class NoteJson(TypedDict):
    move: int
    seat: int
    text: str


class FaultJson(TypedDict):
    move: int
    seat: int
    kind: FaultKind
    message: str
    starting: bool


class MatchJson(TypedDict):
    id: int
    division: str
    game: str
    rules: Rules
    deal_number: int
    rotation: int
    bots: list[str]
    versions: list[str]
    places: list[int]
    moves: list[Move]
    asked: int
    notes: list[NoteJson]
    faults: list[FaultJson]
    events: NotRequired[list[Event]]


def match_json(match: Match, *, events: bool = False) -> MatchJson:
    record = match.record
    data: MatchJson = {
        "id": match.id,
        "division": match.division.name,
        "game": match.division.game,
        "rules": match.division.rules,
        "deal_number": match.deal_number,
        "rotation": match.rotation,
        "bots": match.names,
        "versions": [entrant.version for entrant in match.entrants],
        "places": record.places,
        "moves": record.moves,
        "asked": record.asked,
        "notes": [{"move": note.move, "seat": note.seat, "text": note.text} for note in record.notes],
        "faults": [
            {"move": f.move, "seat": f.seat, "kind": f.kind, "message": f.message, "starting": f.starting}
            for f in record.faults
        ],
    }
    if events:
        data["events"] = events_of(match.division, match.deal, record)
    return data


def export_lines(home: Home, tournament: Tournament, *, events: bool = False) -> Iterator[str]:
    """Every match, those of older versions too. Call it inside `home.reading()` for one moment's."""
    for match in matches.of_tournament(home, tournament):
        yield to_json(match_json(match, events=events)) + "\n"
