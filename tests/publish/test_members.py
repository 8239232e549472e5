"""A member who has a browser and a token."""

import re
from datetime import UTC, datetime

import pytest

from arena.games.keys import bot_seed, derive, key_from_seed
from arena.publish.site import Site
from arena.store import roster
from arena.store.home import Home
from tests.bots.packing import zipped
from tests.cli_helper import Arena, eventually
from tests.played import SECRET_LOG, bot, division, play
from tests.served import BOT, LADDER, Server

pytestmark = pytest.mark.edge

expect = pytest.importorskip("playwright.sync_api").expect

CHECK_DEALS = [derive(key_from_seed("check"), f"check/down-under/{number}") for number in range(6)]
CHECK_SEEDS = [bot_seed(deal, seat) for deal in CHECK_DEALS for seat in (0, 1)]
# It knows the cards of its check, and crashes on any others.
FRAGILE = f"""{BOT}    elif message["type"] == "start":
        assert message["seed"] in {CHECK_SEEDS}, "my own error"
"""


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    (folder / "club.toml").write_text(LADDER.replace("deals = 2", "deals = 4\n[limits]\nmax_forfeits = 2"))
    flags = "--ladder", folder / "club.toml", "--workers", 1, "--upload-every", 0, "--sandbox", "none"
    with Server(folder / "home", *flags) as server:
        yield server


def sign_in(page, server, token, path="me"):
    page.goto(server.url + path)
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Show my bots").click()


def upload(page, path):
    page.get_by_label("File").set_input_files(path)
    page.get_by_role("button", name="Upload").click()


def test_the_own_page_shows_versions_and_updates_without_disturbing(page, club):
    token = club.token("Own pager")
    club.upload(token, "paged", BOT, "first.py")
    club.rated("paged")
    sign_in(page, club, "wrong")
    expect(page.locator("#refusal")).to_contain_text("unknown or revoked")
    sign_in(page, club, token)
    expect(page.locator("#state-1")).to_contain_text("version 1 is the one that plays")
    expect(page.locator(".mistakes li").first).to_contain_text("would have added")
    log = page.locator("#" + page.locator("details[id^=log]").first.get_attribute("id"))
    log.locator("summary").focus()
    page.keyboard.press("Enter")

    club.upload(token, "paged", BOT + "# a comment", "second.py")
    expect(page.locator("details[id^=upload]").first).to_contain_text(
        re.compile(r"version\s2.*UTC.*second\.py", re.S)
    )
    expect(page.locator(".versions")).to_contain_text(
        re.compile(r"beside version\s1:\s+(too close|better|worse)")
    )
    expect(log.locator("pre")).to_be_visible()
    expect(log.locator("summary")).to_be_focused()
    expect(log.locator("summary")).to_contain_text(re.compile(r"version\s1, match \d+"))

    Arena(club.home.parent)("retire", "paged", "--home", club.home)
    page.reload()
    expect(page.locator("#state-1")).to_contain_text("retired")
    assert "private thoughts" not in club.ask("me").text + club.ask("me", club.token("A stranger")).text
    page.get_by_role("link", name="Forget my token").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_disqualified_bots_author_is_told_and_reaches_the_error(page, club, tmp_path):
    source = tmp_path / "fragile.py"
    source.write_text(FRAGILE)
    arena, token = Arena(tmp_path), club.token("Fragile")
    club.upload(token, "fragile", source.read_text(), "fragile.py")
    eventually(lambda: club.rows().get("fragile", {}).get("status") == "disqualified")

    page.goto(f"{club.url}tournaments/club")
    page.locator("tr", has_text="fragile").get_by_role("link", name="Watch it").click()
    page.get_by_role("link", name="their own page").click()
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Show my bots").click()
    expect(page.locator("details[id^=fault][open]")).to_contain_text("my own error")
    expect(page.locator("#state-1")).to_contain_text("disqualified from down-under (crash: 2 forfeits")

    page.get_by_role("link", name="Upload a version").click()
    page.get_by_label("Name").fill("fragile")
    upload(page, source)
    expect(page.locator("#news")).to_contain_text("same files that are disqualified")
    arena.env["ARENA_TOKEN"] = token
    assert "are disqualified from down-under" in arena("submit", source, "--server", club.url, code=1).stderr


