"""The Python API. It prints nothing, and raises ArenaError with the message that the command line gives."""

import os
import shlex
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

from threadpoolctl import threadpool_limits

from arena.base.argument_types import checks_types
from arena.base.errors import BadInput
from arena.boards.rated import Board, tournament_boards
from arena.bots.files import SizeLimits
from arena.bots.manifest import split_words
from arena.classroom.course import Course
from arena.classroom.one_by_one import submit_one
from arena.classroom.receiving import ClassOptions
from arena.practice.duel import DEFAULT_MAX_DEALS, DuelResult, DuelSettings, run_duel
from arena.rating.sequential import DEFAULT_MARGIN
from arena.store.home import Home
from arena.store.loading import load_named
from arena.submissions.submission import SubmitOptions, SubmitResult
from arena.tournament.file import find_file, read_file, read_limits, read_time
from arena.tournament.planning import plan_file, plan_flags
from arena.tournament.run import run_tournament
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_pool


@checks_types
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
    """
    options = RunOptions(sandbox, build_network, workers, cluster)
    with Home(home) as store:
        if isinstance(tournament, Mapping):
            settings = dict(tournament)
            if name is not None:
                settings["name"] = name
            course = Course(store, Listener(), _refuse, options, is_named="name" in settings)
            plan = plan_flags(store, settings, copy_to=store.sources, versions=course.versions)
        else:
            file = os.fspath(tournament)
            file_name = read_file(find_file(file)).name or ""
            course = Course(store, Listener(), _refuse, options, file_name=file_name)
            plan = plan_file(store, file, copy_to=store.sources, name=name, versions=course.versions)
        goal = course.begin(plan)
        with open_pool(store, options, plan.lineup.bots, Listener()) as pool:
            played = run_tournament(store, plan, pool, goal=goal)
        return [rated.board for rated in tournament_boards(played)]


@checks_types
def leaderboard(
    tournament: str | None = None,
    *,
    home: str | os.PathLike[str] | None = None,
    method: str | None = None,
    all_versions: bool = False,
) -> list[Board]:
    """Return the boards of a stored tournament: by default the one that ran last, by its own method."""
    with Home(home, create=False) as store, store.reading():
        found = load_named(store, tournament)
        return [
            rated.board
            for rated in tournament_boards(found, method=method, all_versions=all_versions, home=store)
        ]


@checks_types
def duel(
    new: str | os.PathLike[str],
    old: str | os.PathLike[str],
    game: str,
    *,
    seats: int | None = None,
    margin: float = DEFAULT_MARGIN,
    max_deals: int = DEFAULT_MAX_DEALS,
    not_worse: bool = False,
    against: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    keep_luck: bool = False,
    new_args: str | Sequence[str | float] = (),
    old_args: str | Sequence[str | float] = (),
    rules: Mapping[str, object] | None = None,
    limits: Mapping[str, Any] | None = None,
    seed: int | str | None = None,
    name: str | None = None,
    private: bool = False,
    home: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    sandbox: str = "auto",
    build_network: bool = False,
    cluster: str | None = None,
) -> DuelResult:
    """Find out whether `new` is stronger than `old`. `limits` has the keys of a file's [limits]."""
    _require_whole(max_deals=max_deals)
    opponents = [against] if isinstance(against, str | os.PathLike) else against
    settings = DuelSettings(
        game=game,
        seats=seats,
        rules=rules or {},
        limits=limits or {},
        against=[os.fspath(opponent) for opponent in opponents],
        margin=margin,
        max_deals=max_deals,
        not_worse=not_worse,
        keep_luck=keep_luck,
        seed=None if seed is None else str(seed),
        name=name,
        private=private,
    )
    options = RunOptions(sandbox, build_network, workers, cluster)
    # The judge's matrices are small, and its threads would only wait for the cores that the bots have.
    with Home(home) as store, threadpool_limits(1):
        played = run_duel(
            store, _with_args(new, new_args), _with_args(old, old_args), settings, options, Listener()
        )
    if played.problem:
        raise BadInput(played.problem)
    return played.result


@checks_types
def submit(
    source: str | os.PathLike[str],
    *,
    name: str | None = None,
    author: str | None = None,
    note: str | None = None,
    submitted_at: datetime | date | str | None = None,
    games: str | Sequence[str] = (),
    limits: Mapping[str, Any] | None = None,
    max_mb: int = SizeLimits.megabytes,
    max_files: int = SizeLimits.files,
    home: str | os.PathLike[str] | None = None,
    sandbox: str = "auto",
    build_network: bool = False,
) -> SubmitResult:
    """Enter a bot from a path or a git URL. A failed check is a result; files that are no bot raise."""
    _require_whole(max_mb=max_mb, max_files=max_files)
    options = SubmitOptions(
        games=[games] if isinstance(games, str) else games,
        limits=read_limits(limits or {}),
        sizes=SizeLimits(max_mb, max_files),
        author=author,
        at=None if submitted_at is None else read_time(submitted_at),
        note=note,
    )
    with Home(home) as store:
        submitted = submit_one(
            store,
            os.fspath(source),
            name,
            options,
            RunOptions(sandbox, build_network),
            Listener(),
            ClassOptions(),
        )
    findings = submitted.findings
    return SubmitResult(findings.name, findings.version, findings.passed, findings.summary or None)


def _refuse(said: list[str]) -> None:
    raise BadInput("\n".join([*said, "Nothing was changed. To go on, use `arena run --yes`."]))


def _require_whole(**numbers: object) -> None:
    for name, number in numbers.items():
        if not isinstance(number, int) or number < 1:
            raise BadInput(f"{name} must be a whole number from 1 up, not {number!r}.")


def _with_args(bot: str | os.PathLike[str], args: str | Sequence[str | float]) -> str:
    """Return a bot and its arguments as the command line takes them."""
    return f"{os.fspath(bot)} {shlex.join(split_words(args))}" if args else os.fspath(bot)
