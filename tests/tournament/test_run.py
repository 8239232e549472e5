"""A tournament is a set of wanted matches, and a run plays the missing ones."""

import os
import shutil
import sys
import threading
from collections import Counter

import pytest

import arena
from arena.base.errors import BadInput
from arena.build import taking
from tests.playing import TESTS, Notes, copy_of_greedy, misbehaving, play, stored

THREE = ["random", "greedy", "careful"]


def rows(home, board=0, **options):
    return {row.bot: row for row in arena.leaderboard(home=home, **options)[board].rows}


@pytest.mark.edge
def test_results_are_the_same_with_any_workers_and_any_order_of_bots(tmp_path):
    divisions = [{"game": "down-under"}, {"game": "crazy-eights", "seats": 3}]
    play(tmp_path / "a", workers=1, bots=THREE, seed=7, deals=6, division=divisions)
    play(tmp_path / "b", workers=2, bots=THREE[::-1], seed=7, deals=6, division=divisions)
    assert len(stored(tmp_path / "a")) == 3 * 2 * 6 + 3 * 6
    assert stored(tmp_path / "a") == stored(tmp_path / "b")
    for method in ("batch", "classic"):
        first, second = (arena.leaderboard(home=tmp_path / home, method=method) for home in "ab")
        assert first == second


def test_every_bot_gets_every_seat_of_every_deal(tmp_path):
    play(tmp_path, bots=THREE, division={"game": "down-under", "seats": 3})
    seats = Counter(
        (m["deal_number"], bot, seat) for m in stored(tmp_path) for seat, bot in enumerate(m["bots"])
    )
    assert seats == {(deal, bot, seat): 1 for deal in range(3) for bot in THREE for seat in range(3)}


def test_without_a_seed_each_tournament_has_its_own_cards(tmp_path):
    for home in "ab":
        play(tmp_path / home, bots=["greedy", "random"])
    assert stored(tmp_path / "a") != stored(tmp_path / "b")


@pytest.mark.edge
def test_only_what_is_missing_is_played(tmp_path):
    home, mine = tmp_path / "home", copy_of_greedy(tmp_path / "mine")
    bots = ["random", "greedy", str(mine)]
    assert "Played 18 matches" in play(home, bots=bots)
    assert "Nothing to play" in play(home, bots=bots)
    assert "Played 6 matches" in play(home, bots=bots, deals=4)
    before = stored(home, ids=True)

    with (mine / "bot.py").open("a") as file:
        file.write("# edited\n")
    assert "Played 16 matches" in play(home, bots=bots, deals=4)
    new = [match for match in stored(home, ids=True) if match not in before]
    assert len(new) == 16
    assert all("mine" in match["bots"] for match in new)
    assert [row.matches for row in rows(home).values()] == [16] * 3
    assert len(arena.leaderboard(home=home, all_versions=True)[0].rows) == 4

    assert "Played 24 matches" in play(home, bots=[*bots, "careful"], deals=4)


def test_a_new_version_keeps_the_selected_tables_of_its_name(tmp_path):
    def bots(tag):
        return [misbehaving("a", "--tag", tag), *({"name": name, "bot": "random"} for name in "bcde")]

    assert "Played 10 matches" in play(tmp_path, bots=bots(1), deals=1, max_tables_per_bot=2)
    assert "Played 4 matches" in play(tmp_path, bots=bots(2), deals=1, max_tables_per_bot=2)
    assert len({frozenset(match["bots"]) for match in stored(tmp_path)}) == 5


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    play(home, bots=["greedy", "random"], seed=1, division={"name": "d", "game": "down-under"})
    return home


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"seed": 2}, '"seed"'),
        ({"seed": None}, '"seed"'),
        ({"division": {"name": "d", "game": "crazy-eights"}}, "game ="),
        ({"division": {"name": "d", "game": "down-under", "seats": 3}}, "seats ="),
        ({"division": {"name": "D", "game": "down-under", "rules": {"deck": "lobo"}}}, "rules.deck ="),
        ({"limits": {"move_ms": 5}}, "limits.move_ms ="),
        ({"limits": {"max_forfeits": 0}}, "limits.max_forfeits ="),
    ],
)
def test_a_change_that_would_mix_results_is_refused_with_its_key(played, change, key):
    before = arena.leaderboard(home=played)
    with pytest.raises(BadInput, match=f"{key}.*--name"):
        play(played, **{"bots": THREE, "seed": 1, "division": {"name": "d", "game": "down-under"}, **change})
    assert arena.leaderboard(home=played) == before


def test_a_tournament_keeps_the_built_in_versions_that_it_began_with(tmp_path, monkeypatch):
    play(tmp_path / "home", bots=["greedy", "random"])
    shutil.copytree(TESTS.parent / "bots", tmp_path / "upgrade" / "bots")
    (tmp_path / "upgrade" / "bots" / "greedy" / "news.txt").write_text("stronger")
    monkeypatch.setattr(taking, "DATA", tmp_path / "upgrade")
    assert "Nothing to play" in play(tmp_path / "home", bots=["greedy", "random"])
    play(tmp_path / "home", bots=["greedy", "random"], name="new")
    versions = {rows(tmp_path / "home", tournament=name)["greedy"].version for name in ("t", "new")}
    assert len(versions) == 2


