"""`submit --server` against servers on loopback that are no ladder."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.served import BOT


@contextmanager
def answering(status, body=b"", **headers):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.headers["Authorization"])
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.fixture
def refusal(arena):
    arena.env = {name: value for name, value in arena.env.items() if not name.lower().endswith("_proxy")}
    arena.env["ARENA_TOKEN"] = "secret"
    return lambda url: arena.error("submit", arena.write("mine.py", BOT), "--server", url)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, b"<html>", "does not answer as `arena serve` does"),
        (200, b'{"max_mb": "many"}', "does not answer as `arena serve` does"),
        (404, b"\xff", "answered 404 Not Found"),
        (502, b"", "answered 502 Bad Gateway"),
        (401, b'{"error": "no \\u001b[2J"}', r"no \x1b[2J"),
    ],
)
def test_a_strange_answer_is_one_clear_error(refusal, status, body, cause):
    with answering(status, body) as (url, _):
        assert cause in refusal(url)


def test_a_redirect_is_named_and_the_token_does_not_follow_it(refusal):
    with answering(200) as (other, asked_there), answering(307, Location=f"{other}/api/me") as (url, asked):
        assert f"has moved to {other}. If you trust" in refusal(url)
    assert (asked, asked_there) == (["Bearer secret"], [])


@pytest.mark.parametrize("url", ["127.0.0.1:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999"])
def test_what_is_no_web_address_is_refused(refusal, url):
    assert "is not a web address" in refusal(url)


def test_silence_and_a_proxy_that_cannot_be_used_are_named(arena, refusal):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        assert "does not answer (" in refusal(url)
        arena.env["ALL_PROXY"] = url.replace("http", "socks")
        assert "Fix or unset ALL_PROXY" in refusal(url)
