"""Giving up root. An arena that runs as root runs each sandboxed program under a user id of its own."""

import os
import struct

from arena.process import folders, libc, tree

NOBODY = 65534
# systemd's table of user ids leaves this range unused.
_FIRST_SPARE, _SPARE_COUNT = 0x7000_0000, 0x0800_0000
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1, 2
_KEEP_CAPABILITIES_ON_SETUID = 4
_RAISE_AMBIENT = 2


def choose_id() -> int | None:
    """Return the user and group id for a new program, or None if there are no privileges to give up."""
    if os.geteuid() != 0:
        return None
    users = _ranges("/proc/self/uid_map")
    groups = _ranges("/proc/self/gid_map")
    if len(users) == 1:
        _, id_outside, length = users[0]
        if id_outside != 0 and length == 1:
            # This is a plain user, who is only called root inside a user namespace.
            return None
    spare = _FIRST_SPARE + int.from_bytes(os.urandom(4)) % _SPARE_COUNT
    # A container may have only the first 65,536 ids.
    exists = all(any(first <= spare < first + count for first, _, count in ids) for ids in (users, groups))
    return spare if exists else NOBODY


def _ranges(path: str) -> list[list[int]]:
    """Return each range of a namespace's ids: its first id, that id outside, and its length."""
    ranges = [[int(word) for word in line.split()] for line in tree.read(path).splitlines()]
    return ranges or [[0, 0, 2**32]]


def give(folder: str, user: int) -> None:
    """Make a user the owner of a folder and of all that is in it."""
    for path, _ in folders.walk(folder):
        os.chown(path, user, user, follow_symlinks=False)


def watch_as(user: int) -> None:
    """Let this process read a user's entries in /proc. A container's root may not read them otherwise."""
    libc.prctl(libc.SET_SECURE_BITS, _KEEP_CAPABILITIES_ON_SETUID)
    libc.call("setfsgid", user)
    libc.call("setfsuid", user)


def become(user: int) -> None:
    """Change to this user for good, and keep only the capability to pass through closed folders.

    This is for Landlock, which has no mounts. A bot's files lie in the arena's private home, and its
    toolchain may lie in /root. Landlock still decides which files the program may open.
    """
    permitted = int(tree.read("/proc/self/status").partition(b"CapPrm:")[2].split()[0], 16)
    # Docker gives root only the second of these.
    kept = _CAP_DAC_READ_SEARCH if permitted >> _CAP_DAC_READ_SEARCH & 1 else _CAP_DAC_OVERRIDE
    libc.prctl(libc.SET_SECURE_BITS, _KEEP_CAPABILITIES_ON_SETUID)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    keep_capabilities(1 << kept)
    libc.prctl(libc.CHANGE_AMBIENT_CAPABILITIES, _RAISE_AMBIENT, kept)


def keep_capabilities(mask: int) -> None:
    """Drop every capability but those in the mask."""
    libc.call("capset", struct.pack("=Ii", 0x20080522, 0), struct.pack("=3I12x", mask, mask, mask))
