"""Whole matches in Chromium, as a person plays them."""

import re
import subprocess

import pytest

from arena.play.lobby import MOST_PER_CLIENT
from tests.cli_helper import COMMAND
from tests.served import BOT, PATIENCE

pytestmark = pytest.mark.edge

expect = pytest.importorskip("playwright.sync_api").expect

# The pauses between moves are for people.
HURRY = "const wait = setTimeout; window.setTimeout = (act, ms, ...more) => wait(act, ms / 50, ...more);"
CHOICE = "#choices button, .pick"


@pytest.fixture(autouse=True)
def hurried(page, request):
    page.set_extra_http_headers({"X-Forwarded-For": request.node.name})
    page.add_init_script(HURRY)
    page.emulate_media(reduced_motion="reduce")


def play_out(page, act):
    while True:
        page.wait_for_selector(f"{CHOICE}, #again:visible")
        if page.locator("#again").is_visible():
            break
        act()
    expect(page.locator("#prompt")).to_have_text(re.compile("You win|You lose|A draw|You finish|You share"))
    expect(page.locator("#caption .result")).to_contain_text(re.compile("place 1|draw"))


@pytest.mark.parametrize("game", ["down-under", "crazy-eights", "openspiel:connect_four", "high-card"])
def test_a_whole_match_by_tapping_on_a_phone(page, site, game):
    def tap():
        buttons = page.locator("#choices button")
        choice = buttons.last if buttons.count() else page.locator(".pick").last
        expect(choice).to_be_in_viewport(ratio=1)
        assert min(choice.bounding_box()[side] for side in ("width", "height")) >= 40
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        choice.click()

    page.set_viewport_size({"width": 390, "height": 720})
    page.goto(f"{site.url}play")
    page.get_by_label("Game").select_option(game)
    page.get_by_role("button", name="Play").click()
    play_out(page, tap)
    page.get_by_role("link", name="Replay and review").click()
    expect(page.locator(".hand .back")).to_have_count(0)
    expect(page.locator("#luck")).to_have_count(int(game in ("down-under", "crazy-eights")))
    page.get_by_role("button", name="Play again").click()
    page.wait_for_selector(CHOICE)
    page.click("#leave")
    expect(page.locator("#start")).to_be_enabled()


def test_a_whole_match_with_the_keyboard_alone_and_a_reload(page, site):
    def press():
        expect(page.locator(":focus")).to_have_accessible_name(re.compile(r"\w"))
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")

    page.goto(f"{site.url}rules")
    page.get_by_role("link", name="Try it: crazy-eights").press("Enter")
    expect(page.locator("#start")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_selector(CHOICE)
    table, moves = page.inner_text("#felt"), page.inner_text("#moves")
    page.reload()
    page.wait_for_selector(CHOICE)
    assert (page.inner_text("#felt"), page.inner_text("#moves")) == (table, moves)
    play_out(page, press)


def test_a_piece_is_taken_up_put_back_and_moved(page, site):
    page.goto(f"{site.url}play?game=openspiel:chess&seat=1&against=random")
    page.click("#start")
    page.get_by_role("button", name="g 1: white knight").click()
    expect(page.locator(".target")).to_have_count(2)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="e 2: white pawn").click()
    page.get_by_role("button", name="e 4: empty").click()
    expect(page.locator("#moves")).to_contain_text("human (white) moves the pawn from e2 to e4")
    page.click("#leave")


def start(page, site, game, seat=0):
    page.goto(f"{site.url}play?game=openspiel:{game}&seat={seat}&against=random")
    page.click("#start")
    page.wait_for_selector(CHOICE)


@pytest.mark.parametrize(("seat", "corner"), [(0, "h 8: black rook"), (1, "a 1: white rook")])
def test_the_board_is_turned_for_the_person(page, site, seat, corner):
    start(page, site, "chess", seat)
    expect(page.locator(".grid td").nth(56)).to_have_accessible_name(corner)
    expect(page.locator(".bottom .plate")).to_contain_text("human")
    page.click("#leave")


def test_the_second_click_of_a_double_click_is_no_move(page, site):
    start(page, site, "kuhn_poker")
    box = page.locator("#choices button").last.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".centre .status")).to_have_text("hand 2 of 50")
    page.locator("#choices button").last.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.locator("#choices button").count() == 2
    assert page.inner_text("#moves").count("human bets") == 1
    page.click("#leave")


