"""What taking the luck out gains and costs.

Run as `OPENBLAS_NUM_THREADS=1 python -m benchmarks.luck [PART ...]`.

variance: a deal's score without its luck, as a share of the variance with it; and the CPU to judge a match.
calibration: how often a duel calls one of two equal bots stronger.
duels: the wall time of whole close duels, with and without luck.
"""

import argparse
import tempfile
import time
from random import Random
from statistics import fmean, stdev, variance

import arena
from arena.analysis.judge import network_for, result_of
from arena.analysis.luck import luck_of
from arena.games import get_game, simulate
from arena.games.keys import key_from_seed
from arena.match.record import Division, Record
from arena.protocol.wire import Limits
from arena.rating.sequential import Duel
from benchmarks.strength import player

GAMES = ("down-under", "crazy-eights")


def careless(share, seed):
    """`careful`, with this share of its moves made at random."""
    sound, rng = player("careful"), Random(seed)

    def play(message):
        move = sound(message)
        return rng.choice(message["legal"]) if move and rng.random() < share else move

    return play


def played(game, first, second, deals):
    """The first's share of each deal, that less its luck, and the CPU seconds to judge each match."""
    terms = Division(game, game, 2, get_game(game).rules(2), Limits(), 1)
    network, raw, adjusted, seconds = network_for(game, 2, terms.rules), [], [], []
    for number in range(deals):
        deal, won, luck = key_from_seed(f"luck/{number}"), 0.0, 0.0
        for sign, players in ((1, [first, second]), (-1, [second, first])):
            outcome = simulate(game, players, seed=deal)
            began = time.process_time()
            luck += sign * luck_of(network, terms, deal, Record(outcome.moves, outcome.places))
            seconds.append(time.process_time() - began)
            won += sign * (result_of(outcome.places) - 0.5)
        raw.append(0.5 + won / 2)
        adjusted.append(0.5 + (won - luck) / 2)
    return raw, adjusted, seconds


def variances(scale):
    print("| Game | Bots | Deals | Variance left | Mean luck | CPU a match |\n|---|---|--:|--:|--:|--:|")
    for game in GAMES:
        for first, second, usual in (
            ("careful", "greedy", 2000),
            ("careful", "random", 500),
            ("search", "careful", 200),
        ):
            raw, adjusted, seconds = played(
                game, player(first), player(second), deals := round(usual * scale)
            )
            luck = [a - b for a, b in zip(raw, adjusted, strict=True)]
            left = f"{variance(adjusted) / variance(raw):.2f}" if variance(raw) else "it had none"
            print(
                f"| {game} | {first}, {second} | {deals:,} | {left} "
                f"| {fmean(luck):+.3f} ± {1.96 * stdev(luck) / deals**0.5:.3f} | "
                f"{1000 * fmean(seconds):.1f} ms |",
                flush=True,
            )


def calibration(scale):
    """The two bots differ only in their dice, so a deal with their names swapped is as real as the deal."""
    print("| Game | Deals played | Duels | Called stronger | Mean matches |\n|---|--:|--:|--:|--:|")
    for game in GAMES:
        _, shares, _ = played(game, careless(0.1, 1), careless(0.1, 2), round(2000 * scale))
        rng, pool, duels = (
            Random(1),
            [*shares, *(1 - share for share in shares)],
            [Duel() for _ in range(4000)],
        )
        for duel in duels:
            while duel.verdict == "undecided":
                duel.add(2 * rng.choice(pool))
        wrong, length = fmean(d.verdict == "stronger" for d in duels), fmean(2 * d.deals for d in duels)
        print(f"| {game} | {len(shares):,} | {len(duels):,} | {wrong:.1%} | {length:,.0f} |", flush=True)


def duels(scale):
    print("| Game | Duel | Duels | With luck | Without |\n|---|---|--:|--:|--:|")
    for game, new, old, usual in (
        ("crazy-eights", "careful", "greedy", 6),
        ("down-under", "search --playouts 20", "careful", 3),
        ("crazy-eights", "search --playouts 20", "careful", 3),
    ):
        cells, seeds = [], range(max(1, round(usual * scale)))
        for keep_luck in (True, False):
            with tempfile.TemporaryDirectory() as home:
                began = time.monotonic()
                matches = [
                    arena.duel(new, old, game, seed=s, home=home, keep_luck=keep_luck).matches for s in seeds
                ]
                cells.append(
                    f"{(time.monotonic() - began) / len(seeds):.1f} s, {fmean(matches):,.0f} matches"
                )
        print(f"| {game} | {new}, {old} | {len(seeds)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {"variance": variances, "calibration": calibration, "duels": duels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of deals and duels")
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.scale)
