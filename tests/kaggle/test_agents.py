"""Agents as people write them for Kaggle, through the commands."""

import json
import re
import shlex
import shutil
import subprocess
import tarfile

import pytest

from tests import needs
from tests.cli_helper import Arena
from tests.served import Server
from tests.test_manual import blocks

pytestmark = pytest.mark.edge

CONNECTX = ["--game", "kaggle:connectx"]

FIRST_FREE = """
def agent(observation, configuration):
    return next(column for column in range(configuration.columns) if observation["board"][column] == 0)
"""

WITH_A_MODEL = """
import os
import numpy as np
import agent as own_module

print("loading")
for folder in ("/kaggle_simulations/agent", os.path.dirname(__file__), "."):
    WEIGHTS = np.load(os.path.join(folder, "weights.npy"))
turns = 0

class Policy:
    def __call__(self, observation, configuration):
        global turns
        turns += 1
        own_module.turns += 1
        print("thinking")
        assert turns == own_module.turns == observation.step // 2 + 1
        assert os.path.exists(configuration["__raw_path__"]) and own_module.SIZE > 0
        assert (configuration.actTimeout, 50 < observation.remainingOverageTime <= 60) == (2, True)
        return int(np.argmax(WEIGHTS * (np.array(observation.board[:7]) == 0)))

policy = Policy()
if __name__ == "__main__":
    raise SystemExit("this is for a notebook")
"""


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock", "none"])
def test_an_archive_with_modules_and_weights_plays_with_fresh_globals(arena, sandbox):
    needs.sandbox(sandbox)
    arena.write("packed/main.py", WITH_A_MODEL)
    own_module = "import os\nSIZE = os.path.getsize('/kaggle_simulations/agent/weights.npy')\nturns = 0\n"
    arena.write("packed/agent.py", own_module)
    save = "import numpy; numpy.save('packed/weights.npy', [1, 2, 3, 4, 3, 2, 1])"
    subprocess.run([needs.kaggle(), "-c", save], cwd=arena.folder, check=True)
    with tarfile.open(arena.folder / "last_week.tar.gz", "w:gz") as archive:
        archive.add(arena.folder / "packed", ".")
    bots = ["--bot", "last_week.tar.gz", "--bot", "kaggle:random"]
    arena("run", *bots, *CONNECTX, "--deals", 10, "--name", "t", "--sandbox", sandbox)
    matches = arena.export("t")
    assert [match["faults"] for match in matches] == [[]] * 20
    assert {tuple(sorted(match["bots"])) for match in matches} == {("kaggle:random", "last_week")}
    assert {tuple(sorted(match["scores"])) for match in matches} <= {(-1, 1), (0, 0)}
    assert "thinking" in arena("replay", matches[0]["id"], "--log").stdout


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("return 1 / 0", r'crash: .*File "\S*main.py", line 2, in agent\n +return 1 / 0'),
        ("return 9", "illegal: Invalid column: 9"),
        ("return __import__('numpy').int64(3)", "illegal: .* is not of type 'integer'"),
        ("__import__('time').sleep(60)", "timeout"),
    ],
)
def test_an_agent_forfeits_as_on_kaggle_and_is_told_why(arena, body, told):
    arena.write("main.py", f"def agent(observation):\n    {body}\n")
    arena.write("other.py", FIRST_FREE)
    output = arena("play", "kaggle:connectx", "main.py", "other.py", "--bank-ms", 0).stdout
    assert re.search(told, output, re.DOTALL)
    assert "kaggle_wrapper" not in output
    (match,) = arena.export("play-1")
    assert (match["scores"], match["places"]) == ([None, 0], [2, 1])


def test_a_whole_program_speaks_the_protocol_and_is_sent_no_seed(arena):
    source = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready": true}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "move": {}}), flush=True)
