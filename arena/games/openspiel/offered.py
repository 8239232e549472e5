"""Which of OpenSpiel's games are offered, with which parameters, and why the others are not.

A parameter is a rule only within bounds that have been tried, because a wrong one can crash the library.
Havannah, TwixT and Y keep one table for all their boards, so two sizes in one process would crash it.
Checkers fails on boards other than the usual one.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from arena.games.game import Option, Rules


class Offer(NamedTuple):
    summary: str
    options: tuple[Option, ...] = ()
    """Each is the parameter of that name."""
    seats: tuple[int, int] = (2, 2)
    """The fewest and the most. Where they differ, the parameter "players" is set."""
    fixed: Mapping[str, object] = {}
    """Parameters that differ from OpenSpiel's defaults, and are not rules."""
    opening: int = 4
    """The default of `opening_moves`, if the game has no chance."""
    is_repeated: bool = False
    """Whether a match is many hands, placed by the sum of their payoffs."""
    has_open_moves: bool = False
    """In a game with hidden information, whether every seat sees every move all the same."""


FINISHED = (
    "tic_tac_toe",
    "connect_four",
    "othello",
    "gomoku",
    "hex",
    "checkers",
    "breakthrough",
    "chess",
    "go",
    "kuhn_poker",
    "leduc_poker",
)
"""Each has a module in `finished/`. The other games are raw: they have only OpenSpiel's own text."""

