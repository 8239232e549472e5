"""What the public sees of a private tournament, a frozen one and an open gauntlet."""

import json
import re
from datetime import UTC, datetime

import pytest

from arena.store.home import Home
from tests import needs
from tests.cli_helper import Arena, eventually
from tests.played import MARKUP, division, play
from tests.served import BOT, LADDER, Server

GAME = [division("crazy-eights")]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("public"))
    with Home(arena.home):
        pass
    with Server(arena.home) as server:
        yield arena, server


def ids_of(arena, name):
    return {match["id"] for match in arena.export(name)}


def statuses(server, ids):
    return {server.ask(f"{path}/{each}").status for each in ids for path in ("matches", "api/matches")}


@pytest.mark.edge
def test_a_private_tournament_is_on_no_page_and_no_route(served):
    arena, server = served
    run = ["run", "--bot", "greedy", "--bot", "random", "--game", "down-under", "--name", "hush", "--deals"]
    arena(*run, 1)
    assert server.ask("tournaments/hush").status == 200
    arena(*run, 1, "--private")
    assert "stays private" in arena(*run, 2).stderr
    arena("duel", "greedy", "random", "--game", "down-under", "--private", "--name", "hushed-duel")

    eventually(lambda: server.ask("tournaments/hush").status == 404)
    for name in ("hush", "hushed-duel"):
        paths = [
            f"tournaments/{name}",
            f"tournaments/{name}/bots/greedy",
            f"api/tournaments/{name}/leaderboard",
        ]
        assert {server.ask(path).status for path in paths} == {404}
        assert statuses(server, sorted(ids_of(arena, name))[:4]) == {404}
    assert "hush" not in server.ask("").text + server.ask("api/tournaments").text
    assert "is private" in arena.error("report", "hush", "site")


def public_view(server, name):
    listed = next(each for each in server.ask("api/tournaments").json if each["name"] == name)
    page = server.ask(f"tournaments/{name}/bots/plain").text
    links = re.findall(r"matches/\d+", page)
    return listed["matches"], server.ask(f"api/tournaments/{name}/leaderboard").json["boards"], links


@pytest.mark.edge
@pytest.mark.parametrize("is_set_later", [False, True])
def test_a_freeze_stops_the_public_boards_counts_and_replays_until_the_close(served, is_set_later):
    arena, server = served
    name, names = f"frozen-{is_set_later}", ["plain", "noter", "clumsy"]
    with Home(arena.home) as home:
        play(home, name, names, GAME, deals=2, out_after=5)
        before, ids, freeze = public_view(server, name), ids_of(arena, name), datetime.now(UTC)
        for each in (None, freeze) if is_set_later else (freeze,):
            play(home, name, [*names[:2], "broken", "newcomer"], GAME, deals=5, out_after=5, freeze=each)

    eventually(lambda: "frozen" in server.ask(f"tournaments/{name}").text.replace(name, "").lower())
    assert public_view(server, name) == before
    assert (statuses(server, ids), statuses(server, ids_of(arena, name) - ids)) == ({200}, {404})
    assert server.ask(f"tournaments/{name}/bots/newcomer").status == 404
    assert "newcomer" in arena("leaderboard", name).stdout
    arena("report", name, name)
    assert json.loads((arena.folder / name / "leaderboard.json").read_text())["boards"] == before[1]
    assert {int(page.stem) for page in (arena.folder / name / "matches").iterdir()} <= ids

    arena("close", name, "--out", f"{name}.audit")
    eventually(lambda: public_view(server, name)[1] == [*arena.boards(name).values()])
    assert statuses(server, ids_of(arena, name)) == {200}


def test_an_open_gauntlet_shows_no_card_until_it_is_closed(served):
    arena, server = served
    with Home(arena.home) as home:
        names = ["plain", "clumsy", "broken", "noter"]
        play(home, "test", names, GAME, kind="gauntlet", opponents=["noter"], out_after=5)

    def everything():
        arena("report", "test", "test")
        paths = ["tournaments/test", "api/tournaments/test/leaderboard"]
        paths += [f"tournaments/test/bots/{name}" for name in names]
        files = [
            path.read_text(errors="replace")
            for path in (arena.folder / "test").rglob("*.*")
            if "static" not in path.parts
        ]
        return "".join([*(server.ask(path).text for path in paths), *files])

    # A fault's message can name cards.
    assert not re.search("it played (<|&lt;)", everything())
    assert statuses(server, ids_of(arena, "test")) == {404}
    assert not list((arena.folder / "test").glob("matches/*"))
    arena("close", "test", "--out", "test.audit")
    eventually(lambda: "it played <" in server.ask("api/tournaments/test/leaderboard").text)
    assert statuses(server, ids_of(arena, "test")) == {200}


def test_a_visitor_reads_a_bracket_and_a_gauntlets_scores(page, served):
    expect = pytest.importorskip("playwright.sync_api").expect
    arena, server = served
    with Home(arena.home) as home:
        play(home, "cup", ["plain", "clumsy", "broken"], GAME, kind="knockout", deals=40, title=MARKUP)
        play(home, "marks", ["plain", "broken", "noter"], GAME, kind="gauntlet", opponents=["noter"])
    page.goto(server.url)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator(".bracket")).to_contain_text("more than luck would explain")
    page.locator(".bracket").get_by_role("link", name="plain").last.click()
    expect(page.locator("h1")).to_contain_text("plain")
    page.goto(f"{server.url}tournaments/marks")
    expect(page.get_by_role("row", name="plain").first).to_contain_text("50")


@pytest.mark.edge
def test_a_frozen_ladder_plays_on_in_private_and_replays_a_void(tmp_path):
    needs.sandbox("bubblewrap")
    arena = Arena(tmp_path)
    file = arena.write("club.toml", LADDER)
    with Server(arena.home, "--ladder", file, "--workers", 1, "--upload-every", 0) as server:
        token = server.token("Ada")
        first = server.upload(token, "mine").json["version"]
        eventually(lambda: server.rated("mine")["matches"] == 4)
        file.write_text(f"freeze = {datetime.now(UTC).isoformat()}\n{LADDER}")
        eventually(lambda: server.ask("api/tournaments").json[0]["frozen_at"])
        second = server.upload(token, "mine", f"{BOT}# better").json["version"]
        eventually(lambda: len(arena.export("club")) == 8)
        assert server.rows()["mine"]["version"] == first
        assert second not in server.ask("tournaments/club/bots/mine").text
        assert {log["version"] for log in server.ask("api/bots/mine", token).json["logs"]} == {first}

        def succeeds(*command):
            with arena.start(*command) as process:
                process.communicate()
            return process.returncode == 0

        eventually(lambda: succeeds("void", "club", "--bot", f"mine@{second}", "--reason", "slow", "--yes"))
        eventually(lambda: len(arena.export("club")) == 8)
        eventually(lambda: succeeds("close", "club", "--out", "audit"))
        server.rated("mine", second)
