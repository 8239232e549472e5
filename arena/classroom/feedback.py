"""A note for each person of a class."""

import os
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import BadInput, SetupError
from arena.base.text import counted, one_line, printable, some_of
from arena.boards.against import ScoreAgainst
from arena.boards.mistakes import FALLIBLE, Review, cases_among, costliest_moves, stored_matches_to_review
from arena.boards.rendering import rating_text
from arena.boards.story import explain_fault, tell
from arena.bots.names import name_key, numbered_names, tidy_name
from arena.classroom.appeal import mark_lines
from arena.classroom.checks import findings_in
from arena.classroom.counting import latest_of
from arena.classroom.grades import Graded, Grades, grade_class
from arena.classroom.practice_matches import play_on_other_deals
from arena.model.match import Match
from arena.model.parts import Entrant, Table
from arena.model.people import Person
from arena.model.tournament import Tournament, TournamentInfo
from arena.publish.notes import NoteRules
from arena.store import matches
from arena.store.assignments import HandIn
from arena.store.home import Home
from arena.store.loading import load
from arena.submissions.findings import findings_for_author
from arena.workers.listener import Listener
from arena.workers.spreading import on_all_cores

_MOST_FILES = 30
_DECISIONS = 200
_WIDTH = 100
_UNFINISHED = ".unfinished"
_SEAL = re.compile(rb"(.*\n)note (?:([0-9a-f]{12})-)?([0-9a-f]{8})\n(.*)", re.DOTALL)


class Written(NamedTuple):
    notes: int
    remarks: list[str]


def write_feedback(home: Home, stored: TournamentInfo, folder: Path, listener: Listener) -> Written:
    """Write a note for each person. This tournament's earlier notes are replaced, unless one was edited."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{one_line(str(folder))} is a file. Give a folder for the notes.")
    with home.reading():
        tournament = load(home, stored)
        grades = grade_class(home, tournament)
        stems = [tidy_name(f"{row.person.name}_{row.person.id}".strip("_")) for row in grades.rows]
        paths = [folder / f"{stem}.txt" for stem in numbered_names(stems)]
        earlier = _earlier_notes(folder, tournament)
        edited = [path.name for path in paths if path.exists() and path not in earlier]
        if edited:
            raise BadInput(
                f"{one_line(str(folder))} holds notes that somebody has edited: {some_of(edited)}. "
                "Move them away, or give another folder."
            )
        folder.mkdir(parents=True, exist_ok=True)
        written = _written_so_far(folder, tournament, grades) & earlier
        due = {path: row for path, row in zip(paths, grades.rows, strict=True) if path not in written}
        writer = _NoteWriter(home, tournament, grades)
        remarks = grades.remarks + writer.play_practice(due.values(), listener)
        with closing(writer.notes(list(due.values()))) as notes:
            for number, (path, note) in enumerate(zip(due, notes, strict=True), 1):
                _write_sealed(path, note, tournament)
                listener.progress(number, len(due), f"{number:,} of {counted(len(due), 'note')}")
    (folder / _UNFINISHED).unlink()
    for path in earlier.difference(paths):
        path.unlink()
    return Written(len(paths), remarks)


def _write_sealed(path: Path, note: str, tournament: Tournament) -> None:
    """Write the note with a last line that shows whether it is edited, and record that it is written."""
    text = printable(note).encode() + b"\n\n"
    path.write_bytes(text + f"note {tournament.fingerprint}-{_digest(text)}\n".encode())
    with path.with_name(_UNFINISHED).open("a") as file:
        file.write(f"{_digest(path.name.encode())}\n")


def _written_so_far(folder: Path, tournament: Tournament, grades: Grades) -> set[Path]:
    """Return the notes that an interrupted command wrote, if nothing has changed since."""
    rows = [(row.grade, row.person, row.student.work.hand_ins) for row in grades.rows]
    state = _digest(repr([tournament.played, tournament.ran_at, tournament.closed_at, rows]).encode())
    record = folder / _UNFINISHED
    lines = record.read_text(errors="replace").split() if record.exists() else []
    if lines[:1] != [state]:
        record.write_text(f"{state}\n")
        return set()
    return {path for path in folder.glob("*.txt") if _digest(os.fsencode(path.name)) in lines}


def _digest(text: bytes) -> str:
    return sha256(text).hexdigest()[:8]


def _earlier_notes(folder: Path, tournament: Tournament) -> set[Path]:
    """Return this tournament's unedited notes in `folder`. Raises BadInput if it holds other notes."""
    untouched = set()
    for path in folder.glob("*.txt"):
        sealed = _SEAL.fullmatch(path.read_bytes()) if path.is_file() else None
        if not sealed:
            continue
        text, fingerprint, digest, added = sealed.groups()
        if fingerprint != tournament.fingerprint.encode():
            raise BadInput(
                f"{one_line(str(folder))} holds the notes of another tournament, or of an unknown one, "
                "and is kept. Give another folder."
            )
        if _digest(text) == digest.decode() and not added:
            untouched.add(path)
    return untouched


