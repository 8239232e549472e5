"""A tournament with every default filled in and every bot found."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

import msgspec

from arena.errors import BadInput, located
from arena.games import catalogue, get_game
from arena.intake.lookup import every_submitted, find_bot
from arena.match.record import Division
from arena.protocol.wire import Limits
from arena.rating.sequential import DEFAULT_MARGIN
from arena.roster import taking
from arena.roster.bot import Bot
from arena.roster.names import BUILT_IN, NAME_LIMIT, checked_name, name_key
from arena.roster.source_store import SourceStore
from arena.settings import validate
from arena.store import roster, tournaments
from arena.store.home import Home
from arena.store.tournaments import Admits, DivisionPlan, Kind
from arena.text import counted, listed, one_line, quoted
from arena.tournament.file import (
    DEFAULT_TABLES_PER_BOT,
    EVERYONE,
    DivisionTable,
    Entry,
    TournamentFile,
    find_file,
    read_file,
)

DEFAULT_DEALS = 100
DEFAULT_MAX_FORFEITS = 5


@dataclass
class Plan:
    name: str
    bots: list[Bot]
    divisions: list[DivisionPlan]
    kind: Kind = "round-robin"
    seed: str | None = None
    """None stands for a secret one."""
    max_tables_per_bot: int = DEFAULT_TABLES_PER_BOT
    max_minutes: float | None = None
    admits: Admits = "listed"
    deadline: datetime | None = None
    built_in: dict[str, str] = field(default_factory=dict)
    """By entrant's name, the built-in bot that it is."""
    notes: list[str] = field(default_factory=list)

    def fills_a_table(self) -> bool:
        """Whether some division has enough bots, if none is disqualified."""
        return any(
            sum(bot.plays(terms.game, terms.seats) for bot in self.bots) >= terms.seats
            for terms, *_ in self.divisions
        )


def plan_file(
    home: Home,
    given: str,
    *,
    copy_to: SourceStore,
    name: str | None = None,
    changes: Mapping[str, object] = {},
) -> Plan:
    """The plan of a tournament file, given as a path or a bundled name, with some top-level keys changed."""
    path = find_file(given)
    settings = read_file(path).model_copy(update=changes)
    if "deals" in changes:
        _override_deals(settings)
    if name is not None:
        settings.name = checked_name(name)
    return make_plan(home, settings, copy_to=copy_to, folder=path.parent, shown_as=one_line(str(path)))


def _override_deals(settings: TournamentFile) -> None:
    """Deals that a flag gives count for every division, whatever the file says."""
    for table in settings.division:
        table.deals = None
    if settings.deals != "auto":
        settings.max_minutes = None
        for amount in (settings, *settings.division):
            amount.margin = amount.max_deals = None


def make_plan(
    home: Home, settings: TournamentFile, *, copy_to: SourceStore, folder: Path = Path(), shown_as: str = ""
) -> Plan:
    """Bots that are given by path or are built in get copied to `copy_to`. Nothing else is written.

    Without `shown_as`, the settings came from flags, and errors name no file.
    """
    if not settings.division:
        example = f'game = "{catalogue.BUILT_IN[0].name}"'
        raise BadInput(f"{shown_as}: it has no division. Add [[division]], and below it {example}.")
    plan = Plan(settings.name or "", [], [], seed=settings.seed, max_minutes=settings.max_minutes)
    plan.max_tables_per_bot, plan.deadline = settings.max_tables_per_bot, settings.deadline
    for number, table in enumerate(settings.division, 1):
        with located(shown_as and f"{shown_as}, division {number}"):
            plan.divisions.append(_division_plan(settings, table, plan.divisions))
    with located(shown_as):
        unused = [key for key in ("margin", "max_deals", "max_minutes") if getattr(settings, key) is not None]
        if unused and all(planned.margin is None for planned in plan.divisions):
            raise BadInput(f'"{unused[0]}" has no effect without deals = "auto". Set that, or remove it.')

    entries = [entry for entry in settings.bots or [] if entry.bot != EVERYONE]
    for number, entry in enumerate(settings.bots or [], 1):
        if entry.bot != EVERYONE:
            with located(shown_as and f"{shown_as}, bots {number}"):
                bot = find_bot(
                    home,
                    entry.bot,
                    copy_to=copy_to,
                    folder=folder,
                    deadline=settings.deadline,
                    name=entry.name,
                )
                plan.bots.append(_entrant(home, plan, entry, bot, folder, settings.deadline))
    with located(shown_as and f"{shown_as}, bots"):
        _tell_apart(plan, entries)
    if entries != settings.bots:
        plan.admits = "submitted"
        with located(shown_as and f"{shown_as}, deadline"):
            _add_submitted(home, plan, settings.deadline)
    return plan


def _division(table: DivisionTable, outer: Mapping[str, int]) -> tuple[Division, int]:
    """The division's terms and its `max_forfeits`, with `outer` for the limits that it does not set."""
    game = get_game(table.game)
    seats = game.min_seats if table.seats is None else table.seats
    limits = {**outer, **table.limits.model_dump(exclude_none=True)}
    max_forfeits = limits.pop("max_forfeits", DEFAULT_MAX_FORFEITS)
    rules = game.rules(seats, table.rules)
    terms = Division(table.name or game.name, game.name, seats, rules, Limits(**limits), game.revision)
    return terms, max_forfeits


