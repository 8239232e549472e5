"""A real Dask scheduler and worker processes on loopback, with separate folders."""

import json
import os
import re
import socket
import subprocess

import pytest

from tests import needs
from tests.cli_helper import eventually
from tests.playing import MISBEHAVING, TESTS, match_count, play, stored
from tests.workers.dask_cluster import DaskCluster

INSTANT = TESTS.parent / "benchmarks" / "instant.c"


@pytest.fixture
def cluster(tmp_path):
    (tmp_path / "dask").mkdir()
    with DaskCluster(tmp_path / "dask") as running:
        yield running


@pytest.mark.edge
def test_workers_may_come_late_and_be_killed_and_the_matches_are_a_local_run_s(arena, cluster, tmp_path):
    needs.toolchain("c")
    bots = ["greedy", "random", str(INSTANT)]
    arena.write("t.toml", f'bots = {bots}\nseed = 9\ndeals = 150\n[[division]]\ngame = "down-under"')
    with arena.start("run", "t.toml", "--cluster", cluster.address) as run:
        assert any("Waiting for a worker" in line for line in run.stderr)
        first = cluster.add_worker()
        eventually(lambda: match_count(arena.home))
        first.kill()
        assert any("Waiting for a worker" in line for line in run.stderr)
        assert match_count(arena.home) < 900
        cluster.add_worker()
        cluster.add_worker()
        errors = run.stderr.read()
    assert run.returncode == 0, errors

    play(tmp_path / "local", bots=bots, seed=9, deals=150)
    assert stored(arena.home) == stored(tmp_path / "local")
    assert not (arena.home / "builds").exists()
    builders = [path.relative_to(cluster.folder).parts[0] for path in cluster.folder.rglob("bot.out")]
    assert len(set(builders)) == len(builders) >= 2
    assert not list(cluster.folder.rglob("arena.db"))


@pytest.mark.edge
def test_a_worker_that_is_unfit_is_named_and_no_bot_is_blamed(arena, cluster, tmp_path):
    needs.toolchain("c")
    other = arena.write("other/arena/__init__.py", '__version__ = "0.1"').parent.parent
    command = [
        "run",
        "--bot",
        "greedy",
        "--bot",
        INSTANT,
        "--game",
        "down-under",
        "--deals",
        5,
        "--name",
        "t",
    ]
    command += ["--cluster", cluster.address]

    old = cluster.add_worker(PYTHONPATH=str(other))
    assert "it has arena 0.1" in arena.error(*command)
    old.kill()
    cluster.add_worker(PATH=str(tmp_path / "empty"))
    assert "cc is not installed" in arena.error(*command)
    assert {row["status"] for row in arena.boards("t")["down-under"]["rows"]} == {"unrated"}

    cluster.add_worker()
    cluster.wait_for_workers(3)
    arena(*command)
    assert [match["faults"] for match in stored(arena.home)] == [[]] * 10
    duel = arena("duel", "greedy", "random", "--game", "down-under", "--cluster", cluster.address)
    assert "greedy is stronger" in duel.stdout


QUICK = ["run", "--bot", "greedy", "--bot", "random", "--game", "down-under", "--sandbox", "none", "--deals"]


@pytest.mark.edge
def test_a_worker_with_another_python_is_unfit_and_the_run_goes_on_without_it(arena, cluster):
    cluster.add_worker(nanny="--nanny", python=needs.other_python())
    message = arena.error(*QUICK, 2, "--cluster", cluster.address)
    assert re.search(r"it has Python 3\.\d+, and this is 3\.\d+", message)
    cluster.add_worker()
    cluster.wait_for_workers(2)
    said = arena(*QUICK, 2, "--cluster", cluster.address).stderr
    assert "cannot play: it has Python" in said
    assert "Played 4 matches" in said


@pytest.mark.edge
def test_a_worker_that_dask_has_paused_is_named_and_stalls_nothing(arena, cluster, monkeypatch):
    cluster.add_worker("--memory-limit", "10MB")
    eventually(lambda: "Pausing worker" in (cluster.folder / "worker-0" / "worker.log").read_text())
    with monkeypatch.context() as patch:
        patch.setattr("arena.workers.cluster._ALL_PAUSED_SECONDS", 3)
        assert "Dask has paused them" in arena.error(*QUICK, 2, "--cluster", cluster.address)
    cluster.add_worker()
    cluster.wait_for_workers(2)
    said = arena(*QUICK, 2, "--cluster", cluster.address).stderr
    assert "Played 4 matches" in said
    assert "cannot play: Dask has paused it" in said


