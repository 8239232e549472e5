"""A tournament that keeps itself up to date: one thread starts checks, and another plays what is missing.

The store is its only queue. A pending version and a missing match are both found by looking, so a ladder
that was killed goes on where it stopped.
"""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from arena.base.errors import ArenaError, BadInput, MissingToolchain, located
from arena.base.text import listed, one_line
from arena.base.timestamps import shown_in
from arena.bots.names import name_key
from arena.build.builder import Builder
from arena.build.workspace import NotRunnable
from arena.classroom.course import Course
from arena.ladder.checks import RETRY_SECONDS, Checks
from arena.process.toolchains import forget_toolchains
from arena.publish.visibility import why_hidden
from arena.store import assignments, roster, tidying, tournaments
from arena.store.home import Home
from arena.submissions.findings import refusal_text
from arena.submissions.submission import examine, turn_away
from arena.tournament.enrol import enrol, require_same_terms
from arena.tournament.file import EVERYONE, find_file, read_file
from arena.tournament.lineup import Origin, choose_lineup
from arena.tournament.pace import Pace
from arena.tournament.plan import Plan
from arena.tournament.planning import by_time, plan_without_bots
from arena.tournament.run import Goal, run_tournament
from arena.tournament.submitted import with_submitted_bots
from arena.workers.listener import Listener
from arena.workers.local import LocalPool
from arena.workers.pools import RunOptions, open_builder
from arena.workers.tasks import HandshakeResult

_LOOK_SECONDS = 0.5
_REPEAT_SECONDS = 3600
_NO_SUCH_LANGUAGE = "This server cannot play it. {}. Send another kind of bot, or ask the organiser."


class LadderSettings(NamedTuple):
    """What the ladder's file says now."""

    plan: Plan
    house_names: frozenset[str]
    """The name keys of the bots that the ladder's file itself provides."""
    goal: Goal


