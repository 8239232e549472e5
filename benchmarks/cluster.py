"""What a match costs the coordinator and the scheduler on a Dask cluster, here on loopback."""

import tempfile
from pathlib import Path

import psutil

from arena.workers.pools import RunOptions
from benchmarks.speed import floor, timed_run
from tests.workers.dask_cluster import DaskCluster

DEALS = 8000


def main() -> None:
    with tempfile.TemporaryDirectory() as name, DaskCluster(Path(name)) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        cluster.wait_for_workers(2)
        scheduler = psutil.Process(cluster.scheduler.pid)
        before = sum(scheduler.cpu_times()[:2])
        timing = timed_run(Path(name), "instant.c", "down-under", DEALS, RunOptions(cluster=cluster.address))
        scheduling = (sum(scheduler.cpu_times()[:2]) - before) / (2 * DEALS)
        ratio = timing.moves_a_second / floor(Path(name))
    print(f"Two Dask workers: {timing.matches_a_second:,.0f} matches a second, {ratio:.2f} of the floor.")
    print(
        f"CPU per match: {timing.coordinator_seconds_per_match * 1e6:.0f} µs in the coordinator, "
        f"{scheduling * 1e6:.0f} µs in the scheduler, idling included."
    )


if __name__ == "__main__":
    main()
