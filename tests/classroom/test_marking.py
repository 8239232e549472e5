"""Marks, exceptions, appeals, gradebooks and copies, through the command line."""

import csv
import io
import json
import re
from dataclasses import replace
from random import Random

import pytest

from arena.classroom.feedback import write_feedback
from arena.store import tournaments
from arena.store.home import Home
from arena.workers.listener import Listener
from benchmarks import made_up_class
from tests.classroom.test_grading import TERMS, everything_in, grades
from tests.cli_helper import ROOT
from tests.submissions.test_submit import QUICK, player

pytestmark = pytest.mark.edge

DEADLINE = 'against = ["greedy"]\ndeadline = 2020-03-01T00:00:00Z\ndeals = 2\n'
PEOPLE = "id,name,team\n41057,Ann Roe,\n41067,Bo Yu,Red\n41077,Cy Li,Red\n41087,Di Ng,\n41097,Ed Oh,\n"
EXCEPTIONS = """[exceptions]
41057 = { version = 1, reason = "wrongupload" }
41067 = { deadline = 2020-03-08T00:00:00Z, reason = "measles" }
"""
OWN_WAY = """
def choose(message):
    total, best, most = message["view"]["total"], None, None
    for card in message["legal"]:
        value = int(card) if card.lstrip("-").isdigit() else 0
        is_safe = total + value <= 77 and not (value and total + value and (total + value) % 11 == 0)
        if best is None or (is_safe, value) > most:
            best, most = card, (is_safe, value)
    return message["legal"][-1] if total > 999 else best
"""


def run(arena, tables, top=DEADLINE, code=0):
    arena.write("class.toml", f"{top}{TERMS}{tables}")
    return arena("run", "class.toml", "--sandbox", "none", code=code)


def column(arena, key):
    return [row[key] for row in grades(arena)]


@pytest.fixture
def taught(arena):
    """Ann has two versions in time. Red and Di are late, and Ed has nothing."""
    arena.write("class.csv", PEOPLE)
    arena.write("first/41057.py", player(1))
    arena("submit", "--each", "first", "--people", "class.csv", "--submitted-at", "2020-02-01", *QUICK)
    arena.write("late/41067.py", player(2))
    arena.write("late/41087.py", player(3))
    arena("submit", "--each", "late", "--submitted-at", "2020-03-05", *QUICK)
    arena.write("second.py", player(4))
    arena("submit", "second.py", "--name", "41057", "--submitted-at", "2020-02-20", *QUICK)
    return arena


def test_the_scheme_changes_marks_and_plays_nothing_again_even_after_closing(taught):
    run(taught, "[marks]\nworks = 40\n")
    assert column(taught, "mark") == [40, 0, 0, 0, 0]
    matches = taught.export("class")
    run(taught, "[marks]\nworks = 40\nlate = -10.5\n")
    assert column(taught, "mark") == [40, 29.5, 29.5, 29.5, 0]
    assert column(taught, "late") == [False, True, True, True, False]
    assert [each for each in taught.export("class") if each["id"] <= len(matches)] == matches
    taught("close", "class", "--out", "audit.jsonl")
    run(taught, "[marks]\nworks = 50\nlate = -60\nbeats = { greedy = 5 }\n")
    assert column(taught, "mark") == [50, 0, 0, 0, 0]
    assert 'Did you mean "greedy"' in run(taught, "[marks]\nbeats = { gredy = 5 }\n", code=2).stderr
    next_assignment = DEADLINE.replace("2020-03", "2020-05")
    assert "closed" in run(taught, "[marks]\nworks = 1\n", next_assignment, code=2).stderr
    book = taught("grades", "class", "--format", "gradebook").stdout
    assert book.splitlines()[:3] == ["id,name,mark", "41057,Ann Roe,50", "41067,Bo Yu,0"]
    taught("feedback", "class", "notes")
    assert "works: 50" in (taught.folder / "notes" / "Ann-Roe_41057.txt").read_text()


