"""A table of Down Under."""

from dataclasses import replace
from functools import cache

from arena.games.cards.drawing import card_table, hands_of
from arena.games.down_under.rules import CHIPS, HIGHEST_TOTAL, VALUES
from arena.games.game import Scene
from arena.games.picture import CardPicture, DialPicture, Picture, SeatPicture

_AIM = f"Be the last seat in. Each has {CHIPS} chips, and is out when it must pay and cannot."
_SIGNS = {"reverse": "⇄", "x2": "×2", "-10": "−10"}


def draw(scene: Scene) -> Picture:
    view = scene.views[0]
    total, chips, out = view["total"], list(view["chips"]), list(view["out"])
    for event in scene.latest:
        match event["event"]:
            case "play":
                total = event["total"]
            case "chip":
                chips[event["seat"]] = event["chips"]
            case "out":
                out[event["seat"]] = True
    seats = []
    for seat, hand in enumerate(hands_of(scene)):
        cards = [_card(card) for card in hand]
        if out[seat]:
            seats.append(SeatPicture(hand=cards, text="out", is_out=True))
        else:
            seats.append(SeatPicture(hand=cards, chips=(chips[seat], CHIPS)))
    is_costly = total > HIGHEST_TOTAL or (total != 0 and total % 11 == 0)
    dial = DialPicture(face=str(total), caption="total", look="alarm" if is_costly else "plain")
    demand = f"{view['to_play']} to play" if view["doubled"] and not scene.ends_round else ""
    table = card_table(scene, _card, seats, dial, demand)
    spelling = _SIGNS | {str(total): str(total).replace("-", "−")}
    return replace(table, aim=_AIM, cause=_cause(scene, total), spelling=spelling)


def _cause(scene: Scene, total: int) -> str:
    causes = []
    for event in scene.latest:
        match event:
            case {"event": "play", "card": "reverse"}:
                causes.append("Play changes direction.")
            case {"event": "play", "card": "x2"}:
                causes.append("The next seat must play two cards.")
            case {"event": "chip" | "out" as kind}:
                if total > HIGHEST_TOTAL:
                    causes.append(f"{total} is over {HIGHEST_TOTAL}.")
                else:
                    causes.append(f"{total} is a multiple of 11.")
                if kind == "out":
                    causes.append("It had no chip left to pay.")
    return " ".join(causes)


@cache
def _card(name: str) -> CardPicture:
    sign = _SIGNS.get(name, name)
    if name in ("reverse", "x2"):
        return CardPicture(face=sign, corner=sign, label=name, colour="purple")
    if VALUES[name] <= 0:
        return CardPicture(face=sign, corner=sign, label=name, colour="blue")
    return CardPicture(face=sign, corner=sign, label=name, colour="red" if VALUES[name] > 10 else "black")
