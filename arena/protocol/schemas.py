"""The JSON Schemas in protocol/schemas, as the messages' models and the games' own types give them."""

import json
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, TypedDict, get_args, get_origin, get_type_hints

from pydantic import Field, create_model

from arena.games import Game
from arena.games.catalogue import BUILT_IN
from arena.protocol import messages
from arena.protocol.messages import Model


class ForfeitEvent(TypedDict):
    """This seat's bot made a fault."""

    event: Literal["forfeit"]
    seat: int


def game_model(game: Game) -> type[Model]:
    """Return the model of a game's `view` and `events`. If the game declares no types, any objects fit."""
    title = game.name.replace("-", " ").title()
    view: Any = _model(game.view_type) if game.view_type else dict[str, Any]
    event: Any = dict[str, Any]
    if game.event_types:
        kinds: Any = reduce(or_, [*map(_model, game.event_types), _model(ForfeitEvent, "Forfeit")])
        event = Annotated[kinds, Field(discriminator="event")]
    return create_model(
        title.replace(" ", ""),
        __base__=Model,
        __doc__=f"The `view` and `events` of a {title} message.",
        view=(view | None, None),
        events=(list[event], ...),
    )


def _model(shape: type, title: str = "") -> type[Model]:
    """Return the model of a TypedDict. Text in `Annotated` describes its field."""
    fields: dict[str, Any] = {}
    for name, hint in get_type_hints(shape, include_extras=True).items():
        kind, description = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
        fields[name] = kind, Field(description=description)
    return create_model(title or shape.__name__, __base__=Model, __doc__=shape.__doc__, **fields)


MODELS: dict[str, type[Model]] = {
    "hello": messages.Hello,
    "start": messages.Start,
    "turn": messages.Turn,
    "end": messages.End,
    "ready": messages.Ready,
    "reply": messages.Reply,
    **{game.name: game_model(game) for game in BUILT_IN},
}


def schema_text(name: str) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **MODELS[name].model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
