"""Building and starting each entrant once, before its first match."""

import threading
from collections.abc import Iterator, Sequence

from arena.workers.listener import Listener
from arena.workers.tasks import TICK_SECONDS, Handshake, HandshakeResult, Pool


def shake_hands(
    handshakes: Sequence[Handshake], pool: Pool, listener: Listener, stop: threading.Event
) -> Iterator[tuple[Handshake, HandshakeResult]]:
    """Yield each handshake with its result as it arrives, until all are done or `stop` is set."""
    waiting, done = list(handshakes), 0
    while done < len(handshakes) and not stop.is_set():
        listener.progress(done, len(handshakes), "building and starting")
        while waiting and pool.room() > 0:
            pool.submit(waiting.pop())
        for task, result in pool.collect(TICK_SECONDS):
            assert isinstance(task, Handshake)
            if not isinstance(result, HandshakeResult):
                waiting.append(task)
                continue
            settled = [task]
            if result.kind == "build":
                # The build would fail for the bot's other divisions too.
                settled += [each for each in waiting if each.entrant_id == task.entrant_id]
                waiting = [each for each in waiting if each.entrant_id != task.entrant_id]
            done += len(settled)
            yield from ((each, result) for each in settled)
