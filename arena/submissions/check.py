"""Building a bot and playing it in short matches, to find its faults before a tournament does."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from time import monotonic

from msgspec import Struct, field

from arena.base.errors import ArenaError, BadInput, MissingToolchain
from arena.base.text import listed, one_line, quoted
from arena.bots.bot import Bot, is_among, numbered
from arena.bots.project import Project, is_source
from arena.build.builder import Builder
from arena.build.taking import built_in
from arena.build.workspace import NotRunnable, UnclearProgram
from arena.games import Game, Move, game_names
from arena.games.catalogue import working_games
from arena.games.game import check_seats, share_rules
from arena.games.keys import derive, key_from_seed
from arena.games.stepping import SteppedMatch
from arena.match.leg import job_in, seated
from arena.match.player import BotPlayer
from arena.match.record import Division, Fault, loaded_games
from arena.match.referee import Player, RandomPlayer, play_match
from arena.match.times import Times
from arena.model.tournament import CHECK
from arena.process.program import Stage
from arena.protocol.wire import Limits
from arena.referees.finding import find_game, find_games, sparring_partners
from arena.store import tournaments
from arena.store.exhibitions import ExhibitionMatch, store_exhibition
from arena.store.home import Home

_LARGE_TABLE = 6
_MATCHES = 6
# A slow bot plays fewer matches.
_SECONDS = 1.0
TRIAL_SECONDS = 10
"""A legal bot can take many minutes over one match. After this long at a table, the match is abandoned."""

# What each kit's toolchain says when one of the kit's other files is missing.
_LACKS_A_PART = re.compile(
    r"No module named '(turn|strategy)'"
    r"|Cannot find module '\./(strategy|log)\.js'"
    r"|(json|turn)\.hpp'?:? (No such file|file not found)"
    r"|symbol: +class Turn\b"
    r"|undefined: Turn\b"
    r"|file not found for module `strategy`|`crate::turn`"
    r"|name 'Turn' could not be found"
)
_WHOLE_KIT = "Send the kit's whole folder, as a zip archive if you upload it."

DivisionsFor = Callable[[Home, Bot], Sequence[Division]]
"""Returns the divisions to try a bot in. They depend on the table sizes that the bot plays."""


class Trial(Struct):
    """The matches at one kind of table."""

    division: Division
    matches: int
    start_ms: float
    mean_ms: float
    slowest_ms: float
    fault: Fault | None = None
    match_id: int | None = None
    """The id of the last match. If there is a fault, it happened in that match."""
    is_cut_short: bool = False
    times: Times = field(default_factory=Times)


class Findings(Struct):
    name: str
    version: str
    build_output: str = ""
    problem: str = ""
    """Why the bot could not be built, started or checked."""
    trials: list[Trial] = field(default_factory=list)
    stored_as: str = ""
    recognised: str = ""
    cause: str = ""
    """Why it failed, where its files show that."""
    is_unclear: bool = False
    """Whether it failed because its files do not say which program plays."""

    @property
    def passed(self) -> bool:
        return not self.problem and self.first_fault is None

    @property
    def first_fault(self) -> Fault | None:
        return next((trial.fault for trial in self.trials if trial.fault), None)

    @property
    def summary(self) -> str:
        """The first thing that is wrong, on one line."""
        fault = self.first_fault
        if fault is None:
            return one_line(self.problem)
        summary = f"{fault.kind}: {fault.message}"
        last_line = fault.log.strip().rpartition("\n")[2]
        if fault.kind == "crash" and last_line:
            summary += f" ({last_line[:200]})"
        elif self.cause:
            summary += f". {self.cause}"
        return one_line(summary)


def trial_divisions(
    games: Sequence[str] = (),
    *,
    seats: int | None = None,
    rules: Mapping[str, object] = {},
    limits: Mapping[str, int] = {},
    only_defaults: bool = False,
) -> DivisionsFor:
    """Return a function that gives the divisions to try a bot in.

    Each game is tried at a small table, at a large table and with house rules, unless seats or rules are
    given, or `only_defaults` is set.
    """

    is_plain = bool(seats or rules or only_defaults)

    def divisions_in(chosen: Sequence[Game], sizes: Sequence[int] | None) -> list[Division]:
        shared = share_rules(chosen, rules)
        # Wrong seats or rules are refused even where they would give no table.
        for game in chosen:
            game.rules(game.sizes[0] if seats is None else seats, shared[game.name])
        allowed = sizes if seats is None else [seats]
        divisions = []
        for game in chosen:
            for name, size, own_rules in _tables(game, allowed, shared[game.name], is_plain=is_plain):
                divisions.append(Division.of(game, size, own_rules, limits, name))
        return divisions

    named = find_games(games)
    if named:
        divisions_in(named, None)
    return lambda home, bot: divisions_in(named or _usual_games(home, bot), bot.recipe.seats)


def _usual_games(home: Home, bot: Bot) -> list[Game]:
    """Return the games of the home's tournaments that it plays, or else its own, or else the usual ones."""
    latest_first = tournaments.every(home)[::-1]
    played = tournaments.games_of(home, (stored for stored in latest_first if stored.is_rated))
    fitting = loaded_games([terms for terms in played if is_among(terms.game, bot.recipe.games)])
    if fitting:
        order = game_names()
        return sorted(fitting, key=lambda game: order.index(game.name) if game.name in order else len(order))
    if bot.recipe.games is None:
        return working_games()
    tried = tournaments.games_of(home, latest_first)
    return [game for name in bot.recipe.games for game in _declared_game(name, tried)]


