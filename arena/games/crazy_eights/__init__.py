"""All that the arena knows of Crazy Eights."""

from arena.games.cards import read_rules
from arena.games.cards.piles import conceal
from arena.games.crazy_eights import drawing, encoding, evaluator, events, narration, rules, sampler
from arena.games.game import Game

GAME = Game(
    name="crazy-eights",
    summary="Be first to empty your hand. Eights are wild, and the queen of spades draws five.",
    start=rules.CrazyEights,
    conceal=conceal,
    options=rules.OPTIONS,
    adjust_rules=rules.adjust_rules,
    sampler=sampler.sampler,
    evaluator=evaluator.EVALUATOR,
    encoding=encoding.ENCODING,
    narrate=narration.narrate,
    narrate_view=narration.narrate_view,
    draw=drawing.draw,
    rules_text=read_rules(__name__),
    view_type=events.CrazyEightsView,
    event_types=events.EVENT_TYPES,
    check_rules={
        "twos_draw_two": True,
        "jacks_skip": True,
        "aces_reverse": True,
        "draw_until_playable": True,
        "points": True,
        "target": 40,
    },
)
