"""Whatever mix of secrets a home has, no route and no page of a report gives one away."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

import httpx
import pytest

from arena.base.errors import BadInput
from arena.match.record import Fault, Note
from arena.match.referee import Forfeit
from arena.model.people import Person
from arena.store import people, roster, tokens
from arena.store.home import Home
from arena.web.app import make_app
from arena.web.folder import write_report
from tests import played

SWITCHES = ("private", "frozen", "gauntlet", "anonymous")
BOTS = ["house", "ada", "student", "broken"]
GAME = [played.division("down-under")]
STUDENT, STUDENTS_ID = "Quillfeather", "77041"


class Talker(played.Player):
    """Plants secrets in its notes, log and faults. `broken` always forfeits, and others do in seat 1."""

    moment = ""

    def choose(self, match):
        words = f"cards-{self.moment} {STUDENT if self.name == 'student' else ''}"
        index, log = len(self.record.moves), f"log-of-{self.name} {words}"
        self.record.notes.append(Note(index, self.seat, words))
        self.record.logs[self.seat] = log
        if self.name == "broken" or (self.name != "house" and self.seat == 1):
            raise Forfeit(Fault(index, self.seat, "illegal", f"it played {words}", log=log))
        return match.legal[0]


def fill(home, monkeypatch, *, private, frozen, gauntlet, anonymous):
    """Play a tournament in two parts, with a freeze between them if asked. Return it, and two tokens."""
    authors, plain = {"ada": "Ada", "student": "" if anonymous else STUDENT}, played.bot
    monkeypatch.setattr(played, "bot", lambda name: replace(plain(name), author=authors.get(name, "")))
    monkeypatch.setattr(played, "Player", Talker)
    with home.writing():
        people.keep_person(home, None, Person(STUDENTS_ID, STUDENT))
        for name, author in authors.items():
            added = roster.add(home, name, author, plain(name).source_hash, is_strangers=True)
            roster.conclude(home, added, passed=True, report="")
        if anonymous:
            roster.make_anonymous(home, added.bot_id, "student")

    keys = {"kind": "gauntlet", "opponents": ["house"]} if gauntlet else {}
    keys |= {"title": "Hushed Cup", "public": not private, "out_after": 2}
    monkeypatch.setattr(Talker, "moment", "early")
    played.play(home, "t", BOTS, GAME, deals=1, **keys)
    monkeypatch.setattr(Talker, "moment", "late")
    freeze = datetime.now(UTC) if frozen else None
    tournament = played.play(home, "t", [*BOTS, "latecomer"], GAME, deals=2, freeze=freeze, **keys)
    return tournament, tokens.add(home, "Ada"), tokens.add(home, "Bob")


def addresses(app, matches):
    """Return every route's address with every value that could fill it. A new parameter fails the test."""
    values = {
        "name": ["t", *BOTS],
        "bot_name": [*BOTS, "latecomer"],
        "match_id": range(1, matches + 1),
        "language": ["python"],
        "game": ["down-under"],
        "game_key": ["0" * 64],
    }
    for path, methods in app._app.openapi()["paths"].items():
        names = [
            each["name"] for each in methods.get("get", {}).get("parameters", []) if each["in"] == "path"
        ]
        for chosen in product(*(values[name] for name in names)):
            yield path.format(**dict(zip(names, chosen, strict=True)))
    yield from (f"/tournaments/t/bots/{name}?only=forfeits" for name in BOTS)
    yield from (f"/me?match={each}" for each in range(1, matches + 1, 3))


async def walk(app, paths, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://site") as client:
        replies = [await client.get(path, headers=headers) for path in paths]
    assert {each.status_code for each in replies} <= {200, 401, 403, 404, 405}
    # A refusal may repeat the name that was asked for.
    return "".join(each.text.replace("latecomer", "") if each.is_error else each.text for each in replies)


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
@pytest.mark.parametrize(
    "switches",
    [dict(zip(SWITCHES, each, strict=True)) for each in product([False, True], repeat=len(SWITCHES))],
    ids=lambda switches: "+".join(name for name in SWITCHES if switches[name]) or "open",
)
def test_each_secret_is_shown_only_while_nothing_hides_it(tmp_path, monkeypatch, switches):
    with Home(tmp_path / "home") as home:
        tournament, adas_token, bobs_token = fill(home, monkeypatch, **switches)
    app = make_app(home.path, None, pytest.fail)
    paths = list(addresses(app, tournament.played))
    own_paths = [path for path in paths if path.startswith(("/me", "/api/me", "/api/bots"))]
    visitor, bob, ada = (
        asyncio.run(walk(app, each, token))
        for each, token in ((paths, ""), (own_paths, bobs_token), (own_paths, adas_token))
    )
    private, frozen, gauntlet, anonymous = switches.values()
    try:
        write_report(home.path, "t", tmp_path / "report", 8)
    except BadInput:
        assert private
    report = "".join(
        path.read_text(errors="replace") for path in (tmp_path / "report").rglob("*.*") if path.is_file()
    )

    is_hidden = {
        "Hushed Cup": private,
        "latecomer": private or frozen,
        "cards-early": private or gauntlet,
        "cards-late": private or gauntlet or frozen,
        STUDENT: private or anonymous,
        **dict.fromkeys([STUDENTS_ID, tournament.seed.hex(), repr(tournament.seed), str(home.path)], True),
        **{f"log-of-{name}": True for name in BOTS},
    }
    assert {secret: secret not in visitor for secret in is_hidden} == is_hidden
    assert [secret for secret in is_hidden if is_hidden[secret] and secret in report + bob] == []
    is_hidden["log-of-ada"] = private or gauntlet
    assert [secret for secret in is_hidden if is_hidden[secret] and secret in ada] == []
    assert ("log-of-ada" in ada) != is_hidden["log-of-ada"]