"""
    arena.write("program/bot.py", source)
    arena.write("program/bot.toml", 'run = "python3 bot.py"')
    arena("play", "kaggle:halite", "./program", "kaggle:random", "--rule", "episodeSteps=9")
    arena("replay", 1, "--out", "episode.json")
    episode = json.loads((arena.folder / "episode.json").read_text())
    assert (len(episode["steps"]), episode["info"]["TeamNames"]) == (9, ["program", "kaggle:random"])
    assert episode["rewards"] == arena.export("play-1")[0]["scores"]
    sent = arena("replay", 1, "--seat", 0, "--input").stdout
    assert ('"randomSeed"' in sent, str(episode["info"]["seed"]) in sent) == (True, False)


def test_a_game_brings_its_seats_clock_rules_and_kit(arena):
    assert "`shipSpeed` (default `6.0`)" in arena("rules", "kaggle:Orbit Wars").stdout
    arena("new", "mine", "--game", "kaggle:hungry_geese")
    checked = arena("check", "./mine", "--seats", 4).stdout
    assert "limit of 1,000 ms" in checked
    geese = ["--bot", "./mine", "--against", "kaggle:greedy", "--game", "kaggle:hungry_geese"]
    assert "4 seats" in arena("run", *geese, "--deals", 1).stdout
    assert (
        "has no agent best. It has: random, negamax"
        in arena("check", "kaggle:best", *CONNECTX, code=1).stdout
    )
    assert "its rules are wrong" in arena.error("check", "kaggle:connectx", "--rule", "columns=0")


def test_a_game_that_does_not_repeat_or_does_not_exist_is_refused(arena):
    bots = ["--bot", "kaggle:random", "--bot", "kaggle:round_robin", "--rule", "episodeSteps=200"]
    assert "does not repeat" in arena.error("run", *bots, "--game", "kaggle:mab")
    assert "has no such game" in arena.error("rules", "kaggle:orbit_war")


def test_without_the_package_the_error_says_what_to_install(tmp_path):
    assert "pip install --no-deps kaggle-environments" in Arena(tmp_path).error("rules", "kaggle:connectx")


def test_another_version_of_the_package_is_refused_by_name(arena, tmp_path):
    run = ["run", "--bot", "kaggle:rock", "--bot", "kaggle:paper", "--game", "kaggle:rps", "--name", "t"]
    arena(*run, "--rule", "episodeSteps=5", "--deals", 1)
    other = tmp_path / "other"
    shutil.copytree(needs.kaggle().removesuffix("/bin/python3"), other, symlinks=True)
    (metadata,) = other.glob("lib/*/site-packages/kaggle_environments-*/METADATA")
    metadata.write_text(re.sub("(?m)^Version: .*", "Version: 9.9", metadata.read_text()))
    arena.env["PATH"] = f"{other}/bin:{arena.env['PATH']}"
    for command in ([*run, "--rule", "episodeSteps=5", "--deals", 2], ["replay", 1]):
        error = arena.error(*command, process=True)
        assert ("9.9" in error, "pip install --no-deps kaggle-environments==1.33.3" in error) == (True, True)


def test_a_replay_is_drawn_by_kaggle_s_viewer_which_a_report_holds_once(arena, browser):
    bots = ["--bot", "kaggle:starter", "--bot", "kaggle:random", "--rule", "episodeSteps=30"]
    arena("run", *bots, "--game", "kaggle:orbit_wars", "--deals", 2, "--name", "t")
    arena("report", "t", "site")
    assert [len([*(arena.folder / "site" / name).iterdir()]) for name in ("viewers", "matches")] == [1, 4]
    with Server(arena.home, env=arena.env) as server, browser.new_page() as page:
        page.goto(f"{server.url}matches/1")
        viewer = page.frame_locator("iframe")
        viewer.get_by_text("kaggle:starter").first.wait_for()
        before = viewer.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
        page.keyboard.press("End")
        page.frames[1].wait_for_function(
            "before => document.querySelector('canvas').toDataURL() !== before", arg=before
        )


def test_the_guide(arena):
    arena.write("main.py", "from kaggle_environments.envs.orbit_wars.orbit_wars import starter_agent")
    # It sends all its ships away from the sun, and off the board.
    aim = "[[p[0], math.atan2(p[3] - 50, p[2] - 50), p[5]] for p in seen.planets if p[1] == seen.player]"
    wasteful = arena.write("wasteful/main.py", f"import math\ndef agent(seen):\n    return {aim}\n")
    with tarfile.open(arena.folder / "last_week.tar.gz", "w:gz") as archive:
        archive.add(wasteful, "main.py")
    lines = [line for block in blocks("docs/kaggle.md", "sh") for line in block.splitlines()]
    shorter = {"duel": ["--rule", "episodeSteps=45"], "run": ["--rule", "episodeSteps=45", "--deals", 5]}
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("arena ")]
    output = "".join(arena(*words, *shorter.get(words[0], [])).stdout for words in commands)
    assert "main is stronger than last_week" in output
    assert re.search(r"mine@v1 .* wider search", output)
    assert json.loads((arena.folder / "episode.json").read_text())["name"] == "orbit_wars"


def test_numpy_s_numbers_are_taken_where_kaggle_takes_them(arena):
    arena.write("main.py", "import numpy\ndef agent():\n    return [(numpy.int64(0), numpy.float32(0.5), 1)]")
    arena("play", "kaggle:orbit_wars", "main.py", "kaggle:random", "--rule", "episodeSteps=5")
    (match,) = arena.export("play-1")
    assert (match["faults"], match["moves"][0]) == ([], [[0, 0.5, 1]])
