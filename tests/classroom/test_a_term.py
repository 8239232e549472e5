"""What a teacher does over a term, with no flag that is there only for safety."""

import json
import re
import shutil
import subprocess
from collections import Counter

import pytest

from arena.classroom.counting import Terms, read_roll
from arena.store import assignments
from arena.store.home import Home
from tests import needs
from tests.bots.packing import folder
from tests.cli_helper import ROOT, Arena
from tests.served import LADDER, Server
from tests.submissions.test_submit import QUICK, player

BROKEN = "def ("
PAST = "deadline = 2020-01-10"


class Teacher(Arena):
    def take(self, files, *flags, people=None, code=0):
        """Submit a download, with these rows of id, name and team as the class list."""
        source = folder(self.folder / f"in-{len([*self.folder.iterdir()])}", files)
        if people is not None:
            flags += ("--people", self.write("list.csv", "\n".join(["id,name,team", *people])))
        return self("submit", "--each", source, *(() if "--for" in flags else QUICK), *flags, code=code)

    def assign(self, top="", name="class", games=("down-under",), deals=1):
        divisions = "".join(f'[[division]]\ngame = "{game}"\n' for game in games)
        top = top if "against" in top else f'against = ["greedy"]\n{top}'
        return self.write(f"{name}.toml", f'bots = ["*"]\ndeals = {deals}\n{top}\n{divisions}').name

    def play(self, *terms, code=0, **more):
        return self("run", self.assign(*terms, **more), "--workers", 1, code=code)

    def column(self, key, name="class"):
        return [row[key] for row in self.grades(name=name).values()]

    def grades(self, *flags, name="class"):
        return {
            row["name"]: row for row in json.loads(self("grades", name, "--format", "json", *flags).stdout)
        }

    def work(self, name=None):
        """By first name, the number of the player that counts for each person, by default in the latest."""
        with Home(self.home) as home:
            assignment = assignments.find(home, name) if name else assignments.every(home)[-1]
            found = {}
            for student in read_roll(home, assignment, Terms()).students:
                counts = student.work.counts
                files = home.sources.bundle(counts.source_hash).values() if counts else ()
                numbers = (number for number in range(9) if player(number).encode() in files)
                found[student.person.name.split()[0]] = next(numbers, None)
            return found

    def follow(self, said, **blanks):
        """Run the first `submit` that a message gives, with these words in place of its blanks."""
        words = re.search(r"^ +arena (submit [^#\n]+)", said, re.MULTILINE)[1].split()
        return self(*(blanks.get(word, word) for word in words))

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


def test_each_person_s_mark_reaches_the_gradebook(teacher):
    header = "Student,ID,SIS User ID,SIS Login ID,Section\n"
    people = teacher.write("class.csv", f'{header}"Roe, Ann",11,,ann,A\n"Yu, Bo",12,,bo,A\n')
    teacher.take(canvas(ann=1), "--people", people)
    teacher.play("[marks]\nworks = 7.5")
    _, *rows = teacher("grades", "class", "--format", "gradebook").stdout.splitlines()
    marks = {row.split(",")[2]: row.rpartition(",")[2] for row in rows if row.startswith('"')}
    assert marks == {"11": "7.5", "12": "0"}


@pytest.mark.edge
def test_a_plain_folder_is_named_until_a_list_comes_unless_named_was_given(teacher):
    teacher.take({"13.py": player(3)})
    teacher.play()
    assert teacher.playing() == ["13"]
    said = teacher("submit", "--people", teacher.write("l.csv", "id,name\n13,Cy Ng")).stderr
    assert "under their own names in class" in said
    assert [name[:4] for name in teacher.playing()] == ["bot-"]
    assert teacher.column("status") == ["ok"]

    named = Teacher(teacher.write("other/keep", "").parent)
    named.take({"cy.py": player(3)}, "--named")
    named.take(canvas(ann=1), people=listing())
    assert named.playing() == ["cy", "roeann_11"]