def test_an_arrow_goes_to_the_next_column_however_high_it_is_filled(page, site):
    start(page, site, "connect_four")
    for _ in range(2):
        page.get_by_role("button", name=re.compile("^1 row")).click()
    page.get_by_role("button", name=re.compile("^0 row")).focus()
    columns = []
    for _ in range(6):
        page.keyboard.press("ArrowRight")
        columns.append(page.get_attribute(":focus", "aria-label")[0])
    assert columns == list("123456")
    page.click("#leave")


def test_a_person_who_thinks_long_is_warned_and_is_told_when_the_match_is_gone(page, site):
    def nearly_out_of_time(route):
        route.fulfill(json=route.fetch().json() | {"seconds_left": 100})

    start(page, site, "tic_tac_toe")
    expect(page.locator("#idle")).to_be_hidden()
    page.route("**/api/play/*?frames=*", nearly_out_of_time)
    expect(page.locator("#idle")).to_be_in_viewport()
    with page.expect_response(lambda response: (response.request.method, response.status) == ("PUT", 204)):
        page.click("#stay")
    page.unroute_all(behavior="wait")
    site.ask(f"api/play/{page.url.rpartition('/')[2]}", method="DELETE")
    expect(page.locator("#prompt")).to_have_text("You left this match.")
    expect(page.locator(f"{CHOICE}, #idle:visible")).to_have_count(0)


def test_matches_whose_tabs_were_closed_can_be_gone_back_to_or_ended(page, site):
    for _ in range(MOST_PER_CLIENT):
        start(page, site, "tic_tac_toe")
        page.evaluate("sessionStorage.clear()")
    page.goto(f"{site.url}play")
    page.click("#start")
    expect(page.locator("#problem")).to_contain_text("enough matches")
    for going in range(MOST_PER_CLIENT, 1, -1):
        expect(page.locator("#going li")).to_have_count(going)
        page.get_by_role("button", name="End it").first.click()
    expect(page.locator("#going li")).to_have_count(1)
    page.get_by_role("link", name="tic_tac_toe against random").click()
    page.wait_for_selector(CHOICE)
    page.click("#leave")
    expect(page.locator("#start")).to_be_enabled()
    expect(page.locator("#going")).to_be_hidden()


def test_play_from_here_begins_at_the_position_on_show(page, site, find_match):
    match = find_match("spring", lambda match: match.division.seats == 2 and not match.record.faults)
    page.goto(f"{site.url}matches/{match.id}#move=3")
    total, hand = page.inner_text(".dial"), page.locator(".to-move .corner").all_inner_texts()
    page.get_by_role("link", name="Play from here").click()
    expect(page.locator("#missing")).to_contain_text("Not on offer at this table")
    page.click("#start")
    page.wait_for_selector(CHOICE)
    assert (page.inner_text(".dial"), page.locator(".bottom .corner").all_inner_texts()) == (total, hand)
    page.click("#leave")


def test_an_author_plays_a_bot_on_disk_and_each_match_has_its_latest_edit(page, tmp_path):
    (tmp_path / "mine.py").write_text(BOT)
    command = [*COMMAND, "play", "--web", "mine.py", "--seed", "1", "--home", "home"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            page.goto(next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line))))
            expect(page.get_by_label("Opponent")).to_have_value("disk:mine")
            page.click("#start")
            play_out(page, lambda: page.locator(CHOICE).first.click())
            (tmp_path / "mine.py").write_text(BOT.replace('message["legal"][0]', "1 / 0"))
            with page.expect_navigation():
                page.click("#again")
            play_out(page, lambda: page.locator(CHOICE).first.click())
            expect(page.locator("#prompt")).to_have_text("You win by forfeit.")
            expect(page.locator("#forfeits")).to_contain_text("ZeroDivisionError")
            expect(page.locator("#forfeits pre")).to_be_in_viewport(ratio=1)
            page.click("#review")
            expect(page.locator("main")).to_contain_text("ZeroDivisionError")
        finally:
            server.terminate()
        assert server.wait(PATIENCE) == 0
