"""Positions for tests. Cards are written with spaces between them, and a stock has its top card first."""

from arena.games import new_match


def down_under(*hands, total=0, chips=None, stock="2 3 4 5 6 7 8 9", discards="", **rules):
    state = _with_cards("down-under", hands, stock, discards, rules)
    state.total = total
    state.chips = chips or state.chips
    return state


def crazy_eights(*hands, top, stock="3C 4C 5C 6C 7C 9C TC", discards="", **rules):
    state = _with_cards("crazy-eights", hands, stock, f"{discards} {top}", rules)
    state.top, state.suit = top, top[1]
    state.to_move, state.direction, state.owed = 0, 1, 0
    return state


def turned_up(top, *, seats=2, **rules):
    """A real opening of Crazy Eights with this first top card."""
    matches = (new_match("crazy-eights", seats=seats, rules=rules, seed=seed) for seed in range(2000))
    return next(state for state in matches if state.top == top)


def play(state, moves):
    """Make the moves, and return all their events."""
    return [event for move in moves.split() for event in state.play(move)]


def kinds(events):
    return [event["event"] for event in events]


def hand(state, seat):
    return " ".join(state.view(seat)["hand"])


def _with_cards(game, hands, stock, discards, rules):
    state = new_match(game, seats=len(hands), rules=rules, seed=0)
    state.hands = [cards.split() for cards in hands]
    state.piles.stock = stock.split()[::-1]
    state.piles.discards = discards.split()
    return state
