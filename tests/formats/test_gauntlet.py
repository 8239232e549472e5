"""Each challenger plays each opponent, on the same cards as every other challenger."""

import csv
import json
from collections import Counter

import pytest

from arena.audit.file import audit_lines
from arena.audit.verify import verify_lines
from arena.base.errors import BadInput, CheckFailed
from arena.store import matches
from arena.store.home import Home
from arena.store.loading import load_named
from tests.cli_helper import Arena
from tests.playing import misbehaving, play, stored

# It notes how many of its process's matches began with this same view.
WATCHER = """
import collections, json, sys
seen = collections.Counter()
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "start":
        is_first = True
    elif message["type"] == "turn":
        view = json.dumps(message["view"])
        seen[view] += is_first
        reply = {"id": message["id"], "move": message["legal"][0]}
        print(json.dumps(reply | ({"note": str(seen[view])} if is_first else {})), flush=True)
        is_first = False
"""

FILE = """
name = "t"
bots = ["random", "greedy", { name = "twin", bot = "greedy" }]
against = ["careful", "./watcher.py"]
deals = 6
seed = 1
[[division]]
game = "crazy-eights"
seats = 3
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("gauntlet"))
    arena.write("watcher.py", WATCHER)
    arena("run", arena.write("t.toml", FILE), "--sandbox", "none")
    return arena


def test_each_challenger_meets_copies_of_each_opponent_and_nobody_else(played):
    seated = Counter(tuple(sorted(match["bots"])) for match in played.export("t"))
    assert seated == {
        tuple(sorted([challenger, opponent, opponent])): 18
        for challenger in ("random", "greedy", "twin")
        for opponent in ("careful", "watcher")
    }


def test_every_challenger_gets_the_same_cards_and_seats_against_one_opponent(played):
    given = {}
    with Home(played.home) as home:
        for match in matches.of_tournament(home, load_named(home, "t")):
            (seat,) = (index for index, each in enumerate(match.entrants) if not each.is_opponent)
            slot = match.entrants[seat - 1].name, match.deal_number, match.rotation
            given.setdefault(slot, set()).add((match.deal, seat))
    assert {len(each) for each in given.values()} == {1}
    assert len({deal for each in given.values() for deal, _ in each}) == 2 * 6


def test_no_process_of_an_opponent_meets_a_deal_twice(played):
    assert {note["text"] for match in played.export("t") for note in match["notes"]} == {"1"}


def test_the_board_leads_with_the_score_against_each_opponent(played):
    ahead = [
        (place < other) + (place == other) / 2
        for match in played.export("t")
        if set(match["bots"]) == {"random", "careful"}
        for place in [match["places"][match["bots"].index("random")]]
        for bot, other in zip(match["bots"], match["places"], strict=True)
        if bot == "careful"
    ]
    scores = {(each["bot"], each["against"]): each for each in played.boards("t")["overall"]["scores"]}
    assert len(scores) == 6
    assert scores["random", "careful"]["score"] == pytest.approx(sum(ahead) / len(ahead))
    header = played("leaderboard", "t").stdout.splitlines()[1].split()
    assert header[2:7] == ["against", "careful", "against", "watcher", "rating"]
    rows = csv.DictReader(played("leaderboard", "t", "--format", "csv").stdout.splitlines())
    assert float(next(row for row in rows if row["bot"] == "random")["against careful"]) == pytest.approx(
        sum(ahead) / len(ahead), abs=1e-6
    )


def test_its_audit_gives_the_same_boards_and_needs_the_roles(played):
    assert "108 matches verified" in played("verify", "t").stdout
    with Home(played.home) as home:
        header, *lines = audit_lines(home, load_named(home, "t"))
    assert json.loads(header)["tournament_format"] == "gauntlet"
    with pytest.raises(CheckFailed, match="not a challenger with copies of one opponent"):
        verify_lines([header.replace('"opponent":true', '"opponent":false', 1), *lines], "audit")


def test_a_late_challenger_plays_only_its_own_tables_and_may_not_change_sides(tmp_path):
    bots = [misbehaving("one"), misbehaving("two")]
    play(tmp_path, bots=bots[:1], against=["greedy"])
    assert "Played 6 matches" in play(tmp_path, bots=bots, against=["greedy"])
    one, two = ([m["moves"] for m in stored(tmp_path) if name in m["bots"]] for name in ("one", "two"))
    assert one == two
    with pytest.raises(BadInput, match="had two as a challenger"):
        play(tmp_path, bots=bots[:1], against=["greedy", bots[1]])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('format = "gauntlet"', "a gauntlet needs opponents"),
        ('format = "knockout"\nagainst = ["careful"]', '"against" makes it a gauntlet'),
        ('against = ["*"]', '"against" cannot hold "*"'),
        ('against = ["careful"]\ndeals = "auto"', 'cannot be "auto"'),
        ('against = ["greedy", "random"]', "has 0 challengers and 2 opponents"),
        ('format = "league"', "round-robin"),
    ],
)
def test_a_gauntlet_that_makes_no_sense_is_refused(arena, keys, message):
    arena.write("t.toml", f'bots = ["greedy", "random"]\n{keys}\n[[division]]\ngame = "down-under"')
    assert message in arena.error("run", "t.toml")


@pytest.mark.parametrize("keys", ['against = ["greedy"]', 'format = "knockout"'])
def test_a_ladder_is_always_a_round_robin(arena, keys):
    arena.write("t.toml", f'{keys}\n[[division]]\ngame = "down-under"')
    assert "a ladder" in arena.error("serve", "--ladder", "t.toml", "--sandbox", "none")