@pytest.mark.edge
def test_workers_that_die_of_every_task_end_the_run(arena, cluster, monkeypatch):
    monkeypatch.setattr("arena.workers.cluster._MOST_LOSSES_IN_A_ROW", 1)
    deadly = arena.write("deadly/arena/__init__.py", "import os; os._exit(1)").parent.parent
    cluster.add_worker(nanny="--nanny", PYTHONPATH=str(deadly))
    assert "workers keep dying" in arena.error(*QUICK, 2, "--cluster", cluster.address)


@pytest.mark.edge
def test_a_scheduler_that_cannot_be_reached_is_a_clear_error(arena):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        message = arena.error("run", "demo", "--cluster", f"tcp://127.0.0.1:{bound.getsockname()[1]}")
    assert "no Dask scheduler can be reached" in message


@pytest.mark.parametrize("address", ["http://127.0.0.1:1", "127.0.0.1", "tcp://127.0.0.1:x"])
def test_a_malformed_address_is_a_clear_error(arena, address):
    assert "is not the address of a Dask scheduler" in arena.error("run", "demo", "--cluster", address)


@pytest.mark.edge
def test_tls_and_a_nanny_work_as_the_manual_says(arena, tmp_path):
    needs.program("openssl")
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    openssl = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*openssl, "-out", cert, "-keyout", key], check=True, capture_output=True)
    with DaskCluster(tmp_path, ["--tls-ca-file", cert, "--tls-cert", cert, "--tls-key", key]) as cluster:
        assert cluster.address.startswith("tls://")
        cluster.add_worker(nanny="--nanny")
        command = ["run", "--bot", "greedy", "--bot", "random", "--game", "down-under", "--deals", 1]
        command += ["--name", "t", "--cluster", f" {cluster.address}"]
        # Dask reads its settings when it is imported.
        assert "needs certificates, and none is set" in arena.error(*command, process=True)
        for name, file in {"CA_FILE": cert, "CLIENT__CERT": cert, "CLIENT__KEY": "absent.pem"}.items():
            arena.env[f"DASK_DISTRIBUTED__COMM__TLS__{name}"] = str(file)
        assert "they cannot be read" in arena.error(*command, process=True)
        arena.env["DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY"] = str(key)
        arena(*command, process=True)
    assert [match["faults"] for match in stored(arena.home)] == [[], []]


def test_only_a_cluster_needs_dask(arena):
    hidden = arena.write("hidden/distributed.py", "raise ImportError").parent
    arena.env["PYTHONPATH"] = os.fspath(hidden)
    assert '".[cluster]"' in arena.error("run", "demo", "--cluster", "tcp://127.0.0.1:1")
    arena("run", "--bot", "greedy", "--bot", "random", "--deals", 1, "--game", "down-under", "--workers", 1)


@pytest.mark.edge
@pytest.mark.parametrize(
    "keys", [{"format": "knockout"}, {"format": "swiss"}, {"against": ["careful"]}], ids=str
)
def test_every_format_plays_a_local_run_s_matches_on_a_cluster_and_after_a_kill(
    arena, cluster, tmp_path, keys
):
    keys = {"bots": ["greedy", "random", str(MISBEHAVING)], "seed": 9, "deals": 40, **keys}
    lines = [f"{key} = {value!r}" for key, value in keys.items()]
    arena.write("t.toml", "\n".join([*lines, '[[division]]\ngame = "down-under"']))
    cluster.add_worker()
    with arena.start("run", "t.toml", "--cluster", cluster.address) as run:
        assert any("seed commitment" in line for line in run.stderr)
        eventually(lambda: match_count(arena.home))
        run.kill()
    assert "Played" in arena("run", "t.toml", "--cluster", cluster.address).stderr
    play(tmp_path / "local", **keys)
    assert stored(arena.home) == stored(tmp_path / "local")


@pytest.mark.edge
def test_a_tuning_on_a_cluster_gives_the_answer_of_a_local_one(arena, cluster, tmp_path):
    cluster.add_worker()
    words = ["tune", "search --playouts 2", "--game", "crazy-eights", "--param", "playouts=1:9"]
    words += ["--matches", 40, "--seed", 1, "--format", "json"]
    far = json.loads(arena(*words, "--cluster", cluster.address, code=1).stdout)
    assert not (arena.home / "builds").exists()
    assert far == json.loads(arena("--home", tmp_path / "local", *words, code=1).stdout)
    assert far["search_matches"] == 40