class _Log(Listener):
    """A listener that writes notes to the service's log, and ignores progress."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write

    def note(self, text: str) -> None:
        self._write(text)

    def refused(self, name: str, divisions: list[str], result: HandshakeResult) -> None:
        self._write(refusal_text(name, listed(divisions), result))


class Ladder:
    """A ladder. The constructor checks its file, and raises BadInput if it is not valid for a ladder."""

    def __init__(self, home_path: Path, file: str, options: RunOptions, log: Callable[[str], None]) -> None:
        self.home_path = home_path
        self._path = find_file(file)
        self._options = options
        self._listener = _Log(log)
        self._once = _Log(cache(log))
        """It says each thing once, since the plan is made again after every upload."""
        self._news = threading.Event()
        self._replan = threading.Event()
        self._stopping = threading.Event()
        self._seen: object = None
        self._quiet_until: dict[str, float] = {}
        """By the cause of a hold-up, when the log may repeat it."""
        self._pace = Pace()
        """Kept between runs, so that a slow bot is already known to be slow when the next run begins."""
        self._sound: set[tuple[int, int]] = set()
        """The bots that have started, by division.

        A newcomer need not wait while they are all tried again.
        """
        with Home(home_path) as home:
            self.settings = self._read(home)
            self._sandbox = open_builder(home, options, self._listener, strangers=True).sandbox

    @contextmanager
    def running(self) -> Iterator[None]:
        """Check and play in the background for the length of the block."""
        with Home(self.home_path) as home, ExitStack() as stack:
            # Between runs the tournament's own lock is free, so that the organiser can close it.
            refusal = f"a ladder is already running in {home.path}. Stop it, or choose another --home."
            stack.enter_context(home.running("/ladder", refusal=refusal))
            if not _is_closed(home, self.settings.plan):
                _enrol(home, self.settings.plan)
            self._seen = self._circumstances(home)
            player = threading.Thread(target=self._keep_playing, name="ladder")
            player.start()
            threading.Thread(target=self._keep_watching, name="watch", daemon=True).start()
            try:
                yield
            finally:
                for event in (self._stopping, self._replan, self._news):
                    event.set()
                player.join()

    def notice_upload(self) -> None:
        self._news.set()

    def public_name(self, home: Home) -> str:
        """Return the tournament's name, or "" if the tournament is not public."""
        plan = self.settings.plan
        stored = tournaments.find(home, plan.name)
        if plan.audience.public is False or (stored and why_hidden(home, stored)):
            return ""
        return plan.name

    def why_shut(self, home: Home, at: datetime | None = None) -> str:
        """Return why an upload that arrives at this time, or now, would never play, or else ""."""
        at = at or datetime.now(UTC)
        plan = self.settings.plan
        deadline, since = plan.window
        name = self.public_name(home) or "the ladder"
        if _is_closed(home, plan):
            return f"{name} is closed, and takes no more bots."
        if since and at < since:
            return f"{name} takes bots from {shown_in(plan.zone or UTC, since)} on."
        if deadline and at > deadline:
            return f"the deadline of {name} passed on {shown_in(plan.zone or UTC, deadline)}."
        return ""

    def _read(self, home: Home) -> LadderSettings:
        settings = read_file(self._path)
        shown_as = one_line(str(self._path))
        if settings.seed is not None:
            raise BadInput(
                f'{shown_as}: a ladder cannot have a "seed", because an uploaded bot could guess it and know '
                "every card. Remove that line, and the ladder makes a secret one."
            )
        with located(shown_as):
            form = settings.read_format()
        if form.why_no_ladder or settings.from_:
            if form.why_no_ladder:
                what = f'the format "{form.name}", because {form.why_no_ladder}'
            else:
                what = '"from", because it takes bots at any time'
            raise BadInput(
                f"{shown_as}: a ladder cannot have {what}. Play this with `arena run`; the site shows it "
                "all the same."
            )
        plan = plan_without_bots(home, settings, shown_as, self._path.parent)
        if not _is_closed(home, plan):
            # Uploads must not be checked under terms that the next run would refuse.
            require_same_terms(home, plan)
        for division in plan.divisions:
            division.terms.keep_in(home.path)
        listed_bots = [entry for entry in settings.bots or [] if entry.bot != EVERYONE]
        offline = self._options._replace(build_network=False)
        course = Course(home, self._once, confirm=None, options=offline, file_name=plan.name)
        versions = by_time if _is_closed(home, plan) else course.versions
        choose = versions(plan, settings.model_copy(update={"bots": None}), shown_as)
        origin = Origin(self._path.parent, shown_as, home.sources)
        house = choose_lineup(home, plan, settings.model_copy(update={"bots": listed_bots}), origin, choose)
        plan = replace(plan, lineup=with_submitted_bots(home, house, choose, shown_as, "uploads"))
        named = {name_key(bot.name) for bot in house.bots}
        from_roster = {name_key(entry.bot) for entry in listed_bots if roster.find(home, entry.bot)}
        return LadderSettings(plan, frozenset(named - from_roster), course.begin(plan))

    def _circumstances(self, home: Home) -> object:
        """Return a value that changes whenever the plan must be made again.

        It covers uploads, and also the organiser's `submit`, `void` and edits of the file.
        """
        current = [bot.current() for bot in roster.every(home) if not bot.is_retired]
        edited = self._path.exists() and self._path.stat().st_mtime_ns
        return (
            list(filter(None, current)),
            assignments.state_of_hand_ins(home),
            edited,
            tidying.removal_count(home),
        )

    def _keep_watching(self) -> None:
        """Watch for changes and start checks. This never waits for a bot, so changes are seen at once."""
        checks = Checks(lambda submission: self._attempt(partial(self._check, submission)), self._news.set)

        def look() -> bool:
            with Home(self.home_path) as home:
                self._replan_if_changed(home)
                checks.start(partial(roster.pending, home))
            return True

        while not self._stopping.is_set():
            self._news.clear()
            self._news.wait(_LOOK_SECONDS if self._attempt(look) else RETRY_SECONDS)

    def _check(self, submission: roster.Submission) -> bool:
        forget_toolchains()
        with Home(self.home_path) as home:
            divisions = [division.terms for division in self.settings.plan.divisions]
            try:
                findings = examine(home, self._builder(), submission, lambda home, bot: divisions)
            except MissingToolchain as error:
                # A member can send another language. Work that the organiser entered waits for the toolchain.
                if not submission.file_name:
                    raise
                turn_away(home, submission, _NO_SUCH_LANGUAGE.format(error.lack))
                self._listener.note(f"An upload was turned away: {error}")
                return True
        verdict = "passed its check" if findings.passed else f"failed its check: {findings.summary}"
        by = f", by {one_line(submission.author)}," if submission.author else ""
        self._listener.note(f"{submission.name}@{submission.version}{by} {verdict}.")
        return True

    def _replan_if_changed(self, home: Home) -> None:
        circumstances = self._circumstances(home)
        if circumstances != self._seen:
            self._seen = circumstances
            self._replan.set()

    def _keep_playing(self) -> None:
        while True:
            self._replan.clear()
            if self._stopping.is_set():
                return
            is_done = self._attempt(self._play_missing)
            if not (is_done or self._replan.is_set()):
                # What held the ladder up may be a bot that no longer starts.
                self._sound.clear()
            self._replan.wait(None if is_done else RETRY_SECONDS)

    def _play_missing(self) -> bool:
        """Play until nothing is missing or the plan changes. Return whether that is all there is to do."""
        with Home(self.home_path) as home:
            self.settings = self._read(home)
            plan = self.settings.plan
            if _is_closed(home, plan):
                self._listener.note(f"{plan.name} is closed. For a new season, change name in its file.")
                return True
            if not plan.fills_a_table():
                _enrol(home, plan)
                self._listener.note(f"{plan.name} waits for enough bots to fill a table.")
                return True
            if self._options.build_network:
                self._build_own(home, plan)
            with LocalPool(self._builder(), self._options.workers, self._listener.note) as pool:
                tournament = run_tournament(
                    home,
                    plan,
                    pool,
                    self._listener,
                    stop=self._replan,
                    goal=self.settings.goal,
                    pace=self._pace,
                    sound=self._sound,
                )
            # An overloaded machine leaves matches missing. Only max_minutes may do so on purpose.
            return plan.max_minutes is not None or not tournament.missing

    def _build_own(self, home: Home, plan: Plan) -> None:
        """Build the organiser's own bots with network access first, because the workers build without it."""
        strangers = roster.strangers_hashes(home)
        for bot in plan.lineup.bots:
            if bot.source_hash in strangers:
                continue
            # The run builds it again, and reports the failure.
            with suppress(NotRunnable):
                Builder(self.home_path, self._sandbox, network=True).build(bot)

    def _builder(self) -> Builder:
        return Builder(self.home_path, self._sandbox, network=False)

    def _attempt(self, work: Callable[[], bool]) -> bool:
        """Return the result of `work`. If it raises an error, log the error and return False.

        The site then stays up after a full disk or a half-edited file, and the caller tries again.
        """
        try:
            return work()
        except Exception as error:
            cause = str(error) if isinstance(error, ArenaError | OSError) else traceback.format_exc()
            if monotonic() >= self._quiet_until.get(cause, 0):
                self._quiet_until[cause] = monotonic() + _REPEAT_SECONDS
                self._listener.note(f"The ladder is held up, and will try again: {cause}")
            return False


def _is_closed(home: Home, plan: Plan) -> bool:
    stored = tournaments.find(home, plan.name)
    return bool(stored and stored.closed_at)


def _enrol(home: Home, plan: Plan) -> None:
    """Put the tournament and its entrants on the site, ahead of any match."""
    with home.running(plan.name):
        enrol(home, plan)
