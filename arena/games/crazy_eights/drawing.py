"""A table of Crazy Eights."""

from dataclasses import replace
from functools import cache
from typing import Literal

from arena.base.text import counted
from arena.games.cards.drawing import card_table, hands_of
from arena.games.crazy_eights.narration import SUIT_NAMES
from arena.games.crazy_eights.rules import DECK, QUEEN
from arena.games.game import Event, Scene
from arena.games.picture import CardPicture, DialPicture, Picture, SeatPicture

# U+FE0E keeps phones from drawing the suits as emoji.
_SIGNS = {"C": "♣\ufe0e", "D": "♦\ufe0e", "H": "♥\ufe0e", "S": "♠\ufe0e"}
_COLOURS: dict[str, Literal["black", "red"]] = {"C": "black", "D": "red", "H": "red", "S": "black"}
_SPELLING = {card: card[0].replace("T", "10") + _SIGNS[card[1]] for card in DECK}
_SPELLING |= {suit: f"{_SIGNS[suit]} {name}" for suit, name in SUIT_NAMES.items()}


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
    aim = "Match the top card's rank or suit."
    if scene.rules["points"]:
        aim += f" A round's winner scores the others' cards, and {scene.rules['target']} points win."
    table = card_table(scene, _card, seats, dial, demand)
    return replace(table, aim=aim, cause=_cause(scene), spelling=_SPELLING)


def _cause(scene: Scene) -> str:
    if any(event["event"] == "draw" for event in scene.latest):
        before = scene.events[-len(scene.latest) - 1]
        return _penalty(scene, _card_of(before)) or "It had no card to play."
    card = next(filter(None, map(_card_of, scene.latest)), "")
    if not card or not all(hands_of(scene)):
        return ""
    effects = {
        "8": "An eight is wild.",
        "J": "A jack skips the next seat." if scene.rules["jacks_skip"] else "",
        "A": "An ace changes the direction of play." if scene.rules["aces_reverse"] else "",
    }
    return _penalty(scene, card) or effects.get(card[0], "")


def _card_of(event: Event) -> str:
    return str(event.get("card") or event.get("top") or "")


def _penalty(scene: Scene, card: str) -> str:
    if card == QUEEN and scene.rules["queen_draws_five"]:
        return "The queen of spades costs the next seat five cards."
    if card[:1] == "2" and scene.rules["twos_draw_two"]:
        return "Each two costs the next seat two cards."
    return ""


@cache
def _card(name: str) -> CardPicture:
    rank, suit = name[0].replace("T", "10"), name[1]
    sign, label = _SIGNS[suit], f"{rank} of {SUIT_NAMES[suit]}"
    return CardPicture(face=sign, corner=f"{rank}\n{sign}", label=label, colour=_COLOURS[suit])
