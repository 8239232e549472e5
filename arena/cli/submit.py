"""`submit`."""

import os
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import click

from arena.cli import completion, options
from arena.cli.console import Console, note
from arena.errors import BadInput, CheckFailed, SetupError, located
from arena.intake.check import trial_divisions
from arena.intake.hand_ins import HandIn, lookalikes, submit_each
from arena.intake.submission import SubmitOptions, Submitted, submit_one
from arena.report.findings import findings_text, problem_lines
from arena.roster.files import SizeLimits
from arena.store.home import timestamp
from arena.store.roster import Submission
from arena.text import counted, listed, one_line, some_of
from arena.tournament.file import read_limits, read_time
from arena.workers.pools import RunOptions

_MOST_LINES = 20
_MOST_NAMED = 10


@click.command()
@click.argument("source", shell_complete=completion.paths)
@click.option("--name", help="[default: its bot.toml's, or else the file's or folder's]")
@click.option("--author", help="[default: its bot.toml's]")
@click.option("--each", is_flag=True, help="SOURCE is a folder of hand-ins, and each entry is a bot.")
@click.option(
    "--server", metavar="URL", help="Upload it to this `arena serve`, with the token in ARENA_TOKEN."
)
@click.option(
    "--submitted-at", metavar="TIME", help="When it counts as submitted, for a deadline.  [default: now]"
)
@options.games_option("Check it in this game only.")
@options.number("--max-mb", SizeLimits.megabytes, "The size of a bot once it is unpacked.")
@options.number("--max-files", SizeLimits.files, "Its number of files.")
@options.limit_options
@options.sandbox_options
@options.home_option
def submit(
    source: str,
    name: str | None,
    author: str | None,
    each: bool,
    server: str | None,
    submitted_at: str | None,
    games: tuple[str, ...],
    max_mb: int,
    max_files: int,
    sandbox: str,
    build_network: bool,
    **limits: int | None,
) -> None:
    """Enter a bot, or a new version of one. The exit code is 1 if it fails its check.

    SOURCE is a source file, a folder, a zip or tar archive, or a git URL (URL#BRANCH for a branch or tag).

    \b
    Examples:
      arena submit ./mine --author Ada
      arena submit --each ./hand-ins
    """
    sizes = SizeLimits(max_mb, max_files)
    if not source:
        raise BadInput('SOURCE is empty. Give a path or a git URL, or "." for this folder.')
    if each and (name or server):
        raise BadInput(
            "--each names every bot after its entry, and stores here. Leave out --name and --server."
        )
    if server:
        if author or submitted_at:
            raise BadInput(
                "a server sets the author and the time itself. Leave out --author and --submitted-at."
            )
        _upload(server, source, name, sizes)
        return
    with located("--submitted-at"):
        at = None if submitted_at is None else read_time(submitted_at)
    taking = SubmitOptions(trial_divisions(games, limits=read_limits(limits)), sizes, author, at)
    run_options = RunOptions(sandbox, build_network)
    with options.open_home() as home:
        if each:
            passed = _print_each(submit_each(home, Path(source), taking, run_options, Console()), at)
        else:
            passed = _print_one(submit_one(home, source, name, taking, run_options, Console()), at)
    click.get_current_context().exit(0 if passed else 1)


def _upload(server: str, source: str, name: str | None, sizes: SizeLimits) -> None:
    from arena.intake.upload_client import upload

    checked = upload(server, os.environ.get("ARENA_TOKEN", ""), source, name=name, limits=sizes, note=note)
    if not checked.passed:
        click.echo(checked.output)
        raise CheckFailed(
            f"{checked.label} did not pass its check. Any earlier version plays on. Mend it, and try again."
        )
    if checked.label.endswith(checked.current):
        click.echo(f"{checked.label} passed its check and plays on the ladder: {checked.site}")
    else:
        click.echo(
            f"{checked.label} passed its check, but version {checked.current} counts as submitted later "
            "and plays on. Ask the organiser to correct its time."
        )


def _print_one(submitted: Submitted, at: datetime | None) -> bool:
    submission, findings, before, after = submitted
    click.echo(findings_text(findings, program=options.program()))
    bot_name, version = submission.name, submission.version
    if not findings.passed:
        click.echo(
            f"Version {before.version} of {bot_name} stays current."
            if before
            else f"{bot_name} is not entered."
        )
    elif after and after.version != version:
        click.echo(f"Stored {bot_name}, version {version}. {_stays(after)}")
    elif before is None:
        click.echo(f"Submitted {bot_name}, version {version}.")
    elif before.version == version:
        click.echo(f"{bot_name} is unchanged: version {version} stays current.")
    else:
        click.echo(f"Added a new version of {bot_name}: {version} replaces {before.version}.")
    if at:
        click.echo(f"Version {version} counts as submitted at {submission.when}.")
    return findings.passed


def _stays(later: Submission) -> str:
    return f"Version {later.version} counts as submitted later, at {later.when}, and is the current one."


def _print_each(arriving: Iterable[HandIn], at: datetime | None) -> bool:
    hand_ins = []
    for hand_in in arriving:
        hand_ins.append(hand_in)
        click.echo(f"{one_line(hand_in.entry.name)}: " + "\n    ".join(_lines(hand_in)))
    for sentence in lookalikes(hand_ins):
        note(sentence)
    if at:
        given = timestamp(at)
        if later := [each.kept.name for each in hand_ins if each.kept and each.kept.submitted_at > given]:
            note(
                f"Stored before with a later time, which stays: {some_of(later)}. "
                "To change a time, submit that hand-in by itself with --submitted-at."
            )
    times = Counter(each.outcome for each in hand_ins)
    taken = times["new"] + times["changed"] + times["unchanged"]
    summary = f"Submitted {taken} of {counted(len(hand_ins), 'hand-in')}"
    if times["changed"] or times["unchanged"]:
        summary += f" ({times['new']} new, {times['changed']} changed, {times['unchanged']} unchanged)"
    if times["failed"] > _MOST_NAMED:
        summary += f". `{options.program()} bots --all` lists why the others failed"
    elif times["failed"]:
        summary += (
            f". Passed over: {listed(one_line(h.entry.name) for h in hand_ins if h.outcome == 'failed')}"
        )
    click.echo(f"{summary}.")
    if waiting := [each.findings.name for each in hand_ins if each.outcome == "waiting"]:
        raise SetupError(f"this machine could not check {some_of(waiting)}. Mend that, and try again.")
    return not times["failed"]


def _lines(hand_in: HandIn) -> list[str]:
    _, outcome, findings, before, _, after = hand_in
    current = before.current() if before and not before.is_retired else None
    if outcome == "unchanged":
        if current and current.version != findings.version:
            return [f"{findings.name} is unchanged, and its later version {current.version} stays current"]
        return [f"{findings.name} is unchanged" + ("" if current else ", and stays retired")]
    if outcome == "waiting":
        return ["WAITING", findings.problem]
    if outcome != "failed" and after and after.version != findings.version:
        return [f"stored as {findings.name}, version {findings.version}", _stays(after)]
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
    return [head, *lines, *([f"Version {current.version} stays current."] if current else [])]
