"""The games as PettingZoo environments. An agent observes what a bot in its seat would be sent."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from arena.base.argument_types import checks_types
from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.games import Game, Move, Observer, Rules, Scene, get_game
from arena.games.game import illegal
from arena.games.narration import position_text, view_text
from arena.games.openspiel.state import SpielState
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
    game: str, *, seats: int = 2, rules: Mapping[str, object] | None = None, render_mode: str | None = None
) -> "AECEnv[str, Observation, int]":
    """Return the game as an environment.

    Action `i` is the move `get_game(game).encoding.moves[i]`, or OpenSpiel's action `i`. Forced moves are
    made without asking. The only reward comes at the end: the share of the other seats that an agent beat,
    less the share that beat it. `render_mode` is "ansi", "human" or None.
    """
    return OrderEnforcingWrapper(_Table(game, seats, rules, render_mode))


class _Encoded:
    """One match as numbers, by the game's own encoding."""

    bounds = 0.0, 1.0

    def __init__(self, game: Game, match: SteppedMatch, seats: int, rules: Rules) -> None:
        if game.encoding is None:
            raise BadInput(
                f"{game.name} has no encoding, so it cannot give observations. Give its Game an `encoding`, "
                "or train on `arena.games.simulate`."
            )
        self.action_count = len(game.encoding.moves)
        self._match = match
        self._numbers = {move: action for action, move in enumerate(game.encoding.moves)}
        self._observers = [Observer() for _ in range(seats)]
        for seat, observer in enumerate(self._observers):
            observer.observe(hello_message(game.name, seats, rules, DEFAULT_LIMITS))
            observer.observe(match.start_message(seat))

    def legal(self) -> dict[int, Move]:
        return {self._numbers[move]: move for move in self._match.legal}

    def vector(self, seat: int) -> list[float]:
        self._observers[seat].observe(self._match.turn_message(seat, 0, 0))
        return self._observers[seat].vector()


class _Tensors:
    """One match as numbers, by OpenSpiel's own tensors."""

    bounds = -np.inf, np.inf

    def __init__(self, name: str, state: SpielState) -> None:
        self.action_count = state.action_count()
        self._name, self._state = name, state

    def legal(self) -> dict[int, Move]:
        return {action: move for move, action in self._state.actions().items()}

    def vector(self, seat: int) -> list[float]:
        found = self._state.tensor(seat)
        if found is None:
            raise BadInput(
                f"OpenSpiel has no tensor for {self._name}, so it cannot give observations. "
                "Train on `arena.games.simulate`."
            )
        return found


class _Table(AECEnv):  # type: ignore[misc]
    metadata: ClassVar = {"name": "arena_v0", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(
        self, game: str, seats: int, rules: Mapping[str, object] | None, render_mode: str | None
    ) -> None:
        super().__init__()
        if render_mode not in (None, "ansi", "human"):
            raise BadInput(f'unknown render_mode {quoted(render_mode)}. Choose "ansi", "human" or None.')
        self.render_mode = render_mode
        self._game, self._rng = get_game(game), Random()
        self._rules = self._game.rules(seats, rules)
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        self.reset()
        actions, shape = self._numbers.action_count, self._vectors[self.agent_selection].shape
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(*self._numbers.bounds, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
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
        state = self._match.state
        self._numbers = (
            _Tensors(self._game.name, state)
            if isinstance(state, SpielState)
            else _Encoded(self._game, self._match, seats, self._rules)
        )
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._ask(self._match.seat)

    def observe(self, agent: str) -> Observation:
        """Return the agent's vector and its legal actions.

        Off its turn, that is its last vector, and none.
        """
        mask = np.zeros(self._numbers.action_count, np.int8)
        if agent == self.agent_selection and self._match.seat is not None:
            mask[[*self._numbers.legal()]] = 1
        blank = np.zeros(self.observation_spaces[agent]["observation"].shape or (), np.float32)
        return {"observation": self._vectors.get(agent, blank).copy(), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self._match.seat is None:
            self._was_dead_step(action)
            return
        legal = self._numbers.legal()
        if action is None or int(action) not in legal:
            raise illegal(action, [f"{number} ({move})" for number, move in legal.items()][:20])
        self._match.play(legal[int(action)])
        if self._match.seat is None:
            self._end()
        else:
            self._ask(self._match.seat)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Return or print the position, with all that every seat sees."""
        if self.render_mode is None:
            return None
        game, agents = self._game, self.possible_agents
        views = [self._match.state.view(seat) for seat in range(len(agents))]
        scene = Scene(rules=self._rules, views=views, events=self._match.events, latest=())
        picture = game.draw(scene) if game.draw else None
        if picture and picture.is_board:
            text = position_text(picture, agents, None)
        else:
            text = "\n".join(
                f"{agent}: {view_text(game, view)}" for agent, view in zip(agents, views, strict=True)
            )
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """It holds nothing."""

    def _ask(self, seat: int) -> None:
        self.agent_selection = self.possible_agents[seat]
        self._vectors[self.agent_selection] = np.array(self._numbers.vector(seat), np.float32)

    def _end(self) -> None:
        places = self._match.state.places()
        for agent, place in zip(self.agents, places, strict=True):
            lead = sum((place < other) - (place > other) for other in places)
            self.rewards[agent] = lead / (len(places) - 1)
            self.terminations[agent] = True
            self.infos[agent] = {"place": place}
        self._accumulate_rewards()
