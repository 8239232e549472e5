"""The matches in play, and the limits that keep them from harming the server."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena.play.live import IDLE_MINUTES, LiveMatch, Setup
from arena.play.seating import AtHome, Seating, Wish
from arena.process import folders
from arena.process.capacity import core_count, free_memory_mb
from arena.process.job import SCRATCH_MB
from arena.publish.refusals import NotShown

MOST_BOTS = 32
"""In all matches together. Even a paused bot costs a little, since its limits are polled."""
MOST_PER_CLIENT = 4
"""Matches of one member, or of the visitors at one address."""
_BUILT_IN_MB = 100
_KEPT_MATCHES = 100
_KEPT_SECONDS = 3600
_LEAVING_SECONDS = 2


class Full(Exception):
    """There is no room for another match now. The message is for the person."""


class Entry(NamedTuple):
    match: LiveMatch
    wish: Wish
    client: str


class Lobby:
    """Thread-safe. A match is known only by its key, which is secret."""

    def __init__(self, seating: Seating, log: Callable[[str], None]) -> None:
        self.seating = seating
        self._log = log
        self._entries: dict[str, Entry] = {}
        self._lock = threading.Lock()
        self._cores = threading.Semaphore(max(1, core_count() // 4))
        self._memory_mb = free_memory_mb() // 2

    def start(self, wish: Wish, member: str | None, address: str) -> str:
        """Start a match, and return its key. Raises Full, and whatever `Seating.setup_for` does."""
        client = f"member {member}" if member else address
        self._require_room(client, [])
        setup = self.seating.setup_for(wish, member)
        with self._lock:
            self._require_room(client, [setup])
            ended = [key for key, each in self._entries.items() if not each.match.is_running]
            for number, key in enumerate(reversed(ended)):
                if (
                    number >= _KEPT_MATCHES
                    or monotonic() - self._entries[key].match.active_at > _KEPT_SECONDS
                ):
                    del self._entries[key]
            key = secrets.token_urlsafe(18)
            self._entries[key] = Entry(LiveMatch(setup, self._cores, self._log), wish, client)
        return key

    def find(self, key: str) -> Entry:
        entry = self._entries.get(key)
        if entry is None:
            raise NotShown("that match is gone. The server keeps one only for a while, so start a new one.")
        return entry

    def leave(self, key: str) -> None:
        """End a match, and wait briefly for its bots to go, so that the next match has their room."""
        entry = self._entries.get(key)
        if entry:
            entry.match.leave(_LEAVING_SECONDS)

    def close(self) -> None:
        for wait_seconds in (0, _LEAVING_SECONDS):
            for entry in list(self._entries.values()):
                entry.match.leave(wait_seconds)

    def _require_room(self, client: str, new: Sequence[Setup]) -> None:
        running = [each for each in list(self._entries.values()) if each.match.is_running]
        if not running:
            return
        wait = f"One that nobody plays ends after {IDLE_MINUTES} minutes."
        own = [each.match.setup for each in running if each.client == client]
        if len(own) >= MOST_PER_CLIENT or (own and self._load([*own, *new]) > 0.5):
            raise Full(
                f"you, or others at your address, have enough matches going. Finish or leave one. {wait}"
            )
        if self._load([*(each.match.setup for each in running), *new]) > 1:
            raise Full(f"the server has as many matches as it can take. Try again soon. {wait}")

    def _load(self, setups: Sequence[Setup]) -> float:
        """Return the share of the room for bots, or for their memory, that these matches take."""
        guests = [guest for setup in setups for guest in setup.guests]
        memory_mb = sum(
            _BUILT_IN_MB if each.bot.built_in else each.limits.memory_mb + SCRATCH_MB for each in guests
        )
        return max(len(guests) / MOST_BOTS, memory_mb / max(1, self._memory_mb))


@contextmanager
def open_lobby(
    home_path: Path, sandbox: str, log: Callable[[str], None], at_home: AtHome | None = None
) -> Iterator[Lobby]:
    with folders.temporary_folder() as scratch:
        lobby = Lobby(Seating(home_path, Path(scratch), sandbox, at_home or AtHome()), log)
        try:
            yield lobby
        finally:
            lobby.close()
