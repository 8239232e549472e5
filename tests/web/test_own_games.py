"""A site is about the games that it runs."""

import io
import re
import zipfile

import pytest

from arena.games.openspiel import FINISHED_NAMES, RAW_NAMES
from arena.store.home import Home
from tests.played import division, play
from tests.served import Server

pytest.importorskip("pyspiel")

OTHELLO = "openspiel:othello"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("club") / "home") as home:
        play(home, "club", ["plain", "bold"], [division(OTHELLO)], deals=1)
    with Server(home.path) as server:
        yield server


def test_the_guides_lead_with_the_sites_game_and_explain_its_view(club):
    for path in ("rules", "protocol", "enter"):
        page = club.ask(path).text.partition("<main>")[2]
        assert re.search(r"openspiel:\w+|down-under|crazy-eights", page)[0] == OTHELLO, path
        assert "<code>board[2][3]</code>" in page, path
    assert "card" not in club.ask("enter").text.partition("<main>")[2]


def test_the_kit_on_offer_reads_that_games_board(club):
    address = re.search(r'href="\./(kits/[^"]*python\.zip)"', club.ask("enter").text)[1]
    kit = zipfile.ZipFile(io.BytesIO(club.ask(address).text.encode(errors="surrogateescape")))
    assert b"Turn many discs" in kit.read("my-python-bot/strategy.py")


def test_a_games_name_links_to_its_own_rules_even_if_no_tournament_has_it(club):
    for path in ("tournaments/club", "matches/1", "enter", "protocol"):
        assert f'rules?game={OTHELLO}"' in club.ask(path).text, path
    for game, heading in (("openspiel:connect_four", "Connect Four"), ("down-under", "Down Under")):
        assert re.search("<h2>(.*?) \\(", club.ask(f"rules?game={game}").text)[1] == heading
    assert "This game is raw" in club.ask("rules?game=openspiel:shogi").text
    assert [club.ask(f"rules?game={game}").status for game in ("nothing", "./folder", "%00")] == [404] * 3


def test_the_lobby_has_the_sites_game_first_and_the_raw_games_last(club):
    games = club.ask("api/play").json["games"]
    finished = [name for name in FINISHED_NAMES if name != OTHELLO]
    assert [game["key"] for game in games] == [OTHELLO, "down-under", "crazy-eights", *finished, *RAW_NAMES]
    assert [game["key"] for game in games if game["group"].startswith("Raw")] == RAW_NAMES


def test_the_command_lists_the_finished_games_before_the_raw_ones(arena):
    finished, _, raw = arena("rules").stdout.partition("\nraw")
    assert [re.findall(r"openspiel:[a-z_]+", text) for text in (finished, raw)] == [FINISHED_NAMES, RAW_NAMES]
