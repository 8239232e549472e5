"""Gets rid of the biggest card that it safely can. It remembers nothing."""

import json
import random
import sys
from typing import Any

Message = dict[str, Any]

RANKS = "A23456789TJQK"


def down_under(legal: list[str], view: Message, rules: Message) -> str:
    """The highest card that costs no chip."""

    def merit(card: str) -> tuple[bool, int]:
        value = 0 if card in ("reverse", "x2") else int(card)
        total = view["total"] + value
        costs = total > 77 or (total % 11 == 0 and total != 0 and (value != 0 or rules["repeats_cost"]))
        return not costs, value

    return max(legal, key=merit)


def crazy_eights(legal: list[str], view: Message, rules: Message) -> str:
    """The highest card but an eight. An eight comes last, and names the longest suit."""

    def merit(move: str) -> tuple[int, int]:
        if move in ("draw", "pass"):
            return 0, 0
        if move[0] == "8":
            return 1, sum(card[0] != "8" and card[1] == move[-1] for card in view["hand"])
        return 2, RANKS.index(move[0])

    return max(legal, key=merit)


STRATEGIES = {"down-under": down_under, "crazy-eights": crazy_eights}


class Bot:
    """Answers the arena's messages."""

    def __init__(self) -> None:
        self.hello: Message = {}
        self.rng = random.Random()

    def answer(self, message: Message) -> Message | None:
        if message["type"] == "hello":
            self.hello = message
            return {"ready": True}
        if message["type"] == "start":
            self.rng.seed(message["seed"])
        elif message["type"] == "turn":
            return {"id": message["id"], "move": self.choose(message["legal"], message["view"])}
        return None

    def choose(self, legal: list[str], view: Message) -> str:
        strategy = STRATEGIES.get(self.hello["game"])
        return strategy(legal, view, self.hello["rules"]) if strategy else self.rng.choice(legal)


if __name__ == "__main__":
    bot = Bot()
    for line in sys.stdin:
        if reply := bot.answer(json.loads(line)):
            print(json.dumps(reply), flush=True)
