"""Digests of the matches that fixed seeds give with the built-in bots.

`python -m tests.release.digests` adds those of new cases to digests.json. It never replaces one.
"""

import json
import tempfile
from hashlib import sha256
from pathlib import Path

from arena.games import simulate
from benchmarks import strength
from tests.cli_helper import Arena

DIGESTS = Path(__file__).with_name("digests.json")

_LOBO = {"deck": "lobo", "repeats_cost": True}
_PARTY = dict.fromkeys(["twos_draw_two", "jacks_skip", "aces_reverse", "draw_until_playable", "points"], True)
CASES = {
    "down-under-2": ("down-under", 2, {}),
    "down-under-3-lobo": ("down-under", 3, _LOBO),
    "down-under-8": ("down-under", 8, {}),
    "crazy-eights-2": ("crazy-eights", 2, {}),
    "crazy-eights-4-party": ("crazy-eights", 4, {**_PARTY, "target": 60}),
    "crazy-eights-6-no-queen": ("crazy-eights", 6, {"queen_draws_five": False}),
}
_BOTS = ["search", "careful", "greedy", "random"] * 2
_PLAYOUTS = 8


def _digest(value):
    return sha256(json.dumps(value).encode()).hexdigest()


def refereed(arena, case):
    """A tournament's matches with their events, and the lines that seat 0 was sent in the first."""
    game, seats, rules = CASES[case]
    args = {"search": f"--playouts {_PLAYOUTS}"}
    entries = [
        f'{{ name = "{bot}{index}", bot = "{bot}", args = "{args.get(bot, "")}" }}'
        for index, bot in enumerate(_BOTS[:seats])
    ]
    settings = [
        f'seed = "{case}"\ndeals = {max(1, 8 // seats)}\nbots = [{", ".join(entries)}]',
        f'[limits]\nmove_ms = 60000\nstart_ms = 60000\n[[division]]\ngame = "{game}"\nseats = {seats}',
        "[division.rules]",
        *(f"{name} = {json.dumps(value)}" for name, value in rules.items()),
    ]
    arena("run", arena.write(f"{case}.toml", "\n".join(settings)), "--sandbox", "none", "--workers", 1)
    matches = arena.export(case, "--events")
    sent = arena("replay", matches[0]["id"], "--seat", 0, "--input").stdout
    # The card games give neither, and 1.2.0 had no such keys.
    assert {(match.pop("scores"), match.pop("reason")) for match in matches} == {(None, None)}
    # Ids follow the order in which the workers finish.
    return _digest([[{**match, "id": None} for match in matches], sent])


def simulated(case):
    """Every message of a few simulated matches, and their outcomes."""
    game, seats, rules = CASES[case]
    seen = []

    def recorded(bot):
        player = strength.player(bot, _PLAYOUTS) if bot == "search" else strength.player(bot)
        return lambda message: (seen.append(json.dumps(message)), player(message))[1]

    for seed in range(2):
        outcome = simulate(game, [*map(recorded, _BOTS[:seats])], rules=rules, seed=seed)
        seen.append([outcome.places, outcome.moves])
    return _digest(seen)


if __name__ == "__main__":
    pinned = json.loads(DIGESTS.read_text())
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            if case not in pinned:
                pinned[case] = {"refereed": refereed(Arena(folder), case), "simulated": simulated(case)}
    DIGESTS.write_text(json.dumps(pinned, indent=2) + "\n")
