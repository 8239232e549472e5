"""`doctor`."""

import platform
from importlib.util import find_spec

import click

from arena import __version__
from arena.base.columns import table
from arena.base.errors import SetupError
from arena.base.text import counted
from arena.cli import options
from arena.process import toolchains, tree
from arena.process.capacity import core_count
from arena.process.job import Sandbox
from arena.process.languages import BUILD_TOOLS, COMPANIONS, LANGUAGES, TOOLCHAINS
from arena.process.sandbox import KINDS, NO_SECRECY, probe
from arena.store.migrations import FORMAT


@click.command()
@options.home_option
def doctor() -> None:
    """Show the toolchains and sandboxes of this machine.

    \b
    Example:
      arena doctor
    """
    click.echo(
        f"arena {__version__} · store format {FORMAT} · Python {platform.python_version()} · "
        f"{platform.system()} {platform.release()} · {counted(core_count(), 'core')}\n"
    )
    click.echo(table([_row(name) for name in LANGUAGES], ["language", "state", "detail"]) + "\n")
    rows = [_row(name) for name in BUILD_TOOLS]
    rows += [_row(language, program) for program, (language, _) in COMPANIONS.items()]
    click.echo(table(rows, ["build tool", "state", "detail"]) + "\n")
    click.echo(table(_sandbox_rows(), ["sandbox", "state", "detail"]) + "\n")

    if platform.system() == "Darwin":
        click.echo("macOS has no sandbox. Run other people's bots in the container: see docs/container.md.")
    if tree.HAS_PROC and tree.read("/proc/self/schedstat"):
        click.echo("Clock: fair. It counts CPU time, and leaves out waiting for a core.")
    else:
        click.echo("Clock: wall time only, so a busy machine can make an honest bot time out.")
    spiel = "installed" if find_spec("pyspiel") else 'missing; in the checkout, pip install ".[openspiel]"'
    click.echo(f"OpenSpiel, for the games openspiel:NAME: {spiel}")
    dask = "installed" if find_spec("distributed") else 'missing; in the checkout, pip install ".[cluster]"'
    click.echo(f"Dask, for --cluster: {dask}")


def _row(name: str, program: str = "") -> list[str]:
    """Return the table row for a toolchain, or for one program that comes with it."""
    toolchain, language = toolchains.find_toolchain(name), TOOLCHAINS[name]
    label, problem = program or name, toolchain.problem
    is_there = program in toolchain.programs if program else toolchains.is_installed(name)
    if is_there:
        version = toolchains.version_of(name, program)
        if version:
            return [label, "installed", version[:70]]
        problem = "it does not run"
    package = COMPANIONS[program][1] if program else language.package
    way = language.elsewhere or f"on Debian: apt install {package}"
    return [label, "unusable", f"{problem}; {way}"] if problem else [label, "missing", way]


def _sandbox_rows() -> list[list[str]]:
    rows = []
    auto_has_stopped = False
    for kind in KINDS:
        try:
            sandbox = probe(kind)
        except SetupError as error:
            sandbox, auto_has_stopped = str(error), True
        if not isinstance(sandbox, Sandbox):
            rows.append([kind, "does not work", sandbox])
            continue
        details = [] if auto_has_stopped else ["auto takes this."]
        auto_has_stopped = True
        if kind == "none":
            details.append(NO_SECRECY)
        rows.append([kind, "works", " ".join(details)])
    return rows
