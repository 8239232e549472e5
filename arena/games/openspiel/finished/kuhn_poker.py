"""Kuhn poker."""

from arena.games.game import Game, Move, View
from arena.games.openspiel.finished.poker import PokerState, poker_game, ranks_at


class Kuhn(PokerState):
    def _card(self, action: int) -> str:
        return ranks_at(self._setup.seats)[action] + "S"

    @staticmethod
    def meaning(move: Move, view: View) -> tuple[str, int]:
        if move == "Bet":
            return ("call" if view["to_call"] else "bet"), 1
        return ("fold" if view["to_call"] else "check"), 0


STATE = Kuhn


def finish(raw: Game) -> Game:
    return poker_game(raw, Kuhn, has_table_card=False)
