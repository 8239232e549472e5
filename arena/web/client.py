"""The author's side of an upload: send a bot to a ladder, and wait for its check."""

import io
import json
import secrets
import tempfile
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from arena.errors import BadInput, SetupError
from arena.roster.files import SizeLimits
from arena.roster.names import checked_bot_name
from arena.roster.shelf import Shelf
from arena.roster.sources import take_source
from arena.text import one_line, printable, quoted

_ANSWER_SECONDS = 120
_POLL_SECONDS = 0.5
_RESTART_SECONDS = 60


class _Unreachable(SetupError):
    """No answer came, or only a proxy's."""


class Checked(NamedTuple):
    label: str
    """The bot's name and version."""
    passed: bool
    output: str
    site: str


def upload(
    url: str, token: str, source: str, *, name: str | None, limits: SizeLimits, note: Callable[[str], None]
) -> Checked:
    """Send `source`, and return once the server has checked it."""
    server = _Server(url, token.lstrip("\ufeff").strip(), note)
    # A server hangs up on an upload that it refuses early, and its reason would be lost with the connection.
    rights = server.ask("me", "max_mb")
    found_name, archive = _packed(source, limits)
    name = checked_bot_name(name or found_name)
    if len(archive) > rights["max_mb"] * 1024 * 1024:
        raise BadInput(
            f"{one_line(source)}: packed, it is over the {rights['max_mb']} MB that {server.url} takes. "
            "Leave out what the bot does not need (`ignore` in bot.toml)."
        )
    if rights.get("wait_seconds"):
        raise BadInput(
            f"{server.url}: your last upload was too recent. Try again in {rights['wait_seconds']} s."
        )

    accepted = server.ask("bots", "submission", _form(name, archive))
    label = one_line(f"{accepted['name']}@{accepted['version']}")
    note(f"Uploaded {label}. Waiting for its check, which goes on if you press Ctrl-C.")
    checked = _await_check(server, name, accepted["submission"])
    return Checked(label, checked["status"] == "passed", printable(checked["output"]), f"{server.url}/")


class _Server:
    def __init__(self, url: str, token: str, note: Callable[[str], None]) -> None:
        self.url = url.strip().rstrip("/")
        try:
            address = urlsplit(self.url)
            usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise BadInput(
                f"--server: {quoted(url)} is not a web address. Write one such as https://club.example."
            )
        if not token or not token.isascii() or not token.isprintable():
            raise BadInput(
                "--server needs your token in ARENA_TOKEN. The organiser makes one with `arena token add`."
            )
        if address.scheme == "http" and address.hostname not in ("127.0.0.1", "localhost", "::1"):
            note("Over http://, others on the network can read your token. Prefer https://.")
        self._token = token

    def ask(self, path: str, expected: str, form: tuple[str, bytes] | None = None) -> dict[str, Any]:
        """The JSON object at this path of the API, which must have the key `expected`."""
        request = urllib.request.Request(f"{self.url}/api/{path}", form[1] if form else None)
        # A redirect may lead to another host, which must not get the token.
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        if form:
            request.add_header("Content-Type", form[0])
        try:
            with urllib.request.urlopen(request, timeout=_ANSWER_SECONDS) as response:
                answer = _json_object(response.read())
        except urllib.error.HTTPError as error:
            with error:
                raise self._refusal(error, request.full_url) from None
        except (OSError, HTTPException, UnicodeError) as error:
            cause = one_line(str(getattr(error, "reason", error)))
            raise _Unreachable(
                f"{self.url} does not answer ({cause}). Check the address, and try again."
            ) from None
        if expected not in answer:
            raise BadInput(f"{self.url} does not answer as `arena serve` does. Check the address.")
        return answer

    def _refusal(self, error: urllib.error.HTTPError, asked: str) -> BadInput | SetupError:
        if error.url != asked:
            moved = one_line(error.url.partition("/api/")[0])
            return BadInput(
                f"{self.url} has moved to {moved}. If you trust that address, give it to --server."
            )
        if reason := _json_object(error.read()).get("error"):
            return BadInput(f"{self.url}: {printable(str(reason))}")
        message = f"{self.url} answered {error.code} {one_line(error.reason)}. Check the address."
        return _Unreachable(message) if error.code >= 500 else BadInput(message)


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _packed(source: str, limits: SizeLimits) -> tuple[str, bytes]:
    """The bot's own name, and a zip archive of just the files that make its version."""
    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        shelf = Shelf(Path(folder))
        bot = take_source(source, shelf, limits)
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, place in shelf.places(bot.files).items():
                archive.write(place, path)
    return bot.name, buffer.getvalue()


def _form(name: str, archive: bytes) -> tuple[str, bytes]:
    """The content type and the body of a multipart form."""
    boundary = secrets.token_hex(16)
    part = f"--{boundary}\r\nContent-Disposition: form-data; name="
    head = f'{part}"name"\r\n\r\n{name}\r\n{part}"file"; filename="{name}.zip"\r\n\r\n'
    tail = f"\r\n--{boundary}--\r\n"
    return f"multipart/form-data; boundary={boundary}", head.encode() + archive + tail.encode()


def _await_check(server: _Server, name: str, submission: int) -> dict[str, Any]:
    heard = time.monotonic()
    while True:
        try:
            uploads = server.ask(f"bots/{quote(name)}", "versions")["versions"]
        except _Unreachable as error:
            # An accepted upload is checked after a restart, so a short silence is no failure.
            if time.monotonic() - heard > _RESTART_SECONDS:
                raise SetupError(
                    f"{error} Your upload was accepted, and is checked once it is back."
                ) from None
        else:
            heard = time.monotonic()
            ours: dict[str, Any] | None = next(
                (one for one in uploads if one["submission"] == submission), None
            )
            if ours is None:
                raise SetupError(f"{server.url} no longer lists this upload. Submit it again.")
            if ours["status"] != "pending":
                return ours
        time.sleep(_POLL_SECONDS)
