"""`submit`, `bots` and `retire`."""

import json
import os
from pathlib import Path

import click

from arena.cli import options
from arena.cli.console import Console, note
from arena.errors import BadInput, CheckFailed
from arena.match.record import Division
from arena.report.columns import table
from arena.report.findings import findings_text, problem_lines
from arena.roster.files import SizeLimits
from arena.roster.sources import take_source
from arena.store import roster
from arena.store.home import Home
from arena.text import counted, listed, one_line, printable
from arena.tournament.check import trial_divisions
from arena.tournament.file import read_limits
from arena.tournament.submission import accept, examine, hand_ins, submit_each
from arena.tournament.workers import Where, open_workshop


@click.command()
@click.argument("source")
@click.option("--name", help="[default: its bot.toml's, or else the file's or folder's]")
@click.option("--author", help="[default: its bot.toml's]")
@click.option("--each", is_flag=True, help="SOURCE is a folder of hand-ins, and each entry is a bot.")
@click.option(
    "--server", metavar="URL", help="Upload it to this `arena serve`, with the token in ARENA_TOKEN."
)
@click.option("--game", "games", multiple=True, metavar="GAME", help="Check it in this game only.")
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
        if author:
            raise BadInput("on a server, the author is the token's. Leave out --author.")
        _upload(server, source, name, sizes)
        return
    divisions, where = trial_divisions(games, limits=read_limits(limits)), Where(sandbox, build_network)
    with options.open_home() as home:
        if each:
            passed = _submit_each(home, Path(source), author, sizes, divisions, where)
        else:
            passed = _submit_one(home, source, name, author, sizes, divisions, where)
    click.get_current_context().exit(0 if passed else 1)


def _upload(server: str, source: str, name: str | None, sizes: SizeLimits) -> None:
    from arena.web.client import upload

    checked = upload(server, os.environ.get("ARENA_TOKEN", ""), source, name=name, limits=sizes, note=note)
    if not checked.passed:
        click.echo(checked.output)
        raise CheckFailed(
            f"{checked.label} did not pass its check, and does not play. Mend it, and submit it again."
        )
    click.echo(f"{checked.label} passed its check and plays on the ladder: {checked.site}")


def _submit_one(
    home: Home,
    source: str,
    name: str | None,
    author: str | None,
    sizes: SizeLimits,
    divisions: list[Division],
    where: Where,
) -> bool:
    bot = take_source(source, home.shelf, sizes)
    workshop = open_workshop(home, where, Console(), strangers=False)
    submission = accept(home, bot, name=name, author=author, is_strangers=False)
    before = roster.get(home, submission.name).current()
    findings = examine(home, workshop, submission, divisions)
    click.echo(findings_text(findings, program=options.program()))
    bot_name, version = submission.name, submission.version
    if not findings.passed:
        click.echo(
            f"Version {before.version} of {bot_name} stays current."
            if before
            else f"{bot_name} is not entered."
        )
    elif before is None:
        click.echo(f"Submitted {bot_name}, version {version}.")
    elif before.version == version:
        click.echo(f"{bot_name} is unchanged: version {version} stays current.")
    else:
        click.echo(f"Added a new version of {bot_name}: {version} replaces {before.version}.")
    return findings.passed


def _submit_each(
    home: Home, folder: Path, author: str | None, sizes: SizeLimits, divisions: list[Division], where: Where
) -> bool:
    entries, failed = hand_ins(home, folder), []
    workshop = open_workshop(home, where, Console(), strangers=True)
    for entry, outcome in submit_each(home, workshop, entries, divisions, author=author, sizes=sizes):
        label = one_line(entry.name)
        if isinstance(outcome, str):
            click.echo(f"{label}: FAILED\n    {printable(outcome)}")
        elif outcome.passed:
            click.echo(f"{label}: submitted as {outcome.name}, version {outcome.version}")
            continue
        else:
            lines = "\n".join(problem_lines(outcome, program=options.program())).split("\n")
            more = [f"… `{options.program()} check {outcome.name}@{outcome.version}` shows all"] * (
                len(lines) > 20
            )
            click.echo("\n    ".join([f"{label}: FAILED", *lines[:20], *more]))
        failed.append(label)
    passed_over = f" Passed over: {listed(failed)}." if failed else ""
    click.echo(f"Submitted {len(entries) - len(failed)} of {counted(len(entries), 'hand-in')}.{passed_over}")
    return not failed


@click.command()
@click.option("--format", "form", type=options.choice(["table", "json"]), default="table")
@click.option(
    "--all", "everyone", is_flag=True, help="Also the retired, and those that never passed their check."
)
@options.home_option
def bots(form: str, everyone: bool) -> None:
    """List the submitted bots.

    \b
    Example:
      arena bots --format json
    """
    with options.open_home(create=False) as home:
        listings = roster.every(home)
    found = []
    for listing in listings:
        current = listing.current()
        status = "retired" if listing.is_retired else "ok" if current else listing.submissions[-1].status
        if everyone or status == "ok":
            version = current.version if current else None
            names = {"name": listing.name, "author": listing.author}
            found.append({**names, "version": version, "versions": listing.versions, "status": status})
    if form == "json":
        click.echo(json.dumps(found, indent=2))
        return
    if found:
        rows = [
            [b["name"], b["author"], b["version"] or "–", len(b["versions"] or ()), b["status"]]
            for b in found
        ]
        click.echo(table(rows, ["name", "author", "version", "versions", "status"], right=["versions"]))
    if len(found) < len(listings):
        note(f"{len(listings) - len(found)} more, retired or failed, are shown with --all.")
    elif not found:
        note("No bot is submitted yet. Enter one with `arena submit`.")


@click.command()
@click.argument("name")
@options.home_option
def retire(name: str) -> None:
    """Take a bot out of future runs. Its matches stay stored, and submitting it again brings it back.

    \b
    Example:
      arena retire mine
    """
    with options.open_home(create=False) as home:
        click.echo(f"Retired {roster.retire(home, name).name}. The next run leaves it out.")
