"""Running the command line: in this process, or in one of its own where that is what is tested."""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from arena.cli import main

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "arena"]


def eventually(condition, seconds=120):
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Arena:
    """The `arena` command in one folder, with its home there."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / ".arena"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}

    def __call__(self, *arguments, code=0, input=None, process=False, **options):
        """Run a command to its end, and check its exit code.

        It gets a process of its own with `process`, with options for `subprocess`, or with a PYTHONPATH.
        """
        words = list(map(str, arguments))
        if process or options or self.env.get("PYTHONPATH") != os.environ.get("PYTHONPATH"):
            options = {"cwd": self.folder, "env": self.env, "timeout": 240, **options}
            done = subprocess.run(
                [*COMMAND, *words], input=input, capture_output=True, encoding="utf-8", **options
            )
        else:
            with chdir(self.folder), patch.dict(os.environ, self.env, clear=True):
                result = CliRunner().invoke(main, words, input, catch_exceptions=False, prog_name="arena")
            done = subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)
        assert done.returncode == code, (
            f"exit code {done.returncode}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        )
        assert "Traceback" not in done.stderr or "  log  " in done.stderr, done.stderr
        return done

    def start(self, *arguments, **options):
        options = {
            "cwd": self.folder,
            "env": self.env,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            **options,
        }
        return subprocess.Popen([*COMMAND, *map(str, arguments)], encoding="utf-8", **options)

    def error(self, *arguments, **options):
        """The one message of a command that must refuse its input."""
        done = self(*arguments, code=2, **options)
        assert f"\n{done.stderr}".count("\nError: ") == 1, done.stderr
        return done.stderr.partition("Error: ")[2].strip()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def export(self, tournament, *flags):
        return [json.loads(line) for line in self("export", tournament, *flags).stdout.splitlines()]

    def boards(self, *arguments):
        """By name."""
        found = json.loads(self("leaderboard", *arguments, "--format", "json").stdout)
        return {board["name"]: board for board in found["boards"]}
