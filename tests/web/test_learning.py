"""What the site teaches a newcomer, and how it shows large boards."""

import io
import json
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from arena.base.labels import short_names
from arena.bots.starters import KITS
from arena.games.keys import key_from_seed
from arena.match.referee import play_match
from arena.publish.frames import replay_of
from arena.rating.pairs import shares_of
from arena.rating.tally import Tally
from arena.store import matches
from arena.store.home import Home
from arena.store.tournaments import add_sandbox
from arena.web.plots import whole_percent
from tests.cli_helper import Arena
from tests.played import SECRET_LOG, Player, division, play
from tests.served import Server

expect = pytest.importorskip("playwright.sync_api").expect

LONG = [f"{'a-very-long-name-' * 2}{middle}{'-that-goes-on' * 2}".ljust(64, "x") for middle in ("one", "two")]


@pytest.fixture(scope="module")
def large(site):
    with Home(site.home) as home:
        names = [*LONG, "clumsy", *(f"plain-{number}" for number in range(13))]
        play(home, "large", names, [division("crazy-eights")], deals=1)
        play(
            home,
            "three",
            [*LONG, "clumsy"],
            [division("crazy-eights", 3, points=True, draw_until_playable=True)],
            deals=1,
        )
        play(
            home,
            "eight",
            [*LONG, *names[3:9]],
            [division("crazy-eights", 8, points=True, target=30)],
            deals=1,
        )
    return f"{site.url}tournaments/large"


def test_the_protocol_has_real_messages_and_no_dead_link(page, site):
    page.goto(f"{site.url}protocol")
    hello, turn = (json.loads(text) for text in page.locator("pre.wrapped").all_inner_texts()[:2])
    assert (hello["type"], turn["type"], set(turn["legal"]) <= set(turn["view"]["hand"])) == (
        "hello",
        "turn",
        True,
    )
    for anchor in page.locator('main a[href^="#"]').evaluate_all("links => links.map(each => each.hash)"):
        expect(page.locator(anchor)).to_have_count(1)
    addresses = page.locator("main a").evaluate_all("links => links.map(each => each.href.split('#')[0])")
    assert any("schemas/" in each for each in addresses)
    assert {site.ask(each.removeprefix(site.url)).status for each in addresses} == {200}


def test_each_kit_is_there_without_a_ladder_and_the_python_one_passes_as_it_is(site, ladder):
    kits = {name: site.ask(f"kits/{name}.zip").text.encode(errors="surrogateescape") for name in KITS}
    assert all(zipfile.ZipFile(io.BytesIO(kit)).namelist() for kit in kits.values())
    assert all(f"kits/{name}.zip" in site.ask("enter").text for name in KITS)
    assert site.ask("kits/cobol.zip").status == 404
    token = ladder.token("Kit taker")
    ladder.upload(token, "from-a-kit", kits["python"], "python.zip")
    assert ladder.checked(token, "from-a-kit")["status"] == "passed"


def test_the_enter_page_states_the_ladders_own_terms(page, ladder):
    page.goto(f"{ladder.url}enter")
    expect(page.locator("#terms")).to_contain_text(
        "down-under at 2 seats, by the default rules. A move may take 1,000 ms"
    )
    for said in ("This server runs python", "numpy", "sys.stderr", "bot.toml"):
        expect(page.locator("main")).to_contain_text(said)


def test_a_bot_is_found_by_name_and_the_heat_map_keeps_its_names(page, large):
    page.set_viewport_size({"width": 390, "height": 600})
    page.goto(large)
    page.get_by_label("Find a bot").fill("CLUM")
    expect(page.locator(".board tbody tr:visible")).to_have_count(1)
    page.evaluate("live.refresh()")
    expect(page.locator(".board tbody tr:visible")).to_have_count(1)
    assert len(set(page.locator(".heat tbody th").all_inner_texts())) == 16
    page.locator(".map").evaluate("map => { map.scrollIntoView(); map.scrollTo(999, 999); }")
    expect(page.locator(".heat tbody th").last).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".heat thead th").last).to_be_in_viewport(ratio=0.9)


