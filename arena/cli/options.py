"""The flags that several commands share."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from arena.base.errors import BadInput, StoreError
from arena.base.text import one_line, quoted
from arena.cli import completion
from arena.games.catalogue import BUILT_IN
from arena.games.stepping import DEFAULT_LIMITS

if TYPE_CHECKING:
    from arena.practice.duel import DuelSettings
    from arena.store.home import Home
    from arena.workers.pools import RunOptions

F = TypeVar("F", bound=Callable[..., Any])

_LIMITS = {
    "start_ms": (1, "The time for a bot to start."),
    "move_ms": (1, "The time for each move."),
    "bank_ms": (0, "The time per match for moves that run over."),
    "memory_mb": (1, "The memory for each bot."),
}


class Whole(click.ParamType):  # type: ignore[type-arg]  # click 8.2 takes no subscript
    """A whole number within bounds. Unlike click's own range, it keeps them out of the help."""

    name = "n"

    def __init__(self, least: int, most: int | None = None) -> None:
        self._range = click.IntRange(least, most)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return self._range.convert(value, param, ctx)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _remember_home(ctx: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    if path is not None:
        ctx.meta["arena.home"] = path


def choice(words: Iterable[str]) -> "click.Choice[str]":
    return click.Choice(list(words), case_sensitive=False)


def number(flag: str, default: int, text: str, *, least: int = 1) -> Callable[[F], F]:
    return click.option(flag, type=Whole(least, 10**9), default=default, help=f"{text}  [default: {default}]")


def games_option(text: str) -> Callable[[F], F]:
    return click.option(
        "--game", "games", multiple=True, metavar="GAME", shell_complete=completion.games, help=text
    )


def against_option(text: str) -> Callable[[F], F]:
    return click.option("--against", multiple=True, metavar="BOT", shell_complete=completion.bots, help=text)


game_option = _together(
    click.option(
        "--game",
        required=True,
        metavar="GAME",
        help=f"Such as {BUILT_IN[0].name}.",
        shell_complete=completion.games,
    )
)
keep_luck_option = _together(
    click.option(
        "--keep-luck", is_flag=True, help="Go by the results as they are, with the luck of the cards."
    )
)
times_option = _together(
    click.option("--times", is_flag=True, help="Show how near each bot comes to its limits.")
)
home_option = _together(
    click.option(
        "--home",
        type=click.Path(path_type=Path),
        metavar="FOLDER",
        expose_value=False,
        callback=_remember_home,
        help="Where everything is stored.  [default: $ARENA_HOME, or .arena]",
    )
)
sandbox_options = _together(
    click.option(
        "--sandbox",
        type=choice(["auto", "bubblewrap", "landlock", "none"]),
        default="auto",
        help="What confines bots and builds.  [default: auto, the first that works]",
    ),
    click.option("--build-network", is_flag=True, help="Let builds use the network."),
)
workers_option = _together(
    click.option(
        "--workers",
        type=Whole(1),
        help="Worker processes.  [default: one per core, as memory allows]",
    )
)
pool_options = _together(
    workers_option,
    click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster at this address."),
)
private_option = _together(click.option("--private", is_flag=True, help="Keep it off the site."))
seats_option = _together(click.option("--seats", type=int, metavar="N", help="Bots at each table."))
forfeits_option = _together(
    click.option(
        "--max-forfeits",
        type=Whole(0),
        help="This many forfeits in a row at a table disqualify; 0: never.  [default: 5]",
    )
)
limit_options = _together(
    *(
        click.option(
            f"--{name.replace('_', '-')}",
            type=Whole(least),
            help=f"{text}  [default: {DEFAULT_LIMITS[name]}]",
        )
        for name, (least, text) in _LIMITS.items()
    )
)
terms_options = _together(
    click.option(
        "--rule", "rules", multiple=True, metavar="KEY=VALUE", help="A house rule; see `arena rules`."
    ),
    click.option("--seed", help="Makes the deals repeatable."),
    limit_options,
)


def open_home(*, create: bool = True) -> "Home":
    """Open the home that `--home` names. The flag may come before or after the command."""
    from arena.store.home import Home
    from arena.store.tidying import tidy

    home = Home(click.get_current_context().meta.get("arena.home"), create=create)
    if home.is_new:
        click.echo(f"Made a new home in {one_line(str(home.path))}.", err=True)
    try:
        # A removal that was killed, or that failed halfway, is finished by the next command.
        with home.translating():
            tidy(home)
    except StoreError as error:
        click.echo(f"Warning: {one_line(str(error))}", err=True)
    if create:
        warn_if_exposed(home.path)
    return home


def warn_if_exposed(path: Path) -> None:
    from arena.store.home import is_exposed

    if is_exposed(path):
        click.echo(
            f"Warning: other users can read the secret seeds in {one_line(str(path))}. Run chmod 700 on it. "
            "Where that has no effect, as under WSL's /mnt/c, move it into your Linux home folder.",
            err=True,
        )


def program() -> str:
    """Return the start of a command that is suggested to the user, with `--home` if that was given."""
    home = click.get_current_context().meta.get("arena.home")
    return f"arena --home {shlex.quote(str(home))}" if home else "arena"


def refer_in(home: "Home") -> Callable[[str, str], str]:
    """Return a function that names a bot in a board's hints. It imports late: most boards have no hints."""

    def refer(name: str, version: str) -> str:
        from arena.submissions.lookup import reference

        return reference(home, name, version)

    return refer


def given(flags: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None}


def pop_limits(flags: dict[str, Any]) -> dict[str, int | None]:
    """Take the flags of `limit_options` and `forfeits_option` out of a command's flags, and return them."""
    return {name: flags.pop(name) for name in list(flags) if name in (*_LIMITS, "max_forfeits")}


def read_rules(rules: Iterable[str]) -> dict[str, str]:
    found = {}
    for rule in rules:
        key, equals, value = map(str.strip, rule.partition("="))
        if not equals or not key:
            raise BadInput(f"--rule {quoted(rule)} is not KEY=VALUE. Write one such as --rule points=true.")
        found[key] = value.strip("\"'")
    return found


def duel_settings(flags: Mapping[str, Any]) -> tuple["DuelSettings", "RunOptions"]:
    """Sort the flags that `duel` and `tune` share into what is played, and where it is played."""
    from arena.practice.duel import DuelSettings
    from arena.workers.pools import RunOptions

    own = dict(flags)
    run_options = RunOptions(**{name: own.pop(name) for name in RunOptions._fields})
    rules = read_rules(own.pop("rules"))
    limits = pop_limits(own)
    return DuelSettings(rules=rules, limits=limits, **own), run_options