class _NoteWriter:
    def __init__(self, home: Home, tournament: Tournament, grades: Grades) -> None:
        self._home, self._tournament = home, tournament
        self._rules = NoteRules(home, tournament, [row.person for row in grades.rows])
        self._practice: dict[int, list[Match]] = {}
        """The practice matches, by the table's id."""
        self._reviews: dict[int, Review] = {}
        """By the entrant's id."""
        self._standings = [
            (rated.board, {name_key(row.bot): row for row in rated.board.rows}) for rated in grades.boards
        ]
        self._scores: dict[tuple[str, str], list[ScoreAgainst]] = defaultdict(list)
        """By the names of the board and the bot."""
        for rated in grades.boards:
            for score in rated.board.scores or ():
                self._scores[rated.board.name, score.bot].append(score)
        self._tables: dict[int, list[Table]] = defaultdict(list)
        """Each entrant's tables at which every version is current."""
        for division in tournament.current_divisions:
            for table in division.tables:
                if all(tournament.entrants[entrant_id].is_current for entrant_id in table.entrants):
                    for entrant_id in set(table.entrants):
                        self._tables[entrant_id].append(table)

    def play_practice(self, rows: Iterable[Graded], listener: Listener) -> list[str]:
        """Play practice matches if the notes may not show the tournament's own. Return remarks about that."""
        if not self._rules.needs_other_deals:
            return []
        graded = {row.entrant.id for row in rows if row.entrant}
        chosen = []
        for division in self._tournament.current_divisions:
            by_challenger = defaultdict(list)
            for table in division.tables:
                if not table.played or self._tournament.has_forgotten(table):
                    continue
                challenger = table.entrants[0]
                if challenger in graded and table in self._tables[challenger]:
                    by_challenger[challenger].append(table)
            for own in by_challenger.values():
                # A bot is likeliest to lose where it has won least.
                hardest = min(own, key=lambda table: table.tally.wins[0] / table.played)
                chosen.append((division, hardest))
        try:
            self._practice = play_on_other_deals(self._home, self._tournament, chosen, listener)
        except SetupError as error:
            return [f"The notes show no match, since none could be played on other cards: {error}"]
        return [
            f"{self._tournament.name} will deal its cards again, so the notes show matches on other cards."
        ]

    def _practice_of(self, entrant: Entrant) -> list[Match]:
        return [match for table in self._tables[entrant.id] for match in self._practice.get(table.id, ())]

    def notes(self, rows: Sequence[Graded]) -> Generator[str, None, None]:
        """Yield each row's note. Reviewing the bots' moves is nearly all of the work."""
        players = {row.entrant.id: row.entrant for row in rows if row.entrant and row.grade.status == "ok"}
        cases = (cases_among(self._to_review(bot), bot.id, _DECISIONS) for bot in players.values())
        review = partial(costliest_moves, decisions=_DECISIONS)
        with closing(on_all_cores(review, cases, len(players))) as reviews:
            for row in rows:
                if row.entrant and row.grade.status == "ok" and row.entrant.id not in self._reviews:
                    self._reviews[row.entrant.id] = next(reviews)
                yield self._note(row)

    def _to_review(self, entrant: Entrant) -> Iterable[Match]:
        if self._rules.needs_other_deals:
            return self._practice_of(entrant)
        return stored_matches_to_review(self._home, self._tournament, entrant.id)

    def _note(self, row: Graded) -> str:
        grade, person, entrant = row.grade, row.person, row.entrant
        team = [one_line(f"Team: {person.team}")] if person.team else []
        sections = {"": [self._summary(row)]}
        sections["Your mark"] = [] if self._may_yet_hand_in(row) else mark_lines(row)
        if row.hand_in:
            sections["What was taken and run"] = [*self._taken(row.hand_in)]
            latest = latest_of(row.student.work.allowed)
            if latest and latest.source_hash != row.hand_in.source_hash:
                sections["Your latest version, which did not play"] = [*self._taken(latest)]
        if entrant:
            sections["Forfeits"] = [*self._forfeits(entrant)]
            sections["Scores"] = [*self._results(entrant)]
        text = "\n\n".join(_section(title, lines) for title, lines in sections.items() if lines)
        body = self._rules.without_classmates(text, person)
        lines = [one_line(f"{self._tournament.shown_as}: feedback for {person.shown_as}"), *team, "", body]
        if entrant and grade.status == "ok":
            moves = self._costliest(entrant)
            if moves:
                lines += ["", _section("Your three costliest moves", moves)]
            lines += ["", _section("A match that you lost", [*self._lost_match(entrant, person)])]
        return "\n".join(lines)

    def _may_yet_hand_in(self, row: Graded) -> bool:
        deadline = row.student.work.deadline
        has_time = not self._tournament.closed_at and (deadline is None or deadline > datetime.now(UTC))
        return row.grade.status == "missing" and not row.grade.mark and has_time

    def _summary(self, row: Graded) -> str:
        grade = row.grade
        if self._may_yet_hand_in(row):
            return "No hand-in of yours has been found yet. If you handed something in, tell your teacher."
        if grade.status == "missing":
            return "No hand-in of yours was found. If you handed something in, tell your teacher."
        said = {
            "ok": "took part" if row.entrant else "was taken",
            "failed": "did not pass its check, and did not play",
            "waiting": "waits for your teacher",
            "late": "did not play",
            "disqualified": "was disqualified",
            "retired": "was withdrawn",
        }[grade.status]
        sentences = [f"Your bot, {grade.bot}, {said}."]
        if grade.reason and grade.status not in ("failed", "retired"):
            reason = self._rules.reason_for(row.disqualified) if row.disqualified else grade.reason
            sentences.append(f"{reason[0].upper()}{reason[1:].rstrip('.')}.")
        if grade.late and grade.status != "late":
            sentences.append("It was handed in late.")
        return textwrap.fill(" ".join(sentences), _WIDTH)

    def _taken(self, hand_in: HandIn) -> Iterator[str]:
        if hand_in.source_hash:
            files = [*map(one_line, sorted(self._home.sources.paths(hand_in.source_hash)))]
            yield textwrap.fill(f"Version {hand_in.version}: {some_of(files, _MOST_FILES)}.", _WIDTH)
        findings = findings_in(self._home, hand_in)
        if findings:
            yield findings_for_author(findings)

    def _forfeits(self, entrant: Entrant) -> Iterator[str]:
        counts: Counter[str] = Counter()
        first_match: dict[str, int] = {}
        for table in self._tables[entrant.id]:
            for forfeits in table.forfeits:
                if forfeits.entrant_id == entrant.id:
                    counts[forfeits.kind] += forfeits.number
                    first_match.setdefault(forfeits.kind, forfeits.first_match)
        for kind, number in counts.most_common():
            stored = matches.get(self._home, first_match[kind])
            told = [stored] if self._rules.may_tell(stored) else self._practice_of(entrant)
            faults = [
                (match, fault)
                for match in told
                for fault in match.record.faults
                if match.entrants[fault.seat].id == entrant.id and fault.kind == kind
            ]
            if not faults:
                yield (
                    f"{counted(number, 'match')} lost by {kind}. Their cards are still in use, so none is "
                    "shown."
                )
                continue
            match, fault = faults[0]
            example = "One of them" if match.id else "The same in a practice match"
            yield f"{counted(number, 'match')} lost by {kind}. {example}, in {match.division.name}:"
            yield from explain_fault(fault)
            if not fault.hint:
                yield "  hint      Fix what the log names. `arena check` tries a bot on your own machine."

    def _results(self, entrant: Entrant) -> Iterator[str]:
        for board, rows in self._standings:
            row = rows.get(name_key(entrant.name))
            # With one division, the overall board would repeat it.
            is_repeat = board.game is None and len(self._standings) < 3
            if not row or is_repeat:
                continue
            rating = "not rated" if row.mu is None else f"rating {rating_text(row)}"
            yield f"{board.name}: won {row.wins:,} of {counted(row.matches, 'match')}; {rating}"
            for score in self._scores[board.name, row.bot]:
                low, high = score.interval
                name = self._rules.name_of(score.against, "another bot")
                yield f"  against {name}: {score.score:.1%} (luck could put it from {low:.1%} to {high:.1%})"

    def _costliest(self, entrant: Entrant) -> list[str]:
        review = self._reviews[entrant.id]
        if not review.mistakes:
            return []
        lines = [f"Of {counted(review.decisions, 'decision')} that were looked at:"]
        for mistake in review.mistakes:
            lines += [str(mistake), f"  It saw: {mistake.moment.in_words()}"]
        return [*lines, FALLIBLE]

    def _losses(self, entrant: Entrant) -> Iterator[Match]:
        """Yield matches that the entrant lost without a forfeit, those against the teacher's bots first."""
        if self._rules.needs_other_deals:
            for match in self._practice_of(entrant):
                if not match.record.faults and match.record.places[match.entrants.index(entrant)] > 1:
                    yield match
            return

        def students_at(table: Table) -> int:
            return len(set(table.entrants) - self._rules.teachers_bots.keys())

        for table in sorted(self._tables[entrant.id], key=students_at):
            lost = matches.first_loss(self._home, table, table.entrants.index(entrant.id))
            if lost:
                yield matches.get(self._home, lost)

    def _lost_match(self, entrant: Entrant, reader: Person) -> Iterator[str]:
        match = next(self._losses(entrant), None)
        if match is None:
            yield (
                "The tournament's cards are still in use, and there is no lost practice match to show."
                if self._rules.needs_other_deals
                else "Your bot lost no match that it played to the end."
            )
            return
        seat = [seated.id for seated in match.entrants].index(entrant.id)
        names = [self._rules.name_of(seated.name, "opponent") for seated in match.entrants]
        names[seat] = "your-bot"
        if match.id:
            yield "It is shown as your bot saw it."
        else:
            yield "It is shown as your bot saw it. It was played for this note, and does not count."
        yield self._rules.without_classmates(tell(match, seat, numbered_names(names)), reader)


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([title, "-" * len(title), *lines] if title else lines)