def test_long_names_make_no_page_wider_than_a_phone(page, site, large, find_match):
    page.set_viewport_size({"width": 360, "height": 720})
    for url in (
        site.url,
        large,
        f"{large}/bots/{LONG[0]}",
        f"{large}/screen",
        f"{site.url}protocol",
        f"{site.url}matches/{find_match('large').id}",
    ):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, url


def test_a_bots_matches_filter_and_its_forfeits_lead_on(page, large):
    page.goto(f"{large}/bots/clumsy")
    expect(page.locator("#forfeits")).to_contain_text("the latest 10 of 15")
    expect(page.locator("#forfeits")).to_contain_text("error output is private")
    page.get_by_role("link", name="All its forfeits").click()
    expect(page.locator("#matches .tag.failed")).to_have_count(15)
    page.get_by_label("Which matches").select_option("lost")
    page.get_by_label("Opponent").select_option("plain-3")
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_url(re.compile("only=lost&against=plain-3"))
    rows = page.locator("#matches tr").all_inner_texts()
    assert rows
    assert all("2 of 2" in row and "plain-3" in row for row in rows)


@pytest.mark.edge
def test_a_bots_page_says_that_it_is_playing_and_updates(page, site):
    arguments = "under-way", ["plain", "noter"], [division("down-under")]
    with Home(site.home) as home:
        play(home, *arguments, rotations=[0])
        page.goto(f"{site.url}tournaments/under-way/bots/plain")
        expect(page.locator(".notice")).to_contain_text("The run has stopped with 3 of its matches to go")
        with home.running("under-way"):
            expect(page.locator(".notice")).to_contain_text("being played: 3 to go")
        expect(page.locator(".notice")).to_contain_text("stopped")
        play(home, *arguments)
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.locator("#matches tr")).to_have_count(6)


@pytest.mark.edge
def test_a_page_says_when_its_server_has_stopped(page, tmp_path):
    with Home(tmp_path / "home") as home:
        play(home, "t", ["plain", "noter"], [division("down-under")], rotations=[0])
        with home.running("t"), Server(home.path) as server:
            page.goto(f"{server.url}tournaments/t/bots/plain")
            expect(page.locator(".notice")).to_contain_text("being played")
            expect(page.locator("#stale")).to_be_hidden()
    expect(page.locator("#stale")).to_be_in_viewport()
    expect(page.locator(".notice")).to_be_hidden()


@pytest.mark.edge
def test_the_filters_boxes_agree_with_the_list_after_back_and_after_an_update(page, site):
    terms = [division("down-under")]
    with Home(site.home) as home:
        play(home, "filtered", ["plain", "noter", "plain-2"], terms, deals=1)
        page.goto(f"{site.url}tournaments/filtered/bots/plain")
        page.get_by_label("Opponent").select_option("noter")
        page.get_by_role("button", name="Show").click()
        expect(page.locator("#matches tr")).to_have_count(2)
        page.go_back()
        expect(page.locator("#matches tr")).to_have_count(4)
        expect(page.get_by_label("Opponent")).to_have_value("")
        page.get_by_label("Opponent").select_option("noter")
        play(home, "filtered", ["plain", "noter", "plain-2", "bold"], terms, deals=1)
    expect(page.locator("#matches tr")).to_have_count(6)
    expect(page.get_by_label("Opponent")).to_have_value("noter")


@pytest.fixture(scope="module")
def contests(site):
    """Bots that play alike draw every tie of a game without chance."""
    pytest.importorskip("pyspiel")
    terms = [division("openspiel:tic_tac_toe", opening_moves=0)]
    names = [*LONG, *(f"plain-{'W' * 40}-{number}" for number in range(7))]
    with Home(site.home) as home:
        play(home, "level-cup", names, terms, deals=1, kind="knockout")
        play(home, "level-swiss", names, terms, deals=1, kind="swiss", rounds=3)
    return f"{site.url}tournaments/level"


