"""Plays any legal move, in any game."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "start":
        random.seed(message["seed"])
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "move": random.choice(message["legal"])}), flush=True)
