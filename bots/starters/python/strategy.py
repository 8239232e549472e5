"""How the bot plays. This is the file to edit."""

from turn import Turn


def choose(turn: Turn) -> str:
    """Score each legal move and return the best. In an unknown game, that is the first."""
    scores = {}
    for move in turn.legal:
        score = 0
        if turn.game == "down-under":
            # High cards are hard to play later, so the highest that costs no chip goes first.
            value = 0 if move in ("reverse", "x2") else int(move)
            total = turn.view["total"] + value
            on_eleven = total % 11 == 0 and total != 0 and (value != 0 or turn.rules["repeats_cost"])
            score = value - 100 if total > 77 or on_eleven else value
        elif turn.game == "crazy-eights" and move not in ("draw", "pass"):
            # A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
            held = sum(card[-1] == move[-1] for card in turn.view["hand"])
            score = held if move[0] == "8" else held + 100
        scores[move] = score
    best = max(turn.legal, key=lambda move: scores[move])
    turn.note = f"score {scores[best]}"
    return best
