"""The finished games of OpenSpiel: their views, words, endings and pictures."""

import re
from random import Random

import pytest

from arena.boards import story
from arena.games import Scene, get_game, new_match
from arena.games.keys import key_from_seed
from arena.games.narration import event_texts, position_text
from arena.games.openspiel import state as spiel_state
from arena.games.openspiel.offered import FINISHED
from arena.match.record import Record
from arena.match.referee import play_match
from arena.match.retell import steps_of
from arena.publish.frames import Film, replay_of
from tests.played import Player, division

pyspiel = pytest.importorskip("pyspiel")
chess = pytest.importorskip("chess")

BOARD_GAMES = [name for name in FINISHED if "poker" not in name]
NAMES = ["ada", "bob", "cy", "di"]


class Position:
    """A match after these moves, which have semicolons or spaces between them."""

    def __init__(self, name, moves="", seats=2, seed=1, **rules):
        self.game = get_game(f"openspiel:{name}")
        self.rules, self.seats = self.game.rules(seats, rules), seats
        self.state = new_match(self.game.name, seats=seats, rules=rules, seed=seed)
        self.events, self.latest = [*self.state.opening], []
        for move in moves.split("; " if ";" in moves else None):
            self.play(move)

    def play(self, move):
        self.latest = self.state.play(move)
        self.events += self.latest

    def play_out(self, rng):
        while self.state.to_move is not None:
            self.play(rng.choice(self.state.legal_moves()))
            yield self.latest

    @property
    def words(self):
        return ", ".join(event_texts(self.game, self.latest, NAMES[: self.seats]))

    @property
    def picture(self):
        views = [self.state.view(seat) for seat in range(self.seats)]
        return self.game.draw(Scene(rules=self.rules, views=views, events=self.events, latest=self.latest))


@pytest.mark.parametrize(
    ("name", "rules", "moves", "row", "column", "letter", "words"),
    [
        ("tic_tac_toe", {}, "x(0,2)", 0, 2, "x", "ada marks the top right"),
        ("connect_four", {}, "x3", 5, 3, "x", "ada drops in column 3"),
        ("othello", {}, "d3", 2, 3, "x", "ada puts a disc on d3"),
        ("gomoku", {}, "0,0 7,10", 7, 10, "o", "bob puts a stone on row 7, column 10"),
        ("hex", {}, "c2", 1, 2, "x", "ada puts a stone on c2"),
        ("hex", {"swap": True}, "c2 swap", 2, 1, "o", "bob swaps, and takes over the first stone"),
        ("checkers", {}, "c3d4", 4, 3, "o", "ada moves from c3 to d4"),
        ("checkers", {}, "c3d4 f6e5 d4f6", 2, 5, "o", "ada jumps from d4 to f6"),
        ("breakthrough", {}, "a7a6", 2, 0, "x", "ada moves from a7 to a6"),
        ("breakthrough", {"rows": 12}, "a;a:; b2b3", 2, 0, "x", "bob moves from b2 to b3"),
        ("breakthrough", {"rows": 12}, "a;a:; b2b3; a:a9", 3, 0, "x", "ada moves from a10 to a9"),
        ("breakthrough", {"rows": 4}, "a4a3 b1b2 a3b2*", 2, 1, "x", "ada takes on b2 from a3"),
        ("chess", {}, "g1f3", 5, 5, "N", "bob moves the knight from g1 to f3"),
        ("chess", {}, "e2e4 f7f6 d1h5", 3, 7, "Q", "bob moves the queen from d1 to h5: check"),
        ("chess", {}, "e2e4 e7e5 g1f3 g8f6 f1e2 f8e7 e1g1", 7, 5, "R", "bob castles kingside"),
        (
            "chess",
            {},
            "a2a4 b7b5 a4b5 a7a6 b5a6 c8b7 a6b7 h7h6 b7a8n",
            0,
            0,
            "N",
            "bob takes on a8 with the pawn from b7, and promotes it to a knight",
        ),
        ("go", {}, "B d4; W j19", 0, 8, "o", "bob puts a stone on j19"),
        ("go", {}, "B d4; W PASS", 15, 3, "x", "bob passes"),
        ("go", {}, "B a2; W a1; B b1", 18, 0, ".", "ada puts a stone on b1, and captures 1 stone"),
    ],
)
def test_a_move_changes_the_cell_that_the_rules_name_and_is_told(
    name, rules, moves, row, column, letter, words
):
    position = Position(name, moves, **rules)
    assert position.state.view(0)["board"][row][column] == letter
    assert position.words == words


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_a_move_lands_one_of_the_movers_own_pieces_and_the_end_has_a_reason(name):
    position = Position(name, **({"board_size": 5} if name in ("go", "hex") else {}))
    assert position.state.reason() == ""
    for (event,) in position.play_out(Random(1)):
        view, picture = position.state.view(event["seat"]), position.picture
        assert set("".join(view["board"])) <= set(f".{view['mine']}{view['theirs']}")
        assert [view["board"][row][column] in view["mine"] for row, column in picture.grid.last[-1:]] != [
            False
        ]
        assert picture.seats[event["seat"]].piece.letter in view["mine"]
        assert bool(picture.grid.winning) <= (position.state.to_move is None)
    assert position.state.reason()


