"""Uploads to a running ladder."""

import io
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from arena.store import roster, tokens
from arena.store.home import Home
from tests.cli_helper import Arena, eventually
from tests.served import BOT, LADDER, PATIENCE, Server


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def connection(server):
    return closing(HTTPConnection(urlsplit(server.url).netloc, timeout=PATIENCE))


def test_an_upload_belongs_to_the_tokens_author_and_plays_by_itself(ladder):
    ada, other = ladder.token("Ada"), ladder.token("Another")
    archive = zipped({"bot.toml": 'author = "Another"\nrun = "python3 bot.py"', "bot.py": BOT})
    answer = ladder.upload(ada, "adder", archive, "adder.zip")
    assert (answer.status, answer.json["status"]) == (202, "pending")

    assert ladder.upload(other, "ADDER").status == 403
    assert "you have adder" in ladder.upload(ada, "second").json["error"]
    too_soon = ladder.upload(ada, "adder")
    assert too_soon.status == 429
    assert 0 < int(too_soon.headers["Retry-After"]) <= 60

    assert ladder.rated("adder")["author"] == "Ada"
    logs = eventually(lambda: ladder.ask("api/bots/adder", ada).json["logs"])
    assert "private thoughts" in logs[0]["log"]
    assert [ladder.ask("api/bots/adder", token).status for token in ("", other)] == [401, 403]


def test_names_that_never_passed_take_no_place_until_they_are_hoarded(arena):
    flags = ["--ladder", arena.write("club.toml", LADDER), "--upload-every", 0, "--sandbox", "none"]
    with Server(arena.home, *flags) as server:
        token = server.token("Ada")
        for name in ("a", "b", "c", "d"):
            assert server.upload(token, name, "1 / 0").status == 202
            assert server.checked(token, name)["status"] == "failed"
        assert [server.upload(token, name).status for name in ("e", "a", "b")] == [403, 202, 403]
        assert "by Ada, failed its check: crash" in server.log.read_text()


def test_a_missing_wrong_or_revoked_token_is_refused(ladder):
    revoked = ladder.token("Revoked")
    with Home(ladder.home) as home:
        tokens.revoke(home, "Revoked")
    assert [ladder.upload(token, "intruder").status for token in ("", "wrong", revoked)] == [401] * 3


@pytest.mark.parametrize(
    ("name", "content", "file_name", "words"),
    [
        ("greedy", BOT, "bot.py", "reserved"),
        ("<b>", BOT, "bot.py", "not a valid name"),
        ("bad", "text", "notes.txt", "no source file"),
        ("bad", BOT, "..", "cannot be used"),
        ("bad", 'run = "true"', "bot.toml", "alone is not a bot"),
        ("bad", "no archive", "bot.zip", "cannot be unpacked"),
        ("bad", zipped({"../bot.py": BOT}), "bot.zip", "leads out of the archive"),
        ("bad", zipped({"bot.py": BOT, "zeros": bytes(3 * 2**20)}), "bot.zip", "more than 2 MB"),
    ],
    ids=range(8),
)
def test_a_bad_upload_is_explained_and_not_stored(ladder, name, content, file_name, words):
    answer = ladder.upload(ladder.token("Careless"), name, content, file_name)
    assert answer.status == 400
    assert words in answer.json["error"]
    with Home(ladder.home) as home:
        assert roster.find(home, name) is None


def test_an_address_in_place_of_a_file_is_refused(ladder):
    body = f"name=fetched&file={ladder.url}static/dom.js".encode()
    answer = ladder.ask("api/bots", ladder.token("Fetcher"), body)
    assert answer.status == 400
    assert "multipart" in answer.json["error"]


def test_a_large_upload_is_refused_before_it_is_sent(ladder):
    token = ladder.token("Large")
    with connection(ladder) as asking:
        asking.putrequest("POST", "/api/bots")
        asking.putheader("Authorization", f"Bearer {token}")
        asking.putheader("Content-Type", "multipart/form-data; boundary=edge")
        asking.putheader("Content-Length", str(2**40))
        asking.endheaders()
        with asking.getresponse() as answer:
            assert answer.status == 413
    assert ladder.upload(token, "large", bytes(3 * 2**20)).status == 413


def test_a_large_upload_that_hides_its_size_is_refused_too(ladder):
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    headers = {
        "Authorization": f"Bearer {ladder.token('Chunked')}",
        "Content-Type": "multipart/form-data; boundary=edge",
    }
    with connection(ladder) as asking:
        asking.request("POST", "/api/bots", iter([head, *[bytes(2**16)] * 20]), headers)
        with asking.getresponse() as answer:
            assert answer.status == 413


def test_submit_packs_a_folder_and_waits_for_its_check(ladder, tmp_path):
    arena = Arena(tmp_path)
    arena.write("café/bot.py", BOT)
    arena.write("café/bot.toml", 'run = "python3 bot.py"\nignore = ["training/"]')
    arena.write("café/training/data", bytes(3 * 2**20))
    assert "ARENA_TOKEN" in arena.error("submit", "café", "--server", ladder.url)
    arena.env["ARENA_TOKEN"] = f"\ufeff{ladder.token('Remote')}\r"
    assert "passed its check" in arena("submit", "café", "--server", ladder.url).stdout
    assert not arena.home.exists()


def test_an_upload_that_another_version_outdates_is_not_said_to_play(ladder, tmp_path):
    arena = Arena(tmp_path)
    arena.env["ARENA_TOKEN"] = ladder.token("Early")
    later = ["--author", "Early", "--submitted-at", "2999-01-01T12:00", "--game", "down-under"]
    arena("submit", arena.write("early.py", BOT), *later, "--home", ladder.home)
    shown = arena("submit", arena.write("early.py", f"{BOT}# again"), "--server", ladder.url).stdout
    assert "counts as submitted later" in shown


def test_an_uploads_build_has_no_network_and_only_its_author_reads_why(ladder, tmp_path):
    arena = Arena(tmp_path)
    arena.env["ARENA_TOKEN"] = ladder.token("Builder")
    arena.write("online/bot.toml", 'run = "python3 bot.py"\nbuild = "python3 build.py"')
    arena.write("online/bot.py", BOT)
    port = urlsplit(ladder.url).port
    arena.write(
        "online/build.py",
        f"import socket\ntry: socket.create_connection(('127.0.0.1', {port}))\n"
        "except OSError: raise SystemExit('no way out')",
    )
    assert "no way out" in arena("submit", "online", "--server", ladder.url, code=1).stdout
    assert "online" not in ladder.rows()
    assert "check-online" not in ladder.ask("").text
