"""Results go to standard output. Notes and progress go to standard error."""

import os
import sys
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

import click

from arena.base.text import listed, printable
from arena.workers.listener import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

    from arena.workers.tasks import HandshakeResult

_PLAIN_EVERY_SECONDS = 10
_STANDING_EVERY_SECONDS = 30


def note(text: str) -> None:
    click.echo(printable(text), err=True)


class Console(Listener):
    """Shows progress: a bar with the time left on a terminal, and otherwise an occasional plain line."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._since = self._said = monotonic()
        self._first = self._last = 0.0
        self._standing_at: float | None = None

    def __enter__(self) -> "Console":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        """Take the bar away until the next progress, so that a result can be printed."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def note(self, text: str) -> None:
        if self._bar:
            self._bar.console.out(printable(text), highlight=False)
        else:
            note(text)

    def refused(self, name: str, divisions: list[str], result: "HandshakeResult") -> None:
        from arena.submissions.findings import refusal_text

        self.note(refusal_text(name, listed(divisions), result))

    def standing(self, tell: Callable[[], str]) -> None:
        began = monotonic()
        if self._standing_at is None:
            self._standing_at = began + _STANDING_EVERY_SECONDS
        elif began >= self._standing_at:
            text = tell()
            if text:
                self.note(text)
            # Working out the standing may take at most a hundredth of the run's time.
            took = monotonic() - began
            self._standing_at = monotonic() + max(_STANDING_EVERY_SECONDS, 100 * took)

    def progress(self, done: float, total: float, label: str) -> None:
        now = monotonic()
        if done < self._last or done == 0:
            self._since, self._first = now, done
        self._last = done
        # The first matches also pay for starting the bots, so an estimate from them is far too long.
        advance, elapsed = done - self._first, now - self._since
        is_under_way = advance > total / 20 or elapsed > 30
        if advance > 0 and elapsed > 1 and is_under_way:
            minutes, seconds = divmod(round((total - done) * elapsed / advance), 60)
            label += f", {minutes // 60}:{minutes % 60:02}:{seconds:02} left"
        if self._is_terminal:
            self._bar = self._bar or _start_bar()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=label)
        elif now > self._said + _PLAIN_EVERY_SECONDS:
            self._said = now
            note(label)


def _start_bar() -> "Progress":
    import rich.console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    console = rich.console.Console(stderr=True)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, refresh_per_second=4)
    bar.add_task("")
    bar.start()
    return bar
