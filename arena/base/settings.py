"""Checking the keys and values of a settings file, with errors that name the key and what to do."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from arena.base.errors import BadInput
from arena.base.text import as_key, one_line, quoted, suggestion
from arena.base.toml import SIZE_LIMIT, parse_toml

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
_BOUNDS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}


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
        known = [field.alias or name for name, field in cls.model_fields.items()]
        folded = {}
        for written, value in given.items():
            key = as_key(written)
            if key not in known:
                hint = cls.belongs_elsewhere.get(key) or suggestion(key, known)
                raise ValueError(f"unknown key {quoted(written)}. {hint}")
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
    return validate(parse_toml(data, shown_as=shown_as), model, shown_as=shown_as)


def validate(tables: Mapping[str, object], model: type[S], *, shown_as: str) -> S:
    try:
        return model.model_validate(dict(tables))
    except ValidationError as error:
        raise BadInput(_value_message(error.errors()[0], shown_as)) from None


def _value_message(problem: ErrorDetails, shown_as: str) -> str:
    path: list[str] = []
    for part in problem["loc"]:
        if isinstance(part, int):
            path[-1] += f" {part + 1}"
        else:
            path.append(one_line(part))
    kind, context, given = problem["type"], problem.get("ctx", {}), problem["input"]
    if kind == "value_error":
        return _placed(shown_as, path, str(context["error"]))
    key = quoted(path.pop())
    if kind == "missing":
        cause = f"the key {key} is missing. Add it."
    elif kind.endswith("too_short"):
        cause = f"{key} is empty. Fill it in, or remove it."
    elif kind == "literal_error":
        choices = context["expected"].replace("'", '"')
        cause = f"{key} must be {choices}, not {quoted(_no_truth_value(given))}."
    elif kind == "string_too_long":
        cause = f"{key} has more than {context['max_length']:,} characters. Shorten it."
    elif kind == "too_long":
        cause = f"{key} has more than {context['max_length']:,} items. Shorten it."
    else:
        cause = f"{key} must be {_wanted(problem)}, not {quoted(_no_truth_value(given))}."
    return _placed(shown_as, path, cause)


def _wanted(problem: ErrorDetails) -> str:
    """Return the bound that a value broke, or else the type that it should have."""
    context = problem.get("ctx", {})
    for bound, words in _BOUNDS.items():
        if bound in context:
            return f"{words} {context[bound]:,}"
    return _WANTED.get(problem["type"].partition("_")[0], f"something else ({problem['msg']})")


def _placed(shown_as: str, path: list[str], cause: str) -> str:
    """Return the cause behind its place. Settings that come from flags have no file to name."""
    return f"{', '.join([shown_as, *path])}: {cause}" if shown_as else cause
