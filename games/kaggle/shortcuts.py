"""Work that some games can be spared. It is skipped only while their file is the one that we have read."""

import random
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

_KAGGRICULTURE = "bc8a54879ef02c7e"
_ORBIT_WARS = "f60e06d325108cc3"
_HELPERS = "131e30de2be08212"


def _digest(function: Callable[..., Any]) -> str:
    """Return the start of the SHA-256 of the file that defines the function."""
    return sha256(Path(function.__code__.co_filename).read_bytes()).hexdigest()[:16]


def needs_no_copy(interpreter: Callable[..., Any]) -> bool:
    """Return whether these rules may change the last step's state in place.

    These two read no earlier step, change no action, and read what an observation nests only by key.
    """
    return _digest(interpreter) in (_KAGGRICULTURE, _ORBIT_WARS)


@cache
def remember_comets(interpreter: Callable[..., Any]) -> None:
    """Let orbit_wars work out a map's comets once, and not in each rotation. They are half of its work."""
    if _digest(interpreter) != _ORBIT_WARS:
        return
    rules = interpreter.__globals__
    generate = rules["generate_comet_paths"]

    @lru_cache(maxsize=256)
    def generate_once(arguments: bytes, chance: tuple[Any, ...]) -> tuple[bytes, tuple[Any, ...]]:
        rng = random.Random()
        rng.setstate(chance)
        paths = generate(*msgspec.msgpack.decode(arguments), rng=rng)
        return msgspec.msgpack.encode(paths), rng.getstate()

    def generate_comet_paths(*arguments: object, rng: random.Random) -> Any:
        paths, chance = generate_once(msgspec.msgpack.encode(arguments), rng.getstate())
        rng.setstate(chance)
        return msgspec.msgpack.decode(paths)

    rules["generate_comet_paths"] = generate_comet_paths


@cache
def remember_points(game: str) -> None:
    """Let halite and kore_fleets make each point of the board once, and not several times in each step."""
    if game not in ("halite", "kore_fleets"):
        return
    point = sys.modules["kaggle_environments.helpers"].Point
    if _digest(point.map) != _HELPERS:
        return
    point.__hash__ = tuple.__hash__
    point.__new__ = staticmethod(lru_cache(maxsize=4096, typed=True)(point.__new__))
    point.from_index = staticmethod(lru_cache(maxsize=4096, typed=True)(point.from_index))
    point.__mod__ = lru_cache(maxsize=4096, typed=True)(point.__mod__)
