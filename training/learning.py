"""Temporal-difference learning, on returns from which the luck is taken out."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arena.analysis.network import Floats, Network, as_rows, read_outputs
from arena.games import Evaluator
from training.matches import Played

TRACE = 0.7
"""TD's λ: how much of a later surprise counts for each position before it."""
STEP = 512
"""Positions for each step of learning."""


def new_network(evaluator: Evaluator, hidden: Sequence[int], rng: np.random.Generator) -> Network:
    sizes = (evaluator.features + evaluator.kinds, *hidden, 1 + evaluator.kinds)
    # Few inputs are on at once, and the outputs begin near an even chance and no luck.
    spreads = (0.15, *((2 / size) ** 0.5 for size in hidden[:-1]), 0.01)
    layers = [
        (rng.normal(0, spread, shape).astype(np.float32), np.zeros(shape[1], np.float32))
        for shape, spread in zip(pairwise(sizes), spreads, strict=True)
    ]
    return Network(evaluator, layers)


class Batch:
    """The positions of some matches, packed to be learnt from several times."""

    def __init__(self, evaluator: Evaluator, matches: Sequence[Played]) -> None:
        rows = as_rows(evaluator, [each for match in matches for each in match.positions])
        self._quarters, self._surprise, self._signs = (4 * rows.inputs).astype(np.uint8), *rows[1:]
        self._matches = [(match.result, match.follows_random_move[1:]) for match in matches]

    def examples(self, network: Network) -> tuple[Floats, Floats, Floats]:
        """Inputs, surprises, and the lead that each position's own side had once its card had come."""
        inputs = self._quarters * np.float32(0.25)
        lead, luck = read_outputs(network.activations(inputs)[-1], self._surprise)
        before, after = (self._signs * lead).tolist(), (self._signs * (lead + luck)).tolist()
        targets, index = [0.0] * len(before), len(before)
        for result, flags in reversed(self._matches):
            onward = result - 0.5
            for is_random in reversed(flags):
                index -= 1
                # What follows a random move says nothing of the position before it.
                targets[index] = after[index] if is_random else onward
                onward = before[index] + TRACE * (targets[index] - after[index])
        return inputs, self._surprise, self._signs * np.array(targets, np.float32)


class Adam:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._arrays = [array for layer in network.layers for array in layer]
        self._means = [np.zeros_like(array) for array in self._arrays]
        self._squares = [np.zeros_like(array) for array in self._arrays]
        self._steps = 0

    def step(self, inputs: Floats, surprise: Floats, targets: Floats, rate: float) -> None:
        """Lower the squared error of the chance with the card's luck added."""
        *units, outputs = self._network.activations(inputs)
        lead, luck = read_outputs(outputs, surprise)
        error = (lead + luck - targets) * (0.27 - lead**2)
        slope = error[:, None] * np.hstack([np.ones_like(surprise[:, :1]), surprise])
        gradients = []
        for (weights, _), below in zip(self._network.layers[::-1], units[::-1], strict=True):
            gradients += [slope.sum(axis=0), below.T @ slope]
            if below is not inputs:
                slope = (slope @ weights.T) * (below > 0)
        self._steps += 1
        rate *= (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for array, mean, square, gradient in zip(
            self._arrays, self._means, self._squares, gradients[::-1], strict=True
        ):
            # Averages that decay into denormal numbers would make each step several times slower.
            gradient += 1e-12
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + 1e-8)