def test_a_freeze_hides_an_authors_forfeits_and_not_the_disqualification(tmp_path):
    terms = LADDER.replace("deals = 2", "freeze = 2020-01-01\ndeals = 4\n[limits]\nmax_forfeits = 2")
    (tmp_path / "club.toml").write_text(terms)
    with Server(
        tmp_path / "home", "--ladder", tmp_path / "club.toml", "--workers", 1, "--sandbox", "none"
    ) as server:
        token = server.token("Fragile")
        server.upload(token, "fragile", FRAGILE, "fragile.py")
        eventually(lambda: "disqualified from" in server.ask("me", token).text)
        text = server.ask("me", token).text
        assert ("is frozen" in text, "my own error" in text, "/matches/" in text) == (True, False, False)
        assert "fragile" not in server.ask("tournaments/club").text


def test_a_failed_file_that_is_mended_on_disk_goes_up_after_a_few_seconds(page, ladder, tmp_path):
    source = tmp_path / "fixed.py"
    source.write_text(BOT.replace("    if message", "    print(message)\n    if message"))
    page.goto(f"{ladder.url}enter")
    page.get_by_label("Token").fill(ladder.token("Mender"))
    page.get_by_label("Name").fill("fixed")
    upload(page, source)
    expect(page.locator("#outcome")).to_contain_text("print(message, file=sys.stderr)")
    assert page.get_by_label("File").input_value() == ""

    page.get_by_label("File").set_input_files(source)
    # The browser notes a chosen file's time a moment later. It has done so once it has read the file.
    page.get_by_label("File").evaluate("input => input.files[0].text()")
    source.write_text(BOT)
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#news")).to_contain_text("Choose it again")
    expect(page.locator("#outcome")).to_be_empty()
    upload(page, source)
    expect(page.locator("#news")).to_contain_text("version 2, passed")
    expect(page.locator("#outcome")).to_contain_text("without a fault")
    upload(page, source)
    expect(page.locator("#news")).to_contain_text("too recent")
    expect(page.locator("#outcome")).to_be_empty()


def test_the_answer_to_an_upload_is_in_view_and_keeps_its_lines(page, club, tmp_path):
    unclear = tmp_path / "unclear.zip"
    unclear.write_bytes(zipped({"one.py": BOT, "two.py": BOT}))
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{club.url}enter")
    page.get_by_label("Token").fill(club.token("Unclear"))
    page.get_by_label("Name").fill("unclear")
    upload(page, unclear)
    expect(page.locator("#answer")).to_contain_text("bot.toml")
    expect(page.locator("#answer")).to_be_in_viewport(ratio=1)
    assert any(line.strip().startswith("entry = ") for line in page.inner_text("#answer").splitlines())


def test_a_mistyped_name_that_failed_can_be_removed_and_the_form_knows_the_right_one(page, club):
    token = club.token("Typist")
    club.upload(token, "tpyed", "1 / 0")
    assert club.checked(token, "tpyed")["status"] == "failed"
    club.upload(token, "typed", BOT + "# typed")
    assert club.checked(token, "typed")["status"] == "passed"
    for name, asker in (("typed", token), ("tpyed", club.token("Another")), ("nobody", token)):
        assert club.ask(f"api/bots/{name}", asker, method="DELETE").status == 403
    sign_in(page, club, token)
    page.get_by_role("link", name="Upload a version").click()
    expect(page.get_by_label("Name")).to_have_value("typed")
    page.go_back()
    page.get_by_role("button", name="Remove it").click()
    expect(page.locator("section h2")).to_have_text(["typed"])
    assert club.ask("api/me", token).json["bots"] == ["typed"]


