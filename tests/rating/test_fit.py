import math
import random
import struct
from itertools import combinations, permutations

import numpy as np
import pytest
import trueskill

from arena.rating.fit import fit
from arena.rating.models import v_and_w
from arena.rating.ratings import overall
from arena.rating.tally import Tally
from tests.rating.results import random_deals, table, tally_of

PACKAGE = trueskill.TrueSkill(tau=0, draw_probability=0)
SCALE = math.sqrt(2) * PACKAGE.beta


def test_the_derivatives_are_the_packages_v_win_and_w_win():
    gaps = np.linspace(-5, 8, 53)
    v, w = v_and_w(gaps)
    assert v == pytest.approx([PACKAGE.v_win(gap, 0) for gap in gaps], rel=1e-6)
    assert w == pytest.approx([PACKAGE.w_win(gap, 0) for gap in gaps], rel=1e-4)


def test_the_derivatives_hold_where_the_package_gives_up():
    with pytest.raises(FloatingPointError):
        PACKAGE.w_win(-100, 0)
    v, w = v_and_w(np.array([-100.0, 100.0]))
    assert [*v, *w] == pytest.approx([100.01, 0, 1, 0], abs=1e-3)


def test_a_long_series_ends_where_the_packages_rate_1vs1_does():
    a, b = PACKAGE.create_rating(), PACKAGE.create_rating()
    for match in range(1000):
        if match % 4 == 1:
            b, a = trueskill.rate_1vs1(b, a, env=PACKAGE)
        else:
            a, b = trueskill.rate_1vs1(a, b, env=PACKAGE)
    assert fit(2, [table(0, 1, won=250, split=250)]).mu == pytest.approx([a.mu, b.mu], abs=0.03)


def plain_formulas(mu, played, seats):
    """The gradient and the covariance at `mu`, one pair of one match at a time, with no tallies."""
    count = len(mu)
    unit, prior = np.eye(count), np.eye(count) / PACKAGE.sigma**2
    gradients, curvatures = [], []
    for entrants, deals in played:
        for deal in deals:
            gradients.append(np.zeros(count))
            for seating, places in deal:
                for s, t in permutations(range(seats), 2):
                    share = (places[s] < places[t]) + (places[s] == places[t]) / 2
                    along = (unit[entrants[seating[s]]] - unit[entrants[seating[t]]]) / SCALE
                    gradients[-1] += share * PACKAGE.v_win(along @ mu, 0) * along
                    curvatures.append((share * PACKAGE.w_win(along @ mu, 0), along))
    hessian = prior + sum(weight * np.outer(along, along) for weight, along in curvatures)
    inverse = np.linalg.inv(hessian)
    spread = prior + sum(np.outer(gradient, gradient) for gradient in gradients)
    for weight, along in curvatures:
        even_deals = math.pi / (seats**2 * (along @ inverse @ along))
        doubt = 3 / (2 + max(even_deals, 1))
        spread += doubt * (seats + 1) / 3 * (1 + doubt * (seats - 2) / 3) * weight * np.outer(along, along)
    centring = unit - np.outer(np.ones(count), hessian.diagonal()) / hessian.trace()
    return sum(gradients) - prior @ (mu - PACKAGE.mu), centring @ inverse @ spread @ inverse @ centring.T


@pytest.mark.parametrize(("seats", "deals"), [(2, 1), (2, 30), (3, 5), (4, 10), (8, 2)])
def test_tallies_give_what_the_plain_formulas_give_deal_by_deal(seats, deals):
    rng, count = random.Random(seats), seats + 1
    played = [
        (rng.sample(entrants, seats), random_deals(rng, seats, deals + extra % 2))
        for extra, entrants in enumerate(combinations(range(count), seats))
    ]
    ratings = fit(count, [(entrants, tally_of(its_deals)) for entrants, its_deals in played])
    gradient, covariance = plain_formulas(ratings.mu, played, seats)
    assert gradient == pytest.approx(0, abs=1e-5)
    assert ratings.covariance == pytest.approx(covariance, rel=1e-4, abs=1e-7)


