"""Breakthrough."""

from dataclasses import replace

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    board_game,
    chequered,
    count,
    rank_of,
    rows_between_labels,
)
from arena.games.picture import GridPicture

_LETTERS = str.maketrans("bw", "xo")


class Breakthrough(BoardState):
    def _read_board(self, observation: str) -> Board:
        return rows_between_labels(observation.translate(_LETTERS))

    def _why_won(self, winner: int) -> str:
        loser = self.sides[1 - winner]
        if count(self._board(), loser.letters):
            return f"{self.sides[winner].name} reaches the far row"
        return f"{loser.name} has no pawns left"


STATE = Breakthrough


def finish(raw: Game) -> Game:
    return board_game(raw, Breakthrough, pieces=STONES, words=_words, grid=_grid, are_counted=True)


def _words(event: Event) -> str:
    move = event["move"]
    start, end = (f"{square[0]}{rank_of(square)}" for square in (move[:2], move[2:4]))
    return f"takes on {end} from {start}" if move.endswith("*") else f"moves from {start} to {end}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    grid = chequered(board, last, near_seat=1)
    has_arrived = "o" in board[0] or "x" in board[-1]
    return replace(grid, winning=grid.last[1:]) if has_arrived else grid
