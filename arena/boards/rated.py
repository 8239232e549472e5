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
        if self.draws is None:
            return None
        return self.wins - self.draws, self.draws, self.matches - self.wins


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
    """Each pair's score, if that was asked for."""
    times: Mapping[str, Times] | None = None
    """Each bot's times, if those were asked for."""

    def field_index(self) -> dict[tuple[str, str], int]:
        """Return each competitor's position in `field`, by its key."""
        return {competitor.key: position for position, competitor in enumerate(self.field)}


def tournament_boards(
    tournament: Tournament, *, method: str | None = None, all_versions: bool = False, home: Home | None = None
) -> list[Rated]:
    """Return a board for each division, and then the overall one. Only the method `classic` needs `home`."""
    if not tournament.is_rated:
        raise BadInput(
            f"{tournament.name} is practice, and is not rated. See `arena matches {tournament.name}`."
        )
    divisions, everyone = results.of_tournament(tournament, all_versions=all_versions)
    return rate(divisions, everyone, method=tournament.method if method is None else method, home=home)


def all_boards(home: Home, *, method: str = "batch", all_versions: bool = False) -> list[Rated]:
    """Return boards across all rated tournaments: one for each game, rules and seats, and the overall one."""
    with home.reading():
        loaded = (load(home, stored) for stored in tournaments.every(home) if stored.is_rated)
        divisions, everyone = results.across_tournaments(loaded, all_versions=all_versions)
        return rate(divisions, everyone, method=method, home=home)


def rate(
    divisions: Sequence[Results],
    everyone: Sequence[Competitor],
    *,
    method: str = "batch",
    home: Home | None = None,
) -> list[Rated]:
    if method not in METHODS:
        raise BadInput(f"unknown method {quoted(method)}. Choose {listed(METHODS, 'or')}.")
    boards = []
    for division in divisions:
        rated = _division_board(division, method, home)
        boards.append(_with_scores(rated, [division], division.competitors))
    overall_board = _with_scores(_overall_board(boards, everyone), divisions, everyone)
    return [rated._replace(method=method) for rated in [*boards, overall_board]]


def labels(rows: Sequence[Row]) -> dict[tuple[str, str], str]:
    """Return each competitor's label by its key: the name, plus the version if the name is not unique."""
    versions = Counter(name_key(row.bot) for row in rows)
    found = {}
    for row in rows:
        name = name_key(row.bot)
        found[name, row.version] = f"{row.bot}@{row.version[:7]}" if versions[name] > 1 else row.bot
    return found


def _with_scores(rated: Rated, divisions: Sequence[Results], competitors: Sequence[Competitor]) -> Rated:
    opponents = sorted(competitor.key for competitor in competitors if competitor.is_opponent)
    if not opponents:
        return rated
    names = labels(rated.board.rows)
    board = replace(rated.board, scores=scores_against(divisions, names, opponents))
    return rated._replace(board=board, opponents=[names[key] for key in opponents])


