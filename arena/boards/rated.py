"""Leaderboards as data."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.base.text import as_key, listed, quoted, suggestion
from arena.boards import results
from arena.boards.against import ScoreAgainst, scores_against, shared_deals
from arena.boards.results import Competitor, Results
from arena.bots.names import name_key
from arena.match.times import Times
from arena.model.tournament import Tournament
from arena.rating.fit import fit
from arena.rating.models import MODELS
from arena.rating.pairs import judged_head_to_head
from arena.rating.ratings import Ratings, overall
from arena.rating.score import Score
from arena.rating.tally import ScoreSum, TalliedTable
from arena.store import tournaments
from arena.store.home import Home
from arena.store.loading import load

METHODS = ("batch", "classic", "elo")

NO_DEAL = "no deal has all its rotations yet"


@dataclass(frozen=True)
class Row:
    """One entrant on a board. Unless its status is "ok", its rank and rating are None."""

    rank: int | None
    rank_range: tuple[int, int] | None
    bot: str
    author: str
    version: str
    mu: float | None
    sigma: float | None
    interval: tuple[float, float] | None
    matches: int
    wins: int
    forfeits: int
    status: str
    reason: str | None
    draws: int | None = None
    """How many of its `wins` were draws. It is None unless all its tables have two seats."""
    mean_score: float | None = None
    """The mean of the game's own scores, if it gives any. The rating comes from the places alone."""
    note: str = ""
    """The label that the version was submitted with."""

    @property
    def record(self) -> tuple[int, int, int] | None:
        """The matches that it won alone, drew and lost, at two seats."""
        return None if self.draws is None else (self.wins - self.draws, self.draws, self.matches - self.wins)


@dataclass(frozen=True)
class Board:
    """The rows of one division, the best first. The overall board has no game."""

    name: str
    game: str | None
    matches: int
    rows: list[Row]
    scores: list[ScoreAgainst] | None = None
    """Only in a tournament with `against`."""


class Rated(NamedTuple):
    """A board with what it was made from, for remarks and plots."""

    board: Board
    results: Results | None
    """None for the overall board."""
    field: list[Competitor]
    """The competitors that have a rating. `ratings` and `tables` number them in this order."""
    ratings: Ratings | None
    tables: list[TalliedTable]
    method: str = "batch"
    opponents: Sequence[str] = ()
    """The labels of the bots under `against`."""
    without_luck: Mapping[tuple[int, int], Score] | None = None
    times: Mapping[str, Times] | None = None
    """Each pair's score, and each bot's times, where those were asked for."""


def tournament_boards(
    tournament: Tournament, *, method: str | None = None, all_versions: bool = False, home: Home | None = None
) -> list[Rated]:
    """Return a board for each division, and then the overall one. Only the method `classic` needs `home`."""
    if not tournament.is_rated:
        raise BadInput(
            f"{tournament.name} is practice, and is not rated. See `arena matches {tournament.name}`."
        )
    found = results.of_tournament(tournament, all_versions=all_versions)
    return rate(*found, method=tournament.method if method is None else method, home=home)


def all_boards(home: Home, *, method: str = "batch", all_versions: bool = False) -> list[Rated]:
    """Return boards across all rated tournaments: one for each game, rules and seats, and the overall one."""
    with home.reading():
        every = (load(home, each) for each in tournaments.every(home) if each.is_rated)
        return rate(*results.across_tournaments(every, all_versions=all_versions), method=method, home=home)


def rate(
    divisions: Sequence[Results],
    everyone: Sequence[Competitor],
    *,
    method: str = "batch",
    home: Home | None = None,
) -> list[Rated]:
    if method not in METHODS:
        raise BadInput(f"unknown method {quoted(method)}. Choose {listed(METHODS, 'or')}.")
    boards = [
        _with_scores(_division_board(each, method, home), [each], each.competitors) for each in divisions
    ]
    overall_board = _with_scores(_overall_board(boards, everyone), divisions, everyone)
    return [each._replace(method=method) for each in [*boards, overall_board]]


def labels(rows: Sequence[Row]) -> dict[tuple[str, str], str]:
    """Return each competitor's label by its key: the name, plus the version if the name is not unique."""
    times = Counter(name_key(row.bot) for row in rows)
    return {
        (name_key(row.bot), row.version): f"{row.bot}@{row.version[:7]}"
        if times[name_key(row.bot)] > 1
        else row.bot
        for row in rows
    }


def _with_scores(rated: Rated, divisions: Sequence[Results], competitors: Sequence[Competitor]) -> Rated:
    opponents = sorted(each.key for each in competitors if each.is_opponent)
    if not opponents:
        return rated
    names = labels(rated.board.rows)
    board = replace(rated.board, scores=scores_against(divisions, names, opponents))
    return rated._replace(board=board, opponents=[names[key] for key in opponents])


def board_named(boards: Sequence[Rated], name: str) -> Rated:
    for rated in boards:
        if as_key(rated.board.name) == as_key(name):
            return rated
    raise BadInput(f"unknown board {quoted(name)}. {suggestion(name, (each.board.name for each in boards))}")


def unrated_row(
    who: Competitor,
    status: str,
    reason: str,
    *,
    matches: int = 0,
    wins: int = 0,
    forfeits: int = 0,
    draws: int | None = None,
) -> Row:
    return Row(
        rank=None,
        rank_range=None,
        bot=who.name,
        author=who.author,
        version=who.version,
        mu=None,
        sigma=None,
        interval=None,
        matches=matches,
        wins=wins,
        forfeits=forfeits,
        status=status,
        reason=reason,
        draws=draws,
        note=who.note,
    )


