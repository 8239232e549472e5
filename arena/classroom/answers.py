"""Putting the same positions to every bot, and keeping its answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from multiprocessing.pool import ThreadPool
from time import monotonic

import msgspec

from arena.base.text import counted
from arena.bots.bot import Bot
from arena.build.builder import Builder
from arena.build.workspace import NotRunnable
from arena.games import Move
from arena.games.keys import derive, stand_in_move
from arena.games.stepping import SteppedMatch
from arena.match.leg import seated
from arena.match.player import BotPlayer
from arena.match.record import Division, Record
from arena.match.referee import Player, play_match
from arena.model.match import Match
from arena.model.parts import Entrant
from arena.model.tournament import Tournament
from arena.process.capacity import core_count, how_many_fit
from arena.process.clock import Starved
from arena.process.program import Stage
from arena.referees.moves import Unlisted
from arena.store import answers as stored_answers
from arena.store import matches
from arena.store.home import Home
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder

Answers = dict[str, Move]
"""A bot's move in each position that it answered, by the position's name."""

_POSITIONS = 300
_SECONDS = 30
"""A slow bot answers only the positions that it reaches in this time."""
_MOST_MATCHES = 300
_MOST_FORFEITS = 3
_REPLAYED = 40
"""How many of a bot's own matches in each division are put to a known bot."""


def answers_of(home: Home, tournament: Tournament, bots: Sequence[Bot], listener: Listener) -> list[Answers]:
    """Return each bot's answers. Only bots that have not answered before are run."""
    divisions = [division.terms for division in tournament.current_divisions]
    keys = [_key([bot.source_hash, bot.args, divisions]) for bot in bots]
    known = stored_answers.of_tournament(home, tournament)
    waiting = {key: bot for key, bot in zip(keys, bots, strict=True) if key not in known}
    if waiting:
        builder = open_builder(home, RunOptions(), listener, strangers=True)
        memory_mb = max(division.limits.memory_mb for division in divisions)
        with ThreadPool(min(core_count(), how_many_fit(2 * memory_mb))) as threads:
            asked = threads.imap(lambda bot: _ask(builder, bot, divisions, tournament.seed), waiting.values())
            for done, (key, answers) in enumerate(zip(waiting, asked, strict=True), 1):
                listener.progress(done, len(waiting), f"comparing the play of {counted(len(waiting), 'bot')}")
                if answers is not None:
                    stored_answers.keep(home, tournament, key, answers)
                known[key] = answers or {}
    return [known[key] for key in keys]


def _key(facts: list[object]) -> str:
    """Return the key under which answers that depend on these facts are stored."""
    return sha256(msgspec.json.encode(facts)).hexdigest()


class _Enough(Exception):
    """The bot is asked no further in this division."""


class _Script:
    """Makes the same moves whoever is asked, so that every bot meets the same positions."""

    def __init__(self, deal: bytes) -> None:
        self._deal = deal

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        pass

    def choose(self, match: SteppedMatch) -> Move:
        if not match.legal:
            raise _Enough
        return stand_in_move(self._deal, len(match.moves), match.legal)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        pass


class _Examiner:
    """Sits in a bot's seat. It notes what the bot would play, and then follows the script."""

    def __init__(self, bot: BotPlayer, positions: int, seconds: float) -> None:
        self.answers: Answers = {}
        self._bot = bot
        self._positions = positions
        self._ends_at = monotonic() + seconds

    def follow(self, script: _Script, name: str) -> None:
        self._script, self._name = script, name

    def begin(self, match: SteppedMatch, seat: int, record: Record) -> None:
        self._bot.begin(match, seat, record)

    def finish(self, match: SteppedMatch, places: Sequence[int]) -> None:
        self._bot.finish(match, places)

    def choose(self, match: SteppedMatch) -> Move:
        if len(self.answers) >= self._positions or monotonic() > self._ends_at or not match.legal:
            raise _Enough
        answer = self._bot.choose(match)
        if len(match.legal) > 1:
            self.answers[f"{self._name}/{len(match.moves)}"] = answer
        return self._script.choose(match)


def _ask(builder: Builder, bot: Bot, divisions: Sequence[Division], seed: bytes) -> Answers | None:
    """Return the bot's answers, or None if this machine cannot run it now."""
    answers: Answers = {}
    with suppress(NotRunnable, Starved):
        for index, division in enumerate(divisions):
            if not bot.plays(division.game, division.seats):
                continue
            job = builder.job(division.wrapped(bot), division.limits.memory_mb)
            forfeits = 0
            with (
                Stage(builder.sandbox) as stage,
                seated([job], division, stage) as (player,),
                suppress(_Enough),
            ):
                examiner = _Examiner(player, _POSITIONS // len(divisions), _SECONDS / len(divisions))
                for number in range(_MOST_MATCHES):
                    deal = derive(seed, f"copies/{division.name}/{number}")
                    script = _Script(deal)
                    examiner.follow(script, f"{index}/{number}")
                    players: list[Player] = [script] * division.seats
                    players[number % division.seats] = examiner
                    record = play_match(division.load_game(), division, deal, players)
                    forfeits += len(record.faults)
                    if forfeits >= _MOST_FORFEITS:
                        break
            answers |= examiner.answers
        return answers
    return None


class _Differs(Exception):
    """A bot has made another move than the stored match has."""


class _Recorded(_Script):
    """Makes the moves of a stored match."""

    def __init__(self, moves: list[Move]) -> None:
        self._moves = moves

    def choose(self, match: SteppedMatch) -> Move:
        made = len(match.moves)
        if made >= len(self._moves) or match.moves != self._moves[:made]:
            raise _Differs
        return self._moves[made]


def plays_the_same(home: Home, tournament: Tournament, entrant: Entrant, known: Bot) -> bool:
    """Return whether a bot of the arena's own makes every move of the entrant's first matches."""
    key = _key([entrant.id, entrant.version, known.version, tournament.played])
    stored = stored_answers.find(home, tournament, key)
    if stored is not None:
        return bool(stored)
    builder = open_builder(home, RunOptions(), Listener(), strangers=False)
    is_same = True
    try:
        for division in tournament.current_divisions:
            one_division = replace(tournament, divisions=[division])
            own = matches.of_tournament(home, one_division, entrants=[entrant.id])
            sound = [match for match in islice(own, _REPLAYED) if not match.record.faults]
            _replay(builder, known, division.terms, entrant, sound)
    except (_Differs, Unlisted):
        is_same = False
    except (NotRunnable, Starved):
        return False
    stored_answers.keep(home, tournament, key, {"same": known.name} if is_same else {})
    return is_same


def _replay(
    builder: Builder, bot: Bot, division: Division, entrant: Entrant, played: Sequence[Match]
) -> None:
    """Put a bot in the entrant's seat of these matches. Raises _Differs at its first move that is another."""
    with (
        Stage(builder.sandbox) as stage,
        seated([builder.job(division.wrapped(bot), division.limits.memory_mb)], division, stage) as (player,),
    ):
        for match in played:
            script = _Recorded(match.record.moves)
            players: list[Player] = [player if other == entrant else script for other in match.entrants]
            record = play_match(division.load_game(), division, match.deal, players)
            if record.moves != match.record.moves:
                raise _Differs
