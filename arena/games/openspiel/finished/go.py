"""Go, scored by area."""

from dataclasses import replace
from functools import lru_cache
from string import ascii_lowercase

from arena.base.text import counted
from arena.games.game import Event, Game, Move, Rules
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    Cell,
    board_game,
    cell_of,
    count,
    numbers,
)
from arena.games.openspiel.finished.sgf import sgf
from arena.games.picture import GridPicture

_LETTERS = str.maketrans("XO+", "xo.")
_COLUMNS = ascii_lowercase.replace("i", "")
_SPELLINGS: dict[tuple[int, int], list[Move]] = {}
"""By the board's number of actions and the player, each action's move."""


class Go(BoardState):
    def scores(self) -> list[float]:
        area = _with_territory(self._board())
        return [count(area, "x"), count(area, "o") + float(self._setup.rules["komi"])]

    def _go_on(self, events: list[Event]) -> list[Event]:
        self._text = super()._observation(0)
        """Both players are shown the same."""
        return super()._go_on(events)

    def _observation(self, player: int) -> str:
        return self._text

    def _read_board(self, observation: str) -> Board:
        return list(_rows_of(observation))

    def _moves(self, player: int) -> dict[Move, int]:
        # Asking OpenSpiel to spell each move again would be a third of a match's time.
        state, key = self._state, (self.action_count(), player)
        if key not in _SPELLINGS:
            _SPELLINGS[key] = [state.action_to_string(player, action) for action in range(key[0])]
        spellings = _SPELLINGS[key]
        return {spellings[action]: action for action in state.legal_actions(player)}

    def play(self, move: Move) -> list[Event]:
        before = self._board()
        events = super().play(move)
        theirs = self.sides[1 - events[0]["seat"]].letters
        events[0]["captured"] = count(before, theirs) - count(self._board(), theirs)
        return events

    def _why_won(self, winner: int) -> str:
        points = self.scores()
        return f"{self.sides[winner].name} has {points[winner]:g} points to {points[1 - winner]:g}, with komi"

    def _why_drawn(self) -> str:
        black, white = self.scores()
        # By OpenSpiel's own rules, which a tournament may have begun with, a repeated board draws.
        return f"each side has {black:g} points, with komi" if black == white else "repetition"


STATE = Go


def finish(raw: Game) -> Game:
    game = board_game(raw, Go, pieces=STONES, words=_words, grid=_grid)
    return replace(
        game, move_label=lambda move, view: "Pass" if move.endswith("PASS") else move, notation=sgf
    )


@lru_cache(maxsize=16)
def _rows_of(observation: str) -> tuple[str, ...]:
    # A row is " 3 +XO", between a heading of two lines and the columns' letters.
    return tuple(line[3:] for line in observation.translate(_LETTERS).splitlines()[2:-1])


def _with_territory(board: Board) -> Board:
    """Return the board with a stone on each empty point from which only that colour can be reached."""
    black, white = _reach(board, "x"), _reach(board, "o")
    owners = dict.fromkeys(black - white, "x") | dict.fromkeys(white - black, "o")
    lines = range(len(board))
    return ["".join(owners.get((row, column), ".") for column in lines) for row in lines]


def _reach(board: Board, letter: str) -> set[Cell]:
    """Return the points of these stones, and the empty points that are joined to them by empty points."""
    lines = range(len(board))
    points = {(row, column): board[row][column] for row in lines for column in lines}
    frontier = [point for point in points if points[point] == letter]
    reached = set(frontier)
    while frontier:
        row, column = frontier.pop()
        for neighbour in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if points.get(neighbour) == "." and neighbour not in reached:
                reached.add(neighbour)
                frontier.append(neighbour)
    return reached


def _words(event: Event) -> str:
    point = event["move"][2:]
    if point == "PASS":
        return "passes"
    captures = f", and captures {counted(event['captured'], 'stone')}" if event["captured"] else ""
    return f"puts a stone on {point}{captures}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    size = len(board)
    return GridPicture(
        rows=(),
        last=[(size - 1 - row, column) for row, column in cell_of(last, board)],
        look="lines",
        row_names=numbers(size, 1)[::-1],
        column_names=list(_COLUMNS[:size]),
    )
