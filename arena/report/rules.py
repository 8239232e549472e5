"""A game's rules as Markdown."""

import json
import re

from arena.bundled import DATA
from arena.games import Game
from arena.games.catalogue import BUILT_IN


def rules_markdown(game: Game) -> str:
    """The manual's sections for a built-in game. For any other, its summary and its options."""
    if game in BUILT_IN:
        manual = (DATA / "docs" / "rules.md").read_text(encoding="utf-8")
        sections = re.split(r"^(?=## )", manual, flags=re.MULTILINE)
        own = [section for section in sections if f"(`{game.name}`)" in section.partition("\n")[0]]
        return "".join(
            [*own, *(section for section in sections if section.startswith("## Both games"))]
        ).strip()
    options = [
        f"- `{each.name}` (default `{json.dumps(each.default)}`): {each.meaning}" for each in game.options
    ]
    seats = f"{game.min_seats} to {game.max_seats} seats."
    return "\n".join([f"## {game.name}", "", game.summary, "", seats, "", *options]).strip()
