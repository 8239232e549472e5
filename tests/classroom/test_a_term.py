"""What a teacher does over a term, with no flag that is there only for safety."""

import json
import re

import pytest

from arena.store import people
from arena.store.home import Home
from arena.submissions.owners.claims import owners
from tests.bots.packing import folder
from tests.cli_helper import Arena
from tests.submissions.test_submit import QUICK, player

BROKEN = "def ("
PAST = "deadline = 2020-01-10"


class Teacher(Arena):
    def take(self, files, *flags, people=None, code=0):
        """Submit a download, with these rows of id, name and team as the class list."""
        source = folder(self.folder / f"in-{len([*self.folder.iterdir()])}", files)
        if people is not None:
            flags += ("--people", self.write("list.csv", "\n".join(["id,name,team", *people])))
        return self("submit", "--each", source, *QUICK, *flags, code=code)

    def play(self, top="", name="class", games=("down-under",), deals=1, code=0):
        divisions = "".join(f'[[division]]\ngame = "{game}"\n' for game in games)
        top = top if "against" in top else f'against = ["greedy"]\n{top}'
        file = self.write(f"{name}.toml", f'bots = ["*"]\ndeals = {deals}\n{top}\n{divisions}')
        return self("run", file, "--workers", 1, code=code)

    def grades(self, *flags, name="class"):
        return {
            row["name"]: row for row in json.loads(self("grades", name, "--format", "json", *flags).stdout)
        }

    def work(self):
        """By first name, the number of the player that counts for each person."""
        with Home(self.home) as home:
            found = {}
            for person, bot, _ in owners(people.records(home))[0]:
                files = (
                    home.sources.bundle(bot.current().source_hash).values() if bot and bot.current() else ()
                )
                found[person.name.split()[0]] = next(
                    (n for n in range(9) if player(n).encode() in files), None
                )
            return found

    def playing(self):
        return [bot["name"] for bot in json.loads(self("bots", "--format", "json").stdout)]


@pytest.fixture
def teacher(tmp_path):
    return Teacher(tmp_path)


def canvas(**numbers):
    """A download in which each of these students has handed in the player of that number."""
    ids = {"ann": "roeann_11", "bo": "yubo_12", "cy": "ngcy_13"}
    return {f"{ids[who]}_{9000 + 10 * n + len(who)}_bot.py": player(n) for who, n in numbers.items()}


def listing(ann="", bo="", cy=""):
    return [f"11,Ann Roe,{ann}", f"12,Bo Yu,{bo}", f"13,Cy Ng,{cy}"]


def test_a_class_is_graded_without_a_name_in_public(teacher):
    said = teacher.take(canvas(ann=1, bo=2), people=listing()).stdout
    teacher.play()
    rows = teacher.grades("--against", "greedy")
    assert [row["status"] for row in rows.values()] == ["ok", "ok", "missing"]
    assert re.fullmatch("bot-[a-z]{6}", rows["Ann Roe"]["bot"])
    assert f"roeann_11: submitted as {rows['Ann Roe']['bot']}" in said
    teacher("report", "class", "site")
    pages = "".join(path.read_text() for path in (teacher.folder / "site").rglob("*.html"))
    assert not re.search(r"(?i)roeann|yubo|\bRoe\b", pages)
    assert "Leave out --named" in teacher.take(canvas(cy=3), "--named", code=2).stderr


@pytest.mark.edge
def test_a_plain_folder_and_a_home_with_named_hand_ins_stay_named(teacher):
    teacher.take({"cy.py": player(3)})
    teacher.take(canvas(ann=1), people=listing())
    assert teacher.playing() == ["cy", "roeann_11"]


@pytest.mark.edge
def test_a_hand_in_never_takes_an_opponents_place(teacher):
    teacher("submit", teacher.write("mark.py", player(0)), *QUICK)
    teacher.write("own/yard.py", player(4))
    teacher.take({"expert.py": player(1), "mark.py": player(2), "yard.py": player(3)})
    assert teacher.playing() == ["expert-2", "mark", "mark-2", "yard"]
    assert "yard is a hand-in or an upload" in teacher.play('against = ["yard"]', code=2).stderr
    teacher.play('against = ["mark", "own/yard.py"]')
    scores = teacher.boards("class")["overall"]["scores"]
    assert {each["bot"] for each in scores} == {"expert-2", "mark-2", "yard-2"}
    assert teacher.grades("--against", "yard")["yard"]["score"] is not None


