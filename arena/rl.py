"""The games as PettingZoo environments. An agent observes what a bot in its seat would be sent."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.base.argument_types import checks_types
from arena.base.errors import BadInput
from arena.games import Observer, get_game
from arena.games.game import illegal
from arena.games.stepping import DEFAULT_LIMITS, SteppedMatch, hello_message

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "arena.rl needs PettingZoo. Install the arena with its extra rl: in its folder, pip install '.[rl]'",
        name=error.name,
    ) from None

__all__ = ["env"]

Observation = dict[str, NDArray[Any]]


@checks_types
def env(
    game: str, *, seats: int = 2, rules: Mapping[str, object] | None = None
) -> "AECEnv[str, Observation, int]":
    """Action `i` is the move `get_game(game).encoding.moves[i]`. Forced moves are made without asking.

    The only reward comes at the end: the share of the other seats that an agent beat, less the share that
    beat it.
    """
    return OrderEnforcingWrapper(_Table(game, seats, rules))


class _Table(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "arena_v0", "render_modes": [], "is_parallelizable": False}
    render_mode = None

    def __init__(self, game: str, seats: int, rules: Mapping[str, object] | None) -> None:
        super().__init__()
        self._game, self._rng = get_game(game), Random()
        if self._game.encoding is None:
            raise BadInput(f"{self._game.name} has no encoding. Train on `arena.games.simulate` instead.")
        self._rules, self._moves = self._game.rules(seats, rules), self._game.encoding.moves
        self._actions = {move: action for action, move in enumerate(self._moves)}
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        self.reset()
        self.action_spaces = {agent: spaces.Discrete(len(self._moves)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, self._vectors[self.agent_selection].shape, np.float32),
                action_mask=spaces.Box(0, 1, (len(self._moves),), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, object] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        seats = len(self.possible_agents)
        while True:
            self._match = SteppedMatch(self._game, self._rng.randbytes(32), seats, self._rules)
            self._match.begin()
            # An episode cannot be over before its first step.
            if self._match.seat is not None:
                break
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, int]] = {agent: {} for agent in self.agents}
        self._observers = [Observer() for _ in self.agents]
        for seat, observer in enumerate(self._observers):
            observer.observe(hello_message(self._game.name, seats, self._rules, DEFAULT_LIMITS))
            observer.observe(self._match.start_message(seat))
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._ask(self._match.seat)

    def observe(self, agent: str) -> Observation:
        """Off its turn, an agent still has its last turn's vector, and no legal action."""
        mask = np.zeros(len(self._moves), np.int8)
        if agent == self.agent_selection and self._match.seat is not None:
            mask[[self._actions[move] for move in self._match.legal]] = 1
        blank = np.zeros(self.observation_spaces[agent]["observation"].shape or (), np.float32)
        return {"observation": self._vectors.get(agent, blank).copy(), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self._match.seat is None:
            self._was_dead_step(action)
            return
        move = self._moves[action] if action is not None and 0 <= action < len(self._moves) else None
        if move is None or move not in self._match.legal:
            raise illegal(move or action, self._match.legal)
        self._match.play(move)
        if self._match.seat is None:
            self._end()
        else:
            self._ask(self._match.seat)

    def render(self) -> None:
        """`arena replay` and the site show the matches of the bot that a policy becomes."""

    def close(self) -> None:
        """It holds nothing."""

    def _ask(self, seat: int) -> None:
        self.agent_selection = self.possible_agents[seat]
        self._observers[seat].observe(self._match.turn_message(seat, 0, 0))
        self._vectors[self.agent_selection] = np.array(self._observers[seat].vector(), np.float32)

    def _end(self) -> None:
        places = self._match.state.places()
        for agent, place in zip(self.agents, places, strict=True):
            self.rewards[agent] = sum((place < other) - (place > other) for other in places) / (
                len(places) - 1
            )
            self.terminations[agent], self.infos[agent] = True, {"place": place}
        self._accumulate_rewards()
