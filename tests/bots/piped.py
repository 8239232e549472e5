"""A bot's real process as a player for `simulate`."""

import json
import os
import subprocess
from contextlib import contextmanager

from arena.base.bundled import PACKAGE


@contextmanager
def piped(command, folder=None):
    """One process for matches of one game: it is sent only the first hello."""
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent), "PYTHONHASHSEED": "random"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as process:
        has_said_hello = False

        def player(message):
            nonlocal has_said_hello
            if message["type"] == "hello" and has_said_hello:
                return None
            print(json.dumps({"type": "news"}), json.dumps(message), sep="\n", file=process.stdin, flush=True)
            if message["type"] == "hello":
                has_said_hello = True
                assert json.loads(process.stdout.readline()) == {"ready": True}
            elif message["type"] == "turn":
                reply = json.loads(process.stdout.readline())
                assert reply["id"] == message["id"]
                return reply["move"]
            return None

        yield player
    assert process.returncode == 0
