"""A manifest's commands as they are typed on Windows, where case and the kind of slash do not matter."""

import re
from collections.abc import Collection

from arena.bots.project import is_source
from arena.process.languages import language_of

_QUOTED_OR_ESCAPED = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\\W"""


def with_slashes(command: str) -> str:
    """Return the command with the backslashes of its paths turned into slashes.

    A shell drops an unquoted backslash before a letter, so such a backslash must be meant as part of a path.
    """
    return re.sub(rf"({_QUOTED_OR_ESCAPED})|\\", lambda found: found[1] or "/", command)


def respelled(command: tuple[str, ...], paths: Collection[str]) -> tuple[str, ...]:
    """Return the command, with its toolchain and the bot's source files spelled as on this machine."""
    sources = {path.casefold(): path for path in sorted(paths) if is_source(path)}

    def source(word: str) -> str:
        path = word.strip().replace("\\", "/")
        inside = path.removeprefix("./")
        found = inside if inside in paths and is_source(inside) else sources.get(inside.casefold())
        return path.removesuffix(inside) + found if found else word

    words = list(map(source, command))
    if not words or words[0] in paths:
        return tuple(words)
    program = words[0].lower().removesuffix(".exe")
    if language_of(program):
        words[0] = program
        if program == "py" and words[1:] and re.fullmatch(r"-3(\.\d+)?", words[1]):
            del words[1]
    return tuple(words)
