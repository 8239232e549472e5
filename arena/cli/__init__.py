"""The command line. Commands only parse, call and print."""

import errno
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from arena import __version__
from arena.base.errors import ArenaError, is_disk_full
from arena.base.text import printable, quoted, suggestion
from arena.cli.options import home_option

# By heading: each command, its module, and its line in the help. A module is imported only when it runs.
COMMANDS = {
    "For anyone": {
        "run": ("run", "Play what a tournament is missing, and print its leaderboard."),
        "leaderboard": ("leaderboard", "Show ratings, and how sure they are."),
        "tournaments": ("results", "List what is stored."),
        "matches": ("watch", "Find a match."),
        "replay": ("watch", "Tell a stored match again."),
        "rules": ("author", "Show a game's rules and options."),
        "export": ("results", "Print one line of JSON per match."),
        "verify": ("audit", "Check every match of an audit file or a tournament."),
        "doctor": ("doctor", "Show the toolchains and sandboxes of this machine."),
    },
    "For a bot's author": {
        "new": ("author", "Make a working starter bot."),
        "check": ("author", "Build a bot, play short matches, and explain every fault."),
        "play": ("play", "Play one match, told move by move."),
        "duel": ("duel", "Find out whether one bot is stronger than another."),
        "review": ("review", "List the decisions that cost a bot most."),
        "tune": ("tune", "Search for a bot's best arguments."),
        "rerun": ("play", "Play a stored match's deal again, and name the first move that differs."),
        "submit": ("submit", "Enter a bot, or a new version of one."),
        "clean": ("home", "Remove builds and their caches."),
    },
    "For a teacher, after `submit --each`": {
        "bots": ("roster", "List the submitted bots."),
        "grades": ("grades", "Show a row for each person of a class."),
        "feedback": ("grades", "Write a note for each person of a class."),
        "retire": ("roster", "Take a bot out of future runs."),
    },
    "For an organiser": {
        "serve": ("web", "Serve the leaderboards and replays, and run a ladder."),
        "token": ("web", "Give and take the right to upload."),
        "report": ("web", "Write a tournament's pages as a static site."),
        "void": ("admin", "Drop matches, to be played again."),
        "close": ("audit", "End a tournament, and write its audit file."),
        "delete": ("admin", "Remove a tournament."),
        "forget": ("admin", "Remove a person, with all their bots and matches."),
        "backup": ("home", "Copy the home, safely, while it is in use."),
    },
}
_MODULES = {name: module for group in COMMANDS.values() for name, (module, _) in group.items()}
_TAKE_BOTS_ARGUMENTS = ("check", "duel", "play", "run", "tune")
_RESUME = ("run", "duel", "tune", "submit", "serve", "grades", "feedback")


class _Arena(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"unknown command {quoted(cmd_name)}. {suggestion(cmd_name, _MODULES)}")
        module = import_module(f"arena.cli.{_MODULES[cmd_name]}")
        commands = [value for value in vars(module).values() if isinstance(value, click.Command)]
        return next(command for command in commands if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(11), line) for name, (_, line) in group.items()])

    def invoke(self, ctx: click.Context) -> Any:
        if os.name == "nt":
            raise _failure("arena needs Linux or macOS. On Windows, install it inside WSL.", 2)
        # The arena's own matrices are small, and a pool of threads would only take cores from the bots.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            raise _failure(str(error), error.exit_code) from None
        except click.NoSuchOption as error:
            if ctx.invoked_subcommand in _TAKE_BOTS_ARGUMENTS and not error.possibilities:
                hint = (
                    f"If it is a bot's argument, put it in quotes with the bot: './mine {error.option_name} "
                    "…'."
                )
                raise click.UsageError(f"{error.format_message().rstrip('.')}. {hint}", error.ctx) from None
            raise
        except (KeyboardInterrupt, click.Abort):
            resumes = ctx.invoked_subcommand in _RESUME
            hint = " What was finished is stored; run the same command to go on." if resumes else ""
            click.echo(f"\nInterrupted.{hint}", err=True)
            ctx.exit(130)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            hint = "The disk is full: make room" if is_disk_full(error) else "Fix that"
            place = f"{error.filename}: " if error.filename else ""
            raise _failure(
                f"{place}{error.strerror or error}. {hint}, and run the command again.", 2
            ) from None


def _failure(message: str, exit_code: int) -> click.ClickException:
    failure = click.ClickException(printable(message))
    failure.exit_code = exit_code  # type: ignore[misc]
    return failure


@click.group(
    "arena", cls=_Arena, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="arena", message="%(prog)s %(version)s")
@home_option
def main() -> None:
    """Run tournaments between game-playing bots, and say whether the ranking is real.

    \b
    Example:
      arena run demo
    """
