"""From release 1.0.0 itself, whose package is in arena-1.0.0.zip, to this one."""

import json
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import chdir

import pytest

from tests.cli_helper import Arena, eventually
from tests.release.homes import HERE
from tests.served import BOT, LADDER, Server

pytestmark = pytest.mark.edge

RUN = (
    "run",
    "--name",
    "long",
    "--bot",
    "careful",
    "--bot",
    "greedy",
    "--game",
    "crazy-eights",
    "--deals",
    600,
)
DUEL = ("duel", "greedy", "random", "--game", "down-under", "--format", "json")
KILLED_HALFWAY = """
import os, sqlite3, sys
connect = sqlite3.connect
def doomed(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda statement: "CREATE TABLE voids" in statement and os.kill(os.getpid(), 9))
    return db
sqlite3.connect = doomed
from arena.cli import main
main(["tournaments"])
"""


def old_release(folder, package):
    arena = Arena(folder)
    arena.env["PYTHONPATH"] = str(package)
    return arena


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """Release 1.0.0's package, and a home of its with a duel, an unfinished run and a pending upload."""
    package = tmp_path_factory.mktemp("package")
    with zipfile.ZipFile(HERE / "arena-1.0.0.zip") as archive:
        archive.extractall(package)
    old = old_release(tmp_path_factory.mktemp("busy"), package)
    assert old("--version").stdout == "arena 1.0.0\n"
    duel, token = json.loads(old(*DUEL).stdout), old("token", "add", "Ada").stdout.strip()
    with old.start(*RUN) as run:
        eventually(
            lambda: any(
                each["name"] == "long" and each["matches"]
                for each in json.loads(old("tournaments", "--format", "json").stdout)
            )
        )
        run.send_signal(signal.SIGINT)
        run.communicate()
    # With this ladder's limit, the bot never says that it is ready.
    slow = BOT.replace(
        '        print(json.dumps({"ready"',
        '        message["limits"]["start_ms"] == 99_999 or print(json.dumps({"ready"',
    )
    ladder = old.write("slow.toml", LADDER.replace('"random"', "") + "[division.limits]\nstart_ms = 99_999")
    with chdir(old.folder), Server(old.home, "--ladder", ladder, "--sandbox", "none", env=old.env) as server:
        assert server.upload(token, "waiting", slow).json["status"] == "pending"
    return package, old.home, duel, token


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_home_of_release_1_migrates_whole_and_is_then_refused_there(arena, busy, is_killed):
    package, home, duel, token = busy
    shutil.copytree(home, arena.home, symlinks=True)
    old = old_release(arena.folder, package)
    before = old.export("long")
    assert 0 < len(before) < 1200
    if is_killed:
        assert subprocess.run([sys.executable, "-c", KILLED_HALFWAY], cwd=arena.folder).returncode == -9
        assert old.export("long") == before

    assert arena.export("long") == before
    again = arena(*DUEL)
    assert "Nothing to play" in again.stderr
    assert {key: json.loads(again.stdout)[key] for key in duel} == duel
    assert f"Played {1200 - len(before):,} match" in arena(*RUN).stderr
    assert "1,200 matches verified" in arena("verify", "long").stdout
    with Server(arena.home, "--ladder", arena.write("club.toml", LADDER), "--sandbox", "none") as server:
        assert server.checked(token, "waiting")["status"] == "passed"

    stored = {path: path.read_bytes() for path in arena.home.glob("*.db")}
    assert "format 3" in old.error("leaderboard", "long")
    assert stored == {path: path.read_bytes() for path in arena.home.glob("*.db")} != {}
