"""Runs a built-in bot in a child, inside its sandbox, and forks a new child whenever the arena asks.

This parent imports what the bot does, and never reads its input. So each child has seen no deal, and starts
in a tenth of the time of a new sandbox. It is run as a script, with the bot's script and arguments after it.

The arena asks with SIGUSR1, which all in the sandbox ignore except the child. The kernel ends the child: a
handler in Python would not run if the signal came just before the child began to wait for a line.
"""

import ast
import gc
import os
import signal
import sys


def main() -> None:
    sys.argv.pop(0)
    sys.path.insert(0, os.getcwd())
    with open(sys.argv[0], "rb") as file:
        tree = ast.parse(file.read())
    imports: list[ast.stmt] = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), sys.argv[0], "exec"), {})
    code = compile(tree, sys.argv[0], "exec")
    gc.freeze()
    while child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGUSR1:
            os._exit(status if status >= 0 else 128 - status)
        os.write(1, b"{}\n")
    signal.signal(signal.SIGUSR1, signal.SIG_DFL)
    exec(code, {"__name__": "__main__", "__file__": sys.argv[0]})


if __name__ == "__main__":
    main()
