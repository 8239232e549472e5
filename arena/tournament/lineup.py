"""Who enters a tournament: the bots that it lists, the submitted ones, or the best of another."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.base.errors import BadInput, located
from arena.base.text import listed, quoted, some_of
from arena.bots.bot import Bot
from arena.bots.names import BUILT_IN, name_key, name_with, name_with_version, without_number
from arena.bots.source_store import SourceStore
from arena.model.parts import DivisionPlan, Entrant
from arena.model.tournament import Tournament
from arena.store import roster, tournaments
from arena.store.home import Home
from arena.store.loading import load, load_named
from arena.submissions.lookup import Choose, each_version, entered, find_bot, latest, split_arguments
from arena.tournament.file import EVERYONE, BotEntry, TournamentFile
from arena.tournament.plan import Lineup, Plan
from arena.tournament.submitted import with_submitted_bots


class Origin(NamedTuple):
    """Where a tournament's settings came from."""

    folder: Path
    """The folder that the bots' paths are relative to."""
    shown_as: str
    """The file's name for messages, or "" for flags."""
    copy_to: SourceStore
    """Where the files of bots that are given by path are copied."""

    def at(self, key: str) -> str:
        return self.shown_as and f"{self.shown_as}, {key}"


def choose_lineup(home: Home, plan: Plan, settings: TournamentFile, origin: Origin, choose: Choose) -> Lineup:
    """Find the bots that the settings name, with their roles and seeds. The plan's own lineup is not read."""
    earlier = _earlier(home, plan)
    is_seeded = plan.format.is_seeded
    source = tournaments.find(home, settings.from_ or "")
    lineup = Lineup(
        [], chosen_by=_digest_of_choice(settings, is_seeded), source_id=source.id if source else None
    )
    is_final = bool(settings.from_ and not (is_seeded and settings.bots))
    chosen = _fixed_entrants(earlier, plan, lineup.chosen_by, is_final=is_final)
    if chosen and is_seeded:
        note = f"{plan.name} keeps the bots, versions and seeds that it began with."
        return _with_seeds(home, lineup, chosen, [note])

    finder = _Finder(home, plan, settings, origin, earlier)
    # Opponents are the organiser's own bots, so the deadline for entries does not apply to them.
    opponents = finder.find_all("against", settings.against or [], latest)
    names = [bot.name for bot in opponents]
    if settings.from_:
        notes: list[str] = []
        if not chosen:
            # This rates a tournament, and so brings in numpy.
            from arena.tournament.qualifying import qualify

            with located(origin.at("from")):
                chosen, notes = qualify(load_named(home, settings.from_), plan.name, settings.top, names)
        lineup = _with_seeds(home, lineup, chosen, notes)

    challengers = [*lineup.bots, *finder.find_all("bots", settings.bots or [], choose)]
    notes = [*lineup.notes, *finder.notes]
    opposing = {(bot.name, bot.version) for bot in opponents}
    both = [bot for bot in challengers if (bot.name, bot.version) in opposing]
    if both:
        notes.append(
            f"{listed(bot.name for bot in both)} will play only as an opponent. "
            'To be a challenger too, a bot needs another name: { name = "…", bot = "…" }.'
        )
    bots = [bot for bot in challengers if bot not in both] + opponents
    with located(origin.at("bots")):
        _require_distinct(bots)
    seeded = [bot.name for bot in bots] if is_seeded else lineup.seeded
    lineup = replace(lineup, bots=bots, opponents=names, seeded=seeded, notes=notes)

    if settings.enters_everyone:
        lineup = with_submitted_bots(home, lineup, choose, origin.shown_as)
    return _without_partial_bots(lineup, plan.divisions) if is_seeded else lineup


def _earlier(home: Home, plan: Plan) -> Tournament | None:
    stored = tournaments.find(home, plan.name)
    return load(home, stored, each_deal=False) if stored else None


def _digest_of_choice(settings: TournamentFile, is_seeded: bool) -> str:
    if not (is_seeded or settings.from_):
        return ""
    entries = (settings.bots or []) if is_seeded else []
    listed_bots = [(entry.bot, entry.name, entry.args) for entry in entries]
    choice = [name_key(settings.from_ or ""), settings.top, listed_bots]
    return sha256(msgspec.json.encode(choice)).hexdigest()


def _fixed_entrants(
    earlier: Tournament | None, plan: Plan, chosen_by: str, *, is_final: bool
) -> Sequence[Entrant | None]:
    """Return the entrants that an earlier run fixed.

    Unless `is_final` is set, they count as fixed only after the first match.
    """
    if not (earlier and chosen_by and earlier.chosen_by in ("", chosen_by)):
        return []
    if earlier.format.name != plan.format.name or not (is_final or earlier.has_begun):
        return []
    return [None if entrant_id is None else earlier.entrants[entrant_id] for entrant_id in earlier.seeds]


def _with_seeds(home: Home, lineup: Lineup, chosen: Sequence[Entrant | None], notes: list[str]) -> Lineup:
    bots = [entered(home, entrant) for entrant in chosen if entrant]
    seeded = [entrant.name if entrant else None for entrant in chosen]
    return replace(lineup, bots=bots, seeded=seeded, notes=notes)


