"""A tournament's pages as files, for a folder or any static host."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from arena.base.errors import BadInput
from arena.base.text import one_line
from arena.boards.rendering import boards_json
from arena.bots.files import is_vacant
from arena.bots.starters import KITS, card_kit, zipped
from arena.match.record import Division
from arena.model.tournament import Tournament
from arena.publish import samples
from arena.publish.report import Report, report_of
from arena.referees.kits import kit_for
from arena.web import guides, pages
from arena.web.links import FolderLinks, bot_file, kit_file, viewer_file
from arena.workers.spreading import on_all_cores

_MARK = ".arena-report"


def write_report(home_path: Path, name: str, folder: Path, most_replays: int) -> Report:
    """Write a tournament's pages, and return what they show."""
    report = report_of(home_path, name, most_replays)
    # A replay that cannot be made must not cost the folder its earlier report.
    files = list(_files(report))
    _claim(folder, report.snapshot.tournament)
    for path, content in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return report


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
        raise BadInput(f"{shown} is in use, and is not an earlier report. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text(text)


def _files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    snapshot = report.snapshot
    ids = {view.match.id for view in report.matches}
    top, below = FolderLinks(0, ids), FolderLinks(1, ids)
    for asset in pages.STATIC.iterdir():
        yield f"static/{asset.name}", asset.read_text(encoding="utf-8")
    yield "index.html", pages.tournament_page(top, snapshot, report.to_watch)
    yield "leaderboard.json", boards_json(snapshot.boards, snapshot.tournament.standings, indent=2)
    games = list({division.terms.game: division.terms for division in snapshot.tournament.divisions}.values())
    yield "rules.html", pages.rules_page(top, guides.rules(games))
    yield "protocol.html", pages.protocol_page(top, games)
    for address, file in guides.protocol_files().items():
        yield address, file.read_bytes()
    yield from _kits(games)
    for division in snapshot.tournament.divisions:
        program = division.terms.load_program()
        if program and program.viewer:
            yield viewer_file(program.key), pages.viewer_page(program.viewer)
    terms = [rated.results.division for rated in snapshot.boards if rated.results]
    yield "enter.html", pages.enter_page(top, pages.Admission(divisions=terms), games)
    for bot in report.bots:
        yield bot_file(bot.entrant.name), pages.bot_page(below, bot, samples.Filter())
    replays = on_all_cores(partial(pages.match_page, below), report.matches, len(report.matches))
    for view, page in zip(report.matches, replays, strict=True):
        yield f"matches/{view.match.id}.html", page


def _kits(games: Sequence[Division]) -> Iterator[tuple[str, bytes]]:
    for language in KITS:
        yield kit_file(language), zipped(card_kit(language), f"my-{language}-bot")
    for offer in guides.offers(games):
        for language in offer.kits:
            kit = kit_for(offer.game, language)
            yield kit_file(language, offer.game.name), zipped(kit, f"my-{language}-bot")
