"""One episode, stepped as Kaggle's runner steps it.

That runner copies the whole state several times a step, and compiles the action's schema for each action.
This makes at most one copy, and compiles the schema once. The rules are the package's own `interpreter`.
"""

import copy
import json
import random
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import chain
from typing import Any

import jsonschema
import msgspec
from kaggle_environments import core, utils
from kaggle_package import Struct, environment_parts, struct_of
from shortcuts import needs_no_copy, remember_comets, remember_points

FAILED = ("ERROR", "INVALID", "TIMEOUT")

# Other games give their seed to numpy or jax, which take 32 bits. An agent could search through so few.
_TAKES_LONG_SEEDS = ("orbit_wars", "kaggriculture", "crawl", "kargo", "hungry_geese")
_CLOCKS = ("actTimeout", "runTimeout", "agentTimeout", "timeout")
_PLAIN = frozenset([int, float, str, bool, type(None)])
_LISTS = frozenset([list])


def copied(value: Any) -> Any:
    """Return a copy of all lists and dicts in the value, with each dict as a Struct."""
    if isinstance(value, list):
        # Flat lists and tables are most of a state, and are copied without a call for each item.
        kinds = set(map(type, value))
        if kinds <= _PLAIN:
            return list(value)
        if kinds == _LISTS and _PLAIN.issuperset(map(type, chain.from_iterable(value))):
            return list(map(list, value))
        return [item if type(item) in _PLAIN else copied(item) for item in value]
    if isinstance(value, dict):
        return struct_of({key: item if type(item) in _PLAIN else copied(item) for key, item in value.items()})
    return value


def is_seed(key: str) -> bool:
    return key.lower().replace("_", "") in ("seed", "randomseed")


class Terms:
    """A game with its configuration: all that its episodes share."""

    def __init__(self, name: str, rules: Mapping[str, object]) -> None:
        """Raises the package's InvalidArgument for rules that it refuses."""
        self.name = name
        self.parts = environment_parts(name)
        self.needs_copy = not needs_no_copy(self.parts["interpreter"])
        remember_comets(self.parts["interpreter"])
        remember_points(name)
        # Without its interpreter, the environment has not begun an episode, and has drawn no seed.
        blank = {**self.parts, "interpreter": lambda state: state, "html_renderer": lambda: ""}
        self.defaults = core.make(blank).configuration
        self.env = core.make(blank, self._configuration(rules))
        self.specification = self.env.specification
        self.action_schema = self._state_schema(0)["properties"]["action"]
        self.validator = jsonschema.validators.validator_for(self.action_schema)(self.action_schema)
        # Agents repeat their actions, and checking one takes longer than many games' rules do.
        self.checked = lru_cache(maxsize=256)(self._checked)
        self.observed = dict(self.specification.observation)
        self.schemas = [self._state_schema(seat) for seat in range(max(self.specification.agents))]
        self.blank_states = [utils.default_schema(schema, {}) for schema in self.schemas]

    @property
    def rules(self) -> dict[str, bool | int | float | str]:
        """The configuration's defaults as the arena's rules. A list or an object is written as JSON text."""
        rules: dict[str, bool | int | float | str] = {}
        for key, value in self.defaults.items():
            if key in _CLOCKS or is_seed(key):
                continue
            if isinstance(value, list | dict):
                rules[key] = json.dumps(value)
            else:
                is_fraction = self.specification.configuration[key].get("type") == "number"
                rules[key] = float(value) if is_fraction else value
        return rules

    def _checked(self, move: bytes) -> tuple[Any, str]:
        """Return the action with its schema's defaults and "", or None and why it is invalid."""
        action = utils.default_schema(self.action_schema, msgspec.json.decode(move))
        for error in self.validator.iter_errors(action):
            return None, error.message
        return action, ""

    def _configuration(self, rules: Mapping[str, Any]) -> dict[str, object]:
        changed = {}
        for key, value in rules.items():
            default = self.defaults.get(key)
            given = json.loads(value) if isinstance(default, list | dict) else value
            if given != default:
                changed[key] = int(given) if isinstance(default, int) and given % 1 == 0 else given
        return changed

    def _state_schema(self, seat: int) -> dict[str, Any]:
        usual, specification = utils.schemas["state"], self.env.specification
        properties = {key: dict(schema) for key, schema in usual["properties"].items()}
        for key in ("action", "reward", "status"):
            properties[key] |= specification.get(key, {})
        for key in ("info", "observation"):
            properties[key]["properties"] = specification.get(key, {})
        return {**usual, "properties": _for_seat(properties, seat)}


