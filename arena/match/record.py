"""The terms of a match, and the record that it leaves."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from arena.base.errors import ArenaError, SetupError
from arena.bots.bot import Bot
from arena.games import Game, Move, Rules, get_game
from arena.games.chance import deal_matters
from arena.games.game import Scores
from arena.games.stepping import hello_message
from arena.protocol.wire import FaultKind, Limits, to_line
from arena.referees import shelf
from arena.referees.terms import Referee, key_of

if TYPE_CHECKING:
    from arena.referees.game import ProgramGame


class Division(Struct, frozen=True, omit_defaults=True):
    """A game with its rules, seats and limits."""

    name: str
    game: str
    seats: int
    rules: Rules
    limits: Limits
    revision: int
    referee: Referee | None = None
    """Only if the game is a program."""

    @classmethod
    def of(
        cls,
        game: Game,
        seats: int | None = None,
        rules: Mapping[str, object] = {},
        limits: Mapping[str, int] = {},
        name: str | None = None,
    ) -> Self:
        """Return a new division, with the game's defaults for what is not given. Raises BadInput."""
        seats = game.sizes[0] if seats is None else seats
        return cls(
            name=name or game.name,
            game=game.name,
            seats=seats,
            rules=game.rules(seats, rules),
            limits=Limits(**{**game.limits, **limits}),
            revision=game.revision,
            referee=getattr(game, "referee", None),
        )

    @property
    def deal_matters(self) -> bool:
        """Whether two deals can give different matches. If not, identical matches count once."""
        return self.referee.has_chance if self.referee else deal_matters(self.game, self.seats, self.rules)

    def as_planned(self) -> Self:
        """Return it without what a run has learnt of its referee."""
        return replace(self, referee=self.referee and replace(self.referee, has_chance=False))

    def load_program(self) -> "ProgramGame | None":
        return shelf.load(self.game, self.referee.hash) if self.referee else None

    def keep_in(self, home: Path) -> None:
        """Copy the game into the home, if it is a program that has been read from its folder."""
        if self.referee:
            shelf.keep(home, key_of(self.game, self.referee.hash))

    def wrapped(self, bot: Bot) -> Bot:
        """Return the bot as it is built and run in this game."""
        program = self.load_program()
        return program.wrapped(bot) if program else bot

    def load_game(self) -> Game:
        program = self.load_program()
        if program:
            return program
        game = get_game(self.game)
        if game.revision == self.revision:
            return game
        if self.revision in game.earlier:
            return game.earlier[self.revision]
        raise SetupError(
            f"the division {self.name} has revision {self.revision} of the rules of {self.game}, and "
            f"revision {game.revision} is installed. {game.way_to_revision(self.revision)}"
        )

    def hello(self) -> bytes:
        return to_line(hello_message(self.game, self.seats, self.rules, asdict(self.limits)))


def loaded_games(divisions: Iterable[Division]) -> list[Game]:
    """Return the present rules of these divisions' games, without those that do not load."""
    games = []
    for division in divisions:
        with suppress(ArenaError):
            games.append(division.load_program() or get_game(division.game))
    return games


class Note(Struct, frozen=True):
    move: int
    seat: int
    text: str


class Metrics(Struct, frozen=True, array_like=True):
    move: int
    seat: int
    values: dict[str, int | float]


class Fault(Struct, frozen=True):
    move: int
    """The index of the move that the seat failed to make."""
    seat: int
    kind: FaultKind
    message: str
    starting: bool = False
    """Whether the process failed to start, before any move."""
    sent: str = ""
    received: str = ""
    log: str = ""
    hint: str = ""


class Record(Struct):
    """All that is needed to replay a match, apart from its deal."""

    moves: list[Move] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    asked: int = 0
    notes: list[Note] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    banks: list[tuple[int, int]] = field(default_factory=list)
    """For each move that ran over: its index, and the milliseconds then left in its seat's bank."""
    logs: dict[int, str] = field(default_factory=dict)
    """Each seat's standard error, by seat."""
    metrics: list[Metrics] = field(default_factory=list)
    scores: Scores | None = None
    """By seat, if the game gives any."""
    reason: str | None = None
    """Why the match ended, if the game says."""
    seconds: dict[int, list[float]] = field(default_factory=dict)
    """By seat, the time that was charged for each of its bot's turns."""
