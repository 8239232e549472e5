"""Checking the types of the arguments that a user's program passes to the Python API."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from pydantic import TypeAdapter, ValidationError

from arena.base.errors import BadInput
from arena.base.text import one_line

P = ParamSpec("P")
T = TypeVar("T")


def checks_types(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function raise BadInput for an argument that its annotation does not allow."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        for name, value in signature.bind(*args, **kwargs).arguments.items():
            annotation = signature.parameters[name].annotation
            try:
                # numpy's numbers are as good as Python's.
                plain = value.item() if getattr(value, "shape", None) == () else value
                TypeAdapter(annotation).validate_python(plain, strict=True)
            except ValidationError:
                wanted = inspect.formatannotation(annotation).replace("collections.abc.", "")
                raise BadInput(
                    f"{function.__name__}: {name} must be {wanted}, not {one_line(repr(value)[:80])}."
                ) from None
        return function(*args, **kwargs)

    return checked
