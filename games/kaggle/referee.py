"""Referees one of Kaggle's games. The arguments are its name, and the package's version that it needs."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

sys.path.append(os.path.join(os.path.dirname(__file__), "wrapper"))

import msgspec
from kaggle_package import collect_garbage_seldom, import_lazily, installed_version, take_standard_output
from msgspec import Raw

if TYPE_CHECKING:
    from episode import Episode, Terms

# An array of numpy's or jax's is sent as a list.
encode = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode


class Start(msgspec.Struct, tag="start"):
    seats: int
    rules: Raw
    seed: int
    watched: bool
    record: bool = False
    names: list[str] = []


class Moves(msgspec.Struct, tag="moves"):
    moves: list[Raw]
    faults: list[str | None]


decode = msgspec.json.Decoder(Start | Moves).decode


class Match:
    """An episode, as the arena's lines."""

    def __init__(self, episode: "Episode", start: Start) -> None:
        self._episode, self._start = episode, start
        self._failures: dict[int, str] = {}
        self._configurations: dict[int, object] = {}
        """By seat, the configuration that it was last sent."""
        self._last_frame: list[dict[str, bytes]] = []
        self._recorded_steps: list[Raw] = []

    def step(self, message: Moves) -> dict[str, object]:
        for seat, fault in enumerate(message.faults):
            if fault:
                self._failures[seat] = "TIMEOUT" if fault == "timeout" else "ERROR"
        invalid = self._episode.step(list(map(bytes, message.moves)), self._failures)
        return self.answer(invalid)

    def answer(self, invalid: Mapping[int, str]) -> dict[str, object]:
        episode = self._episode
        answer: dict[str, object] = {}
        if any(state.reward is None for state in episode.state):
            answer["illegal"] = list(self._illegal(invalid))
        if self._start.watched:
            answer["frame"] = self._frame()
        if self._start.record:
            self._recorded_steps.append(Raw(encode(episode.state)))
        if episode.env.done:
            return answer | self._ending()
        answer["turns"] = [self._turn(seat) for seat in range(len(episode.state))]
        return answer

    def _illegal(self, invalid: Mapping[int, str]) -> Iterator[str | None]:
        for seat, state in enumerate(self._episode.state):
            has_failed = state.status in ("ERROR", "INVALID", "TIMEOUT")
            yield invalid.get(seat, f"the game made it {state.status}") if has_failed else None

    def _turn(self, seat: int) -> dict[str, object] | None:
        episode = self._episode
        if episode.state[seat].status != "ACTIVE":
            return None
        turn: dict[str, object] = {"view": episode.observation(seat)}
        if self._configurations.get(seat) != episode.env.configuration:
            self._configurations[seat] = dict(episode.env.configuration)
            turn["events"] = [{"event": "configuration", "configuration": episode.configuration()}]
        return turn

    def _ending(self) -> dict[str, object]:
        env = self._episode.env
        ending: dict[str, object] = {"scores": [state.reward for state in env.state]}
        if self._start.watched:
            # A game's own picture is no part of its rules.
            with suppress(Exception):
                ending["text"] = str(env.render(mode="ansi"))
        if self._start.record:
            names = self._start.names
            record = self._description()
            record["steps"] = self._recorded_steps
            record["info"] |= {"TeamNames": names, "Agents": [{"Name": name} for name in names]}
            ending["record"] = encode(record).decode()
        return ending

    def _description(self) -> dict[str, Any]:
        """Return Kaggle's episode JSON as it stands, with only its last step."""
        env = self._episode.env
        steps, env.steps = env.steps, env.steps[-1:]
        description: dict[str, Any] = env.toJSON()
        env.steps = steps
        description["info"]["seed"] = self._episode.seed
        return description

    def _frame(self) -> dict[str, object]:
        """Return the step for viewer.js. A field that is as it was, or as seat 0 has it, is only named."""
        states = self._episode.state
        observations = [{key: encode(value) for key, value in state.observation.items()} for state in states]
        seats = []
        for seat, texts in enumerate(observations):
            before = self._last_frame[seat] if self._last_frame else {}
            kept, borrowed, new = [], [], {}
            for key, text in texts.items():
                if text == before.get(key):
                    kept.append(key)
                elif seat and text == observations[0].get(key):
                    borrowed.append(key)
                else:
                    new[key] = Raw(text)
            seats.append({**states[seat], "observation": new, "kept": kept, "borrowed": borrowed})
        frame: dict[str, object] = {"seats": seats}
        if not self._last_frame or self._episode.env.done:
            frame["episode"] = self._description() | {"steps": []}
        self._last_frame = observations
        return frame


@cache
def terms_of(game: str, rules: bytes) -> "Terms":
    from episode import Terms

    return Terms(game, json.loads(rules))


def why_unfit(version: str) -> str:
    found = f"has {installed_version()}" if import_lazily() else "lacks it"
    if found == f"has {version}":
        return ""
    return (
        f"it needs kaggle-environments {version}, and {sys.executable} {found}. Run: "
        f"python3 -m pip install --no-deps kaggle-environments=={version}"
    )


def main() -> None:
    game, version = sys.argv[1:]
    answers = take_standard_output()
    problem = why_unfit(version)
    if problem:
        sys.stdin.readline()
        answers.write(encode({"error": problem}) + b"\n")
        return
    from episode import Episode
    from kaggle_environments.errors import InvalidArgument

    collect_garbage_seldom()
    match: Match | None = None
    for line in sys.stdin.buffer:
        message = decode(line)
        if isinstance(message, Moves):
            assert match
            answer = match.step(message)
        else:
            try:
                terms = terms_of(game, bytes(message.rules))
            except (InvalidArgument, json.JSONDecodeError) as error:
                answer = {"error": f"its rules are wrong: {str(error).splitlines()[0]}"}
            else:
                match = Match(Episode(terms, message.seats, message.seed), message)
                answer = match.answer({})
        answers.write(encode(answer) + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()
