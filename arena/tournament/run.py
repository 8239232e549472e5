"""Playing the matches that a tournament is missing."""

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic

from arena.base.errors import BadInput, MissingToolchain
from arena.base.text import counted
from arena.model.parts import StoredDivision, Table
from arena.model.tournament import Tournament
from arena.referees import shelf
from arena.store import disqualifications, recording, roster, tournaments
from arena.store.home import Home
from arena.store.loading import load
from arena.tournament.enrol import Enrolled, enrol
from arena.tournament.pace import Pace
from arena.tournament.plan import Plan
from arena.tournament.schedule import LegQueue
from arena.tournament.unchanged import SpotChecks, require_same_games
from arena.tournament.wanted import reschedule
from arena.workers.listener import Listener
from arena.workers.tasks import TICK_SECONDS, Ended, Handshake, HandshakeResult, Leg, LegResult, Pool

Wanted = list[tuple[StoredDivision, Table]]


class Goal:
    """Decides when a run has played enough. The base class wants every match; a duel wants fewer."""

    def is_reached(self, home: Home, tournament: Tournament) -> bool:
        return False

    def further_deals(self, home: Home, tournament: Tournament) -> Mapping[int, int]:
        """Return, by table, a number of deals to play even if the format wants fewer."""
        return {}

    def largest_leg(self, done: int) -> int:
        """Return the most deals that a leg may have, at a table that has `done` deals so far."""
        return 10**9

    def progress(self, played: int, total: int) -> tuple[float, float, str]:
        return played, total, f"{played:,} of {counted(total, 'match')}"


@contextmanager
def preview(home: Home, plan: Plan, goal: Goal) -> Iterator[Enrolled]:
    """Yield what a run would play. Every change to the store is undone afterwards."""
    with home.writing(keep=False):
        enrolled = enrol(home, plan, goal.further_deals)
        _require_a_table(plan)
        yield enrolled


