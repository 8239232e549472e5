"""Rides to any free cell."""

import json
import random
import sys

STEPS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}


def is_free(rows: list[str], row: int, column: int) -> bool:
    return 0 <= row < len(rows) and 0 <= column < len(rows) and rows[row][column] == "."


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "start":
        seat = message["seat"]
        random.seed(message["seed"])
    elif message["type"] == "turn":
        rows = message["view"]["map"]
        row, column = message["view"]["riders"][seat]
        safe = [move for move, (down, right) in STEPS.items() if is_free(rows, row + down, column + right)]
        print(json.dumps({"id": message["id"], "move": random.choice(safe or ["N"])}), flush=True)