@pytest.mark.edge
def test_work_under_a_surname_waits_under_a_pseudonym_and_the_teachers_own_bot_says_so(teacher):
    teacher("submit", "--people", teacher.write("l.csv", "\n".join(["id,name,team", *listing()])))
    said = teacher("submit", teacher.write("a.py", player(1)), "--name", "Roe", "--author", "A. Roe").stderr
    teacher("submit", teacher.write("yardstick.py", player(2)), "--named", *QUICK)
    assert [name[:4] for name in teacher.playing()] == ["bot-", "yard"]
    teacher.play("[marks]\nworks = 1")
    assert teacher.column("mark") == [None, 0, 0]
    teacher.follow(said, ID="11")
    teacher.play("[marks]\nworks = 1")
    assert teacher.column("mark") == [1, 0, 0]
    assert "Roe" not in json.dumps([teacher.export("class"), teacher.boards("class")])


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
    assert "cannot be applied to 2 of 2 hand-ins" in teacher.play(PAST).stderr
    assert [(row["status"], row["late"]) for row in teacher.grades().values()][:2] == [("ok", False)] * 2
    teacher.take(files, "--submitted-at", "2020-01-11")
    assert "came after it" in teacher.play(PAST, code=2).stderr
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

    said = teacher("submit", row["bot"], "--submitted-at", "2020-01-11", *QUICK).stderr
    assert "That is after the deadline of class" in said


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
        assert teacher.work() == {"Ann": 1, "Bo": 1, "Cy": 1}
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

    assert "class is closed" in teacher.error(
        "submit", before["Cy Ng"]["bot"], "--submitted-at", "2020-01-01"
    )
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
    assert "1 hand-in that came without --for joined second" in teacher.play(name="second").stderr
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


MARKS = "[marks]\nworks = 50\n"
ONLY_DOWN_UNDER = player(0).replace("        move =", '        message["view"]["total"]\n        move =')


def test_an_open_assignment_keeps_its_work_its_teams_and_its_marks_through_the_next(teacher):
    first, second = teacher.assign(MARKS, name="one"), teacher.assign(MARKS, name="two")
    teacher.take(canvas(ann=1, bo=2), "--for", first, people=listing())
    assert "has not been played yet" in teacher.error("grades", "one")
    teacher("run", first)
    before = teacher("grades", "one", "--format", "gradebook").stdout, teacher.export("one")
    teacher.take(
        canvas(cy=3) | {"roeann_11_9999_bot.py": BROKEN},
        "--for",
        second,
        people=listing("", "Red", "Red"),
        code=1,
    )
    teacher("run", second)
    assert "Nothing to play" in teacher("run", first).stderr
    assert (teacher("grades", "one", "--format", "gradebook").stdout, teacher.export("one")) == before
    assert before[0].splitlines()[1:] == ["11,Ann Roe,50", "12,Bo Yu,50", "13,Cy Ng,0"]
    assert teacher.work("two") == {"Ann": None, "Bo": 3, "Cy": 3}


@pytest.mark.edge
@pytest.mark.parametrize("flags", [[], ["--game", "crazy-eights"]])
def test_a_bot_is_checked_in_the_tournaments_own_game_whatever_submit_tried(teacher, flags):
    source = folder(teacher.folder / "in", {"ada.py": ONLY_DOWN_UNDER, "bo.py": player(1)})
    teacher("submit", "--each", source, *flags, code=1 if flags else 0)
    teacher.play(MARKS)
    assert teacher.column("mark") == [50, 50]
    said = teacher.play(MARKS, name="final", games=["crazy-eights"]).stderr
    assert "final has no hand-ins of its own, so it enters those of class" in said
    assert (teacher.column("status", "final"), teacher.column("status")) == (["failed", "ok"], ["ok", "ok"])


@pytest.mark.edge
def test_a_game_alone_means_its_default_table(teacher):
    two_seats = player(0).replace("    if message", '    assert message.get("seats", 2) == 2\n    if message')
    assert "Submitted 1 of 1" in teacher.take({"ada.py": two_seats}).stdout
    teacher("submit", teacher.write("own.py", two_seats), *QUICK)
    teacher("check", "own", *QUICK, code=1)


@pytest.mark.edge
def test_a_file_that_is_refused_checks_nothing_again(teacher):
    teacher.take({"ada.py": ONLY_DOWN_UNDER})
    teacher.play(MARKS)
    teacher.write("class.toml", (teacher.folder / "class.toml").read_text() + "seats = 3")
    assert "Change it back" in teacher.error("run", "class.toml")
    assert "Change it back" in teacher.take({"ada.py": player(1)}, "--for", "class.toml", code=2).stderr
    assert teacher.column("mark") == [50]


