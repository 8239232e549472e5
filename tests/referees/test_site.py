"""A ladder and its pages, with a game that is a program."""

import io
import json
import zipfile

import pytest

from tests.served import Server, Table

pytestmark = pytest.mark.edge

expect = pytest.importorskip("playwright.sync_api").expect

RIDERS = ["--bot", "tron/bots/fill.py", "--bot", "tron/bots/wander.py", "--game", "./tron"]

PRYING_VIEWER = """<p id="step"></p><p id="page"></p><p id="network"></p><script>
onmessage = ({ data }) => step.replaceChildren(`${data.step} ${data.names.length} ${data.frame.map.length}`);
try { page.textContent = parent.document.title; } catch { page.textContent = "kept out"; }
fetch(location.href).then(() => "reached", () => "kept out").then((text) => { network.textContent = text; });
</script>"""


def ladder(arena, game, bots):
    file = arena.write("club.toml", f'bots = {bots}\ndeals = 2\n[[division]]\ngame = "./{game}"')
    return Server(arena.home, "--ladder", file, "--workers", 1)


def unzipped(answer):
    return zipfile.ZipFile(io.BytesIO(answer.text.encode(errors="surrogateescape")))


def test_a_member_learns_the_game_from_the_site_and_uploads_its_kit(arena, auction):
    with ladder(arena, "auction", ["auction/bots/low.py"]) as server:
        for address in ("rules", "protocol", "enter"):
            text = server.ask(address).text
            assert ("The highest bid gains" in text, "<script>alert" in text) == (True, False)
        assert "&#34;worth&#34;" in server.ask("protocol").text
        assert "kits/auction/python.zip" in server.ask("enter").text
        token = server.token("ann")
        kit = server.ask("kits/auction/python.zip").text.encode(errors="surrogateescape")
        assert server.upload(token, "mine", kit, "mine.zip").status == 202
        assert server.rated("mine")["mean_score"] > 0
        assert server.ask("api/games/auction.zip", token).status == 403
        assert "Try it: auction" not in server.ask("rules").text
        assert "not on offer" in Table(server, "auction", "random").answer.json["error"]


def test_only_a_member_can_fetch_a_game_that_allows_it(arena, tron, page):
    with ladder(arena, "tron", ["random"]) as server:
        assert server.ask("api/games/tron.zip").status == 401
        page.goto(f"{server.url}enter")
        page.locator("form.download input").fill(server.token("ann"))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download tron.zip").click()
        zipfile.ZipFile(download.value.path()).extractall(arena.folder / "fetched")
    ours, theirs = (arena("check", folder).stdout.splitlines()[0] for folder in ("./tron", "fetched/tron"))
    assert ours == theirs


def test_a_viewer_gets_each_step_and_reaches_neither_the_page_nor_the_network(arena, tron, browser):
    (tron / "viewer.html").write_text(PRYING_VIEWER)
    arena("run", *RIDERS, "--deals", 1, "--name", "t")
    arena("report", "t", "site")
    with Server(arena.home) as server, browser.new_page() as page:
        for address in (f"{server.url}matches/1", (arena.folder / "site/matches/1.html").as_uri()):
            page.goto(address)
            viewer = page.frame_locator("iframe")
            expect(viewer.locator("p")).to_have_text(["0 2 12", "kept out", "kept out"])
            page.keyboard.press("ArrowRight")
            expect(viewer.locator("#step")).to_have_text("1 2 12")
            first = json.loads(server.ask("api/matches/1").text)
            expect(page.locator("#moves li")).to_have_count(len(first["moves"]) // 2 + 1)


def test_a_person_who_plays_is_sent_no_secret(arena, tron):
    manifest = (tron / "game.toml").read_text()
    (tron / "game.toml").write_text(manifest.replace("has_secrets = false", ""))
    arena("run", *RIDERS, "--deals", 1, "--name", "t")
    with Server(arena.home) as server, Table(server, "tron", "random", seat=1) as table:
        table.play_out()
        assert "riders: [[" in table.frames[0]["table"]["text"]
        assert [frame["drawn"] for frame in table.frames] == [None] * len(table.frames)
        assert {frame["said"] for frame in table.frames[1:]} == {"human: N"}
        assert table.replay()["frames"][0]["drawn"]["map"]


def test_a_person_plays_in_the_game_s_own_viewer(arena, tron, page):
    arena("run", *RIDERS, "--deals", 1, "--name", "t")
    with Server(arena.home) as server, Table(server, "tron", "random") as table:
        page.goto(f"{server.url}play/{table.key}")
        expect(page.frame_locator("iframe").locator("p")).to_contain_text("human")
        page.get_by_role("button", name="N", exact=True).click()
        expect(page.locator("#caption")).to_contain_text("human: N")
