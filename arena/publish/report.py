"""Everything that a static report may hold."""

from pathlib import Path
from typing import NamedTuple

from arena.base.errors import BadInput
from arena.bots.names import name_key
from arena.publish import samples
from arena.publish.samples import MatchLink
from arena.publish.snapshot import Snapshot, take_snapshot
from arena.publish.views import BotView, MatchView, bot_view, match_view
from arena.publish.visibility import why_hidden
from arena.store import tournaments
from arena.store.at_freeze import HomeAtFreeze


class Report(NamedTuple):
    snapshot: Snapshot
    to_watch: dict[str, list[MatchLink]]
    """By division."""
    bots: list[BotView]
    matches: list[MatchView]


def report_of(home_path: Path, name: str, most_replays: int) -> Report:
    """Return the report of the public tournament with this name. Raises BadInput if there is none."""
    with HomeAtFreeze(home_path) as home, home.reading():
        tournament = tournaments.get(home, name)
        hidden = why_hidden(home, tournament)
        if hidden and tournament.is_rated:
            hint = "To publish it, run it from a file that says public = true."
            if tournament.closed_at:
                hint = "It is closed, so its settings cannot change. Its audit file can still be published."
            raise BadInput(f"{tournament.name} has no pages, since {hidden}. {hint}")

        snapshot = take_snapshot(home, tournament)
        chosen = samples.sample(home, snapshot, most_replays)
        ids = {link.id for link in chosen}
        to_watch = {
            division: [link for link in links if link.id in ids]
            for division, links in samples.to_watch(home, snapshot).items()
        }
        bots = []
        for bot_name in {name_key(entrant.name) for entrant in snapshot.tournament.entrants.values()}:
            entrant = snapshot.versions_of(bot_name)[0]
            played = [link for link in chosen if entrant in link.entrants]
            bots.append(bot_view(home, snapshot, entrant, played))
        return Report(snapshot, to_watch, bots, [match_view(home, link.id) for link in chosen])
