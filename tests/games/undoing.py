"""A check of samples that shares no code or method with the sampler."""

from collections import Counter


def could_have_happened(sample, events, rules):
    """Undo the round from seat 0's sample to a deal, trying every way to put drawn cards back.

    The search is exhaustive, and raises TimeoutError where that would take too long.
    """
    start = max(at for at, event in enumerate(events) if event["event"] == "deal")
    top = events[start].get("top")
    suit, discards, stock = top and top[1], [top] if top else [], len(sample.deck) - bool(top)
    stock -= sum(map(len, events[start]["hands"]))
    steps, fresh_top, free_draw = [], True, False
    for event in events[start + 1 :]:
        if event["event"] == "play":
            steps.append(("play", event["seat"], event["card"], None))
            if free_draw:
                at = max(at for at, step in enumerate(steps) if step[0] == "take")
                steps[at] = ("take", event["seat"], event["card"], None)
            top, suit, fresh_top, free_draw = event["card"], event.get("suit"), True, False
            discards.append(top)
        elif event["event"] == "pass":
            free_draw = False
        elif event["event"] == "draw":
            attack = (top == "QS" and rules["queen_draws_five"]) or (
                suit and top[0] == "2" and rules["twos_draw_two"]
            )
            free_draw, fresh_top = bool(suit) and not (attack and fresh_top), False
            playable = {
                card for card in sample.deck if free_draw and (card[0] in ("8", top[0]) or card[1] == suit)
            }
            steps.append(("stuck", event["seat"], None, playable))
            for card in event["cards"]:
                if not stock:
                    steps.append(("reshuffle", 0, None, sorted(discards[:-1])))
                    stock, discards = len(discards) - 1, discards[-1:]
                stock -= 1
                barred = playable if rules.get("draw_until_playable") else None
                steps.append(("take", event["seat"], card if event["seat"] == 0 else None, barred))

    # Until the round's first reshuffle any card can go back to the stock. After it, only that pool's.
    pools, pool = [], None
    for kind, _, _, cards in steps:
        pool = Counter(cards) if kind == "reshuffle" else pool
        pools.append(pool)
    dead_ends = set()
    if len(steps) > 350:
        raise TimeoutError

    def undo(at, hands, stock):
        if at < 0:
            return True
        if (at, hands, stock) in dead_ends:
            return False
        if len(dead_ends) > 3000:
            raise TimeoutError
        kind, seat, card, cards = steps[at]

        def holding(hand):
            return (*hands[:seat], tuple(sorted(hand)), *hands[seat + 1 :])

        if kind == "play":
            found = undo(at - 1, holding([*hands[seat], card]), stock)
        elif kind == "stuck":
            found = not cards & set(hands[seat]) and undo(at - 1, hands, stock)
        elif kind == "reshuffle":
            found = list(stock) == cards and undo(at - 1, hands, ())
        else:
            found = any(
                undo(
                    at - 1,
                    holding((Counter(hands[seat]) - Counter([back])).elements()),
                    tuple(sorted([*stock, back])),
                )
                for back in sorted(set(hands[seat]), key=lambda held: (-urgency(at, seat, held), held))
                if (back == card if card else back not in (cards or ()))
                and (pools[at] is None or stock.count(back) < pools[at][back])
            )
        if not found:
            dead_ends.add((at, hands, stock))
        return found

    def urgency(at, seat, card):
        """A card that the seat lately lacked is the likeliest to have been drawn since."""
        return max(
            (n for n in range(at) if steps[n][:2] == ("stuck", seat) and card in steps[n][3]), default=-1
        )

    hands = tuple(tuple(sorted(hand)) for hand in sample.hands)
    return undo(len(steps) - 1, hands, tuple(sorted(sample.piles.stock)))
