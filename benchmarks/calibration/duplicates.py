"""What playing each deal in both seatings saves with real bots, through the real command line."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from arena.rating.models import Floats
from benchmarks.calibration.figures import Figure, mean, ratio, show

GAMES = ("down-under", "crazy-eights")
PAIRS = (("careful", "greedy"), ("greedy", "random"))
DEALS = 1500


def scores(game: str, bot: str, opponent: str, deals: int, seed: int) -> Floats:
    """The bot's points, with a row per deal and a column per seat that it sat in."""
    with tempfile.TemporaryDirectory() as home:
        options = f"--game {game} --deals {deals} --seed {seed} --name duplicates --workers 1"
        _arena(home, "run", "--bot", bot, "--bot", opponent, *options.split())
        lines = _arena(home, "export", "duplicates").splitlines()
    points = np.full((deals, 2), np.nan)
    for match in map(json.loads, lines):
        if match["faults"]:
            raise SystemExit(f"A fault in {game} would distort the figure: {match['faults']}")
        seat, places = match["bots"].index(bot), match["places"]
        points[match["deal_number"], seat] = (1 + np.sign(places[1 - seat] - places[seat])) / 2
    return points


def matches_needed(points: Floats) -> Figure:
    """The matches that duplicate deals need, as a share of what fresh deals need for the same precision.

    Fresh deals would alternate the seats too, so a seat's advantage is not counted as a saving.
    """
    luck = points - points.mean(axis=0)
    return ratio((luck.sum(axis=1) ** 2).tolist(), (luck**2).sum(axis=1).tolist())


def _arena(home: str, *arguments: str) -> str:
    command = [str(Path(sys.executable).with_name("arena")), "--home", home, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def report(rng: np.random.Generator, effort: float) -> None:
    deals, rows = round(DEALS * effort), []
    for game in GAMES:
        for bot, opponent in PAIRS:
            points = scores(game, bot, opponent, deals, seed=int(rng.integers(2**31)))
            score = mean(points.mean(axis=1).tolist())
            needed = matches_needed(points).percent() if np.ptp(points) else "no luck to remove"
            rows.append([game, f"{bot} against {opponent}", score.percent(), needed])
    show(
        f"Duplicate deals: the matches needed, as a share of what fresh deals need ({deals:,} deals a row).",
        ["game", "bots", "score", "matches needed"],
        rows,
    )
