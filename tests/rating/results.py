"""Made-up results for the tests of the ratings."""

from arena.rating.tally import Tally

WON = [(b"\0\1", b"\1\2"), (b"\1\0", b"\2\1")]
LOST = [(b"\0\1", b"\2\1"), (b"\1\0", b"\1\2")]
SPLIT = [(b"\0\1", b"\1\2"), (b"\1\0", b"\1\2")]
TIED = [(b"\0\1", b"\1\1"), (b"\1\0", b"\1\1")]


def tally_of(deals):
    tally = Tally(len(deals[0]))
    tally.add(deals)
    return tally


def table(a, b, *, won=0, lost=0, split=0, tied=0):
    """A two-seat table at which a won so many deals twice, and so on. The first seat wins a split deal."""
    tally = Tally(2)
    tally.add([WON] * won + [LOST] * lost + [SPLIT] * split + [TIED] * tied)
    return (a, b), tally


def random_deals(rng, seats, count):
    """Deals with many ties, in which a higher index tends to finish further back."""
    deals = []
    for _ in range(count):
        order, deal = rng.sample(range(seats), seats), []
        for turn in range(seats):
            seating = order[turn:] + order[:turn]
            penalties = [rng.randrange(4 + entrant) for entrant in seating]
            places = [1 + sum(other < penalty for other in penalties) for penalty in penalties]
            deal.append((bytes(seating), bytes(places)))
        deals.append(deal)
    return deals
