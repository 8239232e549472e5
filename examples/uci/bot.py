"""Seats a chess engine that speaks UCI, such as Stockfish, in openspiel:chess.

Lines stay bytes. That is quicker, and an engine's name or its author's may be in any encoding.
"""

import argparse
import json
import os
import re
import subprocess
import sys

# Reading all of a turn as JSON takes longer than a quick engine's move, so three things are picked out of it.
TURN_ID = re.compile(rb'"id": *(\d+)')
FEN = re.compile(rb'"observation": *"([^"]* (\d+) \d+)"')
MOVE = re.compile(rb'"move": *"(\w+)"')

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("engine", help="the engine's program")
parser.add_argument("--nodes", type=int, default=10_000, help="the most to search for each move")
parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE", help="a UCI option")
arguments = parser.parse_args()

engine = subprocess.Popen([arguments.engine], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
assert engine.stdin
to_engine = engine.stdin.fileno()


def tell(commands: bytes) -> None:
    os.write(to_engine, commands + b"\n")


def ask(commands: bytes, answer: bytes) -> list[list[bytes]]:
    """Send commands, and return the words of each line up to the first that begins with `answer`."""
    tell(commands)
    lines = []
    for line in engine.stdout or ():
        words = line.split()
        lines.append(words)
        if words and words[0] == answer:
            return lines
    sys.exit(f"the engine ended without answering {commands.decode()!r}")


def set_options(introduction: list[list[bytes]]) -> None:
    """Set the options that were asked for. An engine silently passes over one that it does not have."""
    offers = [words for words in introduction if words[:2] == [b"option", b"name"] and b"type" in words]
    names = [b" ".join(words[2 : words.index(b"type")]).decode(errors="replace") for words in offers]
    by_folded_name = {name.lower(): name for name in names}
    for option in arguments.option:
        wanted, _, value = option.partition("=")
        name = by_folded_name.get(wanted.strip().lower())
        if name is None:
            sys.exit(f"the engine has no option {wanted!r}. It has: {', '.join(names) or 'none'}")
        tell(os.fsencode(f"setoption name {name}" + (f" value {value.strip()}" if value else "")))


class Match:
    """An earlier position and the moves since then, in which the engine can see repetitions."""

    def __init__(self) -> None:
        self.start = self.last_turn = b"startpos"
        self.moves: list[bytes] = []

    def position(self, turn: bytes) -> bytes:
        """Return the command for this turn. Nothing from before a capture or a pawn move can come back."""
        fen, count = FEN.findall(turn)[0]
        position, quiet_moves, new_moves = b"fen " + fen, int(count), MOVE.findall(turn)
        if quiet_moves == 0:
            self.start, self.moves = position, []
        elif quiet_moves < len(new_moves):
            self.start, self.moves = self.last_turn, new_moves
        else:
            self.moves += new_moves
        self.last_turn = position
        if not self.moves:
            return b"position " + self.start
        return b"position %s moves %s" % (self.start, b" ".join(self.moves))


match, go = Match(), b""
for line in sys.stdin.buffer:
    # Only a turn has an id.
    turn_id = TURN_ID.search(line)
    if turn_id:
        # One write wakes the engine once.
        best = ask(match.position(line) + go, b"bestmove")[-1][1]
        os.write(1, b'{"id": %s, "move": "%s"}\n' % (turn_id[1], best.lower()))
        continue
    message = json.loads(line)
    if message["type"] == "hello":
        go = b"\ngo nodes %d movetime %d" % (arguments.nodes, max(1, message["limits"]["move_ms"] // 2))
        set_options(ask(b"uci", b"uciok"))
        ask(b"isready", b"readyok")
        os.write(1, b'{"ready": true}\n')
    elif message["type"] == "start":
        match = Match()
        tell(b"ucinewgame")
tell(b"quit")