@pytest.mark.edge
def test_loose_work_of_no_known_time_replaces_nothing_after_the_deadline_unasked(teacher):
    teacher.take(canvas(ann=1, bo=2), people=listing())
    teacher.play(PAST)
    teacher.take(canvas(ann=3, bo=2))
    assert "came without --for, and no run has taken it" in teacher.error("close", "class", "--out", "a")
    teacher("run", "class.toml", "--dry-run")
    said = teacher.play(PAST, code=2).stderr
    assert re.findall(r"^  (.*?):", said, re.MULTILINE) == ["Ann Roe (11)"]
    assert teacher.work("class") == {"Ann": 1, "Bo": 2, "Cy": None}
    teacher("run", "class.toml", "--yes")
    assert teacher.work("class") == {"Ann": 3, "Bo": 2, "Cy": None}


@pytest.mark.edge
def test_only_a_named_tournament_of_the_class_takes_loose_hand_ins(teacher):
    teacher.take(canvas(ann=1), people=listing())
    for bots in (["--against", "random"], ["--bot", "greedy", "--bot", "random", "--name", "own"]):
        assert "joined" not in teacher("run", *bots, "--game", "down-under", "--deals", 1).stderr
    assert "1 hand-in that came without --for joined class" in teacher.play().stderr


@pytest.mark.edge
def test_submitting_again_with_for_takes_the_loose_hand_ins_back(teacher):
    teacher.take(canvas(ann=1), people=listing())
    teacher.play()
    teacher.take(canvas(ann=2))
    teacher.take(canvas(ann=2), "--for", teacher.assign(name="second"))
    assert "Nothing to play" in teacher.play().stderr
    assert (teacher.work("class")["Ann"], teacher.work("second")["Ann"]) == (1, 2)


@pytest.mark.edge
def test_a_final_stays_with_the_assignment_whose_hand_ins_it_first_entered(teacher):
    teacher.take(canvas(ann=1, bo=2), "--for", teacher.assign(), people=listing())
    teacher.play(MARKS, name="final")
    teacher.take(canvas(cy=3), "--for", teacher.assign(name="second"))
    assert "Nothing to play" in teacher.play(MARKS, name="final").stderr
    teacher("run", "class.toml", "--name", "again")
    assert teacher.column("mark", "final") == [50, 50, 0]
    assert teacher.column("status", "again") == ["ok", "ok", "missing"]


@pytest.mark.edge
def test_a_hand_in_that_waits_is_settled_once_by_the_command_that_is_given(teacher):
    file = teacher.assign(MARKS)
    said = teacher.take({"11.py": player(1), "mystery.py": player(2)}, "--for", file, people=listing()).stderr
    teacher("run", file)
    assert len(teacher.boards("class")["overall"]["rows"]) == 2
    book = teacher("grades", "class", "--format", "gradebook", code=1)
    assert book.stdout.splitlines()[1:] == ["11,Ann Roe,50", "12,Bo Yu,", "13,Cy Ng,"]
    assert "no mark for Bo Yu (12) and Cy Ng (13)" in book.stderr
    assert "are not settled" in teacher.error("close", "class", "--out", "audit")
    teacher.follow(said, ID="12")
    teacher("run", file)
    assert teacher.column("mark") == [50, 50, 0]
    teacher.take({"mystery.py": player(3)}, "--for", file)
    assert teacher.work() == {"Ann": 1, "Bo": 3, "Cy": None}


@pytest.mark.edge
def test_a_teams_two_hand_ins_wait_until_one_is_chosen(teacher):
    files, file = {"11.py": player(1), "12.py": player(2)}, teacher.assign(MARKS)
    said = teacher.take(files | {"13.py": player(3)}, "--for", file, people=listing("Red", "Red")).stderr
    teacher("run", file)
    assert teacher.column("mark") == [None, None, 50]
    teacher.follow(said)
    teacher.take(files, "--for", file)
    assert teacher.work() == {"Ann": 1, "Bo": 1, "Cy": 3}


@pytest.mark.edge
def test_a_hand_in_whose_program_is_unclear_has_no_mark_until_its_entry_is_named(teacher):
    files = {"11/first.py": player(1), "11/second.py": player(2), "12/bot.py": player(3)}
    source, file = folder(teacher.folder / "in", files), teacher.assign(MARKS)
    sheet = teacher.write("l.csv", "\n".join(["id,name,team", *listing()]))
    said = teacher("submit", "--each", source, "--people", sheet, "--for", file, code=1).stderr
    teacher("run", file)
    assert (teacher.column("mark"), teacher.column("status")[0]) == ([None, 50, 0], "waiting")
    teacher.follow(said, DOWNLOAD="in", FILE="second.py")
    assert "0 changed, 2 unchanged" in teacher("submit", "--each", source, "--for", file).stdout
    teacher("run", file)
    assert teacher.column("mark") == [50, 50, 0]


