"""The terms of a match, and the record that it leaves."""

from msgspec import Struct, field
from msgspec.structs import asdict

from arena.base.errors import SetupError
from arena.games import Game, Move, Rules, get_game
from arena.games.game import Scores
from arena.games.stepping import hello_message
from arena.protocol.wire import FaultKind, Limits, to_line


class Division(Struct, frozen=True):
    """A game with its rules, seats and limits."""

    name: str
    game: str
    seats: int
    rules: Rules
    limits: Limits
    revision: int

    def load_game(self) -> Game:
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
