"""A tournament with every default filled in and every bot found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from arena.base.errors import BadInput, located
from arena.base.settings import validate
from arena.base.text import one_line, quoted
from arena.bots.bot import Bot
from arena.bots.names import NAME_LIMIT, name_key
from arena.bots.source_store import SourceStore
from arena.formats import format_of
from arena.games import catalogue, get_game
from arena.match.record import Division
from arena.protocol.wire import Limits
from arena.rating.sequential import DEFAULT_MARGIN
from arena.store import tournaments
from arena.store.home import Home
from arena.store.tournaments import Admits, DivisionPlan, Kind
from arena.tournament.entrants import find_entrants
from arena.tournament.file import (
    DEFAULT_TABLES_PER_BOT,
    DivisionTable,
    TournamentFile,
    find_file,
    is_bundled,
    read_file,
    read_name,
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
    since: datetime | None = None
    title: str = ""
    method: Literal["batch", "elo"] = "batch"
    public: bool | None = None
    is_private_by_flag: bool = False
    freeze: datetime | None = None
    opponents: list[str] = field(default_factory=list)
    """The names of those among the bots that a gauntlet is played against."""
    seeded: list[str | None] = field(default_factory=list)
    """The names of those that the first run fixes, the best first. None is one that has been forgotten."""
    chosen_by: str = ""
    """A digest of the keys that chose them."""
    judged_by: str = ""
    is_from_file: bool = False
    source_id: int | None = None

    def shortage(self, terms: Division) -> str:
        """Why a division fills no table, even if nobody is disqualified. It is "" if it does."""
        names = [bot.name for bot in self.bots if bot.plays(terms.game, terms.seats)]
        # A bracket goes on around those who have been forgotten.
        forgotten = self.seeded.count(None) if self.kind == "knockout" else 0
        opponents = sum(name in self.opponents for name in names)
        return format_of(self.kind).shortage(terms.seats, len(names) + forgotten, opponents)

    def fills_a_table(self) -> bool:
        return not all(self.shortage(division.terms) for division in self.divisions)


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
        settings.name = name
    stored = tournaments.find(home, read_name(settings.name or "")[0]) if is_bundled(path) else None
    if stored and not stored.seed_is_chosen:
        # Release 1.0.0's demo had a secret seed, and a home that holds it keeps those cards.
        settings.seed = None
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
    name, title = ("", None) if settings.name is None else read_name(settings.name)
    plan = Plan(
        name,
        [],
        [],
        settings.format or ("gauntlet" if settings.against else "round-robin"),
        # The same seed would give the cards again that were played there.
        f"{settings.seed}/from/{name_key(settings.from_)}"
        if settings.seed and settings.from_
        else settings.seed,
        settings.max_tables_per_bot,
        settings.max_minutes,
        deadline=settings.deadline,
        since=settings.since,
        title=settings.title or title or "",
        method=settings.method,
        public=settings.public,
        freeze=settings.freeze,
        is_from_file=bool(shown_as),
    )
    for number, table in enumerate(settings.division, 1):
        with located(shown_as and f"{shown_as}, division {number}"):
            plan.divisions.append(_division_plan(settings, table, plan.divisions))
    with located(shown_as):
        unused = [key for key in ("margin", "max_deals", "max_minutes") if getattr(settings, key) is not None]
        if unused and all(planned.margin is None for planned in plan.divisions):
            raise BadInput(f'"{unused[0]}" has no effect without deals = "auto". Set that, or remove it.')
        if settings.against and plan.kind != "gauntlet":
            raise BadInput(
                f'"against" makes it a gauntlet, and "format" is "{plan.kind}". Remove one of them.'
            )
        if plan.kind == "gauntlet" and not settings.against:
            raise BadInput('a gauntlet needs opponents. Name them as against = ["greedy"].')
        format_of(plan.kind).check(plan.divisions)
    find_entrants(home, settings, plan, copy_to=copy_to, folder=folder, shown_as=shown_as)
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
        plan = make_plan(home, parsed, copy_to=copy_to)
        form = [plan.kind, sorted(map(name_key, plan.opponents)), plan.chosen_by]
        parsed.name = name_for(plan, details=form if plan.opponents or plan.chosen_by else None)
    return make_plan(home, parsed, copy_to=copy_to)
