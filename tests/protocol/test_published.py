"""The manual, the schemas and the transcripts, against what the arena really sends."""

import json
import re
from functools import cache
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from arena.games import get_game
from arena.process.job import Job
from arena.process.keeper import GRACE_SECONDS
from arena.process.program import LOG_LIMIT
from arena.protocol.schemas import MODELS, schema_text
from arena.protocol.wire import LINE_LIMIT, NOTE_LIMIT, FaultKind, Limits
from tests.match.tables import bot, division
from tests.protocol.published import FOLDER, GAMES, MANUAL, conversation, manuals_bot, transcript

STALE = "Write it afresh with: python -m tests.protocol.published"
HOUSE_RULES = {
    "down-under": {"repeats_cost": True},
    "crazy-eights": {
        "jacks_skip": True,
        "twos_draw_two": True,
        "aces_reverse": True,
        "points": True,
        "target": 60,
    },
}


@cache
def schema(name):
    return json.loads((FOLDER / "schemas" / f"{name}.schema.json").read_text())


@cache
def said(game):
    """Messages and replies of matches that between them have every kind of event."""
    jobs = [manuals_bot(), bot("--at", 2, "--illegal"), bot(), bot(), bot()]
    lines = conversation(division(game, 5, HOUSE_RULES[game]), jobs, 2)
    return [json.loads(line[2:]) for line in lines]


def events_in(game):
    return {event["event"]: set(event) for message in said(game) for event in message.get("events", [])}


def kind_of(message):
    return message.get("type") or ("ready" if "ready" in message else "reply")


def names(text):
    return set(re.findall(r"`([a-z_]+)`", text))


def section(heading):
    return re.search(rf"^#+ {heading}\n(.*?)^#", MANUAL, re.S | re.M)[1]


def table(text):
    """By the name in its first cell, each row's other cells."""
    return {name: rest.split("|") for name, rest in re.findall(r"^\| `(\w+)` \|(.*)", text, re.M)}


def test_the_schemas_are_those_of_the_models():
    published = {path.name: path.read_text() for path in (FOLDER / "schemas").iterdir()}
    assert published == {f"{name}.schema.json": schema_text(name) for name in MODELS}, STALE


@pytest.mark.parametrize("game", GAMES)
def test_a_transcript_is_what_the_manuals_bot_hears_and_says(game):
    assert (FOLDER / "transcripts" / f"{game}.txt").read_text() == transcript(game), STALE


@pytest.mark.parametrize("game", GAMES)
def test_every_real_line_fits_its_schema_and_has_no_field_beyond_it(game):
    validators = {name: Draft202012Validator(schema(name)) for name in MODELS}
    for message in said(game):
        kind = kind_of(message)
        validators[kind].validate(message)
        assert MODELS[kind].model_validate(message).model_dump(exclude_unset=True) == message
        if part := {key: message[key] for key in ("view", "events") if key in message}:
            validators[game].validate(part)
            assert MODELS[game].model_validate(part).model_dump(exclude_unset=True) == part


def test_the_manual_lists_the_fields_of_every_message():
    listed = {kind: names(cells[1]) | {"type"} for kind, cells in table(section("Messages")).items()}
    assert listed == {message["type"]: set(message) for message in said(GAMES[0]) if "type" in message}


@pytest.mark.parametrize("game", GAMES)
def test_the_manual_lists_every_event_view_field_and_option(game):
    text = section(f"`{game}`")
    shared = table(section("Both games"))
    listed = {kind: names(cells[0]) | {"event"} for kind, cells in (table(text) | shared).items()}
    assert listed == events_in(game) | {kind: events_in("crazy-eights")[kind] for kind in shared}
    view = next(message["view"] for message in said(game) if "view" in message)
    assert re.findall(r"^- `(\w+)`:", text, re.M) == list(view)
    assert {option.name for option in get_game(game).options} <= names(text)


def test_the_manuals_example_fits_the_schemas():
    example = re.search(r"```text\n(.*?)```", MANUAL, re.S)[1]
    messages = [json.loads(text) for text in re.split(r"^[<>] ", example, flags=re.M)[1:]]
    assert list(map(kind_of, messages)) == ["hello", "ready", "start", "turn", "reply"]
    for message in messages:
        Draft202012Validator(schema(kind_of(message))).validate(message)
    Draft202012Validator(schema("down-under")).validate(messages[3])


def test_the_manual_has_the_arenas_own_figures_and_faults():
    assert list(table(section("Faults"))) == list(get_args(FaultKind))
    job = Job._field_defaults
    figures = [f"`{name}` | {getattr(Limits(), name):,} |" for name in Limits.__struct_fields__]
    figures += [
        f"at most {LINE_LIMIT // 1024} KiB",
        f"last {LOG_LIMIT // 1024} KiB",
        f"first {NOTE_LIMIT} char",
    ]
    figures += [f"{job['tasks']} processes", f"{job['scratch_mb']} MB", f"{job['files']:,} files"]
    figures += [{0.25: "a quarter of a second"}[GRACE_SECONDS]]
    assert [figure for figure in figures if figure not in MANUAL] == []
