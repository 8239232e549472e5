"""Everything that the live site may read. The routes ask here, and never the store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.base.text import quoted
from arena.match.record import Division
from arena.model.tournament import TournamentInfo
from arena.publish import samples
from arena.publish.cache import Snapshots
from arena.publish.members import Members, OwnBot
from arena.publish.opponents import (
    Opponent,
    Variant,
    installed_games,
    is_for_people,
    opponent_key,
    opponents,
    variant_key,
    variants,
)
from arena.publish.own_bots import OwnersView, owners_view
from arena.publish.refusals import NotShown, NotYours
from arena.publish.samples import MatchLink
from arena.publish.snapshot import Snapshot
from arena.publish.views import BotView, MatchView, bot_view, match_view
from arena.publish.visibility import public_tournaments
from arena.store import roster, tokens, tournaments
from arena.store.at_freeze import HomeAtFreeze


class Site:
    """The site's thread-safe reader. Its methods raise NotShown for what does not exist or is hidden."""

    def __init__(self, home_path: Path) -> None:
        self._home_path = home_path
        self.snapshots = Snapshots(home_path)
        self._members = Members(self.snapshots)

    @contextmanager
    def _reading(self) -> Iterator[HomeAtFreeze]:
        with HomeAtFreeze(self._home_path) as home, home.reading():
            yield home

    def tournaments(self) -> list[TournamentInfo]:
        with self._reading() as home:
            return public_tournaments(home)

    def games(self) -> list[Division]:
        """Return a division of each game of the public tournaments."""
        with self._reading() as home:
            return tournaments.games_of(home, public_tournaments(home))

    def summaries(self) -> list[dict[str, object]]:
        """Return each public tournament's entry in the API's list."""
        with self._reading() as home:
            return [_summary(home, tournament) for tournament in public_tournaments(home)]

    def to_watch(self, snapshot: Snapshot) -> dict[str, list[MatchLink]]:
        with self._reading() as home:
            return samples.to_watch(home, snapshot)

    def bot(self, tournament: str, name: str, wanted: samples.Filter) -> BotView:
        snapshot = self.snapshots.get(tournament)
        versions = snapshot.versions_of(name)
        if not versions:
            raise NotShown(f"{quoted(name)} has not played in {snapshot.tournament.name}.")
        with self._reading() as home:
            played = samples.matches_of_bot(home, snapshot, versions[0], wanted)
            return bot_view(home, snapshot, versions[0], played)

    def way_to_play(self, view: BotView) -> dict[str, object]:
        """Return the query that sets up a match against this bot, or {} if a visitor may not play it."""
        tournament = view.snapshot.tournament
        with self._reading() as home:
            for division in tournament.current_divisions:
                terms = division.terms
                key = opponent_key(home, tournament, view.entrant, terms.game)
                if key and view.entrant.plays(terms.game, terms.seats) and is_for_people(terms):
                    return {"game": variant_key(tournament, terms), "seats": terms.seats, "against": key}
        return {}

    def on_offer(self, member: str | None) -> tuple[list[Variant], list[Opponent]]:
        """Return what this member, or else a visitor, may play, and against whom."""
        games = installed_games()
        with self._reading() as home:
            return variants(home, games), opponents(home, member, games)

    def match(self, match_id: int) -> MatchView:
        with self._reading() as home:
            return match_view(home, match_id)

    def author_of(self, token: str) -> str | None:
        """Return the member who has this token, or None if it is unknown or revoked."""
        with self._reading() as home:
            return tokens.author_of(home, token)

    def own_bot(self, author: str, name: str) -> OwnersView:
        """Return what only a bot's author may see of it. Raises NotYours for another author's bot."""
        with self._reading() as home:
            bot = roster.find(home, name)
            if bot is None:
                raise NotShown(f"no bot {quoted(name)} is submitted. Check the name.")
            if not roster.owns(home, author, bot):
                raise NotYours(f"{bot.name} belongs to another author, and its output is private.")
            return owners_view(home, bot)

    def own_page(self, author: str, most: int, match_id: int | None) -> list[OwnBot]:
        """Return each of a member's bots, with at most this many forfeits and logs."""
        with self._reading() as home:
            bots = [bot for bot in roster.bots_of(home, author) if not bot.is_removed]
            return [self._members.own_bot(home, bot, most, match_id) for bot in bots]


def _summary(home: HomeAtFreeze, tournament: TournamentInfo) -> dict[str, object]:
    divisions = tournaments.divisions(home, tournament)
    return {
        "name": tournament.name,
        "kind": tournament.kind,
        "commitment": tournament.commitment,
        "created_at": tournament.created_at,
        "ran_at": tournament.ran_at,
        "closed_at": tournament.closed_at,
        "title": tournament.shown_as,
        "frozen_at": tournament.freeze if tournament.is_frozen else None,
        "divisions": [division.terms.name for division in divisions if division.is_current],
        "matches": tournaments.match_count(home, tournament),
    }
