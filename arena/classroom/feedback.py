"""A note for each person of a class."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from arena.base.errors import BadInput, SetupError
from arena.base.text import counted, one_line, printable, some_of
from arena.boards.against import ScoreAgainst
from arena.boards.mistakes import FALLIBLE, Review, costliest_moves, costliest_moves_in
from arena.boards.rendering import rating_text
from arena.boards.story import explain_fault, tell
from arena.bots.names import folded, name_key, numbered_names, tidy_name
from arena.classroom.grades import Graded, Grades, grade_class
from arena.classroom.practice_matches import play_on_other_deals
from arena.store import matches, roster, streaks, tables, tournaments
from arena.store.home import Home
from arena.store.matches import Match
from arena.store.people import Person
from arena.store.roster import Submission
from arena.store.tables import Table
from arena.store.tournaments import Entrant, Tournament
from arena.submissions.findings import findings_for_author
from arena.submissions.owners.matching import orders_of
from arena.submissions.submission import findings_of
from arena.workers.listener import Listener

_MOST_FILES = 30
_DECISIONS = 200
_WIDTH = 100
_SEAL = re.compile(rb"(.*\n)note (?:([0-9a-f]{12})-)?([0-9a-f]{8})\n(.*)", re.DOTALL)


class Written(NamedTuple):
    notes: int
    remarks: list[str]


def write_feedback(home: Home, tournament: Tournament, folder: Path, listener: Listener) -> Written:
    """Write a note for each person. This tournament's earlier notes are replaced, unless one was edited."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{one_line(str(folder))} is a file. Give a folder for the notes.")
    with home.reading():
        grades = grade_class(home, tournament)
        names = numbered_names(
            [tidy_name(f"{row.person.name}_{row.person.id}".strip("_")) for row in grades.rows]
        )
        paths = [folder / f"{name}.txt" for name in names]
        earlier = _earlier_notes(folder, tournament)
        if edited := [path.name for path in paths if path.exists() and path not in earlier]:
            raise BadInput(
                f"{one_line(str(folder))} holds notes that somebody has edited: {some_of(edited)}. "
                "Move them away, or give another folder."
            )
        writer = _Writer(home, tournament, grades)
        remarks = grades.remarks + (writer.play_practice(listener) if tournament.hides_cards else [])
        folder.mkdir(parents=True, exist_ok=True)
        for number, (path, row) in enumerate(zip(paths, grades.rows, strict=True)):
            listener.progress(number, len(paths), f"{number:,} of {counted(len(paths), 'note')}")
            text = printable(writer.note(row)).encode() + b"\n\n"
            path.write_bytes(text + f"note {tournament.fingerprint}-{_digest(text)}\n".encode())
    for path in earlier.difference(paths):
        path.unlink()
    return Written(len(paths), remarks)


def _digest(text: bytes) -> str:
    return sha256(text).hexdigest()[:8]


def _earlier_notes(folder: Path, tournament: Tournament) -> set[Path]:
    """Return this tournament's notes that nobody has edited. Raises BadInput if another's lie there."""
    untouched = set()
    for path in folder.glob("*.txt"):
        if sealed := path.is_file() and _SEAL.fullmatch(path.read_bytes()):
            text, fingerprint, digest, added = sealed.groups()
            if fingerprint != tournament.fingerprint.encode():
                raise BadInput(
                    f"{one_line(str(folder))} holds the notes of another tournament, or of an earlier "
                    "release, and is kept. Give another folder."
                )
            if _digest(text) == digest.decode() and not added:
                untouched.add(path)
    return untouched


class _Names:
    """Takes other students' names and ids out of what a bot's files and output hold."""

    def __init__(self, people: Sequence[Person]) -> None:
        self._known = set().union(*map(self._of, people))

    @staticmethod
    def _of(person: Person) -> set[str]:
        # Shorter ones would be words and numbers that mean something else.
        texts = map(folded, (*orders_of(person.name), person.id, *person.other_ids))
        return {text for text in texts if len(text) > 3}

    def blanked(self, text: str, reader: Person) -> str:
        # A capital or a digit begins a word too, as in "AmyWuBot" and "amywu2".
        own, parts = self._of(reader), re.split(r"([A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+)", text)
        words = [*map(folded, parts[1::2])]
        for start in range(len(words)):
            for end in range(min(start + 5, len(words)), start, -1):
                if (run := "".join(words[start:end])) in self._known and run not in own:
                    parts[2 * start + 1 : 2 * end] = ["(a classmate)", *[""] * (2 * (end - start) - 2)]
                    words[start:end] = ["?"] * (end - start)
                    break
        return "".join(parts)