class _Finder:
    """Finds the bots that a tournament lists by name or by path."""

    def __init__(
        self, home: Home, plan: Plan, settings: TournamentFile, origin: Origin, earlier: Tournament | None
    ) -> None:
        self.notes: list[str] = []
        self._home, self._plan, self._origin = home, plan, origin
        self._earlier = list(earlier.entrants.values()) if earlier else []
        entries = [*(settings.bots or []), *(settings.against or [])]
        unnamed = {entry.bot for entry in entries if not entry.name}
        with located(origin.shown_as):
            paths = [split_arguments(text, origin.folder)[0] for text in unnamed]
            self._forms = Counter(os.path.normpath(path) for path in paths)
            """For each bot, with how many different arguments it is listed."""

    def find_all(self, key: str, entries: Sequence[BotEntry], choose: Choose) -> list[Bot]:
        bots, found = [], []
        for number, entry in enumerate(entries, 1):
            with located(self._origin.at(f"{key} {number}")):
                for single in self._singles(entry):
                    bots.append(self._find(single, choose, is_opponent=key == "against"))
                    found.append(single)
        return _with_distinct_names(bots, found)

    def _singles(self, entry: BotEntry) -> list[BotEntry]:
        """Return an entry for each bot that this one names. Those of "*" are found elsewhere."""
        versions = [] if entry.bot == EVERYONE else each_version(self._home, entry.bot)
        if entry.name and versions != [entry.bot]:
            raise BadInput(f"{entry.bot} is several bots, and takes no name. Remove that.")
        return [entry.model_copy(update={"bot": version}) for version in versions]

    def _find(self, entry: BotEntry, choose: Choose, *, is_opponent: bool) -> Bot:
        home, folder = self._home, self._origin.folder
        given, args = split_arguments(entry.bot, folder)
        bot = find_bot(
            home, given, copy_to=self._origin.copy_to, folder=folder, choose=choose, name=entry.name
        )
        if args and not entry.name and self._forms[os.path.normpath(given)] > 1:
            bot = replace(bot, name=name_with(bot.name, args))
        if is_opponent and bot.submitted_id is not None and "@" not in given:
            self._require_organisers_own(bot, given)

        if name_key(given) in BUILT_IN:
            # A tournament keeps the built-in versions that it began with, so that an upgrade replays nothing.
            before = next((entrant for entrant in self._earlier if entrant.built_in == bot.built_in), None)
            if before:
                bot = replace(entered(home, before), name=bot.name, args=())
        elif roster.find(home, given) and (folder / given).exists():
            self.notes.append(f"{given} is both a path and a submitted name; the path plays.")
        elif self._plan.window.deadline and not is_opponent and os.path.exists(folder / given):
            self.notes.append(f"{given} is a path, so it plays as it is now, whatever the deadline.")
        return bot.with_args(args + entry.args)

    def _require_organisers_own(self, opponent: Bot, given: str) -> None:
        """Raise BadInput if a hand-in or an upload would newly become an opponent by its name alone.

        Students and members choose their bots' names, so a name is not enough.
        """
        bot = roster.get(self._home, roster.name_for(self._home, given))
        was_opponent = any(
            entrant.is_opponent and entrant.source_hash == opponent.source_hash for entrant in self._earlier
        )
        if bot.is_sent_in and not was_opponent:
            raise BadInput(
                f"{bot.name} is a hand-in or an upload. If you mean a bot of your own, give its path. "
                f"If you mean this one, name its version: {bot.name}@{opponent.version[:7]}."
            )


def _with_distinct_names(bots: list[Bot], entries: list[BotEntry]) -> list[Bot]:
    """Return each version of a bot once, with the version added to the name where a bot has several."""
    ways = defaultdict(list)
    for bot, entry in zip(bots, entries, strict=True):
        ways[name_key(without_number(bot.name)), bot.version].append((bot, entry))
    kept = []
    for twins in ways.values():
        # A bot that is written twice in the same way is a slip, and `_require_distinct` says so.
        is_one = len({entry.bot for _, entry in twins if not entry.name}) == len(twins)
        if is_one and any("@" in entry.bot or bot.submitted_id for bot, entry in twins):
            kept.append(max(twins, key=_preference))
        else:
            kept += twins
    counts = Counter(name_key(bot.name) for bot, _ in kept)
    named = []
    for bot, entry in kept:
        if counts[name_key(bot.name)] > 1 and "@" in entry.bot and not entry.name:
            bot = replace(bot, name=name_with_version(bot.name, bot.version))
        named.append(bot)
    return named


def _preference(twin: tuple[Bot, BotEntry]) -> tuple[bool, bool]:
    """Return a key that is highest for a submitted bot, and then for an entry that names no version."""
    bot, entry = twin
    return bot.submitted_id is not None, "@" not in entry.bot


def _require_distinct(bots: list[Bot]) -> None:
    for key, count in Counter(name_key(bot.name) for bot in bots).items():
        if count > 1:
            raise BadInput(
                f"{count} entrants are named {quoted(key)}. Name each in its bot.toml, "
                'or in a tournament file as { name = "…", bot = "…" }.'
            )


def _without_partial_bots(lineup: Lineup, divisions: Sequence[DivisionPlan]) -> Lineup:
    games = [(division.terms.game, division.terms.seats) for division in divisions]
    names = [bot.name for bot in lineup.bots if not all(bot.plays(game, seats) for game, seats in games)]
    if not names:
        return lineup
    return replace(
        lineup,
        bots=[bot for bot in lineup.bots if bot.name not in names],
        seeded=[name for name in lineup.seeded if name not in names],
        notes=[*lineup.notes, f"Left out, since each pair plays every division: {some_of(names)}."],
    )