OFFERED = {
    # Every seat sees everything.
    "amazons": Offer(
        "Move a queen and shoot an arrow. Whoever cannot move loses.",
        (Option("board_size", 10, "the length of the board's side", minimum=6, maximum=10),),
    ),
    "antichess": Offer("Chess in which you must capture, and win by losing your pieces."),
    "backgammon": Offer(
        "Race your checkers home by the dice.", (Option("hyper_backgammon", False, "three checkers each"),)
    ),
    "banqi": Offer(
        "Chinese chess pieces, face down, on half a board.",
        (
            Option(
                "max_no_progress", 50, "this many moves without progress are a draw", minimum=2, maximum=500
            ),
        ),
    ),
    "breakthrough": Offer(
        "Get one pawn to the far row.",
        (
            Option("rows", 8, "the board's rows", minimum=4, maximum=12),
            Option("columns", 8, "the board's columns", minimum=4, maximum=12),
        ),
    ),
    "checkers": Offer("Jump and capture all the other side's pieces."),
    "chess": Offer("Chess, with moves in UCI notation such as e2e4."),
    "chinese_checkers": Offer(
        "Hop your pegs into the opposite corner of the star.",
        (Option("max_moves", 1000, "after this many moves it is a draw", minimum=10, maximum=5000),),
    ),
    "clobber": Offer(
        "Capture a neighbouring stone. Whoever cannot move loses.",
        (
            Option("rows", 5, "the board's rows", minimum=3, maximum=12),
            Option("columns", 6, "the board's columns", minimum=3, maximum=12),
        ),
    ),
    "connect_four": Offer(
        "Drop discs into columns, and get four in a row.",
        (
            Option("rows", 6, "the board's rows", minimum=4, maximum=12),
            Option("columns", 7, "the board's columns", minimum=4, maximum=12),
            Option("x_in_row", 4, "how many in a row win", minimum=3, maximum=8),
        ),
    ),
    "crazyhouse": Offer("Chess in which you may drop captured pieces."),
    "dots_and_boxes": Offer(
        "Draw lines, and close more boxes than the other side.",
        (
            Option("num_rows", 2, "the board's rows", minimum=1, maximum=10),
            Option("num_cols", 2, "the board's columns", minimum=1, maximum=10),
        ),
    ),
    "einstein_wurfelt_nicht": Offer("A die says which cube moves. Reach the far corner."),
    "go": Offer(
        "Surround more of the board than the other side.",
        (
            Option("board_size", 19, "the length of the board's side", minimum=3, maximum=19),
            Option("komi", 7.5, "the points that White gets for moving second", minimum=-100, maximum=100),
        ),
    ),
    "gomoku": Offer(
        "Get five stones in a row.",
        (
            Option("size", 15, "the length of the board's side", minimum=5, maximum=25),
            Option("connect", 5, "how many in a row win", minimum=3, maximum=8),
            Option("anti", False, "whether such a row loses"),
            Option("wrap", False, "whether rows go round the edges"),
        ),
    ),
    "havannah": Offer(
        "Form a ring, a bridge or a fork on a hexagon.",
        (
            Option(
                "swap",
                False,
                "whether the second player may take over the first move, which is then the whole opening",
            ),
        ),
    ),
    "hex": Offer(
        "Join your two sides of the board.",
        (
            Option("board_size", 11, "the length of the board's side", minimum=3, maximum=19),
            Option(
                "swap",
                False,
                "whether the second player may take over the first move, which is then the whole opening",
            ),
        ),
    ),
    "hive": Offer(
        "Surround the other side's queen bee.",
        (
            Option("uses_ladybug", True, "whether each side has a ladybug"),
            Option("uses_mosquito", True, "whether each side has a mosquito"),
            Option("uses_pillbug", True, "whether each side has a pillbug"),
        ),
    ),
    "lines_of_action": Offer("Bring all your pieces into one group."),
    "maedn": Offer("Mensch ärgere dich nicht: race four pieces home by the die.", seats=(2, 4)),
    "mancala": Offer("Kalah: sow seeds, and collect more than the other side."),
    "mnk": Offer(
        "Get k in a row on a board of m by n.",
        (
            Option("m", 15, "the board's columns", minimum=3, maximum=25),
            Option("n", 15, "the board's rows", minimum=3, maximum=25),
            Option("k", 5, "how many in a row win", minimum=3, maximum=8),
        ),
    ),
    "nim": Offer(
        "Take from one pile at a time.",
        (
            Option("is_misere", True, "whether taking the last one loses"),
            Option("pile_sizes", "1;3;5;7", "the piles, with semicolons between them"),
        ),
        opening=2,
    ),
    "nine_mens_morris": Offer("Form mills to take the other side's pieces."),
    "othello": Offer("Turn over discs, and end with more than the other side.", opening=6),
    "oware": Offer(
        "Sow seeds, and capture twos and threes.",
        (
            Option("num_houses_per_player", 6, "each side's houses", minimum=2, maximum=12),
            Option("num_seeds_per_house", 4, "the seeds in each house at the start", minimum=1, maximum=12),
        ),
    ),
    "pentago": Offer("Place a marble and turn a quarter of the board. Get five in a row."),
    "pig": Offer(
        "Roll again or keep your points. A one loses the turn's points.",
        (
            Option("winscore", 100, "the points that win", minimum=2, maximum=1000),
            Option("diceoutcomes", 6, "the sides of the die", minimum=2, maximum=20),
            Option("horizon", 1000, "after this many steps it is a draw", minimum=10, maximum=10000),
        ),
        seats=(2, 8),
    ),
    "shogi": Offer("Japanese chess."),
    "tic_tac_toe": Offer("Get three in a row.", opening=3),
    "twixt": Offer("Link your pegs from side to side.", fixed={"ansi_color_output": False}),
    "ultimate_tic_tac_toe": Offer("Nine small boards. Your move says where the other side plays."),
    "xiangqi": Offer("Chinese chess."),
    "y": Offer("Join all three sides of a triangle."),
    "yacht": Offer("Roll five dice, and score each category once."),
    # Both sides choose at once.
    "blotto": Offer(
        "Share out coins over fields in secret, and win the most fields.",
        (
            Option("coins", 10, "each side's coins", minimum=2, maximum=20),
            Option("fields", 3, "how many fields there are", minimum=2, maximum=4),
        ),
        opening=0,
        is_repeated=True,
    ),
    "capture_the_flag": Offer(
        "Bring the other side's flag home, moving at the same time.",
        (
            Option("horizon", 1000, "after this many steps it is a draw", minimum=10, maximum=10000),
            Option("score_limit", 1, "the flags that win", minimum=1, maximum=20),
        ),
    ),
    "goofspiel": Offer(
        "Bid your cards in secret for the point cards.",
        (Option("num_cards", 13, "the cards in each hand", minimum=2, maximum=20),),
        seats=(2, 4),
    ),
    "markov_soccer": Offer(
        "Carry the ball into the goal, moving at the same time.",
        (Option("horizon", 1000, "after this many steps it is a draw", minimum=10, maximum=10000),),
    ),
    "matrix_brps": Offer("Rock, paper, scissors with unequal stakes.", opening=0, is_repeated=True),
    "matrix_mp": Offer("Matching pennies.", opening=0, is_repeated=True),
    "matrix_rps": Offer("Rock, paper, scissors.", opening=0, is_repeated=True),
    "matrix_rpsw": Offer("Rock, paper, scissors, water.", opening=0, is_repeated=True),
    "oshi_zumo": Offer(
        "Bid coins in secret to push a wrestler off the other side.",
        (
            Option("coins", 50, "each side's coins", minimum=2, maximum=200),
            Option("size", 3, "the steps from the middle to an edge", minimum=1, maximum=10),
            Option("min_bid", 0, "the lowest bid", minimum=0, maximum=1),
            Option("horizon", 1000, "after this many steps it is a draw", minimum=10, maximum=10000),
        ),
        opening=2,
    ),
    # Poker.
    "kuhn_poker": Offer(
        "Poker with one card each, and one bet.", seats=(2, 4), is_repeated=True, has_open_moves=True
    ),
    "leduc_poker": Offer(
        "Poker with one card each, one on the table, and two rounds of bets.",
        seats=(2, 4),
        is_repeated=True,
        has_open_moves=True,
    ),
    "universal_poker": Offer(
        "Poker for two in which a bet is the pot or all in, with a small deck by default.",
        (
            Option("numRanks", 6, "the ranks in the deck", minimum=4, maximum=13),
            Option("numSuits", 4, "the suits in the deck", minimum=2, maximum=4),
            Option("numHoleCards", 1, "each player's own cards", minimum=1, maximum=2),
        ),
        is_repeated=True,
        has_open_moves=True,
    ),
    # Other games with hidden information.
    "dark_hex": Offer(
        "Hex in which you see only the stones that you have run into.",
        (Option("board_size", 3, "the length of the board's side", minimum=2, maximum=11),),
        fixed={"obstype": "reveal-numturns"},
        opening=2,
    ),
    "gin_rummy": Offer(
        "Form sets and runs, and knock with little deadwood.",
        (
            Option("knock_card", 10, "the most deadwood with which one may knock", minimum=0, maximum=10),
            Option("oklahoma", False, "whether the first upcard sets that limit"),
        ),
    ),
    "kriegspiel": Offer("Chess in which you see only your own pieces, and hear an umpire."),
    "liars_dice": Offer(
        "Bid on the dice that you cannot all see, or call the bid a lie.",
        (
            Option("numdice", 1, "each player's dice", minimum=1, maximum=5),
            Option("dice_sides", 6, "the sides of a die", minimum=2, maximum=8),
        ),
    ),
    "phantom_go": Offer(
        "Go in which you see only the stones that you have run into.",
        (
            Option("board_size", 9, "the length of the board's side", minimum=3, maximum=19),
            Option("komi", 7.5, "the points that White gets for moving second", minimum=-100, maximum=100),
        ),
    ),
    "phantom_ttt": Offer("Tic-tac-toe in which you see only the marks that you have run into.", opening=2),
}

