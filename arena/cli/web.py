"""`serve`, `report` and `token`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from arena.base.text import counted, one_line
from arena.bots.files import SizeLimits
from arena.cli import completion, options
from arena.cli.asking import confirm_at_terminal, yes_option
from arena.cli.console import note
from arena.store import tokens


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=options.Whole(0, 65535), default=8000, show_default=True, help="0: any free one."
)
@click.option(
    "--ladder",
    "file",
    metavar="FILE",
    help="Take uploads, and keep this tournament played.",
    shell_complete=completion.paths,
)
@options.number("--max-bots", 1, "Bots per author.")
@options.number("--upload-every", 60, "Seconds between an author's uploads.", least=0)
@options.number("--max-upload-mb", 10, "The size of an upload.")
@options.number("--max-mb", SizeLimits.megabytes, "Its size once unpacked.")
@options.number("--max-files", SizeLimits.files, "Its number of files.")
@click.option("--no-play", is_flag=True, help="Do not let visitors play against bots.")
@options.workers_option
@options.sandbox_options
@options.home_option
def serve(
    host: str,
    port: int,
    file: str | None,
    max_bots: int,
    upload_every: int,
    max_upload_mb: int,
    max_mb: int,
    max_files: int,
    no_play: bool,
    workers: int | None,
    sandbox: str,
    build_network: bool,
) -> None:
    """Serve the leaderboards and replays, and let visitors play. Only --ladder takes uploads.

    On a ladder, the file's bots play with every submitted one, and each upload that passes its check plays
    by itself. An upload's build never gets the network, even with --build-network.

    \b
    Examples:
      arena serve
      arena serve --ladder club.toml
    """
    from arena.ladder.service import Ladder
    from arena.ladder.uploads import Allowance, Uploads
    from arena.play.lobby import open_lobby
    from arena.web import server
    from arena.web.app import make_app
    from arena.workers.pools import RunOptions

    with options.open_home(create=False) as home:
        home_path = home.path
    hint = "That is the limit once it is unpacked. Leave out what the bot does not need, such as builds."
    allowance = Allowance(max_bots, upload_every, max_upload_mb, SizeLimits(max_mb, max_files, hint))
    run_options = RunOptions(sandbox, build_network, workers)
    ladder = None if file is None else Ladder(home_path, file, run_options, note)
    with (
        server.listen(host, port) as listener,
        ladder.running() if ladder else nullcontext(),
        nullcontext() if no_play else open_lobby(home_path, sandbox, note) as lobby,
    ):
        app = make_app(home_path, Uploads(ladder, allowance) if ladder else None, note, lobby)
        what = f"the ladder {ladder.settings.plan.name}" if ladder else f"{home_path}, read-only,"
        note(f"Serving {what} at {server.address_of(listener)} until Ctrl-C.")
        server.serve_forever(app, listener)


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@click.argument("folder", type=click.Path(path_type=Path))
@options.number("--replays", 200, "The most matches that get a replay.", least=0)
@options.home_option
def report(tournament: str, folder: Path, replays: int) -> None:
    """Write a tournament's pages as a static site, which works from the folder or on any static host.

    \b
    Example:
      arena report demo site
    """
    from arena.web.folder import write_report

    with options.open_home(create=False) as home:
        written = write_report(home.path, tournament, folder.expanduser(), replays)
    click.echo(
        f"Wrote {one_line(str(folder / 'index.html'))}, with {counted(len(written.matches), 'replay')}."
    )
    if replays and written.snapshot.hides_cards:
        click.echo("Its replays stay hidden until it is closed, since every challenger gets the same cards.")


@click.group()
@options.home_option
def token() -> None:
    """Give and take the right to upload to a ladder.

    \b
    Example:
      arena token add Ada
    """


@token.command("add")
@click.argument("author", metavar="AUTHOR|FILE")
@click.option(
    "--each",
    "is_list",
    is_flag=True,
    help="FILE is a class list: print a CSV, with a token per person or team.",
)
@click.option(
    "--named",
    is_flag=True,
    help="With --each: show each bot's author, where a class is anonymous by default.",
)
@yes_option
@options.home_option
def add_token(author: str, is_list: bool, named: bool, yes: bool) -> None:
    """Make a token for an author, and print it. It cannot be shown again.

    \b
    Examples:
      arena token add Ada
      arena token add --each class.csv > tokens.csv
    """
    if is_list:
        _add_each(Path(author), named, yes)
        return
    from arena.classroom import uploads

    with options.open_home() as home:
        click.echo(uploads.add_token(home, author))
    note(f"Give this to {one_line(author)}, for the upload form or ARENA_TOKEN. Only its hash is stored.")


def _add_each(file: Path, named: bool, yes: bool) -> None:
    from arena.base.columns import as_csv
    from arena.classroom.receiving import ClassOptions, store_list
    from arena.classroom.uploads import TOKEN_HEADERS, add_tokens

    given = ClassOptions(None, file, False if named else None, partial(confirm_at_terminal, yes), yes)
    with options.open_home() as home:
        assignment, _ = store_list(home, given, note)
        rows = add_tokens(home, assignment)
    click.echo(as_csv(rows, TOKEN_HEADERS).encode())
    note(f"Made {counted(len(rows), 'token')}. Keep this output: only their hashes are stored.")


@token.command("list")
@options.home_option
def list_tokens() -> None:
    """List who has a token.

    \b
    Example:
      arena token list
    """
    from arena.base.columns import table

    with options.open_home(create=False) as home:
        known = tokens.every(home)
    if not known:
        note(f"There is no token yet. Make one with `{options.program()} token add AUTHOR`.")
        return
    rows = []
    for issued in known:
        status = f"revoked {issued.revoked_at[:10]}" if issued.revoked_at else "valid"
        rows.append([issued.id, issued.author, issued.created_at[:10], status])
    click.echo(table(rows, ["number", "author", "made", "status"]))


@token.command("revoke")
@click.argument("which", metavar="AUTHOR|NUMBER|TOKEN")
@options.home_option
def revoke_token(which: str) -> None:
    """Revoke all of an author's tokens, or just one. The author's bots play on.

    \b
    Example:
      arena token revoke Ada
    """
    with options.open_home(create=False) as home:
        revoked = tokens.revoke(home, which)
    if revoked:
        click.echo(f"Revoked {counted(len(revoked), 'token')} of {one_line(revoked[0].author)}.")
    else:
        click.echo("That was revoked already.")
