"""Rounds of play and learning. The same seed gives the same weights with the same numpy and processor."""

import sys
from collections import deque
from pathlib import Path
from random import Random

import numpy as np

from arena.analysis.network import Network
from arena.games import get_game
from training import learning
from training.matches import BuiltIn, OwnPlay, plain_players, play

HIDDEN = (192, 96)
"""A wider network would make a match too slow to judge."""
ROUNDS = 1400
POSITIONS = 5000
"""Each round plays matches until it has so many."""
REPEATS = 3
"""How many earlier rounds each round learns from again. Playing costs much more than learning."""
MEMORY = 600
"""How many rounds are remembered."""
RATE = 2e-3
OWN_PLAY = 0.1
"""The share of seats that the network takes itself, once it has learnt for half of the rounds."""


def train(name: str, rounds: int, seed: int) -> Network:
    game, rng, numbers = get_game(name), Random(seed), np.random.default_rng(seed)
    assert game.evaluator
    network = learning.new_network(game.evaluator, HIDDEN, numbers)
    learner, plain, own = learning.Adam(network), plain_players(game), OwnPlay(network, samples=4)
    memory: deque[learning.Batch] = deque(maxlen=MEMORY)

    def seated(done: float) -> list[BuiltIn | OwnPlay]:
        return [own if done > 1 / 2 and rng.random() < OWN_PLAY else rng.choice(each) for each in plain]

    for count in range(rounds):
        done = count / rounds
        matches = [play(game, seated(done), rng)]
        while sum(len(match.positions) for match in matches) < POSITIONS:
            matches.append(play(game, seated(done), rng))
        memory.append(learning.Batch(game.evaluator, matches))
        batches = [memory[-1], *rng.choices(memory, k=REPEATS)]
        columns = [np.concatenate(each) for each in zip(*(b.examples(network) for b in batches), strict=True)]
        order = numbers.permutation(len(columns[0]))
        for chosen in np.array_split(order, max(len(order) // learning.STEP, 1)):
            inputs, surprise, targets = (column[chosen] for column in columns)
            learner.step(inputs, surprise, targets, RATE * (1.005 - done))
        if (count + 1) % 50 == 0:
            print(f"{name}: {count + 1} of {rounds} rounds", file=sys.stderr)
    return network


def train_to(path: Path, name: str, rounds: int, seed: int) -> None:
    network = train(name, rounds, seed)
    np.savez(path, *(array.astype(np.float16) for layer in network.layers for array in layer))
