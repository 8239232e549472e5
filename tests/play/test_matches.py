"""A person's match on a real server, through the routes that the browser uses."""

import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime

import psutil
import pytest

from arena.match.retell import steps_of
from arena.play import live
from arena.play.lobby import MOST_BOTS, MOST_PER_CLIENT, STARTS_A_MINUTE, open_lobby
from arena.play.seating import AtHome, Wish
from arena.practice.exhibition import find_player
from arena.publish.site import Site
from arena.store.home import Home
from tests.cli_helper import eventually
from tests.played import division, play
from tests.served import BOT, LADDER, Server, Table

CARD = re.compile(r"(?:10|[2-9AJQK])[♣♦♥♠]|(?:10|[2-9AJQK]) of \w+|\b[2-9TAJQK][CDHS]\b")
SUITS = dict(zip("♣♦♥♠", "CDHS", strict=True))


def cards_in(value):
    """Every card that a value names, in any of the ways in which the site writes one."""
    found = CARD.findall(json.dumps(value, ensure_ascii=False).replace("\\n", ""))
    short = (re.sub(r" of (\w)\w+", lambda suit: suit[1].upper(), card).replace("10", "T") for card in found)
    return {card[0] + SUITS.get(card[1], card[1]) for card in short}


def table_with_a_choice(site, against):
    """In a rare deal all of the person's moves are forced, and the match ends by itself."""
    for _ in range(10):
        table = Table(site, "crazy-eights", *against, seat=1)
        if table.wait()["status"] == "turn":
            return table
    pytest.fail("the person had no choice in ten matches")


@pytest.mark.parametrize("against", [["careful"], ["random", "greedy"]])
def test_no_reply_names_a_card_before_the_seat_may_know_it(site, against):
    with table_with_a_choice(site, against) as table:
        page = site.ask(f"play/{table.key}").text
        assert site.ask(f"play/{table.key}/replay").status == 404
        table.play_out()
    truth = table.replay()
    known, known_at = set(), []
    for frame in truth["frames"]:
        shown = [*frame["table"]["seats"][1]["hand"], *frame["table"]["pile"]]
        known_at.append(known := known | cards_in([truth["cards"][index] for index in shown]))
    assert cards_in(truth["frames"]) | cards_in(truth["cards"]) > known_at[0]
    assert cards_in(page.replace(table.key, "")) == set()
    for news in map(json.loads, table.replies[1:]):
        frames = news["start"] + len(news["replay"]["frames"]) if news["replay"] else 1
        assert cards_in(news) <= known_at[frames - 1]
    assert cards_in(json.loads(table.replies[-1])) == known_at[-1]
    assert {frame["chance"] for frame in table.frames} == {None}
    assert {index for frame in table.frames for index in frame["table"]["seats"][0]["hand"]} == {-1}


def test_hidden_tries_are_not_counted(site):
    pytest.importorskip("pyspiel")
    for _ in range(4):
        with Table(site, "openspiel:phantom_ttt", "random", seat=0) as table:
            table.play_out()
        assert "1, 1" not in str([frame["seat"] for frame in table.frames])
        assert {frame["table"]["seats"][1]["sees"] for frame in table.frames} == {""}


def test_a_match_is_reviewed_and_nothing_is_stored(site):
    before = site.ask("api/tournaments").text
    with Table(site, "down-under", "careful", seat=1) as table:
        news = table.play_out()
    page = site.ask(f"play/{table.key}/replay").text
    shares = [int(share.replace("−", "-")) for share in re.findall(r'"number">([+−]?\d+)%', page)]
    assert shares[-1] == (100 if news["replay"]["places"][1] == 1 else 0)
    assert abs(sum(shares[:-1]) - shares[-1]) <= 2
    assert "Your costliest moves" in page
    assert (site.ask("api/tournaments").text, (site.home / "builds").exists()) == (before, False)


def test_only_a_legal_move_at_the_latest_position_is_taken(site):
    with Table(site, "down-under", "random", seat=0) as table:
        move = table.wait()["choices"][0]["move"]
        assert table.move("no such card") == 409
        assert [table.move(move), table.move(move)] == [204, 409]
        assert site.ask(f"api/play/{table.key}", body=b'{"frames": 3, "move": "2"}').status == 400


