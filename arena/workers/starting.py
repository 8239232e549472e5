"""Starting a process of the arena's own, with a socket to it."""

import socket
import subprocess
import sys
from multiprocessing.connection import Connection


def start_worker(module: str) -> tuple[Connection, subprocess.Popen[bytes]]:
    """Start a process that calls this module's `serve`. Its end of the socket is its standard input."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import serve; serve()"
    ours, theirs = socket.socketpair()
    with theirs:
        # In its own session, the worker does not get Ctrl-C, so it can still return what it has finished.
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", code, *sys.path],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
    return Connection(ours.detach()), process
