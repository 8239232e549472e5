"""The usual reasons why a first bot fails its check, in words that say what to do."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.base.text import listed, quoted
from arena.bots.bot import Bot
from arena.bots.project import Project, is_source
from arena.match.record import Division


def evident_cause(files: Mapping[str, Path]) -> str:
    """Return what a failed bot's files show to be wrong, or ""."""
    code = [name for name in files if is_source(name)]
    if len(code) != 1:
        return ""
    (name,) = code
    text = Project(files).text(name)
    if not text.strip():
        return f"{quoted(name)} is empty. Save it in your editor, and send it again."
    if len(files) == 1 and "ready" not in text.casefold():
        return (
            f"{quoted(name)} never answers the arena's hello. If it is only one part of a starter kit, "
            "send the kit's whole folder, as a zip archive if you upload it."
        )
    return ""


def why_no_table(bot: Bot, divisions: Sequence[Division]) -> str:
    """Return why a bot plays in none of these divisions."""
    keys = {"games": bot.recipe.games, "seats": bot.recipe.seats}
    says = [f"{key} = [{', '.join(map(quoted, given))}]" for key, given in keys.items() if given is not None]
    tables = listed(dict.fromkeys(f"{each.game} at {each.seats} seats" for each in divisions))
    here = f", and here it would play {tables}" if tables else ""
    return (
        f"{bot.name} plays none of these games. Its bot.toml says {listed(says)}{here}. Change or remove "
        "that."
    )
