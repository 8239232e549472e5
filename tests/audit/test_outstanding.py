"""Which versions a tournament with a deadline still owes a place."""

from datetime import UTC, datetime

import pytest

from arena.audit.closing import outstanding
from arena.build.taking import take_path
from arena.store import roster
from arena.store.home import Home
from arena.store.loading import load_named
from arena.tournament.enrol import enrol
from arena.tournament.planning import plan_flags

DEADLINE = datetime(2999, 1, 1, tzinfo=UTC)


@pytest.fixture
def home(tmp_path):
    with Home(tmp_path / "home") as home:
        yield home


def accept(home, name, number, at=None):
    path = home.path.parent / f"{name}.py"
    path.write_text(f"print({number})\n")
    return roster.add(
        home,
        name,
        "",
        take_path(path, home.sources).source_hash,
        is_strangers=False,
        at=at,
    )


def submit(home, name, number, at=None):
    submission = accept(home, name, number, at)
    roster.conclude(home, submission, passed=True, report="{}")
    return submission


def run(home, *bots, deadline=DEADLINE):
    settings = {"name": "t", "bots": [*bots, "greedy"], "division": {"game": "down-under"}}
    enrol(home, plan_flags(home, {**settings, "deadline": deadline}, copy_to=home.sources))


def owed(home):
    return [clause.split()[0] for clause in outstanding(home, load_named(home, "t"))]


def test_a_bot_listed_by_name_is_owed_its_new_version_only_with_a_deadline(home):
    submit(home, "ada", 1)
    run(home, "ada")
    second = submit(home, "ada", 2)
    submit(home, "bob", 3)
    assert owed(home) == [f"ada@{second.version}"]
    run(home, "ada", deadline=None)
    submit(home, "ada", 4)
    assert owed(home) == []


@pytest.mark.parametrize("others", [[], ["*"]])
def test_a_pinned_version_owes_nothing(home, others):
    first = submit(home, "ada", 1)
    submit(home, "ada", 2)
    run(home, f"ada@{first.version}", *others)
    accept(home, "ada", 3)
    assert owed(home) == []


def test_a_version_that_passes_after_the_last_run_is_owed_however_early_it_came(home):
    submit(home, "ada", 1)
    second = accept(home, "ada", 2)
    run(home, "*")
    roster.conclude(home, second, passed=True, report="{}")
    assert owed(home) == [f"ada@{second.version}"]


def test_a_version_that_is_dated_back_before_the_last_run_is_owed(home):
    submit(home, "ada", 1, at=datetime(2020, 1, 1, tzinfo=UTC))
    run(home, "*")
    second = submit(home, "ada", 2, at=datetime(2020, 1, 2, tzinfo=UTC))
    assert owed(home) == [f"ada@{second.version}"]


def test_a_bot_that_is_listed_under_another_name_is_owed_its_new_version(home):
    submit(home, "ada", 1)
    run(home, {"name": "champion", "bot": "ada"})
    assert owed(home) == []
    later = submit(home, "ada", 2)
    assert owed(home) == [f"ada@{later.version}"]