FULL_BOARD = "x(0,0) o(1,1) x(2,2) o(0,1) x(2,1) o(2,0) x(0,2) o(1,2) x(1,0)"
STALEMATE = "e2e3 a7a5 d1h5 a8a6 h5a5 h7h5 h2h4 a6h6 a5c7 f7f6 c7d7 e8f7 d7b7 d8d3 b7b8 d3h7 b8c8 f7g6 c8e6"
SHORTEST_OTHELLO = "e6 f4 e3 f6 g5 d6 e7 f5 c5"
ROUND_THE_EDGE = {"size": 5, "connect": 3, "wrap": True}


@pytest.mark.parametrize(
    ("name", "rules", "moves", "places", "reason", "winning"),
    [
        ("tic_tac_toe", {}, FULL_BOARD, [1, 1], "the board is full", []),
        (
            "tic_tac_toe",
            {},
            "x(0,2) o(0,0) x(1,1) o(0,1) x(2,0)",
            [1, 2],
            "x has three in a row",
            [(0, 2), (1, 1), (2, 0)],
        ),
        (
            "connect_four",
            {"x_in_row": 3},
            "x0 o2 x0 o4 x6 o3",
            [2, 1],
            "yellow has 3 in a row",
            [(5, 2), (5, 3), (5, 4)],
        ),
        ("othello", {}, SHORTEST_OTHELLO, [1, 2], "black has 13 discs to 0", []),
        (
            "gomoku",
            ROUND_THE_EDGE,
            "0,4 2,2 0,0 3,0 0,1",
            [1, 2],
            "black has 3 in a row",
            [(0, 0), (0, 1), (0, 4)],
        ),
        (
            "gomoku",
            {"connect": 3, "anti": True},
            "0,0 5,5 0,1 7,7 0,2",
            [2, 1],
            "black has 3 in a row, which loses",
            [(0, 0), (0, 1), (0, 2)],
        ),
        (
            "hex",
            {"board_size": 3},
            "c1 a1 b2 c3 a3",
            [1, 2],
            "black joins top and bottom",
            [(0, 2), (1, 1), (2, 0)],
        ),
        (
            "hex",
            {"board_size": 3},
            "a1 a3 b1 b2 c3 c2",
            [2, 1],
            "white joins left and right",
            [(2, 0), (1, 1), (1, 2)],
        ),
        (
            "breakthrough",
            {"rows": 4},
            "a4a3 h1h2 a3a2 h2h3 a2b1*",
            [1, 2],
            "black reaches the far row",
            [(3, 1)],
        ),
        ("chess", {}, "f2f3 e7e5 g2g4 d8h4", [1, 2], "checkmate", [(7, 4)]),
        ("chess", {}, STALEMATE, [1, 1], "stalemate", []),
        ("chess", {}, "g1f3 g8f6 f3g1 f6g8 " * 2, [1, 1], "repetition", []),
        ("go", {"board_size": 3}, "B b2; W PASS; B PASS", [1, 2], "black has 9 points to 7.5, with komi", []),
        (
            "go",
            {"board_size": 3, "komi": 0},
            "B a1; W c3; B a2; W c2; B PASS; W PASS",
            [1, 1],
            "each side has 2 points, with komi",
            [],
        ),
    ],
)
def test_an_ending_has_its_reason_and_its_line(name, rules, moves, places, reason, winning):
    position = Position(name, moves, **rules)
    assert (position.state.places(), position.state.reason()) == (places, reason)
    assert list(position.picture.grid.winning) == winning


