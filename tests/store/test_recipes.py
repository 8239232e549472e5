"""A version is built and run as it was when it worked, whatever a later release would guess."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from arena.bots.bot import Recipe
from arena.bots.source_store import SourceStore
from arena.build.taking import take_path
from arena.store import roster
from arena.store.home import Home
from arena.submissions.lookup import find_bot
from arena.submissions.submission import accept
from tests.release.homes import restore


@pytest.mark.parametrize("has_passed", [True, False])
def test_a_recipe_is_kept_once_it_has_worked(arena, has_passed):
    path = arena.write("ada.py", "")
    with Home(arena.home) as home:
        guessed = take_path(path, home.sources)
        older = replace(guessed, recipe=Recipe(("python3", "-O", "ada.py")))
        roster.conclude(home, accept(home, older), passed=has_passed, report="{}")
        accept(home, guessed)
        found = [find_bot(home, each, copy_to=home.sources) for each in (f"ada@{guessed.version}", str(path))]
    assert [each.recipe for each in found] == [older.recipe if has_passed else guessed.recipe] * 2


def test_a_version_that_played_in_format_1_keeps_the_main_file_that_it_had_there(arena):
    files = {"main.js": "", "other.js": "", "package.json": '{"main": "other.js"}'}
    restore(1, arena.home)
    source_hash = SourceStore(arena.home).add(
        {name: arena.write(f"ada/{name}", text) for name, text in files.items()}
    )
    with closing(sqlite3.connect(arena.home / "arena.db")) as db, db:
        db.execute("UPDATE submissions SET files = ?", (source_hash,))
    with Home(arena.home) as home:
        assert take_path(arena.folder / "ada", home.sources).recipe.run == ("node", "./other.js")
        assert find_bot(home, "mine", copy_to=home.sources).recipe.run == ("node", "./main.js")
