"""Reading a TOML file as people save and type it, with errors that name the place and the way on."""

import codecs
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from arena.errors import BadInput
from arena.text import as_key, one_line, quoted, suggestion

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
# Web pages and word processors put these where a space, or nothing, was typed.
_ODD_SPACES = str.maketrans("\u00a0\u2009\u202f\u3000", "    ", "\u200b\ufeff")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "list": "a list in [brackets]",
    "dict": "a table of keys and values",
    "model": "a table of keys and values",
}


def _no_truth_value(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


T = TypeVar("T")
Whole = Annotated[int, BeforeValidator(_no_truth_value)]
Several = Annotated[list[T], BeforeValidator(_as_list)]
"""A list, which may be written as its only item."""


class Settings(BaseModel):
    """A table of a settings file. Keys are read in any letter case, and an unknown one is an error."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    belongs_elsewhere: ClassVar[dict[str, str]] = {}
    """Keys that people put in this table by mistake, with where they go."""

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        folded = {}
        for written, value in given.items():
            key = as_key(written)
            if key not in cls.model_fields:
                way_on = cls.belongs_elsewhere.get(key) or suggestion(key, cls.model_fields)
                raise ValueError(f"unknown key {quoted(written)}. {way_on}")
            if key in folded:
                raise ValueError(f"the key {quoted(key)} is set twice. Remove one.")
            folded[key] = value
        return folded


S = TypeVar("S", bound=Settings)


def read_settings(path: Path, model: type[S], *, shown_as: str) -> S:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise BadInput(f"{shown_as}: it cannot be read: {error.strerror}.") from None
    return parse_settings(data, model, shown_as=shown_as)


def parse_settings(data: bytes, model: type[S], *, shown_as: str) -> S:
    if len(data) > SIZE_LIMIT:
        raise BadInput(f"{shown_as}: it is larger than 1 MiB. Is this the right file?")
    text = decode_text(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    try:
        tables = tomllib.loads(_tidied(text, shown_as))
    except BadInput:
        raise
    except (ValueError, RecursionError) as error:
        raise BadInput(_syntax_message(str(error), text, shown_as)) from None
    return validate(tables, model, shown_as=shown_as)


def validate(tables: dict[str, Any], model: type[S], *, shown_as: str) -> S:
    try:
        return model.model_validate(tables)
    except ValidationError as error:
        raise BadInput(_value_message(error.errors()[0], shown_as)) from None


def decode_text(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, without its byte-order mark. Other bytes become lone surrogates."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32", "replace")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    return data.decode("utf-8", "surrogateescape").lstrip("\ufeff")


def _tidied(text: str, shown_as: str) -> str:
    """The same lines without comments, with plain spaces and with table headers in lower case."""
    pieces = _STRING_OR_COMMENT.split(text)
    # A header is folded here, because [[Division]] and [[division]] must join one list in their order.
    pieces[::2] = [
        _HEADER.sub(lambda found: found[0].lower(), code.translate(_ODD_SPACES)) for code in pieces[::2]
    ]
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
        way_on = 'Use plain "quotes", not curly ones.'
    elif line.startswith("```"):
        way_on = "Remove the lines with ```."
    elif "\\" in line:
        way_on = "Write paths with /, or put them in 'single quotes'."
    elif re.match(r"\[+\s*division\s*\]", line, re.IGNORECASE) and re.search("overwrite|twice", cause):
        way_on = "With several divisions, begin each with [[division]]."
    elif "overwrite" in cause or "twice" in cause:
        way_on = "A key may be set only once."
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        way_on = "Write true and false in lower case."
    else:
        way_on = 'Write key = "text", key = 12, key = true or key = ["a", "b"].'
    return f"{shown_as}, line {number}: {quoted(line)} is not valid TOML ({cause}). {way_on}"


def _value_message(problem: ErrorDetails, shown_as: str) -> str:
    places: list[str] = []
    for part in problem["loc"]:
        if isinstance(part, int):
            places[-1] += f" {part + 1}"
        else:
            places.append(one_line(part))
    kind, context, given = problem["type"], problem.get("ctx", {}), problem["input"]
    if kind == "value_error":
        return _placed(shown_as, places, str(context["error"]))
    key = quoted(places.pop())
    if kind == "missing":
        cause = f"the key {key} is missing. Add it."
    elif kind.endswith("too_short"):
        cause = f"{key} is empty. Fill it in, or remove it."
    elif kind == "too_long":
        cause = f"{key} has more than {context['max_length']:,} items. Shorten it."
    else:
        bounds = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}
        wanted = [f"{words} {context[bound]:,}" for bound, words in bounds.items() if bound in context]
        wanted += [_WANTED.get(kind.partition("_")[0], f"something else ({problem['msg']})")]
        cause = f"{key} must be {wanted[0]}, not {quoted(_no_truth_value(given))}."
    return _placed(shown_as, places, cause)


def _placed(shown_as: str, places: list[str], cause: str) -> str:
    """Settings that come from flags have no file to name, and no places in one."""
    return f"{', '.join([shown_as, *places])}: {cause}" if shown_as else cause