@pytest.mark.edge
def test_a_bots_page_has_its_place_and_its_ties(page, contests):
    page.goto(f"{contests}-cup/bots/{LONG[0]}")
    expect(page.locator("#standing header")).to_contain_text(re.compile(r"Champion\s+place 1 of 9"))
    expect(page.locator("#standing tr").first).to_contain_text(re.compile(r"Round of 16\s+bye"))
    expect(page.locator("#standing tr").last).to_contain_text(f"won 101–101, by seed against {LONG[1]}")
    page.goto(f"{contests}-cup/bots/plain-{'W' * 40}-0")
    expect(page.locator("#standing header")).to_contain_text(re.compile(r"Eliminated\s+place 3–4 of 9"))
    page.goto(f"{contests}-swiss/bots/{LONG[0]}")
    expect(page.locator("#standing header")).to_contain_text(re.compile(r"place \d of 9 ·\s+points 1.5"))
    expect(page.locator("#standing tr")).to_have_count(3)


@pytest.mark.edge
@pytest.mark.parametrize(
    ("kind", "words"), [("cup", "level at 101–101.*better seed"), ("swiss", "3 bots are level")]
)
@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1920, 1080)])
def test_the_screen_says_what_decided_and_long_names_stay_on_it(page, contests, kind, words, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"{contests}-{kind}/screen")
    expect(page.locator("#decider")).to_contain_text(re.compile(words))
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
        width,
        height,
    ]


def test_versions_are_compared_only_against_the_same_opponents(site):
    with Home(site.home) as home:
        for names in (["plain@1", "noter", "broken"], ["plain@2", "noter"]):
            play(home, "versions", names, [division("down-under")], deals=12)
    text = " ".join(re.sub("<[^>]+>", "", site.ask("tournaments/versions/bots/plain").text).split())
    assert re.search(r"too close to call \(\+0\.0 ± \d+\.\d points against 1 opponent\)", text)


def test_a_share_at_a_large_table_is_that_of_its_deals():
    deals = [
        [(bytes([(s + r) % 3 for s in range(3)]), bytes(places[r])) for r in range(3)]
        for places in ([[1, 2, 3], [2, 1, 3], [1, 1, 3]], [[3, 2, 1], [1, 3, 2], [2, 3, 1]])
    ]
    tally = Tally(3)
    tally.add(deals)
    for index in range(3):
        own = [
            sum(
                (p[s.index(index)] < other) + (p[s.index(index)] == other) / 2 for s, p in deal for other in p
            )
            - 1.5
            for deal in deals
        ]
        shares = shares_of(index, tally)
        assert (shares.total, shares.squares) == pytest.approx(
            (sum(own) / 6, sum(each**2 for each in own) / 36)
        )


@pytest.mark.edge
def test_the_screen_is_live_has_no_controls_and_keeps_to_a_freeze(page, site):
    arguments = "hall", ["plain", "noter"], [division("down-under")]
    with Home(site.home) as home:
        play(home, *arguments, deals=1)
        page.goto(f"{site.url}tournaments/hall/screen")
        play(home, *arguments, deals=2)
        expect(page.locator("header")).to_contain_text("4 matches")
        board = page.inner_text(".standings")
        play(home, *arguments, deals=9, freeze=datetime.now(UTC) - timedelta(milliseconds=1))
        expect(page.locator("header")).to_contain_text("rozen on")
        assert page.inner_text(".standings") == board
        expect(page.locator("a, button, input, select")).to_have_count(0)
        play(
            home,
            "hall-cup",
            [f"plain-{number}" for number in range(16)],
            [division("crazy-eights")],
            deals=1,
            kind="knockout",
            out_after=0,
            rotations=[0],
        )
    page.goto(f"{site.url}tournaments/hall-cup/screen")
    expect(page.locator(".tie")).to_have_count(15)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_the_match_that_disqualified_a_bot_can_be_watched(site, tmp_path):
    with Home(site.home) as home:
        play(
            home,
            "put-out",
            ["broken", *(f"plain-{n}" for n in range(7))],
            [division("down-under", 8)],
            rotations=[0],
            deals=1,
            out_after=1,
        )
    rows, html = site.rows("put-out"), site.ask("tournaments/put-out").text
    cited = re.search(r"in match (\d+)", rows["broken"]["reason"])[1]
    with Home(site.home) as home:
        seat = matches.get(home, int(cited)).names.index("broken")
    assert f'href="../matches/{cited}#forfeit={seat}"' in html
    replay = site.ask(f"matches/{cited}")
    assert (replay.status, f"me?match={cited}" in replay.text, SECRET_LOG in replay.text) == (
        200,
        True,
        False,
    )
    assert rows["plain-0"]["reason"] == "after a disqualification, there are too few bots for a table of 8"
    assert "too few bots for a table of 8" in site.ask("tournaments/put-out/screen").text
    arena = Arena(tmp_path)
    arena("report", "put-out", "site", "--home", site.home)
    assert (tmp_path / "site" / "matches" / f"{cited}.html").exists()
    assert "too few bots" in arena("leaderboard", "put-out", "--home", site.home).stdout


