"""Writes one of Kaggle's games as a game's folder. The arguments are its name, and the folder to fill.

It holds the seats, options, limits, rules, viewer, bots and kit, beside the referee and the wrapper.
If it cannot, the last line of its standard error says why.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

HERE = Path(__file__).parent
sys.path.append(str(HERE / "wrapper"))

from kaggle_package import PACKAGE, import_lazily, installed_version  # noqa: E402

if TYPE_CHECKING:
    from episode import Terms

INSTALL = (
    "python3 -m pip install --no-deps kaggle-environments && "
    "python3 -m pip install jsonschema msgspec numpy requests"
)
FOUR_SEATS = ("halite", "hungry_geese")
HASHED = (
    "referee.py",
    "episode.py",
    "shortcuts.py",
    "wrapper/kaggle_package.py",
    "wrapper/kaggle_wrapper.py",
)

KIT = '''def agent(observation, configuration):
    """Return this step's action. `arena rules kaggle:{name}` describes both arguments, and the actions."""
    return {action!r}
'''


def manifest(terms: "Terms") -> str:
    specification, name, version = terms.specification, terms.name, installed_version()
    seats = sorted(size for size in specification.agents if size > 1)
    if not seats:
        sys.exit("it is played alone, and the arena ranks bots by their matches against each other.")
    limits = {
        "start_ms": 60_000,
        "move_ms": round(1000 * terms.defaults.actTimeout),
        "bank_ms": round(1000 * terms.blank_states[0]["observation"]["remainingOverageTime"]),
        "memory_mb": 2048,
    }
    keys = {
        "summary": " ".join(specification.description.split())[:300],
        "version": f"kaggle-environments=={version}",
        "run": ["python3", "referee.py", name, version],
        "wrapper": ["python3", "{wrapper}/kaggle_wrapper.py", name, "{entry}"],
        "seats": sorted(seats, key=lambda size: name in FOUR_SEATS and size != 4),
    }
    return "\n".join([*_toml(keys), "[limits]", *_toml(limits), "[rules]", *_toml(terms.rules), ""])


def _toml(keys: dict[str, Any]) -> list[str]:
    return [f"{json.dumps(key)} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items()]


def rules(terms: "Terms") -> str:
    """Return the game's README, if it has one, and what its specification says."""
    specification = terms.specification
    readme = Path(sys.modules[PACKAGE].__path__[0], "envs", terms.name, "README.md")
    lines = [f"## kaggle:{terms.name}", "", specification.description, ""]
    if readme.exists():
        lines += [readme.read_text(encoding="utf-8"), ""]
    lines += ["### Observation", ""]
    for key, schema in specification.observation.items():
        if not schema.get("hidden"):
            lines.append(f"- `{key}`: {schema.get('description', '')}")
    lines += ["", "### Action", "", specification.action.get("description", ""), "", "### Options", ""]
    for key, value in terms.rules.items():
        meaning = specification.configuration[key].get("description", "")
        lines.append(f"- `{key}` (default `{json.dumps(value)}`): {meaning}")
    agents = ", ".join(f"`kaggle:{name}`" for name in terms.parts["agents"]) or "none"
    source = f"This text is from kaggle-environments {installed_version()}, under the Apache License 2.0."
    return "\n".join([*lines, "", f"The package's own agents: {agents}.", "", source, ""])


def viewer(terms: "Terms") -> str:
    """Return Kaggle's viewer behind our script, or "" if the game has none that works without a network."""
    renderer = terms.parts["html_renderer"]
    page = renderer and renderer(*(terms.env, "html")[: renderer.__code__.co_argcount])
    if not (isinstance(page, str) and page.lstrip().startswith("<")):
        return ""
    return f"<script>{(HERE / 'viewer.js').read_text(encoding='utf-8')}</script>{page}"


def files_of(terms: "Terms") -> dict[str, str]:
    from kaggle_environments.utils import default_schema

    files = {"game.toml": manifest(terms), "rules.md": rules(terms), "viewer.html": viewer(terms)}
    action = json.loads(json.dumps(default_schema(terms.action_schema, None)))
    files["kits/python/main.py"] = KIT.format(name=terms.name, action=action)
    stub = (HERE / "own_agent.txt").read_text(encoding="utf-8")
    for name in terms.parts["agents"]:
        files[f"bots/{name}.py"] = stub.replace("NAME", repr(name))
    if not terms.parts["agents"]:
        files["bots/idle.py"] = files["kits/python/main.py"]
    return {path: text for path, text in files.items() if text}


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    if not import_lazily():
        sys.exit(f"{sys.executable}, the python3 on the PATH, lacks kaggle-environments. Run: {INSTALL}")
    try:
        from episode import Terms

        files = files_of(Terms(name, {}))
    except ModuleNotFoundError as error:
        sys.exit(f"it needs the module {error.name}, which {sys.executable} lacks. Install that with pip.")
    except KeyError as error:
        if error.args != (name,):
            raise
        known = ", ".join(sorted(sys.modules[PACKAGE].environments))
        sys.exit(
            f"kaggle-environments {installed_version()} has no such game. Upgrade it, or choose from: "
            f"{known}."
        )
    (folder / "wrapper").mkdir()
    for path in HASHED:
        shutil.copyfile(HERE / path, folder / path)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
