"""`submit`."""

import os
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class _Flags:
    """The flags of `submit`. Each of its four jobs makes its own settings from them."""

    name: str | None
    author: str | None
    label: str | None
    entry: str | None
    for_file: str | None
    people: Path | None
    anonymous: bool | None
    yes: bool
    server: str | None
    submitted_at: str | None
    games: tuple[str, ...]
    max_mb: int
    max_files: int
    sandbox: str
    build_network: bool
    limits: dict[str, int | None]

    @property
    def sizes(self) -> SizeLimits:
        return SizeLimits(self.max_mb, self.max_files)

    @property
    def run_options(self) -> RunOptions:
        return RunOptions(self.sandbox, self.build_network)

    def class_options(self) -> ClassOptions:
        confirm = partial(confirm_at_terminal, self.yes)
        return ClassOptions(self.for_file, self.people, self.anonymous, confirm, self.yes, options.program())

    def submit_options(self) -> SubmitOptions:
        with located("--submitted-at"):
            at = None if self.submitted_at is None else read_time(self.submitted_at)
        return SubmitOptions(
            games=self.games,
            limits=read_limits(self.limits),
            sizes=self.sizes,
            author=self.author,
            at=at,
            entry=self.entry,
            note=self.label,
        )


@click.command()
@click.argument("source", required=False, shell_complete=completion.paths)
@click.option("--name", help="[default: its bot.toml's, or else the file's or folder's]")
@click.option("--author", help="[default: its bot.toml's]")
@click.option("--note", "label", metavar="TEXT", help="A label for this version, which boards show.")
@click.option(
    "--entry", metavar="FILE", help="The file that plays. With --each: in each hand-in that has it."
)
@click.option(
    "--each", "is_class", is_flag=True, help="SOURCE is a course site's download, or a folder of bots."
)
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
def submit(source: str | None, is_class: bool, **given: Any) -> None:
    """Enter a bot, or a new version of one. The exit code is 1 if it fails its check.

    SOURCE is a source file, a folder, a zip or tar archive, or a git URL (URL#BRANCH for a branch or tag).

    \b
    Examples:
      arena submit ./mine --author Ada
      arena submit --each submissions.zip --people class.csv --for class.toml
    """
    limits = options.pop_limits(given)
    flags = _Flags(limits=limits, **given)
    if source is None:
        _store_class_list(flags)
    elif not source:
        raise BadInput('SOURCE is empty. Give a path or a git URL, or "." for this folder.')
    elif is_class:
        _submit_class(Path(source), flags)
    elif flags.server:
        _upload(source, flags.server, flags)
    else:
        _submit_bot(source, flags)


def _store_class_list(flags: _Flags) -> None:
    if flags.people is None or any([flags.name, flags.author, flags.server, flags.submitted_at]):
        raise click.UsageError("Missing argument 'SOURCE'. Only --people needs none.")
    with options.open_home() as home:
        _, summary = store_list(home, flags.class_options(), note)
    click.echo(summary)


def _submit_class(download: Path, flags: _Flags) -> None:
    if flags.name or flags.server:
        raise BadInput(
            "--each names every bot after its entry, and stores here. Leave out --name and --server."
        )
    _refuse_note(flags)
    _refuse_terms_beside_file(flags)
    if flags.anonymous and flags.author:
        raise BadInput("an anonymous bot has no author. Leave out --author.")
    settings = flags.submit_options()
    with options.open_home() as home, Console() as console:
        arriving = submit_each(
            home, download, settings, flags.run_options, console, flags.class_options(), click.echo
        )
        passed = print_each(arriving, console)
    click.get_current_context().exit(0 if passed else 1)


def _submit_bot(source: str, flags: _Flags) -> None:
    _refuse_class_flags(flags)
    _refuse_terms_beside_file(flags)
    settings = flags.submit_options()
    with options.open_home() as home, Console() as console:
        result = submit_one(
            home, source, flags.name, settings, flags.run_options, console, flags.class_options()
        )
    passed = print_received(result) if isinstance(result, Received) else _print_one(result, settings.at)
    click.get_current_context().exit(0 if passed else 1)


def _upload(source: str, server: str, flags: _Flags) -> None:
    from arena.submissions.upload_client import upload

    _refuse_note(flags)
    _refuse_class_flags(flags)
    _refuse_terms_beside_file(flags)
    if flags.author or flags.submitted_at or flags.for_file:
        raise BadInput(
            "a server sets the author, the time and the assignment. "
            "Leave out --author, --submitted-at and --for."
        )
    token = os.environ.get("ARENA_TOKEN", "")
    checked = upload(server, token, source, name=flags.name, entry=flags.entry, limits=flags.sizes, note=note)
    if not checked.passed:
        click.echo(checked.output)
        raise CheckFailed(
            f"{checked.label} did not pass its check. Any earlier version plays on. Fix it, and try again."
        )
    if not checked.label.endswith(checked.current):
        click.echo(
            f"{checked.label} passed its check, but version {checked.current} counts as submitted later "
            "and plays on. Ask the organiser to correct its time."
        )
    elif checked.disqualified:
        raise CheckFailed(
            f"{checked.label} passed its check, but these same files are disqualified from "
            f"{'; and from '.join(checked.disqualified)}. Fix the bot, with the logs at {checked.site}me"
        )
    else:
        click.echo(f"{checked.label} passed its check and plays on the ladder: {checked.site}")


def _refuse_note(flags: _Flags) -> None:
    if flags.label is not None:
        raise BadInput("--note labels one version that is stored here. Leave it out, or --each and --server.")


def _refuse_class_flags(flags: _Flags) -> None:
    if flags.people or flags.anonymous:
        raise BadInput("--people and --anonymous are for a whole class. Add --each.")


def _refuse_terms_beside_file(flags: _Flags) -> None:
    if flags.for_file and (flags.games or options.given(flags.limits)):
        raise BadInput(f"{flags.for_file} says what a bot is checked in. Leave out --game and the limits.")


def _print_one(submitted: Submitted, at: datetime | None) -> bool:
    submission, findings, before, after, left_out, number = submitted
    click.echo(findings_text(findings, program=options.program()))
    bot_name, version = submission.name, submission.version
    if not findings.passed and before:
        click.echo(f"Version {before.version} of {bot_name} stays current.")
    elif not findings.passed:
        click.echo(f"{bot_name} is not entered.")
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
