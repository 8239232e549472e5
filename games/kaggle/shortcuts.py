"""Work that two games can be spared. It is skipped only while a game's file is the one that we have read."""

import random
from collections.abc import Callable
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

_KAGGRICULTURE = "bc8a54879ef02c7e"
_ORBIT_WARS = "f60e06d325108cc3"


def _digest(interpreter: Callable[..., Any]) -> str:
    return sha256(Path(interpreter.__code__.co_filename).read_bytes()).hexdigest()[:16]


def needs_no_copy(interpreter: Callable[..., Any]) -> bool:
    """Return whether these rules may change the last step's state in place. That saves a third of a step.

    kaggriculture reads no earlier step, changes no action, and reads what an observation nests only by key.
    """
    return _digest(interpreter) == _KAGGRICULTURE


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
