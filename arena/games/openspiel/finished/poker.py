"""What the poker games do alike: one card each, an ante of one chip, and many hands to a match."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from arena.base.text import counted, listed
from arena.games.game import Event, Game, Move, Scene, View
from arena.games.openspiel.finished import read_rules
from arena.games.openspiel.state import Setup, SpielState
from arena.games.picture import CardPicture, DialPicture, Picture, SeatPicture

_RANKS = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
_SUITS = {"S": ("♠", "spades"), "H": ("♥", "hearts")}
_SPELLING = {rank + suit: rank.replace("T", "10") + _SUITS[suit][0] for rank in _RANKS for suit in _SUITS}


class Table(NamedTuple):
    """The hand in play, as its events tell it. Lists go by seat."""

    number: int = 0
    hands: Sequence[Sequence[str]] = ()
    stakes: Sequence[int] = ()
    folded: Sequence[bool] = ()
    table_card: str = ""

    def after(self, event: Event) -> "Table":
        match event:
            case {"event": "deal", "hand_number": number, "hands": hands}:
                return Table(number, hands, [1] * len(hands), [False] * len(hands))
            case {"event": "table_card", "card": card}:
                return self._replace(table_card=card)
            case {"event": "move", "seat": seat, "does": does, "paid": paid}:
                stakes, folded = [*self.stakes], [*self.folded]
                stakes[seat] += paid
                folded[seat] = does == "fold"
                return self._replace(stakes=stakes, folded=folded)
        return self


class PokerState(SpielState):
    def __init__(self, setup: Setup, deal: bytes) -> None:
        self._table = Table()
        super().__init__(setup, deal)

    def view(self, seat: int) -> View:
        table = self._table
        return super().view(seat) | {
            "hand": table.hands[seat],
            "table_card": table.table_card,
            "pot": sum(table.stakes),
            "to_call": 0 if table.folded[seat] else max(table.stakes) - table.stakes[seat],
            "stakes": table.stakes,
            "folded": table.folded,
        }

    def scores(self) -> list[float]:
        return self._payoffs

    def reason(self) -> str:
        return f"hand {self._setup.hands} was the last" if self.to_move is None else ""

    @staticmethod
    def meaning(move: Move, view: View) -> tuple[str, int]:
        """Return "check", "bet", "call", "raise" or "fold", and the chips that the move costs."""
        raise NotImplementedError

    def _card(self, action: int) -> str:
        raise NotImplementedError

    def _describe(self, event: Event) -> None:
        event["does"], event["paid"] = self.meaning(event["move"], self.view(event["seat"]))
        self._table = self._table.after(event)

    def _go_on(self, events: list[Event]) -> list[Event]:
        """Tell in cards what OpenSpiel's events tell in numbers."""
        events = super()._go_on(events)
        kinds = [event["event"] for event in events]
        table = self._table
        if "payoffs" in kinds and table.folded.count(False) > 1:
            shown = [
                [] if has_folded else hand for hand, has_folded in zip(table.hands, table.folded, strict=True)
            ]
            events.insert(kinds.index("payoffs"), {"event": "showdown", "hands": shown})
        cards = [self._card(event["action"]) for event in events if event["event"] == "chance"]
        if not cards:
            return events
        if len(cards) == 1:
            events.append({"event": "table_card", "card": cards[0]})
        else:
            hands = [[card] for card in self._by_seat(cards)]
            events.append(
                {"event": "deal", "hand_number": self._hand + 1, "first": self.to_move, "hands": hands}
            )
        self._table = table.after(events[-1])
        return events


def ranks_at(seats: int) -> str:
    """Return the deck's ranks from the lowest. There is one more than there are seats."""
    return {2: "JQK", 3: "JQKA", 4: "TJQKA"}[seats]


