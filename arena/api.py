"""Running tournaments and reading their boards from Python."""

import os
from collections.abc import Mapping

from arena.report.boards import Board, tournament_boards
from arena.store import tournaments
from arena.store.home import Home
from arena.tournament.listener import Listener
from arena.tournament.plan import plan_file, plan_flags
from arena.tournament.run import run_tournament
from arena.tournament.workers import Where, open_pool


def run(
    tournament: str | os.PathLike[str] | Mapping[str, object],
    *,
    name: str | None = None,
    home: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    sandbox: str = "auto",
    build_network: bool = False,
    cluster: str | None = None,
) -> list[Board]:
    """Play what a tournament is missing, and return its boards, the overall one last.

    `tournament` is a file, a bundled name such as "demo", or a mapping with the keys of a tournament file.
    It prints nothing, and raises ArenaError with the message that the command line would give.
    """
    with Home(home) as store:
        if isinstance(tournament, Mapping):
            plan = plan_flags(store, {**tournament, **({} if name is None else {"name": name})})
        else:
            plan = plan_file(store, os.fspath(tournament), name=name)
        with open_pool(store, Where(sandbox, build_network, workers, cluster), plan.bots, Listener()) as pool:
            played = run_tournament(store, plan, pool)
        return [rated.board for rated in tournament_boards(store, played)]


def leaderboard(
    tournament: str | None = None,
    *,
    home: str | os.PathLike[str] | None = None,
    method: str = "batch",
    all_versions: bool = False,
) -> list[Board]:
    """The boards of a stored tournament, by default the one that ran last."""
    with Home(home, create=False) as store:
        found = tournaments.get(store, tournament)
        return [
            rated.board for rated in tournament_boards(store, found, method=method, all_versions=all_versions)
        ]
