"""Whether a value is JSON, and whether it has the shape that a TypedDict gives it."""

import math
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_fields = cache(get_type_hints)


def is_json(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and is_json(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(is_json, value))
    return (
        value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    )


def fits(value: object, shape: Any) -> bool:
    """For JSON values. A kind of annotation that is not known here lets every value through."""
    origin, arguments = get_origin(shape), get_args(shape)
    if is_typeddict(shape):
        fields = _fields(shape)
        return (
            isinstance(value, dict)
            and shape.__required_keys__ <= value.keys() <= fields.keys()
            and all(fits(item, fields[key]) for key, item in value.items())
        )
    if origin is Literal:
        return value in arguments
    if origin in (Union, UnionType):
        return any(fits(value, choice) for choice in arguments)
    if origin is list:
        return isinstance(value, list | tuple) and all(fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, arguments[1]) for item in value.values())
    if shape is float:
        return type(value) in (int, float)
    return type(value) is shape if shape in (bool, int, str, type(None)) else True
