"""Who enters a tournament: the bots that it lists, the submitted ones, or the best of another."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from arena.base.errors import BadInput, located
from arena.base.text import counted, listed, quoted, some_of
from arena.bots.bot import Bot
from arena.bots.names import BUILT_IN, NAME_LIMIT, free_name, name_key, name_with
from arena.bots.source_store import SourceStore
from arena.build import taking
from arena.store import people, roster, seedings, tournaments
from arena.store.home import Home
from arena.store.tournaments import Entrant
from arena.submissions.lookup import entered, every_submitted, find_bot, split_arguments
from arena.tournament.file import EVERYONE, Entry, TournamentFile

if TYPE_CHECKING:
    from arena.tournament.plan import Plan


def find_entrants(
    home: Home, settings: TournamentFile, plan: "Plan", *, copy_to: SourceStore, folder: Path, shown_as: str
) -> None:
    """Fill in the plan's bots, with their roles and seeds."""

    def place(key: str) -> str:
        return shown_as and f"{shown_as}, {key}"

    # Arguments tell apart the entrants that are one bot.
    with located(shown_as):
        given = {each.bot for each in [*(settings.bots or []), *(settings.against or [])] if not each.name}
        forms = Counter(os.path.normpath(split_arguments(each, folder)[0]) for each in given)

    def find_listed(key: str, entries: Sequence[Entry]) -> list[Bot]:
        bots = []
        for number, entry in enumerate(entries, 1):
            if entry.bot != EVERYONE:
                with located(place(f"{key} {number}")):
                    bots.append(
                        _find(home, plan, entry, copy_to, folder, forms, is_opponent=key == "against")
                    )
        return _told_apart(bots, [entry for entry in entries if entry.bot != EVERYONE])

    is_knockout = plan.kind == "knockout"
    if source := tournaments.find(home, settings.from_ or ""):
        plan.source_id = source.id
    plan.chosen_by = _choice(settings, is_knockout)
    kept = _kept(home, plan, is_final=bool(settings.from_ and not (is_knockout and settings.bots)))
    if kept and is_knockout:
        _seed(home, plan, kept)
        plan.notes.append(f"{plan.name} keeps the bots, versions and seeds that it began with.")
        return

    opponents = find_listed("against", settings.against or [])
    plan.opponents = [bot.name for bot in opponents]
    if settings.from_:
        from arena.tournament.qualifying import qualify

        with located(place("from")):
            _seed(home, plan, kept or qualify(home, plan, settings.from_, settings.top))
    plan.bots += find_listed("bots", settings.bots or [])
    if both := [
        bot for bot in plan.bots if (bot.name, bot.version) in {(o.name, o.version) for o in opponents}
    ]:
        plan.bots = [bot for bot in plan.bots if bot not in both]
        plan.notes.append(
            f"{listed(bot.name for bot in both)} will play only as an opponent. "
            'To be a challenger too, a bot needs another name: { name = "…", bot = "…" }.'
        )
    plan.bots += opponents
    with located(place("bots")):
        _require_distinct(plan.bots)
    if is_knockout:
        plan.seeded = [bot.name for bot in plan.bots]
    if any(entry.bot == EVERYONE for entry in settings.bots or []) or (
        settings.bots is None and not settings.from_
    ):
        plan.admits = "submitted"
        add_submitted(home, plan, shown_as)
    if is_knockout:
        _leave_out_partial(plan)


def _choice(settings: TournamentFile, is_knockout: bool) -> str:
    if not (is_knockout or settings.from_):
        return ""
    listed_bots = [(each.bot, each.name, each.args) for each in settings.bots or []] if is_knockout else []
    return sha256(
        msgspec.json.encode([name_key(settings.from_ or ""), settings.top, listed_bots])
    ).hexdigest()


def _kept(home: Home, plan: "Plan", *, is_final: bool) -> list[Entrant | None]:
    """Those that an earlier run fixed. Unless that `is_final`, they may change until the first match."""
    stored = tournaments.find(home, plan.name)
    if not (
        stored and plan.chosen_by and stored.chosen_by in ("", plan.chosen_by) and stored.kind == plan.kind
    ):
        return []
    if not (is_final or tournaments.has_begun(home, stored)):
        return []
    entrants = tournaments.entrants(home, stored)
    return [None if each is None else entrants[each] for each in seedings.of_tournament(home, stored)]


def _seed(home: Home, plan: "Plan", chosen: Sequence[Entrant | None]) -> None:
    plan.seeded = [None if entrant is None else entrant.name for entrant in chosen]
    for entrant in filter(None, chosen):
        plan.bots.append(entered(home, entrant))
        if entrant.built_in:
            plan.built_in[entrant.name] = entrant.built_in


def _find(
    home: Home,
    plan: "Plan",
    entry: Entry,
    copy_to: SourceStore,
    folder: Path,
    forms: Counter[str],
    *,
    is_opponent: bool,
) -> Bot:
    """`forms` counts, by bot, the different arguments with which it is listed."""
    # The organiser's yardsticks are no entries, so the times for those do not apply.
    since, deadline = (None, None) if is_opponent else (plan.since, plan.deadline)
    given, args = split_arguments(entry.bot, folder)
    bot = find_bot(
        home, given, copy_to=copy_to, folder=folder, since=since, deadline=deadline, name=entry.name
    )
    if args and not entry.name and forms[os.path.normpath(given)] > 1:
        bot = replace(bot, name=name_with(bot.name, args))
    key = name_key(given)
    if is_opponent and bot.submitted_id is not None and "@" not in given:
        _require_organisers_own(home, plan, bot, given)
    if key in BUILT_IN:
        plan.built_in[bot.name] = key
        # A tournament keeps the built-in versions that it began with, so that an upgrade replays nothing.
        stored = tournaments.find(home, plan.name)
        earlier = tournaments.entrants(home, stored).values() if stored else ()
        if source_hash := next((each.source_hash for each in earlier if each.built_in == key), None):
            bot = taking.stored_bot(bot.name, bot.author, source_hash, (), home.sources)
    elif roster.find(home, given) and (folder / given).exists():
        plan.notes.append(f"{given} is both a path and a submitted name; the path plays.")
    elif deadline and os.path.exists(folder / given):
        plan.notes.append(f"{given} is a path, so it plays as it is now, whatever the deadline.")
    return bot.with_args(args + entry.args)


