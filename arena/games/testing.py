"""The conformance suite: what the arena requires of a game, tried on seeded matches."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from random import Random

from arena.base.errors import BadInput
from arena.games.game import Event, Game, Move, Option, Rules, Scene, Seen, State, View, check_seats
from arena.games.keys import key_from_seed
from arena.games.narration import split_at_round
from arena.games.picture import GridPicture, Picture
from arena.games.shapes import fits, is_json, is_typed_dict

__all__ = ["check_game"]

# The dearer checks are made at each of a match's first moves, and then at one move in this many.
_CLOSE_LOOKS = 10


def check_game(game: Game, *, matches: int = 6) -> None:
    """Play this many seeded matches at each number of seats, under varied rules.

    Raises AssertionError with the cause and the position where the game breaks a requirement.
    """
    with _blaming(str(getattr(game, "name", game))):
        _require(isinstance(game, Game), "it is not a Game")
        _require(2 <= game.min_seats <= game.max_seats, "min_seats must be from 2 up to max_seats")
        _require(isinstance(game.rules_text, str), "rules_text must be text")
        shapes = [*game.event_types, *filter(None, [game.view_type])]
        _require(all(map(is_typed_dict, shapes)), "view_type and event_types must be TypedDicts")
        _check_options(game)
    for seats in game.sizes:
        for number in range(matches):
            seed = f"{seats}-{number}"
            with _blaming(f"{game.name}, {seats} seats"):
                rules = _rules(game, seats, number, Random(seed))
            match = _CheckedMatch(game, seats, rules, seed)
            place = f"{game.name}, {seats} seats, rules {json.dumps(rules)}, seed {seed!r}"
            with _blaming(place, match.moves):
                match.play_through()


class _Broken(AssertionError):
    """A requirement that the suite found broken, as against an exception of the game's own."""


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise _Broken(cause)


@contextmanager
def _blaming(place: str, moves: Sequence[Move] | None = None) -> Iterator[None]:
    """Turn any error in the block into an AssertionError that names the place, and the moves made by then."""
    try:
        yield
    except Exception as error:
        if moves is not None:
            place += f", after the moves {moves}" if len(moves) <= 20 else f", after {len(moves):,} moves"
        if isinstance(error, _Broken):
            raise AssertionError(f"{place}: {error}.") from None
        raise AssertionError(f"{place}: it raised {error!r}.") from error


def _check_options(game: Game) -> None:
    for option in game.options:
        try:
            is_valid = option.read(option.default) == option.default
        except BadInput:
            is_valid = False
        _require(is_valid, f"the default of the option {option.name} is not one of its values")
    if game.check_rules:
        game.rules(check_seats(game), game.check_rules)


def _rules(game: Game, seats: int, number: int, rng: Random) -> Rules:
    """Return the rules of match `number`: the default ones, those of `arena check`, and then random ones."""
    given: Mapping[str, object] = {}
    if number == 1:
        given = game.check_rules
    elif number > 1:
        given = {option.name: rng.choice(_values(option)) for option in game.options}
    try:
        rules = game.rules(seats, given)
    except BadInput:
        # A game may refuse options that do not go together. Its numbers then stay as they are.
        rules = _without_numbers(game, seats, given)
    _require(rules.keys() == {option.name for option in game.options}, "adjust_rules adds or drops an option")
    _require(game.rules(seats, rules) == rules, "adjust_rules changes the rules that it gave")
    return rules


def _without_numbers(game: Game, seats: int, given: Mapping[str, object]) -> Rules:
    others = {name: value for name, value in given.items() if type(value) not in (int, float)}
    try:
        return game.rules(seats, others)
    except BadInput:
        return game.rules(seats)


def _values(option: Option) -> Sequence[object]:
    if isinstance(option.default, bool):
        return True, False
    if isinstance(option.default, int | float):
        return option.default, min(option.default + 1, option.maximum)
    return option.choices or [option.default]


def _is_whole(grid: GridPicture) -> bool:
    height, widths = len(grid.rows), {len(row) for row in grid.rows}
    width = min(widths, default=0)
    has_names = len(grid.row_names) in (0, height) and len(grid.column_names) in (0, width)
    has_last = all(0 <= row < height and 0 <= column < width for row, column in [*grid.last, *grid.winning])
    return len(widths) == 1 and width > 0 and has_names and has_last


