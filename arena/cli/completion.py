"""What a shell offers for an argument. Where no name fits, it offers paths."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem

from arena.base.errors import ArenaError
from arena.games import game_names
from arena.games.openspiel import PREFIX
from arena.games.openspiel.offered import OFFERED

if TYPE_CHECKING:
    from arena.store.home import Home


def paths(ctx: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]


def games(ctx: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return _fitting([*game_names(), *(PREFIX + name for name in OFFERED)], begun)


def submitted(ctx: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    from arena.store import roster

    return _fitting(_stored(ctx, lambda home: [bot.name for bot in roster.every(home)]), begun)


def bots(ctx: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    from arena.bots.names import BUILT_IN

    return [*_fitting(BUILT_IN, begun), *submitted(ctx, parameter, begun)] or paths(ctx, parameter, begun)


def tournaments(ctx: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    from arena.store import tournaments

    names = _stored(ctx, lambda home: [stored.name for stored in tournaments.every(home)])
    return _fitting(names, begun) or paths(ctx, parameter, begun)


def _fitting(names: Iterable[str], begun: str) -> list[CompletionItem]:
    return [CompletionItem(name) for name in names if name.casefold().startswith(begun.casefold())]


def _stored(ctx: click.Context, read: Callable[["Home"], list[str]]) -> list[str]:
    from arena.store.home import Home

    with suppress(ArenaError), Home(ctx.meta.get("arena.home"), create=False) as home:
        return read(home)
    return []
