"""Any game in words: its own where it has them, and otherwise a plain form that leaves nothing out."""

import json
from collections.abc import Sequence

from arena.games.game import Event, Game, View


def event_text(game: Game, event: Event, names: Sequence[str]) -> str:
    # The referee's own event reads the same in every game.
    if event.get("event") == "forfeit" and event.keys() == {"event", "seat"}:
        return f"{names[event['seat']]} forfeits"
    return (game.narrate and game.narrate(event, names)) or json.dumps(event, ensure_ascii=False)


def view_text(game: Game, view: View) -> str:
    return (game.narrate_view or plain_view)(view)


def plain_view(view: View) -> str:
    return " · ".join(f"{key.replace('_', ' ')} {_words(value)}" for key, value in view.items())


def rules_markdown(game: Game) -> str:
    if game.rules_text:
        return game.rules_text.strip()
    options = [
        f"- `{each.name}` (default `{json.dumps(each.default)}`): {each.meaning}" for each in game.options
    ]
    seats = f"{game.min_seats} to {game.max_seats} seats."
    return "\n".join([f"## {game.name}", "", game.summary, "", seats, "", *options]).strip()


def split_at_deal(events: Sequence[Event]) -> tuple[Sequence[Event], Sequence[Event]]:
    """The events before the first `deal`, which begins a round, and those from it on."""
    start = next((index for index, event in enumerate(events) if event.get("event") == "deal"), len(events))
    return events[:start], events[start:]


def _words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_words, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
