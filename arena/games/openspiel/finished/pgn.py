"""A match of chess in Portable Game Notation."""

import textwrap

from arena.base.text import one_line
from arena.games.game import Played

_BLACK, _WHITE = 0, 1


def pgn(played: Played) -> str:
    result = _result(played)
    tags = {
        "Event": played.tournament,
        "Site": "?",
        "Date": played.date.replace("-", "."),
        "Round": "-",
        "White": played.names[_WHITE],
        "Black": played.names[_BLACK],
        "Result": result,
        "Termination": _termination(played),
    }
    header = "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
    moves = " ".join([*_moves_and_comments(played), result])
    return f"{header}\n{textwrap.fill(moves, 79, break_on_hyphens=False)}\n\n"


def _moves_and_comments(played: Played) -> list[str]:
    tokens: list[str] = []
    number = 0
    for event in played.events:
        match event:
            case {"event": "move", "seat": seat, "san": san}:
                if seat == _WHITE:
                    number += 1
                    tokens.append(f"{number}.")
                elif tokens[-1].endswith("}"):
                    tokens.append(f"{number}...")
                tokens.append(san)
            case {"event": "opening_over"}:
                tokens.append("{the random opening is over}")
            case {"event": "forfeit", "seat": seat}:
                side = "white" if seat == _WHITE else "black"
                tokens.append(f"{{{side} forfeits: {played.faults[seat]}}}")
    if played.reason:
        tokens.append(f"{{{played.reason}}}")
    return tokens


def _result(played: Played) -> str:
    if played.places[_WHITE] != played.places[_BLACK]:
        return "1-0" if played.places[_WHITE] == 1 else "0-1"
    # If neither bot could start, there was no game.
    return "*" if played.faults else "1/2-1/2"


def _termination(played: Played) -> str:
    if not played.faults:
        return "normal"
    kind = next(iter(played.faults.values()))
    return {"timeout": "time forfeit", "crash": "abandoned"}.get(kind, "rules infraction")


def _escaped(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"')
