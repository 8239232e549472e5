"""A class's part in a run: whose versions play, and how many deals the marks need."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from arena.base.text import counted, one_line, some_of
from arena.base.timestamps import shown_in
from arena.bots.names import name_key
from arena.classroom.changes import Confirm, change_after_asking
from arena.classroom.checks import check_all, findings_in, needs_check
from arena.classroom.counting import Roll, Terms, read_roll, stored_terms
from arena.classroom.exceptions import read_exceptions
from arena.classroom.joining import borrow, join_loose, latest_with_work, source_of_work
from arena.classroom.scheme import Scheme, keep_scheme, require_opponents, scheme_in
from arena.classroom.waiting import what_waits
from arena.model.tournament import Tournament
from arena.store import assignments, roster, tournaments
from arena.store.assignments import LOOSE, Assignment, HandIn
from arena.store.home import Home
from arena.submissions.lookup import Choice, Choose, latest_within, split_arguments
from arena.tournament.enrol import require_same_terms
from arena.tournament.file import TournamentFile
from arena.tournament.plan import Plan
from arena.tournament.run import Goal
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder


class Course:
    """Give `versions` to the planning of a run, and then give the plan to `begin`."""

    def __init__(
        self,
        home: Home,
        listener: Listener,
        confirm: Confirm | None,
        options: RunOptions | None,
        *,
        is_named: bool = True,
        file_name: str = "",
        program: str = "arena",
    ) -> None:
        """Without `options`, nothing is checked. A run that the user has not named is no assignment.

        Without `confirm`, loose hand-ins that need the teacher's consent are left to wait.
        `file_name` is the name that the tournament's file gives it, which --name may have replaced.
        """
        self._home = home
        self._listener = listener
        self._confirm = confirm
        self._options = options
        self._is_named = is_named
        self._file_name = file_name
        self._program = program
        self._terms: Terms | None = None
        self._shown_as = ""
        self._graded: set[int] = set()

    def versions(self, plan: Plan, settings: TournamentFile, shown_as: str) -> Choose:
        home = self._home
        is_marked = bool(settings.marks or settings.exceptions)
        if not (is_marked or assignments.every(home)):
            return partial(latest_within, plan.window)
        require_same_terms(home, plan)
        terms = stored_terms(home, plan.name)._replace(window=plan.window, scheme=scheme_in(settings, plan))
        enters_class = _enters_class(home, plan, settings)
        self._shown_as = shown_as
        if enters_class and self._is_named and assignments.find(home, LOOSE):
            self._join(plan.name, terms)
        with home.writing():
            assignment = self._assignment(plan, settings, enters_class, is_marked)
        if assignment and enters_class:
            self._check(assignment, plan)

        students = read_roll(home, assignment, terms).students
        overrides = read_exceptions(students, settings, plan, shown_as)
        self._terms = terms._replace(overrides=overrides)
        roll = read_roll(home, assignment, self._terms)
        self._graded = {student.work.counts.bot_id for student in roll.students if student.work.counts}
        if enters_class:
            self._tell(roll, plan)
        return partial(_choose, _choices(roll), plan)

    def begin(self, plan: Plan) -> Goal:
        """Store the marking scheme and the exceptions, and return how far the run should play."""
        home, terms = self._home, self._terms
        if terms is None:
            return Goal()
        opponents = plan.lineup.opponents or [bot.name for bot in plan.lineup.bots]
        require_opponents(terms.scheme, opponents, self._shown_as)
        with home.writing():
            assignment = assignments.find(home, plan.name)
            if assignment:
                keep_scheme(home, assignment, terms.scheme)
                assignments.set_overrides(home, assignment, terms.overrides)
        return _SettledMarks(terms.scheme, self._graded) if terms.scheme else Goal()

    def _join(self, name: str, terms: Terms) -> None:
        notes: list[str] = []

        def join() -> list[str]:
            notes.clear()
            return join_loose(self._home, name, terms, notes.append)

        if self._confirm is None:
            with self._home.writing(keep=False):
                warnings = join()
            if warnings:
                self._listener.note("\n".join([*warnings, "They wait until you submit them with --for."]))
                return
        change_after_asking(self._home, join, self._confirm or (lambda warnings: None))
        for sentence in notes:
            self._listener.note(sentence)

    def _assignment(
        self, plan: Plan, settings: TournamentFile, enters_class: bool, is_marked: bool
    ) -> Assignment | None:
        """Return the tournament's assignment. One that has no hand-ins of its own borrows another's."""
        home = self._home
        assignment = assignments.find(home, plan.name)
        with_work = assignments.with_own_work(home)
        is_fixed = assignment is not None and assignment.is_borrowing and not enters_class
        if assignment in with_work or is_fixed:
            return assignment
        if not (assignment or enters_class or is_marked or settings.from_):
            return None
        source = self._source(assignment, settings, with_work)
        if source is None:
            if assignment is None and is_marked:
                return assignments.create(home, plan.name)
            return assignment
        if enters_class:
            whose = f"those of {source.name}" if source.name else "those that wait for an assignment"
            self._listener.note(f"{plan.name} has no hand-ins of its own, so it enters {whose}.")
        return borrow(home, assignment or assignments.create(home, plan.name), source)

    def _source(
        self, assignment: Assignment | None, settings: TournamentFile, with_work: Sequence[Assignment]
    ) -> Assignment | None:
        """Return the assignment whose hand-ins to borrow, if there is one."""
        home = self._home
        if not self._is_named:
            if any(source.name == LOOSE for source in with_work):
                return assignments.find(home, LOOSE)
            return latest_with_work(home)
        # The first choice stays, so that a later assignment changes nothing here.
        for source in with_work:
            if assignment and source.id == assignment.source_id:
                return source
        qualifier = assignments.find(home, settings.from_) if settings.from_ else None
        if qualifier:
            return qualifier
        file_key = name_key(self._file_name)
        for source in with_work:
            if file_key and name_key(source.name) == file_key:
                return source
        return latest_with_work(home, but=LOOSE)

    def _check(self, assignment: Assignment, plan: Plan) -> None:
        home = self._home
        divisions = [division.terms for division in plan.divisions]
        # A ladder checks its own uploads.
        due = [
            hand_in
            for hand_in in assignments.hand_ins(home, assignment)
            if needs_check(hand_in, divisions) and not (hand_in.is_upload and hand_in.status == "pending")
        ]
        if not (due and self._options):
            return
        builder = open_builder(home, self._options, Listener(), strangers=True)
        with home.writing():
            for hand_in in due:
                assignments.set_check(home, replace(hand_in, status="pending", report=""))
        checked = list(
            check_all(home, builder, due, divisions, self._listener, are_borrowed=assignment.is_borrowing)
        )
        failed = sorted({hand_in.bot for hand_in in checked if hand_in.status == "failed"})
        message = f"Checked {counted(len(checked), 'version')} under the terms of {plan.name}."
        if failed:
            message += f" Failed: {some_of(failed)}. `{self._program} grades {plan.name}` says why."
        self._listener.note(message)
        for hand_in in checked:
            findings = findings_in(home, hand_in)
            if hand_in.status == "pending" and findings:
                self._listener.note(f"{one_line(findings.problem)} Until then, its mark stays empty.")

    def _tell(self, roll: Roll, plan: Plan) -> None:
        for paragraph in what_waits(roll, self._program, source_of_work(self._home, plan.name)):
            self._listener.note(paragraph)
        works = [student.work for student in roll.students]
        counting = {work.counts.submission_id: work.counts for work in works if work.counts}.values()
        if plan.window.deadline and plan.zone and any(hand_in.key for hand_in in counting):
            message = f"The deadline is {shown_in(plan.zone, plan.window.deadline)}."
            unknown = sum(not (hand_in.is_timed or hand_in.site_mark) for hand_in in counting)
            if unknown:
                message += (
                    f" It cannot be applied to {unknown:,} of {counted(len(counting), 'hand-in')}, since "
                    "their time is unknown, so they count as on time. --submitted-at gives them one."
                )
            self._listener.note(message)


def _enters_class(home: Home, plan: Plan, settings: TournamentFile) -> bool:
    """Return whether this run chooses among the class's hand-ins."""
    stored = tournaments.find(home, plan.name)
    if stored and plan.format.is_seeded and tournaments.match_count(home, stored):
        return False
    if settings.enters_everyone:
        return True
    for entry in settings.bots or []:
        name, _ = split_arguments(entry.bot)
        bot = roster.find(home, roster.name_for(home, name))
        if bot and bot.is_handed_in:
            return True
    return False