def poker_game(raw: Game, state: type[PokerState], *, has_table_card: bool) -> Game:
    def label(move: Move, view: View) -> str:
        does, paid = state.meaning(move, view)
        return f"{does.capitalize()} ({paid})" if paid else does.capitalize()

    return replace(
        raw,
        conceal=lambda events, seat: [_concealed(event, seat) for event in raw.conceal(events, seat)],
        round_event="deal",
        hand_key="hand",
        narrate=_narrate,
        narrate_view=_narrate_view,
        move_label=label,
        draw=partial(_draw, "table" if has_table_card else ""),
        rules_text=read_rules(raw, "poker"),
    )


def _concealed(event: Event, seat: int) -> Event:
    if event["event"] != "deal":
        return event
    return event | {
        "hands": [hand if holder == seat else ["?"] for holder, hand in enumerate(event["hands"])]
    }


def _narrate(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case {"event": "deal", "hand_number": number, "first": first}:
            return f"hand {number}: each seat puts in a chip, and {names[first]} is first"
        case {"event": "move", "seat": seat, "does": does, "paid": paid}:
            cost = f", paying {counted(paid, 'chip')}" if paid else ""
            return f"{names[seat]} {does}s{cost}"
        case {"event": "table_card", "card": card}:
            return f"the table's card is {card}"
        case {"event": "showdown", "hands": hands}:
            shown = [f"{name} has {hand[0]}" for name, hand in zip(names, hands, strict=True) if hand]
            return f"showdown: {listed(shown)}"
        case {"event": "payoffs", "payoffs": payoffs}:
            best = max(payoffs)
            winners = [name for name, payoff in zip(names, payoffs, strict=True) if payoff == best]
            verb = "goes to" if len(winners) == 1 else "is shared by"
            return f"the pot {verb} {listed(winners)} ({best:+zg})"
        case {"event": "chance" | "observation"}:
            return ""
    return None


def _narrate_view(view: View) -> str:
    parts = [f"you hold {view['hand'][0]}"]
    if view["table_card"]:
        parts.append(f"the table has {view['table_card']}")
    parts.append(f"pot {view['pot']}")
    parts.append(f"{view['to_call']} to call" if view["to_call"] else "nothing to call")
    return " · ".join(parts)


def _draw(pile_name: str, scene: Scene) -> Picture:
    """Draw the last hand that was dealt. It is read from the events, since no view shows how a hand ends."""
    events = scene.events
    dealt_at = next(index for index in reversed(range(len(events))) if events[index]["event"] == "deal")
    table, totals, is_showdown = Table(), scene.views[0]["payoffs"], False
    for event in events[dealt_at:]:
        table = table.after(event)
        is_showdown |= event["event"] == "showdown"
        if event["event"] == "payoffs" and scene.ends_round:
            totals = [total + payoff for total, payoff in zip(totals, event["payoffs"], strict=True)]
    seats = [
        SeatPicture(
            hand=[_card_picture(card) for card in hand],
            is_face_up=is_showdown and not has_folded,
            text=f"{'folded · ' if has_folded else ''}{total:+zg} so far",
            chips=(stake, stake),
        )
        for hand, stake, has_folded, total in zip(
            table.hands, table.stakes, table.folded, totals, strict=True
        )
    ]
    return Picture(
        seats=seats,
        pile=[_card_picture(table.table_card)] if table.table_card else [],
        pile_name=pile_name,
        dial=DialPicture(face=str(sum(table.stakes)), caption="pot"),
        status=f"hand {table.number} of {scene.rules['hands']}" + (" · showdown" if is_showdown else ""),
        aim=f"Win the most chips in {counted(int(scene.rules['hands']), 'hand')}.",
        spelling=_SPELLING,
    )


def _card_picture(card: str) -> CardPicture:
    rank, suit = card[0], card[1]
    sign, suit_name = _SUITS[suit]
    return CardPicture(
        face=sign,
        corner=f"{rank.replace('T', '10')}\n{sign}",
        label=f"{_RANKS[rank]} of {suit_name}",
        colour="red" if suit == "H" else "black",
    )
