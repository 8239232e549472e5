"""Whatever happens to a run, the store opens and running again gives the matches of an unbroken run."""

import os
import random
import resource
import signal
import time
from itertools import product

import psutil
import pytest

import arena as api
from tests.cli_helper import eventually
from tests.playing import match_count, stored

FILE = """
bots = ["random", "greedy", { name = "twin", bot = "greedy" }, { name = "other", bot = "random" }]
seed = 5
deals = %d
[[division]]
game = "crazy-eights"
"""
DEALS = 30


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    (folder / "t.toml").write_text(FILE % DEALS)
    boards = api.run(folder / "t.toml", home=folder / "home", sandbox="none")
    return stored(folder / "home"), boards


def assert_resumes(arena, unbroken):
    arena("run", "t.toml", "--sandbox", "none")
    assert (stored(arena.home), api.leaderboard(home=arena.home)) == unbroken


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_that_is_killed_keeps_its_matches_and_goes_on(arena):
    run = [
        "run",
        "--bot",
        "random",
        "--bot",
        "greedy",
        "--game",
        "crazy-eights",
        "--name",
        "t",
        "--workers",
        1,
    ]
    with arena.start(*run, "--deals", 10**6) as endless:
        eventually(lambda: match_count(arena.home))
        endless.kill()
    kept = arena.export("t")
    deals = max(match["deal_number"] for match in kept) + 2
    arena(*run, "--deals", deals)
    matches = arena.export("t")
    assert [match for match in kept if match not in matches] == []
    assert [(match["deal_number"], match["rotation"]) for match in matches] == [
        *product(range(deals), (0, 1))
    ]


@pytest.mark.edge
def test_a_run_that_is_killed_at_many_moments_loses_and_doubles_nothing(arena, unbroken):
    arena.write("t.toml", FILE % DEALS)
    rng, counts = random.Random(1), [0]
    # The first kills land in the set-up, and the later ones after ever more stored matches.
    for kill in range(10):
        with arena.start("run", "t.toml", "--workers", 2) as run:
            if kill < 5:
                eventually(arena.home.exists)
                time.sleep(rng.uniform(0, 0.2 * kill))
            else:
                eventually(lambda: match_count(arena.home) > counts[-1] or run.poll() is not None)
                time.sleep(rng.uniform(0, 0.05))
            left = family(run) if run.poll() is None else []
            run.kill()
        eventually(lambda: all(map(is_gone, left)))  # noqa: B023
        counts.append(match_count(arena.home))
    assert counts == sorted(counts)
    assert len({count for count in counts if count < 12 * DEALS}) >= 4
    assert_resumes(arena, unbroken)


@pytest.mark.edge
def test_a_worker_that_dies_is_replaced(arena, unbroken):
    arena.write("t.toml", FILE % DEALS)
    with arena.start("run", "t.toml", "--workers", 2, "--sandbox", "none") as run:
        eventually(lambda: match_count(arena.home))
        workers = [
            each for each in psutil.Process(run.pid).children() if "workers.worker" in str(each.cmdline())
        ]
        for worker in workers:
            worker.kill()
        run.communicate()
    assert (len(workers), run.returncode) == (2, 0)
    assert stored(arena.home) == unbroken[0]


@pytest.mark.edge
def test_ctrl_c_keeps_the_matches_and_meanwhile_a_second_run_is_refused(arena):
    arena.write("t.toml", FILE % 10_000_000)
    with arena.start("run", "t.toml", "--workers", 1, start_new_session=True) as run:
        try:
            eventually(lambda: match_count(arena.home) > 6)
            assert "already running" in arena.error("run", "t.toml")
            assert arena.boards("t")["crazy-eights"]["matches"] > 0
            before, left = match_count(arena.home), family(run)
        finally:
            os.killpg(run.pid, signal.SIGINT)
        errors = run.communicate()[1]
    assert run.returncode == 130
    assert "run the same command to go on" in errors
    assert match_count(arena.home) >= before
    eventually(lambda: all(map(is_gone, left)))
    assert "ratings are not final" in arena("leaderboard", "--format", "csv").stderr
    assert "missing" in arena.error("close", "t", "--out", "audit")
    arena("close", "t", "--out", "audit", "--force")
    assert "It is incomplete" in arena("verify", "audit").stdout


@pytest.mark.edge
def test_a_full_disk_gives_a_clear_error_and_a_store_that_opens(arena, unbroken):
    arena.write("t.toml", FILE % DEALS)
    # A limit on the size of files makes writes fail as a full disk does, with no need for root.
    limit = 400_000, resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    message = arena.error(
        "run", "t.toml", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "disk may be full" in message
    assert 0 < match_count(arena.home) < 12 * DEALS
    assert_resumes(arena, unbroken)


@pytest.mark.edge
def test_many_workers_and_few_open_files_is_no_crash(arena):
    arena.write("t.toml", FILE % 1)
    done = arena(
        "run",
        "t.toml",
        "--workers",
        500,
        "--sandbox",
        "none",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 70)),
    )
    assert "allows only 38 workers" in done.stderr
    assert match_count(arena.home) == 12
