"""Submitted bots that are not on any leaderboard, and the rows that say why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.base.text import some_of
from arena.boards.rated import Rated, unrated_row
from arena.boards.results import Competitor
from arena.bots.names import name_key
from arena.store import roster
from arena.store.home import Home
from arena.store.roster import SubmittedBot


def unplayed_bots(home: Home, boards: Sequence[Rated]) -> list[SubmittedBot]:
    """Return the submitted bots that are not entrants."""
    entrants = {name_key(row.bot) for row in boards[-1].board.rows}
    return [bot for bot in roster.every(home) if name_key(bot.name) not in entrants]


def reasons_to_run_again(home: Home, boards: Sequence[Rated]) -> Iterator[str]:
    """Yield sentences about submitted bots that have changed or been retired since the boards' last run."""
    played = {(name_key(row.bot), row.version) for row in boards[-1].board.rows}
    unplayed, retired = [], []
    for bot in roster.every(home):
        versions = {version for version in bot.versions if (name_key(bot.name), version) in played}
        current = bot.current()
        if bot.is_retired:
            if versions:
                retired.append(bot.name)
        elif current and current.version not in versions:
            unplayed.append(bot.name)
    if unplayed:
        yield f"The last version of {some_of(unplayed)} did not play. Unless it came late, run again."
    if retired:
        yield f"Retired since the last run: {some_of(retired)}. Run again to leave them out."


def with_unplayed_bots(home: Home, boards: Sequence[Rated]) -> list[Rated]:
    """Return the boards, each ending with an unrated row for every submitted bot that is not an entrant."""
    # This import loads pydantic, which a plain leaderboard does not need.
    from arena.submissions.listing import why_absent

    rows = []
    for bot in unplayed_bots(home, boards):
        submission = bot.current() or bot.submissions[-1]
        who = Competitor(bot.name, bot.author, submission.version)
        rows.append(unrated_row(who, "unrated", why_absent(home, bot)))
    return [rated._replace(board=replace(rated.board, rows=rated.board.rows + rows)) for rated in boards]
