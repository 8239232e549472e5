"""The author's side of an upload: send a bot to a ladder, and wait for its check."""

import io
import random
import ssl
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import quote

import httpx
import msgspec
from msgspec import Struct

from arena.base.errors import BadInput, SetupError
from arena.base.text import one_line, printable, quoted, some_of
from arena.bots.files import SizeLimits
from arena.bots.names import checked_bot_name
from arena.bots.source_store import SourceStore
from arena.build.taking import take_source

_ANSWER_SECONDS = 120
_FIRST_PAUSE, _LONGEST_PAUSE = 0.4, 5.0
_SHORT_WAIT = 10
_RESTART_SECONDS = 60
# What to do about an answer that does not come from the arena, but from a proxy or another site.
_ADVICE = {
    404: "Check the address.",
    405: "Check the address.",
    413: "Its proxy takes only smaller uploads. Send less, or ask the organiser to raise that limit.",
}

T = TypeVar("T")


class _Unreachable(SetupError):
    """The server did not answer, or only a proxy answered."""


class _Busy(_Unreachable):
    """The request was turned away, so it is safe to send again."""


class Checked(NamedTuple):
    label: str
    """The bot's name and version."""
    passed: bool
    output: str
    site: str
    current: str
    """The version that plays. It is not the uploaded version if another counts as submitted later."""
    disqualified: list[str]


class _Rights(Struct):
    max_mb: int
    wait_seconds: int = 0


class _Accepted(Struct):
    name: str
    version: str
    submission: int


class _Version(Struct):
    submission: int
    status: str
    output: str
    problem: str = ""


class _Versions(Struct):
    versions: list[_Version]
    version: str | None = None
    disqualified: list[str] = msgspec.field(default_factory=list)


class _Refusal(Struct):
    error: str


def upload(
    url: str,
    token: str,
    source: str,
    *,
    name: str | None,
    entry: str | None = None,
    limits: SizeLimits,
    note: Callable[[str], None],
) -> Checked:
    """Send `source`, and return once the server has checked it."""
    url = _checked_address(url, note)
    token = token.lstrip("\ufeff").strip()
    if not token or not token.isascii() or not token.isprintable():
        raise BadInput(
            "--server needs your token in ARENA_TOKEN. The organiser makes one with `arena token add`."
        )
    with _client(token) as client:
        server = _Server(url, client)
        # Ask first: a server that refuses an upload early closes the connection, and its reason is lost.
        rights = server.ask("me", _Rights)
        found_name, archive = _packed(source, entry, limits, note)
        name = checked_bot_name(name or found_name)
        if len(archive) > rights.max_mb * 1024 * 1024:
            raise BadInput(
                f"{one_line(source)}: packed, it is over the {rights.max_mb} MB that {url} takes. "
                "Leave out what the bot does not need (`ignore` in bot.toml)."
            )
        if rights.wait_seconds > _SHORT_WAIT:
            raise BadInput(f"{url}: your last upload was too recent. Try again in {rights.wait_seconds} s.")
        time.sleep(max(0, rights.wait_seconds))

        accepted = server.send(name, archive)
        label = one_line(f"{accepted.name}@{accepted.version}")
        note(f"Uploaded {label}. Waiting for its check, which goes on if you press Ctrl-C.")
        checked, bot = _await_check(server, name, accepted.submission, note)
    return Checked(
        label=label,
        passed=checked.status == "passed",
        output=printable(checked.output),
        site=f"{url}/",
        current=one_line(bot.version or ""),
        disqualified=[one_line(division) for division in bot.disqualified],
    )


def _checked_address(given: str, note: Callable[[str], None]) -> str:
    url = given.strip().rstrip("/")
    try:
        address = httpx.URL(url)
        is_usable = (
            address.scheme in ("http", "https")
            and address.host
            and (address.port is None or 0 < address.port < 65536)
        )
    except (httpx.InvalidURL, UnicodeError):
        is_usable = False
    if not is_usable:
        raise BadInput(
            f"--server: {quoted(given)} is not a web address. Write one such as https://club.example."
        )
    if address.scheme == "http" and address.host not in ("127.0.0.1", "localhost", "::1"):
        note("Over http://, others on the network can read your token. Prefer https://.")
    return url


def _client(token: str) -> httpx.Client:
    """Return an HTTP client that sends the token and trusts the system's certificate authorities.

    It follows no redirect, so no other host gets the token.
    """
    headers = {"Authorization": f"Bearer {token}"}
    try:
        return httpx.Client(headers=headers, timeout=_ANSWER_SECONDS, verify=ssl.create_default_context())
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise SetupError(
            f"the proxy cannot be used: {one_line(str(error))}. Fix or unset ALL_PROXY and HTTPS_PROXY."
        ) from None


