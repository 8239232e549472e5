"""One match's lines to and from a referee, with each answer checked."""

import re
import shlex
import sys
from hashlib import sha256
from typing import Annotated, NoReturn

import msgspec
from msgspec import Meta, Raw, Struct

from arena.base.errors import GameFailed, RefereeFailed
from arena.base.text import counted, decoded, one_line, printable
from arena.bots.source_store import SourceStore
from arena.games import Move, Rules
from arena.games.game import LARGEST_SCORE, Scores, are_scores
from arena.games.keys import derive
from arena.referees import process, shelf
from arena.referees.game import ProgramGame
from arena.referees.process import Broken

STEP_LIMIT = 100_000
_LOG_LINES = 20
_QUOTE_LIMIT = 500
NOTHING = Raw(b"null")


class Turn(Struct, gc=False):
    """The view and the events stay as the referee wrote them."""

    view: Raw
    legal: Annotated[list[Move], Meta(min_length=1)] | None = None
    events: list[Raw] | None = None


class Answer(Struct, gc=False):
    turns: list[Turn | None] | None = None
    illegal: list[str | None] | None = None
    scores: Scores | None = None
    reason: str | None = None
    events: list[list[Raw] | None] | None = None
    frame: Raw = NOTHING
    text: str | None = None
    record: str | None = None
    error: str | None = None


_decode = msgspec.json.Decoder(Answer).decode


def seed_of(deal: bytes) -> int:
    """Return 53 bits of the deal, which every JSON parser reads exactly."""
    return int.from_bytes(derive(deal, "referee", 8)) >> 11


def start_line(seats: int, rules: Rules, seed: int, **more: object) -> bytes:
    start = {"type": "start", "seats": seats, "rules": rules, "seed": seed, "watched": False, **more}
    return msgspec.json.encode(start) + b"\n"


class Dialogue:
    """Holds a referee's process until the match is over, or until `close`."""

    def __init__(self, game: ProgramGame, seats: int, *, fresh: bool = False) -> None:
        self.sent: list[bytes] = []
        self.line = b""
        """The last answer, as it was written."""
        self._game, self._seats = game, seats
        self._process: process.RefereeProcess | None = process.take(game, fresh=fresh)

    def say(self, line: bytes) -> Answer:
        """Send a line, and return the answer. Raises GameFailed unless that follows the protocol."""
        assert self._process
        self.sent.append(line)
        try:
            self.line = written = self._process.exchange(line)
            # msgspec does not check the UTF-8 of what it passes on, and a bot would be blamed for that.
            answer = _decode(written if written.isascii() else written.decode())
        except Broken as broken:
            self.line = broken.line
            self.fail(str(broken))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self.fail(_why_unreadable(error))
        turns = answer.turns
        is_plain_step = turns is not None and len(turns) == self._seats and answer.scores is None
        if not is_plain_step or answer.illegal is not None or len(self.sent) > STEP_LIMIT:
            self._check(answer)
        return answer

    def _check(self, answer: Answer) -> None:
        if answer.error is not None:
            self.close()
            raise GameFailed(f"the game {self._game.name} cannot be played: {printable(answer.error[:2000])}")
        for key in ("turns", "illegal", "scores", "events"):
            items = getattr(answer, key)
            if items is not None and len(items) != self._seats:
                self.fail(f'gave "{key}" for {counted(len(items), "seat")}, and there are {self._seats}')
        if answer.scores is None:
            if answer.turns is None:
                self.fail('gave neither "turns" nor "scores"')
            if len(self.sent) > STEP_LIMIT:
                self.fail(f"has not ended the match after {STEP_LIMIT:,} steps")
        elif any(answer.turns or ()):
            self.fail('gave both "turns" and "scores". Give "scores" only at the end')
        elif not are_scores(answer.scores, self._seats):
            self.fail(f"gave a score beyond {LARGEST_SCORE:,}")

    def end(self) -> None:
        """Free the process for another match. Call it once the referee has given the scores."""
        if self._process:
            process.put_back(self._process)
            self._process = None

    def close(self) -> str:
        """End the process, unless its match is over, and return its log."""
        running, self._process = self._process, None
        return running.close() if running else ""

    def fail(self, what: str) -> NoReturn:
        """Raise GameFailed with the referee's log, the line at fault, and a way to repeat the match."""
        log = printable(self.close()).rstrip().splitlines()[-_LOG_LINES:]
        problem = f"the referee of {self._game.name} {what}. No bot was blamed, and the match is not stored."
        lines = [
            one_line(problem),
            f"  step      {len(self.sent) - 1}",
            f"  sent      {_quote(self.sent[-1])}",
            f"  received  {_quote(self.line) or '(nothing)'}",
        ]
        for number, text in enumerate(log):
            label = "" if number else "log"
            lines.append(f"  {label:8}  {text[:_QUOTE_LIMIT]}")
        lines.append(f"  repeat    {self._repeating_command()}")
        raise RefereeFailed("\n".join(lines)) from None

    def _repeating_command(self) -> str:
        home, lines = shelf.place_of(self._game), b"".join(self.sent)
        # `clean` and `forget` empty this folder.
        file = home / "caches" / "failures" / f"{sha256(lines).hexdigest()[:12]}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(lines)
        folder = SourceStore(home).folder(self._game.referee.hash)
        return one_line(shlex.join([sys.executable, "-m", "arena.referees.repeat", str(folder), str(file)]))


def _quote(line: bytes) -> str:
    text = one_line(decoded(line[: 4 * _QUOTE_LIMIT]).strip())
    return text if len(text) <= _QUOTE_LIMIT else text[:_QUOTE_LIMIT] + "…"


def _why_unreadable(error: Exception) -> str:
    if isinstance(error, UnicodeDecodeError):
        return "wrote a line that is not UTF-8"
    if not isinstance(error, msgspec.ValidationError):
        return f"wrote a line that is not JSON ({error}). Print debug text to standard error"
    cause = re.sub(r"`|\$\.", "", str(error))
    hint = '. "legal" lists one move or more, as strings' if ".legal" in cause else ""
    return f"wrote a line of the wrong shape: {cause}{hint}"
