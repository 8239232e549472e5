"""Keeping snapshots, so that a request does not rate a tournament again."""

import threading
from pathlib import Path
from time import monotonic

from arena.base.text import quoted
from arena.bots.names import name_key
from arena.model.tournament import TournamentInfo
from arena.publish.refusals import NotShown
from arena.publish.snapshot import Snapshot, is_running, take_snapshot
from arena.publish.visibility import why_hidden
from arena.store import browsing, tournaments
from arena.store.at_freeze import HomeAtFreeze
from arena.store.home import Home

_KEPT_TOURNAMENTS = 32
# After rating a tournament, the cache rests this many times as long before it looks at the store again.
_REST = 9
_LEAST_REST_SECONDS = 0.2


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.snapshot: Snapshot | None = None
        self.stamp: object = None
        self.good_until = 0.0


class Snapshots:
    """A thread-safe cache. While one request renews a snapshot, the others get the previous snapshot."""

    def __init__(self, home_path: Path) -> None:
        self._home_path = home_path
        self._slots: dict[str, _Slot] = {}
        self._adding = threading.Lock()

    def has(self, name: str) -> bool:
        """Return whether a snapshot of this tournament is cached, however old it is."""
        slot = self._slots.get(name_key(name))
        return bool(slot and slot.snapshot)

    def at_hand(self, name: str) -> Snapshot | None:
        """Return the cached snapshot if `get` would return it without work or waiting, and otherwise None."""
        slot = self._slots.get(name_key(name))
        return slot.snapshot if slot and (monotonic() < slot.good_until or slot.lock.locked()) else None

    def get(self, name: str) -> Snapshot:
        """Return the snapshot of the public tournament with this name. Raises NotShown if there is none."""
        slot = self._slots.get(name_key(name)) or self._add_slot(name)
        if monotonic() >= slot.good_until and slot.lock.acquire(blocking=slot.snapshot is None):
            try:
                if monotonic() >= slot.good_until:
                    self._renew(slot, name)
            finally:
                slot.lock.release()
        # Another thread may empty the slot, so it is read only once.
        snapshot = slot.snapshot
        if snapshot is None:
            raise _unknown(name)
        return snapshot

    def _add_slot(self, name: str) -> _Slot:
        # An unknown name gets no slot, or many unknown names would push the real ones out.
        with HomeAtFreeze(self._home_path) as home:
            if not _find(home, name):
                raise _unknown(name)
        with self._adding:
            if len(self._slots) >= _KEPT_TOURNAMENTS:
                del self._slots[min(self._slots, key=lambda key: self._slots[key].good_until)]
            return self._slots.setdefault(name_key(name), _Slot())

    def _renew(self, slot: _Slot, name: str) -> None:
        began = monotonic()
        with HomeAtFreeze(self._home_path) as home, home.reading():
            tournament = _find(home, name)
            if tournament is None:
                # It has been deleted or made private.
                slot.snapshot = slot.stamp = None
                return
            stamp = browsing.stamp(home, tournament), is_running(home, tournament)
            if stamp != slot.stamp:
                slot.snapshot, slot.stamp = take_snapshot(home, tournament), stamp
        slot.good_until = monotonic() + max(_LEAST_REST_SECONDS, _REST * (monotonic() - began))


def _find(home: Home, name: str) -> TournamentInfo | None:
    tournament = tournaments.find(home, name)
    return tournament if tournament and not why_hidden(home, tournament) else None


def _unknown(name: str) -> NotShown:
    return NotShown(f"there is no tournament {quoted(name)}. The front page lists them.")
