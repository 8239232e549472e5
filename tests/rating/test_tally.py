import random
import struct
import subprocess
import sys

import pytest

from arena.rating.tally import Tally
from tests.rating.results import SPLIT, TIED, WON, random_deals, table, tally_of


def test_wins_are_first_places_by_entrant_and_shared_ones_count():
    tally = tally_of([WON, WON, SPLIT, TIED])
    assert (tally.seats, tally.deals, tally.matches, tally.wins) == (2, 4, 8, [7, 3])


def test_the_stored_layout_at_two_seats_is_pinned():
    assert tally_of([WON, SPLIT, TIED]).to_bytes() == bytes([1, 3, 5, 3, 8, 24, 8, 4, 24, 8])


def test_the_stored_layout_at_three_seats_is_pinned():
    deal = [(b"\0\1\2", b"\1\2\3"), (b"\1\2\0", b"\1\1\3"), (b"\2\0\1", b"\3\1\2")]
    wins, pairs, products = [2, 1, 1], [4, 4, 5], [16, 16, 20, 16, 20, 25]
    assert tally_of([deal]).to_bytes() == bytes([1, 1, *wins, *pairs, *products, 7, 9, 2, 49, 81, 4])


def test_larger_sums_are_stored_wider_and_little_endian():
    _, tally = table(0, 1, won=16)
    assert tally.to_bytes().hex(" ", -1).startswith("02 10 00 20 00 00 00 40 00 00 01")


@pytest.mark.parametrize(("width", "code"), [(1, "B"), (2, "H"), (4, "I"), (8, "Q")])
def test_the_largest_number_of_each_width_survives_storage(width, code):
    data = struct.pack(f"<B9{code}", width, *[256**width - 1] * 9)
    assert Tally.from_bytes(2, data).to_bytes() == data


@pytest.mark.parametrize("seats", range(2, 9))
def test_neither_order_nor_batches_nor_storage_change_a_tally(seats):
    rng = random.Random(seats)
    deals = random_deals(rng, seats, 40)
    pieced = Tally(seats)
    for deal in rng.sample(deals, len(deals)):
        pieced = Tally.from_bytes(seats, pieced.to_bytes())
        pieced.add(iter([deal[::-1]]))
    assert pieced == tally_of(deals) != tally_of(deals[1:])


def test_an_incomplete_deal_is_refused_and_nothing_is_counted():
    tally = Tally(2)
    with pytest.raises(ValueError, match="2 rotations, not 1"):
        tally.add([WON, WON[:1]])
    assert tally == Tally(2)


@pytest.mark.parametrize("data", [b"", b"\1\0", b"\3" + bytes(27), Tally(3).to_bytes()])
def test_bytes_of_the_wrong_shape_are_refused(data):
    with pytest.raises(ValueError, match="not the tally of a table with 2 seats"):
        Tally.from_bytes(2, data)


def test_what_runs_during_play_imports_nothing_heavy():
    code = "import sys, arena.rating.tally, arena.rating.sequential; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "trueskill"} & set(loaded.split())
