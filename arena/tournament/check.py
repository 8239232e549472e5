"""Building a bot and playing it in short matches, to find its faults before a tournament does."""

from collections.abc import Iterator, Mapping, Sequence
from time import monotonic

from msgspec import Struct, field

from arena.errors import BadInput, SetupError
from arena.games import get_game
from arena.games.catalogue import working_games
from arena.games.game import check_seats, share_rules
from arena.games.keys import derive, key_from_seed
from arena.match.leg import seated
from arena.match.record import Division, Fault
from arena.match.referee import play_match
from arena.process.clock import Starved
from arena.process.program import Stage
from arena.protocol.wire import Limits
from arena.roster.bot import Bot
from arena.roster.commands import MissingProgram
from arena.roster.sources import built_in
from arena.roster.workshop import BuildFailed, Workshop
from arena.store.home import Home
from arena.tournament.entrants import numbered
from arena.tournament.exhibition import OVERLOADED, Shown, ready_job, store_exhibition

_MATCHES = 6
# A slow bot plays fewer matches, and at least one.
_SECONDS = 1.0


class Trial(Struct):
    """The matches at one kind of table."""

    division: Division
    matches: int
    start_ms: float
    mean_ms: float
    slowest_ms: float
    fault: Fault | None = None
    match_id: int | None = None
    """Of the last match, which is the one with the fault."""


class Findings(Struct):
    name: str
    version: str
    build_output: str = ""
    problem: str = ""
    """Why it could not be built, started or checked."""
    trials: list[Trial] = field(default_factory=list)
    stored_as: str = ""

    @property
    def passed(self) -> bool:
        return not self.problem and not any(trial.fault for trial in self.trials)


def trial_divisions(
    games: Sequence[str] = (),
    *,
    seats: int | None = None,
    rules: Mapping[str, object] = {},
    limits: Limits | None = None,
) -> list[Division]:
    """Each game at a small and a large table and with house rules, unless seats or rules are given."""
    divisions = []
    for game_name, own in share_rules([*map(get_game, games)] or working_games(), rules).items():
        game = get_game(game_name)
        house = dict(game.check_rules)
        tables = [("", seats or game.min_seats, own)]
        if seats is None and not rules:
            tables += [("-house", check_seats(game), house)] if house else []
            tables += [("", min(6, game.max_seats), {})] if min(6, game.max_seats) > game.min_seats else []
        for suffix, size, given in tables:
            name, settled = f"{game.name}-{size}{suffix}", game.rules(size, given)
            divisions.append(Division(name, game.name, size, settled, limits or Limits(), game.revision))
    return divisions


def check_bot(
    home: Home,
    workshop: Workshop,
    bot: Bot,
    divisions: Sequence[Division],
    *,
    seed: str = "check",
    keep: bool = True,
) -> Findings:
    """Check a bot in the divisions whose game it plays. Without `keep`, only a failure is stored."""
    findings = Findings(bot.name, bot.version)
    divisions = [division for division in divisions if bot.plays(division.game)]
    if not divisions:
        for name in bot.recipe.games or ():
            get_game(name)  # One that does not load is the cause, and is named.
        raise BadInput(f"{bot.name} plays none of these games. Check `games` in its bot.toml.")
    try:
        findings.build_output = workshop.build(bot)
        workshop.job(bot, divisions[0].limits.memory_mb)
    except BuildFailed as error:
        findings.problem, findings.build_output = f"build: {error}", error.output
    except MissingProgram as error:
        findings.problem = f"crash: {error}"
    if findings.problem:
        return findings

    shown: list[Shown] = []
    lasts = []
    for division in divisions:
        # One fault a game is enough to explain, and one that stops it starting is enough for all.
        faulty = [trial for trial in findings.trials if trial.fault]
        if not any(t.division.game == division.game or (t.fault and t.fault.starting) for t in faulty):
            try:
                findings.trials.append(_try(workshop, bot, division, key_from_seed(seed), shown))
            except Starved:
                raise SetupError(OVERLOADED) from None
            lasts.append(len(shown) - 1)
    if keep or not findings.passed:
        findings.stored_as, ids = store_exhibition(home, f"check-{bot.name}", shown, workshop.sandbox.kind)
        for trial, last in zip(findings.trials, lasts, strict=True):
            trial.match_id = ids[last]
    return findings


def _try(workshop: Workshop, bot: Bot, division: Division, seed: bytes, shown: list[Shown]) -> Trial:
    bots = numbered([bot, *[built_in("random", workshop.shelf)] * (division.seats - 1)])
    jobs = [ready_job(workshop, each, division) for each in bots]
    fault, matches = None, 0
    with Stage(workshop.sandbox) as stage, seated(jobs, division, stage, timed=True) as players:
        for number in _match_numbers():
            deal = derive(seed, f"check/{division.name}/{number}")
            order = [(seat - number) % division.seats for seat in range(division.seats)]
            record = play_match(division.load_game(), division, deal, [players[each] for each in order])
            shown.append(Shown(division, deal, [bots[each] for each in order], record))
            matches += 1
            if fault := next((each for each in record.faults if order[each.seat] == 0), None):
                break
            if record.faults:
                raise BadInput(
                    f"even random cannot play under these limits: {record.faults[0].message}. Raise them."
                )
    times = [1000 * seconds for seconds in players[0].move_seconds or [0.0]]
    return Trial(
        division, matches, 1000 * players[0].start_seconds, sum(times) / len(times), max(times), fault
    )


def _match_numbers() -> Iterator[int]:
    yield 0
    deadline = monotonic() + _SECONDS
    yield from (number for number in range(1, _MATCHES) if monotonic() < deadline)
