"""What the referee and the wrapper both need of kaggle-environments."""

import gc
import importlib
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any, BinaryIO

PACKAGE = "kaggle_environments"


class Struct(dict[str, Any]):
    """A dict whose keys are attributes too, as Kaggle's is. Setting a key does not set the attribute."""

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = self[name] = value

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def struct_of(fields: dict[str, Any]) -> Struct:
    """Return the fields as a Struct, which takes the dict over. Kaggle drops a key that hides `items()`."""
    fields.pop("items", None)
    struct = Struct(fields)
    object.__setattr__(struct, "__dict__", fields)
    return struct


def make_structs(message: dict[str, Any], line: bytes) -> Struct:
    """Return a message that was decoded from this line, with every dict in it as a Struct.

    The line has no more dicts than braces. So the search ends early, and skips most tables of numbers.
    """
    unfound = line.count(b"{") - 1
    containers: list[Any] = [message]
    places = []
    for container in containers:
        if not unfound:
            break
        for key, item in container.items() if type(container) is dict else enumerate(container):
            if type(item) is list:
                containers.append(item)
            elif type(item) is dict:
                containers.append(item)
                places.append((container, key))
                unfound -= 1
    for container, key in reversed(places):
        container[key] = struct_of(container[key])
    return struct_of(message)


def collect_garbage_seldom() -> None:
    """Let a step's objects die before the collector looks at them. Some games make thousands in each."""
    gc.freeze()
    gc.set_threshold(50_000, 50)


def take_standard_output() -> BinaryIO:
    """Return the stream for the protocol's lines. Whatever is printed from now on goes to the log."""
    lines = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return lines


def import_lazily() -> bool:
    """Let one game be imported without all the others, some of which take seconds and load jax.

    The package's own `__init__` runs only once something asks for one of its names. Return whether the
    package is installed.
    """
    spec = importlib.util.find_spec(PACKAGE)
    if spec is None:
        return False
    package = importlib.util.module_from_spec(spec)

    def attribute(name: str) -> Any:
        if name == "__version__":
            return installed_version()
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        if importlib.machinery.PathFinder.find_spec(name, package.__path__):
            return importlib.import_module(f"{PACKAGE}.{name}")
        assert spec
        assert spec.loader
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = attribute
    sys.modules[PACKAGE] = package
    return True


def installed_version() -> str:
    from importlib.metadata import version

    return version("kaggle-environments")


def environment_parts(game: str) -> dict[str, Any]:
    """Return a game's specification, interpreter, renderers and agents.

    Raises KeyError for an unknown one.
    """
    package: ModuleType = sys.modules[PACKAGE]
    if os.path.isfile(os.path.join(package.__path__[0], "envs", game, f"{game}.py")):
        parts = vars(importlib.import_module(f"{PACKAGE}.envs.{game}.{game}"))
    else:
        # Some games register themselves, and may do so only when they are first made.
        if game in package.environments or game in package.core._lazy_environments:
            package.make(game)
        parts = package.environments[game]
    required = {key: parts[key] for key in ("specification", "interpreter", "renderer")}
    return required | {"agents": dict(parts.get("agents") or {}), "html_renderer": parts.get("html_renderer")}


def own_agent(name: str) -> Any:
    """Return one of the package's agents for the game that the wrapper plays."""
    game = os.environ["KAGGLE_GAME"]
    agents = environment_parts(game)["agents"]
    if name not in agents:
        sys.exit(f"kaggle:{game} has no agent {name}. It has: {', '.join(agents) or 'none'}.")
    if hasattr(agents[name], "reset"):
        agents[name].reset()
    return agents[name]
