"""Playing the matches that a tournament is missing."""

import threading
from time import monotonic

from arena.base.errors import BadInput, MissingToolchain
from arena.base.text import counted
from arena.boards.bracket import stored_bracket
from arena.formats import format_of
from arena.store import recording, roster, tables, tournaments
from arena.store.home import Home
from arena.store.tournaments import StoredDivision, Tournament
from arena.tournament.enrol import enrol
from arena.tournament.handshakes import shake_hands
from arena.tournament.interrupts import deferring_interrupts
from arena.tournament.pace import Pace
from arena.tournament.plan import Plan
from arena.tournament.schedule import LegQueue
from arena.tournament.wanted import DivisionSchedule, reschedule
from arena.workers.listener import Listener
from arena.workers.tasks import TICK_SECONDS, Ended, Handshake, HandshakeResult, Leg, LegResult, Pool


class Goal:
    """When a run has played enough. This one wants every match; a duel wants fewer."""

    def is_reached(self, home: Home, schedules: list[DivisionSchedule]) -> bool:
        return False

    def largest_leg(self, done: int) -> int:
        """The most deals for a leg of a table that has this many."""
        return 10**9

    def progress(self, played: int, total: int) -> tuple[float, float, str]:
        return played, total, f"{played:,} of {counted(total, 'match')}"


def preview(home: Home, plan: Plan) -> list[DivisionSchedule]:
    """What a run would play. Nothing is stored."""
    with home.writing(keep=False):
        tournament, _ = enrol(home, plan)
        schedules = reschedule(home, tournament, plan.max_tables_per_bot)
        _require_a_table(plan)
        return schedules


def run_tournament(
    home: Home,
    plan: Plan,
    pool: Pool,
    listener: Listener | None = None,
    *,
    stop: threading.Event | None = None,
    goal: Goal | None = None,
    pace: Pace | None = None,
) -> Tournament:
    """Play what is missing. Setting `stop` ends it within a second, and so does Ctrl-C, which is raised."""
    with home.running(plan.name), deferring_interrupts(stop or threading.Event()) as stopping:
        run = _Run(home, plan, pool, listener or Listener(), stopping, goal or Goal(), pace or Pace())
        run.play()
    return tournaments.by_id(home, run.tournament.id)


