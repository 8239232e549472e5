"""A real `arena serve` process on loopback, and plain HTTP to it."""

import json
import re
import subprocess
import urllib.error
import urllib.request
from email.message import Message
from itertools import accumulate, count
from pathlib import Path
from typing import NamedTuple

from arena.store import tokens
from arena.store.home import Home
from tests.cli_helper import COMMAND, eventually

PATIENCE = 90

BOT = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print("private thoughts", file=sys.stderr, flush=True)
        print(json.dumps({"id": message["id"], "move": message["legal"][0]}), flush=True)
"""

LADDER = """
name = "club"
bots = ["random"]
deals = 2

[[division]]
game = "down-under"
"""

_VISITORS = count()
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Answer(NamedTuple):
    status: int
    headers: Message
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Server:
    def __init__(self, home: Path, *flags: object, env: dict[str, str] | None = None):
        self.home = home
        self.log = home.with_name(f"{home.name}.log")
        command = [*COMMAND, "serve", "--home", home, "--port", 0, *flags]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=env)
        self.url = eventually(self._address)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)
        assert "Traceback" not in self.log.read_text()

    def _address(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"http://127\.0\.0\.1:\d+/", self.log.read_text())
        return found and found[0]

    def token(self, author: str) -> str:
        with Home(self.home) as home:
            return tokens.add(home, author)

    def ask(self, path: str, token: str = "", body: bytes | None = None, headers=None, method=None) -> Answer:
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            response = _OPENER.open(
                urllib.request.Request(self.url + path, body, headers, method=method), timeout=PATIENCE
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return Answer(response.status, response.headers, response.read().decode(errors="surrogateescape"))

    def upload(self, token: str, name: str, content: str | bytes = BOT, file_name: str = "bot.py") -> Answer:
        part = "--edge\r\nContent-Disposition: form-data; name="
        head = f'{part}"name"\r\n\r\n{name}\r\n{part}"file"; filename="{file_name}"\r\n\r\n'.encode()
        body = head + (content.encode() if isinstance(content, str) else content) + b"\r\n--edge--\r\n"
        return self.ask("api/bots", token, body, {"Content-Type": "multipart/form-data; boundary=edge"})

    def checked(self, token: str, name: str) -> dict:
        """The owner's view, once the last upload has had its check."""
        eventually(lambda: self.ask(f"api/bots/{name}", token).json["status"] != "pending")
        return self.ask(f"api/bots/{name}", token).json

    def rows(self, tournament: str = "club") -> dict[str, dict]:
        board = self.ask(f"api/tournaments/{tournament}/leaderboard").json["boards"][0]
        return {row["bot"]: row for row in board["rows"]}

    def rated(self, name: str, version: str | None = None) -> dict:
        """The bot's row, once it has a rating."""

        def find():
            row = self.rows().get(name)
            return row and row["status"] == "ok" and version in (None, row["version"]) and row

        return eventually(find)


class Table:
    """A match in play, through the routes that the browser uses. `replies` has all that it was sent."""

    def __init__(
        self,
        server: Server,
        game: str,
        *against: str,
        token: str = "",
        address: str = "",
        replaces: str = "",
        **more,
    ):
        self.server, self.frames = server, []
        headers = {"X-Forwarded-For": address or f"visitor-{next(_VISITORS)}"}
        self.answer = self.post(
            f"api/play?replaces={replaces}", {"game": game, "against": against, **more}, token, headers
        )
        self.key = self.answer.json.get("key")
        self.replies = [self.answer.text]

    def __enter__(self):
        assert self.key, self.answer.text
        return self

    def __exit__(self, *_):
        self.server.ask(f"api/play/{self.key}", method="DELETE")

    def post(self, path, body, token="", headers=None) -> Answer:
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.server.ask(path, token, json.dumps(body).encode(), headers)

    def wait(self) -> dict:
        """The news, once the person is to move or the match has ended."""
        while True:
            self.replies.append(self.server.ask(f"api/play/{self.key}?frames={len(self.frames)}").text)
            news = json.loads(self.replies[-1])
            if news["replay"]:
                self.frames[news["start"] :] = news["replay"]["frames"]
            if news["status"] != "waiting":
                return news

    def move(self, move: str) -> int:
        return self.post(f"api/play/{self.key}", {"frames": len(self.frames), "move": move}).status

    def play_out(self) -> dict:
        while (news := self.wait())["status"] == "turn":
            assert self.move(news["choices"][0]["move"]) == 204
        assert news["status"] == "over", news["problem"]
        return news

    def replay(self) -> dict:
        """The frames of the finished match, with all cards shown."""
        page = self.server.ask(f"play/{self.key}/replay").text
        replay = json.loads(re.search(r'type="application/json">(.*)</script>', page)[1])
        return replay | {"frames": list(accumulate(replay["frames"], with_changes))}


def with_changes(before, changes):
    """What replay.js makes of a frame."""
    if not (before and changes):
        return changes
    now = before | changes
    for key in changes.keys() & {"table", "grid"}:
        now[key] = with_changes(before[key], changes[key])
    if "rows" in changes:
        now["rows"] = [before["rows"][at] if row is None else row for at, row in enumerate(changes["rows"])]
    return now
