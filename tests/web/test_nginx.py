"""Uploads through nginx, as the manual configures it."""

import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from arena.bots.files import SizeLimits
from arena.submissions.upload_client import upload
from tests import needs
from tests.cli_helper import ROOT, eventually
from tests.served import BOT, LADDER, Server

pytestmark = pytest.mark.edge

(MANUALS,) = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "ladder.md").read_text(), re.DOTALL)


@contextmanager
def proxied(server, folder, monkeypatch, settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    key = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=club"
    subprocess.run(
        [needs.program("openssl"), *key.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    settings = settings.replace("443", f"127.0.0.1:{port}").replace("http://127.0.0.1:8000/", server.url)
    settings = settings.replace("/etc/letsencrypt/live/club.example", str(folder))
    temporary = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log {folder}/access; {temporary}\n{settings}}}"
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "fullchain.pem"))
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("no_proxy", "*")
    process = subprocess.Popen(
        [needs.program("nginx", "/usr/sbin/nginx"), "-c", folder / "nginx.conf", "-e", folder / "errors"]
    )
    try:
        eventually((folder / "pid").exists)
        yield f"https://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def club(tmp_path):
    (tmp_path / "club.toml").write_text(LADDER.replace("deals = 2", "deals = 1\nmax_tables_per_bot = 2"))
    (tmp_path / "bot.py").write_text(BOT)
    with Server(
        tmp_path / "home", "--ladder", tmp_path / "club.toml", "--workers", 1, "--sandbox", "none"
    ) as server:
        yield server


def statuses(folder):
    return re.findall(r'HTTP/1\.1" (\d+)', (folder / "access").read_text())


def upload_all(url, club, folder, members):
    def send(number):
        source, token = str(folder / "bot.py"), tokens[number]
        return upload(url, token, source, name=f"bot-{number}", limits=SizeLimits(), note=print).passed

    tokens = [club.token(f"Member {number}") for number in range(members)]
    with ThreadPoolExecutor(members) as pool:
        return list(pool.map(send, range(members)))


def test_thirty_members_behind_one_address_all_get_their_answer(club, tmp_path, monkeypatch):
    with proxied(club, tmp_path, monkeypatch, MANUALS) as url:
        assert upload_all(url, club, tmp_path, 30) == [True] * 30
    assert set(statuses(tmp_path)) == {"200", "202"}


def test_the_client_and_the_page_ride_out_a_proxy_that_turns_them_away(club, tmp_path, monkeypatch, browser):
    strict = re.sub(r" burst=[^;]*", "", MANUALS.replace("20r/s", "1r/s"))
    # The page's own files come from the server, so that only its requests meet the limit.
    strict = strict.replace(
        "    location / {",
        "    location /static/ { proxy_pass http://127.0.0.1:8000/static/; }\n    location / {",
    )
    with proxied(club, tmp_path, monkeypatch, strict) as url:
        page = browser.new_page(ignore_https_errors=True)
        page.goto(f"{url}/enter")
        page.get_by_label("Token").fill(club.token("In a browser"))
        page.get_by_label("Name").fill("browsed")
        page.get_by_label("File").set_input_files(tmp_path / "bot.py")
        page.get_by_role("button", name="Upload").click()
        assert eventually(lambda: "passed its check" in page.inner_text("#news"))
        page.close()
        refused = statuses(tmp_path).count("503")
        assert upload_all(url, club, tmp_path, 2) == [True] * 2
    assert 0 < refused < statuses(tmp_path).count("503")
