"""`submit`."""

import os
from datetime import datetime
from functools import partial
from pathlib import Path

import click

from arena.base.errors import BadInput, CheckFailed, located
from arena.bots.files import SizeLimits
from arena.bots.names import name_with_number
from arena.classroom.one_by_one import submit_one
from arena.classroom.receipt import Received
from arena.classroom.receiving import ClassOptions, store_list, submit_each
from arena.cli import completion, options
from arena.cli.asking import confirm_at_terminal, yes_option
from arena.cli.console import Console, note
from arena.cli.hand_ins import print_each, print_received
from arena.submissions.findings import findings_text
from arena.submissions.submission import SubmitOptions, Submitted
from arena.tournament.file import read_limits, read_time
from arena.workers.pools import RunOptions


@click.command()
@click.argument("source", required=False, shell_complete=completion.paths)
@click.option("--name", help="[default: its bot.toml's, or else the file's or folder's]")
@click.option("--author", help="[default: its bot.toml's]")
@click.option("--note", "label", metavar="TEXT", help="A label for this version, which boards show.")
@click.option(
    "--entry", metavar="FILE", help="The file that plays. With --each: in each hand-in that has it."
)
@click.option("--each", is_flag=True, help="SOURCE is a course site's download, or a folder of bots.")
@click.option(
    "--for", "for_file", metavar="FILE", help="The tournament file of the assignment that it is for."
)
@click.option(
    "--people", type=click.Path(path_type=Path), metavar="FILE", help="The class list: with --each, or alone."
)
@click.option(
    "--anonymous/--named",
    default=None,
    help="Whether a class's bots get pseudonyms.  [default: with a class list, or a course site's download]",
)
@yes_option
@click.option(
    "--server", metavar="URL", help="Upload it to this `arena serve`, with the token in ARENA_TOKEN."
)
@click.option("--submitted-at", metavar="TIME", help="When it counts as submitted, for a deadline.")
@options.games_option("Check it in this game only, with its default seats and rules.")
@options.number("--max-mb", SizeLimits.megabytes, "The size of a bot once it is unpacked.")
@options.number("--max-files", SizeLimits.files, "Its number of files.")
@options.limit_options
@options.sandbox_options
@options.home_option
def submit(
    source: str | None,
    name: str | None,
    author: str | None,
    label: str | None,
    entry: str | None,
    each: bool,
    for_file: str | None,
    people: Path | None,
    anonymous: bool | None,
    yes: bool,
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
      arena submit --each submissions.zip --people class.csv --for class.toml
    """
    sizes = SizeLimits(max_mb, max_files)
    confirm = partial(confirm_at_terminal, yes)
    class_options = ClassOptions(for_file, people, anonymous, confirm, yes, options.program())
    if source is None:
        if people is None or any([name, author, server, submitted_at]):
            raise click.UsageError("Missing argument 'SOURCE'. Only --people needs none.")
        with options.open_home() as home:
            click.echo(store_list(home, class_options, note)[1])
        return
    if not source:
        raise BadInput('SOURCE is empty. Give a path or a git URL, or "." for this folder.')
    if each and (name or server):
        raise BadInput(
            "--each names every bot after its entry, and stores here. Leave out --name and --server."
        )
    if label is not None and (each or server):
        raise BadInput("--note labels one version that is stored here. Leave it out, or --each and --server.")
    if (people or anonymous) and not each:
        raise BadInput("--people and --anonymous are for a whole class. Add --each.")
    if for_file and (games or options.given(limits)):
        raise BadInput(f"{for_file} says what a bot is checked in. Leave out --game and the limits.")
    if anonymous and author:
        raise BadInput("an anonymous bot has no author. Leave out --author.")
    if server:
        if author or submitted_at or for_file:
            raise BadInput(
                "a server sets the author, the time and the assignment. "
                "Leave out --author, --submitted-at and --for."
            )
        _upload(server, source, name, entry, sizes)
        return
    with located("--submitted-at"):
        at = None if submitted_at is None else read_time(submitted_at)
    taking = SubmitOptions(games, read_limits(limits), sizes, author, at, entry, label)
    run_options = RunOptions(sandbox, build_network)
    with options.open_home() as home, Console() as console:
        if each:
            arriving = submit_each(
                home,
                Path(source),
                taking,
                run_options,
                console,
                class_options,
                click.echo,
            )
            passed = print_each(arriving, console)
        else:
            result = submit_one(home, source, name, taking, run_options, console, class_options)
            console.clear()
            passed = print_received(result) if isinstance(result, Received) else _print_one(result, at)
    click.get_current_context().exit(0 if passed else 1)


def _upload(server: str, source: str, name: str | None, entry: str | None, sizes: SizeLimits) -> None:
    from arena.submissions.upload_client import upload

    token = os.environ.get("ARENA_TOKEN", "")
    checked = upload(server, token, source, name=name, entry=entry, limits=sizes, note=note)
    if not checked.passed:
        click.echo(checked.output)
        raise CheckFailed(
            f"{checked.label} did not pass its check. Any earlier version plays on. Fix it, and try again."
        )
    if checked.disqualified and checked.label.endswith(checked.current):
        raise CheckFailed(
            f"{checked.label} passed its check, but these same files are disqualified from "
            f"{'; and from '.join(checked.disqualified)}. Fix the bot, with the logs at {checked.site}me"
        )
    if checked.label.endswith(checked.current):
        click.echo(f"{checked.label} passed its check and plays on the ladder: {checked.site}")
    else:
        click.echo(
            f"{checked.label} passed its check, but version {checked.current} counts as submitted later "
            "and plays on. Ask the organiser to correct its time."
        )


def _print_one(submitted: Submitted, at: datetime | None) -> bool:
    submission, findings, before, after, left_out, number = submitted
    click.echo(findings_text(findings, program=options.program()))
    bot_name, version = submission.name, submission.version
    if not findings.passed:
        click.echo(
            f"Version {before.version} of {bot_name} stays current."
            if before
            else f"{bot_name} is not entered."
        )
    elif left_out:
        click.echo(f"Stored {bot_name}, version {version}.")
    elif after and after.version != version:
        later = f"Version {after.version} counts as submitted later, at {after.when}, and is the current one."
        click.echo(f"Stored {bot_name}, version {version}. {later}")
    elif before is None:
        click.echo(f"Submitted {bot_name}, version {version}.")
    elif before.version == version:
        click.echo(f"{bot_name} is unchanged: version {version} stays current.")
    else:
        click.echo(f"Added a new version of {bot_name}: {version} replaces {before.version}.")
    if findings.passed:
        note(f"This version is {name_with_number(bot_name, number)}.")
    if at or left_out:
        click.echo("\n".join([f"Version {version} counts as submitted at {submission.when}.", *left_out]))
    return findings.passed
