"""Plays one episode in Kaggle's own runner, and gives its actions to our referee. A difference fails.

It runs in the python3 that has kaggle-environments, with the game, the trouble and the agents as arguments.
"""

import json
import random
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import kaggle_environments
import numpy
from kaggle_environments.errors import DeadlineExceeded

game, trouble, *names = sys.argv[1:]
SEED = 1234567
REFEREE = Path(__file__).parents[2] / "games" / "kaggle" / "referee.py"
SEATS = range(len(names))

referee = subprocess.Popen(
    [sys.executable, "-B", REFEREE, game, kaggle_environments.__version__],
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
)


dialogue = []


def say(**message):
    print(json.dumps(message), file=referee.stdin, flush=True)
    dialogue.append((message, referee.stdout.readline()))
    return json.loads(dialogue[-1][1])


def as_json(value):
    return json.loads(json.dumps(value))


def action_of(name, observation, configuration):
    """Ask one of the package's agents.

    It must not use up the chance of a game that has no generator of its own.
    """
    games_chance = random.getstate()
    random.seed(f"{len(env.steps)} {name} {json.dumps(observation)[:200]}")
    arguments = kaggle_environments.utils.structify([observation, configuration])
    agent = env.agents[name]
    action = agent(*arguments[: agent.__code__.co_argcount])
    random.setstate(games_chance)
    return as_json(action)


# Kaggle's runner takes a minute for a whole episode of the slowest games.
steps = 25 if trouble != "none" else {"kargo": 100, "halite": 150}.get(game)
rules = {"episodeSteps": steps} if steps else {}
seed_keys = [
    key for key in ("seed", "randomSeed") if key in kaggle_environments.make(game).specification.configuration
]
env = kaggle_environments.make(game, rules | dict.fromkeys(seed_keys, SEED))
random.seed(SEED)
numpy.random.seed(SEED)
env.reset(len(names))
answer = say(type="start", seats=len(names), rules=rules, seed=SEED, watched=True, record=True, names=names)

history, troubled = [as_json(env.state)], None
while not env.done:
    actions, moves, faults = [None for _ in SEATS], [None for _ in SEATS], [None for _ in SEATS]
    for seat in SEATS:
        turn = answer["turns"][seat]
        assert (turn is not None) == (env.state[seat].status == "ACTIVE"), f"step {len(history)}"
        if turn is None:
            continue
        assert seat != troubled, "a seat that has failed is asked again"
        theirs = as_json(env._Environment__get_shared_state(seat).observation)
        assert turn["view"] == theirs, f"the observation of seat {seat}, step {len(history)}"
        for event in turn.get("events", []):
            ours = event["configuration"]
            assert {**ours, **dict.fromkeys(seed_keys)} == {**env.configuration, **dict.fromkeys(seed_keys)}
        assert str(SEED) not in json.dumps(turn)
        moves[seat] = action_of(names[seat], theirs, env.configuration)
        actions[seat] = deepcopy(moves[seat])
        if trouble != "none" and troubled is None and seat == 1 and len(history) >= 2:
            troubled = seat
            if trouble == "invalid":
                # Kaggle replaces a value of the wrong type by an empty one, where it expects a list or an
                # object.
                wrong = {
                    "halite": {"0-1": "UP"},
                    "crawl": {"a": 1},
                    "planet_wars": [[999, 0, 1]],
                    "connectx": 99,
                }
                actions[seat] = moves[seat] = wrong.get(game, "nonsense")
                troubled = (
                    seat
                    if game
                    not in ("orbit_wars", "kaggriculture", "kaggriculture_beginner", "kore_fleets", "kargo")
                    else -1
                )
            else:
                actions[seat] = DeadlineExceeded() if trouble == "timeout" else ValueError()
                moves[seat], faults[seat] = None, trouble
    env.step(actions)
    history.append(as_json(env.state))
    answer = say(type="moves", moves=moves, faults=faults)
    failed = [state.status in ("INVALID", "ERROR", "TIMEOUT") for state in env.state]
    assert [why is not None for why in answer.get("illegal") or [None for _ in SEATS]] == failed

assert answer["scores"] == [state.reward for state in env.state]
episode, expected = json.loads(answer["record"]), as_json(env.toJSON())
assert len(episode["steps"]) == len(history)
for step, states in enumerate(history):
    assert episode["steps"][step] == states, f"the state after step {step}"
for key in expected.keys() - {"id", "info"}:
    assert episode[key] == expected[key], key
assert episode["info"]["seed"] == SEED
# What the referee remembers of a map does not change the next match on it.
if game in ("orbit_wars", "kaggriculture"):
    for message, line in dialogue.copy():
        assert say(**message) == json.loads(line)
print(json.dumps({"steps": len(history) - 1, "statuses": [states[1]["status"] for states in history]}))
