"""Whole matches for property tests."""

from hypothesis import strategies as st

from arena.games import get_game


@st.composite
def setups(draw, name):
    """The keywords of `new_match`, over all seats and options."""
    game = get_game(name)
    seats = draw(st.integers(game.min_seats, game.max_seats))
    rules = {}
    for option in game.options:
        if isinstance(option.default, bool):
            rules[option.name] = draw(st.booleans())
        elif option.choices:
            rules[option.name] = draw(st.sampled_from(option.choices))
    if rules.get("points"):
        rules["target"] = draw(st.integers(1, 200))
    return {"seats": seats, "rules": rules, "seed": draw(st.integers(0, 2**32))}


def at_random(legal, rng):
    return rng.choice(legal)


def stalling(legal, rng):
    """Mostly the move that keeps a round going, so that the stock is reshuffled again and again."""
    if rng.random() < 0.15:
        return rng.choice(legal)
    if legal[-1] in ("draw", "pass"):
        return legal[-1]
    return min(legal, key=lambda move: int(move) if move.lstrip("-").isdigit() else 0)


policies = st.sampled_from([at_random, stalling])