def test_exceptions_decide_what_plays_and_stay_private(taught):
    assert "nobody in the class" in run(taught, EXCEPTIONS.replace("41057", "49999"), code=2).stderr
    assert "no version 3" in run(taught, EXCEPTIONS.replace("= 1", "= 3"), code=2).stderr
    assert "no extension" in run(taught, EXCEPTIONS.replace("2020", "2019"), code=2).stderr
    assert "same bot" in run(taught, f"{EXCEPTIONS}red = {{ version = 1 }}", code=2).stderr
    run(taught, f"[marks]\nworks = 40\n{EXCEPTIONS}")
    assert column(taught, "status") == ["ok", "ok", "ok", "late", "missing"]
    appeal = taught("grades", "class", "--person", "41057").stdout
    first, second = (line.split() for line in appeal.splitlines() if line[:2] in ("1 ", "2 "))
    assert (first[-1], second[-1], "wrongupload" in appeal, "Mark: 40" in appeal) == (
        "counts",
        "another",
        True,
        True,
    )
    played = taught("export", "class", "--bot", "41057").stdout
    assert first[1] in played
    assert second[1] not in played

    taught("close", "class", "--out", "public.jsonl")
    taught("report", "class", "site")
    taught("feedback", "class", "notes")
    public = everything_in(taught.folder / "site") + (taught.folder / "public.jsonl").read_bytes()
    assert not [word for word in (b"measles", b"wrongupload", b'"41057"', b"Ann Roe") if word in public]
    assert b"measles" not in everything_in(taught.folder / "notes")
    for who in ("41057", "41067"):
        taught("forget", "--author", who, "--yes")
    assert not [word for word in (b"measles", b"wrongupload") if word in everything_in(taught.home)]
    assert [(row["id"], row["mark"], row["late"]) for row in grades(taught)[:1]] == [("41077", 40, False)]


def test_a_corrected_list_needs_no_download_and_an_id_names_a_bot(taught):
    taught.write("new.csv", PEOPLE.replace("Ann Roe", "Anne Roe"))
    assert "5 people, 4 of them with work" in taught("submit", "--people", "new.csv").stdout
    taught("retire", "41087")
    run(taught, "", 'bots = ["41057", "41077"]\nagainst = ["greedy"]\ndeals = 1\n')
    rows = grades(taught)
    assert (rows[0]["name"], rows[1]["mu"] is not None, rows[3]["status"]) == ("Anne Roe", True, "retired")
    assert "Add [marks]" in taught.error("grades", "class", "--format", "gradebook")


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab (7),team\n=Roe,41057,s1,ann,A,3.5,\n",
            [
                ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "class"],
                ["'=Roe", "41057", "s1", "ann", "A", "7.5"],
            ],
        ),
        (
            "ID;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Bewertung kann geändert werden;"
            "Zuletzt geändert (Bewertung);Feedback als Kommentar\n"
            "Teilnehmer/in41057;Ann Roe;Abgegeben;Standard-Gruppe;;100,00;Ja;-;Gut\n",
            [
                ["ID", "Vollständiger Name", "Bewertung", "Zuletzt geändert (Bewertung)"],
                ["Teilnehmer/in41057", "Ann Roe", "7,5", "-"],
            ],
        ),
        (
            "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Class (9),Quiz (8)\n"
            "Roe,Ann,41057,s1,ann,A,,EX\nYu,Bo,41067,s2,bo,A,EX,\nLi,Cy,41077,s3,cy,A,,EX\n",
            [
                ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Class (9)"],
                ["Roe, Ann", "41057", "s1", "ann", "A", "7.5"],
                ["Yu, Bo", "41067", "s2", "bo", "A", "EX"],
                ["Li, Cy", "41077", "s3", "cy", "A", "0"],
            ],
        ),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,Lab (7)\nRoe,41057,s1,ann,A,\nYu,41067,s2,bo,A,EX\n",
            [
                ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "class"],
                ["Roe", "41057", "s1", "ann", "A", "7.5"],
            ],
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,Email,Class Points Grade <Numeric MaxPoints:10>,"
            "End-of-Line Indicator\n#41057,#ann,Roe,Ann,a@x.edu,,#\n",
            [
                ["OrgDefinedId", "Username", "Class Points Grade", "End-of-Line Indicator"],
                ["#41057", "#ann", "7.5", "#"],
            ],
        ),
        (
            "Last Name\tFirst Name\tUsername\tStudent ID\tLast Access\tClass [Total Pts: 10 Score] |8841\n"
            "Roe\tAnn\tann\t41057\t\t\n",
            [
                ["Last Name", "First Name", "Username", "Class [Total Pts: 10 Score] |8841"],
                ["Roe", "Ann", "ann", "7.5"],
            ],
        ),
    ],
    ids=["Canvas", "Moodle", "Canvas, excused", "Canvas, perhaps excused", "Brightspace", "Blackboard"],
)
def test_the_gradebook_has_what_its_sites_importer_needs(arena, listed, expected):
    arena.write("class.csv", listed)
    arena.write("in/41057.py", player(1))
    arena("submit", "--each", "in", "--people", "class.csv", *QUICK)
    run(arena, "[marks]\nworks = 7.5\n")
    text = arena("grades", "class", "--format", "gradebook").stdout.lstrip("\ufeff")
    assert [*csv.reader(io.StringIO(text), delimiter=";" if ";" in listed else ",")] == expected


