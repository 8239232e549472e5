"""The usual reasons why a first bot fails its check, in words that say what to do."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from arena.base.text import listed, quoted
from arena.bots.bot import Bot
from arena.bots.project import Project, is_source
from arena.match.record import Division, Fault

# What each kit's toolchain says when one of the kit's other files is missing.
_LACKS_A_PART = re.compile(
    r"No module named '(turn|strategy)'"
    r"|Cannot find module '\./(strategy|log)\.js'"
    r"|(json|turn)\.hpp'?:? (No such file|file not found)"
    r"|symbol: +class Turn\b"
    r"|undefined: Turn\b"
    r"|file not found for module `strategy`|`crate::turn`"
    r"|name 'Turn' could not be found"
)
_WHOLE_KIT = "Send the kit's whole folder, as a zip archive if you upload it."


def beginners_mistake(files: Mapping[str, Path], build_output: str, fault: Fault | None = None) -> str:
    """Return what a failed bot's files and its failure together show to be wrong, or ""."""
    code = [name for name in files if is_source(name)]
    if len(code) != 1:
        return ""
    (name,) = code
    text = Project(files).text(name)
    if not text.strip():
        return f"{quoted(name)} is empty. Save it in your editor, and send it again."
    if _LACKS_A_PART.search(fault.log if fault else build_output):
        return f"{quoted(name)} is only one part of a starter kit. {_WHOLE_KIT}"
    has_only_ended = fault and fault.starting and fault.message == "it exited with code 0"
    if has_only_ended and "ready" not in text.casefold():
        is_a_strategy = PurePosixPath(name).stem.lower() == "strategy"
        advice = _WHOLE_KIT if is_a_strategy else 'It must reply {"ready": true}.'
        return f"{quoted(name)} never answers the arena's hello. {advice}"
    return ""


def why_no_table(bot: Bot, divisions: Sequence[Division]) -> str:
    """Return why a bot plays in none of these divisions."""
    says = []
    for key, values in (("games", bot.recipe.games), ("seats", bot.recipe.seats)):
        if values is not None:
            says.append(f"{key} = [{', '.join(map(quoted, values))}]")
    tables = dict.fromkeys(f"{division.game} at {division.seats} seats" for division in divisions)
    here = f", and here it would play {listed(tables)}" if tables else ""
    return (
        f"{bot.name} plays none of these games. Its bot.toml says {listed(says)}{here}. Change or remove "
        "that."
    )