class _CheckedMatch:
    def __init__(self, game: Game, seats: int, rules: Rules, seed: str) -> None:
        self.moves: list[Move] = []
        self._game = game
        self._seats = range(seats)
        self._names = [f"bot{seat}" for seat in self._seats]
        self._rules = rules
        self._rules_before = rules.copy()
        self._deal = key_from_seed(seed)
        self._rng = Random(seed)
        self._events: list[Event] = []
        self._seen: list[list[Event]] = [[] for _ in self._seats]
        self._views: list[View] = []
        self._offered: dict[Move, None] = {}
        self._returned: list[tuple[object, str]] = []
        """What the state has handed out, with its text at that moment."""

    def play_through(self) -> None:
        state = self._start()
        story = [self._take(state, state.opening)]
        while state.to_move is not None and len(self.moves) < self._game.move_limit:
            move = self._rng.choice(state.legal_moves())
            by_copy = self._look_closely(state, move) if self._is_close_look() else None
            story.append(self._take(state, state.play(move), move))
            _require(by_copy in (None, story[-1]), "a deep copy of the state plays the same move differently")
        has_own_limit = self._game.move_limit != Game.move_limit
        _require(state.to_move is None or has_own_limit, "the match does not end")
        self._refuse_illegal_moves(state)
        _require(self._rules == self._rules_before, "the game changes its rules, which other matches share")
        for value, text in self._returned:
            _require(json.dumps(value) == text, f"the state changes {text} after it has returned it. Copy it")
        self._play_again(story)

    def _start(self) -> State:
        return self._game.start(self._deal, len(self._seats), self._rules)

    def _is_close_look(self) -> bool:
        return len(self.moves) < _CLOSE_LOOKS or len(self.moves) % _CLOSE_LOOKS == 0

    def _text(self, state: State, events: Sequence[Event]) -> str:
        """All that can be known of a state from outside."""
        views = [state.view(seat) for seat in self._seats]
        return json.dumps([[*events], state.to_move, [*state.legal_moves()], views, [*state.places()]])

    def _take(self, state: State, events: Sequence[Event], move: Move | None = None) -> str:
        """Check the state after the opening or a move, with the events that led to it."""
        if move is not None:
            self.moves.append(move)
        _require(isinstance(events, Sequence), f"events must come as a list, not as {events!r}")
        self._check_turn(state)
        self._check_events(events)
        before, self._views = self._views, [state.view(seat) for seat in self._seats]
        for view in self._views:
            self._keep(view, "a view", [self._game.view_type] if self._game.view_type else [])
            if self._game.narrate_view:
                _require(isinstance(self._game.narrate_view(view), str), "narrate_view must give text")
        ended, dealt = split_at_round(self._game, events)
        if dealt and move is not None:
            self._check_picture(before, ended, ends_round=True)
            self._check_picture(self._views, dealt)
        else:
            self._check_picture(self._views, events)
        return self._text(state, events)

    def _check_turn(self, state: State) -> None:
        seat, legal, places = state.to_move, state.legal_moves(), state.places()
        _require(seat is None or (type(seat) is int and seat in self._seats), f"to_move is {seat!r}, no seat")
        is_text = isinstance(legal, list | tuple) and all(isinstance(move, str) for move in legal)
        _require(is_text, f"legal moves must be a list of strings, not {legal!r}")
        _require(len(set(legal)) == len(legal), f"the legal moves {legal} hold a move twice")
        _require(legal or seat is None, f"seat {seat} is to move, and has no legal move")
        _require(not legal or seat is not None, f"the match is over, and has the legal moves {legal}")
        self._offered |= dict.fromkeys(legal)
        _require(
            len(places) == len(self._seats)
            and all(type(place) is int for place in places)
            and all(place == 1 + sum(other < place for other in places) for place in places),
            f"the places {places!r} are not one for each seat, with ties sharing the better: 1, 2, 2, 4",
        )

    def _keep(self, value: object, what: str, shapes: Sequence[type]) -> None:
        _require(isinstance(value, dict) and is_json(value), f"{what} is no object of JSON values: {value!r}")
        _require(
            not shapes or any(fits(value, shape) for shape in shapes),
            f"{what} does not fit the game's types: {value!r}",
        )
        self._returned.append((value, json.dumps(value)))

    def _check_event(self, event: Event, what: str) -> None:
        self._keep(event, what, self._game.event_types)
        _require(isinstance(event.get("event"), str), f'{what} does not name its type in "event": {event}')
        if self._game.narrate:
            words = self._game.narrate(event, self._names)
            _require(words is None or isinstance(words, str), f"narrate gives {words!r}, not text or None")

    def _check_events(self, events: Sequence[Event]) -> None:
        for event in events:
            self._check_event(event, "an event")
        text = json.dumps([*events])
        for seat in self._seats:
            forfeit = {"event": "forfeit", "seat": seat - 1 if seat else 1}
            shown = self._game.conceal([*events, forfeit.copy()], seat)
            _require(isinstance(shown, list | tuple), f"conceal must give a list, not {shown!r}")
            _require(json.dumps([*events]) == text, "conceal changes events in place")
            _require([*shown[-1:]] == [forfeit], "conceal does not pass on an unknown event, such as forfeit")
            for event in shown[:-1]:
                if not any(event is original for original in events):
                    self._check_event(event, "a concealed event")
            self._seen[seat] += shown[:-1]
            _require(
                self._game.has_secrets or [*shown[:-1]] == [*events],
                "has_secrets is False, and conceal hides something",
            )

    def _check_picture(
        self, views: Sequence[View], latest: Sequence[Event], *, ends_round: bool = False
    ) -> None:
        self._events += latest
        if self._game.draw:
            scene = Scene(
                rules=self._rules, views=views, events=self._events, latest=latest, ends_round=ends_round
            )
            picture = self._game.draw(scene)
            if self._is_close_look() or ends_round:
                _require(
                    fits(picture, Picture) and len(picture.seats) == len(self._seats),
                    "draw must give a Picture with a SeatPicture for each seat, as the manual has them",
                )
                _require(
                    not picture.grid or _is_whole(picture.grid),
                    "a grid's rows, names and marked cells do not fit each other",
                )

    def _look_closely(self, state: State, move: Move) -> str:
        """Return what a copy of the state makes of the move."""
        self._refuse_illegal_moves(state)
        self._check_sampler(state)
        before, twin = self._text(state, []), deepcopy(state)
        by_copy = self._text(twin, twin.play(move))
        _require(self._text(state, []) == before, "playing on a deep copy changes the state itself")
        return by_copy

    def _refuse_illegal_moves(self, state: State) -> None:
        before, legal = self._text(state, []), state.legal_moves()
        others = [move for move in self._offered if move not in legal]
        for move in ["no such move", *self._rng.sample(others, min(3, len(others)))]:
            try:
                state.play(move)
            except ValueError:
                _require(self._text(state, []) == before, f"the illegal move {move!r} changes the state")
            except Exception as error:
                raise _Broken(f"the illegal move {move!r} raises {error!r}, not ValueError") from None
            else:
                raise _Broken(f"the illegal move {move!r} is accepted. It must raise ValueError")

    def _check_sampler(self, state: State) -> None:
        seat, legal = state.to_move, [*state.legal_moves()]
        # A bot samples only when it is asked, which it is not for a forced move.
        if self._game.sampler and seat is not None and len(legal) > 1:
            view, events = state.view(seat), self._seen[seat].copy()
            seen = Seen(seats=len(self._seats), rules=self._rules, seat=seat, view=view, events=events)
            draw = self._game.sampler(seen)
            sample = draw(self._rng)
            _require(draw(self._rng) is not sample, "the sampler gives the same State twice. Make a new one")
            _require(
                (sample.to_move, sample.view(seat), sorted(sample.legal_moves()))
                == (seat, view, sorted(legal)),
                f"the sampler gives a state that does not agree with what seat {seat} sees",
            )

    def _play_again(self, story: Sequence[str]) -> None:
        """Stored matches are told again from their deal and moves alone."""
        moves = self.moves.copy()
        self.moves.clear()
        cause = "the same deal and moves give another match. Take all chance from shuffled(cards, deal, …)"
        if self._game.has_chance is False:
            self._deal = key_from_seed("another deal")
            cause = "has_chance is False, and the same moves on another deal give another match"
        state = self._start()
        _require(self._text(state, state.opening) == story[0], cause)
        for move, told in zip(moves, story[1:], strict=True):
            self.moves.append(move)
            _require(self._text(state, state.play(move)) == told, cause)
