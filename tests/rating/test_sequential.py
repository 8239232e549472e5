from itertools import cycle, islice

import pytest

from arena.rating.sequential import MIN_DEALS, Duel


def after(points, margin=0.02):
    duel = Duel(margin)
    for one in points:
        duel.add(one)
    return duel


def test_a_duel_starts_knowing_nothing():
    duel = Duel()
    assert (duel.verdict, duel.deals, duel.progress) == ("undecided", 0, 0)
    assert (duel.score, duel.interval) == (0.5, (0, 1))


def test_the_ratio_follows_from_the_deals_won_twice_and_lost_twice():
    won, lost, deals = 12, 7, 40
    x = (won - lost) / (2 * (deals + 2))
    v = (won + lost + 2) / (4 * (deals + 2)) - x**2
    assert after([2] * won + [0] * lost + [1] * 21).llr == pytest.approx(deals * 0.02 * (x - 0.01) / v)


@pytest.mark.parametrize(("points", "verdict"), [(2, "stronger"), (0, "not-stronger")])
def test_even_a_sweep_waits_for_the_least_number_of_deals(points, verdict):
    duel = after([points] * (MIN_DEALS - 1))
    assert duel.verdict == "undecided"
    assert 0.9 < duel.progress < 1
    duel.add(points)
    assert (duel.verdict, duel.progress) == (verdict, 1)


def test_a_bot_that_splits_every_deal_with_its_copy_is_soon_not_stronger():
    duel = after([1] * 1000)
    assert (duel.verdict, duel.score) == ("not-stronger", 0.5)
    assert duel.deals < 100


def test_a_tie_counts_as_half():
    duel = after([1.5] * 200)
    assert (duel.verdict, duel.score) == ("stronger", 0.75)


def test_deals_after_the_verdict_change_nothing():
    duel = after([2] * MIN_DEALS + [0] * 1000)
    assert (duel.verdict, duel.deals, duel.score) == ("stronger", MIN_DEALS, 1)


@pytest.mark.parametrize("splits", [0, 3, 5, 7, 9, 20])
def test_a_stronger_bots_interval_lies_above_a_half(splits):
    duel = after(islice(cycle([2, 0] * 7 + [2] + [1] * splits), 10_000))
    assert duel.verdict == "stronger"
    assert 0.5 < duel.interval[0] < duel.score < duel.interval[1]


def test_a_wider_margin_decides_sooner():
    even = [2, 0] * 5000
    assert after(even, margin=0.1).deals < after(even, margin=0.02).deals / 20


@pytest.mark.parametrize("margin", [0, -0.1, 0.5, float("nan")])
def test_a_margin_that_no_score_could_show_is_refused(margin):
    with pytest.raises(ValueError, match="margin"):
        Duel(margin)


def test_points_that_are_no_number_are_refused():
    with pytest.raises(ValueError, match="nan points"):
        Duel().add(float("nan"))
