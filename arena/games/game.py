"""The vocabulary that every game shares."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Protocol, TypeAlias

from arena.base.errors import BadInput
from arena.base.text import as_key, listed, quoted, suggestion
from arena.games.evaluator import Evaluator
from arena.games.picture import Picture

Move: TypeAlias = str
Event: TypeAlias = dict[str, Any]
View: TypeAlias = dict[str, Any]
Message: TypeAlias = dict[str, Any]
Rules: TypeAlias = dict[str, bool | int | float | str]
Scores: TypeAlias = list[int | float | None]

LARGEST_SCORE = 10**15
REASON_LIMIT = 200

MOVE_LIMIT = 10_000
"""Where the card games end a match by their own rules."""

OPENING_MOVES = "opening_moves"
"""The rule that every game without chance has."""

_EARLIER_VERSION = "Install the version that it was played with, or start a new tournament with --name."
_MOST = 999_999_999

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class State(Protocol):
    """One match in progress. The same deal and moves always give the same state.

    It may also have `scores()`, a number or None for each seat, and `reason()`, which says why it has ended.
    """

    @property
    def to_move(self) -> int | None:
        """The seat whose move it is, or None once the match is over."""

    @property
    def opening(self) -> Sequence[Event]:
        """What happened before the first move, with every card shown."""

    def legal_moves(self) -> Sequence[Move]:
        """Each distinct move once. Empty only when the match is over."""

    def play(self, move: Move) -> Sequence[Event]:
        """Make a legal move and return its events, with every card shown. Any other raises ValueError."""

    def view(self, seat: int) -> View:
        """What this seat can see now, as JSON values."""

    def places(self) -> Sequence[int]:
        """By seat, as the match stands. Seats that tie share the better place: 1, 2, 2, 4."""


@dataclass(frozen=True, kw_only=True)
class Seen:
    """All that one seat knows of a match, at a moment when the move is its own."""

    seats: int
    rules: Rules
    seat: int
    view: View
    events: Sequence[Event]
    """From the start of the match, as this seat was shown them."""


@dataclass(frozen=True, kw_only=True)
class Scene:
    """One moment of a replay, with every card shown."""

    rules: Rules
    views: Sequence[View]
    """By seat."""
    events: Sequence[Event]
    """From the start of the match up to this moment."""
    latest: Sequence[Event]
    """The last of `events`: those since the scene before."""
    ends_round: bool = False
    """Whether the same move went on to a `deal`. No view shows such a moment, so `views` precede `latest`."""


@dataclass(frozen=True, kw_only=True)
class Played:
    """A match that is over, with every card shown. Lists go by seat."""

    names: Sequence[str]
    seats: int
    rules: Rules
    deal: bytes
    moves: Sequence[Move]
    events: Sequence[Event]
    places: Sequence[int]
    scores: Scores | None
    reason: str | None
    faults: Mapping[int, str]
    """The kind of fault of each seat that forfeited."""
    tournament: str
    date: str
    """The day in UTC on which it was played, such as "2026-03-01"."""


Sampler: TypeAlias = Callable[[Seen], Callable[[Random], State]]


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """A game as numbers, for training. Trained policies rest on it, so it may never change."""

    moves: tuple[Move, ...]
    """Every move under any rules. An action is an index into them."""
    vector: Callable[[Seen], list[float]]
    """Numbers from 0 to 1. How many depends only on the seats and the rules."""


@dataclass(frozen=True)
class Option:
    """A house rule. Its values have the type of its default."""

    name: str
    default: bool | int | float | str
    meaning: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    """Unless it is given, whole numbers start at 1 and fractions at 0, or at the default if that is lower."""
    maximum: float = _MOST

    def read(self, value: object) -> bool | int | float | str:
        """Return a value as a file or a flag gives it. Raises BadInput unless the option can have it."""
        text = str(value).strip().casefold()
        if isinstance(self.default, bool):
            if text in _TRUTH:
                return _TRUTH[text]
            wanted = "true or false"
        elif isinstance(self.default, int | float):
            is_whole = isinstance(self.default, int)
            least = min(self.default, int(is_whole)) if self.minimum is None else self.minimum
            form = r"-?[0-9]{1,10}" if is_whole else r"-?([0-9]{1,10}\.?[0-9]*|\.[0-9]+)(e-?[0-9]{1,2})?"
            if re.fullmatch(form, text) and least <= float(text) <= self.maximum:
                return int(text) if is_whole else float(text)
            wanted = f"a {'whole ' if is_whole else ''}number from {least} to {self.maximum}"
        elif not self.choices:
            return str(value)
        else:
            for choice in self.choices:
                if choice.casefold() == text:
                    return choice
            wanted = listed(map(quoted, self.choices), "or")
        raise BadInput(f"the rule {quoted(self.name)} must be {wanted}, not {quoted(value)}.")


def opening_option(default: int = 4) -> Option:
    meaning = "how many of the first moves the deal makes at random"
    return Option(OPENING_MOVES, default, meaning, minimum=0, maximum=100)


def _all_shown(events: Sequence[Event], seat: int) -> list[Event]:
    return list(events)


def _as_given(seats: int, rules: Rules, given: Rules) -> Rules:
    return rules


@dataclass(frozen=True, kw_only=True)
class Game:
    """A set of rules. A package adds one through the entry-point group `arena.games`."""

    name: str
    summary: str
    start: Callable[[bytes, int, Rules], State]
    """From a deal, the number of seats and every option's value, the state before the first move."""
    conceal: Callable[[Sequence[Event], int], list[Event]] = _all_shown
    """The events as one seat may see them. It must pass on unknown events and change none in place."""
    options: tuple[Option, ...] = ()
    min_seats: int = 2
    max_seats: int = 8
    table_sizes: tuple[int, ...] = ()
    """The numbers of seats that it takes, the default first. Without any, all from min_seats to max_seats."""
    limits: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Its own defaults for a bot's limits, with the keys of a tournament file's [limits]."""
    revision: int = 1
    """Raised whenever the same deal and moves could give another match."""
    earlier: Mapping[int, "Game"] = field(default_factory=dict, hash=False)
    """The game at its earlier revisions, by which stored matches are replayed and their tournaments go on."""
    way_to_revision: Callable[[int], str] = lambda revision: _EARLIER_VERSION
    """What to do about a stored match whose revision is not at hand."""

    has_chance: bool | None = None
    """Whether the deal makes a difference. With False, each match begins with random moves."""
    has_secrets: bool = True
    """Whether there is anything that one seat may know and another may not."""
    move_limit: int = 100_000
    """After this many moves the referee ends a match, and places it as it stands."""
    round_event: str = "deal"
    """The event that begins a round, or "" if there is none. Its `hands`, if it has any, are told by seat."""
    hand_key: str = "hand"
    """The key of a view that lists the seat's cards, or "" if there is none."""

    adjust_rules: Callable[[int, Rules, Rules], Rules] = _as_given
    """For options that depend on others: from the seats, all values and those given, the values to use."""
    why_unfit: Callable[[int, Rules], str] = lambda seats, rules: ""
    """Why no new match may be played at these seats by these rules, or "". Stored ones still replay."""
    sampler: Sampler | None = None
    """For `Observer`: from what a seat has seen, a function that draws states which agree with it."""
    evaluator: Evaluator | None = None
    """For taking the luck out of results, and for judging moves."""
    encoding: Encoding | None = None
    """For `arena.rl` and `Observer.vector`."""
    narrate: Callable[[Event, Sequence[str]], str | None] | None = None
    """An event in words, given the bots' names by seat. None shows it as JSON, and "" not at all."""
    narrate_view: Callable[[View], str] | None = None
    """A view on one line, for a person who plays."""
    move_label: Callable[[Move, View], str] | None = None
    """What a legal move's button says to a person with this view."""
    sides: tuple[str, ...] = ()
    """By seat, what people call it, such as "black" and "white"."""
    draw: Callable[[Scene], Picture] | None = None
    """The table, for the replay page."""
    notation: Callable[[Played], str] | None = None
    """A match in the file format that other programs of this game read, for `arena replay --out`."""
    rules_text: str = ""
    """The full rules, in Markdown, with `##` headings."""
    view_type: type | None = None
    event_types: tuple[type, ...] = ()
    """With `view_type`, TypedDicts from which the game's JSON Schema follows."""
    check_rules: Mapping[str, object] = field(default_factory=dict, hash=False)
    """House rules under which `arena check` also tries a bot."""

    def __post_init__(self) -> None:
        if self.conceal is _all_shown and self.has_secrets:
            raise TypeError(f"the game {self.name} needs either `conceal` or has_secrets=False")
        if self.has_chance is False and all(option.name != OPENING_MOVES for option in self.options):
            object.__setattr__(self, "options", (*self.options, opening_option()))

    @property
    def sizes(self) -> Sequence[int]:
        """The numbers of seats that it takes, the default first."""
        return self.table_sizes or range(self.min_seats, self.max_seats + 1)

    def rules(self, seats: int, given: Mapping[str, object] | None = None) -> Rules:
        """Return every option with its value. Raises BadInput for seats or rules unfit for a new match."""
        rules = self.read_rules(seats, given)
        problem = self.why_unfit(seats, rules)
        if problem:
            raise BadInput(f"{self.name} cannot be played by these rules: {problem}. Change them.")
        return rules

    def read_rules(self, seats: int, given: Mapping[str, object] | None = None) -> Rules:
        """Return every option with its value. Raises BadInput for seats or options that the game lacks."""
        if seats not in self.sizes:
            raise BadInput(f"{self.name} takes {seats_text(self)}, not {seats}.")
        options = {as_key(option.name): option for option in self.options}
        chosen: Rules = {}
        for name, value in (given or {}).items():
            option = options.get(as_key(name))
            if option is None:
                names = (option.name for option in self.options)
                raise BadInput(f"unknown rule {quoted(name)}. {suggestion(name, names)}")
            if option.name in chosen:
                raise BadInput(f"the rule {quoted(option.name)} is set twice. Remove one.")
            chosen[option.name] = option.read(value)
        defaults = {option.name: option.default for option in self.options}
        return self.adjust_rules(seats, defaults | chosen, chosen)


