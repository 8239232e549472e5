"""Leduc poker."""

from arena.games.game import Game, Move, View
from arena.games.openspiel.finished.poker import PokerState, poker_game, ranks_at


class Leduc(PokerState):
    def _card(self, action: int) -> str:
        rank, suit = divmod(action, 2)
        return ranks_at(self._setup.seats)[rank] + "SH"[suit]

    @staticmethod
    def meaning(move: Move, view: View) -> tuple[str, int]:
        price = view["to_call"]
        if move == "Fold":
            return "fold", 0
        if move == "Call":
            return ("call" if price else "check"), price
        size = 4 if view["table_card"] else 2
        return ("raise" if price else "bet"), price + size


STATE = Leduc


def finish(raw: Game) -> Game:
    return poker_game(raw, Leduc, has_table_card=True)
