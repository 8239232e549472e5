"""Ending a tournament for good, and writing its audit file."""

import filecmp
import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from arena.audit.file import audit_lines
from arena.audit.verify import verify_lines
from arena.base.errors import BadInput, CheckFailed
from arena.base.text import counted, some_of
from arena.bots.names import name_key
from arena.classroom import closing as class_closing
from arena.model.parts import Entrant
from arena.model.tournament import Tournament, TournamentInfo
from arena.store import freezing, roster, tournaments
from arena.store.home import Home
from arena.store.loading import load


def close(home: Home, stored: TournamentInfo, out: Path, *, force: bool = False) -> str:
    """End a tournament for good, write its audit file, and return the file's SHA-256.

    Closing it again writes the same file.
    """
    with home.running(stored.name):
        tournament = load(home, stored)
        is_checked = not (force or tournament.closed_at)
        if is_checked:
            _require_finished(home, tournament)
        if out.is_dir() or not out.parent.is_dir():
            raise BadInput(
                f"{out} cannot be written: it is a folder, or its folder is missing. Name a new file."
            )
        partial = out.with_name(f".{out.name}.partial")
        digest = sha256()
        try:
            with partial.open("wb") as file, home.reading():
                for line in audit_lines(home, tournament):
                    digest.update(line.encode())
                    file.write(line.encode())
                file.flush()
                os.fsync(file.fileno())
            _require_sound(partial, tournament)
            if out.exists() and out.stat().st_size and not filecmp.cmp(partial, out, shallow=False):
                raise BadInput(
                    f"{out} exists already, and nothing was closed or overwritten. Name a new file."
                )
            # The seed must never be published while matches can still be added.
            with home.writing():
                if is_checked:
                    # An upload may have been accepted while the file was written.
                    _require_finished(home, tournament)
                if not tournament.closed_at:
                    class_closing.fix_class(home, tournament)
                tournaments.mark_closed(home, tournament)
                freezing.move_freeze(home, tournaments.by_id(home, tournament.id))
            home.make_durable()
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    return digest.hexdigest()


def _require_sound(audit_file: Path, tournament: Tournament) -> None:
    with audit_file.open(encoding="utf-8") as lines:
        try:
            verify_lines(lines, "its audit file")
        except CheckFailed as error:
            raise BadInput(
                f"{tournament.name} is not closed, since it would not verify: {error} If the game has "
                "changed, undo that edit. Otherwise restore the home from a backup."
            ) from None


def _require_finished(home: Home, tournament: Tournament) -> None:
    if tournament.missing:
        raise BadInput(
            f"{tournament.name} is missing {counted(tournament.missing, 'match')}. "
            "Run it again to play them, or close it as it is with --force."
        )
    if tournament.standings and not tournament.standings.is_finished:
        raise BadInput(
            f"{tournament.name} has rounds still to play. Run it again, or close it as it is with --force."
        )
    owed = [*outstanding(home, tournament), *class_closing.outstanding(home, tournament)]
    if owed:
        raise BadInput(
            f"closing {tournament.name} would drop what came in time: {some_of(owed)}. "
            "Close it once that has played, or as it is with --force."
        )
    class_closing.require_settled(home, tournament)


def outstanding(home: Home, tournament: Tournament) -> Iterator[str]:
    """Yield a short description of each bot that came in time but whose latest version is not entered."""
    if tournament.purpose != "event" or tournament.format.is_seeded:
        return
    deadline, since = tournament.window
    fixed = set(tournament.seeds)
    # Without a ladder or a deadline, nothing says that a later submission was meant for it.
    takes_later_ones = tournament.admits == "uploads" or deadline is not None
    entered = tournament.current_entrants
    for bot in roster.every(home):
        if bot.is_handed_in:
            continue
        current = bot.current(deadline, since)
        entrant = _entrant_of(bot, current, entered)
        if entrant is None:
            namesakes = [other for other in entered if name_key(other.name) == name_key(bot.name)]
            is_replaced = any(not other.is_opponent for other in namesakes)
            if is_replaced or tournament.admits == "listed":
                continue
        elif (
            entrant.id in fixed
            or entrant.is_opponent
            or (current and _is_pinned(home, tournament, entrant, bot, current))
        ):
            continue
        pending = bot.latest("pending", deadline, since)
        is_entered = entrant and current and entrant.source_hash == current.source_hash
        if pending and (current is None or pending.order > current.order) and bot.would_admit(pending):
            yield f"{bot.name}@{pending.version} is still being checked"
        elif takes_later_ones and current and not (bot.is_retired or is_entered):
            yield f"{bot.name}@{current.version} has passed its check, and has not been entered"


def _entrant_of(
    bot: roster.SubmittedBot, current: roster.Submission | None, entered: list[Entrant]
) -> Entrant | None:
    """Return the bot's entrant. Where several of its versions play, the current one among them is meant."""
    own = [entrant for entrant in entered if entrant.bot_id == bot.id]
    for entrant in own:
        if current and entrant.source_hash == current.source_hash:
            return entrant
    return own[0] if own else None


def _is_pinned(
    home: Home,
    tournament: Tournament,
    entrant: Entrant,
    bot: roster.SubmittedBot,
    current: roster.Submission,
) -> bool:
    """Return whether the last run could have entered the current version, but entered another version."""
    if entrant.source_hash == current.source_hash:
        return False
    # Submitting either again, with another time, can change which of the two is current.
    hashes = entrant.source_hash, current.source_hash
    rivals = [submission for submission in bot.submissions if submission.source_hash in hashes]
    return all(roster.checked_at(home, rival) < tournament.ran_at for rival in rivals)
