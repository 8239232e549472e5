from collections import Counter

import pytest

from arena.store.home import Home
from arena.tournament.enrol import enrol
from arena.tournament.plan import plan_flags
from arena.tournament.schedule import LegQueue, Pace
from arena.tournament.wanted import reschedule
from arena.workers.tasks import LegResult


@pytest.fixture
def schedule_of(tmp_path):
    def make(deals):
        settings = {
            "bots": ["random", "greedy", "careful"],
            "deals": deals,
            "division": {"game": "down-under"},
        }
        tournament, bots = enrol(home, plan_flags(home, settings, copy_to=home.sources))
        return LegQueue(home, tournament, reschedule(home, tournament, 200), bots, Pace())

    with Home(tmp_path) as home:
        yield make


def result(matches, seconds_each=0.01, starved=False):
    return LegResult([None] * matches, 0.0, matches * seconds_each, starved, "none")


def test_a_vast_schedule_is_lazy_and_the_tables_take_turns(schedule_of):
    schedule, given = schedule_of(10**12), Counter()
    for _ in range(60):
        leg = schedule.next_leg()
        given[leg.table_id] += len(leg.deals)
        schedule.returned(leg, result(len(leg.deals)))
    assert len(leg.deals) == 100
    assert len(given) == 3
    assert max(given.values()) - min(given.values()) <= 2 * 100


def test_slow_bots_get_legs_of_one_deal(schedule_of):
    schedule = schedule_of(20)
    for _ in range(30):
        leg = schedule.next_leg()
        assert len(leg.deals) == 1
        schedule.returned(leg, result(1, seconds_each=3))


def test_what_a_leg_leaves_or_loses_is_given_out_again_and_nothing_twice(schedule_of):
    schedule, played, turn = schedule_of(300), [], 0
    while leg := schedule.next_leg():
        turn += 1
        count = [0, len(leg.deals) // 2, len(leg.deals)][turn % 3]
        played += [(leg.table_id, leg.rotation, number) for number, _ in leg.deals[:count]]
        schedule.returned(leg, result(count) if count else None)
    assert len(played) == len(set(played)) == 3 * 2 * 300


def test_each_table_has_its_own_deals_and_its_rotations_share_them(schedule_of):
    schedule = schedule_of(1)
    legs = list(iter(schedule.next_leg, None))
    assert len(legs) == 6
    assert (
        len({leg.deals[0][1] for leg in legs}) == len({(leg.table_id, leg.deals[0][1]) for leg in legs}) == 3
    )


def test_a_match_that_is_always_starved_is_left_for_a_later_run(schedule_of):
    schedule = schedule_of(1)
    while leg := schedule.next_leg():
        schedule.returned(leg, result(0, starved=True))
    assert schedule.abandoned == 6
