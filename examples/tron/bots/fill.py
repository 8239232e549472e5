"""Rides towards the largest free area, and keeps to the walls so as to fill it."""

import json
import sys

Cell = tuple[int, int]


def neighbours(cell: Cell) -> dict[str, Cell]:
    row, column = cell
    return {"N": (row - 1, column), "E": (row, column + 1), "S": (row + 1, column), "W": (row, column - 1)}


def area_from(start: Cell, free: set[Cell]) -> int:
    waiting = [start] if start in free else []
    reached = set(waiting)
    while waiting:
        new = free.intersection(neighbours(waiting.pop()).values()) - reached
        reached |= new
        waiting += new
    return len(reached)


def choose(rows: list[str], here: Cell) -> str:
    free = {
        (row, column) for row, cells in enumerate(rows) for column, cell in enumerate(cells) if cell == "."
    }

    def worth(move: str) -> tuple[int, int]:
        there = neighbours(here)[move]
        walls = sum(cell not in free for cell in neighbours(there).values())
        return area_from(there, free), walls

    return max("NESW", key=worth)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "start":
        seat = message["seat"]
    elif message["type"] == "turn":
        row, column = message["view"]["riders"][seat]
        move = choose(message["view"]["map"], (row, column))
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