class _Run:
    def __init__(
        self,
        home: Home,
        plan: Plan,
        pool: Pool,
        listener: Listener,
        stop: threading.Event,
        goal: Goal,
        pace: Pace,
    ) -> None:
        self.home, self.plan, self.pool = home, plan, pool
        self.listener, self.stop, self.goal = listener, stop, goal
        with home.writing():
            self.tournament, self.bots = enrol(home, plan)
            self.schedules = reschedule(home, self.tournament, plan.max_tables_per_bot)
            _require_a_table(plan)
        self.started: set[tuple[int, int]] = set()
        self.sandboxes: set[str] = set()
        self.pace = pace
        self.held_up: dict[int, str] = {}
        """By entrant, what this machine lacks for it. Its matches stay missing, and the others play on."""
        self.played = self.total = self.voided = 0
        self.deadline = monotonic() + 60 * plan.max_minutes if plan.max_minutes else float("inf")

    def play(self) -> None:
        self._announce()
        began, abandoned = monotonic(), 0
        while not (abandoned or self._is_over()) and (unfinished := self._unfinished()):
            if self._shake_hands(unfinished) and not self.stop.is_set():
                self.total = self.played + sum(schedule.missing for schedule in unfinished)
                abandoned = self._play_wave(unfinished)
            self.schedules = reschedule(self.home, self.tournament, self.plan.max_tables_per_bot)
            if not (
                self.total or any(schedule.tables for schedule in self.schedules) or self._has_champion()
            ):
                tournaments.discard_if_empty(self.home, self.tournament)
                raise BadInput(
                    "too few bots can be built and started to fill a table. Fix those named above."
                )
        self._conclude(monotonic() - began, abandoned)
        if self.held_up and not self.stop.is_set():
            causes = (
                f"{self.bots[each].name} could not play: {cause}." for each, cause in self.held_up.items()
            )
            raise MissingToolchain(f"{' '.join(causes)} Install it, and run again. No bot was blamed for it.")

    def _has_champion(self) -> bool:
        bracket = stored_bracket(self.home, self.tournament)
        return bracket is not None and bracket.champion is not None

    def _is_over(self) -> bool:
        return self.stop.is_set() or self.goal.is_reached(self.home, self.schedules)

    def _is_out_of_time(self, division: StoredDivision) -> bool:
        return division.margin is not None and monotonic() > self.deadline

    def _unfinished(self) -> list[DivisionSchedule]:
        unfinished = []
        for schedule in self.schedules:
            if schedule.missing and not self._is_out_of_time(schedule.division):
                playable = [
                    table for table in schedule.tables if self.held_up.keys().isdisjoint(table.entrants)
                ]
                if missing := sum(tables.missing(self.home, table) for table in playable):
                    unfinished.append(schedule._replace(tables=playable, missing=missing))
        return unfinished

    def _announce(self) -> None:
        for note in self.plan.notes:
            self.listener.note(note)
        self.listener.note(f"Tournament {self.tournament.name}, seed commitment {self.tournament.commitment}")
        if self.tournament.seed_is_chosen:
            self.listener.note(
                "The seed is a chosen one, so a bot could guess the cards. Use it only to practise."
            )
        for division, field, laid, _ in self.schedules:
            terms = division.terms
            opponents = sum(entrant.is_opponent for entrant in field)
            if not laid and (
                shortage := format_of(self.plan.kind).shortage(terms.seats, len(field), opponents)
            ):
                self.listener.note(f"No table plays: {terms.name} {shortage}.")

    def _conclude(self, seconds: float, abandoned: int) -> None:
        say = self.listener.note
        if self.played:
            say(f"Played {counted(self.played, 'match')} in {seconds:.1f} s.")
        elif not (self.stop.is_set() or abandoned or self.held_up):
            say("Nothing to play: every wanted match is stored.")
        if abandoned:
            say(f"The machine was too busy to judge {counted(abandoned, 'match')}. Run again later.")
        for schedule in self.schedules:
            if schedule.missing and self._is_out_of_time(schedule.division):
                say(f"{schedule.division.terms.name} stopped at max_minutes. Run again to go on.")

    def _shake_hands(self, schedules: list[DivisionSchedule]) -> bool:
        """Build and start everyone who has matches to play. Return whether all of them can."""
        terms = {schedule.division.id: schedule.division.terms for schedule in schedules}
        due_at = {
            (schedule.division.id, entrant): table.id
            for schedule in schedules
            for table in schedule.tables
            if table.complete_deals < table.wanted
            for entrant in table.entrants
        }
        waiting = [
            Handshake(division, entrant, terms[division], (self.bots[entrant],))
            for division, entrant in sorted(due_at.keys() - self.started)
        ]
        held_up = set(self.held_up)
        refused: dict[tuple[int, str], tuple[list[str], HandshakeResult]] = {}
        for task, result in shake_hands(waiting, self.pool, self.listener, self.stop):
            self.started.add((task.division_id, task.entrant_id))
            if result.lacks_toolchain:
                self.held_up[task.entrant_id] = result.message
            elif result.kind:
                who = task.division_id, task.entrant_id
                reason = result.reason
                if roster.is_anonymous_entrant(self.home, task.entrant_id):
                    reason = f"{result.kind}: it could not be built and started"
                tournaments.disqualify_until_next_run(self.home, *who, reason, due_at[who])
                divisions, _ = refused.setdefault((task.entrant_id, result.reason), ([], result))
                divisions.append(task.division.name)
        for (entrant, _), (divisions, result) in sorted(refused.items()):
            self.listener.refused(self.bots[entrant].name, sorted(divisions), result)
        return not refused and self.held_up.keys() == held_up

    def _play_wave(self, schedules: list[DivisionSchedule]) -> int:
        """Play these schedules, and return how many matches had to be left."""
        legs = LegQueue(self.home, self.tournament, schedules, self.bots, self.pace, self.goal.largest_leg)
        in_flight = 0
        ended: Ended = []
        while True:
            # Workers get their next legs before the last ones are stored, so that they never wait for SQLite.
            while not self.stop.is_set() and self.pool.room() > 0 and (leg := legs.next_leg()):
                self.pool.submit(leg)
                in_flight += 1
            self._store(legs, ended)
            self.listener.progress(*self.goal.progress(self.played, max(self.total, self.played)))
            if self._is_over():
                self._store(legs, self._take_back(legs, self.pool.recall()))
                return 0
            if not in_flight and self.pool.room() > 0:
                return legs.abandoned
            if monotonic() > self.deadline:
                self.total -= legs.drop(lambda division, _: self._is_out_of_time(division))
            ended = self._take_back(legs, self.pool.collect(TICK_SECONDS))
            in_flight -= len(ended)

    def _take_back(self, legs: LegQueue, ended: Ended) -> Ended:
        for task, result in ended:
            assert isinstance(task, Leg)
            legs.returned(task, result if isinstance(result, LegResult) else None)
        return ended

    def _store(self, legs: LegQueue, ended: Ended) -> None:
        for leg, result in ended:
            if not (isinstance(leg, Leg) and isinstance(result, LegResult)):
                continue
            if result.sandbox not in self.sandboxes:
                self.sandboxes.add(result.sandbox)
                tournaments.add_sandbox(self.home, self.tournament, result.sandbox)
            division = legs.division_of(leg)
            out = recording.add_leg(
                self.home, division, leg.table_id, leg.rotation, result.matches, result.times
            )
            self.played += len(result.matches)
            for entrant, reason in out.items():
                self.listener.note(
                    f"{self.bots[entrant].name} is disqualified from {leg.division.name} ({reason})."
                )
                self._drop_tables_of(legs, division.id, entrant)
            if result.starved is not None:
                self.voided += 1
                if self.voided == 1:
                    self.listener.note(
                        "The machine is overloaded. A match was voided, and will be played again."
                    )

    def _drop_tables_of(self, legs: LegQueue, division_id: int, entrant: int) -> None:
        self.total -= legs.drop(
            lambda division, table: division.id == division_id and entrant in table.entrants
        )


def _require_a_table(plan: Plan) -> None:
    if not plan.fills_a_table():
        terms, hint = plan.divisions[0].terms, "List more bots, or enter them with `arena submit`."
        if plan.seeded and plan.admits == "listed":
            hint = 'List more bots, or with "from", raise "top".'
        raise BadInput(" ".join([f"too few bots: {terms.name} {plan.shortage(terms)}.", *plan.notes, hint]))
