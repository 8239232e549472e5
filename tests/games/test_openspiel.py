"""OpenSpiel's games: conformance, secrets, chance, poker and boards."""

import subprocess
import sys
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from arena.base.errors import BadInput
from arena.boards.story import Narrator
from arena.games import Scene, get_game, new_match, simulate
from arena.games.keys import derive
from arena.games.narration import position_text
from arena.games.openspiel import state as spiel_state
from arena.games.openspiel.offered import OFFERED, REFUSED
from arena.games.stepping import SteppedMatch
from arena.games.testing import check_game
from arena.match.record import Division
from arena.protocol.wire import Limits

pyspiel = pytest.importorskip("pyspiel")

QUICK = ("connect_four", "goofspiel", "kuhn_poker", "phantom_ttt", "pig")


def game_of(name):
    return get_game(f"openspiel:{name}")


def test_every_game_of_the_library_is_offered_or_refused_with_a_reason():
    refused = " ".join(REFUSED.values()).split()
    assert sorted([*OFFERED, *refused]) == sorted(pyspiel.registered_names())
    assert len(OFFERED) >= 50


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("openspiel:bridge", "played in teams"),
        ("openspiel:hanabi", "cooperative"),
        ("openspiel:hearts", "general-sum"),
        ("openspiel:tarok", "its own chance"),
        ("openspiel:conect_four", 'Did you mean "openspiel:connect_four"'),
        ("connect four", 'Did you mean "openspiel:connect_four"'),
        ("openspiel:go(board_size=9)", "--rule"),
    ],
)
def test_a_game_that_is_not_offered_is_refused_with_the_reason(name, words):
    with pytest.raises(BadInput, match=words):
        get_game(name)


def test_the_library_is_imported_only_for_its_games_and_its_lack_says_what_to_install(arena):
    without = "import sys; sys.modules['pyspiel'] = None; from arena.cli import main; main()"

    def command(*words):
        return subprocess.run(
            [sys.executable, "-c", without, *words],
            cwd=arena.folder,
            env=arena.env,
            capture_output=True,
            text=True,
        )

    assert "openspiel:chess" in command("rules").stdout
    assert "pip install '.[openspiel]'" in command("rules", "openspiel:chess").stderr
    assert "place 1" in command("play", "down-under", "mcts", "random").stdout


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.edge) for name in OFFERED]
)
def test_it_meets_the_requirements_of_a_game(name):
    check_game(game_of(name), matches=3 if OFFERED[name].seats == (2, 2) else 1)


@pytest.mark.edge
@pytest.mark.parametrize("name", [name for name in OFFERED if OFFERED[name].options])
def test_each_rule_plays_at_both_its_bounds_side_by_side_or_is_refused(name):
    game, states, rng = game_of(name), [new_match(f"openspiel:{name}", seed=1)], Random(1)
    for option in (each for each in OFFERED[name].options if each.minimum is not None):
        for value in (option.minimum, option.maximum):
            with suppress(BadInput):
                states.append(new_match(game.name, rules={option.name: value}, seed=1))
    assert all(state.to_move is not None for state in states)
    for state in states * 60:
        if state.to_move is not None:
            events = state.play(rng.choice(state.legal_moves()))
            scene = Scene(
                rules=game.rules(2), views=[state.view(0), state.view(1)], events=events, latest=events
            )
            assert game.draw(scene).is_board


def match_of(name, **rules):
    game = game_of(name)
    rules |= {"opening_moves": 0} if game.has_chance is False else {}
    match = SteppedMatch(game, b"deal", 2, game.rules(2, rules))
    match.begin()
    return match


HIDDEN_MOVE = [
    "blotto",
    "capture_the_flag",
    "dark_hex",
    "goofspiel",
    "kriegspiel",
    "markov_soccer",
    "oshi_zumo",
    "phantom_go",
    "phantom_ttt",
    *(name for name in OFFERED if name.startswith("matrix")),
]
HIDDEN_CARD = ["gin_rummy", "kuhn_poker", "leduc_poker", "liars_dice", "universal_poker"]


def test_every_game_with_secrets_has_one_of_the_next_two_tests():
    assert sorted(HIDDEN_MOVE + HIDDEN_CARD) == sorted(name for name in OFFERED if game_of(name).has_secrets)


@pytest.mark.parametrize("name", HIDDEN_MOVE)
def test_the_second_seat_is_sent_the_same_whatever_the_first_has_chosen(name):
    sent = []
    for move in match_of(name).legal:
        match = match_of(name)
        first = match.seat
        match.play(move)
        # An umpire refuses some tries, and announces a pass.
        if match.seat != first and "PASS" not in move:
            sent.append(match.turn_message(match.seat, 1, 1000))
    assert len(sent) > 1
    assert all(each == sent[0] for each in sent)


@pytest.mark.parametrize("name", HIDDEN_CARD)
def test_the_second_seat_is_sent_the_same_whatever_the_first_is_dealt(name, monkeypatch):
    def sent(first_card):
        def draw(outcomes, deal, label):
            return outcomes[first_card if label == "chance/0/0" else -1][0]

        monkeypatch.setattr(spiel_state, "draw", draw)
        match = match_of(name)
        own = match.state.view(0)
        match.play(match.legal[-1 if name == "gin_rummy" else 1 if name == "universal_poker" else 0])
        assert match.seat == 1
        return own, match.turn_message(1, 1, 1000)

    (own, other), (own_again, other_again) = sent(0), sent(1)
    assert own != own_again
    assert other == other_again


