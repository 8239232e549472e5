"""The upload and the static report in Firefox, driven by WebDriver BiDi."""

import json
import os
import re
import subprocess
from itertools import count

import pytest

from tests import needs
from tests.cli_helper import Arena, eventually
from tests.served import BOT, PATIENCE

pytestmark = pytest.mark.edge

# Everything but loopback goes to a proxy that is not there.
OFFLINE = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": 9}


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(PATIENCE))
        assert answer["type"] == "success", answer
        return answer["result"]

    def go(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def run(self, script):
        done = self._ask(
            "script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"]

    def text(self, selector):
        return self.run(f"document.querySelector({selector!r})?.textContent ?? ''")["value"]

    def choose(self, path):
        element = {"sharedId": self.run("document.querySelector('[type=file]')")["sharedId"]}
        self._ask("input.setFiles", context=self._tab, element=element, files=[str(path)])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program, client = needs.program("firefox-esr", "firefox"), pytest.importorskip("websockets.sync.client")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in OFFLINE.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with (profile / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | {"HOME": str(profile)})
    try:
        address = eventually(
            lambda: re.search(r"ws://(127\.0\.0\.1|localhost):\d+", (profile / "log").read_text())
        )[0]
        with client.connect(f"{address}/session", proxy=None) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait(PATIENCE)


def test_a_failed_upload_is_mended_and_reaches_the_own_page(firefox, ladder, tmp_path):
    source = tmp_path / "fox.py"
    firefox.go(f"{ladder.url}enter")
    firefox.run(f"document.getElementById('token').value = {ladder.token('Fox')!r}")
    firefox.run("document.querySelector('[name=name]').value = 'fox'")
    for text, news in (("1 / 0", "did not pass"), (BOT, "version 2, passed")):
        source.write_text(text)
        firefox.choose(source)
        firefox.run("document.querySelector('#upload button').click()")
        assert eventually(lambda news=news: news in firefox.text("#news"))
    firefox.go(f"{ladder.url}me")
    assert eventually(lambda: "private thoughts" in firefox.text("main"))


def test_the_report_works_from_a_folder(firefox, site, tmp_path):
    Arena(tmp_path)("report", "spring", "my site", "--replays", 20, "--home", site.home)
    firefox.go((tmp_path / "my site" / "index.html").as_uri())
    firefox.go(firefox.run("document.querySelector('.watch a').href")["value"])
    firefox.run("document.getElementById('next').click()")
    assert firefox.text("#caption a") == "Move 0"
    assert firefox.run("getComputedStyle(document.getElementById('felt')).display")["value"] == "grid"
    assert firefox.text("#chance").endswith("%")
