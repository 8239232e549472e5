import pytest
import trueskill

from arena.rating.classic import classic
from arena.rating.ratings import overall


def test_classic_is_the_packages_rating_without_drift():
    package = trueskill.TrueSkill(tau=0, draw_probability=0.001)
    a, b = trueskill.rate_1vs1(package.create_rating(), package.create_rating(), env=package)
    b, a = trueskill.rate_1vs1(b, a, env=package)
    a, b = trueskill.rate_1vs1(a, b, drawn=True, env=package)
    ratings = classic(2, [((0, 1), (1, 2)), ((0, 1), (2, 1)), ((0, 1), (1, 1))])
    assert [*ratings.mu, *ratings.sigma] == pytest.approx([a.mu, b.mu, a.sigma, b.sigma])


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
