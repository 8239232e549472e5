"""Making a plan from a tournament file or from flags."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path

from arena.base.errors import BadInput, located
from arena.base.settings import validate
from arena.base.text import one_line, quoted
from arena.base.timestamps import local_zone, placed_in
from arena.bots.names import name_key, without_number
from arena.bots.source_store import SourceStore
from arena.games import catalogue
from arena.match.record import Division
from arena.model.parts import DivisionPlan
from arena.model.tournament import Window
from arena.rating.sequential import DEFAULT_MARGIN
from arena.referees.finding import find_game
from arena.store import zones
from arena.store.home import Home
from arena.submissions.lookup import Choose, latest_within
from arena.tournament.file import (
    DivisionTable,
    TournamentFile,
    find_file,
    read_file,
    read_keys,
    read_name,
)
from arena.tournament.lineup import Origin, choose_lineup
from arena.tournament.plan import Audience, Lineup, Plan, name_for

DEFAULT_DEALS = 100
DEFAULT_MAX_FORFEITS = 5

Versions = Callable[[Plan, TournamentFile, str], Choose]
"""A function that says which version of each submitted bot plays. It is all that a run knows of a class.

It gets the plan without its bots, the settings, and the file's name for messages.
"""


def by_time(plan: Plan, settings: TournamentFile, shown_as: str) -> Choose:
    return partial(latest_within, plan.window)


def plan_file(
    home: Home,
    given: str,
    *,
    copy_to: SourceStore,
    name: str | None = None,
    changes: Mapping[str, object] = {},
    versions: Versions = by_time,
) -> Plan:
    """Return the plan of a tournament file (a path or a bundled name). `changes` replaces top-level keys."""
    path = find_file(given)
    settings = read_file(path).model_copy(update=changes)
    if "deals" in changes:
        _override_deals(settings)
    if name is not None:
        settings.name = name
    return make_plan(home, settings, Origin(path.parent, one_line(str(path)), copy_to), versions)


def _override_deals(settings: TournamentFile) -> None:
    """Apply the number of deals from a flag to every division, whatever the file says."""
    for table in settings.division:
        table.deals = None
    if settings.deals != "auto":
        settings.max_minutes = None
        for amount in (settings, *settings.division):
            amount.margin = None
            if not settings.marks:
                amount.max_deals = None


def make_plan(home: Home, settings: TournamentFile, origin: Origin, versions: Versions = by_time) -> Plan:
    """Return the plan for these settings. Built-in bots and bots given by path are copied."""
    plan = plan_without_bots(home, settings, origin.shown_as, origin.folder)
    choose = versions(plan, settings, origin.shown_as)
    return replace(plan, lineup=choose_lineup(home, plan, settings, origin, choose))


def plan_without_bots(home: Home, settings: TournamentFile, shown_as: str, folder: Path) -> Plan:
    """Return the plan's terms. Without `shown_as`, the settings came from flags, and errors name no file.

    A game's path starts at `folder`.
    """
    if not settings.division:
        example = f'game = "{catalogue.BUILT_IN[0].name}"'
        raise BadInput(f"{shown_as}: it has no division. Add [[division]], and below it {example}.")
    name, title = ("", None) if settings.name is None else read_name(settings.name)
    divisions: list[DivisionPlan] = []
    for number, table in enumerate(settings.division, 1):
        with located(shown_as and f"{shown_as}, division {number}"):
            divisions.append(_division_plan(settings, table, divisions, folder))
    with located(shown_as):
        only_auto = ("margin", "max_minutes") if settings.marks else ("margin", "max_deals", "max_minutes")
        unused = [key for key in only_auto if getattr(settings, key) is not None]
        if unused and all(planned.margin is None for planned in divisions):
            raise BadInput(f'"{unused[0]}" has no effect without deals = "auto". Set that, or remove it.')
        form = settings.read_format()
        form.check(divisions)

    seed = settings.seed
    if seed and settings.from_:
        # With the same seed as the source tournament, the same cards would be dealt again.
        seed = f"{seed}/from/{name_key(settings.from_)}"
    zone = _zone_of(home, name, settings.deadline)
    times = settings.deadline, settings.since, settings.freeze
    deadline, since, freeze = (placed_in(zone, time) if time else None for time in times)
    return Plan(
        name=name,
        lineup=Lineup([]),
        divisions=divisions,
        format=form,
        seed=seed,
        title=settings.title or title or "",
        method=settings.method,
        window=Window(deadline, since),
        audience=Audience(
            settings.public, is_from_file=bool(shown_as), freeze=freeze, allows_play=settings.play
        ),
        max_minutes=settings.max_minutes,
        zone=zone if any(times) else None,
    )


def _zone_of(home: Home, name: str, deadline: datetime | None) -> tzinfo:
    """Return the zone in which the tournament's file was first read, unless its deadline names another."""
    zone = zones.find(home, name) or local_zone()
    if deadline and deadline.tzinfo and deadline.utcoffset() != deadline.astimezone(zone).utcoffset():
        return deadline.tzinfo
    return zone


