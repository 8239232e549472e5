"""The generated files of protocol/. `python -m tests.protocol.published` writes them afresh."""

import re
import sys
from pathlib import Path
from unittest.mock import patch

from arena.match.leg import seated
from arena.match.referee import play_match
from arena.process.program import Program, Stage
from arena.protocol.schemas import MODELS, schema_text
from tests.match.tables import NO_SANDBOX, bot, deal, default_division

FOLDER = Path(__file__).parents[2] / "protocol"
MANUAL = (FOLDER / "README.md").read_text(encoding="utf-8")
GAMES = ["down-under", "crazy-eights"]


def manuals_bot():
    return bot()._replace(
        argv=[sys.executable, "-S", "-c", re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]]
    )


def conversation(table, jobs, deals):
    """The lines to (">") and from ("<") the process in seat 0."""
    lines, first = [], []
    exchange, dismiss = Program.exchange, Program.dismiss

    def note(program, mark, data):
        first.append(program)
        if program is first[0]:
            lines.extend(f"{mark} {line}" for line in data.decode().splitlines())
        return data

    def exchanging(program, data, limit):
        return note(program, "<", exchange(program, note(program, ">", data), limit))

    with (
        patch.object(Program, "exchange", exchanging),
        patch.object(Program, "dismiss", lambda program, data: dismiss(program, note(program, ">", data))),
        Stage(NO_SANDBOX) as stage,
        seated(jobs, table, stage) as players,
    ):
        for number in range(deals):
            play_match(table.load_game(), table, deal(number), players)
    return lines


def transcript(game):
    heading = [
        f"# One match of {game}, recorded at the bot in seat 0. It is the bot at the top of the manual.",
        '# Lines after ">" went to the bot, and lines after "<" came from it.',
    ]
    return "\n".join(heading + conversation(default_division(game), [manuals_bot()] * 2, 1)) + "\n"


if __name__ == "__main__":
    files = {f"schemas/{name}.schema.json": schema_text(name) for name in MODELS}
    files |= {f"transcripts/{game}.txt": transcript(game) for game in GAMES}
    for path, text in files.items():
        (FOLDER / path).parent.mkdir(exist_ok=True)
        (FOLDER / path).write_text(text, encoding="utf-8")
