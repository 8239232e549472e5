"""TOML as people save and type it, with errors that name the line and what to do."""

import json
import re
import tomllib

from arena.base.errors import BadInput
from arena.base.text import decode_text, is_unicode, one_line, quoted

SIZE_LIMIT = 1024 * 1024

_HEADER = re.compile(r"^[ \t]*+\[\[?[A-Za-z][\w .-]*+\]", re.MULTILINE)
_TIME_WITHOUT_SECONDS = re.compile(r"=[ \t]*+\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(?![:\d])")
# For a key with many dots, tomllib needs time and memory in proportion to the square of their number.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){16}""")
# Web pages and word processors put these where a space, or nothing, was typed.
_ODD_SPACES = str.maketrans("\u00a0\u2009\u202f\u3000", "    ", "\u200b\ufeff")


def parse_toml(data: bytes, *, shown_as: str) -> dict[str, object]:
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"{shown_as}: it is larger than 1 MiB. Is this the right file?")
    text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n").translate(_ODD_SPACES)
    text = _TIME_WITHOUT_SECONDS.sub(r"\g<0>:00", text)
    # [[Division]] and [[division]] must join one list, in their order.
    text = _HEADER.sub(lambda header: header[0].lower(), text)
    too_deep = f"{shown_as}: its keys or brackets are nested too deeply. Is this the right file?"
    if _LONG_KEY.search(text):
        raise BadInput(too_deep)
    try:
        tables = tomllib.loads(text)
        has_other_bytes = not is_unicode(json.dumps(tables, default=str, ensure_ascii=False))
    except RecursionError:
        raise BadInput(too_deep) from None
    except ValueError as error:
        raise BadInput(_syntax_message(str(error), text, shown_as)) from None
    # Such letters do no harm in a comment, so only the values are looked at.
    if has_other_bytes:
        raise BadInput(f"{shown_as}: it has a letter in an unknown code page. Save the file as UTF-8.")
    return tables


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
