"""Bringing the stored tournament in line with its plan, or refusing a change that would mix results."""

import secrets
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple

import msgspec

from arena.base.errors import BadInput
from arena.base.text import listed, quoted
from arena.base.timestamps import timestamp
from arena.bots.bot import Bot
from arena.bots.names import KAGGLE, name_key
from arena.games.catalogue import working_games
from arena.games.keys import key_from_seed, ordered
from arena.match.record import Division
from arena.model.parts import DivisionPlan, StoredDivision
from arena.model.tournament import Tournament, TournamentInfo
from arena.store import disqualifications, earlier_values, freezing, seedings, tournaments, zones
from arena.store.home import Home
from arena.store.loading import load
from arena.tournament.identity import stored_keys
from arena.tournament.plan import Plan
from arena.tournament.wanted import FurtherDeals, reschedule


class Enrolled(NamedTuple):
    tournament: Tournament
    bots: dict[int, Bot]
    """The bots, by entrant id."""
    notes: list[str]
    """What the user should know."""


def enrol(home: Home, plan: Plan, further_deals: FurtherDeals | None = None) -> Enrolled:
    """Store the plan's settings, divisions and entrants as the current ones, with their tables."""
    with home.writing():
        lineup = plan.lineup
        notes = list(lineup.notes)
        earlier = _earlier(home, plan)
        has_begun = bool(earlier and earlier.has_begun)
        stored = earlier or _create(home, plan, notes)

        if earlier:
            notes += _notes_on_revisions(earlier)
        keys = stored_keys(earlier, lineup) if earlier else {}
        bots = sorted(lineup.bots, key=lambda bot: name_key(bot.name))
        # A seeded format keeps the edition of its rules that it began with.
        is_fixed = plan.format.is_seeded and has_begun
        kept = replace(plan, format=stored.format) if is_fixed else plan
        with earlier_values.keeping(home, stored) if earlier else nullcontext():
            tournaments.set_divisions(home, stored, plan.divisions)
            ids = tournaments.set_entrants(home, stored, bots, lineup.opponents, keys)
            info = _store_settings(home, stored, kept, notes)
        if plan.zone:
            zones.keep(home, plan.name, plan.zone)
        if lineup.chosen_by and not has_begun:
            by_name = {bot.name: entrant_id for bot, entrant_id in zip(bots, ids, strict=True)}
            _fix_seeds(home, info, plan, by_name)
        # In a seeded format, a bot that has lost a tie by failing to start cannot come back.
        if not is_fixed:
            disqualifications.readmit(home, info)
        tournament = reschedule(home, info, further_deals)
        return Enrolled(tournament, dict(zip(ids, bots, strict=True)), notes)


def require_same_terms(home: Home, plan: Plan) -> None:
    """Raise BadInput if the stored tournament cannot go on under the plan's terms, whichever bots enter."""
    earlier = _open_tournament(home, plan)
    if earlier:
        _refuse_if_begun(earlier, next(_changes_of_terms(earlier, plan), None))


def _open_tournament(home: Home, plan: Plan) -> Tournament | None:
    stored = tournaments.find(home, plan.name)
    if stored and stored.closed_at:
        raise BadInput(f"the tournament {stored.name} is closed for good. Start a new one with --name.")
    return load(home, stored, each_deal=False) if stored else None


def _refuse_if_begun(earlier: Tournament, change: str | None) -> None:
    if change and earlier.has_begun:
        raise BadInput(
            f"the tournament {earlier.name} {change}. Change it back, or start a new tournament with --name."
        )


def _earlier(home: Home, plan: Plan) -> Tournament | None:
    """Return the stored tournament that the plan continues, if any. Raises BadInput if it cannot."""
    earlier = _open_tournament(home, plan)
    if earlier is None:
        return None
    change = next(_changes_of_terms(earlier, plan), None) or next(_changes_of_lineup(earlier, plan), None)
    if change is None:
        return earlier
    _refuse_if_begun(earlier, change)
    tournaments.discard(home, earlier)
    return None


def _create(home: Home, plan: Plan, notes: list[str]) -> TournamentInfo:
    before, was_chosen, was_private = tournaments.take_unused_seed(home, plan.name) or (None, False, False)
    if plan.seed is not None:
        seed = key_from_seed(plan.seed)
    elif before and not was_chosen:
        seed = before
    else:
        seed = secrets.token_bytes(32)
    if before not in (None, seed):
        notes.append(f'{plan.name} has a new seed, since "seed" changed. Its earlier commitment is void.')
    created = tournaments.create(
        home, plan.name, plan.format, plan.purpose, seed, seed_is_chosen=plan.seed is not None
    )
    return replace(created, private_by="flag") if was_private else created


def _store_settings(home: Home, before: TournamentInfo, plan: Plan, notes: list[str]) -> TournamentInfo:
    audience = plan.audience
    after = replace(
        before,
        title=plan.title,
        format=plan.format,
        method=plan.method,
        judged_by=plan.judged_by,
        admits=plan.lineup.admits,
        deadline=timestamp(plan.window.deadline) if plan.window.deadline else None,
        since=timestamp(plan.window.since) if plan.window.since else None,
        source_id=plan.lineup.source_id,
        chosen_by=plan.lineup.chosen_by,
        private_by="file" if audience.public is False else "",
        says_public=bool(audience.public),
        is_from_file=audience.is_from_file,
        freeze=timestamp(audience.freeze) if audience.freeze else None,
        allows_play=audience.allows_play,
    )
    # Leaving the flag out when a run is resumed must not publish it.
    if audience.is_private_by_flag or (before.private_by == "flag" and not audience.public):
        after = replace(after, private_by="flag")
        if not audience.is_private_by_flag and audience.public is None:
            notes.append(f"{before.name} stays private, as --private made it.")
    tournaments.mark_run(home, after)
    if after.freeze != before.freeze:
        freezing.move_freeze(home, after)
    return after


