"""Referees one of Kaggle's games. The arguments are its name, and the package's version that it needs."""

import gc
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

sys.path.append(os.path.join(os.path.dirname(__file__), "wrapper"))

from kaggle_package import import_lazily, installed_version, take_standard_output

if TYPE_CHECKING:
    from episode import Episode, Terms

# An array of numpy's or jax's is sent as a list.
encode = json.JSONEncoder(
    separators=(",", ":"), check_circular=False, default=lambda array: array.tolist()
).encode


class Match:
    """An episode, as the arena's lines."""

    def __init__(self, episode: "Episode", start: Mapping[str, Any]) -> None:
        self._episode, self._start = episode, start
        self._failures: dict[int, str] = {}
        self._configurations: dict[int, object] = {}
        """By seat, the configuration that it was last sent."""
        self._texts: dict[int, str] = {}
        """By its id, each value of this step as JSON. Seats often see the same one."""
        self._last_frame: list[dict[str, str]] = []
        self._recorded_steps: list[object] = []

    def step(self, moves: list[Any], faults: list[str | None]) -> str:
        for seat, fault in enumerate(faults):
            if fault:
                self._failures[seat] = "TIMEOUT" if fault == "timeout" else "ERROR"
        return self.answer(self._episode.step(moves, self._failures))

    def answer(self, invalid: Mapping[int, str]) -> str:
        episode = self._episode
        self._texts.clear()
        fields = {}
        if any(state.reward is None for state in episode.state):
            fields["illegal"] = encode([*self._illegal(invalid)])
        if self._start["watched"]:
            fields["frame"] = self._frame()
        if self._start.get("record"):
            self._recorded_steps.append(json.loads(encode(episode.state)))
        if episode.env.done:
            fields |= self._ending()
        else:
            fields["turns"] = f"[{','.join(map(self._turn, range(len(episode.state))))}]"
        return _object(fields)

    def _illegal(self, invalid: Mapping[int, str]) -> Iterator[str | None]:
        for seat, state in enumerate(self._episode.state):
            has_failed = state.status in ("ERROR", "INVALID", "TIMEOUT")
            yield invalid.get(seat, f"the game made it {state.status}") if has_failed else None

    def _turn(self, seat: int) -> str:
        if self._episode.state[seat].status != "ACTIVE":
            return "null"
        turn = {"view": _object(self._encoded(self._episode.observation(seat)))}
        if self._configurations.get(seat) != self._episode.env.configuration:
            self._configurations[seat] = dict(self._episode.env.configuration)
            turn["events"] = encode(
                [{"event": "configuration", "configuration": self._episode.configuration()}]
            )
        return _object(turn)

    def _encoded(self, fields: Mapping[str, object]) -> dict[str, str]:
        texts = {}
        for key, value in fields.items():
            if type(value) is int:
                texts[key] = str(value)
            elif key != "items":
                if id(value) not in self._texts:
                    self._texts[id(value)] = encode(value)
                texts[key] = self._texts[id(value)]
        return texts

    def _ending(self) -> dict[str, str]:
        env = self._episode.env
        fields = {"scores": encode([state.reward for state in env.state])}
        if self._start["watched"]:
            # A game's own picture is no part of its rules.
            with suppress(Exception):
                fields["text"] = encode(str(env.render(mode="ansi")))
        if self._start.get("record"):
            names = {"TeamNames": self._start["names"], "Agents": [{"Name": n} for n in self._start["names"]]}
            record: dict[str, Any] = self._description() | {"steps": self._recorded_steps}
            record["info"] |= names
            fields["record"] = encode(encode(record))
        return fields

    def _description(self) -> dict[str, Any]:
        """Return Kaggle's episode JSON as it stands, with only its last step."""
        env = self._episode.env
        steps, env.steps = env.steps, env.steps[-1:]
        description: dict[str, Any] = env.toJSON()
        env.steps = steps
        description["info"]["seed"] = self._episode.seed
        return description

    def _frame(self) -> str:
        """Return the step for viewer.js. A field that is as it was, or as seat 0 has it, is only named."""
        observations = [self._encoded(state.observation) for state in self._episode.state]
        seats = []
        for seat, state in enumerate(self._episode.state):
            texts = observations[seat]
            before = self._last_frame[seat] if self._last_frame else {}
            kept = [key for key in texts if texts[key] == before.get(key)]
            borrowed = [
                key for key in texts if seat and key not in kept and texts[key] == observations[0].get(key)
            ]
            new = {key: text for key, text in texts.items() if key not in kept and key not in borrowed}
            fields = self._encoded({**state, "observation": None}) | {"observation": _object(new)}
            seats.append(_object(fields | {"kept": encode(kept), "borrowed": encode(borrowed)}))
        frame = {"seats": f"[{','.join(seats)}]"}
        if not self._last_frame or self._episode.env.done:
            frame["episode"] = encode(self._description() | {"steps": []})
        self._last_frame = observations
        return _object(frame)


def _object(texts: Mapping[str, str]) -> str:
    """Return a JSON object from values that are JSON already."""
    return "{" + ",".join([f"{_key(key)}:{text}" for key, text in texts.items()]) + "}"


_key = cache(encode)


@cache
def terms_of(game: str, rules: str) -> "Terms":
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
        print(encode({"error": problem}), file=answers, flush=True)
        return
    from episode import Episode
    from kaggle_environments.errors import InvalidArgument

    # An episode keeps every step, and collecting garbage would go through them all: a fifth of its time.
    gc.set_threshold(1_000_000)
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            try:
                terms = terms_of(game, encode(message["rules"]))
            except (InvalidArgument, json.JSONDecodeError) as error:
                answer = encode({"error": f"its rules are wrong: {str(error).splitlines()[0]}"})
            else:
                match = Match(Episode(terms, message["seats"], message["seed"]), message)
                answer = match.answer({})
        else:
            answer = match.step(message["moves"], message["faults"])
        answers.write(answer + "\n")
        answers.flush()


if __name__ == "__main__":
    main()