def _declared_game(name: str, tried: Sequence[Division]) -> list[Game]:
    """Return the installed game or the folder of this name, or else one that the home has tried, or none."""
    try:
        return [find_game(name)]
    except ArenaError:
        return loaded_games([terms for terms in tried if terms.game == name])


def _tables(
    game: Game, sizes: Sequence[int] | None, rules: Mapping[str, object], *, is_plain: bool
) -> Iterator[tuple[str, int, Mapping[str, object]]]:
    """Yield the name, seats and rules of each table to try. Only the seats in `sizes` are tried."""
    possible = [size for size in game.sizes if is_among(size, sizes)]
    if not possible:
        return
    small = possible[0]
    yield f"{game.name}-{small}", small, rules
    if is_plain:
        return
    if game.check_rules:
        middle = min(possible, key=lambda size: abs(size - check_seats(game)))
        yield f"{game.name}-{middle}-house", middle, game.check_rules
    large = min(possible, key=lambda size: abs(size - _LARGE_TABLE))
    if large != small:
        yield f"{game.name}-{large}", large, {}


def check_build(home: Home, builder: Builder, bot: Bot, limits: Limits) -> Findings:
    """Build a bot without playing it, and return the findings."""
    findings = Findings(bot.name, bot.version)
    try:
        built = builder.build(bot)
        findings.build_output, findings.recognised = built.output, built.recognised
        builder.job(bot, limits.memory_mb)
    except NotRunnable as error:
        if error.lacks_toolchain:
            raise MissingToolchain(
                f"{bot.name} cannot be checked on this machine: {error}. Install it.", lack=error.problem
            ) from None
        findings.problem = f"{error.kind}: {error}"
        findings.recognised = findings.recognised or f"Recognised {bot.recipe.title}."
        findings.build_output = error.output or findings.build_output
        findings.cause = _beginners_mistake(home.sources.files(bot.source_hash), error.output)
        findings.is_unclear = isinstance(error, UnclearProgram)
    return findings


def check_bot(
    home: Home,
    builder: Builder,
    bot: Bot,
    divisions_for: DivisionsFor,
    *,
    seed: str = "check",
    keep: bool = True,
) -> Findings:
    """Check a bot in the divisions whose game it plays, and return the findings.

    Without `keep`, the matches are stored only if the check fails.
    """
    offered = divisions_for(home, bot)
    divisions = [division for division in offered if bot.plays(division.game, division.seats)]
    if not divisions:
        for name in bot.recipe.games or ():
            _require_game(bot, name, offered)
        raise BadInput(_why_no_table(bot, offered))
    for division in divisions:
        division.keep_in(home.path)
    # Games with different wrappers each build the bot in their own way.
    for wrapped in dict.fromkeys(division.wrapped(bot) for division in divisions):
        findings = check_build(home, builder, wrapped, divisions[0].limits)
        if not findings.passed:
            return findings

    played: list[ExhibitionMatch] = []
    failed_games = set()
    for division in divisions:
        # One fault per game is enough to explain. A fault at the start is enough for all games.
        if division.game in failed_games:
            continue
        opponent = _opponent(home, builder, division) or bot
        bots = numbered([bot, *[opponent] * (division.seats - 1)])
        trial = _try(builder, bots, division, key_from_seed(seed), played)
        findings.trials.append(trial)
        if trial.fault:
            failed_games.add(division.game)
            if trial.fault.starting:
                break

    if findings.first_fault:
        files = home.sources.files(bot.source_hash)
        findings.cause = _beginners_mistake(files, findings.build_output, findings.first_fault)
    if played and (keep or not findings.passed):
        findings.stored_as, ids = store_exhibition(home, CHECK + bot.name, played, builder.sandbox.kind)
        matches_so_far = 0
        for trial in findings.trials:
            matches_so_far += trial.matches
            if trial.matches:
                trial.match_id = ids[matches_so_far - 1]
    return findings


def _require_game(bot: Bot, name: str, offered: Sequence[Division]) -> None:
    """Raise an error that names the game, if the bot has no table because its game does not load."""
    try:
        find_game(name)
    except BadInput as error:
        if not offered:
            hint = f"If {name} is a folder, name it with --game."
            raise BadInput(f"{bot.name} plays {name}: {error} {hint}") from None