def board_named(boards: Sequence[Rated], name: str) -> Rated:
    for rated in boards:
        if as_key(rated.board.name) == as_key(name):
            return rated
    names = [rated.board.name for rated in boards]
    raise BadInput(f"unknown board {quoted(name)}. {suggestion(name, names)}")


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
    terms, competitors = division.division, division.competitors
    played = [0] * len(competitors)
    wins = [0] * len(competitors)
    draws = [0] * len(competitors)
    scores = [ScoreSum()] * len(competitors)
    own = [(members, tally) for members, tally in division.tables if tally.deals]
    shared = [(table.members, table.tally) for table in division.shared_tables if table.tally.deals]
    for members, tally in own + shared:
        for member, won, scored in zip(members, tally.wins, tally.scores, strict=True):
            scores[member] = scores[member].plus(scored)
            played[member] += tally.matches
            wins[member] += won
            draws[member] += tally.draws
    have_played = [member for member, matches in enumerate(played) if matches]
    index = {member: position for position, member in enumerate(have_played)}
    tables: list[TalliedTable] = [
        ([index[member] for member in members], tally) for members, tally in own + shared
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
    why_unrated = _why_unrated(division)
    standings = [
        _Standing(
            competitor=competitor,
            rating_index=index.get(member),
            matches=played[member],
            wins=wins[member],
            forfeits=competitor.forfeits.total(),
            disqualified=competitor.reason,
            why_unrated=why_unrated,
            draws=draws[member] if terms.seats == 2 else None,
            mean_score=scores[member].mean,
        )
        for member, competitor in enumerate(competitors)
    ]
    matches = sum(tally.matches for _, tally in tables)
    board = Board(terms.name, terms.game, matches, _rows(standings, ratings))
    return Rated(board, division, [competitors[member] for member in have_played], ratings, tables)


def _why_unrated(division: Results) -> str:
    seats = division.division.seats
    left = [competitor for competitor in division.competitors if not competitor.reason]
    if any(competitor.is_opponent for competitor in division.competitors):
        is_short = len({competitor.is_opponent for competitor in left}) < 2
    else:
        is_short = len(left) < seats
    if not is_short:
        return NO_DEAL
    cause = "after a disqualification, " if len(left) < len(division.competitors) else ""
    return f"{cause}there are too few bots for a table of {seats}"


def _overall_board(boards: Sequence[Rated], everyone: Sequence[Competitor]) -> Rated:
    # A division that nobody has played yet would leave everybody unrated.
    played = [(rated, rated.field_index()) for rated in boards if rated.ratings]
    rows_by_key = [{(name_key(row.bot), row.version): row for row in rated.board.rows} for rated in boards]
    has_two_seats = all(rated.results and rated.results.division.seats == 2 for rated in boards)
    field: list[Competitor] = []
    standings = []
    for competitor in sorted(everyone, key=lambda competitor: competitor.key):
        own = [rows[competitor.key] for rows in rows_by_key if competitor.key in rows]
        disqualified = next((row.reason for row in own if row.status == "disqualified"), None)
        missed = [rated.board.name for rated, index in played if competitor.key not in index]
        if missed:
            why_unrated = f"it has no rating in {listed(missed)}"
        else:
            why_unrated = next((row.reason for row in own if row.reason), NO_DEAL)
        rating_index = None
        if played and not missed and not disqualified:
            rating_index = len(field)
            field.append(competitor)
        standing = _Standing(
            competitor=competitor,
            rating_index=rating_index,
            matches=sum(row.matches for row in own),
            wins=sum(row.wins for row in own),
            forfeits=sum(row.forfeits for row in own),
            disqualified=disqualified,
            why_unrated=why_unrated,
            draws=sum(row.draws or 0 for row in own) if has_two_seats else None,
        )
        standings.append(standing)
    parts = []
    for rated, index in played:
        assert rated.ratings
        parts.append((rated.ratings, [index[competitor.key] for competitor in field]))
    ratings = overall(parts) if field else None
    matches = sum(rated.board.matches for rated in boards)
    return Rated(Board("overall", None, matches, _rows(standings, ratings)), None, field, ratings, [])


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


def _rows(standings: list[_Standing], ratings: Ratings | None) -> list[Row]:
    def order(standing: _Standing) -> tuple[bool, float]:
        mu = -1e9
        if ratings and standing.rating_index is not None:
            # Rounding keeps the last bits of the arithmetic from ordering bots that are exactly level.
            mu = round(ratings.mu[standing.rating_index], 6)
        return standing.disqualified is not None, -mu

    keys = sorted(map(order, standings))
    rows = []
    for standing in sorted(standings, key=order):
        # Bots whose results are level share the better rank: their names, or who came first, decide nothing.
        rank = bisect_left(keys, order(standing)) + 1
        rows.append(_row(rank, standing, ratings))
    return rows


def _row(rank: int, standing: _Standing, ratings: Ratings | None) -> Row:
    row = unrated_row(
        standing.competitor,
        status="disqualified" if standing.disqualified else "unrated",
        reason=standing.disqualified or standing.why_unrated,
        matches=standing.matches,
        wins=standing.wins,
        forfeits=standing.forfeits,
        draws=standing.draws,
    )
    index = standing.rating_index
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
        mean_score=standing.mean_score,
    )
