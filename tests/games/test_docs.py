import re
import sys
from pathlib import Path

import arena.games
from arena.games import new_match, simulate
from arena.games.catalogue import BUILT_IN
from arena.games.keys import bot_seed, key_from_seed, seating
from tests.bots.piped import piped

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "your-own-game.md").read_text(encoding="utf-8").partition("\n## Games in Python\n")[2]
RULES = (DOCS / "rules.md").read_text(encoding="utf-8")
MOVE_BY_MOVE, SIMULATION, BOT, NEW_GAME = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def test_the_examples_run(capsys):
    for example in (MOVE_BY_MOVE, SIMULATION, NEW_GAME):
        exec(example, {})
    assert re.fullmatch(r"\d+ wins in 50\n", capsys.readouterr().out)


def test_the_example_bot_plays_a_match():
    with piped([sys.executable, "-S", "-c", BOT]) as bot:
        outcome = simulate("crazy-eights", [bot, lambda message: message.get("legal", [None])[0]], seed=1)
    assert sorted(outcome.places) == [1, 2]


def test_the_manual_names_the_whole_api():
    assert [name for name in arena.games.__all__ if f"`{name}" not in MANUAL] == []


def test_the_rules_name_every_option_and_fit_a_terminal():
    for game in BUILT_IN:
        assert [
            each.name for each in game.options if f"- `{each.name}` (default" not in game.rules_text
        ] == []
        assert [line for line in game.rules_text.splitlines() if len(line) > 100] == []


def test_the_worked_example_of_the_rules_is_right():
    deal = key_from_seed(42)
    hand = new_match("down-under", seed=deal).view(0)["hand"]
    values = [deal.hex(), " ".join(map(str, seating(deal, 4, 0))), str(bot_seed(deal, 0)), " ".join(hand)]
    assert [line[24:] for line in RULES.splitlines()[-4:]] == values