def test_a_seat_does_not_learn_how_often_the_other_has_run_into_its_marks():
    sent = []
    for tries in (["o(2,2)"], ["o(0,0)", "o(2,2)"]):
        match = match_of("phantom_ttt")
        for move in ("x(0,0)", *tries):
            match.play(move)
        sent.append(match.turn_message(0, 2, 1000))
    assert sent[0] == sent[1]


def test_chance_comes_from_the_deal_with_its_own_probabilities():
    drawn = Counter(
        spiel_state.draw([(7, 0.1), (3, 0.9)], derive(b"", str(n)), "chance") for n in range(4000)
    )
    assert drawn[7] == pytest.approx(400, abs=60)


def test_a_seed_gives_the_match_that_it_always_gave():
    def last(message):
        return message.get("legal", [None])[-1]

    assert simulate("openspiel:connect_four", [last, last], seed=1).moves[:5] == [
        "x4",
        "o4",
        "x5",
        "o5",
        "x6",
    ]
    assert [each["outcome"] for each in new_match("openspiel:kuhn_poker", seed=1).opening[:2]] == [
        "Deal:2",
        "Deal:0",
    ]


def test_poker_is_placed_by_the_chips_of_all_its_hands():
    """One hand a match would rank the bot that always raises first."""
    hands = Counter()

    def raiser(message):
        hands.update(
            event["payoffs"][0] > 0 for event in message.get("events", ()) if event["event"] == "payoffs"
        )
        return message.get("legal", [None])[-1]

    def tight(message):
        if message["type"] == "turn":
            is_king = any(f"[Private: {card}]" in message["view"]["observation"] for card in (4, 5))
            return message["legal"][-1 if is_king else 0]
        return None

    places = [simulate("openspiel:leduc_poker", [raiser, tight], seed=seed).places for seed in range(30)]
    assert hands.total() == 30 * 50
    assert hands[True] > hands[False]
    assert places.count([2, 1]) > 20


def test_chess_moves_are_uci():
    state = new_match("openspiel:chess")
    for move in "e2e4 d7d5 e4d5 c7c6 d5c6 g8f6 g1f3 e7e6 f1e2 f8e7 e1g1 e8g8 c6b7 a7a6".split():  # noqa: SIM905
        state.play(move)
    assert {"b7a8q", "b7c8n"} <= set(state.legal_moves())


@pytest.mark.parametrize(
    ("name", "rules", "moves", "marked"),
    [
        ("connect_four", {}, ["x3", "o3"], [" .  .  . [o] .  .  ."]),
        ("tic_tac_toe", {}, ["x(0,2)"], ["0 .  . [x]"]),
        ("othello", {}, ["d3"], ["3 .  .  . [x] .  .  .  ."]),
        ("gomoku", {"size": 5}, ["3,1"], ["3 . [x] .  .  ."]),
        ("go", {"board_size": 5}, ["B a1", "W d4"], ["4 .  .  . [o] ."]),
        ("go", {"board_size": 5}, ["B a1", "W PASS"], []),
        ("checkers", {}, ["a3b4"], ["4 . [o] .  .  .  .  .  .", "3[.] .  o  .  o  .  o  ."]),
        ("breakthrough", {}, ["a7a6"], ["7[.] x  x  x  x  x  x  x", "6[x] .  .  .  .  .  .  ."]),
        ("chess", {}, ["g1f3"], ["3 .  .  .  .  . [N] .  .", "1 R  N  B  Q  K  B [.] R"]),
    ],
)
def test_a_grid_marks_the_last_move(name, rules, moves, marked):
    game, state = game_of(name), new_match(f"openspiel:{name}", rules=rules)
    events = [event for move in moves for event in state.play(move)]
    scene = Scene(
        rules=game.rules(2, rules), views=[state.view(0), state.view(1)], events=events, latest=events[-1:]
    )
    assert [
        line for line in position_text(game.draw(scene), "ab", None).splitlines() if "[" in line
    ] == marked


def test_a_parameter_may_be_zero_or_a_fraction_and_is_kept_within_its_bounds():
    assert "komi=0," in new_match("openspiel:go", rules={"komi": 0}).view(0)["observation"]
    assert "komi=6.5," in new_match("openspiel:go", rules={"komi": "6.5"}).view(0)["observation"]
    for name, rules in (("go", {"board_size": 20}), ("go", {"komi": "nan"}), ("nim", {"pile_sizes": "1;x"})):
        with pytest.raises(BadInput, match="must be"):
            new_match(f"openspiel:{name}", rules=rules)


def test_a_seats_story_does_not_count_the_others_tries():
    stories = []
    for tries in (["o(2,2)"], ["o(0,0)", "o(2,2)"]):
        game, lines = game_of("phantom_ttt"), []
        terms = Division("d", game.name, 2, game.rules(2, {"opening_moves": 0}), Limits(), game.revision)
        match = SteppedMatch(
            game, b"deal", 2, terms.rules, Narrator(terms, ["x", "o"], lines.append, viewer=0)
        )
        match.begin()
        for move in ("x(0,0)", *tries, "x(1,1)"):
            match.play(move)
        stories.append(lines)
    assert stories[0] == stories[1]
