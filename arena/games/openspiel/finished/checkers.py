"""Checkers, by the English rules."""

from arena.games.game import Event, Game
from arena.games.openspiel.finished.board import (
    STONES,
    Board,
    BoardState,
    Side,
    board_game,
    chequered,
    count,
    rank_of,
    rows_between_labels,
)
from arena.games.picture import PiecePicture

_LETTERS = str.maketrans("+*8", "xXO")
_PIECES = STONES | {
    "O": PiecePicture(letter="O", colour="white", face="♛", label="white king"),
    "X": PiecePicture(letter="X", colour="black", face="♛", label="black king"),
}


class Checkers(BoardState):
    sides = (Side("white", "oO"), Side("black", "xX"))

    def _read_board(self, observation: str) -> Board:
        return rows_between_labels(observation.translate(_LETTERS))

    def _describe(self, event: Event) -> None:
        move = event["move"]
        if rank_of(move[2:]) in (1, 8):
            piece = self._board()[8 - rank_of(move)]["abcdefgh".index(move[0])]
            if piece.islower():
                event["crowned"] = True

    def _why_won(self, winner: int) -> str:
        loser = self.sides[1 - winner]
        if count(self._board(), loser.letters):
            return f"{loser.name} cannot move"
        return f"{loser.name} has no pieces left"

    def _why_drawn(self) -> str:
        return "40 moves without a capture"


STATE = Checkers


def finish(raw: Game) -> Game:
    return board_game(
        raw,
        Checkers,
        pieces=_PIECES,
        words=_words,
        grid=lambda board, last, rules: chequered(board, last, near_seat=0),
        are_counted=True,
    )


def _words(event: Event) -> str:
    start, end = event["move"][:2], event["move"][2:]
    verb = "jumps" if abs(rank_of(start) - rank_of(end)) == 2 else "moves"
    return f"{verb} from {start} to {end}" + (", and is crowned" if "crowned" in event else "")
