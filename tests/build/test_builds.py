"""Builds that fail, hang or leave odd things behind, and commands that name no program."""

import os
import sys
from pathlib import Path

import pytest

from arena.base.errors import SetupError
from arena.bots.bot import Recipe
from arena.build.builder import Builder
from arena.build.commands import job_for
from arena.build.taking import take_path
from arena.build.workspace import NotRunnable
from arena.process import folders
from arena.process.launcher import Cancelled
from tests import needs
from tests.match.tables import NO_SANDBOX, TESTS, duel


@pytest.fixture
def take(tmp_path):
    def take(script, *, run="{python} bot.py", sandbox=NO_SANDBOX, root=tmp_path / "home"):
        folder = tmp_path / "bot"
        folder.mkdir()
        (folder / "bot.py").write_bytes((TESTS / "misbehaving_bot.py").read_bytes())
        (folder / "make").write_text(script)
        (folder / "bot.toml").write_text(f'build = "/bin/sh make"\nrun = "{run}"\n')
        builder = Builder(root, sandbox)
        return builder, take_path(folder, builder.sources)

    return take


def test_a_bot_is_built_once(take, tmp_path):
    builder, bot = take(f"echo built; echo once >> '{tmp_path}/count'")
    assert [builder.build(bot).output, Builder(builder.root, NO_SANDBOX).build(bot).output] == ["built\n"] * 2
    assert (tmp_path / "count").read_text() == "once\n"


def test_a_failed_build_gives_both_ends_of_its_output(take, any_sandbox):
    builder, bot = take("echo first; yes | head -c 1000000; echo last; exit 4", sandbox=any_sandbox)
    with pytest.raises(NotRunnable, match="exited with code 4") as caught:
        builder.build(bot)
    lines = caught.value.output.splitlines()
    assert (lines[0], lines[-1]) == ("first", "last")
    assert len(caught.value.output) < 70_000


@pytest.mark.edge
def test_a_build_that_hangs_is_ended(take, any_sandbox):
    builder, bot = take("sleep 60", sandbox=any_sandbox)
    builder.build_seconds = 0.2
    with pytest.raises(NotRunnable, match=r"more than 0\.2 seconds"):
        builder.build(bot)


@pytest.mark.edge
def test_a_build_that_sends_its_output_elsewhere_runs_to_its_end(take, any_sandbox):
    builder, bot = take("exec >log 2>&1; sleep 0.5; exit 7", sandbox=any_sandbox)
    with pytest.raises(NotRunnable, match="exited with code 7"):
        builder.build(bot)


def test_a_home_that_bots_could_read_is_refused(take, tmp_path, monkeypatch):
    monkeypatch.setattr("arena.build.builder.system_paths", lambda: [str(tmp_path)])
    builder, bot = take("true", sandbox=needs.sandbox("landlock"))
    with pytest.raises(SetupError, match="inside a folder that bots may read"):
        builder.build(bot)


@pytest.mark.edge
def test_a_build_can_be_cancelled(take):
    builder, bot = take("sleep 60")
    reading, writing = os.pipe()
    os.close(writing)
    with pytest.raises(Cancelled):
        builder.build(bot, reading)
    os.close(reading)


def test_a_relative_home_works(take, tmp_path, monkeypatch, any_sandbox):
    monkeypatch.chdir(tmp_path)
    builder, bot = take("true", root=Path("home"), sandbox=any_sandbox)
    builder.build(bot)
    assert duel(builder.job(bot, 512), sandbox=any_sandbox)[0].faults == []


@pytest.mark.edge
def test_a_build_may_leave_a_tree_deeper_than_pythons_stack(take):
    needs.linux()
    builder, bot = take(f"mkdir -p {'d/' * (sys.getrecursionlimit() + 100)} && echo made")
    try:
        assert builder.build(bot).output == "made\n"
    finally:
        folders.remove(builder.root)


def test_what_a_build_links_to_keeps_its_mode(take, tmp_path):
    secret = tmp_path / "private" / "secret"
    secret.parent.mkdir(0o700)
    secret.touch(0o600)
    builder, bot = take(f"ln -s '{secret}' '{secret.parent}' .")
    builder.build(bot)
    assert [path.stat().st_mode & 0o777 for path in (secret, secret.parent)] == [0o600, 0o700]


def test_under_landlock_a_build_cannot_run_a_script_that_it_has_just_written(take):
    builder, bot = take("echo true > new; chmod +x new; ./new", sandbox=needs.sandbox("landlock"))
    with pytest.raises(NotRunnable, match="code 126"):
        builder.build(bot)


@pytest.mark.parametrize(
    ("run", "words"),
    [("pyton bot.py", 'no program "pyton" on the PATH'), ("./bot", 'folder has no file "./bot"')],
)
def test_a_command_that_names_no_program_is_refused(take, run, words):
    builder, bot = take("true", run=run)
    builder.build(bot)
    with pytest.raises(NotRunnable, match=words):
        builder.job(bot, 512)


def test_a_build_is_not_reused_under_another_sandbox(take):
    builder, bot = take("pwd", sandbox=needs.sandbox("bubblewrap"))
    assert builder.build(bot).output == "/bot\n"
    assert Builder(builder.root, NO_SANDBOX).build(bot).output.startswith(str(builder.root))


def test_javac_runs_without_the_optimising_compiler_and_a_bot_with_it(tmp_path):
    needs.toolchain("java")
    for program, is_short_lived in (("javac", True), ("java", False)):
        job = job_for((program,), Recipe((program,)), tmp_path, [], 512, sandboxed=False)
        assert ("TieredStopAtLevel=1" in " ".join(job.argv)) == is_short_lived
