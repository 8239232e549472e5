"""A match, or a decision, as one line of JSON."""

import json
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType

from arena.games import Event, Rules
from arena.games.game import Scores
from arena.match.record import Fault, Note
from arena.match.retell import choices_of, events_of
from arena.model.match import Match
from arena.protocol.wire import FaultKind
from arena.referees.moves import value_of
from arena.store import matches
from arena.store.home import Home
from arena.workers.spreading import on_all_cores

_encode = msgspec.json.Encoder().encode


def to_json(value: object) -> str:
    """Return compact JSON. All but ASCII is escaped, so that a note cannot drive the terminal."""
    line = _encode(value)
    return line.decode() if line.isascii() else json.dumps(json.loads(line), separators=(",", ":"))


class FaultJson(Struct):
    move: int
    seat: int
    kind: FaultKind
    message: str
    starting: bool


class MatchJson(Struct):
    id: int
    division: str
    game: str
    rules: Rules
    deal_number: int
    rotation: int
    bots: list[str]
    versions: list[str]
    places: list[int]
    scores: Scores | None
    reason: str | None
    moves: list[Any]
    asked: int
    notes: list[Note]
    faults: list[FaultJson]
    events: list[Event] | UnsetType = UNSET
    luck: list[float] | UnsetType | None = UNSET


def match_json(match: Match, *, events: bool = False) -> MatchJson:
    record, division = match.record, match.division
    return MatchJson(
        id=match.id,
        division=division.name,
        game=division.game,
        rules=division.rules,
        deal_number=match.deal_number,
        rotation=match.rotation,
        bots=match.names,
        versions=[entrant.version for entrant in match.entrants],
        places=record.places,
        scores=record.scores,
        reason=record.reason,
        moves=[*map(value_of, record.moves)] if division.referee else record.moves,
        asked=record.asked,
        notes=record.notes,
        faults=[_fault_json(fault) for fault in record.faults] if record.faults else [],
        events=events_of(division, match.deal, record) if events else UNSET,
    )


def _fault_json(fault: Fault) -> FaultJson:
    return FaultJson(
        move=fault.move, seat=fault.seat, kind=fault.kind, message=fault.message, starting=fault.starting
    )


def match_lines(found: Iterable[Match]) -> Iterator[str]:
    for match in found:
        yield to_json(match_json(match)) + "\n"


def batch_lines(batches: Iterable[matches.Batch], count: int) -> Iterator[str]:
    """Yield the lines of each of about `count` batches."""
    return on_all_cores(_lines_of_batch, batches, count)


def _lines_of_batch(batch: matches.Batch) -> str:
    return "".join(match_lines(batch.unpacked()))


def replayed_lines(found: Iterable[Match], count: int, *, events: bool, luck: bool) -> Iterator[str]:
    """Yield the lines of about `count` matches, with what only playing them again can tell."""
    return on_all_cores(partial(_replayed_line, events=events, luck=luck), found, count)


def _replayed_line(match: Match, *, events: bool, luck: bool) -> str:
    data = match_json(match, events=events)
    if luck:
        data.luck = _luck(match)
    return to_json(data) + "\n"


def _luck(match: Match) -> list[float] | None:
    from arena.analysis.judge import network_for
    from arena.analysis.luck import luck_of

    terms = match.division
    network = network_for(terms.game, terms.seats, terms.rules)
    if network is None:
        return None
    first = luck_of(network, terms, match.deal, match.record)
    return [first, 0.0 - first]


class _Timed(NamedTuple):
    """A match, with what the store keeps about its decisions."""

    match: Match
    metrics: dict[int, dict[str, float]]
    seconds: dict[int, list[float]]


def move_lines(
    home: Home, found: Iterable[Match], count: int, entrants: Container[int] | None
) -> Iterator[str]:
    """Yield, for each of about `count` matches, a line for each decision of these entrants, or of all."""
    timed = (
        _Timed(match, matches.metrics(home, match.id), matches.seconds(home, match.id)) for match in found
    )
    return on_all_cores(partial(_decision_lines, entrants=entrants), timed, count)


def _decision_lines(timed: _Timed, entrants: Container[int] | None) -> str:
    match = timed.match
    times = {seat: iter(seconds) for seat, seconds in timed.seconds.items()}
    lines = []
    for move, seat, _, turn, played in choices_of(match.division, match.deal, match.record):
        spent = next(times[seat], None) if seat in times else None
        entrant = match.entrants[seat]
        if entrants is not None and entrant.id not in entrants:
            continue
        decision = {
            "match": match.id,
            "game": match.division.game,
            "bot": entrant.name,
            "seat": seat,
            "index": move,
            "view": turn["view"],
            "legal": turn["legal"],
            "move": value_of(played),
            "place": match.record.places[seat],
            "metrics": timed.metrics.get(move, {}),
            "ms": None if spent is None else float(f"{1000 * spent:.3g}"),
        }
        lines.append(to_json(decision) + "\n")
    return "".join(lines)