def _division(table: DivisionTable, outer: Mapping[str, int], folder: Path) -> tuple[Division, int]:
    """Return the division's terms and its `max_forfeits`. `outer` gives the limits that it does not set."""
    game = find_game(table.game, folder)
    limits = {**outer, **table.limits.model_dump(exclude_none=True)}
    max_forfeits = limits.pop("max_forfeits", DEFAULT_MAX_FORFEITS)
    return Division.of(game, table.seats, table.rules, limits, table.name), max_forfeits


def division_from_flags(
    game: str, seats: int | None, rules: Mapping[str, object], limits: Mapping[str, int | None]
) -> tuple[Division, int]:
    settings = {"game": game, "seats": seats, "rules": dict(rules), "limits": dict(limits)}
    return _division(validate(settings, DivisionTable, shown_as=""), {}, Path())


def _division_plan(
    settings: TournamentFile, table: DivisionTable, earlier: list[DivisionPlan], folder: Path
) -> DivisionPlan:
    terms, max_forfeits = _division(table, settings.limits.model_dump(exclude_none=True), folder)
    taken = ["overall"] + [name_key(planned.terms.name) for planned in earlier]
    if name_key(terms.name) in taken:
        raise BadInput(f'another board is named {quoted(terms.name)}. Give this division its own name = "…".')
    deals = table.deals or settings.deals or DEFAULT_DEALS
    if isinstance(deals, int):
        if table.margin or (table.max_deals and not settings.marks):
            raise BadInput('"margin" and "max_deals" have no effect without deals = "auto". Set that.')
        return DivisionPlan(terms, deals, max_forfeits)
    from arena.rating.settle import DEFAULT_MAX_DEALS

    most = table.max_deals or settings.max_deals or DEFAULT_MAX_DEALS
    return DivisionPlan(terms, most, max_forfeits, table.margin or settings.margin or DEFAULT_MARGIN)


def plan_flags(
    home: Home, settings: Mapping[str, object], *, copy_to: SourceStore, versions: Versions = by_time
) -> Plan:
    """Return the plan for settings from flags or arguments, which use the keys of a tournament file."""
    parsed = read_keys(settings)
    origin = Origin(folder=Path(), shown_as="", copy_to=copy_to)
    if parsed.name is None:
        # The name decides which built-in versions play, and the bots' names decide the name.
        plan = make_plan(home, parsed, origin)
        lineup = plan.lineup
        details = None
        if lineup.opponents or lineup.chosen_by:
            opponents = sorted({name_key(without_number(name)) for name in lineup.opponents})
            details = [plan.format.name, opponents, lineup.chosen_by]
        parsed.name = name_for(plan, details=details)
    return make_plan(home, parsed, origin, versions)
