"""Chooses with the game's evaluator.

It deals the cards that it cannot see in many ways that agree with what it has seen, and takes the move that
leaves it the best chance on average. Where no evaluator fits, it is `search`, whose bot.py the arena puts
beside this file as search.py.
"""

import argparse
import json
import sys

import search

from arena.analysis.judge import move_chances, network_for
from arena.analysis.network import Network
from arena.games import Message, Move, View

SAMPLES = 48


class Bot(search.Bot):
    def __init__(self, samples: int = SAMPLES) -> None:
        super().__init__()
        self.samples = samples
        self.network: Network | None = None

    def answer(self, message: Message) -> Message | None:
        if message["type"] == "hello" and message["game"] in search.STRATEGIES:
            self.network = network_for(message["game"], message["seats"], message["rules"])
        return super().answer(message)

    def choose(self, legal: list[Move], view: View) -> Move:
        if self.network is None:
            return super().choose(legal, view)
        chances = move_chances(self.network, self.observer, legal, self.samples, self.rng)
        return legal[chances.index(max(chances))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Chooses with the game's evaluator.")
    parser.add_argument("--samples", type=int, default=SAMPLES, metavar="N", help="for each decision")
    samples = parser.parse_args().samples
    if samples < 1:
        parser.error("--samples must be at least 1")
    bot = Bot(samples)
    for line in sys.stdin:
        if reply := bot.answer(json.loads(line)):
            print(json.dumps(reply), flush=True)
