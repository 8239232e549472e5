"""Where on the table a person clicks to make each legal move. It is worked out from the game's pictures."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace

from arena.games import CardPicture, Event, Game, GridPicture, Move, Rules, Scene, State
from arena.games.narration import move_text

Cell = tuple[int, int]


@dataclass
class Choice:
    """A legal move. With neither cards nor cells, it gets a button."""

    move: Move
    label: str
    """What tells it from the other moves with the same cards or cells."""
    cards: list[int] = field(default_factory=list)
    """The places in the hand of the cards that make it. Any one of them does."""
    cells: list[Cell] = field(default_factory=list)
    """The cells to click, in order."""


def choices_in(game: Game, rules: Rules, state: State, events: Sequence[Event], seats: int) -> list[Choice]:
    """Return the choices of the seat to move. They depend only on what that seat may know."""
    seat, legal = state.to_move, state.legal_moves()
    assert seat is not None
    scene = Scene(
        rules=rules, views=[state.view(viewer) for viewer in range(seats)], events=events, latest=()
    )
    labels = {move: game.move_label(move, scene.views[seat]) if game.move_label else move for move in legal}
    if game.draw is None:
        return [Choice(move, labels[move]) for move in legal]
    picture = game.draw(scene)
    hand = picture.seats[seat].hand
    cards = _cards_by_name(game, scene, seat) if hand else {}
    # Trying a move out would show a secret, or what chance will bring.
    grid = picture.grid if game.has_chance is False and not game.has_secrets else None
    found = []
    for move in legal:
        choice = Choice(move, move_text(labels[move], picture.spelling))
        words = [move] if move in cards else re.split(r"[\s:,]+", move)
        named = [word for word in words if word in cards]
        if len(named) == 1:
            choice.cards = [place for place, card in enumerate(hand) if card == cards[named[0]]]
            rest = " ".join(word for word in words if word not in cards)
            if rest and choice.cards:
                choice.label = move_text(rest, picture.spelling)
        elif grid:
            choice.cells = _cells_of(game, scene, state, move, grid)
        found.append(choice)
    return found


def _cards_by_name(game: Game, scene: Scene, seat: int) -> dict[str, CardPicture]:
    """Draw each card of the view by itself, since a picture may show the hand in another order."""
    assert game.draw
    names, found = scene.views[seat].get(game.hand_key), {}
    for name in names if isinstance(names, list) else ():
        views = [*scene.views]
        views[seat] = {**views[seat], game.hand_key: [name]}
        try:
            (found[str(name)],) = game.draw(replace(scene, views=views)).seats[seat].hand
        except (LookupError, ValueError):
            return {}
    return found


def _cells_of(game: Game, scene: Scene, state: State, move: Move, before: GridPicture) -> list[Cell]:
    """Return up to two cells that the move touches: where it starts and where it ends."""
    assert game.draw
    after = deepcopy(state)
    latest = after.play(move)
    views = [after.view(seat) for seat in range(len(scene.views))]
    grid = game.draw(replace(scene, views=views, events=[*scene.events, *latest], latest=latest)).grid
    # In a game that marks its moves, one without a mark has no place on the board.
    if grid is None or grid.rows == before.rows or (before.last and not grid.last):
        return []
    cells = list(grid.last) or _changed_cells(before, grid)
    ends = [(row, column) for row, column in cells[:1] + cells[-1:]]
    return list(dict.fromkeys(ends))


def _changed_cells(before: GridPicture, after: GridPicture) -> list[Cell]:
    """Return the cells that differ. Those that were emptied come first, since a piece came from there."""
    emptied, filled = [], []
    for row, (old, new) in enumerate(zip(before.rows, after.rows, strict=False)):
        for column, (was, now) in enumerate(zip(old, new, strict=False)):
            if was == now:
                continue
            if now is None:
                emptied.append((row, column))
            else:
                filled.append((row, column))
    return emptied + filled
