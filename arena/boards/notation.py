"""A match as a file in its game's own format."""

from pathlib import Path

from arena.base.errors import BadInput
from arena.games import Event, Played
from arena.match.retell import play_again, with_result
from arena.model.match import Match
from arena.referees.match import RefereedMatch
from arena.store import matches
from arena.store.home import Home


def notation_of(home: Home, match: Match) -> str:
    division, game = match.division, match.division.load_game()
    if division.referee:
        return _record_of_referee(match)
    if game.notation is None:
        raise _no_format(match)
    events: list[Event] = []
    record = with_result(
        division, match.deal, match.record, lambda seat, move, new, state: events.extend(new)
    )
    played = Played(
        names=match.names,
        seats=division.seats,
        rules=division.rules,
        deal=match.deal,
        moves=record.moves,
        events=events,
        places=record.places,
        scores=record.scores,
        reason=record.reason,
        faults={fault.seat: fault.kind for fault in record.faults},
        tournament=match.tournament.shown_as,
        date=matches.day_of(home, match.id) or match.tournament.created_at[:10],
    )
    return game.notation(played)


def _record_of_referee(match: Match) -> str:
    start = {"watched": True, "record": True, "names": match.names}
    ended = play_again(match.division, match.deal, match.record, start=start)
    assert isinstance(ended, RefereedMatch)
    if ended.position.answer.record is None:
        raise _no_format(match)
    return ended.position.answer.record


def _no_format(match: Match) -> BadInput:
    return BadInput(
        f"{match.division.game} has no file format of its own. Leave out --out to read the match, "
        f"or get it as JSON from `arena export {match.tournament.name}`."
    )


def write_new(path: Path, text: str) -> None:
    """Write a new file. One that holds the same already is left as it is."""
    content = text.encode()
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        if not (path.is_file() and path.read_bytes() == content):
            raise BadInput(f"{path} exists already, and nothing was overwritten. Name a new file.") from None
