import numpy as np
import pytest

from arena.rating.fit import fit
from arena.rating.settle import FIRST_WAVE, settle
from arena.rating.tally import Tally
from benchmarks.calibration.play import CARDS, empty_tables, play_up_to
from tests.rating.results import table


def settled(count, tables, margin=0.02, max_deals=10_000):
    return settle(count, tables, margin=margin, max_deals=max_deals)


def test_every_table_plays_a_first_wave_within_the_budget():
    tables = empty_tables(3, 2)
    assert settled(3, tables).wanted == [FIRST_WAVE] * 3
    assert settled(3, tables, max_deals=5).wanted == [5] * 3
    assert settled(3, tables).pairs == [(0, 1, "open"), (1, 2, "open")]


def test_a_newcomer_plays_its_first_wave_before_anyone_plays_more():
    settlement = settled(3, [table(1, 2, won=49, lost=51), table(0, 1), table(0, 2)])
    assert settlement.order == [2, 1, 0]
    assert settlement.wanted == [100, FIRST_WAVE, FIRST_WAVE]


def test_the_next_wave_goes_only_to_the_open_pair():
    tables = [table(0, 1, won=90, lost=10), table(0, 2, won=90, lost=10), table(1, 2, won=52, lost=48)]
    settlement = settled(3, tables)
    assert settlement.pairs == [(0, 1, "separated"), (1, 2, "open")]
    assert settlement.wanted[:2] == [100, 100]
    assert 150 <= settlement.wanted[2] <= 200


def test_a_gap_that_one_look_would_accept_is_not_enough_for_many_looks():
    tables = [table(0, 1, won=62, lost=38)]
    assert fit(2, tables).ahead[0, 1]
    assert settled(2, tables).pairs == [(0, 1, "open")]


def test_neighbours_are_level_once_their_gap_is_known_to_be_within_the_margin():
    tables = [table(0, 1, won=505, lost=495)]
    assert settled(2, tables, margin=0.02).pairs == [(0, 1, "open")]
    settlement = settled(2, tables, margin=0.08)
    assert (settlement.pairs, settlement.wanted) == ([(0, 1, "level")], [1000])


def test_a_bot_that_always_wins_is_separated_after_the_first_wave():
    settlement = settled(2, [table(0, 1, lost=FIRST_WAVE)])
    assert (settlement.pairs, settlement.wanted) == ([(1, 0, "separated")], [FIRST_WAVE])


@pytest.mark.parametrize(("max_deals", "wanted"), [(120, 120), (100, 100), (50, 100)])
def test_the_budget_caps_a_wave_and_takes_no_deals_away(max_deals, wanted):
    settlement = settled(2, [table(0, 1, won=51, lost=49)], max_deals=max_deals)
    assert (settlement.pairs, settlement.wanted) == ([(0, 1, "open")], [wanted])


def test_neighbours_that_share_no_table_play_their_other_opponents():
    tables = [table(0, 1, won=70, lost=30), table(0, 2, won=71, lost=29), table(3, 0, won=95, lost=5)]
    assert [deals > 100 for deals in settled(4, tables).wanted] == [True, True, False]


def test_when_their_own_tables_are_full_the_chain_between_them_plays():
    tables = [table(0, 1, won=900, lost=100), table(1, 2, won=10, lost=10), table(3, 2, won=900, lost=100)]
    assert settled(4, tables, max_deals=1000).wanted[1] > 20


@pytest.mark.parametrize("upsets", [0, 2])
def test_a_far_weaker_bots_tables_get_nothing_once_an_open_pairs_own_is_full(upsets):
    weak = [table(each, 2, won=40 - upsets, lost=upsets) for each in (0, 1)]
    settlement = settled(3, [table(0, 1, won=1505, lost=1495), *weak], max_deals=3000)
    assert settlement.pairs == [(0, 1, "open"), (1, 2, "separated")]
    assert settlement.wanted == [3000, 40, 40]


def test_a_full_pair_is_helped_by_the_tables_that_could_settle_it_and_by_no_others():
    tables = [table(0, 1, won=545, lost=455), table(0, 2, won=75, lost=25), table(1, 2, won=70, lost=30)]
    tables += [table(each, 3, won=100) for each in range(3)]
    settlement = settled(4, tables, max_deals=1000)
    assert [status for *_, status in settlement.pairs] == ["open", "separated", "separated"]
    assert [deals > 100 for deals in settlement.wanted[1:]] == [True, True, False, False, False]


def test_no_deals_are_spent_on_entrants_that_nothing_compares():
    settlement = settled(4, [table(0, 1, won=90, lost=10), table(2, 3, won=80, lost=20)])
    assert settlement.pairs == [(0, 2, "open"), (2, 3, "separated"), (3, 1, "open")]
    assert settlement.wanted == [100, 100]


@pytest.mark.parametrize("seats", range(2, 9))
def test_waves_find_the_true_order_at_a_selection_of_tables(seats):
    rng, count = np.random.default_rng(seats), seats + 2
    strengths = -1.5 * np.arange(count)
    tables = [([(first + seat) % count for seat in range(seats)], Tally(seats)) for first in range(count)]
    for _ in range(15):
        settlement = settled(count, tables)
        play_up_to(rng, strengths, tables, settlement.wanted, CARDS)
    assert settlement.pairs == [(a, a + 1, "separated") for a in range(count - 1)]
    assert settled(count, tables).wanted == settlement.wanted
