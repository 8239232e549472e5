from random import Random

import pytest
import trueskill

from arena.rating.classic import classic
from arena.rating.ratings import overall


def test_classic_is_the_packages_rating_without_drift():
    rng = Random(1)
    package = trueskill.TrueSkill(tau=0, draw_probability=0.001)
    expected = [package.create_rating() for _ in range(5)]
    matches = []
    for _ in range(200):
        entrants = rng.sample(range(5), rng.choice([2, 2, 3]))
        places = [rng.randint(1, 2 + entrant) for entrant in entrants]
        matches.append((entrants, places))
        rated = package.rate([[expected[entrant]] for entrant in entrants], ranks=places)
        for entrant, (rating,) in zip(entrants, rated, strict=True):
            expected[entrant] = rating
    ratings = classic(5, matches)
    assert list(ratings.mu) == pytest.approx([rating.mu for rating in expected])
    assert list(ratings.sigma) == pytest.approx([rating.sigma for rating in expected])


def test_places_go_by_seat_and_may_be_shared():
    ratings = classic(4, [((3, 1, 0, 2), bytes([4, 2, 2, 1]))])
    assert ratings.mu[2] > ratings.mu[0] > ratings.mu[3]
    assert ratings.mu[0] == pytest.approx(ratings.mu[1], abs=0.01)
    assert ratings.never_lost.tolist() == [False, False, True, False]
    assert ratings.never_won.tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("mu", "places"),
    [([0, 1000], [1, 2]), ([60, 0, 0, 150, 190], [2, 1, 2, 2, 2])],
    ids=["underflow", "negative root"],
)
def test_a_match_that_the_package_cannot_weigh_leaves_the_ratings_alone(monkeypatch, mu, places):
    # Reaching such a gap by play takes too many matches for a test.
    starts = (trueskill.Rating(start, 1) for start in mu)
    monkeypatch.setattr(trueskill.TrueSkill, "create_rating", lambda _: next(starts))
    assert classic(len(mu), [(range(len(mu)), places)]).mu.tolist() == mu


def test_classic_ratings_can_be_averaged():
    ratings = classic(2, [((0, 1), (1, 2)), ((0, 1), (1, 2)), ((0, 1), (2, 1))] * 40)
    assert overall([(ratings, [0, 1]), (ratings, [0, 1])]).rank_range.tolist() == [[1, 1], [2, 2]]
    assert overall([(ratings, [0, 1]), (ratings, [1, 0])]).rank_range.tolist() == [[1, 2], [1, 2]]
