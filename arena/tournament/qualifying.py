"""Choosing the best entrants of one tournament to enter another."""

from collections.abc import Collection

from arena.base.errors import BadInput
from arena.base.text import counted, some_of
from arena.boards.rated import tournament_boards
from arena.bots.names import name_key
from arena.model.parts import Entrant
from arena.model.tournament import Tournament


def qualify(
    source: Tournament, name: str, top: int | None, opponents: Collection[str] = ()
) -> tuple[list[Entrant], list[str]]:
    """Return the best entrants of `source` for the tournament of this name, and notes on what is doubtful."""
    if name_key(source.name) == name_key(name):
        raise BadInput(f"{source.name} cannot take its entrants from itself. Give this one another name.")
    overall = tournament_boards(source)[-1]
    stored = {(name_key(entrant.name), entrant.version): entrant for entrant in source.entrants.values()}
    keys = [(name_key(row.bot), row.version) for row in overall.board.rows if row.status == "ok"]
    opponent_keys = {name_key(opponent) for opponent in opponents}
    ranked = [key for key in keys if key[0] not in opponent_keys]
    ranked = [key for key in ranked if not (stored[key].is_opponent or stored[key].is_forgotten)]
    if not (ranked and overall.ratings):
        raise BadInput(f"no bot has a rating in {source.name} yet. Run it first.")
    if source.standings:
        ranks = source.standings.ranks
        ranked.sort(key=lambda key: ranks[stored[key].name])

    cut = top or len(ranked)
    chosen = [stored[key] for key in ranked[:cut]]
    notes = [f"From {source.name}, the best first: {some_of([entrant.name for entrant in chosen], 16)}."]
    if len(chosen) < cut:
        notes.append(f"{source.name} has only {counted(len(chosen), 'rated bot')}, where top is {top}.")
    if source.missing:
        notes.append(
            f"{source.name} is missing {counted(source.missing, 'match')}, so its order is not final."
        )

    index = {entrant.key: position for position, entrant in enumerate(overall.field)}
    ahead = overall.ratings.ahead
    close = [(a, b) for a in ranked[:cut] for b in ranked[cut:] if not ahead[index[a], index[b]]]
    if close:
        inside = [stored[key].name for key in dict.fromkeys(a for a, _ in close)]
        outside = [stored[key].name for key in dict.fromkeys(b for _, b in close)]
        notes.append(
            f"The cut falls between bots that are too close to call: {some_of(inside)} in, "
            f"{some_of(outside)} out."
        )
    return chosen, notes
