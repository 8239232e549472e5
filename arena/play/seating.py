"""From what a person asks for to a table that they are allowed to have."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.bots.bot import Bot
from arena.bots.source_store import SourceStore
from arena.build.builder import Builder
from arena.build.taking import built_in
from arena.games import Game, get_game
from arena.games.game import OPENING_MOVES
from arena.games.keys import key_from_seed
from arena.match.record import Division
from arena.model.match import Match
from arena.model.parts import Entrant
from arena.play.live import Guest, Setup
from arena.play.redeal import can_redeal
from arena.process.sandbox import choose_sandbox
from arena.publish.opponents import Opponent, Variant
from arena.publish.site import Site
from arena.store.home import Home
from arena.store.roster import has_strangers
from arena.submissions.lookup import entered

_Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class Wish(msgspec.Struct, forbid_unknown_fields=True):
    """The match that a person asks for."""

    against: list[str]
    """An opponent's key for each other seat."""
    game: str = ""
    seat: _Count | None = None
    """By default any, or in a stored match the seat that is to move."""
    match: _Count | None = None
    moves: _Count = 0
    """Play begins after this many moves of the stored match."""


class Unfit(Exception):
    """The wish cannot be met. The message is for the person."""


class AtHome(NamedTuple):
    """What an author adds to the page on their own machine."""

    bots: Callable[[], Sequence[Bot]] = list
    """Reads their bots again, so that each match has their latest edits."""
    variant: Variant | None = None
    limits: Mapping[str, int] = {}
    seed: str | None = None
    build_network: bool = False


class Seating:
    def __init__(self, home_path: Path, scratch: Path, sandbox: str, at_home: AtHome) -> None:
        """The built-in bots are kept in `scratch`, so that a visitor's match writes nothing to the home."""
        self._home_path, self._scratch, self._sandbox, self._at_home = home_path, scratch, sandbox, at_home
        self._site = Site(home_path)

    @property
    def games_at_home(self) -> list[Game]:
        """The game that the author has given as a folder, if any."""
        variant = self._at_home.variant
        return [variant.program] if variant and variant.program else []

    def on_offer(self, member: str | None, match_id: int | None) -> tuple[list[Variant], list[Opponent]]:
        """Return the games and the opponents. For a stored match, the only game is its own."""
        return self._offer(member, None if match_id is None else self._resumable(match_id), self._local())

    def _offer(
        self, member: str | None, match: Match | None, local: Sequence[tuple[Opponent, Bot]]
    ) -> tuple[list[Variant], list[Opponent]]:
        variants, opponents = self._site.on_offer(member)
        first = self._at_home.variant
        if match is not None:
            terms = match.division
            variants = [Variant("", terms.game, terms.game, [terms.seats], terms.rules)]
        elif first:
            variants = [first, *(variant for variant in variants if variant.key != first.key)]
        return variants, [*(opponent for opponent, _ in local), *opponents]

    def setup_for(self, wish: Wish, member: str | None) -> Setup:
        """Return the table that was asked for. Raises Unfit, or NotShown for a match that is not public."""
        match = None if wish.match is None else self._resumable(wish.match)
        local = self._local()
        variants, opponents = self._offer(member, match, local)
        if match is None:
            variants = [variant for variant in variants if variant.key == wish.game]
        if not variants:
            raise Unfit(f"the game {quoted(wish.game)} is not on offer. Choose one from the list.")
        variant = variants[0]
        seats = len(wish.against) + 1
        if seats not in variant.seats or (wish.seat or 0) >= seats:
            raise Unfit(f"{variant.game} has no such table or seat. Choose them from the lists.")
        by_key = {
            opponent.key: opponent for opponent in opponents if opponent.entrant.plays(variant.game, seats)
        }
        for key in wish.against:
            if key not in by_key:
                raise Unfit(f"the bot {quoted(key)} is not on offer at this table. Choose one from the list.")

        division = _division(variant, seats)
        if match is not None:
            division = msgspec.structs.replace(division, revision=match.division.revision)
        on_disk = {opponent.key: bot for opponent, bot in local}
        guests = self._guests([by_key[key] for key in wish.against], division, on_disk)
        if match is not None:
            return _resumed(match, wish, division, guests)
        seed = self._at_home.seed
        deal = secrets.token_bytes(32) if seed is None else key_from_seed(seed)
        seat = secrets.randbelow(seats) if wish.seat is None else wish.seat
        return Setup(division, seat, guests, deal)

    def _resumable(self, match_id: int) -> Match:
        match = self._site.match(match_id).match
        if not can_redeal(match.division, match.deal, match.record.moves):
            raise Unfit(f"{match.division.game} cannot deal its secrets afresh. Start a new match.")
        return match

    def _local(self) -> list[tuple[Opponent, Bot]]:
        """Return the author's own bots, as their files are now."""
        try:
            bots = self._at_home.bots()
        except BadInput as error:
            raise Unfit(str(error)) from None
        local = []
        for bot in bots:
            entrant = Entrant(0, bot.name, "", games=bot.recipe.games, seats=bot.recipe.seats)
            local.append((Opponent(f"disk:{bot.name}", "Yours", entrant, is_own=True), bot))
        return local

    def _guests(
        self, opponents: Sequence[Opponent], division: Division, local: Mapping[str, Bot]
    ) -> list[Guest]:
        stored = {}
        with Home(self._home_path, create=False) as home:
            for opponent in opponents:
                if opponent.key in local:
                    stored[opponent.key] = local[opponent.key]
                elif opponent.entrant.source_hash:
                    stored[opponent.key] = entered(home, opponent.entrant)
            sandbox = choose_sandbox(self._sandbox, strangers=has_strangers(home, stored.values()))
        guests = []
        for opponent in opponents:
            root = self._home_path if opponent.key in stored else self._scratch
            network = opponent.key in local and self._at_home.build_network
            open_builder = partial(Builder, root, sandbox, network=network)
            bot = stored.get(opponent.key) or built_in(opponent.key, SourceStore(root))
            limits = opponent.limits.get(division.game, division.limits)
            limits = msgspec.structs.replace(limits, **self._at_home.limits)
            guests.append(Guest(bot, open_builder, limits, opponent.is_own))
        return guests


def _division(variant: Variant, seats: int) -> Division:
    game = variant.program or get_game(variant.game)
    try:
        division = Division.of(game, seats, variant.rules)
    except BadInput as error:
        raise Unfit(str(error)) from None
    if OPENING_MOVES in division.rules and not division.referee:
        # Random openings only keep two bots from repeating one match.
        return msgspec.structs.replace(division, rules=division.rules | {OPENING_MOVES: 0})
    return division


def _resumed(match: Match, wish: Wish, division: Division, guests: Sequence[Guest]) -> Setup:
    """Return the table that goes on from a position of a stored match."""
    moves = match.record.moves[: wish.moves]
    state = division.load_game().start(match.deal, division.seats, division.rules)
    for move in moves:
        state.play(move)
    if state.to_move is None:
        raise Unfit("the match is over at that point. Go back a move, and play from there.")
    seat = state.to_move if wish.seat is None else wish.seat
    return Setup(division, seat, guests, match.deal, moves, is_resumed=True)
