"""All that is known of a built-in game lies in its folder."""

import ast
import re
from typing import get_args, get_type_hints

import pytest

from arena.base.bundled import PACKAGE
from arena.games.catalogue import BUILT_IN

# A Picture has chips and a seat that is out, whatever the game. Poker has chips too.
SHARED = {"web/static": {"chips", "chip", "out"}, "analysis": {"chip"}, "games/openspiel/finished": {"chip"}}
# These mean something else in the rest of the arena.
ENGLISH = {"points", "score", "scores", "target", "drawn", "pass", "top"}


def vocabulary(game):
    words = {option.name for option in game.options} | set(get_type_hints(game.view_type))
    for shape in game.event_types:
        fields = get_type_hints(shape)
        words |= {*fields, *get_args(fields["event"])}
    return words


def words_in(path):
    """A module's string constants, or every word of a page or a script."""
    if path.suffix != ".py":
        return set(re.findall(r"\w+", path.read_text()))
    return {node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant)}


def files_outside(game):
    folder = PACKAGE / "games" / game.name.replace("-", "_")
    found = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".js", ".css", ".html")]
    assert any(path.is_relative_to(folder) for path in found)
    return [path for path in found if not path.is_relative_to(folder)]


@pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.name)
def test_only_the_catalogue_names_a_game(game):
    name = re.compile(game.name.replace("-", "[-_ ]?"), re.IGNORECASE)
    naming = [
        path.relative_to(PACKAGE).as_posix()
        for path in files_outside(game)
        if name.search(re.sub(r"(?m)^ +arena .*", "", path.read_text()))
    ]
    # OpenSpiel has a Crazy Eights of its own, which is among the games that are refused.
    assert set(naming) - {"games/openspiel/offered.py"} == {"games/catalogue.py"}


@pytest.mark.parametrize("game", BUILT_IN, ids=lambda game: game.name)
def test_no_other_code_uses_a_games_events_fields_or_options(game):
    own = vocabulary(game) - set().union(*(vocabulary(other) for other in BUILT_IN if other is not game))
    found = {}
    for path in files_outside(game):
        place = path.relative_to(PACKAGE)
        if used := (own & words_in(path)) - ENGLISH - SHARED.get(place.parent.as_posix(), set()):
            found[place.as_posix()] = used
    assert own - ENGLISH >= {"down-under": {"total", "deck"}, "crazy-eights": {"suit", "skip"}}[game.name]
    assert found == {}
