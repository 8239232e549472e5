"""Repeats the match in which a referee failed, line by line. The referee's error gives the command.

The first argument is the game's folder, so a mended one can take the place of the stored copy.
"""

import json
import sys
from pathlib import Path

from arena.base.errors import ArenaError
from arena.base.text import decoded, printable
from arena.referees import shelf
from arena.referees.dialogue import Dialogue
from arena.referees.game import read_folder


def repeat(folder: Path, lines: list[bytes]) -> None:
    name = folder.resolve().name[:16]
    game = shelf.note(read_folder(folder, name, shown_as=str(folder), home=Path(".arena")))
    dialogue = Dialogue(game, json.loads(lines[0])["seats"])
    try:
        for line in lines:
            print(">", printable(decoded(line)).strip(), flush=True)
            answer = dialogue.say(line)
            print("<", printable(decoded(dialogue.line)).strip())
            if answer.scores is not None:
                break
    finally:
        print(printable(dialogue.close()), end="", file=sys.stderr)


if __name__ == "__main__":
    try:
        repeat(Path(sys.argv[1]), Path(sys.argv[2]).read_bytes().splitlines(keepends=True))
    except (ArenaError, OSError) as error:
        # The command that repeats it is the one that is running.
        print("Error:", str(error).partition("\n  repeat ")[0], file=sys.stderr)
        sys.exit(2)