@pytest.mark.edge
def test_a_moodle_groups_number_is_not_a_participants(teacher):
    files = {
        "Red_12_assignsubmission_file/bot.py": player(1),
        "Bo Yu_12_assignsubmission_file/bot.py": player(2),
    }
    files["Cyclones_13_assignsubmission_file/bot.py"] = player(3)
    rows = ["Participant 11,Ann Roe,,Red,", "Participant 12,Bo Yu,,,", "Participant 13,Cy Ng,,,"]
    sheet = teacher.write("sheet.csv", "\n".join(["Identifier,Full name,Status,Group,Grade", *rows]))
    teacher.take(files, "--people", sheet)
    assert teacher.work() == {"Ann": 1, "Bo": 2, "Cy": None}


@pytest.mark.edge
def test_work_without_a_time_is_not_late_until_the_teacher_gives_it_one(teacher):
    files = {
        f"{who}_assignsubmission_file/bot.py": player(n) for n, who in enumerate(["Ann Roe_1", "Bo Yu_2"])
    }
    teacher.take(files, people=listing())
    teacher.play(PAST)
    assert [(row["status"], row["late"]) for row in teacher.grades().values()][:2] == [("ok", False)] * 2
    teacher.take(files, "--submitted-at", "2020-01-11")
    assert teacher.grades()["Ann Roe"]["late"]


@pytest.mark.edge
def test_a_late_broken_upload_does_not_displace_the_work_that_came_by_mail(teacher):
    teacher.take(canvas(ann=1), people=listing())
    teacher("submit", teacher.write("12.py", player(2)), "--submitted-at", "2020-01-09", *QUICK)
    teacher.take(canvas(ann=1) | {"yubo_LATE_12_9999_bot.py": BROKEN}, code=1)
    teacher.play(PAST)
    row = teacher.grades()["Bo Yu"]
    assert (row["status"], row["late"], teacher.work()["Bo"]) == ("ok", False, 2)
    assert [bool(re.fullmatch("bot-[a-z]{6}", name)) for name in teacher.playing()] == [True, True]

    said = teacher("submit", row["bot"], "--submitted-at", "2020-01-11", *QUICK).stdout
    assert "after the deadline of class, so it does not play there and is not graded" in said
    assert "stays current" not in said


@pytest.mark.edge
def test_who_joins_a_team_gets_its_work_and_does_not_replace_it(teacher):
    files = canvas(ann=1, cy=3)
    teacher.take(files, people=listing("Red", "Red"))
    said = teacher.take(files, people=listing("Red", "Red", "Red"), code=2).stderr
    assert re.search(r"Cy Ng \(13\): their own work \(\w+\) until now, then the work of Red", said)
    assert "pass --yes" in said
    assert teacher.work() == {"Ann": 1, "Bo": 1, "Cy": 3}
    for _ in range(2):
        teacher.take(files, "--yes", people=listing("Red", "Red", "Red"))
        assert (teacher.work(), len(teacher.playing())) == ({"Ann": 1, "Bo": 1, "Cy": 1}, 1)
    teacher.take(canvas(ann=1, cy=4))
    assert teacher.work() == {"Ann": 4, "Bo": 4, "Cy": 4}


@pytest.mark.edge
def test_who_leaves_a_team_leaves_its_work_there(teacher):
    teacher.take(canvas(ann=1), people=listing("Red", "Red", "Red"))
    (name,) = teacher.playing()
    teacher.take(canvas(ann=1), people=listing("", "Red", "Red"))
    assert teacher.work() == {"Ann": 1, "Bo": 1, "Cy": 1}
    teacher.take(canvas(ann=2))
    assert teacher.work() == {"Ann": 2, "Bo": 1, "Cy": 1}
    assert name in teacher.playing()


@pytest.mark.edge
def test_a_corrected_alias_moves_the_work(teacher):
    files = {"11.py": player(1), "mystery.py": player(2)}
    for ann, bo, work in [("", "", {"Ann": 1, "Bo": None}), ("", "mystery", {"Ann": 1, "Bo": 2})]:
        sheet = teacher.write("sheet.csv", f"id,name,alias\n11,Ann Roe,{ann}\n12,Bo Yu,{bo}\n")
        teacher.take(files, "--people", sheet)
        assert (teacher.work(), len(teacher.playing())) == (work, 2)


