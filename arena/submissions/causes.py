"""The usual reasons why a first bot fails its check, in words that say what to do."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.base.text import listed, quoted
from arena.bots.bot import Bot
from arena.bots.project import is_source
from arena.match.record import Division


def evident_cause(files: Mapping[str, Path]) -> str:
    """Return what a failed bot's files show to be wrong, or ""."""
    code = [name for name in files if is_source(name)]
    if len(code) != 1:
        return ""
    (name,) = code
    # A byte order mark is all that some editors put into an empty file.
    if not files[name].read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        return f"{quoted(name)} is empty. Save it in your editor, and send it again."
    if Path(name).stem.casefold().startswith("strategy") and b"ready" not in files[name].read_bytes():
        return (
            f"{quoted(name)} is only one part of a starter kit, and does not talk to the arena by itself. "
            "Send the kit's whole folder, as a zip archive if you upload it."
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
