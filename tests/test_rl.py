"""The PettingZoo environments."""

import json
import subprocess
import sys
import warnings
from functools import partial
from random import Random

import numpy as np
import pytest

from arena.games import Observer, get_game, simulate
from arena.games.openspiel.offered import OFFERED
from tests.cli_helper import ROOT

pytest.importorskip("pettingzoo")

TABLES = [
    ("down-under", 2, None),
    ("down-under", 8, {"deck": "lobo", "repeats_cost": True}),
    ("crazy-eights", 2, None),
    ("crazy-eights", 7, get_game("crazy-eights").check_rules),
]


@pytest.fixture
def env():
    from arena.rl import env

    return env


@pytest.mark.parametrize(("game", "seats", "rules"), TABLES)
def test_it_passes_pettingzoos_own_tests(env, game, seats, rules):
    with warnings.catch_warnings():
        # It advises against the dict that its own masks need, unless the game is one of its own.
        warnings.simplefilter("ignore")
        from pettingzoo.test import api_test, seed_test

        api_test(env(game, seats=seats, rules=rules), num_cycles=300)
        seed_test(lambda: env(game, seats=seats, rules=rules), num_cycles=100)


@pytest.mark.parametrize(("game", "seats", "rules"), TABLES)
def test_a_bot_computes_the_same_vector_from_its_messages(env, game, seats, rules):
    table, moves, observed, rewards = (
        env(game, seats=seats, rules=rules),
        get_game(game).encoding.moves,
        [],
        {},
    )
    table.reset(seed=3)
    for agent in table.agent_iter():
        seen, rewards[agent], is_over, _, _ = table.last()
        legal = sorted(moves[action] for action in np.flatnonzero(seen["action_mask"]))
        observed += [] if is_over else [(seen["observation"].tolist(), legal)]
        table.step(None if is_over else moves.index(legal[0]))
    computed = []

    def bot(observer):
        def play(message):
            observer.observe(message)
            if message["type"] == "turn":
                computed.append((np.float32(observer.vector()).tolist(), sorted(message["legal"])))
                return min(message["legal"])
            return None

        return play

    places = simulate(
        game, [bot(Observer()) for _ in range(seats)], rules=rules, seed=Random(3).randbytes(32)
    ).places
    assert computed == observed
    assert rewards[f"player_{places.index(1)}"] == max(rewards.values()) > 0
    assert sum(rewards.values()) == pytest.approx(0)


def test_an_action_outside_the_mask_is_refused(env):
    table = env("down-under")
    table.reset(seed=1)
    for action in (int(np.argmin(table.last()[0]["action_mask"])), -1, 999):
        with pytest.raises(ValueError, match="not a legal move"):
            table.step(action)


def test_without_the_extra_the_import_says_how_to_install_it():
    code = "import sys; sys.modules['pettingzoo'] = None; import arena.rl"
    assert (
        "pip install '.[rl]'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


@pytest.mark.edge
def test_the_example_trains_a_bot_that_beats_random(arena):
    script = [
        sys.executable,
        ROOT / "examples" / "train_policy.py",
        "down-under",
        "learner",
        "--episodes",
        "1200",
    ]
    subprocess.run(script, cwd=arena.folder, check=True)
    said = arena(
        "duel", "./learner", "random", "--game", "down-under", "--seed", 1, "--format", "json"
    ).stdout
    assert json.loads(said)["forfeits"] == {"new": 0, "old": 0}


@pytest.mark.parametrize("name", OFFERED)
def test_an_openspiel_game_is_played_by_its_own_numbers_or_says_why_not(env, name):
    pyspiel = pytest.importorskip("pyspiel")
    facts = next(each for each in pyspiel.registered_games() if each.short_name == name)
    make = partial(env, f"openspiel:{name}", seats=OFFERED[name].seats[0], render_mode="ansi")
    if not (facts.provides_observation_tensor or facts.provides_information_state_tensor):
        with pytest.raises(ValueError, match="no tensor"):
            make()
        return
    table, rng = make(), Random(1)
    table.reset(seed=1)
    for agent in table.agent_iter(12):
        observation, _, is_over, _, _ = table.last()
        assert table.observation_space(agent).contains(observation)
        table.step(None if is_over else rng.choice(np.flatnonzero(observation["action_mask"])))
    assert table.render().strip()


def test_it_renders_as_asked(env, capsys):
    quiet, printing = env("down-under", render_mode="ansi"), env("down-under", render_mode="human")
    for table in (quiet, printing):
        table.reset(seed=3)
        table.step(table.last()[0]["action_mask"].argmax())
    assert capsys.readouterr().out.strip() == quiet.render()
    assert quiet.render().startswith("player_0: hand ")
    with pytest.raises(ValueError, match="unknown render_mode"):
        env("down-under", render_mode="rgb_array")
