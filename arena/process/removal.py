"""Removing a folder that a stranger's program wrote."""

import os


def remove_folder(path: str) -> None:
    """However deep it is, and whatever its modes."""
    try:
        os.rmdir(path)
    except OSError:
        script = 'chmod -R u+rwx "$0" 2>/dev/null; rm -rf "$0"'
        child = os.posix_spawn("/bin/sh", ["sh", "-c", script, path], {"PATH": os.defpath})
        os.waitpid(child, 0)
