"""Checking pending uploads in parallel, so that a slow check does not delay the others."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from time import monotonic

from arena.bots.names import name_key
from arena.store.roster import Submission

RETRY_SECONDS = 10.0
# Each build may take gigabytes, so their number has a bound, and no author can use all of it.
MOST_AT_ONCE = 8
MOST_PER_AUTHOR = 2


class Checks:
    """Runs checks in threads. `check` returns whether the version was judged; if not, it is retried later."""

    def __init__(self, check: Callable[[Submission], bool], ended: Callable[[], None]) -> None:
        self._check = check
        self._ended = ended
        self._running: dict[Submission, threading.Thread] = {}
        self._not_before: dict[int, float] = {}

    def start(self, read_pending: Callable[[], Iterable[Submission]]) -> None:
        """Start the checks that are due and have room, the oldest first."""
        # The store is read after this, so a check that has ended is no longer pending there.
        self._running = {
            submission: thread for submission, thread in self._running.items() if thread.is_alive()
        }
        authors = Counter(_author_of(submission) for submission in self._running)
        under_way = {submission.id for submission in self._running}
        for submission in sorted(read_pending(), key=lambda submission: submission.id):
            author = _author_of(submission)
            has_room = len(self._running) < MOST_AT_ONCE and authors[author] < MOST_PER_AUTHOR
            is_due = submission.id not in under_way and monotonic() >= self._not_before.get(submission.id, 0)
            if has_room and is_due:
                authors[author] += 1
                # A build can be slow, so shutdown does not wait for it. Its version then stays pending.
                thread = threading.Thread(target=self._run, args=[submission], daemon=True)
                self._running[submission] = thread
                thread.start()

    def _run(self, submission: Submission) -> None:
        if not self._check(submission):
            self._not_before[submission.id] = monotonic() + RETRY_SECONDS
        self._ended()


def _author_of(submission: Submission) -> str:
    return name_key(submission.author or submission.name)