def test_neither_the_order_of_tables_nor_splitting_one_changes_the_ratings():
    whole = fit(3, [table(0, 1, won=9, lost=4), table(1, 2, won=5, split=7)])
    pieces = [table(2, 1, lost=5, split=7), table(1, 0, lost=3), table(0, 2), table(0, 1, won=6, lost=4)]
    assert fit(3, pieces).interval == pytest.approx(whole.interval)


def test_a_tie_is_half_a_win_for_each():
    assert fit(2, [table(0, 1, won=5, tied=9)]).mu == pytest.approx(fit(2, [table(0, 1, won=5, split=9)]).mu)


def test_bots_that_only_tie_are_equal_and_unmarked():
    ratings = fit(2, [table(0, 1, tied=50)])
    assert ratings.mu.tolist() == [25, 25]
    assert ratings.rank_range.tolist() == [[1, 2], [1, 2]]
    assert not ratings.never_won.any()
    assert not ratings.never_lost.any()


def test_three_deals_that_all_split_do_not_pass_for_certainty():
    assert fit(2, [table(0, 1, split=3)]).sigma[0] > 1.1


def test_deals_that_the_cards_decide_add_less_doubt_than_deals_that_swing():
    steady, swinging = fit(2, [table(0, 1, split=200)]), fit(2, [table(0, 1, won=100, lost=100)])
    assert steady.sigma[0] < swinging.sigma[0] / 5


def test_a_rank_range_spans_the_bots_that_are_too_close_to_call():
    tables = [table(0, b, won=70, lost=30) for b in (1, 2)] + [table(a, 3, won=70, lost=30) for a in (1, 2)]
    ratings = fit(4, [*tables, table(1, 2, won=51, lost=49)])
    assert ratings.rank_range.tolist() == [[1, 1], [2, 3], [2, 3], [4, 4]]


def test_a_chain_of_a_billion_deals_without_an_upset_keeps_finite_ratings_in_order():
    sums = [1, 2, 0, 4, 16, 2, 2, 4, 4]
    tally = Tally.from_bytes(2, struct.pack("<B9Q", 8, *(10**9 * one for one in sums)))
    ratings = fit(12, [(pair, tally) for pair in combinations(range(12), 2)])
    assert np.isfinite(ratings.interval).all()
    assert ratings.rank_range.tolist() == [[rank, rank] for rank in range(1, 13)]
    assert ratings.never_lost.nonzero()[0].tolist() == [0]
    assert ratings.never_won.nonzero()[0].tolist() == [11]


def test_a_newcomer_is_unsure_and_does_not_blur_the_others():
    veterans = [table(0, 1, won=600, lost=400)]
    before, after = fit(2, veterans), fit(3, [*veterans, table(1, 2, won=1)])
    assert after.sigma[:2] == pytest.approx(before.sigma, rel=0.05)
    assert after.sigma[2] > 4


def test_groups_that_never_met_are_never_clearly_apart():
    ratings = fit(4, [table(0, 1, won=100_000, lost=1), table(2, 3, won=100_000, lost=1)])
    assert np.argwhere(ratings.ahead).tolist() == [[0, 1], [2, 3]]
    assert np.argwhere(overall([(ratings, range(4))] * 9).ahead).tolist() == [[0, 1], [2, 3]]


def test_an_empty_field_has_empty_ratings():
    assert fit(0, []).rank_range.shape == (0, 2)


def test_overall_averages_the_chosen_entrants_and_their_errors():
    first = fit(2, [table(0, 1, won=30, lost=20)])
    second = fit(3, [table(2, 0, won=40, lost=25), table(0, 1, won=10, lost=10)])
    both = overall([(first, [0, 1]), (second, [2, 0])])
    assert both.mu == pytest.approx((first.mu + second.mu[[2, 0]]) / 2)
    assert both.sigma == pytest.approx(np.hypot(first.sigma, second.sigma[[2, 0]]) / 2)
    assert (first.ahead[0, 1], second.ahead[2, 0], both.ahead[0, 1]) == (False, False, True)


def test_a_bot_never_lost_overall_only_if_it_lost_in_no_division():
    sweep, mixed = (fit(2, [table(0, 1, won=5, lost=lost)]) for lost in (0, 1))
    assert overall([(sweep, [0, 1]), (sweep, [0, 1])]).never_lost.tolist() == [True, False]
    assert overall([(sweep, [0, 1]), (mixed, [0, 1])]).never_lost.tolist() == [False, False]
