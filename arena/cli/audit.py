"""`close` and `verify`."""

import os
from hashlib import file_digest
from pathlib import Path

import click

from arena.audit import closing
from arena.audit.verify import verify_file, verify_stored
from arena.base.errors import BadInput
from arena.base.text import counted, one_line, quoted
from arena.boards.rated import tournament_boards
from arena.boards.rendering import render, void_text
from arena.cli import completion, options
from arena.cli.console import note
from arena.process.sandbox import choose_sandbox
from arena.publish.visibility import why_hidden
from arena.referees import shelf
from arena.referees.finding import find_games
from arena.store import tournaments
from arena.store.home import home_path


@click.command()
@click.argument("tournament", shell_complete=completion.tournaments)
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="FILE", help="The audit file.")
@click.option("--force", is_flag=True, help="Close it although matches are missing.")
@options.home_option
def close(tournament: str, out: Path, force: bool) -> None:
    """End a tournament for good, write its audit file, and print the file's SHA-256.

    \b
    Example:
      arena close spring --out spring.audit.jsonl
    """
    with options.open_home(create=False) as home:
        found = tournaments.get(home, tournament)
        digest = closing.close(home, found, out, force=force)
        hidden = why_hidden(home, tournaments.by_id(home, found.id))
    note(
        f"{found.name} is closed. Publish the file and this SHA-256; anyone can check it with `arena verify`."
    )
    if hidden:
        note(f"It is not on the site, since {hidden}.")
    click.echo(f"{digest}  {one_line(str(out))}")


@click.command()
@click.argument("source", metavar="TOURNAMENT|FILE", shell_complete=completion.tournaments)
@options.games_option("The folder of a game that is a program. Its hash must be the audit's.")
@options.sandbox_options
@options.home_option
def verify(source: str, games: tuple[str, ...], sandbox: str, build_network: bool) -> None:
    """Check every match of an audit file or a stored tournament. The exit code is 1 if one is wrong.

    \b
    Example:
      arena verify spring.audit.jsonl
    """
    lines, given = [], find_games(games)
    # A game that is not given may be in the home.
    place = home_path(click.get_current_context().meta.get("arena.home"))
    shelf.look_in(place)
    if sandbox != "auto" or build_network:
        shelf.build_with(place, choose_sandbox(sandbox), network=build_network)
    if os.path.isfile(source):
        verified = verify_file(Path(source), given)
        with open(source, "rb") as file:
            lines.append(f"SHA-256 of the file: {file_digest(file, 'sha256').hexdigest()}")
    else:
        with options.open_home(create=False) as home:
            if not tournaments.find(home, source) and ("/" in source or "." in source):
                raise BadInput(f"there is no file or tournament {quoted(source)}. Check the path.")
            verified = verify_stored(home, tournaments.get(home, source), given)
    lines.append(f"Seed commitment: {verified.commitment}")
    referees = {division.terms.referee: division.terms.game for division in verified.divisions}
    lines += [one_line(f"Hash of {name}: {referee.hash}") for referee, name in referees.items() if referee]
    lines.append(
        f"{one_line(verified.name)}: {counted(verified.played, 'match')} verified "
        "against the seed and the rules."
    )
    tables = [table for division in verified.divisions for table in division.tables]
    nameless = sum(table.played for table in tables if verified.has_forgotten(table))
    if nameless:
        lines.append(
            f"Of those, {nameless:,} have a forgotten entrant, and their deals may not follow from the seed."
        )
    if verified.missing:
        lines.append(f"It is incomplete: it wanted {counted(verified.missing, 'more match')}.")
    lines += [one_line(void_text(void)) for void in verified.voids]
    boards = render(
        tournament_boards(verified),
        title=verified.title,
        standings=verified.standings,
        program=options.program(),
        refer=_with_version,
    )
    click.echo("\n".join([*lines, "", boards]))


def _with_version(name: str, version: str) -> str:
    return f"{name}@{version[:7]}"