def seats_text(game: Game) -> str:
    sizes = sorted(game.sizes)
    is_run = len(sizes) > 1 and len(sizes) == sizes[-1] - sizes[0] + 1
    return f"{sizes[0]} to {sizes[-1]} seats" if is_run else f"{listed(map(str, sizes), 'or')} seats"


def check_seats(game: Game) -> int:
    """Return the seats at which `check_rules` are tried. Three show what two cannot, such as a direction."""
    sizes = sorted(game.sizes)
    return sizes[1] if len(sizes) > 1 else sizes[0]


def share_rules(games: Sequence[Game], given: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """Return, by game, those of these rules that it has. Raises BadInput for one that none has."""
    has = {game.name: {as_key(option.name) for option in game.options} for game in games}
    known = sorted(set().union(*has.values()))
    for name in given:
        if as_key(name) not in known:
            raise BadInput(f"unknown rule {quoted(name)}. {suggestion(name, known)}")
    return {game: {name: given[name] for name in given if as_key(name) in own} for game, own in has.items()}


def places_by(scores: Sequence[Any]) -> list[int]:
    """Return the places for scores where more is better."""
    best_first = sorted(scores, reverse=True)
    return [best_first.index(score) + 1 for score in scores]


def are_scores(scores: Sequence[object], seats: int) -> bool:
    """Return whether these are a number or None for each seat."""
    numbers = [score for score in scores if score is not None]
    return len(scores) == seats and all(
        isinstance(score, int | float) and abs(score) <= LARGEST_SCORE for score in numbers
    )


def parts_of(move: str) -> list[str]:
    """Return a move's words, whatever its case and whatever stands between them."""
    return re.split(r"(?<=\w)\W+(?=\w)", move.strip().casefold())


def illegal(move: object, legal: Sequence[Move]) -> BadInput:
    hint = f"The legal moves are {listed(legal)}." if legal else "The match is over."
    return BadInput(f"{quoted(move)} is not a legal move. {hint}")
