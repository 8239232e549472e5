"""What a release offered stays, and what it stored opens whole."""

import json
import shutil

import pytest

from arena.publish.site import Site
from arena.store import tokens
from arena.store.home import Home
from tests.release import digests
from tests.release.homes import (
    ASSIGNMENT,
    BIDS,
    DUEL,
    READINGS,
    READINGS_3,
    READINGS_4,
    SPRING,
    TUNE,
    folder_of,
    restore,
    within,
)

every_format = pytest.mark.parametrize("number", [1, 2, 3, 4])


@pytest.mark.edge
@pytest.mark.parametrize("case", digests.CASES)
def test_a_seed_gives_the_matches_and_messages_that_it_gave_when_released(arena, case):
    pinned = json.loads(digests.DIGESTS.read_text())[case]
    assert {"refereed": digests.refereed(arena, case), "simulated": digests.simulated(case)} == pinned


@pytest.mark.edge
@every_format
def test_a_released_home_opens_rates_replays_verifies_and_resumes(arena, number):
    expected = restore(number, arena.home)
    assert within(expected["export"], arena.export("spring", "--events"))
    assert within(expected["boards"], arena.boards("spring", "--all-versions"))
    assert within(expected["bots"], json.loads(arena("bots", "--format", "json").stdout))
    assert [len(each["versions"]) for each in expected["bots"] if each["name"] == "mine"] == [2]
    with Home(arena.home) as home:
        assert tokens.author_of(home, expected["token"]) == "An Author"

    forfeit = next(match for match in expected["export"] if match["faults"])
    assert 'illegal: it played "resign"' in arena("replay", forfeit["id"]).stdout
    assert "a line of the log" in arena("replay", forfeit["id"], "--log").stdout
    assert "No move differs" in arena("rerun", forfeit["id"]).stdout

    arena.write("spring.toml", SPRING)
    assert "Played 9 matches" in arena("run", "spring.toml", "--deals", 5).stderr
    assert f"{len(expected['export']) + 9} matches verified" in arena("verify", "spring").stdout
    assert "closed for good" in arena.error("run", "spring.toml", "--name", "winter")


@every_format
def test_a_released_audit_file_verifies(arena, number):
    assert "winter: 18 matches verified" in arena("verify", folder_of(number) / "audit.jsonl").stdout


@pytest.mark.edge
def test_a_home_of_format_2_keeps_its_class_its_bracket_its_duel_and_its_tuning(arena):
    expected = restore(2, arena.home)["newer"]
    # The home has a token, so its duel is no longer public.
    expected["readings"][2][5]["public"] = False
    assert within(expected["readings"], [json.loads(arena(*words).stdout) for words in READINGS])
    done = arena(*DUEL, code=1)
    assert "Nothing to play" in done.stderr
    assert json.loads(done.stdout)["score"] == pytest.approx(expected["duel"]["score"], abs=1e-4)
    # Those arguments did not win, so they are no longer offered.
    tuned = json.loads(arena(*TUNE, "--format", "json", code=1).stdout)
    assert (tuned["best"], f"--playouts {tuned['tried']['playouts']}") == (None, expected["tune"])
    assert json.loads((folder_of(2) / "cup.jsonl").read_text().partition("\n")[0])["format"] == 2
    assert "matches verified" in arena("verify", folder_of(2) / "cup.jsonl").stdout


def test_a_home_of_format_3_keeps_its_marks_its_swiss_standings_and_its_metrics(arena):
    pytest.importorskip("pyspiel")
    expected = restore(3, arena.home)["format 3"]
    # The tournament is closed, so its marks count as settled.
    expected["readings"][2][1]["settled"] = True
    assert within(expected["readings"], [json.loads(arena(*words).stdout) for words in READINGS_3])
    assert expected["moves"][0]["metrics"] == {"depth": 2}
    assert within(expected["moves"], arena.export("swiss", "--moves", "--bot", "counter")[:3])
    assert "swiss/counter" in [each.key for each in Site(arena.home).on_offer(None)[1]]
    for name in ("cup", "marked", "swiss"):
        assert "matches verified" in arena("verify", folder_of(3) / f"{name}.jsonl").stdout


def test_a_home_of_format_4_keeps_its_two_assignments_and_its_game_that_is_a_program(arena):
    expected = restore(4, arena.home)
    assert within(expected["readings"], [json.loads(arena(*words).stdout) for words in READINGS_4])
    assert [[row["team"] for row in rows] for rows in expected["readings"][:2]] == [
        [None] * 3,
        ["Red", "Red", None],
    ]
    assert within(expected["moves"], arena.export("bids", "--moves"))
    assert expected["moves"][0]["ms"] > 0


@pytest.mark.edge
def test_what_is_open_in_a_home_of_format_4_goes_on_and_what_is_closed_verifies(arena):
    expected = restore(4, arena.home)
    game = shutil.copytree(folder_of(4) / "auction", arena.folder / "auction")
    assert "Played 6 matches" in arena(*BIDS, "--deals", 3).stderr
    second = arena.write("lab-2.toml", ASSIGNMENT.replace("GAME", "crazy-eights"))
    assert "Nothing to play" in arena("run", second).stderr
    assert within(expected["duel"], json.loads(arena(*DUEL, code=1).stdout))
    for name, flags in (("cup", []), ("lab-1", []), ("sold", ["--game", game])):
        audit = folder_of(4) / f"{name}.jsonl"
        assert "matches verified" in arena("verify", audit, *flags, "--home", "elsewhere").stdout
        assert "Student" not in audit.read_text()