@pytest.mark.parametrize(
    ("game", "against", "more", "status"),
    [
        ("chess", ["random"], {}, 400),
        ("down-under", [], {}, 400),
        ("down-under", ["random"] * 8, {}, 400),
        ("down-under", ["random"], {"seat": 2}, 400),
        ("down-under", ["random"], {"seat": -1}, 400),
        ("down-under", ["spring/plain"], {}, 400),
        ("down-under", ["/bin/true"], {}, 400),
        ("down-under", ["random"], {"match": 10**8}, 404),
        ("down-under", ["random"], {"match": 1, "moves": 10**6}, 400),
    ],
)
def test_a_match_that_is_not_on_offer_is_refused(site, game, against, more, status):
    assert Table(site, game, *against, **more).answer.status == status


def test_a_game_without_a_picture_has_its_text_and_its_moves(site):
    with Table(site, "high-card", "random", seat=0) as table:
        news = table.wait()
        assert all(choice["label"] in news["view"] and not choice["cards"] for choice in news["choices"])
        table.play_out()


def test_play_goes_on_from_a_replay_against_a_bot_that_counts_cards(site, find_match):
    match = find_match("spring", lambda match: match.division.seats == 2 and not match.record.faults)
    assert "Play from here" in site.ask(f"matches/{match.id}").text
    step = steps_of(match.division, match.deal, match.record)[7]
    with Table(site, "", "expert", match=match.id, moves=7) as table:
        news = table.wait()
        first = table.frames[news["seen"]]
        hand = [
            news["replay"]["cards"][card]["label"] for card in first["table"]["seats"][step.to_move]["hand"]
        ]
        assert hand == step.views[step.to_move]["hand"]
        table.play_out()
    assert not any(frame["kind"] for frame in table.replay()["frames"])
    practice = find_match("practice")
    assert Table(site, "", "random", match=practice.id).answer.status == 404


def test_bots_are_paused_and_give_way_while_the_person_thinks(site):
    with Table(site, "down-under", "greedy", seat=0) as table:
        table.wait()
        below = psutil.Process(site.process.pid).children(recursive=True)
        (bot,) = [process for process in below if process.cmdline()[1:] == ["-S", "bot.py"]]
        eventually(lambda: bot.status() == psutil.STATUS_STOPPED)
        assert bot.nice() > psutil.Process().nice()
    eventually(lambda: not bot.is_running())


def test_matches_are_limited_for_each_client_and_in_all(site):
    def table(bots, address):
        return Table(site, "down-under", *["random"] * bots, address=address)

    with ExitStack() as stack:
        for number in range(MOST_PER_CLIENT):
            stack.enter_context(table(1, f"2001:db8::{number + 1}"))
        assert "your address" in table(1, "2001:db8::99").answer.json["error"]
        for number in range((MOST_BOTS - MOST_PER_CLIENT) // 7):
            if (each := table(7, f"192.0.2.{number}")).key:
                stack.enter_context(each)
        refused = table(7, "192.0.2.99").answer
        assert (refused.status, "as many matches" in refused.text) == (429, True)
    with table(1, "2001:db8::99"):
        pass


def test_a_match_is_replaced_only_by_one_that_starts_and_starts_are_limited(site):
    client = {"address": "198.51.100.1"}
    with Table(site, "down-under", "random", **client) as first:
        assert Table(site, "down-under", "nobody", replaces=first.key, **client).answer.status == 400
        assert first.wait()["status"] == "turn"
        with Table(site, "down-under", "random", replaces=first.key, **client):
            eventually(lambda: first.wait()["status"] == "stopped")
    statuses = [Table(site, "down-under", "nobody", **client).answer.status for _ in range(STARTS_A_MINUTE)]
    assert (statuses[0], statuses[-1]) == (400, 429)


def test_an_idle_match_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "IDLE_MINUTES", 0.005)
    with open_lobby(tmp_path, "auto", pytest.fail) as lobby:
        match = lobby.find(lobby.start(Wish(["random"], "down-under"), None, "")).match
        eventually(lambda: not match.is_running)
    assert (match.shown.status, "without a move" in match.shown.problem) == ("stopped", True)


def test_at_home_a_match_waits_for_as_long_as_the_person_likes(tmp_path):
    with open_lobby(tmp_path, "auto", pytest.fail, AtHome()) as lobby:
        key = lobby.start(Wish(["random"], "down-under", seat=0), None, "")
        match = lobby.find(key).match
        eventually(lambda: match.shown.status == "turn")
        match.active_at -= 24 * 3600
        assert lobby.find(key).match.seconds_left is None


