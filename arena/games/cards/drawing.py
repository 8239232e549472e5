"""What a picture of the table needs and no view has: the pile, the round, and the cards that just moved."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from arena.games.game import Scene
from arena.games.picture import CardPicture, DialPicture, Picture, SeatPicture

_PILE_DEPTH = 3


def hands_of(scene: Scene) -> list[list[str]]:
    hands = [list(view["hand"]) for view in scene.views]
    if scene.ends_round:
        for event in scene.latest:
            if event["event"] == "play":
                hands[event["seat"]].remove(event["card"])
    return hands


def card_table(
    scene: Scene,
    draw_card: Callable[[str], CardPicture],
    seats: Sequence[SeatPicture],
    dial: DialPicture,
    demand: str,
) -> Picture:
    """Return the table's picture. `demand` is what the seat to move must do, if that is unusual."""
    view = scene.views[0]
    drawn = {event["seat"]: len(event["cards"]) for event in scene.latest if event["event"] == "draw"}
    deal = next(event for event in reversed(scene.events) if event["event"] == "deal")
    direction = "↻ clockwise" if view["direction"] == 1 else "↺ anticlockwise"
    return Picture(
        seats=[replace(picture, just_drawn=drawn.get(seat, 0)) for seat, picture in enumerate(seats)],
        pile=[draw_card(card) for card in _pile(scene)],
        just_played=any(event["event"] == "play" for event in scene.latest),
        stock=view["stock"],
        dial=dial,
        status=" · ".join(filter(None, [f"round {deal['round']}", direction, demand])),
    )


def _pile(scene: Scene) -> list[str]:
    """The top few discards, the top one last."""
    cards: list[str] = []
    depth = _PILE_DEPTH
    for event in reversed(scene.events):
        match event:
            case {"event": "play", "card": card} | {"event": "deal", "top": card}:
                cards.insert(0, card)
            case {"event": "reshuffle"}:
                depth = min(depth, len(cards) + 1)
        if event["event"] == "deal" or len(cards) == depth:
            break
    return cards
