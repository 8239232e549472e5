"""The texts that teach a member: the rules, the protocol, and what this machine can run."""

import json
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.base.bundled import DATA
from arena.games import game_names, simulate
from arena.games.catalogue import BUILT_IN, working_games
from arena.games.game import Game, Message, Move
from arena.games.narration import rules_markdown
from arena.games.openspiel import FINISHED_NAMES, RAW_NAMES
from arena.match.record import Division, loaded_games
from arena.process.toolchains import installed_languages, python_libraries
from arena.referees.game import ProgramGame
from arena.referees.kits import kit_languages
from arena.referees.trial import first_turn

_LONGEST_VALUE = 6000


class Example(NamedTuple):
    """Example messages as a bot receives and sends them, but spread over several lines."""

    game: str
    hello: str
    turn: str
    reply: str
    """It is "" where the moves are not listed."""
    own_rules: Markup | None = None
    """Its rules, unless the protocol's own text describes its views and moves."""


class Offer(NamedTuple):
    """What the site hands out for one game."""

    game: Game
    kits: list[str]
    own_rules: Markup
    has_wrapper: bool
    is_listed: bool
    can_download: bool


class Machine(NamedTuple):
    languages: list[str]
    libraries: list[str]


def machine() -> Machine:
    return Machine(installed_languages(), python_libraries())


@lru_cache(maxsize=256)
def _html(markdown: str) -> Markup:
    # This preset leaves a plug-in's HTML as text.
    return Markup(MarkdownIt("js-default").render(markdown))


def _with_installed_games(played: Sequence[Division]) -> list[Game]:
    """Return the games of these divisions, and then the other installed ones."""
    return list({game.name: game for game in [*loaded_games(played), *working_games()]}.values())


def rules(
    played: Sequence[Division], only: str = "", at_home: Sequence[Game] = ()
) -> list[tuple[str, Markup]]:
    """Return the sections of the rules page as (name, HTML). Only a game's first section has a name.

    With `only`, they are those of that game, and there are none if it is not played here or installed.
    `at_home` has a game's folder that an author plays on their own machine.
    """
    games = [*_with_installed_games(played), *at_home]
    names = [game.name for game in at_home] + [terms.game for terms in played] + list(game_names())
    names = list(dict.fromkeys(names))
    if only:
        names = [only] if only in [*names, *FINISHED_NAMES, *RAW_NAMES] else []
        games = [*working_games(names), *games]
    texts = {game.name: rules_markdown(game) for game in games}
    sections = []
    for name in names:
        text = texts.get(name, f"## {name}\n\nThis game could not be loaded.")
        parts = [part.strip() for part in re.split(r"^(?=## )", text, flags=re.MULTILINE) if part.strip()]
        sections += [("" if number else name, part) for number, part in enumerate(parts)]
    # The games share a section, which is kept at its last place.
    last_first = dict.fromkeys(reversed(sections))
    return [(name, _html(text)) for name, text in reversed(last_first)]


def offers(played: Sequence[Division]) -> list[Offer]:
    """Return what the site hands out for each of these games but the card games, which share their kits."""
    found = []
    for terms in played:
        for game in loaded_games([terms]):
            if game in BUILT_IN:
                continue
            program = game if isinstance(game, ProgramGame) else None
            turn = program and first_turn(program, terms.seats, terms.rules)
            offer = Offer(
                game=game,
                kits=kit_languages(game),
                own_rules=_html(rules_markdown(game)),
                has_wrapper=bool(program and program.manifest.wrapper),
                is_listed=not turn or bool(turn["legal"]),
                can_download=bool(program and program.manifest.download),
            )
            found.append(offer)
    return found


def rules_in_words(division: Division) -> list[str]:
    """Return a description of each rule of the division that differs from the default."""
    game = next(iter(loaded_games([division])), None)
    if not game:
        return []
    usual = game.rules(division.seats)
    found = []
    for option in game.options:
        value = division.rules.get(option.name)
        if value == usual[option.name]:
            continue
        if not option.meaning:
            found.append(f"{option.name} is {json.dumps(value)}")
        elif value is True:
            found.append(option.meaning)
        else:
            found.append(f"{option.name} is {json.dumps(value)} ({option.meaning})")
    return found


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


def examples(played: Sequence[Division]) -> list[Example]:
    """Return messages of the games that are played here, or if there are none, of the installed ones."""
    programs = {terms.game: terms for terms in played if terms.referee}
    found = [
        _program_example(game, programs[game.name]) if isinstance(game, ProgramGame) else _example(game)
        for game in loaded_games(played) or working_games()
    ]
    return [example for example in found if example]


def _program_example(game: ProgramGame, terms: Division) -> Example | None:
    asked = first_turn(game, terms.seats, terms.rules)
    if asked is None:
        return None
    turn = {"type": "turn", "id": 1, "time_ms": terms.limits.move_ms + terms.limits.bank_ms, **asked}
    reply = json.dumps({"id": 1, "move": asked["legal"][0]}) if asked["legal"] else ""
    hello = json.loads(terms.hello())
    return Example(game.name, _spread(hello), _spread(turn), reply, _html(rules_markdown(game)))


@cache
def _example(game: Game) -> Example | None:
    sent: list[Message] = []

    def player(message: Message) -> Move | None:
        sent.append(message)
        return message["legal"][0] if message["type"] == "turn" else None

    simulate(game.name, [player] * game.min_seats, seed="example")
    turn = next((message for message in sent if message["type"] == "turn"), None)
    if turn is None:
        return None
    reply = json.dumps({"id": turn["id"], "move": turn["legal"][0]})
    own_rules = None if game in BUILT_IN else _html(rules_markdown(game))
    return Example(game.name, _spread(sent[0]), _spread(turn), reply, own_rules)


def _spread(message: Message) -> str:
    return "{" + ",\n ".join(f'"{key}": {_shortened(value)}' for key, value in message.items()) + "}"


def _shortened(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]} …"
