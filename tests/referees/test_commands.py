"""The commands, with a game that is a program."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from arena.bots.starters import KITS
from tests import needs
from tests.workers.dask_cluster import DaskCluster

BIDDERS = ["--bot", "auction/bots/low.py", "--bot", "auction/bots/high.py", "--game", "./auction"]
RIDERS = ["--bot", "tron/bots/fill.py", "--bot", "tron/bots/wander.py", "--game", "./tron"]

edge = pytest.mark.edge


def test_functions_play_by_the_wrapper_and_their_matches_replay_and_verify_after_an_edit(arena, auction):
    board = arena("run", *BIDDERS, "--deals", 2, "--name", "t").stdout
    matches = arena.export("t")
    own = [match["scores"][match["bots"].index("high")] for match in matches]
    rows = {row["bot"]: row for row in arena.boards("t")["auction"]["rows"]}
    assert (rows["high"]["mean_score"], rows["low"]["mean_score"]) == (sum(own) / 4, 0)
    assert "mean score" in board
    assert {"bid": 2} in matches[0]["moves"]
    assert matches[0]["reason"] == "the lots are sold"

    original = shutil.copytree(auction, arena.folder / "original")
    (auction / "rules.md").write_text("## New words")
    assert "Nothing to play" in arena("run", *BIDDERS, "--deals", 2, "--name", "t").stderr
    (auction / "wrapper" / "agent.py").write_text("")
    assert "with another auction" in arena.error("run", *BIDDERS, "--deals", 3, "--name", "t")

    arena("close", "t", "--out", "t.audit")
    elsewhere = ["verify", "t.audit", "--home", "nowhere"]
    assert "4 matches verified" in arena(*elsewhere, "--game", original, process=True).stdout
    assert "--game gives" in arena(*elsewhere, "--game", auction, code=1).stderr

    everything, own_view = arena("replay", 1).stdout, arena("replay", 1, "--seat", 0).stdout
    first, second = re.search(r"all worth: \[(\d+), (\d+)\]", everything).groups()
    assert (first in own_view, second in own_view, "all worth" in own_view) == (True, False, False)
    assert (everything.count('{"bid":'), own_view.count('{"bid":')) == (6, 3)


@edge
def test_an_audit_needs_its_game_and_cannot_change_a_score(arena, auction):
    arena("run", *BIDDERS, "--deals", 1, "--name", "t")
    arena("close", "t", "--out", "t.audit")
    assert "2 matches verified" in arena("verify", "t.audit", process=True).stdout
    assert "add --game" in arena.error("verify", "t.audit", "--home", "nowhere", process=True)
    header, first, second = (arena.folder / "t.audit").read_text().splitlines()
    match = json.loads(first)
    match["scores"][match["places"].index(1)] += 1
    arena.write("forged", "\n".join([header, json.dumps(match), second]))
    assert "the scores are given as" in arena("verify", "forged", code=1).stderr


@edge
@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ("crash", "the referee's last words"),
        ("unseeded", "does not repeat a match"),
        ("clock", "does not repeat a match"),
        ("watching", "another match when it is watched: turns[0].view.worth was"),
    ],
)
def test_a_faulty_game_is_refused_by_its_check_and_at_its_first_run(arena, auction, trouble, cause):
    assert cause in arena.error("check", "./auction", "--rule", f"trouble={trouble}")
    assert cause in arena.error("run", *BIDDERS, "--rule", f"trouble={trouble}", "--name", "t", "--deals", 2)
    assert arena.export("t") == []


@edge
def test_the_check_plays_each_size_and_tries_forfeits(arena, auction):
    assert re.search(r"passed\n.*\n +2 .*matters\n +3 .*matters", arena("check", "./auction").stdout)
    assert "last words" in arena.error("check", "./auction", "--rule", "trouble=needs-moves")
    arena.write("auction/bots/high.py", "def bid(view):\n    return 'much'")
    assert "high forfeited, illegal: that is no bid" in arena("check", "./auction", code=1).stdout
    shutil.rmtree(auction / "bots")
    assert "Put one into its folder bots/" in arena.error("check", "./auction")


@edge
def test_a_game_with_listed_moves_needs_no_bots_for_its_check(arena, tron):
    shutil.rmtree(tron / "bots")
    assert "random moves" in arena("check", "./tron").stdout
    assert "size must be from 6 to 60" in arena.error("check", "./tron", "--rule", "size=3")
    assert "takes 2 or 4 seats, not 3" in arena.error("check", "./tron", "--seats", 3)
    arena.write("tron/referee.c", "oops")
    assert "the referee of tron does not build" in arena.error("check", "./tron")


@edge
def test_identical_matches_count_once_only_where_the_seed_makes_no_difference(arena, auction):
    duel = ["duel", "auction/bots/high.py", "auction/bots/low.py", "--game", "./auction", "--format", "json"]
    assert json.loads(arena(*duel).stdout)["verdict"] == "stronger"
    assert json.loads(arena(*duel, "--rule", "trouble=no-chance", code=1).stdout)["verdict"] == "undecided"


@edge
def test_a_view_of_a_megabyte_and_ten_thousand_steps_are_ordinary(arena, auction):
    for name, rule in (("wide", "padding=1000000"), ("long", "rounds=10000")):
        arena("run", *BIDDERS, "--rule", rule, "--deals", 1, "--name", name)
        assert [match["faults"] for match in arena.export(name)] == [[], []]
        arena("verify", name)
    assert arena.export("long")[0]["asked"] == 20_000


@edge
def test_several_processes_export_what_one_does(arena, auction, request):
    arena("run", *BIDDERS, "--deals", 3, "--name", "t")
    alone = [arena.export("t", flag) for flag in ("--events", "--moves")]
    request.getfixturevalue("spread_at_once")
    assert [arena.export("t", flag) for flag in ("--events", "--moves")] == alone


@edge
def test_only_a_program_can_play_where_the_moves_are_not_listed(arena, auction):
    low = "auction/bots/low.py"
    assert "built-in bot random cannot play auction" in arena.error("run", *BIDDERS, "--bot", "random")
    assert "a person cannot play auction" in arena.error("play", "./auction", "human", low)


@edge
def test_a_move_that_would_harm_the_referee_or_the_store_is_the_bot_s_fault(arena, auction):
    deep = "import json\ndef bid(view):\n    return json.loads('[' * 40 + ']' * 40)"
    large = "def bid(view):\n    return {'bid': 1, 'more': 'x' * 60000}"
    for source, cause in ((deep, "nested more than 32 deep"), (large, "over 16 MiB")):
        arena.write("mine.py", source)
        told = arena("play", "./auction", "mine.py", "auction/bots/low.py", "--rule", "rounds=300").stdout
        assert cause in told


@edge
@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_bot_can_read_the_wrapper_and_nothing_else_of_the_game(arena, auction, sandbox):
    needs.sandbox(sandbox)
    arena("check", "./auction", "--sandbox", sandbox)
    places = [str(path) for path in arena.folder.rglob("referee.py")]
    source = f"""
