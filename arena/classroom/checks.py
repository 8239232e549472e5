"""Checking hand-ins under their own assignment's games, seats and rules."""

from collections.abc import Generator, Sequence
from multiprocessing.pool import ThreadPool

import msgspec
from msgspec.structs import replace

from arena.base.errors import MissingToolchain
from arena.base.text import counted
from arena.build.builder import Builder
from arena.match.record import Division
from arena.process.capacity import core_count, how_many_fit
from arena.store import assignments, roster
from arena.store.assignments import HandIn, Status
from arena.store.damage import unreadable_as
from arena.store.home import Home
from arena.submissions.check import DivisionsFor, Findings
from arena.submissions.submission import conclude, try_out
from arena.workers.listener import Listener

# A check runs one stranger's process, with its scratch folder, beside built-in bots.
_CHECK_MB = 1024


def findings_in(home: Home, hand_in: HandIn) -> Findings | None:
    """Return what the hand-in's check found, or why it is held up."""
    with unreadable_as(home.path, f"the check of {hand_in.bot}"):
        return msgspec.json.decode(hand_in.report, type=Findings) if hand_in.report else None


def needs_check(hand_in: HandIn, divisions: Sequence[Division]) -> bool:
    """Return whether the hand-in's last check says nothing about these divisions."""
    if not hand_in.source_hash:
        return False
    if hand_in.status == "passed":
        return not _tables(divisions) <= _tables(hand_in.checked_in)
    # A bot may have failed by a limit, so that holds only under the same limits.
    return hand_in.status == "pending" or list(divisions) != list(hand_in.checked_in)


def _tables(divisions: Sequence[Division]) -> set[bytes]:
    """Return the terms of each division that a passed check depends on, in a form that can be compared."""
    tables = set()
    for division in divisions:
        referee = division.referee and division.referee.hash
        terms = [division.game, division.seats, division.rules, division.revision, referee]
        tables.add(msgspec.json.encode(terms, order="sorted"))
    return tables


def check_all(
    home: Home,
    builder: Builder,
    hand_ins: Sequence[HandIn],
    divisions: Sequence[Division],
    listener: Listener,
    *,
    are_borrowed: bool = False,
) -> Generator[HandIn, None, None]:
    """Check hand-ins, several at a time, and yield each with its result. Without divisions, only build them.

    One whose language this machine lacks stays pending.
    """
    distinct = list({hand_in.submission_id: hand_in for hand_in in hand_ins}.values())
    tables: DivisionsFor | None = (lambda home, bot: divisions) if divisions else None

    def check(hand_in: HandIn) -> HandIn:
        with Home(home.path) as own:
            submission = roster.submission_by_id(own, hand_in.submission_id)
            status: Status
            try:
                findings = try_out(own, builder, submission, tables)
                status = _status_of(findings)
            except MissingToolchain as error:
                # That must not hold up the class. Any other fault of the machine would affect every hand-in.
                findings = Findings(hand_in.bot, hand_in.version, problem=str(error))
                status = "pending"
            report = msgspec.json.encode(findings).decode()
            checked = replace(hand_in, status=status, checked_in=tuple(divisions), report=report)
            with own.writing():
                assignments.set_check(own, checked)
                if status != "pending" and not are_borrowed:
                    conclude(own, submission, findings)
            return checked

    # Daemon threads, so that Ctrl-C does not wait for a build. Keepers end what is running.
    with ThreadPool(min(core_count(), how_many_fit(_CHECK_MB))) as threads:
        for done, checked in enumerate(threads.imap(check, distinct), 1):
            yield checked
            listener.progress(done, len(distinct), f"{done:,} of {counted(len(distinct), 'hand-in')} checked")


def _status_of(findings: Findings) -> Status:
    if findings.passed:
        return "passed"
    return "unclear" if findings.is_unclear else "failed"