def _choices(roll: Roll) -> dict[int, HandIn | Choice]:
    """Return, by bot, the hand-in that plays, or else why none does."""
    choices: dict[int, HandIn | Choice] = {}
    for student in roll.students:
        work = student.work
        if not (work.rivals or work.counts):
            is_late = any(hand_in.status == "passed" for hand_in in work.eligible)
            for hand_in in work.hand_ins:
                if hand_in.status == "passed" and not hand_in.is_retired:
                    choices.setdefault(hand_in.bot_id, "late" if is_late else "early")
        choices |= {hand_in.bot_id: hand_in for hand_in in work.playing}
    return choices


def _choose(choices: Mapping[int, HandIn | Choice], plan: Plan, bot: roster.SubmittedBot) -> Choice:
    choice = choices.get(bot.id)
    if isinstance(choice, HandIn):
        return next(submission for submission in bot.submissions if submission.id == choice.submission_id)
    if choice:
        return choice
    return "none" if bot.is_handed_in else latest_within(plan.window, bot)


class _SettledMarks(Goal):
    def __init__(self, scheme: Scheme, bot_ids: set[int]) -> None:
        self._scheme, self._bot_ids = scheme, bot_ids

    def further_deals(self, home: Home, tournament: Tournament) -> Mapping[int, int]:
        # This brings in numpy, which a run without marks does not wait for.
        from arena.classroom.settling import Scores

        return Scores(home, tournament, self._scheme).further_deals(self._bot_ids)
