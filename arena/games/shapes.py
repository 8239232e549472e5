"""Whether a value is JSON, and whether it has the shape that a TypedDict or a dataclass gives it."""

import math
from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

_fields = cache(get_type_hints)


def is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and is_json(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(is_json, value))
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str | int)


def is_typed_dict(shape: object) -> bool:
    """Return whether this is a TypedDict. `typing.is_typeddict` does not know those of typing_extensions."""
    return hasattr(shape, "__required_keys__")


def fits(value: object, shape: Any) -> bool:
    """Return whether the value has this shape. An annotation that is not known here fits every value."""
    origin, arguments = get_origin(shape), get_args(shape)
    if is_typed_dict(shape):
        fields = _fields(shape)
        # Where annotations are strings, `__required_keys__` has not seen NotRequired.
        optional = {
            key
            for key, hint in _fields(shape, include_extras=True).items()
            if get_origin(hint) is NotRequired
        }
        return (
            isinstance(value, dict)
            and shape.__required_keys__ - optional <= value.keys() <= fields.keys()
            and all(fits(item, fields[key]) for key, item in value.items())
        )
    if origin is Literal:
        return value in arguments
    if origin in (Union, UnionType):
        return any(fits(value, choice) for choice in arguments)
    if is_dataclass(shape) and isinstance(shape, type):
        return isinstance(value, shape) and all(
            fits(getattr(value, key), kind) for key, kind in _fields(shape).items()
        )
    if origin is tuple and ... not in arguments:
        return (
            isinstance(value, list | tuple)
            and len(value) == len(arguments)
            and all(map(fits, value, arguments))
        )
    if origin in (list, Sequence):
        return isinstance(value, list | tuple) and all(fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, arguments[1]) for item in value.values())
    if shape is float:
        return type(value) in (int, float)
    return type(value) is shape if shape in (bool, int, str, type(None)) else True
