"""A ladder's life: its file, kills and restarts, new versions and its end."""

import pytest

from arena.errors import BadInput
from arena.ladder.service import Ladder
from arena.store import roster, tournaments
from arena.store.home import Home
from arena.workers.pools import RunOptions
from tests import needs
from tests.cli_helper import Arena
from tests.web.served import BOT, LADDER, PATIENCE, Server, eventually


def test_a_file_with_a_seed_is_refused(tmp_path):
    arena = Arena(tmp_path)
    arena.write("club.toml", f"seed = 42\n{LADDER}")
    assert 'club.toml: a ladder cannot have a "seed"' in arena.error("serve", "--ladder", "club.toml")


def test_a_second_ladder_in_one_home_is_refused(ladder, tmp_path):
    file = Arena(tmp_path).write("other.toml", LADDER.replace("club", "other"))
    second = Ladder(ladder.home, str(file), RunOptions(), print)
    with pytest.raises(BadInput, match="already running"), second.running():
        pass


def test_a_ladder_loses_nothing_to_a_kill_and_follows_versions_and_its_file(tmp_path):
    needs.sandbox("bubblewrap")
    arena = Arena(tmp_path)
    arena.write("house.py", BOT)
    text = LADDER.replace('["random"]', '["house.py"]')
    file = arena.write("club.toml", text)
    flags = ["--ladder", file, "--workers", 1, "--upload-every", 0]
    with Server(arena.home, *flags) as server:
        token = server.token("Ada")
        assert server.upload(token, "house").status == 403
        first = server.upload(token, "mine").json["version"]
        server.process.kill()

    with Server(arena.home, *flags) as server:
        assert server.rated("mine")["version"] == first

        server.upload(token, "mine", "raise SystemExit('a slip')")
        own = server.checked(token, "mine")
        assert (own["status"], own["version"]) == ("failed", first)
        assert "a slip" in own["versions"][0]["output"]

        second = server.upload(token, "mine", f"{BOT}# better").json["version"]
        server.rated("mine", second)
        assert first in server.ask("tournaments/club/bots/mine").text

        file.write_text("a mistake")
        eventually(lambda: "held up" in server.log.read_text())
        file.write_text(text.replace("deals = 2", "deals = 3"))
        eventually(lambda: server.rows()["mine"]["matches"] == 6)

        with Home(arena.home) as home:
            roster.retire(home, "mine")
            eventually(lambda: "mine" not in server.rows())
            tournaments.mark_closed(home, tournaments.get(home, "club"))
        assert "closed" in server.upload(token, "mine").json["error"]

        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0


def test_a_closed_ladder_still_starts_so_that_its_site_stays_up(tmp_path):
    file, said = Arena(tmp_path).write("club.toml", LADDER), []
    with Home(tmp_path / "home") as home:
        tournaments.mark_closed(
            home, tournaments.create(home, "club", "round-robin", b"", seed_is_chosen=False)
        )
    with Ladder(tmp_path / "home", str(file), RunOptions("none"), said.append).running():
        assert eventually(lambda: "club is closed" in said[-1])


def test_past_the_deadline_a_ladder_takes_nothing(tmp_path):
    file = Arena(tmp_path).write("club.toml", f"deadline = 2020-01-01\n{LADDER}")
    ladder = Ladder(tmp_path / "home", str(file), RunOptions("none"), print)
    with Home(tmp_path / "home") as home:
        assert "deadline of club passed on 2020-01-01" in ladder.why_shut(home)
