"""Explaining why a line is not a valid reply, and its likely cause. This is imported only after a fault."""

import re

from pydantic import ValidationError

from arena.base.text import decoded, quoted
from arena.protocol.messages import Ready, Reply, UnlistedReply

_DEBUG_TEXT = "Standard output is for replies alone. Print debug text to standard error."
_ECHO = re.compile(rb"""\s*\{\s*["']type["']\s*:\s*["'](hello|start|turn|end)["']""")
_ECHOED = f"{_DEBUG_TEXT} In Python, that is print(message, file=sys.stderr)."
_ONE_LINE = "Write each reply as one JSON object on one line."


def explain_ready(line: bytes) -> tuple[str, str]:
    """Return the message and the hint for a bad answer to `hello`."""
    return _explain(line, Ready, 'Answer hello with {"ready": true}.')


def explain_reply(line: bytes) -> tuple[str, str]:
    """Return the message and the hint for a bad answer to `turn`."""
    return _explain(line, Reply, 'Answer a turn with its id and a legal move: {"id": 12, "move": "7"}.')


def explain_unlisted_reply(line: bytes) -> tuple[str, str]:
    shape = 'Answer a turn with its id and a move, as the game\'s rules spell it: {"id": 12, "move": …}.'
    return _explain(line, UnlistedReply, shape)


def _explain(line: bytes, model: type[Ready | Reply], shape: str) -> tuple[str, str]:
    shown = quoted(decoded(line).strip(), 120)
    if _ECHO.match(line):
        return f"it printed the message that it was sent: {shown}", _ECHOED
    try:
        text = line.decode().strip()
        model.model_validate_json(text)
    except UnicodeDecodeError:
        return f"the line is not UTF-8: {shown}", "Write standard output as UTF-8."
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "json_invalid":
            return f"the line is not JSON: {shown}", _hint_for_text(text)
        if not problem["loc"]:
            return f"the line is not a JSON object: {shown}", f"{shape} {_DEBUG_TEXT}"
        field, value = problem["loc"][0], problem["input"]
        if problem["type"] == "missing":
            if model is not Ready and "ready" in value:
                shape = "Answer only hello with ready. start and end take no reply."
            return f'the reply has no "{field}": {shown}', shape
        if field == "move" and type(value) is int:
            shape = f'A move is a string: send "{value}", not {value}.'
        elif field == "note":
            shape = "A note is a string."
        return f'the reply\'s "{field}" is wrong ({problem["msg"].lower()}): {shown}', shape
    # pydantic is more lenient than JSON about numbers.
    return f"the line is not JSON: {shown}", "JSON has no NaN and no Infinity."


def _hint_for_text(text: str) -> str:
    if re.match(r"\{\s*'", text):
        return "JSON takes double quotes. In Python, print json.dumps(reply), not the dict itself."
    if re.match(r'[^{]+\{\s*"(ready|id|move)"\s*:', text):
        return f"Text stands before the reply. If it is a prompt, call input() without one. {_DEBUG_TEXT}"
    return _ONE_LINE if text.startswith("{") else _DEBUG_TEXT
