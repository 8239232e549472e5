"""Checking an audit file with nothing but the rules."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from arena.audit.file import AUDIT_FORMAT, Header, audit_lines
from arena.audit.ledger import Ledger, Line
from arena.audit.old_formats import upgraded
from arena.base.errors import BadInput, CheckFailed
from arena.base.text import listed, one_line
from arena.boards.rated import tournament_boards
from arena.games import Game
from arena.match.record import Division
from arena.match.retell import WrongRecord
from arena.model.tournament import Tournament, TournamentInfo
from arena.referees.game import ProgramGame
from arena.store.damage import Damaged
from arena.store.home import Home
from arena.store.loading import load

LINE_LIMIT = 1024**3
"""It leaves room for a match in which sixteen seats make the largest moves that are allowed."""

T = TypeVar("T")


class _Version(Struct):
    format: int


def verify_file(path: Path, games: Sequence[Game] = ()) -> Tournament:
    """Verify an audit file, and return its tournament.

    Raises CheckFailed at the first wrong match, and BadInput if the file is not an audit file.
    """
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        return verify_lines(iter(lambda: text.readline(LINE_LIMIT), ""), one_line(str(path)), games)


def verify_stored(home: Home, stored: TournamentInfo, games: Sequence[Game] = ()) -> Tournament:
    """Check a tournament in the store, open or closed, and that its stored boards follow from its matches."""
    try:
        with home.reading():
            tournament = load(home, stored)
            verified = verify_lines(audit_lines(home, tournament), tournament.name, games)
    except Damaged as error:
        raise CheckFailed(f"{stored.name}: {error}") from error
    for ours, theirs in zip(tournament_boards(verified), tournament_boards(tournament), strict=True):
        if ours.board != theirs.board:
            raise CheckFailed(
                f"{stored.name}: the stored board {ours.board.name} is not what its matches give."
            )
    return verified


def verify_lines(lines: Iterable[str], shown_as: str, games: Sequence[Game] = ()) -> Tournament:
    """Verify the lines of an audit file. Each of `games` must be one that it was played with."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    _, first_line = next(numbered, (1, ""))
    header = _header(first_line, shown_as)
    for game in games:
        _require_played(game, [division.terms for division in header.divisions], shown_as)
    try:
        ledger = Ledger(header)
    except WrongRecord as error:
        raise CheckFailed(f"{shown_as}, header: {error}.") from None
    for number, text in numbered:
        place = f"{shown_as}, line {number}"
        try:
            line = _decode(text, Line)
            slot = f"{one_line(line.division[:64])}, deal {line.deal_number}, rotation {line.rotation}"
            place += f", match {line.id} ({slot})"
            ledger.enter(line)
        except WrongRecord as error:
            raise CheckFailed(f"{place}: {error}.") from None
    gap = next(ledger.missing(), None)
    if gap:
        raise CheckFailed(f"{shown_as}: a match is missing: {gap}.")
    try:
        return ledger.tournament()
    except WrongRecord as error:
        raise CheckFailed(f"{shown_as}, header: {error}.") from None


def _require_played(game: Game, divisions: Sequence[Division], shown_as: str) -> None:
    given = game.referee.hash if isinstance(game, ProgramGame) else game.name
    known = [terms.referee.hash if terms.referee else terms.game for terms in divisions]
    if given in known:
        return
    played = [f"{terms.game} {terms.referee.hash}" if terms.referee else terms.game for terms in divisions]
    problem = f"{shown_as} was played with {listed(dict.fromkeys(played))}, and --game gives {given}. "
    raise CheckFailed(one_line(problem) + "Ask the organiser for the folder as it was then.")


def _decode(text: str, shape: type[T]) -> T:
    if len(text) >= LINE_LIMIT:
        raise WrongRecord("the line is longer than 1 GiB")
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WrongRecord(f"the line cannot be read ({one_line(str(error)[:200])})") from None


def _header(text: str, shown_as: str) -> Header:
    try:
        found = _decode(text, _Version).format
        if not 1 <= found <= AUDIT_FORMAT:
            raise BadInput(
                f"{shown_as} has audit format {found}, and this release reads 1 to {AUDIT_FORMAT}. "
                "Upgrade arena."
            )
        return _decode(text, Header) if found >= 3 else upgraded(_decode(text, dict))
    except BadInput:
        raise
    except (WrongRecord, ValueError, msgspec.ValidationError) as error:
        raise BadInput(
            f"{shown_as} has no audit header: {error}. Give the file that `arena close` wrote."
        ) from None
