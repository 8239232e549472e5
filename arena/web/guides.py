"""The texts that teach a member: the rules, the protocol, and what this machine can run."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.base.bundled import DATA
from arena.base.errors import ArenaError
from arena.games import game_names, get_game, simulate
from arena.games.catalogue import working_games
from arena.games.game import Game, Message, Move
from arena.games.narration import rules_markdown
from arena.match.record import Division
from arena.process.toolchains import installed_languages, python_libraries


class Example(NamedTuple):
    """Example messages as a bot receives and sends them, but spread over several lines."""

    game: str
    hello: str
    turn: str
    reply: str


class Machine(NamedTuple):
    languages: list[str]
    libraries: list[str]


def machine() -> Machine:
    return Machine(installed_languages(), python_libraries())


def _html(markdown: str) -> Markup:
    # This preset leaves a plug-in's HTML as text.
    return Markup(MarkdownIt("js-default").render(markdown))


@cache
def rules(played: tuple[str, ...] = ()) -> list[tuple[str, Markup]]:
    """Return the sections of the rules page as (name, HTML). Only a game's first section has a name."""
    sections = []
    for name in dict.fromkeys([*game_names(), *played]):
        try:
            text = rules_markdown(get_game(name))
        except ArenaError:
            text = f"## {name}\n\nThis game could not be loaded."
        parts = filter(None, (part.strip() for part in re.split(r"^(?=## )", text, flags=re.MULTILINE)))
        sections += [("" if number else name, part) for number, part in enumerate(parts)]
    # The games share a section, which is kept at its last place.
    return [(name, _html(text)) for name, text in reversed(dict.fromkeys(reversed(sections)))]


def rules_in_words(division: Division) -> list[str]:
    """Return a description of each rule of the division that differs from the default."""
    game = next(iter(working_games([division.game])), None)
    usual = game.rules(division.seats) if game else {}
    return [
        option.meaning if value is True else f"{option.name} is {json.dumps(value)} ({option.meaning})"
        for option in (game.options if game else ())
        if (value := division.rules.get(option.name)) != usual[option.name]
    ]


def protocol_files() -> dict[str, Path]:
    """Return the schemas and transcripts that the protocol's page links to, by their addresses."""
    folder = DATA / "protocol"
    found = [*folder.glob("schemas/*.json"), *folder.glob("transcripts/*.txt")]
    return {str(path.relative_to(folder)): path for path in found}


@cache
def protocol(rules_page: str) -> Markup:
    """Return the manual's protocol page as HTML, with links that work on the site."""

    def on_the_site(link: re.Match[str]) -> str:
        if link[2] == "../docs/rules.md":
            return f"[{link[1]}]({rules_page})"
        return f"{link[1]} (in the arena's manual)"

    def with_anchor(heading: re.Match[str]) -> str:
        return f'<h2 id="{heading[1].lower().replace(" ", "-")}">{heading[1]}</h2>'

    text = (DATA / "protocol" / "README.md").read_text(encoding="utf-8").partition("\n")[2]
    text = re.sub(r"\[([^]]+)\]\((\.\./[^)]+)\)", on_the_site, text)
    return Markup(re.sub(r"<h2>([\w ]+)</h2>", with_anchor, _html(text)))


@cache
def examples(played: tuple[str, ...] = ()) -> list[Example]:
    return [example for game in working_games([*game_names(), *played]) for example in _example(game)]


def _example(game: Game) -> Iterator[Example]:
    sent: list[Message] = []

    def player(message: Message) -> Move | None:
        sent.append(message)
        return message["legal"][0] if message["type"] == "turn" else None

    simulate(game.name, [player] * game.min_seats, seed="example")
    for turn in [each for each in sent if each["type"] == "turn"][:1]:
        reply = json.dumps({"id": turn["id"], "move": turn["legal"][0]})
        yield Example(game.name, _spread(sent[0]), _spread(turn), reply)


def _spread(message: Message) -> str:
    return "{" + ",\n ".join(f'"{key}": {json.dumps(value)}' for key, value in message.items()) + "}"
