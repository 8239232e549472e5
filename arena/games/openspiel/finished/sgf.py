"""A match of Go in the Smart Game Format, version 4."""

from string import ascii_lowercase

from arena.base.text import one_line
from arena.games.game import Played

_COLOURS = "BW"


def sgf(played: Played) -> str:
    size = int(played.rules["board_size"])
    properties = {
        "FF": "4",
        "GM": "1",
        "CA": "UTF-8",
        "SZ": str(size),
        "KM": f"{played.rules['komi']:g}",
        "RU": "Chinese",
        "EV": played.tournament,
        "DT": played.date,
        "PB": played.names[0],
        "PW": played.names[1],
        "RE": _result(played),
    }
    nodes = ["".join(f"{name}[{_escaped(value)}]" for name, value in properties.items())]
    for event in played.events:
        if event["event"] == "move":
            nodes.append(f"{_COLOURS[event['seat']]}[{_point(event['action'], size)}]")
        elif event["event"] == "opening_over":
            nodes[-1] += "C[the random opening is over]"
    return "(;" + "\n;".join(nodes) + ")\n"


def _point(action: int, size: int) -> str:
    """Return a column and a row, or "" for a pass."""
    # OpenSpiel counts the rows from the bottom, and SGF from the top.
    row, column = divmod(action, size)
    return "" if row == size else ascii_lowercase[column] + ascii_lowercase[size - 1 - row]


def _result(played: Played) -> str:
    if played.places[0] == played.places[1]:
        return "Void" if played.faults else "0"
    winner = played.places.index(1)
    if played.faults:
        margin = "T" if played.faults[1 - winner] == "timeout" else "F"
    else:
        black, white = (score or 0 for score in played.scores or ())
        margin = f"{abs(black - white):g}"
    return f"{_COLOURS[winner]}+{margin}"


def _escaped(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace("]", "\\]")
