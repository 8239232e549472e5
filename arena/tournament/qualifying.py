"""The best of one tournament, as the entrants of another."""

from collections import Counter
from typing import TYPE_CHECKING

from arena.base.errors import BadInput
from arena.base.text import counted, some_of
from arena.boards.bracket import stored_bracket
from arena.boards.rated import tournament_boards
from arena.bots.names import name_key
from arena.store import tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant
from arena.tournament.wanted import missing_matches

if TYPE_CHECKING:
    from arena.tournament.plan import Plan


def qualify(home: Home, plan: "Plan", name: str, top: int | None) -> list[Entrant]:
    """Those at the head of its overall board or its bracket. What is doubtful goes into the plan's notes."""
    source = tournaments.get(home, name)
    if name_key(source.name) == name_key(plan.name):
        raise BadInput(f"{source.name} cannot take its entrants from itself. Give this one another name.")
    with home.reading():
        overall = tournament_boards(home, source)[-1]
        stored = {(name_key(e.name), e.version): e for e in tournaments.entrants(home, source).values()}
        missing = missing_matches(home, source)
    opponents = set(map(name_key, plan.opponents))
    keys = [(name_key(row.bot), row.version) for row in overall.board.rows if row.status == "ok"]
    ranked = [key for key in keys if key[0] not in opponents and not stored[key].is_opponent]
    if not (ranked and overall.ratings):
        raise BadInput(f"no bot has a rating in {source.name} yet. Run it first.")
    if bracket := stored_bracket(home, source):
        ties = (tie for ties in bracket.rounds for tie in ties)
        wins = Counter(name_key(bracket.name(tie.result.winner) or "") for tie in ties)
        ranked.sort(key=lambda key: -wins[key[0]])
    cut = top or len(ranked)
    chosen = [stored[key] for key in ranked[:cut]]
    plan.notes.append(f"From {source.name}, the best first: {some_of([e.name for e in chosen], 16)}.")
    if len(chosen) < cut:
        plan.notes.append(f"{source.name} has only {counted(len(chosen), 'rated bot')}, where top is {top}.")
    if missing:
        plan.notes.append(f"{source.name} is missing {counted(missing, 'match')}, so its order is not final.")

    index, ahead = {each.key: i for i, each in enumerate(overall.field)}, overall.ratings.ahead
    close = [(a, b) for a in ranked[:cut] for b in ranked[cut:] if not ahead[index[a], index[b]]]
    if close:
        inside, outside = (
            [stored[key].name for key in dict.fromkeys(side)] for side in zip(*close, strict=True)
        )
        plan.notes.append(
            f"The cut falls between bots that are too close to call: {some_of(inside)} in, "
            f"{some_of(outside)} out."
        )
    return chosen