@pytest.mark.parametrize(
    ("game", "causes"),
    [
        ("down-under", [r"\d+ is over 77", r"\d+ is a multiple of 11", "changes direction", "two cards"]),
        ("crazy-eights", ["queen of spades costs", "no card to play", "eight is wild"]),
    ],
)
def test_captions_give_the_cause_and_write_cards_as_the_table_does(game, causes):
    terms, frames = division(game), []
    for deal in map(key_from_seed, range(8)):
        record = play_match(terms.load_game(), terms, deal, [Player("plain"), Player("plain")])
        frames += replay_of(terms, deal, record, ["x2", "QS"]).frames
    assert all(any(re.search(cause, frame.cause) for frame in frames) for cause in causes)
    moves = [frame for frame in frames if frame.number is not None]
    assert all(frame.said.startswith(("x2", "QS")[frame.seat]) for frame in moves)
    assert not any(re.search(r"\b([2-9TJQKA][CDHS]|x2|reverse)\b", frame.said[2:]) for frame in moves)
    assert all(
        ("queen" in frame.cause) == ("draws" in frame.said and frame.table.seats[frame.seat].just_drawn > 1)
        for frame in moves
        if "draws" in frame.said and game == "crazy-eights"
    )


UNREADABLE = """() => {
    const felt = document.getElementById("felt").getBoundingClientRect();
    const parts = [...document.querySelectorAll(".plate > *, .hand .card:not(.back)")];
    const boxes = parts.map((each) => each.getBoundingClientRect());
    const meet = (a, b) =>
        a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const outside = (a) =>
        a.left < felt.left || a.right > felt.right || a.top < felt.top || a.bottom > felt.bottom;
    const cut = (p) => p.scrollWidth > p.clientWidth + 1 || p.scrollHeight > p.clientHeight + 1;
    const tiny = (each) => parseFloat(getComputedStyle(each).fontSize) < 11.5;
    return [
        ...parts.filter((_, i) => outside(boxes[i]) || boxes.slice(0, i).some((b) => meet(b, boxes[i]))),
        ...[...document.querySelectorAll(".plate, .plate b, #caption")].filter(cut),
        ...[...document.querySelectorAll(".corner, .plate b, .badge")].filter(tiny),
        ...[document.documentElement].filter((page) => page.scrollWidth > innerWidth),
    ].map((each) => each.className || each.nodeName);
}"""


@pytest.mark.parametrize("name", ["large", "three", "eight"])
def test_on_a_phone_every_name_badge_and_card_can_be_read(page, site, large, find_match, name):
    page.set_viewport_size({"width": 390, "height": 720})
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{site.url}matches/{find_match(name).id}")
    found = page.evaluate(
        f"""() => [...Array(120).fill("next"), "last"].flatMap((button) => {{
            document.getElementById(button).click();
            return ({UNREADABLE})();
        }})"""
    )
    assert found == []
    expect(page.locator("#caption .result")).to_contain_text("place 1")
    if name == "eight":
        expect(page.locator(".about")).to_contain_text("30 points win")
        expect(page.locator(".about")).to_contain_text("House rules: rounds go on")
    page.get_by_role("link", name="crazy-eights", exact=True).click()
    expect(page.locator("article h2").first).to_contain_text("Crazy Eights")


