import random
from itertools import permutations

import numpy as np
import pytest

from arena.rating.fit import fit
from arena.rating.pairs import circle, head_to_head, seat_worth
from arena.rating.tally import Tally
from tests.rating.results import random_deals, table, tally_of


def plain_interval(shares):
    padded = np.array([*shares, 0, 0, 1, 1])
    reach = 1.96 * padded.std() / np.sqrt(len(padded))
    return pytest.approx((padded.mean() - reach, padded.mean() + reach), abs=1e-4)


def share(places, seat, other):
    return (places[seat] < places[other]) + (places[seat] == places[other]) / 2


def test_head_to_head_pools_a_pairs_tables_and_leaves_out_those_who_never_met():
    scores = head_to_head(3, [table(0, 1, won=6, tied=2), table(1, 0, won=2), table(0, 2)])
    assert set(scores) == {(0, 1), (1, 0)}
    assert (scores[0, 1].score, scores[1, 0].score, scores[1, 0].matches) == pytest.approx((0.7, 0.3, 20))
    assert scores[0, 1].interval == plain_interval([1] * 6 + [0.5] * 2 + [0] * 2)


def test_head_to_head_at_a_larger_table_compares_places_deal_by_deal():
    deals, entrants = random_deals(random.Random(1), 4, 30), (2, 0, 3, 1)
    scores = head_to_head(4, [(entrants, tally_of(deals))])
    for a, b in permutations(range(4), 2):
        shares = [
            np.mean([share(places, seating.index(a), seating.index(b)) for seating, places in deal])
            for deal in deals
        ]
        assert scores[entrants[a], entrants[b]].score == pytest.approx(np.mean(shares))
        assert scores[entrants[a], entrants[b]].interval == plain_interval(shares)


def test_a_clean_sweep_still_has_an_interval():
    score, (low, high), _ = head_to_head(2, [table(0, 1, won=10)])[0, 1]
    assert (score, high) == (1, 1)
    assert 0.6 < low < 0.75


def test_a_stronger_bot_does_not_make_a_seat_look_better():
    assert [seat.score for seat in seat_worth([table(0, 1, won=40)[1]])] == [0.5, 0.5]
    assert [seat.score for seat in seat_worth([table(0, 1, won=20, split=20)[1]])] == [0.75, 0.25]


def test_a_seats_worth_is_its_share_against_the_other_seats_over_all_tables():
    deals = random_deals(random.Random(2), 3, 30)
    worth = seat_worth([tally_of(deals[:10]), Tally(3), tally_of(deals[10:])])
    for seat in range(3):
        others = set(range(3)) - {seat}
        shares = [np.mean([share(places, seat, to) for _, places in deal for to in others]) for deal in deals]
        assert worth[seat] == (pytest.approx(np.mean(shares)), plain_interval(shares), 90)


def test_seats_have_no_worth_before_a_deal():
    assert seat_worth([Tally(2)]) == []


def circle_of(count, results):
    tables = [table(a, b, won=won, lost=lost) for (a, b), (won, lost) in results.items()]
    return circle(fit(count, tables), tables)


def test_rock_paper_scissors_is_a_circle_that_starts_with_the_best_rated():
    results = {(0, 2): (70, 30), (2, 1): (70, 30), (1, 0): (80, 20), (3, 0): (90, 10)}
    assert circle_of(4, results) == [1, 0, 2]


def test_a_circle_may_be_longer_than_three():
    results = {(0, 1): (90, 10), (1, 2): (80, 20), (2, 3): (80, 20), (3, 0): (70, 30)}
    assert circle_of(4, results) == [0, 1, 2, 3]


def test_a_circle_that_luck_explains_is_not_reported():
    assert circle_of(3, {(0, 1): (53, 47), (1, 2): (53, 47), (2, 0): (53, 47)}) is None


def test_one_circle_among_many_pairs_is_put_down_to_luck():
    results = {(0, 1): (62, 38), (1, 2): (62, 38), (2, 0): (62, 38)}
    crowd = {(a, b): (50, 50) for b in range(3, 10) for a in range(b)}
    assert circle_of(3, results) is not None
    assert circle_of(10, results | crowd) is None


def test_results_that_defy_the_model_without_a_circle_are_not_reported():
    assert circle_of(3, {(0, 1): (900, 100), (1, 2): (900, 100), (0, 2): (600, 400)}) is None


def test_two_bots_make_no_circle():
    assert circle_of(2, {(0, 1): (9, 1)}) is None
