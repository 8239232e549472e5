"""`doctor`."""

import platform
from importlib.util import find_spec

import click

from arena import __version__
from arena.cli import options
from arena.process import toolchains, tree
from arena.process.cores import core_count
from arena.process.launcher import Sandbox
from arena.process.sandbox import KINDS, NO_SECRECY, choose_sandbox, probe
from arena.report.columns import table
from arena.store.schema import MIGRATIONS
from arena.text import counted


@click.command()
@options.home_option
def doctor() -> None:
    """Show the toolchains and sandboxes of this machine.

    \b
    Example:
      arena doctor
    """
    click.echo(
        f"arena {__version__} · store format {len(MIGRATIONS)} · Python {platform.python_version()} · "
        f"{platform.system()} {platform.release()} · {counted(core_count(), 'core')}\n"
    )
    rows = []
    for name, language in toolchains.LANGUAGES.items():
        if toolchains.is_installed(name):
            rows.append([name, "installed", toolchains.version_of(name)[:70]])
        else:
            rows.append([name, "missing", f"on Debian: apt install {language.package}"])
    click.echo(table(rows, ["language", "state", "detail"]) + "\n")

    rows = []
    for kind in KINDS:
        found = probe(kind)
        if isinstance(found, Sandbox):
            details = ["auto takes this."] if found == choose_sandbox() else []
            if kind == "none":
                details.append(NO_SECRECY)
            rows.append([kind, "works", " ".join(details)])
        else:
            rows.append([kind, "does not work", found])
    click.echo(table(rows, ["sandbox", "state", "detail"]) + "\n")

    if tree.HAS_PROC and tree.read("/proc/self/schedstat"):
        click.echo("Clock: fair. It counts CPU time, and leaves out waiting for a core.")
    else:
        click.echo("Clock: wall time only, so a busy machine can make an honest bot time out.")
    dask = "installed" if find_spec("distributed") else 'missing; in the checkout, pip install ".[cluster]"'
    click.echo(f"Dask, for --cluster: {dask}")
