"""Wording shared by every message, and the one place where strangers' text is made safe to print."""

import json
import re
from collections.abc import Iterable, Sequence

# Control characters drive terminals, direction marks reorder what is around them, and lone surrogates
# cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Show as escapes whatever a terminal would obey. Line ends and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Return the text as `printable` does, for a place where a line end could forge a row or a message."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def decoded(data: bytes) -> str:
    """Read a program's output, with escapes for bytes that are not UTF-8."""
    return data.decode("utf-8", "backslashreplace")


def decode_text(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or UTF-32. Bytes that are not UTF-8 become lone surrogates.

    The byte-order mark at its start, and the Ctrl-Z with which old editors end a file, are left out.
    """
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    return text.lstrip("\ufeff").rstrip("\x1a")


def is_unicode(text: str) -> bool:
    """Return whether `decode_text` could read every byte of this text."""
    return not re.search("[\udc80-\udcff]", text)


def quoted(value: object, limit: int = 80) -> str:
    text = str(value)
    return f'"{one_line(text[:limit])}{"…" if len(text) > limit else ""}"'


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write "1 match" or "1,200 matches"."""
    if number == 1:
        return f"1 {noun}"
    if not plural:
        plural = f"{noun}es" if noun.endswith("ch") else f"{noun}s"
    return f"{number:,} {plural}"


def listed(words: Iterable[str], last: str = "and") -> str:
    """Write "a, b and c"."""
    *most, final = list(words) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def as_key(text: str) -> str:
    """Fold the ways to write one key: "Move MS", "move-ms" and "move_ms" are the same."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Return the sentence that follows an unknown name: the nearest right one, or else the choices."""
    import difflib

    choices = {as_key(name): name for name in known}
    key = as_key(wrong[:100])
    # Part of a long name, such as a student's number, is nearer to it than any other name is.
    holding = [choice for choice in choices if len(key) > 3 and key in choice]
    nearest = (
        difflib.get_close_matches(key, choices, n=1, cutoff=0.9)
        or difflib.get_close_matches(key, holding, n=1, cutoff=0)
        or difflib.get_close_matches(key, choices, n=1)
    )
    if nearest:
        return f"Did you mean {quoted(choices[nearest[0]])}?"
    names = [quoted(name) if "," in name else name for name in choices.values()]
    if len(names) > 12:
        return f"The choices include {listed(names[:12])}."
    return f"Choose from {listed(names)}." if names else "There are none."


def some_of(names: Sequence[str], most: int = 10) -> str:
    """Write the names as `listed` does, with a count in place of those past `most`."""
    if len(names) <= most:
        return listed(names)
    return listed([*names[:most], f"{len(names) - most} more"])
