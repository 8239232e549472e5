"""Everything that a program may rely on, as lines of text.

Run `python -m tests.release.promises` to add what is new to promised.txt. No line may ever be removed.
"""

import inspect
import json
import tempfile
from pathlib import Path

import click

import arena
import arena.games
import arena.games.testing
import arena.rl
from arena.bundled import DATA
from arena.cli import main
from arena.protocol.schemas import MODELS
from arena.roster.manifest import Manifest
from arena.roster.names import BUILT_IN, EXPERT
from arena.tournament.file import DivisionTable, Entry, LimitsTable, TournamentFile, bundled_names
from arena.web.bot_routes import bot_routes
from arena.web.public_routes import public_routes
from tests.cli_helper import Arena
from tests.release.homes import restore
from tests.web.served import BOT, LADDER, Server

PROMISED = Path(__file__).with_name("promised.txt")


def commands(command, path="arena"):
    yield f"command {path}"
    for index, argument in enumerate(each for each in command.params if isinstance(each, click.Argument)):
        yield f"argument {path} {index}{' and more' if argument.nargs < 0 else ''}"
    for parameter in command.params:
        for flag in parameter.opts if isinstance(parameter, click.Option) else ():
            yield f"flag {path} {flag}"
            yield from (f"flag {path} {flag} {value}" for value in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def python_names():
    for module in (arena, arena.games, arena.games.testing, arena.rl):
        for name in module.__all__:
            value, path = getattr(module, name), f"python {module.__name__}.{name}"
            yield path
            members = {"": value}
            if inspect.isclass(value) and value.__module__.startswith("arena"):
                public = {*vars(value), *getattr(value, "__annotations__", ())}
                members = {f".{key}": getattr(value, key, None) for key in public if key[0] != "_"}
                yield from (path + key for key in members)
                members[""] = value.__init__ if "__init__" in vars(value) and name != "State" else None
            for key, member in members.items():
                if inspect.isfunction(member):
                    for index, each in enumerate(inspect.signature(member).parameters.values()):
                        position = "" if each.kind is each.KEYWORD_ONLY else f"{index}: "
                        default = "" if each.default is each.empty else "=…"
                        yield f"{path}{key}({position}{each.name}{default})"


def file_keys():
    for model in (TournamentFile, DivisionTable, LimitsTable, Entry, Manifest):
        yield from (f"key {model.__name__} {each.alias or key}" for key, each in model.model_fields.items())
    for game in arena.games.catalogue.BUILT_IN:
        yield f"actions {game.name} {' '.join(game.encoding.moves)}"
        yield from (f"rule {game.name} {option.name}={option.default}" for option in game.options)
    for name, model in MODELS.items():
        schema = model.model_json_schema()
        for part in (schema, *schema.get("$defs", {}).values()):
            event = part["properties"].get("event", {}).get("const", "")
            yield from (f"protocol {name} {event} {key}".replace("  ", " ") for key in part["properties"])


def shipped_names():
    yield from (f"bot {name}" for name in (*BUILT_IN, EXPERT))
    yield from (f"tournament {name}" for name in bundled_names())
    yield from (f"schema {path.name}" for path in (DATA / "protocol" / "schemas").iterdir())


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from keys(item, path)


def json_keys(run):
    as_json = ["--format", "json"]
    for command in (
        ["leaderboard", "spring", "--without-luck", "--seat-worth", "--times"],
        ["review", "spring", "--bot", "random", "--decisions", 20, "--worst", 1],
        ["bots"],
        ["tournaments"],
        ["duel", "greedy", "random", "--game", "down-under", "--times"],
        ["tune", run.write("any.py", BOT), "--game", "down-under", "--param", "n=1:2", "--matches", 40],
        ["grades", "spring"],
    ):
        yield from keys(json.loads(run(*command, *as_json).stdout), f"json {command[0]} ")
    columns = run("leaderboard", "spring", "--format", "csv").stdout.splitlines()[0].split(",")
    yield from (f"csv leaderboard {index}: {column}" for index, column in enumerate(columns))
    yield from keys(run.export("spring", "--events", "--luck"), "json export ")
    yield from (
        key for key in keys(run.export("spring", "--moves"), "json export --moves ") if ".view." not in key
    )
    for name, keys_of_file in (("cup", 'format = "knockout"'), ("marks", 'against = ["careful"]')):
        text = f'{keys_of_file}\nbots = ["greedy", "random"]\ndeals = 1\n[[division]]\ngame = "down-under"'
        run("run", run.write(f"{name}.toml", text), "--sandbox", "none")
        yield from keys(json.loads(run("leaderboard", name, *as_json).stdout), "json leaderboard ")
    run("close", "spring", "--out", "audit.jsonl")
    yield from keys(json.loads((run.folder / "audit.jsonl").read_text().splitlines()[0]), "json audit ")


def web(run, token):
    for route in (*public_routes(run.home, None, None).routes, *bot_routes(run.home, None, None).routes):
        yield from (f"route {method} {route.path}" for method in route.methods)
    ladder = run.write("club.toml", LADDER)
    with Server(run.home, "--ladder", ladder, "--sandbox", "none") as server:
        for path in ("tournaments", "tournaments/spring/leaderboard", "matches/1", "bots/mine", "me"):
            answer = server.ask(f"api/{path}", token)
            assert answer.status == 200
            yield from (key for key in keys(answer.json, f"json /api/{path} ") if ".events." not in key)
        yield from keys(server.upload(server.token("Another"), "new").json, "json POST /api/bots ")


def offered(run):
    token = restore(1, run.home)["token"]
    return {
        *commands(main),
        *python_names(),
        *file_keys(),
        *shipped_names(),
        *json_keys(run),
        *web(run, token),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lines = offered(Arena(folder)) | set(PROMISED.read_text().splitlines())
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)))
