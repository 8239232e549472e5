"""From a tournament file to its plan."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings

from arena.base.errors import BadInput
from arena.build.taking import take_path
from arena.store import roster
from arena.store.home import Home
from arena.submissions.submission import accept
from arena.tournament.file import (
    BotEntry,
    DivisionTable,
    LimitsTable,
    TournamentFile,
    bundled_names,
    read_file,
)
from arena.tournament.planning import plan_file
from tests import any_settings
from tests.saved_forms import FORMS

CLEAN = """\
# Zoë's café cup
bots = ["greedy", "bots/mine.py", { name = "deep", bot = "bots/mine.py", args = ["--depth", "3"] }]
deals = 1000
seed = 42

[limits]
move_ms = 500

[[division]]
game = "crazy-eights"
seats = 3
rules = { twos_draw_two = true }
"""
DIVISION = '\n[[division]]\ngame = "down-under"\n'


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
def plan(home, tmp_path):
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots/mine.py").write_text("pass")

    def read(text, **options):
        (tmp_path / "spring.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return plan_file(home, str(tmp_path / "spring.toml"), **options, copy_to=home.sources)

    return read


@pytest.fixture
def enter(home, tmp_path):
    def enter(name, code):
        (tmp_path / "upload.py").write_text(code)
        submission = accept(home, take_path(tmp_path / "upload.py", home.sources), name=name)
        roster.conclude(home, submission, passed=True, report="")
        return submission

    return enter


def test_the_clean_file_gives_its_plan(plan):
    found = plan(CLEAN)
    (planned,) = found.divisions
    assert (found.name, found.seed, planned.deals) == ("spring", "42", 1000)
    assert [(bot.name, bot.args) for bot in found.lineup.bots] == [
        ("greedy", ()),
        ("mine", ()),
        ("deep", ("--depth", "3")),
    ]
    assert (planned.terms.seats, planned.terms.limits.move_ms, planned.terms.limits.bank_ms) == (3, 500, 2000)
    assert planned.terms.rules["twos_draw_two"] is True


@pytest.mark.parametrize("form", FORMS)
def test_it_gives_the_same_plan_however_it_is_saved(plan, form):
    assert plan(FORMS[form](CLEAN)) == plan(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("crazy-eights", "Crazy Eights"),
        ("crazy-eights", " crazy_eights "),
        ("[[division]]", "[division]"),
        ("[[division]]", "[[ Division ]]"),
        ("[limits]\nmove_ms", "[LIMITS]\nMove-MS"),
        ('"greedy"', '" Greedy "'),
        ("1000", '"1000"'),
        ("1000", "1_000"),
        ("42", '"42"'),
        ("seats = 3", 'Seats = "3"'),
        ("twos_draw_two = true", 'Twos-Draw-Two = "Yes"'),
        ("rules = { twos_draw_two = true }", "[Division.Rules]\ntwos_draw_two = true"),
        ('"bots/mine.py"', "'.\\bots\\mine.py'"),
        ('["--depth", "3"]', '"--depth 3"'),
        ('"3"]', "3]"),
    ],
)
def test_it_gives_the_same_plan_however_it_is_typed(plan, clean, typed):
    assert clean in CLEAN
    assert plan(CLEAN.replace(clean, typed)) == plan(CLEAN)


@pytest.mark.parametrize(
    ("clean", "wrong", "parts"),
    [
        ("deals", "deels", ['unknown key "deels"', 'Did you mean "deals"?']),
        ("[[division]]", "[[divisions]]", ['Did you mean "division"?']),
        ("move_ms", "move_s", ["limits: unknown key", '"move_ms"']),
        ("move_ms", "deals", ["Move it above [limits]"]),
        ("seed", "move_ms", ["It belongs under [limits]"]),
        ("seats", "seed", ["division 1", "top of the file"]),
        ("rules = { twos_draw_two = true }", "[rules]\npoints = true", ["[division.rules]"]),
        ("args", "arg", ["bots 3", 'Did you mean "args"?']),
        ("twos_draw_two", "twos_draw_2", ["division 1: unknown rule", '"twos_draw_two"']),
        ("crazy-eights", "crazy-8s", ["division 1: unknown game", 'Did you mean "crazy-eights"?']),
        ('game = "crazy-eights"', "", ['division 1: the key "game" is missing']),
        ("seats = 3", "seats = 9", ["division 1", "2 to 8 seats"]),
        ("1000", "0", ["deals", "from 1 up"]),
        ("1000", '"1,000"', ["deals", "whole number"]),
        ("1000", "1.5", ["deals", "whole number"]),
        ("500", '"1s"', ['"move_ms" must be a whole number']),
        ("500", "0", ['"move_ms" must be at least 1']),
        ("42", '""', ['"seed" is empty']),
        ("true", "True", ["line 12", "lower case"]),
        ("seed = 42", "margin = 0.1", ['no effect without deals = "auto"']),
        ("seed = 42", 'deadline = "01/03/2027"', ["deadline", "2027-03-01T23:59:00+01:00"]),
        ("seed = 42", "deadline = 9999-12-31T23:00:00-12:00", ["deadline", "not a date and time"]),
        ('"greedy"', '"gredy"', ["bots 1", 'Did you mean "greedy"?']),
        ('"greedy"', '"bots/mime.py"', ["bots 1", 'Did you mean "mine.py"?']),
        ('"greedy"', "'bots\\mime.py'", ["bots 1", 'Did you mean "mine.py"?']),
        ('"greedy"', '"bots\\tom"', ["bots 1", "Write paths with /"]),
        ('"greedy"', '"file:///nowhere/bot.git"', ["bots 1", "`arena submit`"]),
        ('"greedy"', '"human"', ["bots 1", "`arena play`"]),
        ('"deep"', '"MINE"', ['2 entrants are named "mine"']),
        ('"deep"', '"random"', ["bots 3", "reserved"]),
        ("[[division]]", '[division]\ngame = "down-under"\n[division]', ["line 11", "[[division]]"]),
        ("[[division]]", '[[division]]\ngame = "Crazy Eights"\n[[division]]', ["division 2", "own name"]),
        (CLEAN, "", ["no division"]),
    ],
)
def test_a_wrong_file_is_refused_with_the_place_and_the_hint(plan, clean, wrong, parts):
    with pytest.raises(BadInput) as caught:
        plan(CLEAN.replace(clean, wrong))
    assert [part for part in ["spring.toml", *parts] if part not in str(caught.value)] == [], caught.value


def test_arguments_keep_their_spaces(plan):
    assert plan(CLEAN.replace('"3"]', '" "]')).lineup.bots[2].args == ("--depth", " ")


def test_deals_from_a_flag_beat_every_division(plan):
    text = f'deals = "auto"\nmargin = 0.1\nmax_minutes = 5\n{DIVISION}deals = 7'
    (planned,) = plan(text, changes={"deals": 3}).divisions
    assert (planned.deals, planned.margin) == (3, None)


@pytest.mark.parametrize("name", bundled_names())
def test_every_bundled_tournament_has_a_plan(home, name):
    assert plan_file(home, name, copy_to=home.sources).divisions


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2027-03-01T23:59:00+01:00", datetime(2027, 3, 1, 22, 59, tzinfo=UTC)),
        ('"2027-03-01 22:59Z"', datetime(2027, 3, 1, 22, 59, tzinfo=UTC)),
        ("2027-03-01T12:00:00", datetime(2027, 3, 1, 12).astimezone()),
        ("2027-03-01T23:59", datetime(2027, 3, 1, 23, 59).astimezone()),
        ("2027-03-01 23:59+01:00", datetime.fromisoformat("2027-03-01T22:59:00Z")),
        ("2027-03-01", datetime(2027, 3, 1, 23, 59, 59, 999_999).astimezone()),
    ],
)
def test_a_deadline_is_local_unless_it_says_otherwise(tmp_path, written, moment):
    (tmp_path / "a.toml").write_text(f"deadline = {written}")
    assert read_file(tmp_path / "a.toml").deadline.astimezone() == moment


def test_a_deadline_enters_the_last_version_before_it(plan, enter):
    enter("ada", "1")
    in_time = [enter("ada", "2"), enter("bo", "3")]
    enter("ada", "4")
    enter("late", "5")
    deadline = f"deadline = {in_time[-1].submitted_at}\n"
    found = plan(deadline + DIVISION)
    assert [bot.version for bot in found.lineup.bots] == [each.version for each in in_time]
    assert "late" in found.lineup.notes[0]
    assert (
        "whatever the deadline" in plan(f'{deadline}bots = ["ada", "bots/mine.py"]{DIVISION}').lineup.notes[0]
    )
    with pytest.raises(BadInput, match="late was submitted after the deadline"):
        plan(f'{deadline}bots = ["ada", "late"]{DIVISION}')
    with pytest.raises(BadInput, match="3 bots came after it"):
        plan(f"deadline = 2001-01-01{DIVISION}")


def test_a_star_enters_every_submitted_bot_that_is_not_named(plan, enter):
    old, _, bo = enter("ada", "1"), enter("ada", "2"), enter("bo", "3")
    found = plan(f'bots = ["*", "ada@{old.version}", "greedy"]{DIVISION}')
    assert [bot.name for bot in found.lineup.bots] == ["ada", "greedy", "bo"]
    assert (found.lineup.bots[0].version, found.lineup.bots[2].version) == (old.version, bo.version)
    with pytest.raises(BadInput, match="takes no name or args"):
        plan(f'bots = [{{ bot = "*", args = "-v" }}]{DIVISION}')


def test_two_versions_of_a_bot_play_under_their_own_names(plan, enter):
    old, new = enter("a.b", "1"), enter("a.b", "2")
    found = plan(f'bots = ["A.B@{old.version[:6].upper()}", "a.b"]{DIVISION}')
    assert [(bot.name, bot.version) for bot in found.lineup.bots] == [
        (f"a.b.{old.version[:7]}", old.version),
        ("a.b", new.version),
    ]
    with pytest.raises(BadInput, match=f'no version "0". It has {old.version} and {new.version}'):
        plan(f'bots = ["a.b@0"]{DIVISION}')
    with pytest.raises(BadInput, match=r'Did you mean "a\.b"'):
        plan(f'bots = ["a.d"]{DIVISION}')


KEYS = sorted(
    {key for table in (TournamentFile, DivisionTable, LimitsTable, BotEntry) for key in table.model_fields}
)


@settings(max_examples=250)
@given(data=any_settings.files(CLEAN.replace("bots/mine.py", "random"), KEYS))
def test_any_bytes_give_a_plan_or_one_line_that_names_the_file(plan, data):
    try:
        outcome = plan(data)
    except BadInput as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert "spring.toml" in outcome
        assert "\n" not in outcome
    else:
        assert outcome.divisions
