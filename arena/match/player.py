"""A bot in a seat: the protocol, spoken to one process after another."""

from collections.abc import Sequence
from time import monotonic

from arena.base.text import decoded, listed, quoted
from arena.games import Message, Move
from arena.games.game import parts_of
from arena.games.stepping import SteppedMatch
from arena.match.record import Division, Fault, Metrics, Note, Record
from arena.match.referee import Forfeit
from arena.match.times import Times
from arena.process.clock import Starved
from arena.process.failure import Failure
from arena.process.job import Holding, Job
from arena.process.launcher import Cancelled
from arena.process.program import LOG_LIMIT, Program, Stage
from arena.protocol.metrics import read_metrics
from arena.protocol.wire import (
    NOTE_LIMIT,
    Reply,
    Turn,
    encode,
    encode_into,
    is_ready,
    read_reply,
    read_unlisted_reply,
)
from arena.referees.moves import DEPTH_LIMIT, MOST_BYTES, as_move, is_too_deep, unlisted

_QUOTE_LIMIT = 4096
_SENT_LIMIT = 64 * 1024


class BotPlayer:
    """Plays one match after another on one process, and starts a new one after a fault."""

    def __init__(self, job: Job, division: Division, stage: Stage) -> None:
        self.times = Times()
        """The bot's times. They and `turn_seconds` are complete only once the player is closed or resting."""
        self.launch_seconds = 0.0
        """The wall time of the last start, including the arena's own work."""
        self.has_launched = False
        """Whether the last start was at this table."""
        self.move_seconds: list[float] = []
        self.turn_seconds = 0.0
        """The wall time of the slow turns."""
        self.waited_seconds = 0.0
        """The part of them in which the bot waited for a core."""
        self.was_starved = False
        self._job = job
        self._division = division
        self._stage = stage
        self._move_ms = division.limits.move_ms
        self._free_seconds = self._move_ms / 1000
        self._program: Program | None = None
        self._unsent = bytearray()
        self._waiting = 0
        """How many bytes at the start of `_unsent` have yet to be sent."""
        self._turns = 0
        self._has_played = False

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self.sit(seat, record)
        self._has_played = True
        self._queue(match.start_message(seat))

    def sit(self, seat: int, record: Record) -> None:
        """Take a seat, and start a process and send it hello if there is none. Raises Forfeit."""
        self._seat = seat
        self._record = record
        self._move_bytes = 0
        self._first_turn = len(self.move_seconds)
        self._time_ms = self._move_ms + self._division.limits.bank_ms
        # If a bot has had no turn for many matches, it is restarted before its unsent lines outgrow its pipe.
        if self._waiting > 32 * 1024:
            self.dismiss()
            self.close()
        if self._program is None:
            self._start()
        elif not self._has_played:
            self._finished = record, seat

    def choose(self, match: SteppedMatch) -> Move:
        """Ask the bot. This runs for every move, so all that is unusual happens in other methods."""
        program, legal, seat, unsent = self._program, match.legal, self._seat, self._unsent
        assert program is not None
        self._turns = turn = self._turns + 1
        message = Turn(turn, self._time_ms, legal, match.view_to_send(seat), match.news(seat))
        # Writing over the last turn keeps the buffer's memory.
        encode_into(message, unsent, self._waiting)
        unsent.append(10)
        self._waiting = 0
        try:
            answer = program.exchange(unsent, self._time_ms / 1000)
            if legal:
                reply = read_reply(answer)
                if reply is None or reply.id != turn or reply.move not in legal:
                    raise _bad_reply(answer, reply, turn, legal)
            else:
                reply = self._unlisted_reply(answer)
        except Failure as failure:
            if self._job.built_in and not legal:
                raise unlisted(f"the built-in bot {self._job.built_in}", self._division.game) from None
            if failure.kind == "timeout":
                self.move_seconds.append(self._time_ms / 1000)
                self.times.bank_ms = self._division.limits.bank_ms
            raise self._forfeit(failure, encode(message)) from None
        except Starved:
            self.was_starved = True
            raise
        spent = program.spent
        self.move_seconds.append(spent)
        if spent > self._free_seconds:
            self._use_bank(spent)
        if reply.note or reply.metrics:
            self._keep_extras(reply)
        return reply.move

    def _unlisted_reply(self, line: bytes) -> Reply:
        """Return the reply to a turn whose move may be any JSON value. Raises Failure."""
        reply = read_unlisted_reply(line)
        if reply is None:
            from arena.protocol.explain import explain_unlisted_reply

            raise Failure("malformed", *explain_unlisted_reply(line), line)
        if reply.id != self._turns or self._job.built_in:
            raise _wrong_id(line, reply, self._turns)
        if line.count(b"[") + line.count(b"{") > DEPTH_LIMIT and is_too_deep(reply.move):
            message = f"its move is nested more than {DEPTH_LIMIT} deep"
            raise Failure("malformed", message, "Send a flatter move.", line)
        reply.move = as_move(reply.move)
        self._move_bytes += len(reply.move.encode())
        if self._move_bytes > MOST_BYTES:
            message = f"its moves came to over {MOST_BYTES // 2**20} MiB in one match"
            raise Failure("malformed", message, "Send only what the game needs.", line)
        return reply

    def _use_bank(self, spent: float) -> None:
        self._time_ms = max(self._move_ms, self._time_ms + self._move_ms - round(spent * 1000))
        self._record.banks.append((len(self._record.moves), self._time_ms - self._move_ms))
        used = self._move_ms + self._division.limits.bank_ms - self._time_ms
        self.times.bank_ms = max(self.times.bank_ms, used)

    def _keep_extras(self, reply: Reply) -> None:
        index = len(self._record.moves)
        if reply.note:
            self._record.notes.append(Note(index, self._seat, reply.note[:NOTE_LIMIT]))
        values = read_metrics(reply.metrics) if reply.metrics else None
        if values:
            self._record.metrics.append(Metrics(index, self._seat, values))
            self.times.count_metrics(values)

    def _queue(self, message: Message) -> None:
        """Keep a message that takes no reply. It is sent with the next turn, which saves a wake-up."""
        encode_into(message, self._unsent, self._waiting)
        self._unsent.append(10)
        self._waiting = len(self._unsent)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        self._queue(match.end_message(self._seat, places))
        self._finished = self._record, self._seat
        self._record.seconds[self._seat] = self.move_seconds[self._first_turn :]
        self._keep_log(self._record, self._seat)

    def dismiss(self) -> None:
        """Send any unsent messages, and let the process exit."""
        if self._program:
            self._program.dismiss(bytes(self._unsent[: self._waiting]))

    def close(self) -> None:
        """End the process. The rest of its log is stored with the last match that it finished."""
        if self._program:
            self._program.close()
            self._settle(self._program)
            self._program = None

    def rest(self) -> Holding | None:
        """Stop the process and keep it for another table. Return what it holds, or None if it cannot rest."""
        if self._program is None:
            return None
        holding = self._program.rest()
        # Until it has played, its log and the time of its start belong to its first table.
        if holding and self._has_played:
            self._settle(self._program)
        return holding

    def play_on(self, stage: Stage) -> bool:
        """Reset the times and resume the resting process. Return whether the process can still play."""
        if self._has_played:
            self.times, self.move_seconds = Times(), []
            self.turn_seconds = self.waited_seconds = 0.0
        self._stage, self.has_launched = stage, False
        return self._program is not None and self._program.play_on(stage)

    @property
    def can_renew(self) -> bool:
        return self._job.has_warm_parent

    def renew(self) -> bool:
        """Swap the process for one that has seen nothing, in the same sandbox. Return whether that worked."""
        assert self._program
        began, limit = monotonic(), self._division.limits.start_ms / 1000
        try:
            self._program.renew(limit)
            is_fresh = is_ready(self._program.exchange(self._division.hello(), limit))
        except (Failure, Starved, Cancelled):
            return False
        self._waiting = self._turns = 0
        self._program.slow_seconds = self._program.waited_seconds = 0.0
        self.launch_seconds, self.has_launched = monotonic() - began, True
        return is_fresh

    def _settle(self, program: Program) -> None:
        self.turn_seconds += program.slow_seconds
        self.waited_seconds += program.waited_seconds
        program.slow_seconds = program.waited_seconds = 0.0
        self.times.count_moves(self.move_seconds[sum(self.times.moves.values()) :])
        self.times.memory_mb = max(self.times.memory_mb, program.memory_mb)
        self._keep_log(*self._finished)

    def _start(self) -> None:
        began = monotonic()
        self._program = Program(self._job, self._stage, self._move_ms)
        self._finished = self._record, self._seat
        self._waiting = self._turns = 0
        hello = self._division.hello()
        try:
            answer = self._program.exchange(hello, self._division.limits.start_ms / 1000)
            if not is_ready(answer):
                from arena.protocol.explain import explain_ready

                raise Failure("malformed", *explain_ready(answer), answer)
        except Failure as failure:
            raise self._forfeit(failure, hello, starting=True) from None
        except Starved:
            self.was_starved = True
            raise
        self._program.slow_seconds = self._program.waited_seconds = 0.0
        self.times.start_ms = max(self.times.start_ms, 1000 * self._program.spent)
        self.launch_seconds, self.has_launched = monotonic() - began, True

    def _keep_log(self, record: Record, seat: int) -> None:
        log = self._program.take_log() if self._program else b""
        if log:
            record.logs[seat] = (record.logs.get(seat, "") + decoded(log))[-LOG_LIMIT:]

    def _forfeit(self, failure: Failure, sent: bytes, *, starting: bool = False) -> Forfeit:
        self._finished, program = (self._record, self._seat), self._program
        self._record.seconds[self._seat] = self.move_seconds[self._first_turn :]
        self.close()
        if program:
            program.require_sound_machine(self._record.logs.get(self._seat, ""))
        fault = Fault(
            move=len(self._record.moves),
            seat=self._seat,
            kind=failure.kind,
            message=failure.message,
            starting=starting,
            sent=decoded(sent[:_SENT_LIMIT]).rstrip(),
            received=decoded(failure.received[:_QUOTE_LIMIT]).rstrip(),
            log=self._record.logs.get(self._seat, "")[-_QUOTE_LIMIT:],
            hint=failure.hint,
        )
        return Forfeit(fault)


def _wrong_id(line: bytes, reply: Reply, turn: int) -> Failure:
    hint = "Answer each turn exactly once, with the id that it carries."
    return Failure("malformed", f"the reply has the id {reply.id}, and the turn has {turn}", hint, line)


def _bad_reply(line: bytes, reply: Reply | None, turn: int, legal: Sequence[Move]) -> Failure:
    if reply is None:
        from arena.protocol.explain import explain_reply

        return Failure("malformed", *explain_reply(line), line)
    if reply.id != turn:
        return _wrong_id(line, reply, turn)
    given = parts_of(reply.move)
    alike = [move for move in legal if parts_of(move)[: len(given)] == given]
    if alike:
        hint = f"Send a move exactly as legal has it, such as {quoted(alike[0])}."
    else:
        hint = "Choose one of the moves in legal."
    choices = listed(map(quoted, legal[:20]), "or")
    return Failure("illegal", f"it played {quoted(reply.move)}, and could play {choices}", hint, line)
