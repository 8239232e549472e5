"""A tournament's pages as files, for a folder or any static host."""

from collections.abc import Iterator
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import one_line
from arena.boards.rendering import boards_json
from arena.bots.files import is_vacant
from arena.bots.starters import KITS, packed_kit
from arena.publish import samples
from arena.publish.samples import MatchLink
from arena.publish.snapshot import Snapshot, take_snapshot
from arena.store import matches
from arena.store.freezing import PublicHome
from arena.store.home import Home
from arena.store.tournaments import Tournament
from arena.web import pages
from arena.web.links import FolderLinks, bot_file

_MARK = ".arena-report"


def write_report(home: PublicHome, tournament: Tournament, folder: Path, most_replays: int) -> int:
    """Return how many replays were written."""
    if not tournament.is_public and not tournament.is_practice:
        hint = "To publish it, run it from a file that says public = true."
        if tournament.closed_at:
            hint = "It is closed, so its settings cannot change. Its audit file can still be published."
        raise BadInput(f"{tournament.name} has no pages, since {tournament.hidden_because}. {hint}")
    with home.reading():
        snapshot = take_snapshot(home, tournament)
        chosen = samples.sample(home, snapshot, most_replays)
        _claim(folder, tournament)
        for path, content in _files(home, snapshot, chosen):
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return len(chosen)


def _claim(folder: Path, tournament: Tournament) -> None:
    """Make the folder, or clear the pages of this tournament's earlier report out of it."""
    shown, mark = one_line(str(folder)), folder / _MARK
    text = f"`arena report` wrote this folder, and may replace its pages. {tournament.fingerprint}\n"
    if mark.exists():
        if mark.read_bytes() != text.encode():
            raise BadInput(
                f"{shown} holds the report of another tournament, or of an earlier release, and is kept. "
                "Name another folder, or remove that one."
            )
        for stale in [*folder.glob("bots/*.html"), *folder.glob("matches/*.html")]:
            stale.unlink()
    elif not is_vacant(folder):
        raise BadInput(f"{shown} is in use, and is no earlier report. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text(text)


def _files(home: Home, snapshot: Snapshot, chosen: list[MatchLink]) -> Iterator[tuple[str, str | bytes]]:
    ids = {link.id for link in chosen}
    top, below = FolderLinks(0, ids), FolderLinks(1, ids)
    for asset in pages.STATIC.iterdir():
        yield f"static/{asset.name}", asset.read_text(encoding="utf-8")
    watch = {
        division: [link for link in links if link.id in ids]
        for division, links in samples.to_watch(home, snapshot).items()
    }
    yield "index.html", pages.tournament_page(top, snapshot, watch)
    yield "leaderboard.json", boards_json(snapshot.boards, snapshot.bracket, indent=2)
    yield "rules.html", pages.rules_page(top)
    yield "protocol.html", pages.protocol_page(top)
    yield from ((f"kits/{language}.zip", packed_kit(language)) for language in KITS)
    terms = [rated.results.division for rated in snapshot.boards if rated.results]
    yield "enter.html", pages.enter_page(top, pages.Admission(divisions=terms))
    for name in {entrant.name for entrant in snapshot.entrants.values()}:
        entrant = snapshot.versions_of(name)[0]
        played = [link for link in chosen if entrant in link.entrants]
        yield bot_file(name), pages.bot_page(below, home, snapshot, entrant, played, samples.Filter())
    for link in chosen:
        yield f"matches/{link.id}.html", pages.match_page(below, home, matches.get(home, link.id))
