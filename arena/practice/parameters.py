"""What `tune` may vary."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.base.text import quoted

MOST_PARAMETERS = 12

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)\s*"
_FORM = re.compile(rf"\s*-*([A-Za-z][\w.-]{{0,63}})\s*={_NUMBER}:{_NUMBER}", re.ASCII)


class Parameter(NamedTuple):
    name: str
    low: float
    high: float
    is_whole: bool

    def word(self, share: float) -> str:
        """Return the value at this share of the range, as text without an exponent.

        It is precise to a thousandth of the range.
        """
        digits = 0 if self.is_whole else max(1, 3 - math.floor(math.log10(self.high - self.low)))
        value = round(self.low + share * (self.high - self.low), digits)
        step = 10.0**-digits
        # Rounding must not leave the range.
        if value < self.low:
            value += step
        elif value > self.high:
            value -= step
        text = f"{value:z.{digits}f}"
        return text if self.is_whole else re.sub(r"(?<=\d)0+$", "", text)

    def share(self, word: str) -> float:
        return (float(word) - self.low) / (self.high - self.low)

    def value(self, word: str) -> float:
        return int(word) if self.is_whole else float(word)


def read_parameters(given: Sequence[str]) -> list[Parameter]:
    if len(given) > MOST_PARAMETERS:
        raise BadInput(f"--param is given {len(given)} times. Tune up to {MOST_PARAMETERS} at once.")
    found: dict[str, Parameter] = {}
    for text in given:
        parts = _FORM.fullmatch(text[:200])
        if not parts:
            raise BadInput(
                f"--param {quoted(text)} is not NAME=LOW:HIGH. Write one such as depth=1:8 or risk=0:1.0."
            )
        name, low, high = parts[1], float(parts[2]), float(parts[3])
        if not -1e15 < low < high < 1e15:
            raise BadInput(f"--param {quoted(text)}: LOW must be below HIGH, and each of up to 15 digits.")
        if name in found:
            raise BadInput(f"--param gives {quoted(name)} twice. Remove one.")
        has_point = "." in parts[2] or "." in parts[3]
        is_whole = not has_point and low.is_integer() and high.is_integer()
        found[name] = Parameter(name, low, high, is_whole)
    return list(found.values())


def arguments(parameters: Sequence[Parameter], point: Sequence[float]) -> tuple[str, ...]:
    """Return the arguments that set each parameter to this share of its range."""
    words = []
    for parameter, share in zip(parameters, point, strict=True):
        words += [f"--{parameter.name}", parameter.word(share)]
    return tuple(words)


def other_arguments(parameters: Sequence[Parameter], args: Sequence[str]) -> tuple[str, ...]:
    """Return the arguments in `args` that set none of the parameters."""
    flags = {f"--{parameter.name}" for parameter in parameters}
    others, previous = [], ""
    for word in args:
        is_flag = word.partition("=")[0] in flags
        is_value = previous in flags
        if not (is_flag or is_value):
            others.append(word)
        previous = word
    return tuple(others)
