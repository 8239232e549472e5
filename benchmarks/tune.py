"""Does `tune` find a known optimum? Run as `python -m benchmarks.tune`.

Three parameters, of which one is useless, and the default number of matches. A match is a coin whose chance
is 60% at the optimum and falls with the square of the distance from it, by so many points at half a range.
No luck is taken out. The rival is random search, which spends the same matches on as many random points, and
reports the one that scored best.
"""

import argparse

import numpy as np

from arena.practice.tuning import DEFAULT_MATCHES, NEGLIGIBLE, share_out
from arena.rating.surface import Surface, Trial, spread_out

BUDGET = share_out(DEFAULT_MATCHES, 1)


def scores(points, optimum, fall, rng):
    chances = 0.6 - 4 * fall * ((points[:, :2] - optimum) ** 2).sum(axis=1)
    return rng.binomial(2 * BUDGET.deals, chances.clip(0.02, 1)) / (2 * BUDGET.deals)


def tuned(optimum, fall, rng):
    trials = []
    for number in range(BUDGET.rounds):
        points = (
            Surface(trials).promising(BUDGET.trials, rng) if trials else spread_out(BUDGET.trials, 3, rng)
        )
        found = zip(points, scores(points, optimum, fall, rng), strict=True)
        trials += [Trial(point, score, 0.25 / (2 * BUDGET.deals), number) for point, score in found]
    surface = Surface(trials)
    dismissed = [not surface.matters(axis) and surface.most_effect(axis) < NEGLIGIBLE for axis in range(3)]
    return np.where(surface.is_flat, 0.5, surface.best()), dismissed


def at_random(optimum, fall, rng):
    points = rng.random((BUDGET.rounds * BUDGET.trials, 3))
    return points[scores(points, optimum, fall, rng).argmax()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=200)
    searches, rng = parser.parse_args().searches, np.random.default_rng(1)
    print("| Fall at half the range | `tune` | Random search | Useless one named | A useful one named |")
    print("|--:|--:|--:|--:|--:|")
    for fall in (0.1, 0.05, 0.025):
        rows = []
        for optimum in rng.uniform(0.1, 0.9, (searches, 2)):
            best, dismissed = tuned(optimum, fall, rng)
            lands = [
                np.abs(each[:2] - optimum).max() <= 0.2 for each in (best, at_random(optimum, fall, rng))
            ]
            rows.append([*lands, dismissed[2], np.mean(dismissed[:2])])
        print(
            f"| {100 * fall:g} points |",
            " | ".join(f"{share:.0%}" for share in np.mean(rows, axis=0)),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main()
