from collections import Counter
from itertools import combinations

import pytest

from arena.base.errors import BadInput
from arena.formats.round_robin import select_tables

KEY = bytes(32)
SHAPES = [(12, 2, 4), (13, 2, 2), (30, 4, 40), (20, 8, 50), (9, 4, 55), (11, 3, 2), (40, 3, 7)]


def loads(tables):
    return Counter(member for table in tables for member in table)


def reachable(tables):
    reached = {0}
    while more := {member for table in tables if reached & set(table) for member in table} - reached:
        reached |= more
    return reached


def test_every_combination_plays_if_it_fits():
    assert select_tables(6, 3, 10, set(), KEY) == list(combinations(range(6), 3))
    assert len(select_tables(6, 3, 9, set(), KEY)) < 20
    assert select_tables(2, 3, 10, set(), KEY) == []


@pytest.mark.parametrize(("field", "seats", "most"), SHAPES)
def test_a_selection_is_connected_balanced_and_within_the_most(field, seats, most):
    tables = select_tables(field, seats, most, set(), KEY)
    assert len(set(tables)) == len(tables)
    assert all(len(set(table)) == seats for table in tables)
    assert reachable(tables) == set(range(field))
    assert most - 2 <= min(loads(tables).values()) <= max(loads(tables).values()) <= most
    met = Counter(pair for table in tables for pair in combinations(table, 2))
    meetings = [met[pair] for pair in combinations(range(field), 2)]
    assert max(meetings) - min(meetings) <= 4


@pytest.mark.parametrize(("field", "seats", "most"), SHAPES)
def test_asking_again_adds_nothing_and_a_newcomer_only_adds_its_own_tables(field, seats, most):
    tables = select_tables(field, seats, most, set(), KEY)
    assert select_tables(field, seats, most, set(tables), KEY) == tables
    grown = select_tables(field + 1, seats, most, set(tables), KEY)
    assert [table for table in grown if field not in table] == tables
    assert loads(grown)[field] == most


def test_the_seed_decides_the_selection():
    assert select_tables(12, 3, 6, set(), KEY) == select_tables(12, 3, 6, set(), KEY)
    assert select_tables(12, 3, 6, set(), KEY) != select_tables(12, 3, 6, set(), b"other")


def test_tables_with_over_a_million_seats_are_refused_before_any_is_chosen():
    with pytest.raises(BadInput, match="max_tables_per_bot"):
        select_tables(30, 8, 1_000_000, (), b"key")
