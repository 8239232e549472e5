"""msgspec reads the replies and pydantic defines them. These tests hold the two together."""

import json

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from arena.base.text import one_line
from arena.protocol import messages, wire
from arena.protocol.explain import explain_ready, explain_reply

SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.text(max_size=2), SCALARS, max_size=2)
OBJECTS = st.fixed_dictionaries(
    {"id": st.integers(), "move": st.text()}, optional={"note": VALUES, "other": VALUES}
) | st.dictionaries(st.sampled_from(["id", "move", "note", "ready", "other"]), VALUES)
JSON = st.builds(json.dumps, OBJECTS | VALUES, ensure_ascii=st.booleans()).map(str.encode)


@st.composite
def damaged(draw):
    line = draw(JSON)
    place = draw(st.integers(0, len(line)))
    return line[:place] + draw(st.binary(max_size=3)) + line[place + draw(st.integers(0, 2)) :]


def by_pydantic(model, line):
    try:
        return model.model_validate_json(line).model_dump()
    except ValidationError:
        return None


@settings(max_examples=200)
@given(JSON)
@example(b'{"id": 1.0, "move": "7"}')
@example(b'{"id": true, "move": "7"}')
@example(b'{"id": 1, "move": "7", "move": "8"}')
@example(b'{"id": 1, "move": "7", "note": "\\ud83d"}')
@example(b'{"id": 123456789012345678901234567890, "move": "7"}')
@example(b'{"ready": 1}')
@example(b'{"ready": true}')
def test_msgspec_and_pydantic_agree_on_json(line):
    reply = wire.read_reply(line)
    fields = reply and msgspec.structs.asdict(reply) | {"metrics": json.loads(bytes(reply.metrics) or "null")}
    assert fields == by_pydantic(messages.Reply, line)
    assert wire.is_ready(line) == (by_pydantic(messages.Ready, line) is not None)


@settings(max_examples=300)
@given(st.binary() | JSON | damaged())
@example(b'{"id": 1, "move": "7", "x": ' + b"[" * 30_000 + b"]" * 30_000 + b"}")
@example(b'{"id": ' + b"9" * 60_000 + b', "move": "7"}')
@example(b'{"id": 1, "move": "7", "x": "\xff"}')
def test_any_bytes_give_a_reply_or_a_short_printable_explanation(line):
    reply = wire.read_reply(line)
    assert reply is None or (type(reply.id), type(reply.move.encode())) == (int, bytes)
    for message, hint in (explain_reply(line), explain_ready(line)):
        assert message == one_line(message)
        assert len(message) < 1000
        assert hint


@pytest.mark.parametrize("number", ["NaN", "-Infinity"])
def test_a_number_that_json_lacks_is_named(number):
    line = f'{{"id": 1, "move": "7", "score": {number}}}'.encode()
    assert wire.read_reply(line) is None
    assert "NaN" in explain_reply(line)[1]


@pytest.mark.parametrize("name", ["Limits", "Turn", "Ready", "Reply"])
def test_a_struct_has_the_fields_of_its_model(name):
    fields = [field for field in getattr(messages, name).model_fields if field != "type"]
    assert list(getattr(wire, name).__struct_fields__) == fields
