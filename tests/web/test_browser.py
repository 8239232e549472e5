"""The site in Chromium, as a visitor uses it."""

import re

import pytest

from arena.match.retell import steps_of
from arena.store.home import Home
from tests.cli_helper import Arena
from tests.played import MARKUP, division, play
from tests.served import BOT

pytestmark = pytest.mark.edge

expect = pytest.importorskip("playwright.sync_api").expect

FACES = ".seat .card:not(.back)"


def test_a_visitor_goes_from_the_leaderboard_to_a_bot_and_a_replay(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="spring").click()
    board = page.locator("#down-under")
    expect(board.locator(".board tbody th a")).to_have_text(list(site.rows("spring")))
    expect(board.locator(".plot circle")).to_have_count(4)
    expect(board.locator(".heat td[title]")).to_have_count(12)
    expect(board.locator("small").first).to_have_text(MARKUP)

    board.get_by_role("link", name="clumsy").click()
    page.locator("#forfeits a").first.click()
    expect(page.locator("#caption .fault")).to_have_text(f"illegal: it played {MARKUP}")
    expect(page.locator(".badge.forfeit")).to_have_count(1)


def test_the_leaderboard_follows_a_run_without_a_reload(page, site):
    arguments = "growing", ["plain", "noter"], [division("down-under")]
    with Home(site.home) as home:
        play(home, *arguments, deals=1)
        page.goto(f"{site.url}tournaments/growing")
        expect(page.locator(".title")).to_contain_text("2 matches")
        play(home, *arguments, deals=4)
    expect(page.locator(".title")).to_contain_text("8 matches")


@pytest.mark.parametrize("game", ["down-under", "crazy-eights"])
def test_each_step_of_a_replay_shows_the_table_as_the_rules_have_it(page, site, find_match, game):
    match = find_match("spring", lambda match: match.division.game == game and not match.record.faults)
    page.goto(f"{site.url}matches/{match.id}")
    for step in steps_of(match.division, match.deal, match.record)[1:9]:
        page.keyboard.press("ArrowRight")
        if any(event["event"] == "deal" for event in step.events):
            page.click("#next")
        view = step.views[0]
        dial = (
            str(view["total"])
            if game == "down-under"
            else dict(zip("CDHS", "♣♦♥♠", strict=True))[view["suit"]]
        )
        assert page.inner_text(".dial").rstrip("\ufe0e") == dial
        assert page.locator(FACES).count() == sum(len(each["hand"]) for each in step.views)
        assert page.get_attribute(".seat.to-move", "data-seat") == str(step.to_move)
        assert page.locator(".chip:not(.paid)").count() == sum(view.get("chips", []))
    page.keyboard.press("End")
    expect(page.locator(f'[data-seat="{match.record.places.index(1)}"] .badge.won')).to_have_text("1st")


def test_a_link_leads_to_a_move_and_one_seats_view_hides_the_rest(page, site, find_match):
    match = find_match("spring", lambda match: match.division.seats == 2 and len(match.record.notes) > 2)
    note = match.record.notes[0]
    page.goto(f"{site.url}matches/{match.id}#move={note.move}")
    expect(page.locator("#caption .note")).to_have_text(MARKUP)

    other = 1 - note.seat
    page.select_option("#eyes", str(other))
    expect(page).to_have_url(re.compile(f"#move={note.move}&seat={other}$"))
    page.reload()
    expect(page.locator(FACES)).to_have_count(5)
    expect(page.locator(f'.bottom [data-seat="{other}"] .card:not(.back)')).to_have_count(5)
    expect(page.locator(".note")).to_have_count(0)


def test_a_replay_can_be_scrubbed_and_plays_to_its_end(page, site, find_match):
    match = find_match("spring", lambda match: not match.record.faults)
    page.goto(f"{site.url}matches/{match.id}")
    page.fill("#scrub", str(int(page.get_attribute("#scrub", "max")) - 2))
    expect(page.locator("#caption .result")).to_have_count(0)
    page.select_option("#speed", label="Fast")
    page.click("#play")
    expect(page.locator("#caption .result")).to_contain_text("place 1")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false")


def test_a_plug_in_game_gets_a_list_of_events(page, site, find_match):
    match = find_match("plugged")
    page.goto(f"{site.url}matches/{match.id}")
    expect(page.locator("#moves li")).to_have_count(1 + len(match.record.moves))
    expect(page.locator("#felt")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text(f'"card": "{match.record.moves[0]}"')


def test_no_page_is_wider_than_a_phone(page, site, find_match):
    page.set_viewport_size({"width": 360, "height": 700})
    match = find_match("spring", lambda match: match.division.seats == 3)
    paths = ["", "rules", "enter", "tournaments/spring", "tournaments/spring/bots/clumsy"]
    for path in [*paths, f"matches/{match.id}"]:
        page.goto(site.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_an_upload_by_form_reaches_the_board(page, ladder):
    page.goto(f"{ladder.url}enter")
    page.get_by_label("Token").fill("wrong")
    page.get_by_label("Name").fill("formal")
    page.get_by_label("File").set_input_files(
        {"name": "a.py", "mimeType": "text/plain", "buffer": BOT.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#news")).to_contain_text("unknown or revoked")

    page.get_by_label("Token").fill(ladder.token("Form filler"))
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#news")).to_contain_text("formal, version 1, passed its check")
    ladder.rated("formal")
    page.goto(f"{ladder.url}enter")
    expect(page.get_by_label("Name")).to_have_value("formal")
    page.get_by_role("link", name="My checks").click()
    expect(page.locator("main")).to_contain_text("private thoughts")
    page.get_by_role("link", name="down-under").click()
    expect(page.locator(".board tr", has_text="Form filler")).to_contain_text("±")


def test_the_report_works_from_a_folder(page, site, tmp_path):
    Arena(tmp_path)("report", "spring", "my site", "--replays", 20, "--home", site.home)
    page.goto((tmp_path / "my site" / "index.html").as_uri())
    page.locator("#down-under").get_by_role("link", name="Žofie").click()
    everything = page.locator("#matches tr").count()
    page.get_by_label("Opponent").select_option("plain")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#kept")).to_contain_text(f"of this sample's {everything}")
    assert all("plain" in row for row in page.locator("#matches tr:visible").all_inner_texts())
    page.locator("#matches a:visible").first.click()
    page.click("#next")
    expect(page.locator("#caption a")).to_have_text("Move 0")
    expect(page.locator("#felt")).to_have_css("display", "grid")
