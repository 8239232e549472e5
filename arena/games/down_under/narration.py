"""Down Under in words."""

from collections.abc import Sequence

from arena.games.cards.events import narrate_stock
from arena.games.game import Event, View
from arena.games.narration import plain_view


def narrate(event: Event, names: Sequence[str]) -> str | None:
    match event:
        case {"event": "deal", "round": number, "first": first}:
            return f"round {number}: {names[first]} is first"
        case {"event": "play", "seat": seat, "card": card, "total": total}:
            return f"{names[seat]} plays {card} for a total of {total}"
        case {"event": "chip", "seat": seat, "chips": chips}:
            return f"{names[seat]} pays a chip ({chips} left)"
        case {"event": "out", "seat": seat}:
            return f"{names[seat]} is out"
    return narrate_stock(event, names)


def narrate_view(view: View) -> str:
    return plain_view({key: value for key, value in view.items() if value or key == "total"})
