"""A table of Crazy Eights."""

from functools import cache
from typing import Literal

from arena.games.cards.drawing import card_table, hands_of
from arena.games.crazy_eights.narration import SUIT_NAMES
from arena.games.game import Scene
from arena.games.picture import CardPicture, DialPicture, Picture, SeatPicture
from arena.text import counted

# U+FE0E keeps phones from drawing the suits as emoji.
_SIGNS = {"C": "♣\ufe0e", "D": "♦\ufe0e", "H": "♥\ufe0e", "S": "♠\ufe0e"}
_COLOURS: dict[str, Literal["black", "red"]] = {"C": "black", "D": "red", "H": "red", "S": "black"}


def draw(scene: Scene) -> Picture:
    view = scene.views[0]
    suit, scores = view["suit"], view["scores"]
    for event in scene.latest:
        match event["event"]:
            case "play":
                suit = event["suit"]
            case "score":
                scores = event["scores"]
    seats = []
    for hand, score in zip(hands_of(scene), scores, strict=True):
        points = f" · {score} pts" if scene.rules["points"] else ""
        seats.append(SeatPicture(hand=[*map(_card, hand)], text=counted(len(hand), "card") + points))
    dial = DialPicture(face=_SIGNS[suit], caption=SUIT_NAMES[suit], look=_COLOURS[suit])
    demand = f"{view['owed']} to draw" if view["owed"] and not scene.ends_round else ""
    return card_table(scene, _card, seats, dial, demand)


@cache
def _card(name: str) -> CardPicture:
    rank, suit = name[0].replace("T", "10"), name[1]
    sign, label = _SIGNS[suit], f"{rank} of {SUIT_NAMES[suit]}"
    return CardPicture(face=sign, corner=f"{rank}\n{sign}", label=label, colour=_COLOURS[suit])
