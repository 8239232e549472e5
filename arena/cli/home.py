"""`backup` and `clean`."""

from pathlib import Path

import click

from arena.admin.backup import back_up
from arena.base.errors import CheckFailed
from arena.base.text import counted, one_line, some_of
from arena.build import cleaning
from arena.cli import options


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@options.home_option
def backup(folder: Path) -> None:
    """Copy the home as of one moment into FOLDER, which then works as --home.

    It is safe while a run or a ladder plays. An earlier backup in FOLDER is brought up to date.

    \b
    Example:
      arena backup backups/monday
    """
    folder = folder.expanduser()
    with options.open_home(create=False) as home:
        matches, versions, lost = back_up(home, folder)
    contents = f"{counted(matches, 'match')} and {counted(versions, 'version')} of bots"
    click.echo(f"Backed up {contents} to {one_line(str(folder))}. It holds secret seeds, so keep it private.")
    options.warn_if_exposed(folder)
    if lost:
        raise CheckFailed(
            f"the files of a version of {some_of(lost)} are damaged in the home, and are not in the backup. "
            "Submit them again."
        )


@click.command()
@options.home_option
def clean() -> None:
    """Remove builds and their caches. They are made again when they are needed.

    \b
    Example:
      arena clean
    """
    with options.open_home(create=False) as home:
        click.echo(f"Freed {cleaning.clean(home.path) / 1e6:,.1f} MB of builds and caches.")
