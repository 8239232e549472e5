"""What `submit --each` prints."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

import click

from arena.base.errors import SetupError
from arena.base.text import counted, listed, one_line, some_of
from arena.base.timestamps import timestamp
from arena.classroom.hand_ins import Taken, lookalikes
from arena.cli import options
from arena.cli.console import Console, note
from arena.store.roster import Submission
from arena.submissions.findings import problem_lines

_MOST_LINES = 20
_MOST_NAMED = 10


def stays_current(later: Submission) -> str:
    return f"Version {later.version} counts as submitted later, at {later.when}, and is the current one."


def print_each(arriving: Iterable[Taken], at: datetime | None, console: Console) -> bool:
    """Print the outcome of each hand-in and a summary. Return whether no hand-in failed."""
    every = []
    for taken in arriving:
        console.clear()
        every.append(taken)
        first, *rest = _lines(taken)
        click.echo("\n    ".join([f"{one_line(taken.entry.shown_as)}: {first}{_about(taken)}", *rest]))
    console.clear()
    for sentence in lookalikes(every):
        note(sentence)
    if at and (later := [each.shown_as for each in every if _keeps_later_time(each, at)]):
        note(
            f"Stored before with a later time, which stays: {some_of(later)}. "
            "To change a time, submit that hand-in by itself with --submitted-at."
        )
    times = Counter(each.outcome for each in every)
    passed = times["new"] + times["changed"] + times["unchanged"]
    summary = f"Submitted {passed} of {counted(len(every), 'hand-in')}"
    if times["changed"] or times["unchanged"]:
        summary += f" ({times['new']} new, {times['changed']} changed, {times['unchanged']} unchanged)"
    if times["failed"] > _MOST_NAMED:
        command = "grades" if any(each.after and each.after.is_anonymous for each in every) else "bots --all"
        summary += f". `{options.program()} {command}` lists why the others failed"
    elif times["failed"]:
        failed = (one_line(each.entry.shown_as) for each in every if each.outcome == "failed")
        summary += f". Passed over: {listed(failed)}"
    click.echo(f"{summary}.")
    if waiting := [each.shown_as for each in every if each.outcome == "waiting"]:
        raise SetupError(f"this machine could not check {some_of(waiting)}. Fix that, and try again.")
    return not times["failed"]


def _keeps_later_time(taken: Taken, at: datetime) -> bool:
    return bool(taken.kept and not taken.entry.attempts[-1].at and taken.kept.submitted_at > timestamp(at))


def _about(taken: Taken) -> str:
    attempts = taken.entry.attempts
    facts = [f"the latest of {len(attempts)} attempts"] if len(attempts) > 1 else []
    facts += ["marked late"] if attempts[-1].mark == "late" else []
    return f" ({', '.join(facts)})" if facts else ""


def _lines(taken: Taken) -> list[str]:
    _, outcome, findings, before, _, listing = taken
    current = before.current() if before and not before.is_retired else None
    after = listing.current() if listing else None
    if listing and listing.is_displaced and outcome != "failed":
        return [f"kept as {listing.name}, which does not play, since the team's own work counts"]
    if outcome == "unchanged":
        if current and current.version != findings.version:
            return [f"{findings.name} is unchanged, and its later version {current.version} stays current"]
        return [f"{findings.name} is unchanged" + ("" if current else ", and stays retired")]
    if outcome == "waiting":
        return ["WAITING", findings.problem]
    if outcome != "failed" and after and after.version != findings.version:
        return [f"stored as {findings.name}, version {findings.version}", stays_current(after)]
    if outcome != "failed":
        replaced = (
            f", which replaces {current.version}" if current and current.version != findings.version else ""
        )
        back = "; it is no longer retired" if before and before.is_retired else ""
        return [
            f"submitted as {findings.name}, version {findings.version}{replaced}{back}",
            one_line(findings.recognised),
        ]
    lines = "\n".join(problem_lines(findings, program=options.program())).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"… `{options.program()} check {findings.name}@{findings.version}` shows all"]
    head = f"FAILED as {findings.name}@{findings.version}" if findings.version else "FAILED"
    stays = after and not (before and before.is_retired)
    return [head, *lines, *([f"Version {after.version} stays current."] if after and stays else [])]