class _Writer:
    def __init__(self, home: Home, tournament: Tournament, grades: Grades) -> None:
        self._practice: dict[int, list[Match]] = {}
        self._home, self._tournament = home, tournament
        self._reviews: dict[int, Review] = {}
        self._names = _Names([row.person for row in grades.rows])
        submitted = {each.source_hash for listing in roster.every(home) for each in listing.submissions}
        self._entrants = entrants = tournaments.entrants(home, tournament)
        self._graded = {row.entrant.id for row in grades.rows if row.entrant}
        self._house = {e.id for e in entrants.values() if e.built_in or e.source_hash not in submitted}
        self._house_names = {entrants[each].name for each in self._house}
        self._standings = [
            (each.board, {name_key(row.bot): row for row in each.board.rows}) for each in grades.boards
        ]
        self._scores: dict[tuple[str, str], list[ScoreAgainst]] = defaultdict(list)
        for rated in grades.boards:
            for score in rated.board.scores or ():
                self._scores[rated.board.name, score.bot].append(score)
        self._tables: dict[int, list[Table]] = defaultdict(list)
        for division in tournaments.divisions(home, tournament):
            for table in tables.of_division(home, division.id) if division.is_current else ():
                for each in (
                    set(table.entrants) if all(entrants[e].is_current for e in table.entrants) else ()
                ):
                    self._tables[each].append(table)

    def play_practice(self, listener: Listener) -> list[str]:
        """Play the matches that the notes tell in place of the tournament's own. Return remarks on that."""
        chosen = []
        for division in tournaments.divisions(self._home, self._tournament):
            by_entrant = defaultdict(list)
            for table in tables.of_division(self._home, division.id):
                if (
                    table.played
                    and table.entrants[0] in self._graded
                    and table in self._tables[table.entrants[0]]
                ):
                    by_entrant[table.entrants[0]].append(table)
            # A bot is likeliest to lose where it has won least.
            chosen += [(division, min(own, key=self._share_of_wins)) for own in by_entrant.values()]
        try:
            self._practice = play_on_other_deals(
                self._home, self._tournament, chosen, self._entrants, listener
            )
        except SetupError as error:
            return [f"The notes tell no match, since none could be played on other cards: {error}"]
        return [
            f"{self._tournament.name} will deal its cards again, so the notes tell matches on other cards."
        ]

    def _share_of_wins(self, table: Table) -> float:
        return tables.tally_of(self._home, table).wins[0] / table.played

    def _practice_of(self, entrant: Entrant) -> list[Match]:
        return [match for table in self._tables[entrant.id] for match in self._practice.get(table.id, ())]

    def note(self, row: Graded) -> str:
        grade, person, listing, submission, entrant = row
        who = f"{person.name} ({person.id})" if person.name and person.id else person.name or person.id
        team = [one_line(f"Team: {person.team}")] if person.team else []
        sections = {"": [self._summary(row)]}
        if listing and submission:
            sections["What was taken and run"] = [*self._taken(submission)]
            latest = max(listing.submissions, key=lambda each: each.order)
            if latest.source_hash != submission.source_hash:
                sections["Your latest version, which did not play"] = [*self._taken(latest)]
        if entrant:
            sections["Forfeits"] = [*self._forfeits(entrant)]
            sections["Scores"] = [*self._results(entrant)]
        body = self._names.blanked(
            "\n\n".join(_section(*each) for each in sections.items() if each[1]), person
        )
        lines = [one_line(f"{self._tournament.shown_as}: feedback for {who}"), *team, "", body]
        if entrant and grade.status == "ok":
            if moves := self._costliest(entrant):
                lines += ["", _section("Your three costliest moves", moves)]
            lines += ["", _section("A match that you lost", [*self._lost_match(entrant, person)])]
        return "\n".join(lines)

    def _summary(self, row: Graded) -> str:
        grade = row.grade
        if grade.status == "missing":
            return "No hand-in of yours was found. If you handed something in, tell your teacher."
        said = {
            "ok": "took part" if row.entrant else "was taken",
            "failed": "did not pass its check, and did not play",
            "late": "did not play",
            "disqualified": "was disqualified",
            "retired": "was withdrawn",
        }[grade.status]
        sentences = [f"Your bot, {grade.bot}, {said}."]
        if grade.reason and grade.status not in ("failed", "retired"):
            # The fault that it cites can name cards. The section on forfeits has what may be told.
            reason = streaks.without_citation(grade.reason)
            sentences.append(f"{reason[0].upper()}{reason[1:].rstrip('.')}.")
        if grade.late and grade.status != "late":
            sentences.append("It was handed in late.")
        return textwrap.fill(" ".join(sentences), _WIDTH)

    def _taken(self, submission: Submission) -> Iterator[str]:
        if submission.source_hash:
            files = [*map(one_line, sorted(self._home.sources.paths(submission.source_hash)))]
            yield textwrap.fill(f"Version {submission.version}: {some_of(files, _MOST_FILES)}.", _WIDTH)
        if findings := findings_of(self._home, submission):
            yield findings_for_author(findings)

    def _forfeits(self, entrant: Entrant) -> Iterator[str]:
        own = {table.id for table in self._tables[entrant.id]}
        counts, first = Counter[str](), dict[str, int]()
        for table_id, kind, number, match_id in matches.forfeits(self._home, entrant.id):
            if table_id in own:
                counts[kind] += number
                first.setdefault(kind, match_id)
        for kind, number in counts.most_common():
            stored = matches.get(self._home, first[kind])
            told = [stored] if matches.is_revealable(self._home, stored) else self._practice_of(entrant)
            faults = [
                (match, each)
                for match in told
                for each in match.record.faults
                if match.entrants[each.seat].id == entrant.id and each.kind == kind
            ]
            if not faults:
                yield (
                    f"{counted(number, 'match')} lost by {kind}. Their cards are still in use, so none is "
                    "told."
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
            if not (row := rows.get(name_key(entrant.name))) or (
                board.game is None and len(self._standings) < 3
            ):
                continue
            rating = "not rated" if row.mu is None else f"rating {rating_text(row)}"
            yield f"{board.name}: won {row.wins:,} of {counted(row.matches, 'match')}; {rating}"
            for each in self._scores[board.name, row.bot]:
                low, high = each.interval
                name = each.against if each.against in self._house_names else "another bot"
                yield f"  against {name}: {each.score:.1%} ({low:.1%} to {high:.1%}, allowing for luck)"

    def _costliest(self, entrant: Entrant) -> list[str]:
        if entrant.id not in self._reviews:
            self._reviews[entrant.id] = (
                costliest_moves_in(self._practice_of(entrant), entrant.id, _DECISIONS)
                if self._tournament.hides_cards
                else costliest_moves(self._home, self._tournament, entrant.id, _DECISIONS)
            )
        review = self._reviews[entrant.id]
        if not review.mistakes:
            return []
        lines = [line for each in review.mistakes for line in (str(each), f"  It saw: {each.saw}")]
        return [f"Of {counted(review.decisions, 'decision')} that were looked at:", *lines, FALLIBLE]

    def _losses(self, entrant: Entrant) -> Iterator[Match]:
        """Yield matches that it lost without a forfeit, those against the teacher's own bots first."""
        if self._tournament.hides_cards:
            for match in self._practice_of(entrant):
                if not match.record.faults and match.record.places[match.entrants.index(entrant)] > 1:
                    yield match
            return
        for table in sorted(
            self._tables[entrant.id], key=lambda table: len(set(table.entrants) - self._house)
        ):
            if lost := matches.first_loss(self._home, table, table.entrants.index(entrant.id)):
                yield matches.get(self._home, lost)

    def _lost_match(self, entrant: Entrant, reader: Person) -> Iterator[str]:
        match = next(self._losses(entrant), None)
        if match is None:
            yield (
                "The tournament's cards are still in use, and there is no lost practice match to tell."
                if self._tournament.hides_cards
                else "Your bot lost no match that it played to the end."
            )
            return
        seat = next(seat for seat, each in enumerate(match.entrants) if each.id == entrant.id)
        names = [each.name if each.id in self._house else "opponent" for each in match.entrants]
        names[seat] = "your-bot"
        yield "It is told as your bot saw it." + (
            "" if match.id else " It was played for this note, and does not count."
        )
        yield self._names.blanked(tell(match, seat, numbered_names(names)), reader)


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([title, "-" * len(title), *lines] if title else lines)