def test_an_interrupted_feedback_keeps_its_notes_unless_the_grades_have_changed(taught):
    run(taught, "[marks]\nworks = 40\n")
    notes = taught.folder / "notes"
    first = notes / "Ann-Roe_41057.txt"

    class Interrupting(Listener):
        def progress(self, done, total, label):
            if done and "notes" in label:
                raise KeyboardInterrupt

    for points, is_kept in ((40, True), (41, False)):
        with Home(taught.home) as home, pytest.raises(KeyboardInterrupt):
            write_feedback(home, tournaments.get(home, "class"), notes, Interrupting())
        written = first.stat().st_mtime_ns
        if not is_kept:
            run(taught, f"[marks]\nworks = {points}\n")
        taught("feedback", "class", "notes")
        assert (first.stat().st_mtime_ns == written, len([*notes.iterdir()])) == (is_kept, 5)
        assert f"Mark: {points}" in first.read_text()


def test_copies_are_found_and_kits_are_named_and_no_note_says_so(arena):
    rng = Random(5)
    students = [replace(made_up_class.invent(rng), language="python") for _ in range(8)]
    students += [
        made_up_class.disguised(students[at], how, rng) for at, how in enumerate(["padded", "translated"])
    ]
    for number, student in enumerate(students):
        made_up_class.write(student, arena.folder / "in" / f"s{number}")
    for number in range(2):
        made_up_class.write_kit("python", arena.folder / "in" / f"kit{number}", number)
    arena("submit", "--each", "in", "--game", "crazy-eights")
    arena.write(
        "class.toml", 'against = ["greedy"]\ndeals = 1\nseed = "s"\n[[division]]\ngame = "crazy-eights"'
    )
    arena("run", "class.toml")
    shown = arena("grades", "class", "--format", "json")
    similar = {row["name"]: row["similar"] for row in json.loads(shown.stdout) if row["similar"]}
    assert {name: [each["to"] for each in own] for name, own in similar.items()} == {
        "s0": ["s8"],
        "s8": ["s0"],
        "s1": ["s9"],
        "s9": ["s1"],
        "kit0": ["the starter kit"],
        "kit1": ["the starter kit"],
    }
    assert similar["s0"][0]["source"] > 0.9 > 0.3 > similar["s1"][0]["source"]
    assert similar["s1"][0]["play"] == 1
    assert "The code of the starter kit, with little or nothing added: kit0 and kit1." in shown.stderr
    again = arena("grades", "class", "--format", "json")
    assert (again.stdout, "Sandbox" in again.stderr) == (shown.stdout, False)
    arena("feedback", "class", "notes")
    assert b"s8" not in (arena.folder / "notes" / "s0.txt").read_bytes()


