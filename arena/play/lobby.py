"""The matches in play, and the limits that keep them from harming the server."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena.base.turns import Turns
from arena.play.live import IDLE_MINUTES, Cores, LiveMatch, Setup
from arena.play.seating import AtHome, Seating, Wish
from arena.process import folders
from arena.process.capacity import core_count, free_memory_mb
from arena.process.job import SCRATCH_MB
from arena.publish.refusals import NotShown

MOST_BOTS = 32
"""In all matches together. Even a paused bot costs a little, since its limits are polled."""
MOST_PER_CLIENT = 4
"""Matches of one member, or of the visitors at one address."""
STARTS_A_MINUTE = 15
_TRUSTED_MB = 100
"""What a built-in bot is taken to need, and one that an author plays on their own machine."""
_KEPT_MATCHES = 100
_KEPT_SECONDS = 3600
_LEAVING_SECONDS = 2


class Full(Exception):
    """There is no room for another match now. The message is for the person."""


class Booking(NamedTuple):
    """A match, with what was asked for and by whom."""

    match: LiveMatch
    wish: Wish
    client: str


class Lobby:
    """Thread-safe. A match is known only by its key, which is secret."""

    def __init__(self, seating: Seating, log: Callable[[str], None], *, is_at_home: bool = False) -> None:
        self.seating = seating
        self._is_at_home = is_at_home
        self._log = log
        self._bookings: dict[str, Booking] = {}
        self._starts: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()
        self._cores = Cores(*(Turns(max(1, core_count() // 4)) for _ in Cores._fields))
        self._memory_mb = free_memory_mb() // 2

    def start(self, wish: Wish, member: str | None, address: str, replaces: str = "") -> str:
        """Start a match, and return its key. Only if that works is the match with the key `replaces` left.

        Raises Full, and whatever `Seating.setup_for` does.
        """
        client = f"member {member}" if member else address
        self._count_start(client)
        setup = self.seating.setup_for(wish, member)
        with self._lock:
            self._require_room(client, setup, replaces)
            self.leave(replaces)
            key = secrets.token_urlsafe(18)
            match = LiveMatch(setup, self._cores, client, self._log, may_idle=self._is_at_home)
            self._bookings[key] = Booking(match, wish, client)
            self._forget_old()
        return key

    def find(self, key: str) -> Booking:
        booking = self._bookings.get(key)
        if booking is None or _is_old(booking):
            raise NotShown("that match is gone. The server keeps one only for a while, so start a new one.")
        return booking

    def leave(self, key: str) -> None:
        """End a match, and wait briefly for its bots to go, so that the next match has their room."""
        booking = self._bookings.get(key)
        if booking:
            booking.match.leave(_LEAVING_SECONDS)

    def close(self) -> None:
        for wait_seconds in (0, _LEAVING_SECONDS):
            for booking in list(self._bookings.values()):
                booking.match.leave(wait_seconds)

    def _count_start(self, client: str) -> None:
        with self._lock:
            while self._starts and self._starts[0][0] < monotonic() - 60:
                self._starts.popleft()
            if sum(starter == client for _, starter in self._starts) >= STARTS_A_MINUTE:
                raise Full("you, or others at your address, have started many matches. Wait a minute.")
            self._starts.append((monotonic(), client))

    def _require_room(self, client: str, new: Setup, replaces: str) -> None:
        running = [
            booking for key, booking in self._bookings.items() if booking.match.is_running and key != replaces
        ]
        own = [booking.match.setup for booking in running if booking.client == client]
        wait = "" if self._is_at_home else f" One that nobody plays ends after {IDLE_MINUTES} minutes."
        if len(new.guests) > 1 and self._load([new]) > 1:
            raise Full("this server has too little memory for so many of these bots. Choose fewer seats.")
        if len(own) >= MOST_PER_CLIENT or (own and self._load([*own, new]) > 0.5):
            raise Full(f"you, or others at your address, have enough matches going. Finish or end one.{wait}")
        if running and self._load([*(booking.match.setup for booking in running), new]) > 1:
            raise Full(f"the server has as many matches as it can take. Try again soon.{wait}")

    def _forget_old(self) -> None:
        """Drop the oldest ended matches. Those that were left go first, since they have no replay."""

        def worth_keeping(key: str) -> tuple[bool, float]:
            match = self._bookings[key].match
            return match.afterwards is not None, match.active_at

        ended = [key for key, booking in self._bookings.items() if not booking.match.is_running]
        ended.sort(key=worth_keeping, reverse=True)
        for rank, key in enumerate(ended):
            if rank >= _KEPT_MATCHES or _is_old(self._bookings[key]):
                del self._bookings[key]

    def _load(self, setups: Sequence[Setup]) -> float:
        """Return the share of the room for bots, or for their memory, that these matches take."""
        guests = [guest for setup in setups for guest in setup.guests]
        memory_mb = 0
        for guest in guests:
            is_trusted = guest.bot.built_in or guest.bot.origin
            memory_mb += _TRUSTED_MB if is_trusted else guest.limits.memory_mb + SCRATCH_MB
        return max(len(guests) / MOST_BOTS, memory_mb / max(1, self._memory_mb))


def _is_old(booking: Booking) -> bool:
    return not booking.match.is_running and monotonic() - booking.match.active_at > _KEPT_SECONDS


@contextmanager
def open_lobby(
    home_path: Path, sandbox: str, log: Callable[[str], None], at_home: AtHome | None = None
) -> Iterator[Lobby]:
    with folders.temporary_folder() as scratch:
        seating = Seating(home_path, Path(scratch), sandbox, at_home or AtHome())
        lobby = Lobby(seating, log, is_at_home=at_home is not None)
        try:
            yield lobby
        finally:
            lobby.close()