@pytest.mark.edge
def test_python_chess_agrees_on_every_move_board_and_ending():
    endings = {
        "checkmate": chess.Board.is_checkmate,
        "stalemate": chess.Board.is_stalemate,
        "repetition": chess.Board.is_repetition,
        "fifty moves without a capture or a pawn move": chess.Board.is_fifty_moves,
        "too little material to mate": chess.Board.is_insufficient_material,
    }
    reasons = set()
    for seed in range(100):
        position, board = Position("chess"), chess.Board()
        for (event,) in position.play_out(Random(seed)):
            assert event["san"] == board.san_and_push(chess.Move.from_uci(event["move"]))
            assert position.state.view(0)["board"] == str(board).replace(" ", "").split()
            if position.state.to_move is not None:
                assert set(position.state.legal_moves()) == {move.uci() for move in board.legal_moves}
        assert endings[position.state.reason()](board)
        reasons.add(position.state.reason())
    assert reasons == endings.keys()


def test_chess_keeps_openspiels_own_moves_and_texts():
    position, plain = Position("chess"), pyspiel.load_game("chess").new_initial_state()
    promotions = 0
    for (event,) in position.play_out(Random(3)):
        plain.apply_action(event["action"])
        view, board = position.state.view(0), plain.board()
        moves = {
            pyspiel.chess.action_to_move(action, board).to_lan(): action for action in plain.legal_actions()
        }
        assert [*position.state.actions().items()] == [*moves.items()]
        assert view["observation"] == plain.observation_string(0)
        assert view["information_state"] == plain.information_state_string(0)
        promotions += any(move.endswith("q") for move in moves)
    assert promotions > 0


def test_checkers_tells_each_new_king_and_how_it_ends():
    reasons, crownings = set(), 0
    for seed in range(40):
        position = Position("checkers")
        kings = [0, 0]
        for (event,) in position.play_out(Random(seed)):
            board = "".join(position.state.view(0)["board"])
            before, kings = kings, [board.count("O"), board.count("X")]
            assert position.words.endswith("is crowned") == (kings[event["seat"]] > before[event["seat"]])
            crownings += "crowned" in event
        reasons.add(position.state.reason().removeprefix("white ").removeprefix("black "))
    assert crownings > 40
    assert reasons == {"has no pieces left", "cannot move", "40 moves without a capture"}


def test_the_score_of_go_agrees_with_openspiels_winner():
    for seed in range(60):
        position = Position("go", board_size=4, komi=seed % 3)
        list(position.play_out(Random(seed)))
        black, white = position.state.scores()
        assert position.state.places() == [1 + (black < white), 1 + (white < black)]


def test_a_terminal_turns_the_board_for_the_far_seat():
    picture = Position("chess", "e2e4").picture
    as_white, as_black = (position_text(picture, "ab", seat).splitlines() for seat in (1, 0))
    assert as_white[-2].split() == list("1RNBQKBNR")
    assert [as_black[-2].split(), as_black[-1].split()] == [list("8rnbkqbnr"), list("hgfedcba")]


@pytest.fixture
def stacked(monkeypatch):
    """Each hand is dealt the highest cards that are left, and the table gets the lowest."""

    def draw(outcomes, deal, label):
        return outcomes[0 if label.endswith("/2") else -1][0]

    monkeypatch.setattr(spiel_state, "draw", draw)


def test_a_view_of_leduc_has_the_cards_the_pot_and_the_price(stacked):
    position = Position("leduc_poker", "Call")
    assert position.words == "ada checks"
    for move in ("Raise", "Call", "Raise"):
        position.play(move)
    view = position.state.view(1)
    assert [view[key] for key in ("hand", "table_card", "pot", "to_call", "stakes")] == [
        ["KS"],
        "JS",
        10,
        4,
        [7, 3],
    ]
    assert [position.game.move_label(move, view) for move in position.state.legal_moves()] == [
        "Fold",
        "Call (4)",
        "Raise (8)",
    ]
    position.play("Call")
    assert "showdown: ada has KH and bob has KS, the pot is shared by ada and bob" in position.words


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ("Pass Pass", "bob checks, showdown: ada has KS and bob has QS, the pot goes to ada (+1)"),
        (
            "Bet Bet",
            "bob calls, paying 1 chip, showdown: ada has KS and bob has QS, the pot goes to ada (+2)",
        ),
        ("Pass Bet Pass", "ada folds, the pot goes to bob (+1)"),
    ],
)
def test_kuhns_two_moves_are_told_as_what_they_do(stacked, moves, words):
    assert Position("kuhn_poker", moves, hands=1).words == words


