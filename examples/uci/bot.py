"""Seats a chess engine that speaks UCI, such as Stockfish, in openspiel:chess."""

import argparse
import json
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine", help="the engine's program")
parser.add_argument("--nodes", type=int, default=10_000, help="the most to search for each move")
parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="a UCI option")
arguments = parser.parse_args()

engine = subprocess.Popen([arguments.engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def tell(command: str) -> None:
    print(command, file=engine.stdin, flush=True)


def ask(command: str, answer: str) -> list[str]:
    """Send a command, and return the words of the first line that begins with `answer`."""
    tell(command)
    for line in engine.stdout or ():
        if line.startswith(answer):
            return line.split()
    sys.exit(f"the engine ended without answering {command!r}")


moves: list[str] = []
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        move_ms = message["limits"]["move_ms"]
        ask("uci", "uciok")
        for option in arguments.option:
            tell("setoption name {} value {}".format(*option.split("=", 1)))
        ask("isready", "readyok")
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "start":
        moves = []
        tell("ucinewgame")
    elif message["type"] == "turn":
        # The engine needs every move since the start, the opening's too, to see repetitions.
        moves += [event["move"] for event in message["events"] if event["event"] == "move"]
        tell(f"position startpos moves {' '.join(moves)}")
        best = ask(f"go nodes {arguments.nodes} movetime {max(1, move_ms // 2)}", "bestmove")[1]
        print(json.dumps({"id": message["id"], "move": best}), flush=True)
tell("quit")
