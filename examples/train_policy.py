"""Train a linear policy by REINFORCE against random play, and write it out as a bot.

python train_policy.py down-under learner
arena duel ./learner random --game down-under
"""

import argparse
import json
from pathlib import Path

import numpy as np

from arena.rl import env

BOT = """\
import json, sys
from arena.games import Observer, get_game

with open("weights.json") as file:
    weights = json.load(file)
observer = Observer()
for line in sys.stdin:
    message = json.loads(line)
    observer.observe(message)
    if message["type"] == "hello":
        rows = dict(zip(get_game(message["game"]).encoding.moves, weights))
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        vector = [*observer.vector(), 1.0]
        move = max(message["legal"], key=lambda move: sum(w * x for w, x in zip(rows[move], vector)))
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
"""


def train(game: str, episodes: int) -> np.ndarray:
    table, rng = env(game), np.random.default_rng(0)
    table.reset(seed=0)
    first = table.observe(table.agent_selection)
    weights = np.zeros((len(first["action_mask"]), len(first["observation"]) + 1))
    usual = 0.0
    for episode in range(episodes):
        table.reset()
        learner, gradient = table.possible_agents[episode % 2], np.zeros_like(weights)
        for agent in table.agent_iter():
            seen, reward, is_over, _, _ = table.last()
            if is_over:
                if agent == learner:
                    weights += 0.03 * (reward - usual) * gradient
                    usual += 0.01 * (reward - usual)
                table.step(None)
                continue
            legal, vector = np.flatnonzero(seen["action_mask"]), np.append(seen["observation"], 1)
            merits = weights[legal] @ vector if agent == learner else np.zeros(len(legal))
            chances = np.exp(merits - merits.max())
            chances /= chances.sum()
            action = rng.choice(legal, p=chances)
            if agent == learner:
                gradient[legal] += np.outer((legal == action) - chances, vector)
            table.step(action)
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a policy, and write it out as a bot.")
    parser.add_argument("game")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=10_000)
    options = parser.parse_args()
    options.folder.mkdir()
    (options.folder / "weights.json").write_text(json.dumps(train(options.game, options.episodes).tolist()))
    (options.folder / "bot.py").write_text(BOT)
    (options.folder / "bot.toml").write_text(
        f'run = "python3 bot.py"\ngames = ["{options.game}"]\nseats = [2]\n'
    )
