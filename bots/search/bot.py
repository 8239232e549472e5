"""Monte Carlo over the unseen cards.

It deals the cards that it cannot see in many ways that agree with what it has seen, tries every legal move
in each, plays on for a few turns by a quick rule, and takes the move that leaves it best off on average.
Short playouts with an estimate at the end beat whole ones, whose results are mostly luck.
"""

import argparse
import json
import math
import random
import sys
from copy import deepcopy

from arena.games import Message, Move, Observer, Rules, State, View

PLAYOUTS = 120


class DownUnder:
    """Results are in chips: those that the other seats lose on average, less its own."""

    doubt = 0.02  # how much better than the quick rule's move another must look

    def __init__(self, seats: int, rules: Rules) -> None:
        self.seats = seats
        self.repeats_cost = rules["repeats_cost"]
        self.values = {str(value): value for value in range(-10, 77)} | {"reverse": 0, "x2": 0}
        self.urgency: dict[str, float] = {**self.values, "-10": 0.7, "x2": 0.5}

    def quick_move(self, legal: list[Move], view: View) -> Move:
        """The highest card that costs nothing; of those that add nothing, -10 and then x2."""

        def merit(card: str) -> float:
            value = self.values[card]
            total = view["total"] + value
            costs = total > 77 or (total % 11 == 0 and total != 0 and (value != 0 or self.repeats_cost))
            return self.urgency[card] - 1000 if costs else self.urgency[card]

        return max(legal, key=merit)

    def playout(self, state: State, seat: int, move: Move) -> float:
        rivals = state.view(seat)["out"].count(False) - 1
        result = 0.0
        for moves_left in reversed(range(self.seats + 3)):
            for event in state.play(move):
                kind = event["event"]
                if kind in ("chip", "out"):
                    result += -1 if event["seat"] == seat else 1 / rivals
                if kind == "deal" or (kind == "out" and event["seat"] == seat):
                    return result
            if state.to_move is None:
                return result
            if moves_left:
                move = self.quick_move(list(state.legal_moves()), state.view(state.to_move))
        return result + self.estimate(state, seat)

    def estimate(self, state: State, seat: int) -> float:
        """The rest of the round. The weights are a least-squares fit to two-seat rounds."""
        view = state.view(seat)
        room = 77 - view["total"]
        if room > 10:
            worth = {"x2": 0.74, "0": 0.46, "reverse": 0.46, "-10": 0.3}
            fitting, turn = 0.16, 0.0
        else:
            worth = {"x2": 1.08, "0": 0.63, "reverse": 0.63, "-10": 0.26}
            fitting, turn = 0.2, -1.04 if view["to_play"] == 2 else -0.1
        strengths = {
            other: sum(worth.get(card) or fitting * (self.values[card] < room) for card in hand)
            + turn * (other == state.to_move)
            for other in range(self.seats)
            if not view["out"][other] and (hand := state.view(other)["hand"])
        }
        mine = strengths.pop(seat)
        return math.tanh(mine - sum(strengths.values()) / len(strengths)) / len(strengths)


class CrazyEights:
    """Results are the chance of winning the round."""

    doubt = 0.03
    turns = 8

    def __init__(self, seats: int, rules: Rules) -> None:
        self.seats = seats
        ranks = ("2" if rules["twos_draw_two"] else "") + ("J" if rules["jacks_skip"] else "")
        self.attacks = {rank + suit for rank in ranks for suit in "CDHS"}
        self.queen = "QS" if rules["queen_draws_five"] else ""
        self.attacks.add(self.queen)

    def quick_move(self, legal: list[Move], view: View) -> Move:
        """Attack, or else play from a long suit. Keep eights, and pairs, which can change the suit."""
        letters = "".join(card for card in view["hand"] if card[0] != "8")

        def merit(move: Move) -> float:
            if move in ("draw", "pass"):
                return -100
            if move[0] == "8":
                return letters.count(move[-1]) - 20
            return letters.count(move[1]) - 1.5 * letters.count(move[0]) + 3 * (move in self.attacks)

        return max(legal, key=merit)

    def playout(self, state: State, seat: int, move: Move) -> float:
        mover, turns = seat, 0
        while True:
            events = state.play(move)
            if state.to_move is None or (len(events) > 1 and events[1]["event"] == "score"):
                return mover == seat
            # A seat that drew when stuck moves again in the same turn.
            turns += move != "draw" or state.to_move != mover
            if turns > self.turns:
                return self.estimate(state, seat)
            mover, legal = state.to_move, list(state.legal_moves())
            move = legal[0] if len(legal) == 1 else self.quick_move(legal, state.view(mover))

    def estimate(self, state: State, seat: int) -> float:
        """Compare the hands by roughly how many turns each needs to go out."""
        sizes, needs = [], []
        for other in range(self.seats):
            view = state.view(other)
            hand = view["hand"]
            suits = [card[1] for card in hand if card[0] != "8"]
            need = (
                len(hand) - 1.5 * (len(hand) - len(suits)) + 0.4 * len(set(suits)) - 2 * (self.queen in hand)
            )
            if other == state.to_move:
                stuck = state.legal_moves()[0] == "draw"
                need += (view["owed"] or 0.5) + 0.4 if stuck else -0.4
            sizes.append(len(hand))
            needs.append(need)
        return 1 / sum(
            math.exp((needs[seat] - need) / math.sqrt(sizes[seat] + size + 1))
            for size, need in zip(sizes, needs, strict=True)
        )


STRATEGIES: dict[str, type[DownUnder | CrazyEights]] = {"down-under": DownUnder, "crazy-eights": CrazyEights}


class Bot:
    """Answers the arena's messages."""

    def __init__(self, playouts: int = PLAYOUTS) -> None:
        self.playouts = playouts
        self.observer = Observer()
        self.strategy: DownUnder | CrazyEights | None = None
        self.seat = 0
        self.rng = random.Random()

    def answer(self, message: Message) -> Message | None:
        self.observer.observe(message)
        if message["type"] == "hello":
            if message["game"] in STRATEGIES:
                self.strategy = STRATEGIES[message["game"]](message["seats"], message["rules"])
            return {"ready": True}
        if message["type"] == "start":
            self.seat = message["seat"]
            self.rng.seed(message["seed"])
        elif message["type"] == "turn":
            return {"id": message["id"], "move": self.choose(message["legal"], message["view"])}
        return None

    def choose(self, legal: list[Move], view: View) -> Move:
        if self.strategy is None:
            return self.rng.choice(legal)
        samples = max(1, self.playouts // len(legal))
        results = dict.fromkeys(legal, 0.0)
        results[self.strategy.quick_move(legal, view)] = self.strategy.doubt * samples
        for _ in range(samples):
            # Every move meets the same cards, so that luck cancels out of the comparison.
            state = self.observer.sample(self.rng)
            for move in legal:
                results[move] += self.strategy.playout(deepcopy(state), self.seat, move)
        return max(legal, key=results.__getitem__)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Monte Carlo over the unseen cards.")
    parser.add_argument("--playouts", type=int, default=PLAYOUTS, metavar="N", help="for each decision")
    playouts = parser.parse_args().playouts
    if playouts < 1:
        parser.error("--playouts must be at least 1")
    bot = Bot(playouts)
    for line in sys.stdin:
        if reply := bot.answer(json.loads(line)):
            print(json.dumps(reply), flush=True)
