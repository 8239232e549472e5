"""python -m benchmarks.calibration [PART…] [--seed N] [--effort X]"""

import click
import numpy as np

from benchmarks.calibration import auto, contests, duels, duplicates, intervals, methods

PARTS = {
    "intervals": intervals.report,
    "contests": contests.report,
    "duels": duels.report,
    "auto": auto.report,
    "methods": methods.report,
    "duplicates": duplicates.report,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--seed", default=1, type=click.IntRange(min=0), show_default=True)
@click.option("--effort", default=1.0, type=click.FloatRange(min=0.1), help="Scale the number of trials.")
def main(parts: tuple[str, ...], seed: int, effort: float) -> None:
    """Measure how far the ratings and the stopping rules can be trusted. Runs every part by default."""
    print("± is the simulation's own sampling error, as a 95% interval.\n")
    for name in parts or PARTS:
        # Each part has its own stream, so it gives the same figures alone as among the others.
        PARTS[name](np.random.default_rng([seed, *name.encode()]), effort)


if __name__ == "__main__":
    main()