def division_from_flags(
    game: str, seats: int, rules: Mapping[str, object], limits: Mapping[str, int | None]
) -> tuple[Division, int]:
    settings = {"game": game, "seats": seats, "rules": dict(rules), "limits": dict(limits)}
    return _division(validate(settings, DivisionTable, shown_as=""), {})


def _division_plan(
    settings: TournamentFile, table: DivisionTable, earlier: list[DivisionPlan]
) -> DivisionPlan:
    terms, max_forfeits = _division(table, settings.limits.model_dump(exclude_none=True))
    if name_key(terms.name) in ("overall", *(name_key(planned.terms.name) for planned in earlier)):
        raise BadInput(f'another board is named {quoted(terms.name)}. Give this division its own name = "…".')
    deals = table.deals or settings.deals or DEFAULT_DEALS
    if isinstance(deals, int):
        if table.margin or table.max_deals:
            raise BadInput('"margin" and "max_deals" have no effect without deals = "auto". Set that.')
        return DivisionPlan(terms, deals, max_forfeits)
    from arena.rating.settle import DEFAULT_MAX_DEALS

    most = table.max_deals or settings.max_deals or DEFAULT_MAX_DEALS
    return DivisionPlan(terms, most, max_forfeits, table.margin or settings.margin or DEFAULT_MARGIN)


def _add_submitted(home: Home, plan: Plan, deadline: datetime | None) -> None:
    """Enter every submitted bot whose name no entrant has yet."""
    taken = {name_key(bot.name) for bot in plan.bots}
    bots, late = every_submitted(home, deadline)
    plan.bots += [bot for bot in bots if name_key(bot.name) not in taken]
    if late := [name for name in late if name_key(name) not in taken]:
        plan.notes.append(f"Left out, with no version by the deadline: {listed(late)}.")
        if len(plan.bots) < 2 or not bots:
            raise BadInput(
                f"{counted(len(late), 'bot')} came after it, which leaves too few. What counts is when "
                "`arena submit` ran. Submit them with --submitted-at, or move the deadline."
            )


def _entrant(home: Home, plan: Plan, entry: Entry, bot: Bot, folder: Path, deadline: datetime | None) -> Bot:
    key = name_key(entry.bot)
    if key in BUILT_IN:
        plan.built_in[bot.name] = key
        # A tournament keeps the built-in versions that it began with, so that an upgrade replays nothing.
        stored = tournaments.find(home, plan.name)
        earlier = tournaments.entrants(home, stored).values() if stored else ()
        if source_hash := next((each.source_hash for each in earlier if each.built_in == key), None):
            bot = taking.stored_bot(bot.name, bot.author, source_hash, (), home.sources)
    elif roster.find(home, entry.bot) and (folder / entry.bot).exists():
        plan.notes.append(f"{entry.bot} is both a path and a submitted name; the path plays.")
    elif deadline and os.path.exists(folder / entry.bot):
        plan.notes.append(f"{entry.bot} is a path, so it plays as it is now, whatever the deadline.")
    return replace(bot, args=bot.args + entry.args)


def _tell_apart(plan: Plan, entries: list[Entry]) -> None:
    """Versions of one submitted bot get their version in their name. Any other clash is an error."""
    clashing = Counter(name_key(bot.name) for bot in plan.bots)
    for index, entry in enumerate(entries):
        bot = plan.bots[index]
        if clashing[name_key(bot.name)] > 1 and "@" in entry.bot and not entry.name:
            plan.bots[index] = replace(bot, name=f"{bot.name[: NAME_LIMIT - 8]}.{bot.version[:7]}")
    for key, count in Counter(name_key(bot.name) for bot in plan.bots).items():
        if count > 1:
            raise BadInput(
                f"{count} entrants are named {quoted(key)}. Name each in its bot.toml, "
                'or in a tournament file as { name = "…", bot = "…" }.'
            )


def name_for(plan: Plan, prefix: str = "", *, details: object = None) -> str:
    """A name that is the same for the same bots and terms, so that the same command goes on where it was."""
    names = sorted(name_key(bot.name) for bot in plan.bots)
    terms = [(planned.terms, planned.max_forfeits) for planned in plan.divisions]
    digest = sha256(msgspec.json.encode([names, terms, plan.seed, details])).hexdigest()
    stem = prefix + "-vs-".join(names) if len(names) < 4 else f"{prefix}{len(names)}-bots"
    return f"{stem[: NAME_LIMIT - 7]}-{digest[:6]}"


def plan_flags(home: Home, settings: Mapping[str, object], *, copy_to: SourceStore) -> Plan:
    """The plan for settings that come from flags or arguments, with the keys of a tournament file."""
    parsed = validate(settings, TournamentFile, shown_as="")
    if parsed.name is None:
        # The name decides which built-in versions play, and the bots' names decide the name.
        parsed.name = name_for(make_plan(home, parsed, copy_to=copy_to))
    return make_plan(home, parsed, copy_to=copy_to)
