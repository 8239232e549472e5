"""What `submit` prints about hand-ins."""

from collections import Counter
from collections.abc import Iterable

import click

from arena.base.errors import SetupError
from arena.base.text import counted, listed, one_line, printable, some_of
from arena.classroom.receipt import Received, lookalikes
from arena.cli import options
from arena.cli.console import Console, note
from arena.submissions.findings import problem_lines

_MOST_LINES = 20
_MOST_NAMED = 10
_ONLY_BUILT = (
    "Without --for, a hand-in is only built. It joins the first tournament that runs, which checks it."
)


def print_each(arriving: Iterable[Received], console: Console) -> bool:
    """Print the outcome of each hand-in and a summary. Return whether every hand-in was entered."""
    hand_ins = []
    for received in arriving:
        console.clear()
        hand_ins.append(received)
        _print(received)
    console.clear()
    for sentence in lookalikes(hand_ins):
        note(sentence)
    outcomes = Counter(received.outcome for received in hand_ins)
    passed = outcomes["new"] + outcomes["changed"] + outcomes["unchanged"]
    summary = f"Submitted {passed} of {counted(len(hand_ins), 'hand-in')}"
    if outcomes["changed"] or outcomes["unchanged"]:
        summary += (
            f" ({outcomes['new']} new, {outcomes['changed']} changed, {outcomes['unchanged']} unchanged)"
        )
    others = [
        one_line(received.shown_as) for received in hand_ins if received.outcome in ("failed", "unclear")
    ]
    if len(others) > _MOST_NAMED:
        command = "grades" if any(received.is_anonymous for received in hand_ins) else "bots --all"
        summary += f". `{options.program()} {command}` lists why the others failed"
    elif others:
        summary += f". Passed over: {listed(sorted(others))}"
    click.echo(f"{summary}.")
    if any(map(_is_only_built, hand_ins)):
        note(_ONLY_BUILT)
    _require_toolchains(hand_ins)
    return not others


def print_received(received: Received) -> bool:
    """Print the outcome of one hand-in, and return whether it was entered."""
    _print(received)
    if _is_only_built(received):
        note(_ONLY_BUILT)
    _require_toolchains([received])
    return received.outcome not in ("failed", "unclear")


def _is_only_built(received: Received) -> bool:
    return received.outcome in ("new", "changed") and not received.findings.trials


def _require_toolchains(hand_ins: Iterable[Received]) -> None:
    waiting = [received.label for received in hand_ins if received.outcome == "waiting"]
    if waiting:
        raise SetupError(f"this machine could not check {some_of(waiting)}. Fix that, and try again.")


def _print(received: Received) -> None:
    first, *rest = _lines(received)
    facts = []
    if received.attempts > 1:
        facts.append(f"the latest of {received.attempts} attempts")
    if received.hand_in and received.hand_in.site_mark == "late":
        facts.append("marked late")
    about = f" ({', '.join(facts)})" if facts else ""
    click.echo("\n    ".join([f"{one_line(received.shown_as)}: {first}{about}", *rest]))


def _lines(received: Received) -> list[str]:
    outcome, findings, before, after = received.outcome, received.findings, received.before, received.after
    name, version = findings.name, findings.version
    was_retired = before is not None and before.is_retired
    later = after.version if after and after.version != version else ""
    if outcome == "corrected":
        return [f"corrected, as {name}, version {version or 'not taken'}"]
    if outcome in ("waiting", "unclear"):
        return ["WAITING", *printable(findings.problem).splitlines()]
    if outcome == "unchanged":
        if was_retired:
            return [f"{name} is unchanged, and stays retired"]
        return [f"{name} is unchanged" + (f", and its later version {later} stays current" if later else "")]
    if outcome != "failed" and later:
        return [
            f"stored as {name}, version {version}",
            f"Version {later} counts as submitted later, and is the current one.",
        ]
    if outcome != "failed":
        replaced = f", which replaces {before.version}" if before and before.version != version else ""
        back = "; it is no longer retired" if was_retired else ""
        return [f"submitted as {name}, version {version}{replaced}{back}", one_line(findings.recognised)]
    lines = "\n".join(problem_lines(findings, program=options.program())).split("\n")
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"… `{options.program()} check {name}@{version}` shows all"]
    stays = [f"Version {later} stays current."] if later and not was_retired else []
    return [f"FAILED as {name}@{version}" if version else "FAILED", *lines, *stays]