class _Server:
    def __init__(self, url: str, client: httpx.Client) -> None:
        self.url = url
        self._client = client

    def ask(self, path: str, shape: type[T], *, retry_on: type[_Unreachable] = _Busy) -> T:
        return self._answer(self._client.build_request("GET", f"{self.url}/api/{path}"), shape, retry_on)

    def send(self, name: str, archive: bytes) -> _Accepted:
        request = self._client.build_request(
            "POST", f"{self.url}/api/bots", data={"name": name}, files={"file": (f"{name}.zip", archive)}
        )
        return self._answer(request, _Accepted)

    def _answer(self, request: httpx.Request, shape: type[T], retry_on: type[_Unreachable] = _Busy) -> T:
        """Return the answer. After that kind of failure, try again for as long as a restart may take."""
        deadline = time.monotonic() + _RESTART_SECONDS
        pauses = _pauses()
        while True:
            try:
                return self._answer_once(request, shape)
            except retry_on:
                if time.monotonic() > deadline:
                    raise
            time.sleep(next(pauses))

    def _answer_once(self, request: httpx.Request, shape: type[T]) -> T:
        try:
            response = self._client.send(request)
        except (httpx.RequestError, UnicodeError) as error:
            cause = one_line(str(error) or type(error).__name__)
            raise _Unreachable(
                f"{self.url} does not answer ({cause}). Check the address, and try again."
            ) from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, ValueError):
            raise BadInput(f"{self.url} does not answer as `arena serve` does. Check the address.") from None

    def _refusal(self, response: httpx.Response) -> BadInput | SetupError:
        if response.next_request:
            moved = one_line(str(response.next_request.url).partition("/api/")[0])
            return BadInput(
                f"{self.url} has moved to {moved}. If you trust that address, give it to --server."
            )
        try:
            said = f"{self.url}: {printable(msgspec.json.decode(response.content, type=_Refusal).error)}"
            return _Busy(said) if response.status_code == 503 else BadInput(said)
        except (msgspec.DecodeError, ValueError):
            status = f"{response.status_code} {one_line(response.reason_phrase)}"
            if response.status_code in (429, 503):
                return _Busy(f"{self.url} keeps answering {status}. Try again later.")
            advice = _ADVICE.get(response.status_code, "Ask the organiser.")
            message = f"{self.url} answered {status}. {advice}"
            return _Unreachable(message) if response.is_server_error else BadInput(message)


def _pauses() -> Iterator[float]:
    """Yield the seconds to wait between requests.

    The pauses grow and vary, so that many members behind one address do not all ask at the same moment.
    """
    pause = _FIRST_PAUSE
    while True:
        yield pause * random.uniform(0.6, 1.4)
        pause = min(pause * 1.5, _LONGEST_PAUSE)


def _packed(
    source: str, entry: str | None, limits: SizeLimits, note: Callable[[str], None]
) -> tuple[str, bytes]:
    """Return the bot's own name, and a zip archive of only the files that make up its version."""
    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        sources = SourceStore(Path(folder))
        left_out: list[str] = []
        try:
            bot = take_source(source, sources, limits, entry=entry, left_out=left_out)
        finally:
            # If the rest is refused, this may be why.
            if left_out:
                note(
                    f"Left out, as .gitignore says: {some_of([*map(one_line, sorted(left_out))], 100)}. "
                    'To send such a file, add a line like ignore = ["!weights.bin"] to bot.toml.'
                )
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, place in sources.files(bot.source_hash).items():
                archive.write(place, path)
    return bot.name, buffer.getvalue()


def _await_check(
    server: _Server, name: str, submission: int, note: Callable[[str], None]
) -> tuple[_Version, _Versions]:
    """Return the uploaded version once its check has ended, and the bot with all its versions."""
    problem, pauses = "", _pauses()
    while True:
        try:
            # The server checks an accepted upload after a restart, so a short silence is not a failure.
            bot = server.ask(f"bots/{quote(name)}", _Versions, retry_on=_Unreachable)
        except _Unreachable as error:
            raise SetupError(
                f"{error} Your upload was accepted, and is checked once the server is back."
            ) from None
        uploaded = next((version for version in bot.versions if version.submission == submission), None)
        if uploaded is None:
            raise SetupError(f"{server.url} no longer lists this upload. Submit it again.")
        if uploaded.status != "pending":
            return uploaded, bot
        if uploaded.problem != problem:
            problem = uploaded.problem
            note(one_line(f"The check is held up, and will be tried again. Tell the organiser: {problem}"))
        time.sleep(next(pauses))