def test_a_person_who_is_still_thinking_gets_the_whole_time_again(tmp_path):
    with open_lobby(tmp_path, "auto", pytest.fail) as lobby:
        match = lobby.find(lobby.start(Wish(["random"], "down-under", seat=0), None, "")).match
        eventually(lambda: match.shown.status == "turn")
        match.active_at -= 300
        assert match.seconds_left <= 300
        match.stay()
        assert match.seconds_left > 300


def test_a_bots_error_is_told_at_once_while_the_others_play_on(tmp_path):
    (tmp_path / "mine.py").write_text(BOT.replace('message["legal"][0]', "1 / 0"))
    with Home(tmp_path / "home") as home:
        bot = find_player(home, str(tmp_path / "mine.py"))
    with open_lobby(tmp_path / "home", "auto", pytest.fail, AtHome(lambda: [bot])) as lobby:
        match = lobby.find(lobby.start(Wish(["disk:mine", "random"], "down-under", seat=2), None, "")).match
        eventually(lambda: match.shown.status == "turn")
        (error,) = match.forfeits
    assert (error.headline, error.details.splitlines()[-1]) == (
        "mine forfeits: crash",
        "ZeroDivisionError: division by zero",
    )


@pytest.mark.parametrize(
    ("keys", "is_offered"),
    [
        ({}, True),
        ({"allows_play": False}, False),
        ({"public": False}, False),
        ({"freeze": "now"}, False),
        ({"kind": "gauntlet", "opponents": ["bold"]}, False),
    ],
)
def test_a_tournaments_bots_are_offered_only_if_it_says_so_and_hides_nothing(tmp_path, keys, is_offered):
    arguments = ["plain", "bold"], [division("down-under")]
    with Home(tmp_path) as home:
        if "freeze" in keys:
            play(home, "t", ["plain@earlier", "bold"], arguments[1], allows_play=True)
            keys = {"freeze": datetime.now(UTC)}
        play(home, "t", *arguments, **{"allows_play": True} | keys)
        play(home, "friendly", *arguments, allows_play=True)
    offered = {opponent.key for opponent in Site(tmp_path).on_offer(None)[1]}
    assert ("t/plain" in offered) == is_offered
    assert ("friendly/plain" in offered) == ("freeze" not in keys and "kind" not in keys)


def test_only_its_author_reads_a_bots_words(tmp_path):
    file = tmp_path / "club.toml"
    file.write_text(LADDER)
    with Server(tmp_path / "home", "--ladder", file, "--workers", 1) as server:
        ada, bob = server.token("Ada"), server.token("Bob")
        server.upload(ada, "mine", BOT.replace('"move":', '"note": "a private note", "move":'))
        server.rated("mine")
        assert "Play against it" not in server.ask("tournaments/club/bots/mine").text
        assert "against=random" in server.ask("tournaments/club/bots/random").text
        for key, token in [("own:mine", bob), ("own:mine", ""), ("club/mine", bob)]:
            assert Table(server, "down-under", key, token=token).answer.status == 400

        file.write_text(f"play = true\n{LADDER}")
        eventually(lambda: "against=club%2Fmine" in server.ask("tournaments/club/bots/mine").text)
        for key, token in [("own:mine", ada), ("club/mine", "")]:
            with Table(server, "down-under", key, token=token) as table:
                table.play_out()
            page = server.ask(f"play/{table.key}/replay").text
            assert ["private thoughts" in page, "a private note" in page] == [bool(token)] * 2
            assert "private" not in "".join(table.replies)


def test_no_play_turns_it_all_off(site, tmp_path):
    with Home(tmp_path / "home") as home:
        play(home, "t", ["plain", "bold"], [division("down-under")], allows_play=True)
    with Server(tmp_path / "home", "--no-play") as server:
        assert {server.ask(path).status for path in ("play", "api/play")} == {404}
        assert Table(server, "down-under", "random").answer.status == 404
        for path in ("", "rules", "matches/1", "tournaments/t/bots/plain"):
            assert not re.search(r'href="[./]*play', server.ask(path).text)
    assert re.search(r'href="[./]*play\?game=down-under"', site.ask("rules").text)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("crazy-eight careful", 'Did you mean "crazy-eights"'),
        ("carefull", 'unknown bot "carefull"'),
        ("careful --seats 3", "--seats needs a game"),
        ("down-under careful --seats 9", "takes 2 to 8 seats"),
        ("careful --rule deck=lobo", "--rule needs a game"),
    ],
)
def test_a_wrong_command_line_is_refused_before_a_page_is_served(arena, words, message):
    assert message in arena.error("play", "--web", *words.split())