def _opponent(home: Home, builder: Builder, division: Division) -> Bot | None:
    """Return `random`, or a program's first sparring partner, or None if it has none that builds."""
    program = division.load_program()
    if program is None:
        return built_in("random", home.sources)
    # What is wrong with a partner is for the game's own check to tell, and not for this bot's author.
    with suppress(BadInput, MissingToolchain):
        for partner in sparring_partners(program, home.sources):
            if partner.plays(division.game, division.seats):
                job_in(builder, partner, division)
                return partner
    return None


class _TimeIsUp(Exception):
    pass


class _Hurried:
    """A player that abandons its match once it has been at the table for too long."""

    def __init__(self, player: BotPlayer) -> None:
        self.begin, self.finish = player.begin, player.finish
        self._player = player
        self._deadline: float | None = None

    def choose(self, match: SteppedMatch) -> Move:
        if self._deadline and monotonic() > self._deadline:
            raise _TimeIsUp
        move = self._player.choose(match)
        self._deadline = self._deadline or monotonic() + TRIAL_SECONDS
        return move


def _try(
    builder: Builder, bots: Sequence[Bot], division: Division, seed: bytes, played: list[ExhibitionMatch]
) -> Trial:
    """Try the first of `bots` against the others, and add the matches to `played`."""
    # As an opponent, `random` needs no process.
    programs = [bots[0], *(bot for bot in bots[1:] if bot.built_in != "random")]
    jobs = [job_in(builder, bot, division) for bot in programs]
    fault, matches, is_cut_short = None, 0, False
    with Stage(builder.sandbox) as stage, seated(jobs, division, stage) as running:
        checked = running[0]
        players: list[Player] = [_Hurried(player) for player in running]
        players += [RandomPlayer() for _ in bots[len(running) :]]
        for number in _match_numbers():
            deal = derive(seed, f"check/{division.name}/{number}")
            order = [(seat - number) % division.seats for seat in range(division.seats)]
            try:
                record = play_match(division.load_game(), division, deal, [players[index] for index in order])
            except _TimeIsUp:
                is_cut_short = True
                break
            by_seat = [bots[index] for index in order]
            played.append(ExhibitionMatch(division, deal, by_seat, record))
            matches += 1
            # A sparring partner's fault is not this bot's.
            own = [found for found in record.faults if by_seat[found.seat].version == bots[0].version]
            if own:
                fault = own[0]
                break
    times = [1000 * seconds for seconds in checked.move_seconds or [0.0]]
    return Trial(
        division=division,
        matches=matches,
        start_ms=checked.times.start_ms,
        mean_ms=sum(times) / len(times),
        slowest_ms=max(times),
        fault=fault,
        is_cut_short=is_cut_short,
        times=checked.times,
    )


def _match_numbers() -> Iterator[int]:
    """Yield the number of each match to play.

    The first, which starts the bot, does not count against time.
    """
    yield 0
    deadline = monotonic() + _SECONDS
    for number in range(1, _MATCHES):
        if monotonic() >= deadline:
            return
        yield number


def _beginners_mistake(files: Mapping[str, Path], build_output: str, fault: Fault | None = None) -> str:
    """Return what a failed bot's files and its failure together show to be wrong, or ""."""
    code = [name for name in files if is_source(name)]
    if len(code) != 1:
        return ""
    (name,) = code
    text = Project(files).text(name)
    if not text.strip():
        return f"{quoted(name)} is empty. Save it in your editor, and send it again."
    if _LACKS_A_PART.search(fault.log if fault else build_output):
        return f"{quoted(name)} is only one part of a starter kit. {_WHOLE_KIT}"
    has_only_ended = fault and fault.starting and fault.message == "it exited with code 0"
    if has_only_ended and "ready" not in text.casefold():
        is_a_strategy = PurePosixPath(name).stem.lower() == "strategy"
        advice = _WHOLE_KIT if is_a_strategy else 'It must reply {"ready": true}.'
        return f"{quoted(name)} never answers the arena's hello. {advice}"
    return ""


def _why_no_table(bot: Bot, divisions: Sequence[Division]) -> str:
    """Return why a bot plays in none of these divisions."""
    says = []
    for key, values in (("games", bot.recipe.games), ("seats", bot.recipe.seats)):
        if values is not None:
            says.append(f"{key} = [{', '.join(map(quoted, values))}]")
    tables = dict.fromkeys(f"{division.game} at {division.seats} seats" for division in divisions)
    here = f", and here it would play {listed(tables)}" if tables else ""
    return (
        f"{bot.name} plays none of these games. Its bot.toml says {listed(says)}{here}. Change or remove "
        "that."
    )
