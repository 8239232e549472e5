"""Does each built-in bot beat the one below it? Run as `python -m benchmarks.strength`.

Two seats and the default rules. Each deal is played in both seatings, and the interval treats a deal's two
matches as one observation. The exit code is 1 if a step's interval does not lie above one half.
"""

import argparse
import runpy
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from unittest.mock import patch

from arena.build.taking import built_in_files
from arena.games import Message, Move, get_game, simulate

Player = Callable[[Message], Move | None]

# The game, the stronger and the weaker bot, and the deals: more where the gap is small and matches are quick.
STEPS = (
    ("down-under", "greedy", "random", 1000),
    ("down-under", "careful", "greedy", 2000),
    ("down-under", "search", "careful", 500),
    ("down-under", "expert", "careful", 2000),
    ("down-under", "expert", "search", 2000),
    ("crazy-eights", "greedy", "random", 1000),
    ("crazy-eights", "careful", "greedy", 8000),
    ("crazy-eights", "search", "careful", 1000),
    ("crazy-eights", "expert", "careful", 1000),
    ("crazy-eights", "expert", "search", 1000),
)


def random_player() -> Player:
    """bots/random is one loop over standard input, so it cannot be called. A test holds this to its moves."""
    rng = Random()

    def play(message: Message) -> Move | None:
        if message["type"] == "start":
            rng.seed(message["seed"])
        return rng.choice(message["legal"]) if message["type"] == "turn" else None

    return play


def player(name: str, *arguments: int) -> Player:
    """The built-in bot's own code, without the pipes."""
    if name == "random":
        return random_player()
    with tempfile.TemporaryDirectory() as folder, patch("sys.path", [folder, *sys.path]):
        for path, place in built_in_files(name)[1].items():
            shutil.copy(place, Path(folder, path))
        bot = runpy.run_path(f"{folder}/bot.py")["Bot"](*arguments)
    return lambda message: (bot.answer(message) or {}).get("move")


def timed(play: Player, seconds: list[float]) -> Player:
    """The same player, adding each turn's CPU time to `seconds`."""

    def timed_play(message: Message) -> Move | None:
        began = time.process_time()
        move = play(message)
        if message["type"] == "turn":
            seconds.append(time.process_time() - began)
        return move

    return timed_play


def win_rate(game: str, bot: Player, rival: Player, deals: int, seed: str) -> tuple[float, float]:
    """The share of matches that `bot` wins, a tie being half, and the half-width of its 95% interval."""
    scores = []
    for number in range(deals):
        first = simulate(game, [bot, rival], seed=f"{seed}/{number}").places
        second = simulate(game, [rival, bot], seed=f"{seed}/{number}").places
        scores.append(0.5 + (first[1] - first[0] + second[0] - second[1]) / 4)
    return statistics.fmean(scores), 1.96 * statistics.stdev(scores) / deals**0.5


def compare(seed: str, scale: float) -> bool:
    print("| Game | Bot | Against | Deals | Wins | 95% interval |\n|---|---|---|--:|--:|--:|")
    clear = True
    for game, name, rival, usual in STEPS:
        deals = max(2, round(usual * scale))
        rate, margin = win_rate(game, player(name), player(rival), deals, f"{seed}/{game}/{name}")
        interval = f"{max(rate - margin, 0):.1%} to {min(rate + margin, 1):.1%}"
        print(f"| {game} | {name} | {rival} | {deals:,} | {rate:.1%} | {interval} |", flush=True)
        clear &= rate - margin > 0.5
    return clear


def clock(seed: str, scale: float) -> None:
    """Time one seat of each bot at a table of `careful`, with the default rules and with every option on."""
    print("| Bot | Game | Seats | Rules | Moves | Mean ms | Worst ms |\n|---|---|--:|---|--:|--:|--:|")
    for name in ("careful", "search", "expert"):
        for game in ("down-under", "crazy-eights"):
            every = {option.name: True for option in get_game(game).options if option.default is False}
            for seats, label, rules in ((2, "default", {}), (8, "default", {}), (8, "all on", every)):
                seconds: list[float] = []
                players = [timed(player(name), seconds), *(player("careful") for _ in range(seats - 1))]
                number = 0
                while len(seconds) < max(1, 200 * scale):
                    simulate(game, players, rules=rules, seed=f"{seed}/clock/{number}")
                    number += 1
                times = f"{1000 * statistics.fmean(seconds):.2f} | {1000 * max(seconds):.2f}"
                print(f"| {name} | {game} | {seats} | {label} | {len(seconds)} | {times} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="published")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of deals")
    parser.add_argument("--clock", action="store_true", help="measure the time for a move instead")
    arguments = parser.parse_args()
    if arguments.clock:
        clock(arguments.seed, arguments.scale)
        return 0
    return 0 if compare(arguments.seed, arguments.scale) else 1


if __name__ == "__main__":
    sys.exit(main())
