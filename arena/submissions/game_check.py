"""Testing a game that is a program: does it follow the protocol, and does a match repeat?"""

from collections.abc import Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from arena.base.columns import table
from arena.base.errors import BadInput, RefereeFailed
from arena.base.text import counted, listed, one_line
from arena.boards.story import explain_fault
from arena.bots.bot import Bot, numbered
from arena.build.builder import Builder
from arena.build.taking import built_in
from arena.games.keys import derive, key_from_seed
from arena.games.stepping import SteppedMatch
from arena.match.leg import job_in, seated
from arena.match.record import Division, Fault, Record
from arena.match.referee import Forfeit, Player, RandomPlayer, play_match
from arena.match.retell import WrongRecord, not_repeated, play_again
from arena.model.tournament import CHECK
from arena.process.program import Stage
from arena.referees import trial
from arena.referees.finding import sparring_partners
from arena.referees.game import ProgramGame
from arena.referees.match import RefereedMatch
from arena.referees.moves import Unlisted, as_move
from arena.store.exhibitions import ExhibitionMatch, store_exhibition
from arena.store.home import Home

_ODD_MOVES: list[object] = [None, -7, 1.5, "", "x" * 5000, [], [[None]], {}, {"": {}}]
_MATCHES = 6
_SECONDS = 3
"""No further match is begun at a table after this long."""


class TableTried(NamedTuple):
    division: Division
    bots: Sequence[Bot]
    played: list[ExhibitionMatch]
    steps: list[int]
    seed_matters: bool


class GameFindings(NamedTuple):
    game: ProgramGame
    tables: list[TableTried]
    stored_as: str
    failure_at_odd_moves: str

    @property
    def faults(self) -> list[tuple[str, Fault]]:
        """The first fault of each of the game's own bots that has one, with the bot's name."""
        found: dict[str, tuple[str, Fault]] = {}
        for tried in self.tables:
            for match in tried.played:
                for fault in match.record.faults:
                    bot = match.bots[fault.seat]
                    found.setdefault(bot.version, (bot.name, fault))
        return list(found.values())


def check_program_game(
    home: Home,
    builder: Builder,
    game: ProgramGame,
    *,
    seats: int | None,
    rules: Mapping[str, object],
    limits: Mapping[str, int],
    seed: str,
) -> GameFindings:
    """Play the game at each of its sizes, and store the matches.

    Raises GameFailed for a fault of its referee.
    """
    sizes = game.sizes if seats is None else [seats]
    divisions = [Division.of(game, size, rules, limits, f"{game.name}-{size}") for size in sizes]
    divisions[0].keep_in(home.path)
    partners = list(sparring_partners(game, home.sources))
    tables: list[TableTried] = []
    for division in divisions:
        fitting = [bot for bot in partners if bot.plays(division.game, division.seats)]
        fitting = fitting or [built_in("random", home.sources)]
        bots = numbered([fitting[seat % len(fitting)] for seat in range(division.seats)])
        try:
            tables.append(_try_table(builder, game, division, bots, key_from_seed(seed), is_first=not tables))
        except Unlisted:
            raise BadInput(
                f"{game.name} does not list its moves, so only a bot can play it. Put one into its folder "
                "bots/."
            ) from None
    played = [match for tried in tables for match in tried.played]
    stored_as, _ = store_exhibition(home, CHECK + game.name, played, builder.sandbox.kind)
    return GameFindings(game, tables, stored_as, _failure_at_odd_moves(game, divisions[0], played[0].deal))


def _try_table(
    builder: Builder,
    game: ProgramGame,
    division: Division,
    bots: Sequence[Bot],
    seed: bytes,
    *,
    is_first: bool,
) -> TableTried:
    jobs = [job_in(builder, bot, division) for bot in bots if not bot.built_in]
    played, steps, seed_matters = [], [], False
    deadline = monotonic() + _SECONDS
    with Stage(builder.sandbox) as stage, seated(jobs, division, stage) as running:
        players: list[Player] = list(running) if running else [RandomPlayer() for _ in bots]
        for number in range(_MATCHES):
            deal = derive(seed, f"check/{division.name}/{number}")
            order = [(seat - number) % division.seats for seat in range(division.seats)]
            record = play_match(game, division, deal, [players[index] for index in order])
            played.append(ExhibitionMatch(division, deal, [bots[index] for index in order], record))
            lines = _lines_of(division, deal, record)
            steps.append(len(lines) - 1)
            trial.require_repeatable(game, lines, later=is_first and number == 0)
            seed_matters = seed_matters or trial.seed_matters(game, lines)
            if monotonic() > deadline:
                break
        # Bots crash in every contest, so a referee must go on without them.
        for staying in (players[:1], []):
            quitters = [_Awkward([]) for _ in range(division.seats - len(staying))]
            play_match(game, division, deal, [*staying, *quitters])
    return TableTried(division, bots, played, steps, seed_matters)


def _failure_at_odd_moves(game: ProgramGame, division: Division, deal: bytes) -> str:
    """Return how the referee fails at a move of a kind that it does not expect, or ""."""
    try:
        for value in _ODD_MOVES:
            play_match(game, division, deal, [_Awkward([value]) for _ in range(division.seats)])
    except RefereeFailed as error:
        return str(error)
    return ""


def _lines_of(division: Division, deal: bytes, record: Record) -> list[bytes]:
    try:
        match = play_again(division, deal, record)
    except WrongRecord as error:
        raise not_repeated(division, "a match", error) from None
    assert isinstance(match, RefereedMatch)
    return match.dialogue.sent


class _Awkward:
    """Sends these values where the moves are not listed, and then forfeits."""

    def __init__(self, values: list[object]) -> None:
        self._values = values

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self._seat = seat

    def choose(self, match: SteppedMatch) -> str:
        if not self._values:
            raise Forfeit(Fault(len(match.moves), self._seat, "crash", ""))
        value = self._values.pop()
        return match.legal[0] if match.legal else as_move(value)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass


def game_findings_text(findings: GameFindings) -> str:
    game = findings.game
    rows = [
        [
            tried.division.seats,
            "random moves" if tried.bots[0].built_in else listed(bot.name for bot in tried.bots),
            len(tried.played),
            f"{min(tried.steps):,} to {max(tried.steps):,}",
            "matters" if tried.seed_matters else "makes no difference",
        ]
        for tried in findings.tables
    ]
    verdict = f"FAILED, by {counted(len(findings.faults), 'bot')} of its own" if findings.faults else "passed"
    lines = [
        f"The game {game.name}, hash {game.referee.hash}: {verdict}",
        table(
            rows, ["seats", "played by", "matches", "steps", "the seed"], right=["seats", "matches", "steps"]
        ),
        "The same seed and moves give the same match, watched or not. It goes on when bots forfeit.",
    ]
    if not all(tried.seed_matters for tried in findings.tables):
        lines.append("Where the seed makes no difference, identical matches count once.")
    if findings.failure_at_odd_moves:
        lines.append(
            "Warning: any bot can stop a run or a ladder of this game, with a move of the wrong kind:"
        )
        lines.append(findings.failure_at_odd_moves)
    for name, fault in findings.faults:
        first, *rest = explain_fault(fault)
        lines += [one_line(f"{name} forfeited, {first}"), *rest]
    return "\n".join(lines)
