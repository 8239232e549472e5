"""Marks from scores, and what counts as settled."""

import pytest

from arena.base.errors import BadInput
from arena.classroom.marks import histogram, mark_working_bot
from arena.model.grading import Scale, Scheme
from arena.rating.score import Score
from arena.tournament.file import read_keys

SCHEME = Scheme(40, {"greedy": 30}, Scale("expert", 0.35, 0.5, 10), -10)


def score(share, reach):
    return Score(share, (share - reach, share + reach), 100)


@pytest.mark.parametrize(
    ("greedy", "expert", "is_late", "mark", "settled"),
    [
        (score(0.6, 0.05), score(0.6, 0.05), False, 80, True),
        (score(0.6, 0.05), score(0.2, 0.05), True, 60, True),
        (score(0.4, 0.05), score(0.425, 0.005), False, 45, True),
        (score(0.4, 0.05), score(0.425, 0.05), False, 45, False),
        (score(0.53, 0.05), score(0.2, 0.05), False, 40, False),
    ],
)
def test_a_mark_is_the_sum_of_its_parts(greedy, expert, is_late, mark, settled):
    marked = mark_working_bot(SCHEME, {"greedy": greedy, "expert": expert}, is_late=is_late)
    assert (marked.mark, marked.settled, marked.growth is None) == (mark, settled, settled)


def test_the_advised_deals_would_settle_it():
    def marked(shrink):
        scores = {"greedy": score(0.53, 0.05 / shrink), "expert": score(0.4, 0.06 / shrink)}
        return mark_working_bot(SCHEME, scores, is_late=False)

    needed = marked(1).growth ** 0.5
    assert (marked(needed * 0.98).settled, marked(needed * 1.02).settled) == (False, True)


def test_a_mark_is_never_below_0_and_waits_for_matches():
    marked = mark_working_bot(Scheme(5, {"greedy": 30}, late=-10), {}, is_late=True)
    assert (marked.mark, marked.settled) == (0, False)


def test_the_histogram_counts_full_marks_in_its_top_bar():
    lines = [*histogram([0, 0, 30, 95, 100], 100)]
    assert (lines[0], lines[6], lines[9]) == ("from 90 │██ 2", "from 30 │█ 1", " from 0 │██ 2")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"marks": {"late": 10}}, "late"),
        ({"marks": {"work": 10}}, 'Did you mean "works"'),
        ({"marks": {"score": {"against": "a", "from": 0.5, "to": 0.5, "points": 1}}}, "must be below"),
        ({"marks": {"score": {"against": "a", "from": 35, "to": 50, "points": 1}}}, "from"),
        ({"exceptions": {"41": {"reason": "ill"}}}, "changes nothing"),
    ],
)
def test_a_wrong_scheme_is_refused(keys, words):
    with pytest.raises(BadInput, match=words):
        read_keys(keys)
