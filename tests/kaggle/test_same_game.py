"""Our referee beside Kaggle's own runner, step by step."""

import json
import runpy
import subprocess
from pathlib import Path

import pytest

from tests import needs

pytestmark = pytest.mark.edge

WRAPPER = Path(__file__).parents[2] / "games" / "kaggle" / "wrapper"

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


def test_the_shortcuts_hold_for_the_tested_version_and_only_for_their_games():
    script = """
import referee
referee.import_lazily()
from episode import Terms
games = "kaggriculture", "kaggriculture_beginner", "orbit_wars", "halite"
print([Terms(game, {}).needs_copy for game in games])
print(Terms("orbit_wars", {}).parts["interpreter"].__globals__["generate_comet_paths"].__module__)
from kaggle_environments.helpers import Point
print(Point(1, 2) is Point(6, 7) % 5)
"""
    folder = WRAPPER.parent
    done = subprocess.run([needs.kaggle(), "-B", "-c", script], cwd=folder, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[False, True, False, True]", "shortcuts", "True"], done.stderr


def test_every_dict_that_an_agent_gets_has_its_keys_as_attributes():
    line = b'{"a":[[1,2],[3,{"b":{"c":[{"d":4}]}}]],"text":"{{","items":1,"e":{}}'
    make_structs = runpy.run_path(WRAPPER / "kaggle_package.py")["make_structs"]
    message = make_structs(json.loads(line), line)
    assert message.a[1][1].b.c[0].d == message["a"][1][1]["b"]["c"][0].d == 4
    assert list(message) == ["a", "text", "e"]
    assert type(message.e) is type(message)