def test_an_exception_is_forgotten_after_its_person_has_left_the_list(taught):
    run(taught, '[exceptions]\n41097 = { deadline = 2020-04-01, reason = "measles" }')
    taught("submit", "--people", taught.write("new.csv", PEOPLE.replace("41097,Ed Oh,\n", "")))
    taught("forget", "--author", "41097", "--yes")
    assert b"measles" not in everything_in(taught.home)


def test_what_could_be_two_peoples_gets_no_mark_and_no_exception(arena):
    arena.write("class.csv", "id,name,team\n1,Sam Lee,\n2,Sam Lee,\n3,Al Bo,1\n")
    arena.write("in/Sam Lee.py", player(1))
    arena.write("in/3.py", player(2))
    arena("submit", "--each", "in", "--people", "class.csv", *QUICK)
    assert (
        "both a person and a team" in run(arena, "[exceptions]\n1 = { deadline = 2020-04-01 }", code=2).stderr
    )
    run(arena, "[marks]\nworks = 1")
    book = arena("grades", "class", "--format", "gradebook", code=1)
    assert book.stdout.splitlines()[1:] == ["1,Sam Lee,", "2,Sam Lee,", "3,Al Bo,1"]
    assert "no mark for Sam Lee (1) and Sam Lee (2)" in book.stderr


def test_a_worksheets_id_number_names_a_person_and_its_maximum_bounds_the_marks(arena):
    listed = (
        "ID,Name des Kindes,ID-Nummer,Status,Bewertung,Bestwertung\nTeilnehmer/in88009,Ida Roe,774109,x,,10\n"
    )
    arena("submit", "--people", arena.write("class.csv", listed))
    arena.write("in/774109.py", player(1))
    arena("submit", "--each", "in", "--anonymous", *QUICK)
    run(arena, "[marks]\nworks = 11")
    assert [(row["id"], row["mark"]) for row in grades(arena)] == [("88009", 11)]
    assert "maximum grade is 10" in arena.error("grades", "class", "--format", "gradebook")


def test_like_source_and_identical_files_are_pairs_and_a_small_change_is_not_the_kit(arena):
    greedy = (ROOT / "bots" / "greedy" / "bot.py").read_text()
    own = player(0).replace('message["legal"][0 % len(message["legal"])]', "choose(message)")
    own = OWN_WAY + own
    files = {"ada": own, "bo": own.replace("choose", "pick"), "cy": greedy, "di": greedy}
    for name, text in (files | {"ed": own.replace("total > 999", "total == 66")}).items():
        arena.write(f"in/{name}.py", text)
    arena("submit", "--each", "in", *QUICK)
    run(arena, "", 'against = ["careful"]\ndeals = 20\nseed = 1\n')
    similar = {row["name"]: {each["to"] for each in row["similar"]} for row in grades(arena)}
    assert similar["cy"] == {"greedy", "di"}
    assert similar["ada"] >= {"bo", "ed"}
    assert similar["ed"] == {"ada", "bo"}


def test_a_note_on_a_board_game_shows_the_board(arena):
    pytest.importorskip("pyspiel")
    arena.write("in/ada.py", player(0))
    arena.write("class.toml", 'against = ["mcts"]\ndeals = 2\n[[division]]\ngame = "openspiel:tic_tac_toe"')
    arena("submit", "--each", "in", "--for", "class.toml")
    arena("run", "class.toml")
    arena("feedback", "class", "notes")
    note = (arena.folder / "notes" / "ada.txt").read_text()
    moves = len(re.findall(r"^ +\d+  \S.* marks ", note, re.MULTILINE))
    assert note.count("0  1  2") == moves + 1 > 5
