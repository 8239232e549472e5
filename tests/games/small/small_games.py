"""Games so small that their matches repeat."""

from arena.games import Game


class Bids:
    """Each seat makes one sealed bid. The higher one wins, unless a coin turns that round."""

    def __init__(self, deal, seats, rules):
        self.bids, self.to_move, self.opening = [], 0, []
        self.is_turned = False

    def legal_moves(self):
        return [] if self.to_move is None else [["walrus", "yak"], ["low", "high"]][self.to_move]

    def play(self, move):
        self.bids.append(self.legal_moves().index(move))
        seat, self.to_move = self.to_move, 1 if self.to_move == 0 else None
        return [{"event": "bid", "seat": seat, "bid": move}]

    def view(self, seat):
        return {}

    def places(self):
        return [1, 2] if (self.bids[:1] < self.bids[1:]) == self.is_turned else [2, 1]


def with_a_coin(deal, seats, rules):
    state = Bids(deal, seats, rules)
    state.is_turned = deal[0] < 32
    return state


def conceal(events, seat):
    return [event for event in events if event["event"] != "bid" or event["seat"] == seat]


BIDS = Game(name="bids", summary="Sealed bids.", start=Bids, conceal=conceal, max_seats=2)
COIN = Game(name="coin", summary="Sealed bids and a coin.", start=with_a_coin, conceal=conceal, max_seats=2)