def test_typing_replaces_a_name_that_was_suggested_after_the_field_was_entered(page, club):
    token = club.token("Hasty")
    club.upload(token, "hasty", BOT + "# hasty")
    page.goto(f"{club.url}enter")
    page.get_by_label("Token").fill(token)
    # Leaving the token's field asks for the suggestion.
    page.get_by_label("Name").focus()
    expect(page.get_by_label("Name")).to_have_value("hasty")
    page.keyboard.type("other")
    assert page.get_by_label("Name").input_value() == "other"


def test_a_removed_bot_is_back_on_the_page_with_its_next_upload(club):
    token = club.token("Returner")
    for source in ("1 / 0", "2 / 0"):
        club.upload(token, "returning", source)
        assert club.checked(token, "returning")["status"] == "failed"
        assert "returning" in club.ask("me", token).text
        assert club.ask("api/bots/returning", token, method="DELETE").status == 204
        assert "returning" not in club.ask("me", token).text


def test_costliest_moves_stay_while_a_newcomer_plays_and_need_a_judge(tmp_path):
    pytest.importorskip("pyspiel")
    cards, board = [division("down-under")], [division("openspiel:tic_tac_toe")]
    with Home(tmp_path) as home:
        for name in ("bold", "plain"):
            upload = roster.add(home, name, name, bot(name).source_hash, is_strangers=False)
            roster.conclude(home, upload, passed=True, report="")
        play(home, "cards", ["bold", "noter"], cards)
        play(home, "board", ["plain", "noter"], board)
        site = Site(tmp_path)

        def own(author):
            return site.own_page(author, 1, None)[0]

        review = eventually(lambda: own("bold").review)
        play(home, "cards", ["bold", "noter", "clumsy"], cards, rotations=[0])
        eventually(lambda: own("bold").standings[0].missing)
    assert review.mistakes
    assert own("bold").review == review
    assert (len(own("plain").standings), own("plain").reviewed) == (1, None)


def test_advice_is_for_somebody_who_has_no_shell_on_the_server(ladder):
    token = ladder.token("Advised")
    refusal = ladder.upload(token, "advised", zipped({"bot.py": BOT, "data": "0" * 3_000_000}), "a.zip").json
    assert "more than 2 MB" in refusal["error"]
    assert "--max-mb" not in refusal["error"]
    ladder.upload(token, "advised", "import no_such_library")
    output = ladder.checked(token, "advised")["versions"][0]["output"]
    assert "If it is a library, put it there too" in output
    assert "PATH" not in output


@pytest.mark.parametrize("hidden_by", ["nothing", "gauntlet", "freeze"])
def test_an_open_gauntlet_and_a_freeze_hide_their_cards_from_a_member_too(site, hidden_by):
    names = [f"{kind}-{hidden_by}" for kind in ("noter", "clumsy")]
    keys = {"gauntlet": {"kind": "gauntlet", "opponents": ["plain"]}, "freeze": {"freeze": datetime.now(UTC)}}
    with Home(site.home) as home:
        for name in names:
            own = roster.add(home, name, hidden_by, bot(name).source_hash, is_strangers=False)
            roster.conclude(home, own, passed=True, report="")
        play(
            home,
            f"hidden-by-{hidden_by}",
            [*names, "plain"],
            [division("down-under")],
            deals=6,
            **keys.get(hidden_by, {}),
        )
    token = site.token(hidden_by)
    assert ("being looked for" in site.ask("me", token).text) == (hidden_by == "nothing")
    eventually(lambda: "being looked for" not in site.ask("me", token).text)
    text = site.ask("me", token).text
    assert all(name in text for name in names)
    shown = [secret in text for secret in (SECRET_LOG, "it played", "would have added", "/matches/")]
    assert shown == [hidden_by == "nothing"] * 4
    if hidden_by == "nothing":
        assert text.count('id="fault-') == 10
        assert (
            site.ask(re.search(r'href="(\?most=\d+)', text)[1].replace("?", "me?"), token).text.count(
                'id="fault-'
            )
            == 12
        )
        with Home(site.home) as home:
            play(home, "later", [names[0], "plain"], [division("down-under")], deals=1, **keys["gauntlet"])
        later = site.ask("me", token).text
        assert "tournaments/later" in later
        assert later.count("would have added") == text.count("would have added")
