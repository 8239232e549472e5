"""Help, completion and colour."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import click
import pytest

from arena.cli import COMMANDS, main
from arena.store import roster
from arena.store.home import Home

pytestmark = pytest.mark.edge


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_s_help_has_an_example(name):
    assert f"arena {name}" in main.get_command(click.Context(main), name).help.partition("Example")[2]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "arena", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "pydantic", "msgspec", "rich", "fastapi", "sqlite3", "tabulate"}


def test_the_version(arena):
    assert re.fullmatch(r"arena \d+\.\d+\.\d+\n", arena("--version").stdout)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("lead", ["plain,leaderboard"]),
        ("play cr", ["plain,crazy-eights"]),
        ("duel gr", ["plain,greedy", "plain,Grace"]),
        ("check ./mi", ["file,./mi"]),
        ("serve --ladder cl", ["file,cl"]),
    ],
)
def test_the_shell_completes_commands_names_and_paths(arena, line, offered):
    with Home(arena.home) as home:
        roster.add(home, "Grace", "", "files", is_strangers=False)
    words = {"COMP_WORDS": f"arena {line}", "COMP_CWORD": str(len(line.split()))}
    assert arena(env={**arena.env, "_ARENA_COMPLETE": "bash_complete", **words}).stdout.split() == offered


@pytest.mark.parametrize("no_color", ["", "1"])
def test_the_progress_bar_has_colour_unless_no_color_is_set(arena, no_color):
    ours, theirs = pty.openpty()
    env = {**arena.env, "TERM": "xterm-256color", "NO_COLOR": no_color}
    if not no_color:
        del env["NO_COLOR"]
    shown = b""
    flags = ["--bot", "greedy", "--bot", "random", "--game", "down-under", "--deals", 1]
    with arena.start("run", *flags, stdout=theirs, stderr=theirs, env=env), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        with suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"\x1b[?25l" in shown, "a bar hides the cursor"
    assert bool(re.search(rb"\x1b\[(\d+;)*[349]\d(;\d+)*m", shown)) == (not no_color)
