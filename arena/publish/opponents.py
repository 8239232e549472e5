"""What a person may play, and against whom. Playing a bot shows how it plays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.boards.results import house_rules
from arena.bots.bot import is_among
from arena.bots.names import BUILT_IN
from arena.games import Game, catalogue, openspiel
from arena.match.record import Division, loaded_games
from arena.model.parts import Entrant
from arena.model.tournament import TournamentInfo
from arena.protocol.wire import Limits
from arena.publish.cards import hides_all_cards
from arena.publish.own_bots import open_ladders
from arena.publish.visibility import public_tournaments
from arena.referees.game import ProgramGame
from arena.referees.trial import first_turn
from arena.store import recipes, roster, tournaments
from arena.store.home import Home

_RAW = "Raw: only OpenSpiel's own text, and no picture"


class Variant(NamedTuple):
    """A game with its house rules."""

    key: str
    label: str
    game: str
    seats: Sequence[int]
    rules: Mapping[str, object] = {}
    program: Game | None = None
    """The game itself, if it is a program, which cannot be found by its name."""
    group: str = "Played here"


class Opponent(NamedTuple):
    key: str
    group: str
    entrant: Entrant
    """Which bot it is, and what it plays. A built-in bot has no stored files."""
    is_own: bool = False
    """Whether the person may see its notes and errors."""
    limits: Mapping[str, Limits] = {}
    """By game, its limits where they are not the default ones."""


def installed_games() -> list[Game]:
    return catalogue.working_games([*catalogue.game_names(), *openspiel.FINISHED_NAMES, *openspiel.RAW_NAMES])


def variants(home: Home, games: Sequence[Game]) -> list[Variant]:
    """Return what a person can play: the public tournaments' games and house rules, then these games."""
    public = public_tournaments(home)
    played = tournaments.games_of(home, public)
    programs = {game.name: game for game in _listing_programs(played)}
    every = [*programs.values(), *games]
    played_names = {terms.game for terms in played}
    found, others = [], []
    for game in every:
        variant = Variant(
            key=game.name, label=game.name, game=game.name, seats=game.sizes, program=programs.get(game.name)
        )
        if game.name in played_names:
            found.append(variant)
        else:
            others.append(variant._replace(group=_RAW if game.name in openspiel.RAW_NAMES else "Other games"))
    names = {game.name for game in every}
    for tournament in public:
        for terms in _terms_of(home, tournament):
            if terms.game in names and house_rules(terms):
                variant = Variant(
                    key=variant_key(tournament, terms),
                    label=f"{terms.game}, as in {tournament.shown_as}, {terms.name}",
                    game=terms.game,
                    seats=[terms.seats],
                    rules=terms.rules,
                    program=terms.load_program(),
                )
                found.append(variant)
    return found + others


def is_for_people(terms: Division) -> bool:
    """Return whether a person can play this game. A program must list its moves, to judge by a first turn."""
    return not terms.referee or any(_listing_programs([terms]))


def _listing_programs(divisions: Sequence[Division]) -> Iterator[Game]:
    """Yield those of these divisions' games that are programs and list their legal moves."""
    for terms in divisions:
        for game in loaded_games([terms]):
            turn = first_turn(game, terms.seats, terms.rules) if isinstance(game, ProgramGame) else None
            if turn and turn["legal"]:
                yield game


def variant_key(tournament: TournamentInfo, terms: Division) -> str:
    return f"{tournament.name}/{terms.name}" if house_rules(terms) else terms.game


def opponents(home: Home, member: str | None, games: Sequence[Game]) -> list[Opponent]:
    """Return the bots that a visitor may play, or that this member may."""
    return [*_built_in(games), *(_own(home, member) if member else ()), *_entered(home)]


def opponent_key(home: Home, tournament: TournamentInfo, entrant: Entrant, game: str) -> str:
    """Return the key under which every visitor may play this entrant in this game, or ""."""
    keys = [f"{tournament.name}/{entrant.name}", "" if entrant.args else entrant.built_in]
    offered = {
        opponent.key
        for opponent in opponents(home, None, catalogue.working_games([game]))
        if is_among(game, opponent.entrant.games)
    }
    return next((key for key in keys if key in offered), "")


def _built_in(games: Sequence[Game]) -> Iterator[Opponent]:
    """Yield each built-in bot for those games in which it is more than another name for `random`."""
    cards = [game.name for game in catalogue.BUILT_IN]
    boards = [game.name for game in games if game.name.startswith(openspiel.PREFIX) and not game.has_secrets]
    for name in BUILT_IN:
        if name == "random":
            own = None
        elif name == "mcts":
            own = tuple(boards)
        else:
            own = tuple(cards)
        yield Opponent(name, "Built in", Entrant(0, name, "", games=own, built_in=name), is_own=True)


def _own(home: Home, member: str) -> Iterator[Opponent]:
    ladders = open_ladders(public_tournaments(home))
    limits = {terms.game: terms.limits for ladder in ladders for terms in _terms_of(home, ladder)}
    for bot in roster.bots_of(home, member):
        current = bot.current()
        recipe = current and recipes.of_version(home, current.source_hash)
        if current and recipe and not bot.is_retired:
            entrant = Entrant(
                id=0,
                name=bot.name,
                version=current.version,
                source_hash=current.source_hash,
                games=recipe.games,
                seats=recipe.seats,
            )
            yield Opponent(f"own:{bot.name}", "Yours", entrant, is_own=True, limits=limits)


def _entered(home: Home) -> Iterator[Opponent]:
    public = public_tournaments(home)
    if not any(tournament.allows_play for tournament in public):
        return
    guarded = _guarded_files(home, public)
    for tournament in public:
        if tournament.is_frozen or not tournament.allows_play:
            continue
        limits = {terms.game: terms.limits for terms in _terms_of(home, tournament)}
        for entrant in tournaments.entrants(home, tournament).values():
            is_plain_built_in = entrant.built_in == entrant.name and not entrant.args
            can_play = entrant.is_current and not entrant.is_forgotten
            if can_play and entrant.source_hash not in guarded and not is_plain_built_in:
                games = tuple(game for game in limits if is_among(game, entrant.games))
                key = f"{tournament.name}/{entrant.name}"
                yield Opponent(key, tournament.shown_as, entrant._replace(games=games), limits=limits)


def _guarded_files(at_freeze: Home, among: Sequence[TournamentInfo]) -> set[str]:
    """Return the hashes of the bots that no tournament may offer, also those entered after a freeze."""
    guarding = [tournament for tournament in among if tournament.is_frozen or hides_all_cards(tournament)]
    with Home(at_freeze.path, create=False) as home:
        return {
            entrant.source_hash
            for tournament in guarding
            for entrant in tournaments.entrants(home, tournament).values()
        }


def _terms_of(home: Home, tournament: TournamentInfo) -> list[Division]:
    return [division.terms for division in tournaments.divisions(home, tournament) if division.is_current]
