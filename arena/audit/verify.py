"""Checking an audit file with nothing but the rules."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from arena.audit.file import AUDIT_FORMATS, Header, audit_lines
from arena.audit.ledger import Ledger, Line
from arena.base.errors import BadInput, CheckFailed
from arena.base.text import one_line
from arena.boards.bracket import Bracket
from arena.boards.rated import Rated, tournament_boards
from arena.match.retell import WrongRecord
from arena.store.damage import Damaged
from arena.store.home import Home
from arena.store.removal import Void
from arena.store.tournaments import Tournament

LINE_LIMIT = 64 * 1024 * 1024

T = TypeVar("T")


class Verified(NamedTuple):
    tournament: str
    commitment: str
    matches: int
    unplayed: int
    """Wanted matches that the header admits were never played."""
    boards: list[Rated]
    bracket: Bracket | None
    title: str
    voids: tuple[Void, ...]


class _Version(Struct):
    format: int


def verify_file(path: Path) -> Verified:
    """Raises CheckFailed with the first match that is wrong, and BadInput for what is no audit file."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        return verify_lines(iter(lambda: text.readline(LINE_LIMIT), ""), one_line(str(path)))


def verify_stored(home: Home, tournament: Tournament) -> Verified:
    """Check a tournament in the store, open or closed, and that its stored boards follow from its matches."""
    try:
        with home.reading():
            verified = verify_lines(audit_lines(home, tournament), tournament.name)
            stored = tournament_boards(home, tournament)
    except Damaged as error:
        raise CheckFailed(f"{tournament.name}: {error}") from error
    for ours, theirs in zip(verified.boards, stored, strict=True):
        if ours.board != theirs.board:
            raise CheckFailed(
                f"{tournament.name}: the stored board {ours.board.name} is not what its matches give."
            )
    return verified


def verify_lines(lines: Iterable[str], shown_as: str) -> Verified:
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    header = _header(next(numbered, (1, ""))[1], shown_as)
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
    if gap := next(ledger.missing(), None):
        raise CheckFailed(f"{shown_as}: a match is missing: {gap}.")
    try:
        bracket = ledger.bracket()
    except WrongRecord as error:
        raise CheckFailed(f"{shown_as}, header: {error}.") from None
    counts = len(ledger.ids), ledger.unplayed()
    return Verified(
        header.tournament, header.commitment, *counts, ledger.boards(), bracket, header.title, header.voids
    )


def _decode(text: str, shape: type[T]) -> T:
    if len(text) >= LINE_LIMIT:
        raise WrongRecord("the line is longer than 64 MiB")
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise WrongRecord(f"the line cannot be read ({one_line(str(error)[:200])})") from None


def _header(text: str, shown_as: str) -> Header:
    try:
        found = _decode(text, _Version).format
        if found not in AUDIT_FORMATS:
            raise BadInput(
                f"{shown_as} has audit format {found}, and this release reads 1 and 2. Upgrade arena."
            )
        return _decode(text, Header)
    except WrongRecord as error:
        raise BadInput(
            f"{shown_as} has no audit header: {error}. Give the file that `arena close` wrote."
        ) from None
