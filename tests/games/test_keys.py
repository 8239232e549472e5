"""Vectors worked out from "Shuffles and seeds" in docs/rules.md. Stored matches rely on every one."""

import pytest

from arena.games import new_match
from arena.games.keys import (
    bot_seed,
    deal_key,
    derive,
    key_from_seed,
    ordered,
    seating,
    shuffled,
    stand_in_move,
)

KEY = bytes.fromhex("ad31aeab47b6dd342516f37bfdf0de4051d987f3a2eab11558beb1b2fb022bc9")


def test_derive_is_shake_256_of_the_key_and_the_label():
    assert derive(b"", "").hex() == "46b9dd2b0ba88d13233b3feb743eeb243fcd52ea62b81b82b50c27646ed5762f"
    assert derive(KEY, "größe", 8).hex() == "df5fd1352374c8d3"


def test_ordered_sorts_by_eight_bytes_for_each_item():
    assert "".join(ordered("abcdefghij", KEY, "label")) == "hfidcjabeg"
    assert ordered([], KEY, "label") == []


def test_each_round_and_reshuffle_has_its_own_shuffle():
    assert "".join(shuffled("abcdefghij", KEY)) == "ecjdfibgha"
    assert "".join(shuffled("abcdefghij", KEY, 2)) == "hijgaecdfb"
    assert "".join(shuffled("abcdefghij", KEY, 2, 3)) == "ifagdchbej"


def test_a_number_and_its_text_are_the_same_seed():
    assert key_from_seed(42) == key_from_seed("42") == KEY


def test_a_seed_that_is_not_utf_8_is_taken_as_its_escape():
    assert key_from_seed("\udcff") == key_from_seed("\\udcff")


def test_a_deal_comes_from_the_seed_the_division_the_table_and_the_number():
    deal = deal_key(KEY, "down-under", "ada@01,bob@02", 7)
    assert deal.hex() == "aed9ddc79b7159fcefb73d7cfa4ba52d7a32a89c4b88bf6946ef9fa48d53aaf2"


def test_a_rotation_moves_the_first_entrants_to_the_end():
    assert [seating(KEY, 4, rotation) for rotation in range(4)] == [
        [2, 0, 3, 1],
        [0, 3, 1, 2],
        [3, 1, 2, 0],
        [1, 2, 0, 3],
    ]


def test_each_seat_has_its_own_seed():
    assert [bot_seed(KEY, seat) for seat in range(3)] == [342213148, 1509963769, 1076088570]


def test_each_stand_in_move_has_its_own_bytes():
    assert "".join(stand_in_move(KEY, index, "abcde") for index in range(10)) == "bedabbabaa"


@pytest.mark.parametrize(
    ("game", "seats", "rules", "last_hand"),
    [
        ("down-under", 2, {}, "2 44 reverse 6 9"),
        ("down-under", 8, {"deck": "lobo"}, "66 8 -10 x2 8"),
        ("crazy-eights", 2, {}, "9S 5D 5H TC 4C JC 3S"),
        ("crazy-eights", 6, {}, "TC 5H 4C JC 6D"),
    ],
)
def test_the_decks_are_ordered_and_dealt_as_the_manual_says(game, seats, rules, last_hand):
    assert new_match(game, seats=seats, rules=rules, seed=KEY).view(seats - 1)["hand"] == last_hand.split()


def test_an_order_follows_all_eight_bytes_also_where_the_first_two_are_equal():
    ties = 0
    for number in range(300):
        stream = derive(b"key", str(number), 8 * 104)
        ranks = [stream[8 * index : 8 * index + 8] for index in range(104)]
        ties += len({rank[:2] for rank in ranks}) < 104
        assert ordered(range(104), b"key", str(number)) == sorted(range(104), key=ranks.__getitem__)
    assert ties > 10
