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
        value += step if value < self.low else -step if value > self.high else 0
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
        if not (parts := _FORM.fullmatch(text[:200])):
            raise BadInput(
                f"--param {quoted(text)} is not NAME=LOW:HIGH. Write one such as depth=1:8 or risk=0:1.0."
            )
        name, low, high = parts[1], float(parts[2]), float(parts[3])
        if not -1e15 < low < high < 1e15:
            raise BadInput(f"--param {quoted(text)}: LOW must be below HIGH, and each of up to 15 digits.")
        if name in found:
            raise BadInput(f"--param gives {quoted(name)} twice. Remove one.")
        found[name] = Parameter(name, low, high, "." not in parts[2] + parts[3] and low % 1 == high % 1 == 0)
    return list(found.values())


def arguments(parameters: Sequence[Parameter], point: Sequence[float]) -> tuple[str, ...]:
    pairs = zip(parameters, point, strict=True)
    return tuple(word for each, share in pairs for word in (f"--{each.name}", each.word(share)))


def other_arguments(parameters: Sequence[Parameter], args: Sequence[str]) -> tuple[str, ...]:
    """Return the arguments in `args` that set none of the parameters."""
    flags = {f"--{each.name}" for each in parameters}
    pairs = zip(("", *args), args, strict=False)
    return tuple(word for before, word in pairs if flags.isdisjoint([before, word.partition("=")[0]]))
