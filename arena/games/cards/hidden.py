"""Where the cards that one seat cannot see may be, in one round of either card game.

Each card that leaves the stock unseen fills a *slot*; so does each card still in the stock. Slots are
numbered in the order of drawing, and a set of them is the bits of an int. A slot belongs to a *pool*:
the deck, or the discards of one reshuffle, whose cards are known. An explanation of the round gives a
slot to every card that another seat played and to every card still hidden.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from arena.base.errors import BadInput
from arena.games.cards.card_matching import Claim, assign, members

# With several pools a played card may have come from more than one, and samples vary over this many
# explanations. A very long round gets fewer, since each takes time in proportion to its cards.
EXPLANATIONS = 8
CARDS_EXPLAINED = 800
# How many pools to tell apart, and the auction's patience. A round with dozens of reshuffles can defeat the
# first try. Its oldest pools are then taken as one, which keeps the cards that were hidden at each later
# reshuffle exact, and forgets only which seat could have drawn which of them.
TRIES = ((10_000, 2000), (8, 2000), (2, 100_000))


@dataclass
class _Heap:
    """The cards of one pool that are still hidden, in an order that fits their slots."""

    slots: list[int]
    cards: list[str]
    barred: list[frozenset[str]]  # for each slot, the longest first

    def shuffled(self, rng: Random) -> list[str]:
        """Fisher and Yates's shuffle, with only the swaps that leave both cards in slots they fit."""
        cards, barred = self.cards.copy(), self.barred
        tight = sum(map(bool, barred))
        # A second pass frees the cards that two seats' different gaps lock in place during the first.
        for _ in range(2):
            for here in range(tight):
                there = rng.randrange(here, len(cards))
                while cards[there] in barred[here] or cards[here] in barred[there]:
                    there = rng.randrange(here, len(cards))
                cards[here], cards[there] = cards[there], cards[here]
        cards[tight:] = rng.sample(cards[tight:], len(cards) - tight)
        return cards