def _require_organisers_own(home: Home, plan: "Plan", opponent: Bot, given: str) -> None:
    """A student or a member chooses their bot's name, and must not become the yardstick by that."""
    listing, stored = roster.get(home, given), tournaments.find(home, plan.name)
    if any(each.hand_in or each.file_name for each in listing.submissions):
        earlier = tournaments.entrants(home, stored).values() if stored else ()
        if not any(each.is_opponent and each.source_hash == opponent.source_hash for each in earlier):
            raise BadInput(
                f"{listing.name} is a hand-in or an upload. If you mean a bot of your own, give its path. "
                f"If you mean this one, name its version: {listing.name}@{opponent.version[:7]}."
            )


def _told_apart(bots: list[Bot], entries: list[Entry]) -> list[Bot]:
    """Versions of one submitted bot get their version in their name."""
    clashing = Counter(name_key(bot.name) for bot in bots)
    return [
        replace(bot, name=f"{bot.name[: NAME_LIMIT - 8]}.{bot.version[:7]}")
        if clashing[name_key(bot.name)] > 1 and "@" in entry.bot and not entry.name
        else bot
        for bot, entry in zip(bots, entries, strict=True)
    ]


def _require_distinct(bots: list[Bot]) -> None:
    for key, count in Counter(name_key(bot.name) for bot in bots).items():
        if count > 1:
            raise BadInput(
                f"{count} entrants are named {quoted(key)}. Name each in its bot.toml, "
                'or in a tournament file as { name = "…", bot = "…" }.'
            )


def add_submitted(home: Home, plan: "Plan", shown_as: str, *, may_be_few: bool = False) -> None:
    """Enter every submitted bot that is not entered yet, and whose place no listed bot has taken."""
    taken = {name_key(bot.name) for bot in plan.bots}
    bots, late, old = every_submitted(home, plan.deadline, plan.since)
    # An opponent or a built-in bot stands in for nobody, so a submitted bot with its name gets another.
    others = {name_key(bot.name): bot for bot in plan.bots if bot.name in (*plan.opponents, *plan.built_in)}
    every_name = taken | {name_key(bot.name) for bot in bots}
    added = []
    for bot in bots:
        namesake = others.get(name_key(bot.name))
        if namesake and namesake.submitted_id != bot.submitted_id and namesake.source_hash != bot.source_hash:
            added.append(replace(bot, name=free_name(bot.name, every_name)))
            plan.notes.append(
                f"The submitted bot {bot.name} plays as {added[-1].name}, since its name is taken."
            )
        elif name_key(bot.name) not in taken:
            added.append(bot)
    with located(shown_as):
        _require_new_work(home, plan, added)
    plan.bots += added
    if may_be_few:
        return
    if old := [name for name in old if name_key(name) not in taken]:
        plan.notes.append(f'Left out, with no version from "since" on: {some_of(old)}.')
    if late := [name for name in late if name_key(name) not in taken]:
        plan.notes.append(f"Left out, with no version by the deadline: {listed(late)}.")
        if len(plan.bots) < 2 or not bots:
            with located(shown_as and f"{shown_as}, deadline"):
                raise BadInput(
                    f"{counted(len(late), 'bot')} came after it, which leaves too few. Give each its real "
                    "time with `arena submit NAME --submitted-at TIME`, or move the deadline."
                )


def _require_new_work(home: Home, plan: "Plan", bots: Sequence[Bot]) -> None:
    """In a class, whoever hands in nothing for a new assignment must not be graded by the last one's bot."""
    stored = tournaments.find(home, plan.name)
    if plan.since or not people.class_list(home) or (stored and tournaments.has_begun(home, stored)):
        return
    entering = {bot.submitted_id for bot in bots}
    current = {
        each.id
        for listing in roster.every(home)
        if listing.id in entering and (each := listing.current(plan.deadline))
    }
    for closed in reversed(tournaments.every(home)):
        records = people.closed_records(home, closed)
        if records and not closed.is_duel:
            old = [bot.name for bot in records.bots if any(each.id in current for each in bot.submissions)]
            if old:
                raise BadInput(
                    f"{counted(len(old), 'bot')} would enter with work that was handed in before "
                    f"{closed.name} was closed: {some_of(old, 5)}. For a new assignment, set since = "
                    f"{closed.closed_at}, "
                    'or use a new --home. To play that work again, set "since" to a day before it came.'
                )


def _leave_out_partial(plan: "Plan") -> None:
    terms = [division.terms for division in plan.divisions]
    if names := [bot.name for bot in plan.bots if not all(bot.plays(t.game, t.seats) for t in terms)]:
        plan.notes.append(f"Left out, since a tie is played in every division: {some_of(names)}.")
        plan.bots = [bot for bot in plan.bots if bot.name not in names]
        plan.seeded = [name for name in plan.seeded if name not in names]