def test_a_bot_sits_out_a_game_that_its_manifest_leaves_out(tmp_path):
    mine = copy_of_greedy(tmp_path / "mine")
    with (mine / "bot.toml").open("a") as file:
        file.write('games = ["down-under"]\n')
    divisions = [{"game": "down-under"}, {"game": "crazy-eights"}]
    play(tmp_path / "home", bots=["random", "greedy", str(mine)], division=divisions)
    assert rows(tmp_path / "home", 0)["mine"].status == "ok"
    assert "mine" not in rows(tmp_path / "home", 1)
    overall = rows(tmp_path / "home", 2)["mine"]
    assert (overall.status, overall.mu, overall.reason) == (
        "unrated",
        None,
        "it has no rating in crazy-eights",
    )


def test_forfeits_in_a_row_disqualify_for_good_and_a_new_version_starts_clean(tmp_path):
    bots = ["greedy", "random", misbehaving("bad", "--illegal")]
    assert "bad is disqualified" in play(tmp_path, bots=bots, deals=40, limits={"max_forfeits": 2})
    *sound, bad = rows(tmp_path).values()
    assert (bad.bot, bad.status, bad.rank, bad.mu) == ("bad", "disqualified", None, None)
    assert bad.reason.startswith("illegal")
    assert 2 <= bad.forfeits == sum("bad" in match["bots"] for match in stored(tmp_path)) < 20
    assert [row.matches for row in sound] == [80, 80]
    assert "Nothing to play" in play(tmp_path, bots=bots, deals=40, limits={"max_forfeits": 2})
    play(tmp_path, bots=[*bots[:2], misbehaving("bad")], limits={"max_forfeits": 2})
    assert (rows(tmp_path)["bad"].status, rows(tmp_path)["bad"].forfeits) == ("ok", 0)


def test_a_bot_that_cannot_start_is_disqualified_until_the_next_run(tmp_path):
    mine, tool = copy_of_greedy(tmp_path / "mine"), tmp_path / "tool"
    (mine / "bot.toml").write_text(f'run = ["{tool}", "bot.py"]')
    bots = ["random", "greedy", str(mine)]
    assert "mine: crash: there is no program" in play(tmp_path / "home", bots=bots)
    assert rows(tmp_path / "home")["mine"].status == "disqualified"
    assert len(stored(tmp_path / "home")) == 6
    tool.symlink_to(os.path.realpath(sys.executable))
    assert "Played 12 matches" in play(tmp_path / "home", bots=bots)
    assert rows(tmp_path / "home")["mine"].status == "ok"


def test_too_few_bots_that_start_is_bad_input_and_leaves_no_tournament(tmp_path):
    with pytest.raises(BadInput, match="too few bots"):
        play(tmp_path, bots=["random", misbehaving("bad", "--exit", 3, "--at", 0)])
    with pytest.raises(BadInput, match="no tournament"):
        arena.leaderboard(home=tmp_path)


def test_a_run_keeps_the_version_that_it_started_with(tmp_path):
    mine = copy_of_greedy(tmp_path / "mine")

    class Editor(Notes):
        def progress(self, done, total, label):
            (mine / "bot.py").write_text("raise SystemExit(1)")

    play(tmp_path / "home", bots=["random", str(mine)], listener=Editor())
    assert [match["faults"] for match in stored(tmp_path / "home")] == [[]] * 6


@pytest.mark.edge
def test_auto_settles_a_clear_order_and_spends_its_matches_on_the_open_pair(tmp_path):
    bots = ["random", "greedy", {"name": "twin", "bot": "greedy"}]
    settings = {"bots": bots, "seed": 1, "deals": "auto", "max_deals": 120}
    play(tmp_path, **settings)
    played = Counter(frozenset(match["bots"]) for match in stored(tmp_path))
    assert played[frozenset(["greedy", "twin"])] == 240
    assert "Nothing to play" in play(tmp_path, **settings)

    play(tmp_path / "clear", bots=["random", "greedy"], seed=1, deals="auto")
    assert 40 <= len(stored(tmp_path / "clear")) <= 400


def test_auto_stops_at_max_minutes_and_says_so(tmp_path):
    bots = ["greedy", {"name": "twin", "bot": "greedy"}]
    said = play(tmp_path, bots=bots, deals="auto", margin=0.0001, max_deals=10**9, max_minutes=0.02)
    assert "stopped at max_minutes" in said


@pytest.mark.edge
def test_a_stopped_run_resumes_to_the_matches_of_an_unbroken_one(tmp_path):
    stop = threading.Event()

    class Stopper(Notes):
        def progress(self, done, total, label):
            if "match" in label and done:
                stop.set()

    settings = {"bots": THREE, "seed": 3, "deals": 20}
    play(tmp_path / "a", listener=Stopper(), stop=stop, **settings)
    assert 0 < len(stored(tmp_path / "a")) < 120
    play(tmp_path / "a", **settings)
    play(tmp_path / "b", **settings)
    assert stored(tmp_path / "a") == stored(tmp_path / "b")