def _fix_seeds(home: Home, tournament: TournamentInfo, plan: Plan, ids: dict[str, int]) -> None:
    names = [name for name in plan.lineup.seeded if name is not None]
    if plan.format.is_seeded:
        # Submitted bots have no order, so they draw lots.
        names += ordered([name for name in ids if name not in names], tournament.seed, "seeding")
    seeded = [ids[name] for name in names]
    if seeded != seedings.of_tournament(home, tournament):
        seedings.fix(home, tournament, seeded)


def _changes_of_lineup(earlier: Tournament, plan: Plan) -> Iterator[str]:
    lineup = plan.lineup
    if bool(earlier.seeds) != bool(lineup.chosen_by) or earlier.chosen_by not in ("", lineup.chosen_by):
        keys = '"bots", "from" or "top"' if plan.format.is_seeded else '"from" or "top"'
        yield f"fixed its entrants at its first run, and {keys} has changed"
    names = {name_key(bot.name) for bot in lineup.bots}
    opponents = {name_key(name) for name in lineup.opponents}
    for entrant in earlier.entrants.values():
        key = name_key(entrant.name)
        if key in names and entrant.is_opponent != (key in opponents):
            yield f"had {entrant.name} as {'an opponent' if entrant.is_opponent else 'a challenger'}"


def _changes_of_terms(earlier: Tournament, plan: Plan) -> Iterator[str]:
    """Yield each difference that would mix results which do not belong together."""
    if (earlier.format.name, earlier.purpose) != (plan.format.name, plan.purpose):
        yield f"is stored as another kind ({earlier.kind})"
    if earlier.seed_is_chosen != (plan.seed is not None):
        yield f'was played with {"a chosen" if earlier.seed_is_chosen else "a secret"} "seed"'
    if plan.seed is not None and key_from_seed(plan.seed) != earlier.seed:
        # The name in "from" is a part of a chosen seed.
        keys = '"seed" or "from"' if earlier.chosen_by else '"seed"'
        yield f"was played with another {keys}"
    if plan.format.is_seeded:
        deals = {name_key(division.terms.name): division.deals for division in earlier.current_divisions}
        if deals != {name_key(division.terms.name): division.deals for division in plan.divisions}:
            yield 'was played with other divisions or other "deals"'
        if any(getattr(earlier.format, key) != getattr(plan.format, key) for key in plan.format.keys):
            yield f"was played with other {listed(map(quoted, plan.format.keys), 'or')}"

    stored = {name_key(division.terms.name): division for division in earlier.divisions}
    for planned in plan.divisions:
        division = stored.get(name_key(planned.terms.name))
        if division:
            yield from _changes_of_division(division, planned, has_begun=earlier.has_begun)


def _changes_of_division(
    division: StoredDivision, planned: DivisionPlan, *, has_begun: bool
) -> Iterator[str]:
    before, after = _fixed_keys(division), _fixed_keys(planned)
    if before["game"] == after["game"]:
        edit = _other_referee(division.terms, planned.terms)
        if edit:
            yield edit
        if has_begun:
            # It goes on by the revision that it began with. If that is not at hand, this says what to do.
            division.terms.load_game()
            del before["revision"]
    for key in before:
        if before[key] != after.get(key):
            old = msgspec.json.encode(before[key]).decode()
            new = msgspec.json.encode(after.get(key)).decode()
            yield f"played its division {division.terms.name} with {key} = {old}, and that is now {new}"


def _other_referee(before: Division, after: Division) -> str:
    """Return how a game that is a program has become another game, or ""."""
    old, new = before.referee, after.referee
    if (old and old.hash) == (new and new.hash):
        return ""
    if old and new and before.game.startswith(KAGGLE):
        # Its files come with the arena, so a tournament goes on with those that it began with.
        change = f"played {before.game} with {old.version}, and python3 now has {new.version}"
        command = f"python3 -m pip install --no-deps {old.version}"
        return "" if old.version == new.version else f"{change} (the way back: {command})"
    was = old.label if old else "the installed game"
    now = new.label if new else "the installed game"
    return (
        f"played its division {before.name} with another {before.game} ({was}, and now {now}). Any edit "
        "makes another game, except in rules.md, viewer.html, kits/ and bots/"
    )


def _notes_on_revisions(earlier: Tournament) -> Iterator[str]:
    divisions = [division.terms for division in earlier.current_divisions]
    for game in working_games(division.game for division in divisions):
        revisions = {division.revision for division in divisions if division.game == game.name}
        if not revisions.isdisjoint(game.earlier):
            yield (
                f"{earlier.name} goes on by the rules of {game.name} that it began with. A new tournament "
                f"gets corrected ones: see `arena rules {game.name}`."
            )


def _fixed_keys(division: StoredDivision | DivisionPlan) -> dict[str, object]:
    terms = division.terms
    limits = {**msgspec.structs.asdict(terms.limits), "max_forfeits": division.max_forfeits}
    return {
        "game": terms.game,
        "seats": terms.seats,
        "revision": terms.revision,
        **{f"rules.{key}": value for key, value in terms.rules.items()},
        **{f"limits.{key}": value for key, value in limits.items()},
    }
