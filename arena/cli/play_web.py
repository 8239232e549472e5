"""`play --web`."""

import os
import sys
from collections.abc import Mapping, Sequence

import click

from arena.base.errors import BadInput
from arena.bots.bot import Bot, numbered
from arena.bots.names import HUMAN, name_key
from arena.cli import options
from arena.cli.console import Console, note
from arena.games.catalogue import installed_name
from arena.match.record import Division
from arena.play.lobby import open_lobby
from arena.play.seating import AtHome
from arena.practice.exhibition import find_player
from arena.publish.opponents import Variant
from arena.referees.finding import find_game, is_game
from arena.store.home import Home
from arena.store.roster import has_strangers
from arena.tournament.file import read_limits
from arena.web import server
from arena.web.app import make_app
from arena.workers.pools import RunOptions, open_builder


def play_in_browser(
    words: Sequence[str],
    seats: int | None,
    rules: Mapping[str, object],
    limits: Mapping[str, int | None],
    seed: str | None,
    run_options: RunOptions,
) -> None:
    """Serve the page for playing on loopback. `words` are the bots, with or without a game before them."""
    has_game = _is_game(words)
    players = words[1:] if has_game else words
    given = [player for player in players if name_key(player) != HUMAN]
    if rules and not has_game:
        raise BadInput("--rule needs a game. Name it before the bots.")
    variant = None
    if has_game:
        game = find_game(words[0])
        seats = seats or min((size for size in game.sizes if size > len(given)), default=len(given) + 1)
        division = Division.of(game, seats, rules)
        label = f"{game.name}, with your rules" if rules else game.name
        variant = Variant(game.name, label, game.name, game.sizes, rules, game if division.referee else None)
    elif seats is not None:
        raise BadInput("--seats needs a game. Name it before the bots, or choose the seats on the page.")
    read_limits(limits)

    def read_bots() -> list[Bot]:
        with Home(home_path) as home:
            return numbered([find_player(home, bot) for bot in given])

    with options.open_home() as home:
        home_path = home.path
        if has_game:
            division.keep_in(home_path)
        open_builder(home, run_options, Console(), strangers=has_strangers(home, read_bots()))
    at_home = AtHome(read_bots, variant, options.given(limits), seed, run_options.build_network)
    with (
        server.listen("127.0.0.1", 0) as listener,
        open_lobby(home_path, run_options.sandbox, note, at_home) as lobby,
    ):
        address = f"{server.address_of(listener)}play?seats={seats or 2}"
        note(f"Play at {address} until Ctrl-C. Each new match reads your bot's files again.")
        if sys.stderr.isatty():
            click.launch(address)
        server.serve_forever(make_app(home_path, None, note, lobby), listener)


def _is_game(words: Sequence[str]) -> bool:
    """Return whether the first word is a game. Raises BadInput if it is neither a game nor a bot."""
    try:
        return is_game(words[0]) or bool(installed_name(words[0]))
    except BadInput as not_a_game:
        try:
            with options.open_home() as home:
                find_player(home, words[0])
        except BadInput as not_a_bot:
            may_be_game = len(words) > 1 and "/" not in words[0] and not os.path.exists(words[0])
            raise (not_a_game if may_be_game else not_a_bot) from None
    return False
