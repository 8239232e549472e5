"""TOML as people save and type it, with errors that name the line and what to do."""

import re
import tomllib

from arena.base.errors import BadInput
from arena.base.text import decode_text, one_line, quoted

SIZE_LIMIT = 1024 * 1024
NESTING_LIMIT = 16

_STRING_OR_COMMENT = re.compile(
    "({})".format(
        "|".join(
            [
                r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
                r"'{3}(?:[^']|'(?!''))*+'{0,5}",
                r'"(?:[^"\\\n]|\\.)*+"?',
                r"'[^'\n]*+'?",
                r"#.*",
            ]
        )
    )
)
_HEADER = re.compile(r"^[ \t]*+\[\[?[A-Za-z][\w .-]*+\]", re.MULTILINE)
_TIME_WITHOUT_SECONDS = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(?![:\d])")
# Web pages and word processors put these where a space, or nothing, was typed.
_ODD_SPACES = str.maketrans("\u00a0\u2009\u202f\u3000", "    ", "\u200b\ufeff")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def parse_toml(data: bytes, *, shown_as: str) -> dict[str, object]:
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"{shown_as}: it is larger than 1 MiB. Is this the right file?")
    text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    try:
        return tomllib.loads(_tidied(text, shown_as))
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        raise BadInput(_syntax_message(str(error), text, shown_as)) from None


def _tidied(text: str, shown_as: str) -> str:
    """The same lines without comments, with plain spaces, whole times and headers in lower case."""
    pieces = _STRING_OR_COMMENT.split(text)
    pieces[::2] = map(_tidied_code, pieces[::2])
    pieces[1::2] = ["" if piece[0] == "#" else piece for piece in pieces[1::2]]
    text = "".join(pieces)
    if found := _NOT_UTF8.search(text):
        number = text.count("\n", 0, found.start()) + 1
        raise BadInput(
            f"{shown_as}, line {number}: it has a letter in an unknown code page. Save the file as UTF-8."
        )
    pieces[1::2] = ["\n" * piece.count("\n") for piece in pieces[1::2]]
    _check_nesting("".join(pieces), shown_as)
    return text


def _tidied_code(code: str) -> str:
    code = _TIME_WITHOUT_SECONDS.sub(r"\g<0>:00", code.translate(_ODD_SPACES))
    # A header is folded here, because [[Division]] and [[division]] must join one list in their order.
    return _HEADER.sub(lambda found: found[0].lower(), code)


def _check_nesting(code: str, shown_as: str) -> None:
    """Brackets nest, and so do the parts of a dotted key."""
    number, brackets, dots = 1, 0, 0
    for mark in re.findall(r"[][{}.,=\n]", code):
        number += mark == "\n"
        brackets = max(0, brackets + (mark in "[{") - (mark in "]}"))
        dots = dots + 1 if mark == "." else 0
        if max(brackets, dots) > NESTING_LIMIT:
            raise BadInput(
                f"{shown_as}, line {number}: it is nested more than {NESTING_LIMIT} deep. "
                "Is this the right file?"
            )


def _syntax_message(error: str, text: str, shown_as: str) -> str:
    lines = text.rstrip("\n").split("\n")
    found = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", error)
    number = min(int(found[1]), len(lines)) if found and found[1] else len(lines)
    line = lines[number - 1].strip()
    cause = one_line(error[: found.start() if found else 100][:100])
    if re.search("[“”‘’„]", line):  # noqa: RUF001
        hint = 'Use plain "quotes", not curly ones.'
    elif line.startswith("```"):
        hint = "Remove the lines with ```."
    elif "\\" in line:
        hint = "Write paths with /, or put them in 'single quotes'."
    elif re.match(r"\[+\s*division\s*\]", line, re.IGNORECASE) and re.search("overwrite|twice", cause):
        hint = "With several divisions, begin each with [[division]]."
    elif "overwrite" in cause or "twice" in cause:
        hint = "A key may be set only once."
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        hint = "Write true and false in lower case."
    else:
        hint = 'Write key = "text", key = 12, key = true or key = ["a", "b"].'
    return f"{shown_as}, line {number}: {quoted(line)} is not valid TOML ({cause}). {hint}"
