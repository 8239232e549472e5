"""The numbers that a bot sends with its moves."""

import json

import pytest

from arena.protocol.metrics import read_metrics
from arena.protocol.wire import read_reply
from tests.served import BOT

COUNTER = BOT.replace(
    '"move":', '"metrics": {"planted-depth": len(message["legal"]), "nodes": 12000}, "move":'
)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ('{"depth": 3, "share": 0.5}', {"depth": 3, "share": 0.5}),
        ('{"a": "text", "b": true, "c": null, "d": [1], "e": 1e999, "f": 1e16, "": 1, "g": -2}', {"g": -2}),
        (json.dumps({"n" * 33: 1} | dict.fromkeys("abcdefghij", 1)), dict.fromkeys("abcdefgh", 1)),
        ('{"big": %s}' % ("9" * 400), {}),
        ('"fast"', {}),
        ("[1, 2]", {}),
        ("null", {}),
    ],
)
def test_what_is_outside_the_limits_is_dropped_and_is_no_fault(given, kept):
    reply = read_reply(f'{{"id": 1, "move": "2", "metrics": {given}}}'.encode())
    assert (reply.move, read_metrics(reply.metrics)) == ("2", kept)


def test_metrics_reach_a_duel_and_the_export_of_moves_and_nothing_public(arena):
    duel = [
        "duel",
        arena.write("mine.py", COUNTER),
        "random",
        "--game",
        "down-under",
        "--max-deals",
        3,
        "--name",
        "d",
    ]
    assert "nodes 12,000" in arena(*duel, code=1).stdout
    means = json.loads(arena(*duel, "--format", "json", code=1).stdout)["metrics"]
    lines = [json.loads(line) for line in arena("export", "d", "--moves").stdout.splitlines()]
    own = [line for line in lines if line["bot"] == "mine"]
    assert all(line["metrics"] == {"planted-depth": len(line["legal"]), "nodes": 12000} for line in own)
    assert all(line["metrics"] == {} for line in lines if line not in own)
    depth = sum(len(line["legal"]) for line in own) / len(own)
    assert means == {"new": {"planted-depth": pytest.approx(depth), "nodes": 12000}, "old": {}}

    arena("report", "d", "site")
    arena("close", "d", "--out", "d.jsonl")
    public = [*(arena.folder / "site").rglob("*.*"), *arena.folder.rglob("*.jsonl")]
    assert any(path.suffix == ".jsonl" for path in public)
    assert not any(b"planted" in path.read_bytes() for path in public)
    assert "planted" not in arena("export", "d", "--events").stdout
    arena("delete", "d", "--yes")


def test_the_python_kit_sends_only_numbers_that_json_has(arena):
    arena("new", "mine")
    metrics = '{"depth": 3, "score": float("inf"), "mean": float("nan")}'
    arena.write(
        "mine/strategy.py", f"def choose(turn):\n    turn.metrics = {metrics}\n    return turn.legal[0]\n"
    )
    done = arena(
        "duel", "./mine", "random", "--game", "down-under", "--max-deals", 1, "--format", "json", code=1
    )
    assert json.loads(done.stdout)["metrics"]["new"] == {"depth": 3}
