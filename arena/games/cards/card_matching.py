"""Give each claim a slot, and a copy of its card from that slot's pool, by auction.

A claim takes the cheapest such pair and ousts whoever holds either. What is fought over grows dearer, so
claims that have another choice move on. The two needs are tied by the pool, which makes this a matching in
three dimensions: augmenting paths do not solve it, and backtracking takes seconds where this takes
milliseconds.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

# What is left of a price once nobody holds the thing. Less lets fights repeat; more leaves things unused.
RESALE = 0.7


class Claim(NamedTuple):
    card: str
    slots: int  # those that it may take, as bits


def members(bits: int) -> Iterator[int]:
    """The numbers in a set of bits, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def assign(
    claims: Sequence[Claim], pools: Sequence[Counter[str]], spans: Sequence[int], patience: int, rng: Random
) -> list[int] | None:
    """By claim, its slot; or None after `patience` claims were ousted. `spans` holds each pool's slots."""
    # Slots and copies are numbered as one series of lots, the slots first.
    lots = sum(spans).bit_length()
    copies: dict[str, list[tuple[int, range]]] = {}
    for pool, cards in enumerate(pools):
        for card, count in (+cards).items():
            copies.setdefault(card, []).append((pool, range(lots, lots + count)))
            lots += count
    # A card was most likely drawn lately, and the noise lets explanations differ.
    choices = [
        [
            ((4 * rng.random() - pool) / 1000, list(members(slots & spans[pool])), from_pool)
            for pool, from_pool in copies.get(card, [])
            if slots & spans[pool]
        ]
        for card, slots in claims
    ]
    if not all(choices):
        return None

    holder = [-1] * lots
    price = [0.0] * lots
    cost = [0.0] * lots
    cost_of = cost.__getitem__
    won = [(0, 0)] * len(claims)
    waiting = list(reversed(range(len(claims))))
    for _ in range(len(claims) + patience):
        if not waiting:
            break
        claim = waiting.pop()
        least = float("inf")
        for bias, open_slots, from_pool in choices[claim]:
            slot, copy = min(open_slots, key=cost_of), min(from_pool, key=cost_of)
            bid = bias + cost[slot] + cost[copy]
            if bid < least:
                least, won[claim] = bid, (slot, copy)
        for lot in won[claim]:
            ousted = holder[lot]
            if ousted != -1:
                for lost in won[ousted]:
                    holder[lost], cost[lost] = -1, price[lost] * RESALE
                waiting.append(ousted)
                price[lot] += 0.5 + rng.random()
        for lot in won[claim]:
            holder[lot], cost[lot] = claim, price[lot] + 1
    return None if waiting else [slot for slot, _ in won]