_SHORTEST_CHINESE_CHECKERS = 30
_AUTOMATIC_DRAWS = "The third repetition of a position, and fifty moves each without progress, draw at once."
_ONLY_THE_WINNER = "At more than two seats, all but the winner tie."
STATED = {
    "antichess": f"A side with no move wins. {_AUTOMATIC_DRAWS}",
    "backgammon": "A match is one game, with no doubling cube, and a gammon counts as any win.",
    "chinese_checkers": "All ten pegs must arrive, so a side that leaves a peg at home can hold a draw.",
    "crazyhouse": _AUTOMATIC_DRAWS,
    "gin_rummy": "A match is one hand, and whoever scores in it wins. A hand that nobody ends is a draw.",
    "goofspiel": f"A point card is thrown away if the highest bids tie. {_ONLY_THE_WINNER}",
    "hive": "It is a draw after 500 moves, or if the hive grows wider than 17 tiles.",
    "kriegspiel": "The third repetition of a position, and 25 moves each without progress, draw at once.",
    "liars_dice": "A match is one round. The highest face is wild, and nobody loses a die.",
    "lines_of_action": "A move that brings back an earlier board is forbidden, unless there is no other, and "
    "then it draws. A side with no move loses, and a move that connects both sides wins. After 1,000 moves "
    "it is a draw.",
    "maedn": _ONLY_THE_WINNER,
    "nine_mens_morris": "After 200 turns it is a draw.",
    "oshi_zumo": "If nobody is pushed off, the side on whose half the wrestler stands loses.",
    "phantom_go": "The score is by area, and every stone on the board counts as alive. A move that brings "
    "back an earlier board draws, since to forbid it would give hidden stones away.",
    "pig": _ONLY_THE_WINNER,
    "shogi": "Repetition draws, but loses for a side that has given check all along. A king in the enemy's "
    "camp wins at once with 28 points. Otherwise it is a draw as soon as both kings are there.",
    "twixt": "The board is 8 by 8, and links are set for you. The second move may take over the first peg, "
    "so with more than one of `opening_moves` the deal makes that choice.",
    "universal_poker": "There is no other size of bet. Each hand begins with 1,200 chips each, and blinds of "
    "100.",
    "xiangqi": "A check that brings about a position for the third time is forbidden. A perpetual chase is "
    "not. After 500 moves it is a draw.",
}
"""By raw game, the rulings that a person who knows the game may not expect. `arena rules` states them."""