@pytest.mark.parametrize(("width", "height"), [(720, 390), (390, 720)])
def test_a_tap_on_the_list_of_moves_leaves_the_table_in_view(page, site, large, find_match, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"{site.url}matches/{find_match('large').id}")
    page.locator("#moves li").last.click()
    expect(page.locator("#felt")).to_be_in_viewport(ratio=0.98)


def test_the_chart_is_the_viewers_and_puts_nothing_down_to_a_forced_move(page, site, large, find_match):
    match = find_match("large", lambda match: "draw" in match.record.moves and not match.record.faults)
    page.goto(f"{site.url}matches/{match.id}#start&seat=1")
    expect(page.locator("#played")).to_be_empty()
    page.goto(f"{site.url}matches/{match.id}#move={match.record.moves.index('draw')}&seat=1")
    expect(page.locator("#played")).to_have_text("no choice")
    captions = page.evaluate(
        """() => [...Array(200)].map(() => {
            document.getElementById("next").click();
            return document.querySelector(".chances figcaption").textContent;
        })"""
    )
    assert not any(re.search(r"[−+]0", each) for each in captions)
    expect(page.locator("#chance b")).to_have_text("100%" if match.record.places[1] == 1 else "0%")


def test_the_list_is_still_filtered_after_going_back(page, large):
    page.goto(large)
    page.fill("#find", "clumsy")
    page.get_by_role("link", name="clumsy").first.click()
    page.go_back()
    expect(page.locator("#find")).to_have_value("clumsy")
    expect(page.locator(".board tbody tr:visible")).to_have_count(1)


def test_the_screen_fills_a_projector_and_the_menu_fits_large_text(page, site, large):
    page.set_viewport_size({"width": 1024, "height": 768})
    for name in ("large", "spring"):
        page.goto(f"{site.url}tournaments/{name}/screen")
        assert (
            700
            < page.locator(".standings tr").last.evaluate("row => row.getBoundingClientRect().bottom")
            <= 768
        )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(site.url)
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    for link in page.locator(".masthead a").all():
        expect(link).to_be_in_viewport(ratio=1)


def test_a_click_on_the_chart_goes_there_and_the_keys_work(page, site, find_match):
    match = find_match("spring", lambda match: match.division.seats == 2 and not match.record.faults)
    page.goto(f"{site.url}matches/{match.id}")
    assert all(page.get_attribute(f"#chances .{part}", "d") for part in ("seat0", "seat1", "dealt"))
    expect(page.locator("#chance")).to_contain_text(f"{match.names[0]}'s chance")
    page.click("#chances")
    assert abs(int(page.input_value("#scrub")) - int(page.get_attribute("#scrub", "max")) / 2) <= 1
    page.keyboard.press("End")
    expect(page.locator("#chance b")).to_have_text("100%" if match.record.places[0] == 1 else "0%")
    page.keyboard.press("Home")
    page.keyboard.press("V")
    expect(page.locator("#eyes")).to_have_value("0")
    page.click("#next")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "true")

    with_stand_in = find_match("spring", lambda match: match.division.seats == 3 and match.record.faults)
    page.goto(f"{site.url}matches/{with_stand_in.id}")
    expect(page.locator("#moves .tag").first).to_have_text("stand-in")
    expect(page.locator("#chances")).to_have_count(0)


def test_small_things_are_said_truly(site):
    assert site.ask("tournaments/spring/").text == site.ask("tournaments/spring").text
    assert site.ask("nothing/").status == 404
    with Home(site.home) as home:
        tournament = play(
            home, "latest", ["plain", "noter"], [division("down-under"), division("crazy-eights")], deals=1
        )
        add_sandbox(home, tournament, "none")
    assert "Overall ratings" in site.ask("").text
    assert re.search(r"deals\.\s+Sandbox: none", site.ask("tournaments/latest").text)
    assert all(whole_percent(n / 400) + whole_percent(1 - n / 400) == 100 for n in range(401))
    assert len(set(short_names([*LONG, "x" * 63, "x" * 64, "ab"]))) == 5
