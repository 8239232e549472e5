"""The read-only site over HTTP."""

import gc
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote, urlsplit

import pytest

from arena.formats.round_robin import RoundRobin
from arena.publish import cache
from arena.publish.members import Members
from arena.store import roster, tournaments
from arena.store.home import Home
from tests.cli_helper import Arena, eventually
from tests.played import MARKUP, SECRET_LOG, bot, division, play
from tests.served import PATIENCE, Server


def test_the_api_gives_what_the_command_line_prints(site, tmp_path):
    arena = Arena(tmp_path)
    printed = arena("leaderboard", "spring", "--format", "json", "--home", site.home).stdout
    assert site.ask("api/tournaments/SPRING/leaderboard").json == json.loads(printed)
    exported = arena.export("spring", "--events", "--home", site.home)
    assert site.ask(f"api/matches/{exported[0]['id']}").json == exported[0]
    listed = {each["name"]: each for each in site.ask("api/tournaments").json}
    assert listed["spring"]["matches"] == len(exported)


def test_no_public_page_has_markup_from_a_bot_a_log_or_the_seed(site, find_match):
    match = find_match("spring", lambda match: match.record.faults and match.record.notes)
    paths = ["", "rules", "enter", "tournaments/spring", f"matches/{match.id}"]
    paths += [f"tournaments/spring/bots/{quote(name)}" for name in ("clumsy", "noter", "žofie")]
    for path in [*paths, "api/tournaments", f"api/matches/{match.id}"]:
        answer = site.ask(path)
        assert answer.status == 200, path
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert "unsafe" not in answer.headers["Content-Security-Policy"]
        assert SECRET_LOG not in answer.text
        assert match.tournament.seed.hex() not in answer.text
        assert path.startswith("api/") or MARKUP not in answer.text


def test_practice_is_private(site, find_match):
    match = find_match("practice")
    assert "practice" not in site.ask("").text + site.ask("api/tournaments").text
    paths = [
        "tournaments/practice",
        "tournaments/practice/bots/plain",
        "api/tournaments/practice/leaderboard",
    ]
    assert {site.ask(path).status for path in [*paths, f"matches/{match.id}", f"api/matches/{match.id}"]} == {
        404
    }


def test_a_deal_is_hidden_even_from_an_author_until_every_rotation_is_played(site, find_match):
    token = site.token("Clumsy's author")
    arguments = "halfway", ["plain", "clumsy"], [division("down-under")]
    with Home(site.home) as home:
        roster.add(home, "clumsy", "Clumsy's author", bot("clumsy").source_hash, is_strangers=True)
        play(home, *arguments, deals=8, rotations=[0])
    match = find_match("halfway", lambda match: match.record.faults)
    paths = f"matches/{match.id}", f"api/matches/{match.id}"

    def owner_sees():
        return "halfway" in {each["tournament"] for each in site.ask("api/bots/clumsy", token).json["faults"]}

    assert [site.ask(path).status for path in paths] == [404, 404]
    assert "it played" not in site.ask("tournaments/halfway/bots/clumsy").text
    assert "8 to play" in site.ask("tournaments/halfway").text
    assert not owner_sees()

    with Home(site.home) as home:
        play(home, *arguments, deals=8, rotations=[1])
    assert [site.ask(path).status for path in paths] == [200, 200]
    assert owner_sees()
    assert eventually(lambda: site.rows("halfway")["plain"]["matches"]) == 16


def test_a_bots_pages_list_each_of_its_matches_once(site):
    first, second, third = (site.ask(f"tournaments/spring/bots/plain?page={n}").text for n in (1, 2, 3))
    counts = [text.count('href="../../../matches/') for text in (first, second, third)]
    # Three tables of two and three of three, with three deals each.
    assert sum(counts) == 3 * 3 * 2 + 3 * 3 * 3
    assert (first + second + third).count(">down-under</td>") == 3 * 3 * 2
    assert "?page=2" in first
    assert "?page=3" in second
    assert "?page=4" not in third


@pytest.mark.parametrize(
    "path",
    [
        "nowhere/at/all",
        "docs",
        "matches/one",
        f"matches/{10**30}",
        "api/matches/-1",
        "tournaments/%ff%00",
        "tournaments/spring/bots/nobody",
        "tournaments/spring/bots/plain?page=0",
        "static/%2e%2e/app.py",
    ],
)
def test_a_wrong_address_is_a_plain_404(site, path):
    answer = site.ask(path)
    assert answer.status == 404
    assert str(site.home) not in answer.text
    assert answer.json["error"] if path.startswith("api/") else "<h1>Not found</h1>" in answer.text


def test_an_unchanged_board_is_not_sent_again(site):
    tag = site.ask("tournaments/spring").headers["ETag"]
    assert site.ask("tournaments/spring", headers={"If-None-Match": tag}).status == 304


def test_many_requests_rate_an_unchanged_tournament_once(site, monkeypatch):
    taken, take = [], cache.take_snapshot
    monkeypatch.setattr(cache, "take_snapshot", lambda *given: taken.append(1) or take(*given))
    monkeypatch.setattr(cache, "_REST", 0)
    monkeypatch.setattr(cache, "_LEAST_REST_SECONDS", 0)
    snapshots = cache.Snapshots(site.home)
    with ThreadPoolExecutor(20) as threads:
        assert len({id(each) for each in threads.map(snapshots.get, ["spring"] * 100)}) == 1
    assert len(taken) == 1


def test_without_a_ladder_no_token_can_upload(site):
    answer = site.upload(site.token("Hopeful"), "hopeful")
    assert answer.status == 403
    assert "read-only" in answer.json["error"]
    assert "<form" not in site.ask("enter").text


def test_a_port_in_use_is_a_plain_error(site, tmp_path):
    assert "Choose another --port" in Arena(tmp_path).error("serve", "--port", urlsplit(site.url).port)


def test_an_empty_home_is_served_without_being_made_and_a_damaged_one_stays_unnamed(tmp_path):
    with Server(tmp_path / "home") as server:
        assert "Nothing has been played" in server.ask("").text
        assert not server.home.exists()
        with Home(server.home) as home, home.writing():
            tournaments.create(home, "late", RoundRobin(), "event", b"seed", seed_is_chosen=False)
        assert [each["name"] for each in server.ask("api/tournaments").json] == ["late"]

        (server.home / "arena.db").write_bytes(b"no database" * 100)
        answer = server.ask("")
        assert answer.status == 503
        assert str(server.home) not in answer.text
        assert "damaged" in server.log.read_text()

        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE) == 130


def test_the_reviewer_ends_with_its_site_and_says_nothing(tmp_path, recwarn):
    members = Members(cache.Snapshots(tmp_path))
    del members
    gc.collect()
    assert [str(each.message) for each in recwarn] == []
