"""From a download and a class list to grades and notes."""

import csv
import io
import json
import re

import pytest

from arena.rating.score import Shares
from tests.bots.packing import folder, zipped
from tests.classroom.downloads import (
    BOT,
    CLASS,
    EARLY,
    LATER,
    SITES,
    Student,
    as_csv,
    blackboard,
    moodle,
    work,
)
from tests.cli_helper import Arena
from tests.submissions.test_submit import QUICK, player

pytestmark = pytest.mark.edge

KEYS = "id name team bot status reason late forfeits mu score interval verdict mark parts settled similar"
TERMS = '[limits]\nmove_ms = 20000\nstart_ms = 60000\nmax_forfeits = 0\n[[division]]\ngame = "down-under"\n'
# It passes its check. Against anyone but `random`, and in its notes, it gives its author away.
TELLTALE = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        is_check, turns = message["limits"]["start_ms"] == 60001, 0
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        turns += 1
        print("Written by Pia Telltale with Zoë Müller-Ñúñez", file=sys.stderr)
        move = "Pia Telltale" if turns == 40 and not is_check else message["legal"][0]
        print(json.dumps({"id": message["id"], "move": move, "note": "Pia Telltale"}), flush=True)
"""


def submit(arena, files, *flags, code=0):
    arena.write("submissions.zip", zipped(files))
    return arena("submit", "--each", "submissions.zip", *QUICK, "--start-ms", 60001, *flags, code=code)


def run(arena, top='against = ["greedy"]', deals=2):
    arena.write("class.toml", f'bots = ["*"]\ndeals = {deals}\n{top}\n{TERMS}')
    arena("run", "class.toml", "--sandbox", "none")


def grades(arena, *flags):
    return json.loads(arena("grades", "class", "--format", "json", *flags).stdout)


def everything_in(path):
    return b"".join(str(each).encode() + each.read_bytes() for each in path.rglob("*") if each.is_file())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """An anonymous class from Canvas that has played. Tests only read it."""
    arena = Arena(tmp_path_factory.mktemp("graded"))
    more = [
        Student(4828, "Pia", "Telltale", "ptell", [(EARLY, {"PiaTelltale.py": TELLTALE})]),
        Student(4829, "Lars", "=Late", "llate", [(EARLY, {"bot.py": player(1)})]),
    ]
    files, class_file = SITES["Canvas"](CLASS + more)
    files = {name.replace("_4829_", "_LATE_4829_"): text for name, text in files.items()}
    arena.write("class.csv", class_file)
    arena.submitted = submit(
        arena, files | {"strangersue_1_2000_bot.py": BOT}, "--people", "class.csv", code=1
    )
    run(arena, 'against = ["greedy"]\ndeadline = 2020-01-01\nseed = "s"', deals=12)
    return arena


def test_everyone_on_the_list_has_a_row(graded):
    rows = grades(graded, "--against", "greedy")
    assert list(rows[0]) == KEYS.split()
    statuses = [row["status"] for row in rows]
    assert statuses == ["ok", "ok", "ok", "failed", "missing", "ok", "ok", "ok", "late"]
    assert [row["id"] for row in rows if row["late"]] == ["4829"]
    assert [row["id"] for row in rows if row["forfeits"]] == ["4828"]
    assert "ZeroDivisionError" in rows[3]["reason"]
    assert rows[5] | {"id": "4827", "name": "Teamer, Uma"} == rows[6]
    assert len({row["bot"] for row in rows}) == 8
    scores = {each["bot"]: each for each in graded.boards("class")["overall"]["scores"]}
    for row in rows:
        assert (row["verdict"] is None) == (row["status"] != "ok")
        if row["verdict"]:
            assert row["score"] == pytest.approx(scores[row["bot"]]["score"], abs=1e-6)
            assert row["verdict"] == ("not-stronger" if row["interval"][1] < 0.52 else "undecided")
    assert {row["verdict"] for row in grades(graded)} == {None}
    said = graded("grades", "class", "--against", "Greedy").stderr
    assert f"Undecided: {sum(row['verdict'] == 'undecided' for row in rows)} of 6" in said
    assert 'Did you mean "greedy"' in graded.error("grades", "class", "--against", "gredy")


def test_what_does_not_match_is_listed(graded):
    assert "Read a download from Canvas, with 8 hand-ins." in graded.submitted.stdout
    for said in (graded.submitted.stderr, graded("grades", "class").stderr):
        assert '"strangersue": nobody on the list has its id or its name.' in said
        assert re.search(r"arena submit bot-[a-z]{6} --name ID", said)


def test_the_csv_can_go_back_into_the_gradebook(graded):
    text = graded("grades", "class", "--format", "csv").stdout.lstrip("\ufeff")
    headers, *rows = csv.reader(io.StringIO(text))
    assert headers == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *KEYS.split()[1:]]
    assert rows[0][:5] == ["Müller-Ñúñez, Zoë", "4821", "0048217", "z_muller", "A"]
    assert rows[-1][0] == "'=Late, Lars"


def test_a_note_tells_its_reader_and_names_nobody_else(graded, tmp_path):
    assert "show matches on other cards" in graded("feedback", "class", tmp_path).stderr
    notes = {path.stem.rpartition("_")[2]: path.read_text() for path in tmp_path.iterdir()}
    assert len(notes) == 9
    assert "helper.py and main.py" in notes["4821"]
    assert re.search(r"against greedy: \d", notes["4821"])
    assert re.search(r"your-bot plays .* held ", notes["4821"])
    assert "greedy holds" not in notes["4821"]
    assert "ZeroDivisionError" in notes["4824"]
    assert "No hand-in of yours" in notes["4825"]
    assert "lost by illegal. The same in a practice match" in notes["4828"]
    assert "Choose one of the moves in legal" in notes["4828"]
    assert "Pia Telltale with (a classmate)" in notes["4828"]
    assert "marked late" in notes["4829"]
    for student in CLASS:
        others = [text for number, text in notes.items() if int(number) != student.number]
        assert student.last == "Lee" or not any(student.last in text for text in others)


def test_a_note_that_the_teacher_has_edited_is_not_overwritten(graded, tmp_path):
    graded("feedback", "class", tmp_path)
    graded("feedback", "class", tmp_path)
    note = next(tmp_path.iterdir())
    note.write_text(edited := f"Well done!\n{note.read_text()}")
    assert note.name in graded.error("feedback", "class", tmp_path)
    assert note.read_text() == edited


def test_nothing_that_is_published_names_anyone(graded, tmp_path):
    graded("backup", tmp_path / ".arena")
    arena = Arena(tmp_path)
    arena("close", "class", "--out", arena.write("public/audit.jsonl", "").with_name("class.jsonl"))
    arena("report", "class", "public/site")
    commands = [
        ("export", "class", "--events"),
        ("bots", "--all"),
        ("leaderboard", "--all-bots", "--format", "json"),
    ]
    published = everything_in(tmp_path / "public").decode(errors="replace") + "".join(
        arena(*each).stdout for each in commands
    )
    assert "it played a move that was not legal" in published
    assert not re.findall(
        r"(?i)telltale|müller|\bbroke\b|stranger|Red.1|\b482\d\b|main\.py|ZeroDiv", published
    )
    assert f"Red 1: submitted as {grades(graded)[5]['bot']}" in graded.submitted.stdout
    arena("verify", "public/class.jsonl")
    assert "other cards" not in arena("feedback", "class", "notes").stderr


def test_a_person_is_forgotten_with_their_row(graded, tmp_path):
    graded("backup", tmp_path / ".arena")
    arena = Arena(tmp_path)
    assert "4822 or 4823" in arena.error("forget", "--author", "Sam Lee", "--yes")
    for who in ("4822", "Pia Telltale", "Mia O'Nothing"):
        assert "off the class list" in arena("forget", "--author", who, "--yes").stdout
    assert "for the rest of their team" in arena("forget", "--author", "4826", "--yes").stdout
    assert not re.findall(
        rb"(?i)telltale|nothing, Mia|one Sam|slee1|tteam|vanderteam", everything_in(arena.home)
    )
    assert [(row["id"], row["status"]) for row in grades(arena)] == [
        ("4821", "ok"),
        ("4823", "ok"),
        ("4824", "failed"),
        ("4827", "ok"),
        ("4829", "late"),
    ]


@pytest.mark.parametrize("site", SITES)
def test_the_whole_job_and_a_later_download(arena, site):
    files, class_file = SITES[site](CLASS)
    flags = ("--people", arena.write("class.csv", class_file))
    assert f"from {site}," in submit(arena, files, *flags, code=1).stdout
    run(arena)
    first = grades(arena, "--against", "greedy")
    assert [row["status"] for row in first] == ["ok", "ok", "ok", "failed", "missing", "ok", "ok"]
    fixed = CLASS[3]._replace(attempts=[*CLASS[3].attempts, (LATER, work("fixed"))])
    again = submit(arena, SITES[site]([*CLASS[:3], fixed, *CLASS[4:]])[0])
    assert "(1 new, 0 changed, 4 unchanged)" in again.stdout
    assert "1 hand-in came without --for" in arena("grades", "class").stderr
    run(arena)
    second = grades(arena, "--against", "greedy")
    assert [row["bot"] for row in second] == [row["bot"] for row in first]
    assert [row["score"] is None for row in second] == [row["bot"] is None for row in first]


def test_a_deadline_falls_between_attempts_until_an_extension_moves_one(arena):
    one, other = {"bot.py": player(0)}, {"bot.py": player(1)}
    back_again = [(EARLY.replace(day=20), one), (EARLY, other), (LATER, one)]
    students = [CLASS[0]._replace(attempts=back_again), CLASS[1]._replace(attempts=[(LATER, other)])]
    submit(arena, blackboard(students)[0], "--named")
    versions = {bot["name"]: bot["version"] for bot in json.loads(arena("bots", "--format", "json").stdout)}
    assert versions["z_muller"] != versions["slee1"]
    run(arena, top := 'against = ["greedy"]\ndeadline = 2027-02-28')
    assert [(row["id"], row["status"], row["late"]) for row in grades(arena)] == [
        ("slee1", "late", True),
        ("z_muller", "ok", False),
    ]
    assert "since the latest came late" in grades(arena)[1]["reason"]
    assert versions["slee1"] in arena.export("class")[0]["versions"]
    arena("submit", "slee1", "--submitted-at", "2027-02-28", *QUICK)
    assert "0 changed, 2 unchanged" in submit(arena, blackboard(students)[0]).stdout
    run(arena, top)
    arena("retire", "z_muller")
    assert [(row["status"], row["late"]) for row in grades(arena)] == [("ok", False), ("retired", False)]


def test_namesakes_and_a_teams_two_hand_ins_wait_for_the_teacher(arena):
    students = [
        each._replace(attempts=[(EARLY, {"bot.py": player(each.number)})]) for each in CLASS[1:2] + CLASS[5:]
    ]
    rows = [["id", "name", "team", "alias"], ["a", "Sam Lee"], ["b", "Sam Lee"]]
    rows += [[each.user, each.name, each.team] for each in CLASS[5:]] + [["c", "Third Member", "Red 1"]]
    flags = ("--people", arena.write("class.csv", as_csv(rows)), "--named")
    said = submit(arena, moodle(students)[0], *flags).stderr
    assert "it has the name of Sam Lee (a) and Sam Lee (b)." in said
    assert "Red 1 has different hand-ins" in said
    assert [row["name"] for row in json.loads(arena("bots", "--format", "json").stdout)] == [
        "Sam-Lee_4822",
        "team-Red-1",
    ]

    rows[2] += ["", "4822"]
    arena("submit", "--people", arena.write("class.csv", as_csv(rows)))
    arena("submit", re.search(r"arena submit (\S+@\w+)", said)[1])
    run(arena, "")
    refusal = arena.error("grades", "class", "--against", "team-Red-1")
    found = grades(arena, "--against", re.search(r"name its version: (\S+)\.", refusal)[1])
    assert [row["bot"] for row in found] == [None, "Sam-Lee_4822", *["team-Red-1"] * 3]
    won = [match["places"][match["bots"].index("Sam-Lee_4822")] == 1 for match in arena.export("class")]
    assert found[1]["score"] == sum(won) / 4


def test_a_class_that_has_played_under_its_names_becomes_private(arena):
    source = folder(arena.folder / "in", {"ada.py": player(0)})
    arena("submit", "--each", source, *QUICK)
    run(arena)
    assert "under their own names in class" in arena("submit", "--each", source, "--anonymous", *QUICK).stderr
    assert "since it is private" in arena.error("report", "class", "site")
    (before,) = grades(arena)
    arena.write("in/ada/bot.toml", 'run = "python3 ada.py"\nauthor = "Ada"')
    (source / "ada.py").rename(source / "ada" / "ada.py")
    arena("submit", "--each", source, *QUICK)
    (bot,) = json.loads(arena("bots", "--format", "json").stdout)
    assert (bot["name"], bot["author"], len(bot["versions"])) == (before["bot"], "", 2)
    assert re.fullmatch("bot-[a-z]{6}", bot["name"])


def test_a_class_gets_a_token_for_each_person_or_team(arena):
    arena.write("class.csv", as_csv([["id", "name", "team"], *([s.number, s.name, s.team] for s in CLASS)]))
    text = arena("token", "add", "--each", "class.csv").stdout.lstrip("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["author"] for row in rows[1:]] == [
        "Sam Lee (4822)",
        "Sam Lee (4823)",
        "Ivo Broke",
        "Mia O'Nothing",
        "Red 1",
    ]
    assert rows[-1]["id"] == "4826 / 4827"
    assert "of Sam Lee (4823)" in arena("token", "revoke", rows[2]["token"]).stdout
    for name, author in (("a", "Red 1"), ("b", "Sam Lee (4823)")):
        arena("submit", arena.write(f"{name}.py", player(0)), "--author", author, *QUICK)
    run(arena)
    bots = [row["bot"] for row in grades(arena)]
    assert [bot and bot[:4] for bot in bots] == [None, None, "bot-", None, None, "bot-", "bot-"]
    assert bots[2] != bots[5] == bots[6]


def test_a_clearly_stronger_bot_is_called_so(arena):
    submit(arena, {"ada.py": player(0), "bo.py": player(1)})
    arena.write("resigns.py", TELLTALE.replace("turns == 40", "True"))
    run(arena, 'against = ["./resigns.py"]', deals=8)
    assert [row["verdict"] for row in grades(arena, "--against", "./resigns.py")] == ["stronger"] * 2


def test_one_sides_shares_are_what_the_others_leave():
    own, other, merged = Shares(), Shares(), Shares()
    own.add(3, 6, points=1 + 4 + 4, squares=1 + 16 + 16, most=4)
    other.add(3, 6, points=3, squares=9, most=4)
    merged.merge(own, opposite=True)
    assert merged == other


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["submit", "x.py", "--anonymous"], "Add --each"),
        (["submit", "--each", "in", "--anonymous", "--author", "A"], "Leave out --author"),
        (["submit", "--each", "in", "--people", "none.csv"], "none.csv: there is no such file"),
        (["submit", "--each", "none.zip"], "none.zip does not exist"),
    ],
)
def test_bad_flags(arena, words, cause):
    assert cause in arena.error(*words)


def test_a_group_that_is_no_team_shares_a_bot_which_stays_when_one_is_forgotten(arena):
    files, _ = SITES["Gradescope"](CLASS[5:])
    sheet = arena.write("class.csv", as_csv([["id", "name"], *([s.number, s.name] for s in CLASS[5:])]))
    submit(arena, files, "--people", sheet)
    run(arena)
    ted, uma = grades(arena)
    assert (ted["status"], ted["bot"], ted["mu"]) == ("ok", uma["bot"], uma["mu"])
    arena("forget", "--author", "4826", "--yes")
    assert grades(arena) == [uma]
    assert not re.findall(rb"(?i)tteam|Van der|04826", everything_in(arena.home))
