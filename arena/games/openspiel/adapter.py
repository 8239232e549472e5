"""An OpenSpiel game as a `Game`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module
from typing import Any, cast

import pyspiel

from arena.base.errors import BadInput
from arena.games.game import OPENING_MOVES, Event, Game, Option, Rules, Scene, View, opening_option
from arena.games.narration import rules_markdown
from arena.games.openspiel.offered import FINISHED, OFFERED, STATED, why_unfit
from arena.games.openspiel.rulings import RULINGS
from arena.games.openspiel.state import Setup, SpielState
from arena.games.picture import Picture, SeatPicture

_HANDS = Option(
    "hands", 50, "how many hands a match has; it is placed by the sum of their payoffs", maximum=1000
)

_CORRECTED = 100
"""The revision of a corrected game is this many times that of OpenSpiel, plus the number of its ruling."""

_SOURCES = "https://github.com/google-deepmind/open_spiel/tree/master/open_spiel/games"
_RAW = """

This game is raw. Its matches are refereed and ranked as any game's are, but its moves and positions
are OpenSpiel's own text, and the arena has no rules or picture of its own for it.
[OpenSpiel's source]({link}) has its rules.

A view has `player`, which is OpenSpiel's number for the seat, and {texts}.
`legal` has the allowed moves in the order of OpenSpiel's `legal_actions()`.
"""


def game_of(full_name: str, name: str) -> Game:
    as_it_comes = _game(full_name, name, is_corrected=False)
    if name not in RULINGS:
        return as_it_comes
    corrected = _game(full_name, name, is_corrected=True)
    revision = _CORRECTED * as_it_comes.revision + 1
    return replace(corrected, revision=revision, earlier={as_it_comes.revision: as_it_comes})


def _game(full_name: str, name: str, *, is_corrected: bool) -> Game:
    offer, facts = OFFERED[name], _facts(name)
    has_chance = facts.chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
    options = offer.options + ((_HANDS,) if offer.is_repeated else ())
    is_open = not (_is_simultaneous(facts) or _has_hidden_information(facts))
    conceal = partial(_conceal, is_open or offer.has_open_moves, not _has_hidden_information(facts))
    finished = import_module(f"{__package__}.finished.{name}") if name in FINISHED else None
    state = finished.STATE if finished else SpielState
    raw = Game(
        name=full_name,
        summary=offer.summary,
        start=lambda deal, seats, rules: state(_setup(name, seats, (*rules.items(),), is_corrected), deal),
        conceal=Game.conceal if is_open else conceal,
        options=options + (() if has_chance else (opening_option(offer.opening),)),
        min_seats=offer.seats[0],
        max_seats=offer.seats[1],
        revision=revision_of(pyspiel.__version__),
        way_to_revision=_way_to_revision,
        has_chance=has_chance,
        has_secrets=not is_open,
        round_event="",
        hand_key="",
        adjust_rules=partial(_checked, name),
        why_unfit=partial(why_unfit, name),
        narrate=_narrate,
        narrate_view=lambda view: f"you are OpenSpiel's player {view['player']}",
        draw=partial(_draw, _has_hidden_information(facts)),
    )
    return cast(Game, finished.finish(raw)) if finished else replace(raw, rules_text=_raw_rules(raw, name))


def _raw_rules(game: Game, name: str) -> str:
    facts = _facts(name)
    texts = {
        "`observation`": facts.provides_observation_string,
        "`information_state`": facts.provides_information_state_string,
    }
    folder = "matrix_games" if name.startswith("matrix_") else name
    about = _RAW.format(link=f"{_SOURCES}/{folder}", texts=" and ".join(key for key in texts if texts[key]))
    ruling = f"\n\n{STATED[name]}" if name in STATED else ""
    return rules_markdown(game) + ruling + about


def revision_of(version: str) -> int:
    """Return 20002 for OpenSpiel 2.0.2. Any of its releases may change a game, so each is a revision."""
    major, minor, patch = map(int, re.findall(r"\d+", f"{version}.0.0")[:3])
    return 10_000 * major + 100 * minor + patch


def _way_to_revision(revision: int) -> str:
    release = revision // _CORRECTED if revision >= 10_000 * _CORRECTED else revision
    if release == revision_of(pyspiel.__version__):
        return "Upgrade arena."
    return f"Run: pip install open-spiel=={release // 10_000}.{release // 100 % 100}.{release % 100}"


def _facts(name: str) -> Any:
    return next(facts for facts in pyspiel.registered_games() if facts.short_name == name)


def _is_simultaneous(facts: Any) -> bool:
    return bool(facts.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS)


def _has_hidden_information(facts: Any) -> bool:
    return bool(facts.information == pyspiel.GameType.Information.IMPERFECT_INFORMATION)


def load_game(name: str, seats: int, rules: Rules) -> Any:
    """Return the `pyspiel.Game` that a bot's hello describes."""
    name = name.rpartition(":")[2]
    offer = OFFERED[name]
    parameters = {key: value for key, value in rules.items() if key not in (_HANDS.name, OPENING_MOVES)}
    players = {"players": seats} if offer.seats[0] < offer.seats[1] else {}
    return pyspiel.load_game(name, {**offer.fixed, **players, **parameters})


def _checked(name: str, seats: int, rules: Rules, given: Rules) -> Rules:
    if not re.fullmatch(r"[1-9][0-9]?(;[1-9][0-9]?){0,19}", str(rules.get("pile_sizes", 1))):
        raise BadInput('the rule "pile_sizes" must be up to 20 numbers from 1 to 99, such as "1;3;5;7".')
    try:
        _setup(name, seats, tuple(rules.items()), False).game.new_initial_state()
    except pyspiel.SpielError as error:
        raise BadInput(f"OpenSpiel cannot play {name} by these rules: {error}. Change them.") from None
    # The swap is chosen at the second move, which must be a bot's.
    if rules.get("swap") and OPENING_MOVES not in given:
        return rules | {OPENING_MOVES: 1}
    return rules


@lru_cache(maxsize=64)
def _setup(name: str, seats: int, rules: tuple[tuple[str, Any], ...], is_corrected: bool) -> Setup:
    game = load_game(name, seats, dict(rules))
    facts = game.get_type()
    return Setup(
        game=game,
        seats=seats,
        rules=dict(rules),
        hands=dict(rules).get(_HANDS.name, 0),
        is_simultaneous=_is_simultaneous(facts),
        has_hidden_information=_has_hidden_information(facts),
        has_observation=facts.provides_observation_string,
        has_information_state=facts.provides_information_state_string,
        ruling=RULINGS[name] if is_corrected else None,
    )


def _conceal(moves_are_open: bool, chance_is_open: bool, events: Sequence[Event], seat: int) -> list[Event]:
    """Return the events that the seat may see. The others are left out whole: their number can tell too."""

    def is_shown(event: Event) -> bool:
        if event["event"] == "chance":
            return chance_is_open
        if event["event"] == "observation" or (event["event"] == "move" and not moves_are_open):
            return bool(event["seat"] == seat)
        return True

    return list(filter(is_shown, events))


def _narrate(event: Event, names: Sequence[str]) -> str | None:
    match event["event"]:
        case "move":
            return f"{names[event['seat']]} plays {event['move']}"
        case "chance":
            return f"chance: {event['outcome']}"
        case "reveal":
            return "revealed: " + ", ".join(
                f"{name} {move}" for name, move in zip(names, event["moves"], strict=True)
            )
        case "payoffs":
            won = ", ".join(
                f"{name} {payoff:+zg}" for name, payoff in zip(names, event["payoffs"], strict=True)
            )
            return f"hand {event['hand_number']} ends: {won}"
        case "observation":
            return ""
    return None


def _draw(has_hidden_information: bool, scene: Scene) -> Picture:
    seats = [
        SeatPicture(
            text=f"{view['payoffs'][seat]:+zg}" if "payoffs" in view else f"player {view['player']}",
            sees=_text(view) if has_hidden_information else "",
        )
        for seat, view in enumerate(scene.views)
    ]
    first = scene.views[0]
    status = f"hand {first['hand_number']} of {scene.rules['hands']}" if "hand_number" in first else ""
    return Picture(seats=seats, text="" if has_hidden_information else _text(first), status=status)


def _text(view: View) -> str:
    """Return the observation where it draws a board, or else the fuller information state."""
    observation = view.get("observation", "")
    is_enough = "\n" in observation or "hand_number" not in view
    text = observation if observation and is_enough else view.get("information_state") or observation
    return str(text).strip("\n")
