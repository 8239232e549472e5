"""The network of an evaluator. One pass gives a position's chance, and what each kind of card would add."""

import io
from collections.abc import Sequence
from hashlib import sha256
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arena.games import Evaluator, Position

Floats = NDArray[np.float32]


class Rows(NamedTuple):
    """Positions as arrays, a row for each."""

    inputs: Floats
    """How often each feature holds, and then how many cards of each kind could come, in quarters."""
    surprise: Floats
    """For each kind of card: 1 if it came, minus its chance of coming. The expected value is zero."""
    signs: Floats
    """1 where the position is seat 0's, and -1 where it is seat 1's."""


def as_rows(evaluator: Evaluator, positions: Sequence[Position]) -> Rows:
    seats, features, stocks, came = zip(*positions, strict=True)
    stock = _counts(stocks, np.frombuffer(b"".join(stocks), np.uint8), evaluator.kinds)
    drawn = np.array([-1 if kind is None else kind for kind in came])[:, None]
    chances = stock / np.maximum(stock.sum(axis=1, keepdims=True), 1)
    surprise = ((drawn == np.arange(evaluator.kinds)) - chances) * (drawn >= 0)
    holding = _counts(features, np.fromiter(chain.from_iterable(features), np.intp), evaluator.features)
    inputs = np.hstack([holding, stock / 4])
    return Rows(inputs, surprise, 1 - 2 * np.array(seats, np.float32))


def _counts(lists: Sequence[Sequence[int]], joined: NDArray[np.integer], size: int) -> Floats:
    cells = joined + np.repeat(np.arange(0, len(lists) * size, size), [*map(len, lists)])
    return np.bincount(cells, minlength=len(lists) * size).reshape(-1, size).astype(np.float32)


class Network:
    """Layers of rectified units. The first output is the chance's logit, and the others are by kind."""

    def __init__(self, evaluator: Evaluator, layers: Sequence[tuple[Floats, Floats]], name: str = "") -> None:
        self.evaluator = evaluator
        self.layers = layers
        self.name = name
        """A digest of the weights. A duel stores it to record which network judges it."""

    @classmethod
    def load(cls, evaluator: Evaluator) -> Self:
        data = evaluator.weights()
        with np.load(io.BytesIO(data)) as file:
            arrays = [file[f"arr_{index}"].astype(np.float32) for index in range(len(file))]
        layers = list(zip(arrays[::2], arrays[1::2], strict=True))
        return cls(evaluator, layers, name=sha256(data).hexdigest()[:12])

    def activations(self, inputs: Floats) -> list[Floats]:
        """Return the inputs, followed by each layer's outputs."""
        found = [inputs]
        for weights, biases in self.layers:
            units = found[-1] @ weights
            units += biases
            found.append(np.maximum(units, 0, out=units) if len(found) < len(self.layers) else units)
        return found

    def judge(self, positions: Sequence[Position]) -> tuple[Floats, Floats]:
        """Return, for each position, seat 0's chance of winning and what the drawn card added to it."""
        rows = as_rows(self.evaluator, positions)
        lead, luck = read_outputs(self.activations(rows.inputs)[-1], rows.surprise)
        return 0.5 + rows.signs * lead, rows.signs * luck


def read_outputs(outputs: Floats, surprise: Floats) -> tuple[Floats, Floats]:
    """Return how far each position's chance is above 0.5, and its luck, both for the position's own seat."""
    lead = np.tanh(outputs[:, 0] / 2) / 2
    # A card is worth less where the match is nearly decided, as on the slope of the logistic curve.
    luck = (0.25 - lead**2) * np.einsum("ij,ij->i", outputs[:, 1:], surprise)
    return np.asarray(lead, np.float32), luck