@pytest.mark.edge
@pytest.mark.parametrize("has_worksheet", [False, True])
def test_naming_the_entry_of_a_late_hand_in_leaves_it_late(teacher, has_worksheet):
    ann = "Ann Roe_701_assignsubmission_file"
    source = folder(teacher.folder / "in", {f"{ann}/first.py": player(1), f"{ann}/second.py": player(2)})
    file = teacher.assign(f"{PAST}\n[marks]\nworks = 50\nlate = -10\n")
    sheet = "Identifier,Full name,Grade,Last modified (submission)\n"
    sheet += 'Participant 701,Ann Roe,,"Sunday, 12 January 2020, 3:10 PM"'
    time = (
        ["--people", teacher.write("sheet.csv", sheet)] if has_worksheet else ["--submitted-at", "2020-01-12"]
    )
    teacher("submit", "--each", source, "--for", file, *time, code=1)
    teacher("submit", "--each", source, "--for", file, "--entry", "second.py")
    teacher("run", file)
    assert (teacher.column("late"), teacher.column("mark")) == ([True], [40])


@pytest.mark.edge
def test_another_sites_list_finds_the_same_people_and_forget_takes_any_of_their_ids(teacher):
    teacher.take(canvas(ann=1, bo=2), "--for", teacher.assign(), people=listing())
    teacher.play()
    teacher("close", "class", "--out", "audit")
    sheet = teacher.write("other.csv", "Last Name,First Name,Username\nRoe,Ann,aroe\nYu,Bo,byu\n")
    teacher.take(
        {"aroe.py": player(3), "12.py": player(4)}, "--people", sheet, "--for", teacher.assign(name="two")
    )
    teacher.play(name="two")
    assert teacher.column("bot", "two") == teacher.column("bot")[:2]
    before = [teacher.grades(name=name)["Bo Yu"] | {"similar": []} for name in ("class", "two")]
    teacher("forget", "--author", "aroe", "--yes")
    assert [teacher.grades(name=name)["Bo Yu"] | {"similar": []} for name in ("class", "two")] == before
    assert not re.search(rb"(?i)roeann|aroe|Ann Roe", (teacher.home / "arena.db").read_bytes())


@pytest.mark.edge
def test_a_deadline_keeps_the_zone_in_which_it_was_first_read(teacher):
    file = teacher.assign("deadline = 2020-01-10T23:59:00")
    teacher.env["TZ"] = "America/New_York"
    teacher.take({"ada.py": player(1)}, "--for", file, "--submitted-at", "2020-01-10T20:30:00-05:00")
    teacher.env["TZ"] = "UTC"
    teacher.take({"Lab_bo_attempt_2020-01-11-00-30-00_bot.py": player(2)}, "--for", file, "--named")
    assert "The deadline is 2020-01-10 23:59 America/New_York." in teacher("run", file).stderr
    assert teacher.column("reason") == [
        None,
        "it came at 2020-01-11 00:30:00 America/New_York, "
        "after the deadline of 2020-01-10 23:59:00 America/New_York",
    ]
    assert (
        "Deadline: 2020-01-10 23:59 America/New_York" in teacher("grades", "class", "--person", "ada").stdout
    )


@pytest.mark.edge
def test_the_run_goes_on_only_for_the_marks_that_need_it(teacher):
    greedy = (ROOT / "bots" / "greedy" / "bot.py").read_text()
    teacher.take({"equal.py": greedy, "weak.py": player(0)})
    terms = "seed = 1\nmax_deals = 50\n[marks]\nbeats = { greedy = 30 }"
    teacher.play(terms, deals=20)
    matches = Counter(bot for match in teacher.export("class") for bot in match["bots"])
    assert (matches["equal"], matches["weak"]) == (100, 40)
    assert (teacher.column("mark"), teacher.column("settled")) == ([0, 0], [True, True])
    assert teacher.column("parts")[0][0]["why"].startswith("still undecided at max_deals")
    assert "Nothing to play" in teacher.play(terms, deals=20).stderr
    teacher("close", "class", "--out", "audit")
    assert "140 matches verified" in teacher("verify", "audit").stdout


