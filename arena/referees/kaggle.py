"""Kaggle's games and its own agents, by name. A game is written out as a folder like any other.

games/kaggle/ has the referee and the wrapper, which run in the python3 on the PATH.
"""

import atexit
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from arena.base.bundled import DATA
from arena.base.errors import BadInput, SetupError
from arena.base.text import as_key, decoded, one_line, quoted
from arena.bots.bot import Bot
from arena.bots.names import KAGGLE
from arena.bots.source_store import SourceStore
from arena.build.taking import take_path
from arena.process import folders
from arena.process.toolchains import find_toolchain
from arena.process.trusted import run_trusted
from arena.referees import shelf
from arena.referees.game import ProgramGame, read_folder

_SHIPPED = DATA / "games" / "kaggle"
_DESCRIBE_SECONDS = 120


def is_kaggles(given: str) -> bool:
    return given.strip().casefold().startswith(KAGGLE)


def _own_name(given: str) -> str:
    name = as_key(given.strip()[len(KAGGLE) :])
    if not re.fullmatch(r"[a-z0-9_]{1,50}", name):
        raise BadInput(f"{quoted(given)} is not a name of Kaggle's. Write one such as kaggle:connectx.")
    return name


def kaggle_game(given: str) -> ProgramGame:
    name = _own_name(given)
    python = find_toolchain("python").programs.get("python3")
    if python is None:
        raise SetupError(f"{KAGGLE}{name} runs in the python3 on the PATH, and there is none. Install it.")
    return shelf.note(_described(name, python))


@cache
def _described(name: str, python: str) -> ProgramGame:
    folder = Path(tempfile.mkdtemp(prefix="arena-"))
    atexit.register(folders.remove, folder)
    # A referee does not get the user's PYTHONPATH, so neither does this.
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    command = [python, "-B", str(_SHIPPED / "describe.py"), name, str(folder)]
    try:
        done = run_trusted(command, seconds=_DESCRIBE_SECONDS, env=env)
    except subprocess.TimeoutExpired:
        raise SetupError(f"{KAGGLE}{name} did not load within {_DESCRIBE_SECONDS} s. Try again.") from None
    if done.returncode:
        cause = decoded(done.stderr).strip().rpartition("\n")[2]
        raise SetupError(one_line(f"{KAGGLE}{name} cannot be played: {cause[:1000]}"))
    return read_folder(folder, KAGGLE + name, shown_as=KAGGLE + name, home=shelf.current_home())


def kaggle_agent(given: str, sources: SourceStore) -> Bot:
    """Return a bot that plays as the package's own agent of this name, in whichever game has one."""
    name = _own_name(given)
    stub = (_SHIPPED / "own_agent.txt").read_text(encoding="utf-8")
    with folders.temporary_folder() as folder:
        Path(folder, "main.py").write_text(stub.replace("NAME", repr(name)), encoding="utf-8")
        bot = take_path(Path(folder), sources)
    return Bot(KAGGLE + name, "", bot.source_hash, bot.recipe)
