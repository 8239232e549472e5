"""Chess, with moves in UCI notation."""

from dataclasses import replace

import pyspiel

from arena.games.game import Event, Game, Move, Rules, View
from arena.games.openspiel.finished.board import Board, BoardState, Side, board_game, chequered
from arena.games.openspiel.finished.pgn import pgn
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


class Chess(BoardState):
    sides = (Side("black", "kqrbnp"), Side("white", "KQRBNP"))

    def _moves(self, player: int) -> dict[Move, int]:
        board = self._state.board()
        return {
            pyspiel.chess.action_to_move(action, board).to_lan(): action
            for action in self._state.legal_actions()
        }

    def _describe(self, event: Event) -> None:
        event["san"] = self._state.action_to_string(event["seat"], event["action"])

    def _read_board(self, observation: str) -> Board:
        return observation.partition(" ")[0].translate(_EMPTY_SQUARES).split("/")

    def _why_won(self, winner: int) -> str:
        return "checkmate"

    def _why_drawn(self) -> str:
        if self._state.is_repetition_draw():
            return "repetition"
        if not self._state.board().has_legal_moves():
            return "stalemate"
        quiet_moves = int(self._state.observation_string(0).split()[4])
        return (
            "fifty moves without a capture or a pawn move"
            if quiet_moves >= 100
            else "too little material to mate"
        )


STATE = Chess


def finish(raw: Game) -> Game:
    game = board_game(raw, Chess, pieces=_PIECES, words=_words, grid=_grid)
    return replace(game, move_label=_label, notation=pgn)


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