def _division_board(division: Results, method: str, home: Home | None) -> Rated:
    played, wins = [0] * len(division.competitors), [0] * len(division.competitors)
    draws = [0] * len(division.competitors)
    own = [(members, tally) for members, tally in division.tables if tally.deals]
    counted = own + [(each.members, each.tally) for each in division.shared_tables if each.tally.deals]
    scores = [ScoreSum()] * len(division.competitors)
    for members, tally in counted:
        for member, won, scored in zip(members, tally.wins, tally.scores, strict=True):
            scores[member] = scores[member].plus(scored)
            played[member] += tally.matches
            wins[member] += won
            draws[member] += tally.draws
    index = {member: i for i, member in enumerate(m for m, matches in enumerate(played) if matches)}
    tables: list[TalliedTable] = [
        ([index[member] for member in members], tally) for members, tally in counted
    ]
    ratings = None
    if index and method == "classic":
        from arena.boards.classic import classic_ratings

        assert home
        ratings = classic_ratings(home, division, index)
    elif index:
        ratings = fit(len(index), tables[: len(own)], MODELS[method], shared_deals(division, index))
    if ratings and len(index) == 2:
        ratings = judged_head_to_head(ratings, tables)
    why = _why_unrated(division)
    entries = [
        _Standing(
            each,
            index.get(i),
            played[i],
            wins[i],
            each.forfeits.total(),
            each.reason,
            why,
            draws[i] if division.division.seats == 2 else None,
            scores[i].mean,
        )
        for i, each in enumerate(division.competitors)
    ]
    terms = division.division
    board = Board(terms.name, terms.game, sum(tally.matches for _, tally in tables), _rows(entries, ratings))
    return Rated(board, division, [division.competitors[member] for member in index], ratings, tables)


def _why_unrated(division: Results) -> str:
    left, seats = [each for each in division.competitors if not each.reason], division.division.seats
    if any(each.is_opponent for each in division.competitors):
        is_short = len({each.is_opponent for each in left}) < 2
    else:
        is_short = len(left) < seats
    if not is_short:
        return NO_DEAL
    cause = "after a disqualification, " if len(left) < len(division.competitors) else ""
    return f"{cause}there are too few bots for a table of {seats}"


def _overall_board(boards: Sequence[Rated], everyone: Sequence[Competitor]) -> Rated:
    # A division that nobody has played yet would leave everybody unrated.
    parts = [(each, {c.key: i for i, c in enumerate(each.field)}) for each in boards if each.ratings]
    everyone = sorted(everyone, key=lambda competitor: competitor.key)
    rows = [{(name_key(row.bot), row.version): row for row in each.board.rows} for each in boards]
    has_two_seats = all(each.results and each.results.division.seats == 2 for each in boards)
    field: list[Competitor] = []
    entries = []
    for competitor in everyone:
        own = [row for by_key in rows if (row := by_key.get(competitor.key))]
        reason = next((row.reason for row in own if row.status == "disqualified"), None)
        missed = [each.board.name for each, index in parts if competitor.key not in index]
        is_rated = bool(parts) and not missed and not reason
        matches, wins, forfeits = (
            sum(getattr(row, key) for row in own) for key in ("matches", "wins", "forfeits")
        )
        draws = sum(row.draws or 0 for row in own) if has_two_seats else None
        why = (
            f"it has no rating in {listed(missed)}"
            if missed
            else next((row.reason for row in own if row.reason), NO_DEAL)
        )
        entries.append(
            _Standing(
                competitor, len(field) if is_rated else None, matches, wins, forfeits, reason, why, draws
            )
        )
        field += [competitor] if is_rated else []
    chosen = [(each.ratings, [index[c.key] for c in field]) for each, index in parts if each.ratings]
    ratings = overall(chosen) if field else None
    board = Board("overall", None, sum(each.board.matches for each in boards), _rows(entries, ratings))
    return Rated(board, None, field, ratings, [])


class _Standing(NamedTuple):
    competitor: Competitor
    rating_index: int | None
    matches: int
    wins: int
    forfeits: int
    disqualified: str | None
    why_unrated: str
    draws: int | None
    mean_score: float | None = None


def _rows(entries: list[_Standing], ratings: Ratings | None) -> list[Row]:
    def order(entry: _Standing) -> tuple[bool, float]:
        # Rounding keeps the last bits of the arithmetic from ordering bots that are exactly level.
        mu = round(ratings.mu[entry.rating_index], 6) if ratings and entry.rating_index is not None else -1e9
        return entry.disqualified is not None, -mu

    # Bots whose results are level share the better rank: their names, or who came first, decide nothing.
    keys = sorted(map(order, entries))
    return [_row(bisect_left(keys, order(each)) + 1, each, ratings) for each in sorted(entries, key=order)]


def _row(rank: int, standing: _Standing, ratings: Ratings | None) -> Row:
    who, index, matches, wins, forfeits, disqualified, why_unrated, draws, mean_score = standing
    status, reason = ("disqualified", disqualified) if disqualified else ("unrated", why_unrated)
    row = unrated_row(who, status, reason, matches=matches, wins=wins, forfeits=forfeits, draws=draws)
    if ratings is None or index is None:
        return row
    best, worst = ratings.rank_range[index].tolist()
    figures = ratings.mu[index], ratings.sigma[index], *ratings.interval[index]
    mu, sigma, low, high = (round(float(figure), 6) for figure in figures)
    return replace(
        row,
        rank=rank,
        rank_range=(best, worst),
        mu=mu,
        sigma=sigma,
        interval=(low, high),
        status="ok",
        reason=None,
        mean_score=mean_score,
    )