@pytest.mark.edge
def test_a_teacher_decides_a_mark_for_one_member_also_after_closing(teacher):
    teacher.take(canvas(ann=1), people=listing("Red", "Red"))
    teacher.play(f"{MARKS}[exceptions]\nRed = {{ points = 5 }}\n12 = {{ points = -20, reason = 'absent' }}")
    assert teacher.column("mark") == [55, 35, 0]
    teacher("close", "class", "--out", "audit")
    teacher.play(f"{MARKS}[exceptions]\n13 = {{ mark = 80, reason = 'measles' }}")
    assert teacher.column("mark") == [50, 50, 80]
    teacher("feedback", "class", "notes")
    note = (teacher.folder / "notes" / "Cy-Ng_13.txt").read_text()
    assert ("exception: 80" in note, "measles" in note) == (True, False)


@pytest.mark.edge
@pytest.mark.parametrize(("deadline", "has_mark"), [("deadline = 2090-01-01", False), (PAST, True)])
def test_a_note_gives_no_mark_to_someone_who_may_yet_hand_in(teacher, deadline, has_mark):
    teacher.take(canvas(ann=1) | {"yubo_12_9999_bot.py": "1 / 0"}, people=listing(), code=1)
    teacher.play(f"{deadline}\n{MARKS}")
    teacher("feedback", "class", "notes")
    assert ("Mark: 0" in (teacher.folder / "notes" / "Cy-Ng_13.txt").read_text()) == has_mark
    assert [each["name"] for each in json.loads(teacher("tournaments", "--format", "json").stdout)] == [
        "class"
    ]


def worksheet(teacher, first_number, bos_time):
    rows = [
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)",
        f'Participant {first_number},Ann Roe,Submitted,,100,"Thursday, 9 January 2020, 9:12 PM",-',
        f'Participant {first_number + 1},Bo Yu,Submitted - 3 days late,,100,"{bos_time}",-',
    ]
    return teacher.write("worksheet.csv", "\n".join(rows))


@pytest.mark.edge
@pytest.mark.parametrize("bos_time", ["Monday, 13 January 2020, 8:00 AM", "13/01/2020 08:00"])
@pytest.mark.parametrize("is_list_first", [True, False])
def test_moodles_worksheet_says_who_was_late_whenever_it_comes(teacher, bos_time, is_list_first):
    files = {
        f"{who}_assignsubmission_file/bot.py": player(n) for n, who in enumerate(["Ann Roe_1", "Bo Yu_2"])
    }
    steps = [
        lambda: teacher.take(files),
        lambda: teacher("submit", "--people", worksheet(teacher, 1, bos_time)),
    ]
    for step in reversed(steps) if is_list_first else steps:
        step()
    teacher.play(f"{PAST}\n{MARKS}late = -10")
    assert teacher.column("mark") == [50, 40]
    said = teacher("submit", "--people", worksheet(teacher, 11, "-"), code=2).stderr
    assert "may be another assignment's worksheet" in said


@pytest.mark.edge
@pytest.mark.parametrize("form", ["folder", "zip", "none"])
def test_a_clones_time_is_its_last_commits_and_its_configuration_runs_nothing(teacher, form):
    marker = teacher.folder / "ran"
    for login, day in (("a-roe", 9), ("byu", 12)):
        clone = folder(teacher.folder / "clones" / f"lab-1-{login}", {"bot.py": player(day)})
        script = "git init -q . && git add . && git -c user.name=A -c user.email=a@b commit -qm 1"
        script += " && git gc -q" * (day == 9)
        for key in ("core.pager", "core.fsmonitor", "gpg.program", "core.sshCommand"):
            script += f" && git config {key} 'touch {marker}'"
        dated = teacher.env | {"GIT_COMMITTER_DATE": f"2020-01-{day:02}T12:00:00+09:00"}
        subprocess.run(script, shell=True, cwd=clone, env=dated, check=True)
    source = (
        shutil.make_archive(teacher.folder / "clones", "zip", teacher.folder / "clones")
        if form == "zip"
        else "clones"
    )
    roster = teacher.write("roster.csv", "identifier,github_username,name\n11,a-roe,Ann Roe\n12,byu,Bo Yu")
    flags = ["--for", teacher.assign(PAST), "--sandbox", "none" if form == "none" else "auto"]
    assert "can backdate" in teacher("submit", "--each", source, "--people", roster, *flags).stderr
    teacher("run", "class.toml")
    assert teacher.column("status") == ["ok", "late"]
    assert teacher.column("reason")[1].startswith("it came at 2020-01-12")
    assert not marker.exists()


