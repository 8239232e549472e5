"""All that the arena knows of Down Under."""

from arena.games.cards import read_rules
from arena.games.cards.piles import conceal
from arena.games.down_under import drawing, encoding, evaluator, events, narration, rules, sampler
from arena.games.game import Game

GAME = Game(
    name="down-under",
    summary="Add a card to a running total. Avoid multiples of 11 and anything over 77.",
    start=rules.DownUnder,
    conceal=conceal,
    options=rules.OPTIONS,
    sampler=sampler.sampler,
    evaluator=evaluator.EVALUATOR,
    encoding=encoding.ENCODING,
    narrate=narration.narrate,
    narrate_view=narration.narrate_view,
    draw=drawing.draw,
    rules_text=read_rules(__name__),
    view_type=events.DownUnderView,
    event_types=events.EVENT_TYPES,
    check_rules={"deck": "lobo", "repeats_cost": True},
)
