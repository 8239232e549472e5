"""Train the evaluators of the built-in games, with a core for each, and write their weights."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from arena import games
from training.rounds import POSITIONS, ROUNDS, train_to

BUILT_IN = {
    path.parent.name.replace("_", "-"): path for path in Path(games.__path__[0]).glob("*/weights.npz")
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--game", action="append", choices=BUILT_IN, help="by default, all")
    parser.add_argument("--rounds", type=int, default=ROUNDS, help=f"of {POSITIONS} positions")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="a folder for GAME.npz, in place of the game's own file")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = []
        for name in options.game or BUILT_IN:
            path = options.out / f"{name}.npz" if options.out else BUILT_IN[name]
            jobs.append(pool.submit(train_to, path, name, options.rounds, options.seed))
        for job in jobs:
            job.result()


if __name__ == "__main__":
    main()