def can_read(path):
    try:
        return bool(open(path).read())
    except OSError:
        return False

def bid(view):
    return {{"bid": 1, "read": [can_read(path) for path in {[".wrapper/agent.py", *places]}]}}
"""
    arena.write("spy.py", source)
    arena("play", "./auction", "spy.py", "auction/bots/low.py", "--sandbox", sandbox)
    assert arena.export("play-1")[0]["moves"][0]["read"] == [True, False, False, False]


@edge
def test_a_person_plays_and_a_match_is_played_again_and_fed_to_a_bot(arena, tron):
    fill = "tron/bots/fill.py"
    told = arena("play", "./tron", "human", fill, "--seed", 1, input="N\n" * 20).stdout
    assert "place 1: fill" in told
    arena("play", "./tron", fill, "tron/bots/wander.py", "--seed", 1)
    assert "No move differs" in arena("rerun", 2).stdout
    assert "in step" in arena("rerun", 2, "--seat", 1, "--bot", "random").stdout
    lines = arena("replay", 2, "--seat", 0, "--input").stdout
    replies = subprocess.check_output([sys.executable, arena.folder / fill], input=lines, text=True)
    moves = [json.loads(reply)["move"] for reply in replies.splitlines()[1:]]
    assert moves == arena.export("play-2")[0]["moves"][::2]


@edge
@pytest.mark.parametrize("keys", ['format = "knockout"', 'format = "swiss"', 'against = ["random"]'])
def test_each_format_plays_it_from_a_file_in_another_folder(arena, tron, keys):
    bots = ["../tron/bots/fill.py", "../tron/bots/wander.py", "greedy"]
    arena.write("events/t.toml", f'{keys}\nbots = {bots}\ndeals = 3\n[[division]]\ngame = "../tron"')
    assert "mean score" in arena("run", "events/t.toml").stdout
    arena("close", "t", "--out", "t.audit")
    assert "verified" in arena("verify", "t.audit", "--game", "./tron").stdout


@edge
def test_a_backup_and_a_tidied_home_keep_the_game(arena, tron):
    for name in ("kept", "dropped"):
        arena("run", *RIDERS, "--deals", 2, "--name", name)
    shutil.rmtree(tron)
    arena("delete", "dropped", "--yes", process=True)
    arena("backup", "copy", process=True)
    shutil.rmtree(arena.home)
    arena("report", "kept", "site", "--home", "copy", process=True)
    assert len([*(arena.folder / "site" / "viewers").iterdir()]) == 1
    assert "light cycles" in (arena.folder / "site" / "rules.html").read_text()


@edge
def test_a_class_hands_in_functions(arena, auction):
    for name, move in (("ann", '{"bid": 3}'), ("ben", '{"bid": 0}'), ("cem", "None")):
        arena.write(f"class/{name}/strategy.py", f"def bid(view):\n    return {move}\n")
    marks = "[marks]\nworks = 40\nbeats = { low = 60 }"
    division = '[[division]]\ngame = "./auction"'
    arena.write("lab.toml", f'against = ["auction/bots/low.py"]\ndeals = 30\n{marks}\n{division}')
    arena("submit", "--each", "class", "--for", "lab.toml", code=1)
    arena("run", "lab.toml")
    grades = json.loads(arena("grades", "lab", "--format", "json").stdout)
    assert {row["bot"]: row["mark"] for row in grades} == {"ann": 100, "ben": 40, "cem": 0}
    arena("feedback", "lab", "notes")
    notes = "".join(path.read_text() for path in (arena.folder / "notes").rglob("*") if path.is_file())
    assert ("worth: 1" in notes, "all worth" in notes) == (True, False)


@edge
def test_the_game_reaches_a_cluster_s_workers(arena, auction, tmp_path):
    (tmp_path / "dask").mkdir()
    with DaskCluster(tmp_path / "dask") as cluster:
        cluster.add_worker()
        arena("run", *BIDDERS, "--deals", 2, "--name", "t", "--cluster", cluster.address, process=True)
        assert list(cluster.folder.rglob("referee.py"))
        error = arena.error("run", *BIDDERS, "--rule", "trouble=crash", "--cluster", cluster.address)
    assert len(arena.export("t")) == 4
    assert "the referee's last words" in error


@edge
def test_a_game_s_own_kit_is_handed_out_and_declares_the_game(arena, auction):
    arena("new", "mine", "--game", "./auction")
    assert sorted(path.name for path in (arena.folder / "mine").iterdir()) == ["bot.toml", "strategy.py"]
    assert re.search(r"auction +2 .* ok\nauction +3 .* ok\n\d+ matches", arena("check", "./mine").stdout)
    assert "Bid with" in arena("rules", "./auction").stdout


@edge
@pytest.mark.parametrize("language", KITS)
def test_each_neutral_kit_plays_listed_moves_and_sends_any_json(arena, tron, auction, language):
    needs.toolchain(language)
    arena("new", "mine", "--game", "./tron", "--lang", language)
    assert not any("card" in path.read_text().lower() for path in (arena.folder / "mine").iterdir())
    manifest = (arena.folder / "mine" / "bot.toml").read_text()
    arena.write("mine/bot.toml", manifest.replace('["./tron"]', '["tron", "auction"]'))
    arena("check", "./mine", "--game", "./tron", "--move-ms", 5000)
    arena.write("auction/game.toml", re.sub("wrapper.*", "", (auction / "game.toml").read_text()))
    assert "mine: null" in arena("play", "./auction", "./mine", "./mine").stdout


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ("", 'the key "run" is missing'),
        ('run = "x"\nseat = 2', 'Did you mean "seats"'),
        ('run = "x"\nseats = [1]', "at least 2"),
        ('run = "x"\nrules = { map = [1] }', '"map" must be a number, text, or true or false'),
        ('run = "x"\nmove_ms = 5', "It belongs in limits"),
    ],
)
def test_a_bad_manifest_is_explained(arena, manifest, cause):
    arena.write("mine/game.toml", manifest)
    assert cause in arena.error("rules", "./mine")


def test_a_folder_that_is_no_game_or_has_an_installed_game_s_name_is_refused(arena):
    arena.write("Down Under/game.toml", 'run = "x"')
    assert "Rename the folder" in arena.error("rules", "./Down Under")
    assert "there is no such folder" in arena.error("rules", "./tron")


@edge
def test_the_check_warns_of_a_referee_that_any_bot_could_stop_and_a_run_names_the_seats(arena, auction):
    source = (auction / "referee.py").read_text()
    arena.write("auction/referee.py", source.replace("isinstance(move, dict) and ", ""))
    assert "Warning: any bot can stop a run" in arena("check", "./auction").stdout
    arena.write("odd.py", "def bid(view):\n    return 7")
    error = arena.error("run", "--bot", "odd.py", "--against", "auction/bots/low.py", "--game", "./auction")
    assert re.search(r"by seat +(odd, low|low, odd)$", error)


@edge
def test_a_broken_sparring_partner_fails_no_bot(arena, auction):
    arena.write("auction/bots/aaa/bot.toml", 'build = "false"\nrun = "./secret"')
    assert "secret" not in arena("check", "auction/bots/low.py", "--game", "./auction").stdout
    assert "aaa does not build" in arena.error("check", "./auction")


@edge
def test_a_copy_of_a_game_under_another_name_keeps_its_own_rules(arena, auction):
    arena("run", *BIDDERS, "--deals", 1, "--name", "t")
    (shutil.copytree(auction, arena.folder / "exam") / "rules.md").write_text("## The answers")
    arena("check", "./exam")
    arena("report", "t", "site")
    page = (arena.folder / "site" / "rules.html").read_text()
    assert ("The highest bid" in page, "The answers" in page) == (True, False)


@pytest.mark.parametrize(
    "beside",
    [
        {"Makefile": "all:\n\tfalse\n", "engine.c": "int main() {}"},
        {"package.json": '{"main": "viewer.js"}', "viewer.js": "throw 1"},
    ],
    ids=["make", "node"],
)
def test_a_wrapper_runs_main_py_and_not_the_project_beside_it(arena, auction, beside):
    arena.write("mine/main.py", "def bid(view):\n    return {'bid': 1}\n")
    for path, text in beside.items():
        arena.write(f"mine/{path}", text)
    assert "it runs main.py" in arena("check", "./mine", "--game", "./auction", "--seats", 2).stdout
