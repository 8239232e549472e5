"""Plays a Kaggle agent as a bot. The arguments are the game's name and the agent's file.

These two modules have long names, so that they hide none of an agent's own.
"""

import json
import os
import random
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType
from typing import Any, NoReturn

import msgspec
from kaggle_package import (
    Struct,
    collect_garbage_seldom,
    environment_parts,
    import_lazily,
    make_structs,
    struct_of,
    take_standard_output,
)

FOLDER = os.getcwd()
ON_KAGGLE = b"/kaggle_simulations"


@cache
def stand_in_folder() -> bytes:
    """Return a folder whose `agent` is the bot's folder, as that of /kaggle_simulations is on Kaggle."""
    folder = os.path.join(os.environ["TMPDIR"], "kaggle_simulations")
    os.mkdir(folder)
    os.symlink(FOLDER, os.path.join(folder, "agent"))
    return os.fsencode(folder)


@cache
def code_of(path: str) -> CodeType:
    """Compile one of the agent's files.

    Not every sandbox can mount a folder, so Kaggle's path is replaced.
    """
    with open(path, "rb") as file:
        source = file.read()
    if ON_KAGGLE in source:
        source = source.replace(ON_KAGGLE, stand_in_folder())
    return compile(source, path, "exec", dont_inherit=True)


class OwnModules(SourceFileLoader):
    """Finds and loads the agent's own modules, and notes their names, so that each match gets them afresh."""

    names: set[str] = set()  # noqa: RUF012

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        file = os.path.realpath(spec.origin) if spec and spec.origin else ""
        # The arena puts the libraries that it has fetched for a bot into a hidden folder.
        if (
            spec
            and file.startswith(f"{FOLDER}/")
            and file.endswith(".py")
            and "/." not in file[len(FOLDER) :]
        ):
            cls.names.add(name)
            spec.loader = cls(name, file)
        return spec

    def get_code(self, name: str) -> CodeType:
        return code_of(self.path)


def load_agent(path: str) -> Callable[..., Any]:
    """Run the agent's file with fresh globals, and return the last callable that it defines."""
    for name in OwnModules.names:
        sys.modules.pop(name, None)
    namespace: dict[str, Any] = {"__file__": path}
    exec(code_of(path), namespace)
    callables = [value for value in namespace.values() if callable(value)]
    if not callables:
        sys.exit(f"{os.path.basename(path)} defines no function. The agent is the last one in its file.")
    agent: Callable[..., Any] = callables[-1]
    return agent


def seed_generators(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def not_json(value: object) -> NoReturn:
    raise TypeError


@cache
def action_validator(game: str) -> Any:
    from jsonschema import Draft202012Validator

    # Kaggle's copy of a schema is a Struct, and so says nothing of a list's `items`.
    schema = {"type": "integer", **environment_parts(game)["specification"]["action"]}
    return Draft202012Validator(json.loads(json.dumps(schema), object_hook=struct_of))


encode = json.JSONEncoder(separators=(",", ":"), default=not_json).encode


def action_text(game: str, action: object) -> str:
    try:
        return encode(action)
    except TypeError:
        # Kaggle takes numpy's values only where its schema does not look. As text they fail there here too.
        is_taken = action_validator(game).is_valid(action)
        return json.dumps(action, default=lambda value: value.tolist() if is_taken else repr(value))


def play(game: str, path: str) -> None:
    replies = take_standard_output()
    has_played = False
    for line in sys.stdin.buffer:
        message = make_structs(msgspec.json.decode(line), line)
        if message.type == "hello":
            move_ms = message.limits.move_ms
            agent = load_agent(path)
            replies.write(b'{"ready":true}\n')
        elif message.type == "start":
            seed_generators(message.seed)
            if has_played:
                agent = load_agent(path)
                seed_generators(message.seed)
            has_played = True
            wanted = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        elif message.type == "turn":
            for event in message.events:
                configuration: Struct = event.configuration
                configuration.actTimeout = move_ms / 1000 if move_ms % 1000 else move_ms // 1000
                configuration["__raw_path__"] = path
            message.view.remainingOverageTime = (message.time_ms - move_ms) / 1000
            action = agent(*(message.view, struct_of(dict(configuration)))[:wanted])
            replies.write(b'{"id":%d,"move":%b}\n' % (message.id, action_text(game, action).encode()))
        replies.flush()


def main() -> None:
    game, entry = sys.argv[1:3]
    path = os.path.abspath(entry)
    os.environ["KAGGLE_GAME"] = game
    sys.argv[:3] = [path]
    sys.path[:] = [*sys.path[1:], os.path.dirname(path)]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), OwnModules)
    import_lazily()
    collect_garbage_seldom()
    try:
        play(game, path)
    except Exception as error:
        import traceback

        # The traceback begins at the agent's own code.
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        # Python's own clean-up can take a second with torch, and the exit code would come too late.
        sys.stderr.flush()
        os._exit(1)


if __name__ == "__main__":
    main()
