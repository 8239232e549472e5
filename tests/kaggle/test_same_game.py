"""Our referee beside Kaggle's own runner, step by step."""

import json
import subprocess
from pathlib import Path

import pytest

from tests import needs

pytestmark = pytest.mark.edge

TABLES = [
    "connectx random random",
    "rps reactionary statistical",
    "hungry_geese greedy greedy greedy random",
    "halite random random random random",
    "kore_fleets balanced miner",
    "orbit_wars starter random",
    "orbit_wars starter starter random random",
    "planet_wars nearest_enemy random",
    "kaggriculture starter random",
    "crawl random random",
    "kargo greedy random",
    # This one is not on offer.
    "kaggriculture_beginner starter random",
]


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("trouble", ["none", "invalid", "crash", "timeout"])
def test_every_observation_status_and_reward_is_kaggle_s(table, trouble):
    game, *agents = table.split()
    command = [needs.kaggle(), Path(__file__).with_name("side_by_side.py"), game, trouble, *agents]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    played = json.loads(done.stdout.splitlines()[-1])
    assert played["steps"] >= (7 if trouble == "none" else 2)
    if game == "connectx" and trouble != "none":
        assert (
            played["statuses"][-1] == {"invalid": "INVALID", "crash": "ERROR", "timeout": "TIMEOUT"}[trouble]
        )