def run_tournament(
    home: Home,
    plan: Plan,
    pool: Pool,
    listener: Listener | None = None,
    *,
    stop: threading.Event | None = None,
    goal: Goal | None = None,
    pace: Pace | None = None,
    sound: set[tuple[int, int]] | None = None,
) -> Tournament:
    """Play the missing matches, and return the tournament.

    Setting `stop` ends the run within a second. So does Ctrl-C, which is then raised as KeyboardInterrupt.
    `sound` has the divisions and entrants that are known to start, and gains those that this run tries.
    """
    with home.running(plan.name), _deferring_interrupts(stop or threading.Event()) as stopping:
        run = _Run(home, plan, pool, listener or Listener(), stopping, goal or Goal(), pace or Pace())
        run.play(set() if sound is None else sound)
    return run.tournament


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
        self.home = home
        self.plan = plan
        self.pool = pool
        self.listener = listener
        self.stop = stop
        self.goal = goal
        for division in plan.divisions:
            division.terms.keep_in(home.path)
            program = division.terms.load_program()
            if program:
                # A referee that does not build is found before any bot is built.
                shelf.build(program)
        # This replays matches, which must not hold up other writers.
        require_same_games(home, plan)
        with home.writing():
            self.tournament, self.bots, self.notes = enrol(home, plan, goal.further_deals)
            _require_a_table(plan)
        self.spot_checks = SpotChecks(home)
        self.started: set[tuple[int, int]] = set()
        self.sound: set[tuple[int, int]] = set()
        self.sandboxes: set[str] = set()
        self.pace = pace
        self.held_up: dict[int, str] = {}
        """By entrant, what this machine lacks for it. Its matches stay missing, and the others play on."""
        self.played = self.total = self.voided = 0
        self.deadline = monotonic() + 60 * plan.max_minutes if plan.max_minutes else float("inf")

    def play(self, sound: set[tuple[int, int]]) -> None:
        self.sound, self.started = sound, set(sound)
        self._announce()
        began = monotonic()
        abandoned = 0
        while not (abandoned or self._is_over()):
            unfinished = self._unfinished()
            if not unfinished:
                break
            if self._shake_hands(unfinished) and not self.stop.is_set():
                self.total = self.played + sum(table.missing for _, table in unfinished)
                abandoned = self._play_wave(unfinished)
            self.tournament = reschedule(self.home, self.tournament, self.goal.further_deals)
            if not (self.total or self._has_table_or_result()):
                if not self.tournament.has_begun:
                    tournaments.discard(self.home, self.tournament)
                raise BadInput(
                    "too few bots can be built and started to fill a table. Fix those named above."
                )
        self._conclude(monotonic() - began, abandoned)
        if self.held_up and not self.stop.is_set():
            causes = (
                f"{self.bots[entrant].name} could not play: {cause}."
                for entrant, cause in self.held_up.items()
            )
            raise MissingToolchain(f"{' '.join(causes)} Install it, and run again. No bot was blamed for it.")

    def _has_table_or_result(self) -> bool:
        tournament = self.tournament
        divisions, standings = tournament.current_divisions, tournament.standings
        has_result = standings and standings.is_finished and any(map(tournament.entrants_in_play, divisions))
        return bool(has_result or any(map(tournament.tables_in_play, divisions)))

    def _is_over(self) -> bool:
        return self.stop.is_set() or self.goal.is_reached(self.home, self.tournament)

    def _is_out_of_time(self, division: StoredDivision) -> bool:
        return division.margin is not None and monotonic() > self.deadline

    def _unfinished(self) -> Wanted:
        """Return the tables that miss matches and can be played now."""
        return [
            (division, table)
            for division in self.tournament.current_divisions
            if not self._is_out_of_time(division)
            for table in self.tournament.tables_in_play(division)
            if table.missing and self.held_up.keys().isdisjoint(table.entrants)
        ]

    def _announce(self) -> None:
        for note in self.notes:
            self.listener.note(note)
        self.listener.note(f"Tournament {self.tournament.name}, seed commitment {self.tournament.commitment}")
        if self.tournament.seed_is_chosen:
            self.listener.note(
                "The seed is a chosen one, so a bot could guess the cards. Use it only to practise."
            )
        for division in self.tournament.current_divisions:
            terms = division.terms
            entrants = self.tournament.entrants_in_play(division)
            opponents = sum(entrant.is_opponent for entrant in entrants)
            shortage = self.plan.format.shortage(terms.seats, len(entrants), opponents)
            if shortage and not self.tournament.standings:
                self.listener.note(f"No table plays: {terms.name} {shortage}.")

    def _conclude(self, seconds: float, abandoned: int) -> None:
        say = self.listener.note
        if self.played:
            say(f"Played {counted(self.played, 'match')} in {seconds:.1f} s.")
        elif not (self.stop.is_set() or abandoned or self.held_up):
            say("Nothing to play: every wanted match is stored.")
        if self.pace.long_wait:
            say(
                f"Warning: the bots waited for a core for {self.pace.long_wait:.0%} of their turns' time. "
                "That was not charged, but a bot that times itself by the wall clock has searched less. "
                "Use a quieter machine, or fewer workers."
            )
        if abandoned:
            say(f"The machine was too busy to judge {counted(abandoned, 'match')}. Run again later.")
        for division in filter(self._is_out_of_time, self.tournament.current_divisions):
            if any(table.missing for table in self.tournament.tables_in_play(division)):
                say(f"{division.terms.name} stopped at max_minutes. Run again to go on.")

    def _shake_hands(self, wanted: Wanted) -> bool:
        """Build and start every bot that has matches to play. Return whether all of them can play."""
        terms = {division.id: division.terms for division, _ in wanted}
        due_at = {
            (division.id, entrant): table.id for division, table in wanted for entrant in table.entrants
        }
        waiting = [
            Handshake(division, entrant, terms[division], (self.bots[entrant],))
            for division, entrant in sorted(due_at.keys() - self.started)
        ]
        held_up = set(self.held_up)
        refused: dict[tuple[int, str], tuple[list[str], HandshakeResult]] = {}
        for task, result in _handshake_results(waiting, self.pool, self.listener, self.stop):
            who = task.division_id, task.entrant_id
            self.started.add(who)
            if not result.kind:
                self.sound.add(who)
            elif result.lacks_toolchain:
                self.held_up[task.entrant_id] = result.message
            else:
                reason = result.reason
                if roster.is_anonymous_entrant(self.home, task.entrant_id):
                    reason = f"{result.kind}: it could not be built and started"
                disqualifications.until_next_run(self.home, *who, reason, due_at[who])
                divisions, _ = refused.setdefault((task.entrant_id, result.reason), ([], result))
                divisions.append(task.division.name)
        for (entrant, _), (divisions, result) in sorted(refused.items()):
            self.listener.refused(self.bots[entrant].name, sorted(divisions), result)
        return not refused and self.held_up.keys() == held_up

    def _play_wave(self, wanted: Wanted) -> int:
        """Play these tables, and return how many matches were given up because the machine was too busy."""
        legs = LegQueue(self.home, self.tournament, wanted, self.bots, self.pace, self.goal.largest_leg)
        in_flight = 0
        ended: Ended = []
        while True:
            # Workers get their next legs before the last ones are stored, so that they never wait for SQLite.
            while not self.stop.is_set() and self.pool.room() > 0:
                leg = legs.next_leg()
                if leg is None:
                    break
                self.pool.submit(leg)
                in_flight += 1
            self._store(legs, ended)
            self.listener.progress(*self.goal.progress(self.played, max(self.total, self.played)))
            if ended and self.plan.purpose == "event":
                self.listener.standing(self._standing)
            if self._is_over():
                self._store(legs, self._return_to_queue(legs, self.pool.recall()))
                return 0
            if not in_flight and self.pool.room() > 0:
                return legs.abandoned
            if monotonic() > self.deadline:
                self.total -= legs.drop(lambda division, _: self._is_out_of_time(division))
            ended = self._return_to_queue(legs, self.pool.collect(TICK_SECONDS))
            in_flight -= len(ended)

    def _standing(self) -> str:
        # Imported late, so that a short run never waits for numpy.
        from arena.boards.rated import tournament_boards
        from arena.boards.rendering import standing_text

        return standing_text(tournament_boards(load(self.home, self.tournament)))

    def _return_to_queue(self, legs: LegQueue, ended: Ended) -> Ended:
        for task, result in ended:
            assert isinstance(task, Leg)
            legs.returned(task, result if isinstance(result, LegResult) else None)
        return ended

    def _store(self, legs: LegQueue, ended: Ended) -> None:
        for leg, result in ended:
            if not (isinstance(leg, Leg) and isinstance(result, LegResult)):
                continue
            division = legs.division_of(leg)
            if self.spot_checks.look_at(division, leg, result):
                self.tournament = load(self.home, self.tournament)
            if result.sandbox not in self.sandboxes:
                self.sandboxes.add(result.sandbox)
                tournaments.add_sandbox(self.home, self.tournament, result.sandbox)
            out = recording.add_leg(
                self.home, division, leg.table_id, leg.rotation, result.matches, result.times
            )
            self.played += len(result.matches)
            for entrant, why in out.items():
                self.listener.note(
                    f"{self.bots[entrant].name} is disqualified from {leg.division.name} ({why.text})."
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
        terms = plan.divisions[0].terms
        if plan.lineup.seeded and plan.lineup.admits == "listed":
            hint = 'List more bots, or with "from", raise "top".'
        else:
            hint = "List more bots, or enter them with `arena submit`."
        problem = f"too few bots: {terms.name} {plan.shortage(terms)}."
        raise BadInput(" ".join([problem, *plan.lineup.notes, hint]))


def _handshake_results(
    handshakes: Sequence[Handshake], pool: Pool, listener: Listener, stop: threading.Event
) -> Iterator[tuple[Handshake, HandshakeResult]]:
    """Yield each handshake with its result as it arrives, until all are done or `stop` is set."""
    waiting = list(handshakes)
    done = 0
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
                settled += [other for other in waiting if other.entrant_id == task.entrant_id]
                waiting = [other for other in waiting if other.entrant_id != task.entrant_id]
            done += len(settled)
            for handshake in settled:
                yield handshake, result


@contextmanager
def _deferring_interrupts(stop: threading.Event) -> Iterator[threading.Event]:
    """Make Ctrl-C set `stop` during the block, so that it never interrupts between playing and storing."""
    if threading.current_thread() is not threading.main_thread():
        yield stop
        return
    caught = []

    def catch(number: int, frame: object) -> None:
        caught.append(number)
        stop.set()

    before = {number: signal.signal(number, catch) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if caught:
        raise KeyboardInterrupt