@pytest.mark.edge
def test_retiring_and_coming_back_each_stay_within_one_assignment(teacher):
    first, second = teacher.assign(MARKS, name="one"), teacher.assign(MARKS, name="two")
    teacher.take(canvas(ann=1, bo=2, cy=3), "--for", first, people=listing())
    teacher("retire", "11")
    teacher.take(canvas(ann=4, bo=5), "--for", second)
    teacher("retire", "12")
    for file in (first, second):
        teacher("run", file)
    assert (teacher.column("mark", "one"), teacher.column("mark", "two")) == ([0, 50, 50], [50, 0, 0])


@pytest.mark.edge
def test_the_next_assignments_download_does_not_join_the_last_unasked(teacher):
    def attempts(day, *numbers):
        names = (f"Lab_{who}_attempt_2020-01-{day}-10-00-00_bot.py" for who in ("11", "12"))
        return dict(zip(names, map(player, numbers), strict=True))

    teacher.take(attempts("05", 1, 2), people=listing())
    teacher.play(PAST)
    teacher.take(attempts("05", 1, 2) | attempts("11", 3, 4))
    assert "2 hand-ins that came without --for joined class" in teacher.play(PAST).stderr
    teacher.take(attempts("25", 5, 6))
    assert "are all late for class, and repeat none of its own" in teacher.play(PAST, code=2).stderr


def test_two_teams_whose_long_names_begin_alike_get_tokens_of_different_authors(teacher):
    teams = [f"{'The ' * 25}{colour}" for colour in ("Reds", "Blues")]
    sheet = teacher.write("l.csv", "\n".join(["id,name,team", *listing(*teams)]))
    rows = teacher("token", "add", "--each", sheet).stdout.splitlines()[1:]
    assert len({row.split(",")[0] for row in rows}) == len(rows) == 3


@pytest.mark.edge
def test_a_class_that_uploads_keeps_its_bots_names_shows_no_author_and_is_graded(teacher):
    needs.sandbox("bubblewrap")
    sheet = teacher.write("l.csv", "\n".join(["id,name,team", *listing("", "Red", "Red")]))
    ann, red = (
        row.split(",")[-1] for row in teacher("token", "add", "--each", sheet).stdout.split("\n")[1:3]
    )
    ann_again = teacher("token", "add", "11").stdout.strip()
    with Server(
        teacher.home, "--ladder", teacher.write("club.toml", LADDER + MARKS), "--upload-every", 0
    ) as server:
        server.upload(ann, "comet", player(1))
        server.upload(red, "rocket", "1 / 0")
        assert server.checked(red, "rocket")["status"] == "failed"
        assert server.checked(ann_again, "comet")["status"] == "passed"
        assert (server.ask("api/bots/comet", red).status, server.upload(red, "comet").status) == (403, 403)
        assert server.rated("comet")["author"] == ""
        pages = server.ask("tournaments/club").text + server.ask("tournaments/club/bots/comet").text
    assert ("comet" in pages, "Roe" in pages) == (True, False)
    rows = teacher.grades(name="club").values()
    assert [(row["bot"], row["status"], row["mark"]) for row in rows] == [
        ("comet", "ok", 50),
        *[("rocket", "failed", 0)] * 2,
    ]
    assert "2 tokens" in teacher("forget", "--author", "Ann Roe", "--yes").stdout
    assert not re.search(rb"(?i)comet|Ann Roe", (teacher.home / "arena.db").read_bytes())


@pytest.mark.edge
def test_matches_stay_with_their_author_through_a_team_that_is_made_and_undone(teacher):
    teacher.take(canvas(ann=1, bo=2), people=listing())
    teacher.play()
    for teams in (["Red", "Red"], []):
        teacher(
            "submit",
            "--people",
            teacher.write("l.csv", "\n".join(["id,name,team", *listing(*teams)])),
            "--yes",
        )
    assert teacher.work() == {"Ann": 1, "Bo": 2, "Cy": None}
    before = teacher.grades()["Bo Yu"]["mu"]
    assert "2 matches stay under a nameless" in teacher("forget", "--author", "11", "--yes").stdout
    assert teacher.grades()["Bo Yu"]["mu"] == before is not None