def why_unfit(name: str, seats: int, rules: Rules) -> str:
    """Return why these rules would decide every match alike, or ""."""
    number = {key: float(value) for key, value in rules.items() if not isinstance(value, str)}
    line = next((number[key] for key in ("x_in_row", "connect", "k") if key in number), 0)
    sides = [number[key] for key in ("rows", "columns", "size", "m", "n") if key in number]
    if sides and line > max(sides):
        return "the winning row is longer than the board"
    if "komi" in number and abs(number["komi"]) >= number["board_size"] ** 2:
        return "the komi is worth the whole board"
    if name == "blotto" and number["fields"] == 2:
        return "with two fields each side wins one, so every hand is a draw"
    if name == "pig":
        # A roll is worth about half of the die's faces.
        rolls = math.ceil(seats * number["winscore"] * 2 / number["diceoutcomes"])
        if number["horizon"] < rolls:
            return f"the horizon would end nearly every match in a draw. It must be {rolls} or more"
    if name == "chinese_checkers" and number["max_moves"] < _SHORTEST_CHINESE_CHECKERS:
        return f"nobody wins in under {_SHORTEST_CHINESE_CHECKERS} moves"
    return ""


REFUSED = {
    "it is played in teams, and the arena rates each seat by itself": "bridge dou_dizhu euchre skat "
    "social_deduction spades tiny_bridge_4p",
    "it is cooperative, so all seats would always tie": "coop_box_pushing hanabi matrix_coordination "
    "tiny_bridge_2p tiny_hanabi",
    "it is general-sum, so places would reward harming the others": "bargaining battleship coin_game "
    "colored_trails crazy_eights cribbage first_sealed_auction hearts laser_tag lewis_signaling "
    "matching_pennies_3p matrix_bos matrix_cd matrix_pd matrix_sh matrix_shapleys_game oh_hell pathfinding "
    "sheriff snake trade_comm",
    "it draws its own chance, which the deal cannot fix": "bridge_uncontested_bidding negotiation tarok",
    "it has no opponent": "2048 blackjack catch cliff_walking crossword deep_sea mfg_crowd_modelling "
    "mfg_crowd_modelling_2d mfg_dynamic_routing mfg_garnet morpion_solitaire solitaire stones_and_gems",
    "it is built from another game or from a file": "add_noise cached_tree coop_to_1p efg_game misere "
    "nfg_game normal_form_extensive_game repeated_game repeated_poker restricted_nash_response start_at "
    "turn_based_simultaneous_game zerosum",
    "its texts leave out some of what a seat may know": "dark_hex_ir go_fish liars_dice_ir phantom_ttt_ir",
    "its texts count the moves since a pawn moved, which gives hidden moves away": "dark_chess rbc",
    "another offered game covers it": "coordinated_mp cursor_go latent_ttt repeated_leduc_poker",
    "OpenSpiel warns of faults in it": "quoridor",
}
"""By reason, the names."""
