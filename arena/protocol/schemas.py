"""The JSON Schemas in protocol/schemas, as the models give them."""

import json

from arena.protocol import games, messages

MODELS: dict[str, type[messages.Model]] = {
    "hello": messages.Hello,
    "start": messages.Start,
    "turn": messages.Turn,
    "end": messages.End,
    "ready": messages.Ready,
    "reply": messages.Reply,
    "down-under": games.DownUnder,
    "crazy-eights": games.CrazyEights,
}


def schema_text(name: str) -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **MODELS[name].model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
