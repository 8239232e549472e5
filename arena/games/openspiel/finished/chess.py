"""Chess, with moves in UCI notation."""

from dataclasses import replace
from functools import lru_cache

import pyspiel

from arena.games.game import Event, Game, Move, Rules, View, illegal
from arena.games.openspiel.finished.board import Board, BoardState, Side, board_game, chequered
from arena.games.openspiel.finished.pgn import pgn
from arena.games.openspiel.state import Setup
from arena.games.picture import GridPicture, PiecePicture

_NAMES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
# The selector after each sign keeps a browser from drawing the pawn as an emoji.
_PIECES = {
    letter: PiecePicture(
        letter=letter,
        colour="black" if letter.islower() else "white",
        face=f"{sign}\ufe0e",
        label=f"{side} {name}",
    )
    for (small, name), sign in zip(_NAMES.items(), "♚♛♜♝♞♟", strict=True)
    for letter, side in ((small, "black"), (small.upper(), "white"))
}
_EMPTY_SQUARES = str.maketrans({str(number): "." * number for number in range(1, 9)})
_SPELLINGS: tuple[dict[int, Move], dict[int, Move]] = ({}, {})
"""By seat, the move of each action that has been legal so far. A promotion to a queen lacks its q."""


class Chess(BoardState):
    """It makes a move in as few calls to OpenSpiel as it can. benchmarks/uci.py measures that."""

    sides = (Side("black", "kqrbnp"), Side("white", "KQRBNP"))

    def __init__(self, setup: Setup, deal: bytes) -> None:
        self._history = ""
        """OpenSpiel's information state, which it would write afresh for each view."""
        super().__init__(setup, deal)

    def legal_moves(self) -> list[Move]:
        return self._legal.copy()

    def actions(self) -> dict[Move, int]:
        return dict(zip(self._legal, self._legal_actions, strict=True))

    def play(self, move: Move) -> list[Event]:
        try:
            action = self._legal_actions[self._legal.index(move)]
        except ValueError:
            raise illegal(move, self._legal[:20]) from None
        seat = self.to_move
        san = self._state.action_to_string(seat, action)
        self._state.apply_action(action)
        self._history = f"{self._history}, {action}" if self._history else str(action)
        return self._go_on([{"event": "move", "seat": seat, "move": move, "action": action, "san": san}])

    def view(self, seat: int) -> View:
        side, mine = self.sides[seat]
        return {
            "player": seat,
            "observation": self._fen,
            "information_state": self._history,
            "board": self._rows,
            "side": side,
            "mine": mine,
            "theirs": self.sides[1 - seat].letters,
        }

    def _go_on(self, events: list[Event]) -> list[Event]:
        self._fen = self._state.observation_string(0)
        ranks, colour, _ = self._fen.split(" ", 2)
        self._rows = [*map(_row, ranks.split("/"))]
        seat = 1 if colour == "w" else 0
        self._legal_actions: list[int] = self._state.legal_actions()
        self._legal = self._spelled(seat, self._legal_actions)
        self.to_move = seat if self._legal else None
        return events

    def _spelled(self, seat: int, actions: list[int]) -> list[Move]:
        # Asking OpenSpiel to spell one move takes as long as looking up thirty.
        spellings = _SPELLINGS[seat]
        try:
            moves = [*map(spellings.__getitem__, actions)]
        except KeyError:
            board = self._state.board()
            for action in actions:
                spellings[action] = pyspiel.chess.action_to_move(action, board).to_lan().removesuffix("q")
            return self._spelled(seat, actions)
        pawn, rank, row = ("P", "7", self._rows[1]) if seat else ("p", "2", self._rows[6])
        if pawn not in row:
            return moves
        # One action stands both for a pawn's promotion to a queen and for another piece's plain step.
        pawns = {file + rank for file, letter in zip("abcdefgh", row, strict=True) if letter == pawn}
        return [move + "q" if move[:-2] in pawns else move for move in moves]

    def _why_won(self, winner: int) -> str:
        return "checkmate"

    def _why_drawn(self) -> str:
        if self._state.is_repetition_draw():
            return "repetition"
        if not self._state.board().has_legal_moves():
            return "stalemate"
        quiet_moves = int(self._fen.split()[4])
        if quiet_moves >= 100:
            return "fifty moves without a capture or a pawn move"
        return "too little material to mate"


STATE = Chess


def finish(raw: Game) -> Game:
    game = board_game(raw, Chess, pieces=_PIECES, words=_words, grid=_grid)
    return replace(game, move_label=_label, notation=pgn)


@lru_cache(maxsize=2**16)
def _row(rank: str) -> str:
    """Return a rank of a FEN with a dot for each empty square."""
    return rank.translate(_EMPTY_SQUARES)


def _words(event: Event) -> str:
    move, san = event["move"], event["san"]
    piece = _NAMES[san[0].lower()] if san[0] in "KQRBN" else "pawn"
    if san.startswith("O-O"):
        words = "castles queenside" if san.startswith("O-O-O") else "castles kingside"
    elif "x" in san:
        words = f"takes on {move[2:4]} with the {piece} from {move[:2]}"
    else:
        words = f"moves the {piece} from {move[:2]} to {move[2:4]}"
    if move[4:]:
        words += f", and promotes it to a {_NAMES[move[4]]}"
    return words + {"+": ": check", "#": ": checkmate"}.get(san[-1], "")


def _label(move: Move, view: View) -> str:
    return _NAMES[move[4]].capitalize() if move[4:] else move


def _grid(board: Board, last: Event | None, rules: Rules) -> GridPicture:
    grid = chequered(board, last, near_seat=1)
    if last and last["san"].endswith("#"):
        mated_king = "Kk"[last["seat"]]
        return replace(grid, winning=[divmod("".join(board).index(mated_king), 8)])
    return grid