@pytest.mark.edge
def test_closing_fixes_the_grades_and_the_next_assignment_needs_new_work(teacher):
    teacher.take(canvas(ann=1, cy=3), people=listing("Red", "Red"))
    teacher.play()
    teacher("feedback", "class", "notes")
    teacher("report", "class", "site")
    teacher("close", "class", "--out", "audit")
    before = teacher.grades("--against", "greedy")
    teacher.take(canvas(ann=2), "--yes", people=[*listing()[:2], "14,Di Wu,"])
    teacher("retire", before["Cy Ng"]["bot"])
    assert teacher.grades("--against", "greedy") == before

    teacher("submit", before["Cy Ng"]["bot"], "--submitted-at", "2020-01-01", *QUICK)
    teacher.take(canvas(bo=5))
    teacher("submit", teacher.write("14.py", player(6)), *QUICK)
    teacher("close", "class", "--out", "audit")
    assert teacher.grades("--against", "greedy") == before

    teacher("forget", "--author", "Cy Ng", "--yes")
    assert list(teacher.grades()) == ["Ann Roe", "Bo Yu"]
    assert not re.search(rb"(?i)ngcy|Cy Ng", (teacher.home / "arena.db").read_bytes())


@pytest.mark.edge
def test_a_second_assignment_grades_nobody_by_the_first_ones_bot(teacher):
    teacher.take(canvas(ann=1, bo=2), people=listing())
    teacher.play()
    for command, place in (("feedback", "notes"), ("report", "site")):
        teacher(command, "class", place)
    teacher("close", "class", "--out", "audit")
    teacher.take({"roeann_11_9900_bot.py": player(1)})
    said = teacher.play(name="second", code=2).stderr
    assert "1 bot would enter with work that was handed in before class was closed" in said
    teacher.play(re.search(r"since = \S+\d", said)[0], name="second")
    assert [row["status"] for row in teacher.grades(name="second").values()] == ["ok", "missing", "missing"]

    kept = {path: path.read_bytes() for path in teacher.folder.glob("[ns][oi]te*/*.*")}
    assert "holds the notes of another tournament" in teacher.error("feedback", "second", "notes")
    assert "holds the report of another tournament" in teacher.error("report", "second", "site")
    assert {path: path.read_bytes() for path in kept} == kept != {}


@pytest.mark.edge
def test_a_game_that_a_bot_sits_out_counts_as_lost(teacher):
    manifest = 'run = "python3 bot.py"\ngames = ["down-under"]'
    teacher.take({"gus/bot.py": player(0), "gus/bot.toml": manifest, "ada.py": player(0)})
    teacher.play('against = ["random"]\nseed = 1', games=("down-under", "crazy-eights"), deals=6)
    boards, row = teacher.boards("class"), teacher.grades("--against", "random")["gus"]
    (played,) = (each["score"] for each in boards["down-under"]["scores"] if each["bot"] == "gus")
    assert row["score"] == pytest.approx(played / 2, abs=1e-6) != 0
    assert row["reason"] == "its bot.toml leaves out crazy-eights, and all of that counts as lost"


@pytest.mark.edge
def test_a_note_on_an_open_gauntlet_shows_none_of_its_cards_and_gives_the_boards_interval(teacher):
    teacher.take({"ada.py": player(0)})
    teacher.play('against = ["careful"]', games=("crazy-eights",), deals=5)
    teacher("feedback", "class", "notes")
    note = (teacher.folder / "notes/ada.txt").read_text()
    assert re.search(r"rating (\S+ ± \S+)", note)[1] in teacher("leaderboard", "class").stdout
    assert not re.search(r"match \d", note)
    lines = [set(re.findall(r"\b[A2-9TJQK][CDHS]\b", line)) for line in note.splitlines()]
    hands = [
        set(hand) for match in teacher.export("class", "--events") for hand in match["events"][0]["hands"]
    ]
    assert not any(hand <= line for hand in hands for line in lines)


@pytest.mark.edge
def test_whoever_did_not_qualify_is_not_told_to_run_again(teacher):
    teacher.take({f"{name}.py": player(n) for n, name in enumerate("abc")})
    teacher.play()
    final = 'format = "knockout"\nfrom = "class"\ntop = 2\ndeals = 1\n[[division]]\ngame = "down-under"'
    teacher("run", teacher.write("final.toml", final))
    assert [row["reason"] for row in teacher.grades(name="final").values()].count("it did not qualify") == 1
    assert "Run again" not in teacher("grades", "final").stderr