@pytest.mark.parametrize("seats", [2, 3, 4])
@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker"])
def test_the_cards_and_chips_that_are_told_explain_openspiels_payoffs(name, seats):
    position = Position(name, seats=seats, hands=60)
    list(position.play_out(Random(seats)))
    for event in position.events:
        if event["event"] == "deal":
            ranks = ["TJQKA".index(hand[0][0]) for hand in event["hands"]]
            stakes, still_in, table_rank = [1] * seats, set(range(seats)), None
        elif event["event"] == "table_card":
            table_rank = "TJQKA".index(event["card"][0])
        elif event["event"] == "move":
            stakes[event["seat"]] += event["paid"]
            still_in -= {event["seat"]} if event["does"] == "fold" else set()
        elif event["event"] == "showdown":
            assert {seat for seat, hand in enumerate(event["hands"]) if hand} == still_in
            assert len(still_in) > 1
        elif event["event"] == "payoffs":
            strengths = {seat: (ranks[seat] == table_rank, ranks[seat]) for seat in still_in}
            winners = [seat for seat in still_in if strengths[seat] == max(strengths.values())]
            shares = [sum(stakes) / len(winners) * (seat in winners) for seat in range(seats)]
            assert event["payoffs"] == pytest.approx(
                [share - stake for share, stake in zip(shares, stakes, strict=True)]
            )
    assert position.state.scores() == position.state.view(0)["payoffs"]


def played(terms):
    deal, names = key_from_seed("finished"), NAMES[: terms.seats]
    return deal, play_match(terms.load_game(), terms, deal, [Player(name) for name in names]), names


def test_a_showdown_has_its_own_frame_which_alone_shows_the_other_card(stacked):
    terms = division("openspiel:kuhn_poker", hands=2)
    deal, record, names = played(terms)
    film = Film(terms, names, record, viewer=0)
    for step in steps_of(terms, deal, record):
        film.add(step)
    cards = film.replay().cards
    other_cards = [frame.table.seats[1].hand[0] for frame in film.frames]
    assert [cards[index].label if index >= 0 else "" for index in other_cards] == [
        "",
        "",
        "queen of spades",
        "",
        "",
        "king of spades",
    ]
    showdown, next_hand = film.frames[2:4]
    assert (showdown.table.status, showdown.table.seats[0].text) == ("hand 1 of 2 · showdown", "+1 so far")
    assert (next_hand.table.status, next_hand.table.dial.face) == ("hand 2 of 2", "2")


def test_the_random_opening_is_told_as_no_bots():
    terms = division("openspiel:connect_four", opening_moves=2)
    deal, record, names = played(terms)
    frames = replay_of(terms, deal, record, names).frames[1:5]
    assert [(frame.is_opening, re.sub(r"\d", "N", frame.said)) for frame in frames] == [
        (True, "red drops in column N"),
        (True, "yellow drops in column N"),
        (False, "the random opening is over"),
        (False, "ada (red) drops in column N"),
    ]


def test_a_replay_has_the_reason_even_if_the_record_has_none():
    terms = division("openspiel:connect_four", opening_moves=0)
    deal, record, names = played(terms)
    older = Record(record.moves, record.places, record.asked)
    assert replay_of(terms, deal, older, names).frames[-1].result.endswith("reason: red has 4 in a row")


def test_a_draw_is_called_a_draw():
    assert list(story.result_lines("ab", Record(places=[1, 1]))) == ["draw: a", "draw: b"]
    assert next(story.result_lines("abc", Record(places=[1, 1, 3]))) == "place 1: a"


@pytest.mark.parametrize("name", FINISHED)
def test_the_rules_name_every_option_and_every_key_of_a_view(name):
    position = Position(name)
    words = [*position.rules, *position.state.view(0)]
    assert [word for word in words if f"`{word}`" not in position.game.rules_text] == []
    assert "raw" not in position.game.rules_text.split()


def test_a_raw_game_says_so_and_links_to_its_rules():
    text = get_game("openspiel:shogi").rules_text
    assert "This game is raw" in text
    assert "(https://github.com/google-deepmind/open_spiel/tree/master/open_spiel/games/shogi)" in text