class Hidden:
    """Told a round as `seat` saw it, it deals out the hidden cards in ways that agree."""

    def __init__(self, deck: Sequence[str], seats: int, seat: int) -> None:
        self.seat = seat
        self.discards: list[str] = []
        self.pools = [Counter(deck)]  # less the cards that came out of them face up
        self._starts = [0]  # by pool, its first slot
        self._stock = len(deck)
        self._slots = 0
        self._taken = [0] * seats  # by seat, every slot that it has had
        self._since: list[dict[str, int]] = [{} for _ in range(seats)]  # the first slot that a card fits
        self._plays: list[tuple[str, int, int]] = []  # a card, the slots it fits, and the newest pool
        self._explanations: dict[int, list[_Heap]] = {}

    def turn_up(self, card: str) -> None:
        self.pools[-1][card] -= 1
        self._stock -= 1
        self.discards.append(card)

    def draw(self, seat: int, cards: Sequence[str]) -> None:
        for card in cards:
            # The reshuffle event comes before the whole draw, but the old stock's last cards go first.
            if not self._stock:
                self._reshuffle()
            self._stock -= 1
            if seat == self.seat:
                self.pools[-1][card] -= 1
            else:
                self._taken[seat] |= 1 << self._slots
                self._slots += 1

    def play(self, seat: int, card: str, *, just_drawn: bool = False) -> None:
        self.discards.append(card)
        if seat != self.seat:
            slots = 1 << (self._slots - 1) if just_drawn else self._fits(seat, card)
            self._plays.append((card, slots, len(self.pools) - 1))

    def lacks(self, seat: int, cards: Iterable[str]) -> None:
        """The seat holds none of these cards now."""
        self._since[seat].update(dict.fromkeys(cards, self._slots))

    def deal(self, rng: Random) -> tuple[list[list[str]], list[str]]:
        """The hands by seat (none for the observer) and the stock. Call it when the round is told."""
        variety = 1 if len(self.pools) == 1 else CARDS_EXPLAINED // (self._slots + self._stock)
        number = rng.randrange(max(1, min(variety, EXPLANATIONS)))
        if number not in self._explanations:
            self._explanations[number] = self._explain(Random(number))
        cards: dict[int, str] = {}
        for heap in self._explanations[number]:
            cards.update(zip(heap.slots, heap.shuffled(rng), strict=True))
        stock = [cards.pop(slot) for slot in range(self._slots, self._slots + self._stock)]
        held = sorted(cards)
        return [[cards[slot] for slot in held if taken >> slot & 1] for taken in self._taken], stock

    def _reshuffle(self) -> None:
        self.pools.append(Counter(self.discards[:-1]))
        self._starts.append(self._slots)
        self._stock = len(self.discards) - 1
        del self.discards[:-1]

    def _in_stock(self) -> int:
        return ((1 << self._stock) - 1) << self._slots

    def _fits(self, seat: int, card: str) -> int:
        """The seat's slots that could hold this card now, whatever their pool."""
        return self._taken[seat] & (-1 << self._since[seat].get(card, 0))

    def _explain(self, rng: Random) -> list[_Heap]:
        for apart, patience in TRIES:
            merged = max(0, len(self.pools) - apart)
            pools = [sum(self.pools[: merged + 1], Counter[str]()), *self.pools[merged + 1 :]]
            starts = [0, *self._starts[merged + 1 :], self._slots + self._stock]
            spans = [(1 << end) - (1 << start) for start, end in pairwise(starts)]
            claims = list(self._claims(pools, spans, merged))
            slots = assign(claims, pools, spans, patience, rng)
            if slots is not None:
                return self._heaps(claims, slots, pools, spans)
        raise BadInput("no deal agrees with these events. Show the observer every message, in order.")

    def _claims(self, pools: list[Counter[str]], spans: list[int], merged: int) -> Iterator[Claim]:
        """The plays in order and then the hidden cards, each with the slots that it may have filled."""
        sources: dict[str, list[int]] = {}  # by card, the pool of each copy
        for pool, cards in enumerate(pools):
            for card in cards.elements():
                sources.setdefault(card, []).append(pool)
        played: Counter[str] = Counter()
        spent: Counter[str] = Counter()  # the leading copies that are all known to have been played

        def within(card: str) -> int:
            return sum(spans[pool] for pool in set(sources.get(card, [])[spent[card] :]))

        for card, slots, newest_pool in self._plays:
            yield Claim(card, slots & within(card))
            played[card] += 1
            if played[card] == bisect_right(sources.get(card, []), max(0, newest_pool - merged)):
                spent[card] = played[card]
        # While no seat is known to lack anything, the hidden cards fit whatever slots the plays leave.
        if any(self._since):
            for card, copies in sources.items():
                slots = self._in_stock() + sum(self._fits(seat, card) for seat in range(len(self._taken)))
                yield from [Claim(card, slots & within(card))] * (len(copies) - played[card])

    def _heaps(
        self, claims: list[Claim], slots: list[int], pools: list[Counter[str]], spans: list[int]
    ) -> list[_Heap]:
        """What an auction's result leaves hidden, pool by pool."""
        pool_of = [pool for pool, span in enumerate(spans) for _ in range(span.bit_count())]
        played = len(self._plays)
        hidden = {slot: claim.card for slot, claim in zip(slots[played:], claims[played:], strict=True)}
        unclaimed = [cards.copy() for cards in pools]
        for slot, claim in zip(slots, claims, strict=True):
            unclaimed[pool_of[slot]][claim.card] -= 1
        rest = (card for cards in unclaimed for card in cards.elements())
        hidden.update(zip(sorted(set(range(len(pool_of))) - set(slots)), rest, strict=True))

        # A play takes the oldest slot that it fits in its pool. The newer slots, which fit more cards,
        # are then left for the samples, and every hand that the explanation allows can come up.
        free = sum(spans)
        for slot, claim in zip(slots[:played], claims, strict=False):
            free ^= 1 << next(members(claim.slots & spans[pool_of[slot]] & free))

        rows: dict[int, list[tuple[int, str, frozenset[str]]]] = {}
        for taken, since in zip([*self._taken, self._in_stock()], [*self._since, {}], strict=True):
            cards = [hidden[slot] for slot in sorted(hidden) if taken >> slot & 1]
            for slot, card in zip(members(taken & free), cards, strict=True):
                barred = frozenset(other for other, first in since.items() if slot < first)
                rows.setdefault(pool_of[slot], []).append((slot, card, barred))
        tightest_first = [sorted(heap, key=lambda row: -len(row[2])) for heap in rows.values()]
        return [_Heap(*map(list, zip(*heap, strict=True))) for heap in tightest_first]
