"""How fast a full store's leaderboard is served during a run: `python -m benchmarks.web`.

Each client asks again as soon as it has its answer, so this is far more than as many visitors would ask.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import quantiles

from arena.process.capacity import core_count
from benchmarks.stores import NAME, filled_home, tournament_file

JSON = f"/api/tournaments/{NAME}/leaderboard"
PAGE = f"/tournaments/{NAME}"
_PATIENCE = 120


@contextmanager
def arena(home: Path, *arguments: str) -> Iterator[Path]:
    """Run a command for the length of the block, and give the file that its output goes to."""
    log = home / f"{arguments[0]}.log"
    with log.open("w") as file:
        command = [sys.executable, "-m", "arena", "--home", str(home), *arguments]
        process = subprocess.Popen(command, stdout=file, stderr=file)
    try:
        yield log
        if process.poll() is not None:
            sys.exit(f"arena {arguments[0]} ended early:\n{log.read_text()}")
    finally:
        process.terminate()
        process.wait()


def waiting(what: str) -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(0.1)
    sys.exit(f"{what} did not happen within {_PATIENCE} s.")


def fetch(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise HTTPException(f"status {response.status}")
    return body


def matches_on_board(address: str) -> int:
    with closing(HTTPConnection(address, timeout=_PATIENCE)) as connection:
        return json.loads(fetch(connection, JSON))["boards"][0]["matches"]


def client(address: str, path: str, until: float) -> list[float | None]:
    """The milliseconds of each request, or None for one that failed."""
    results: list[float | None] = []
    with closing(HTTPConnection(address, timeout=30)) as connection:
        while (began := time.perf_counter()) < until:
            try:
                fetch(connection, path)
                results.append(1000 * (time.perf_counter() - began))
            except (OSError, HTTPException):
                results.append(None)
                connection.close()
    return results


def load(address: str, path: str, clients: int, seconds: float) -> int:
    """Print the figures, and return the number of errors."""
    until = time.perf_counter() + seconds
    with ThreadPoolExecutor(clients) as threads:
        running = [threads.submit(client, address, path, until) for _ in range(clients)]
    results = [result for each in running for result in each.result()]
    times = [result for result in results if result is not None]
    cuts, errors = quantiles(times, n=100, method="inclusive"), len(results) - len(times)
    print(
        f"{path}: {len(results) / seconds:,.0f} requests/s, {errors} errors; median {cuts[49]:,.0f} ms, "
        f"95% {cuts[94]:,.0f} ms, 99% {cuts[98]:,.0f} ms, slowest {max(times):,.0f} ms"
    )
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--bots", type=int, default=5)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=15, help="for each of the two addresses")
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        filled_home(home, given.matches, bots=given.bots)
        with arena(home, "serve", "--port", "0") as log:
            lines = (re.search(r"http://(.+?)/", log.read_text()) for _ in waiting("The server's start"))
            address = next(filter(None, lines))[1]
            began = time.perf_counter()
            stored = matches_on_board(address)
            print(f"{stored:,} matches of {given.bots} bots, {given.clients} clients, {core_count()} cores")
            print(f"first request, with nothing cached: {1000 * (time.perf_counter() - began):,.0f} ms")

            with arena(home, "run", str(tournament_file(home, bots=given.bots, deals=10**7))):
                next(_ for _ in waiting("The run's first match") if matches_on_board(address) > stored)
                before = matches_on_board(address)
                errors = sum(load(address, path, given.clients, given.seconds) for path in (JSON, PAGE))
                print(f"meanwhile the run added {matches_on_board(address) - before:,} matches to the board")
    sys.exit(1 if errors else 0)


if __name__ == "__main__":
    main()
