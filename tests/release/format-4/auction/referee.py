"""A game with secrets and unlisted moves. The rule `trouble` makes it misbehave."""

import json
import os
import random
import sys
import time

LINES = {
    "text": "debugging",
    "short": '{"turns": [null]}',
    "no-view": '{"turns": [{}, {}]}',
    "numbers": '{"turns": [{"view": 0, "legal": [1, 2]}, null]}',
    "nothing": "{}",
    "unscored": '{"scores": [1, null]}',
    "both": '{"turns": [{"view": 0}, null], "scores": [1, 2]}',
    "twice": '{"scores": [1, 2]}\n{"scores": [1, 2]}',
}


def is_bid(move):
    return isinstance(move, dict) and isinstance(move.get("bid"), int)


for line in sys.stdin:
    message = json.loads(line)
    answer = {}
    if message["type"] == "start":
        rules, seats, watched = message["rules"], range(message["seats"]), message["watched"]
        trouble, scores, out, step = rules["trouble"], [0] * len(seats), set(), 0
        seeds = {"no-chance": 0, "clock": int(time.time()), "watching": message["seed"] + watched}
        rng = random.Random(os.urandom(8) if trouble == "unseeded" else seeds.get(trouble, message["seed"]))
        worth = [0] * len(seats)
    else:
        step += 1
        out |= {seat for seat in seats if message["faults"][seat]}
        moves = message["moves"]
        answer["illegal"] = [
            None if seat in out or is_bid(moves[seat]) else "that is no bid" for seat in seats
        ]
        out |= {seat for seat in seats if answer["illegal"][seat]}
        bids = {seat: moves[seat]["bid"] for seat in seats if seat not in out}
        for seat in bids:
            scores[seat] += worth[seat] if bids[seat] == max(bids.values()) else 0
        if trouble == "crash" or (trouble == "needs-moves" and out):
            sys.exit("the referee's last words")
        if trouble == "hang":
            time.sleep(600)
        if trouble in LINES:
            os.write(1, f"{LINES[trouble]}\n".encode())
            continue
        if trouble == "latin-1":
            os.write(1, b'{"turns": [{"view": "caf\xe9"}, null]}\n')
            continue
    worth = [rng.randrange(10**6, 2 * 10**6) for _ in seats]
    if step < rules["rounds"]:
        views = [{"worth": worth[seat], "padding": "x" * rules["padding"]} for seat in seats]
        if trouble == "any-order" and os.urandom(1)[0] % 2:
            views = [dict(reversed(view.items())) for view in views]
        answer["turns"] = [{"view": view, "events": [{"event": "lot", "step": step}]} for view in views]
    else:
        answer["scores"] = [None if seat in out else scores[seat] for seat in seats]
        answer |= {"reason": "the lots are sold", "events": [[{"event": "closed"}] for _ in seats]}
    if watched:
        answer["text"] = f"all worth: {worth}"
    print(json.dumps(answer), flush=True)
