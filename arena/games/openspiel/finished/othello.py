"""Othello."""

from arena.games.game import Event, Game, Rules
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    board_game,
    cell_of,
    count,
    numbers,
)
from arena.games.picture import GridPicture


class Othello(BoardState):
    def scores(self) -> list[int]:
        board = self._board()
        return [count(board, side.letters) for side in self.sides]

    def _read_board(self, observation: str) -> Board:
        # A row is "1 - - x o - - - - 1", below a heading and the columns' letters.
        lines = observation.replace("-", ".").split("\n")[2:10]
        return [line[2:18:2] for line in lines]

    def _why_won(self, winner: int) -> str:
        discs = self.scores()
        return f"{self.sides[winner].name} has {discs[winner]} discs to {discs[1 - winner]}"

    def _why_drawn(self) -> str:
        return f"each side has {self.scores()[0]} discs"


STATE = Othello


def finish(raw: Game) -> Game:
    return board_game(raw, Othello, pieces=STONES, words=_words, grid=_grid, are_counted=True)


def _words(event: Event) -> str:
    return "has no move, and passes" if event["move"] == "pass" else f"puts a disc on {event['move']}"


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    return GridPicture(
        rows=(), last=cell_of(last, board), row_names=numbers(8, 1), column_names=list("abcdefgh")
    )