def _for_seat(properties: Mapping[str, Any], seat: int) -> dict[str, Any]:
    """Return a schema's properties with this seat's defaults. Only seat 0 holds what is shared."""
    own = {}
    for key, schema in properties.items():
        if seat and schema.get("shared"):
            continue
        own[key] = dict(schema)
        if seat < len(schema.get("defaults", ())):
            own[key]["default"] = schema["defaults"][seat]
        if "properties" in schema:
            own[key]["properties"] = _for_seat(schema["properties"], seat)
    return own


class Episode:
    def __init__(self, terms: Terms, seats: int, seed: int) -> None:
        self.terms = terms
        self.seed = seed if terms.name in _TAKES_LONG_SEEDS else seed % 2**31
        self._decoy = int.from_bytes(sha256(str(seed).encode()).digest()[:4], "big") >> 1
        self.env = env = copy.copy(terms.env)
        env.id, env.info, env.logs = f"arena-{self._decoy}", {}, []
        env.configuration = copied(terms.env.configuration)
        for key in filter(is_seed, terms.specification.configuration):
            setattr(env.configuration, key, self.seed)
        for part in ("interpreter", "renderer"):
            setattr(env, part, terms.parts[part])
        self._reset(seats)

    @property
    def state(self) -> list[Struct]:
        state: list[Struct] = self.env.state
        return state

    def _reset(self, seats: int) -> None:
        random.seed(self.seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(self.seed % 2**32)
        env, blank = self.env, self.terms.blank_states[:seats]
        # An interpreter knows a reset by `env.done`.
        env.state = copied([{**state, "status": "INACTIVE"} for state in blank])
        env.steps = [env.state]
        begun = copied(self._interpret(copied(env.state), {}))
        env.state = copied([*map(utils.default_schema, self.terms.schemas, begun)])
        env.steps = [env.state]
        if env.done:
            for state, first in zip(env.state, blank, strict=True):
                state.status = first["status"]

    def step(self, moves: Sequence[bytes], failures: Mapping[int, str]) -> dict[int, str]:
        """Play one step.

        `failures` has the status of seats that cannot act. Return why actions are invalid.
        """
        env, terms = self.env, self.terms
        acting, invalid = [], {}
        for seat, state in enumerate(env.state):
            action, status = None, state["status"]
            if status == "ACTIVE" and seat in failures:
                status = failures[seat]
            else:
                action, problem = terms.checked(moves[seat])
                if problem:
                    status, invalid[seat] = "INVALID", problem
            acting.append(struct_of({**state, "action": action, "status": status}))
        after = self._interpret(copied(acting) if terms.needs_copy else acting, invalid)
        if after[0].observation.step >= env.configuration.episodeSteps - 1:
            for state in after:
                if state.status in ("ACTIVE", "INACTIVE"):
                    state.status = "DONE"
        env.state = after
        env.steps.append(after)
        return invalid

    def _interpret(self, states: list[Any], invalid: dict[int, str]) -> list[Struct]:
        env = self.env
        arguments: list[object] = [states, env, []][: env.interpreter.__code__.co_argcount]
        after = [
            struct_of({**state, "observation": struct_of(dict(state["observation"]))})
            for state in env.interpreter(*arguments)
        ]
        after[0].observation.step = 0 if env.done else len(env.steps)
        for seat, state in enumerate(after):
            if state.status not in ("ACTIVE", "INACTIVE", "DONE", *FAILED):
                invalid[seat] = str(state.status)
                state.status = "INVALID"
            if state.status in FAILED:
                state.reward = None
        return after

    def observation(self, seat: int) -> dict[str, Any]:
        """Return what this seat's agent is shown. It shares its values with the state."""
        return _shown(self.state[seat].observation, self.state[0].observation, self.terms.observed)

    def configuration(self) -> dict[str, Any]:
        """Return what the agents are shown of the configuration. Some games leave their seed in it."""
        return {
            key: self._decoy if is_seed(key) and value is not None else value
            for key, value in self.env.configuration.items()
        }


def _shown(own: Mapping[str, Any], first: Mapping[str, Any], properties: Mapping[str, Any]) -> dict[str, Any]:
    shown = dict(own)
    for key, schema in properties.items():
        if schema.get("hidden"):
            shown.pop(key, None)
        elif schema.get("shared"):
            shown[key] = first[key]
        elif "properties" in schema:
            shown[key] = _shown(own[key], first[key], schema["properties"])
    return shown
