"""Bringing the stored tournament in line with its plan, or refusing a change that would mix results."""

import secrets
from collections.abc import Iterator

import msgspec

from arena.base.errors import BadInput
from arena.bots.bot import Bot
from arena.bots.names import name_key
from arena.games.keys import key_from_seed, ordered
from arena.store import freezing, seedings, streaks, tournaments
from arena.store.home import Home, timestamp
from arena.store.tournaments import DivisionPlan, StoredDivision, Tournament
from arena.tournament.plan import Plan

_HINT = "Change it back, or start a new tournament with --name."


def enrol(home: Home, plan: Plan) -> tuple[Tournament, dict[int, Bot]]:
    """Store the plan's divisions and entrants as the current ones. Return the bots by their entrants' ids."""
    with home.writing():
        return _enrol(home, plan)


def _enrol(home: Home, plan: Plan) -> tuple[Tournament, dict[int, Bot]]:
    tournament = tournaments.find(home, plan.name)
    if tournament and tournament.closed_at:
        raise BadInput(f"the tournament {tournament.name} is closed for good. Start a new one with --name.")
    if tournament and (change := next(_changes(home, tournament, plan), None)):
        if not tournaments.discard_if_empty(home, tournament):
            raise BadInput(f"the tournament {tournament.name} {change}. {_HINT}")
        tournament = None
    if tournament is None:
        tournament = _create(home, plan)
    tournaments.set_divisions(home, tournament, plan.divisions)
    bots = sorted(plan.bots, key=lambda bot: name_key(bot.name))
    ids = tournaments.set_entrants(home, tournament, bots, plan.built_in, plan.opponents)
    has_begun, was_run_by = tournaments.has_begun(home, tournament), tournament.admits
    tournament = _store_settings(home, tournament, plan)
    if plan.chosen_by and not has_begun:
        _fix_seeds(home, tournament, plan, dict(zip((bot.name for bot in bots), ids, strict=True)))
    # Whoever has lost a tie by failing to start cannot come back into the bracket.
    if not (plan.kind == "knockout" and has_begun):
        tournaments.readmit(home, tournament)
    if was_run_by == "unknown":
        # Release 1.0.0 ran it last, and counted forfeits in the order of their arrival.
        plan.notes += _judge_stored(home, tournament)
    return tournament, dict(zip(ids, bots, strict=True))


def _store_settings(home: Home, before: Tournament, plan: Plan) -> Tournament:
    since, deadline, freeze = (
        timestamp(at) if at else None for at in (plan.since, plan.deadline, plan.freeze)
    )
    after = before._replace(
        admits=plan.admits,
        since=since,
        deadline=deadline,
        freeze=freeze,
        title=plan.title,
        method=plan.method,
        private_by="file" if plan.public is False else "",
        chosen_by=plan.chosen_by,
        judged_by=plan.judged_by,
        is_from_file=plan.is_from_file,
        says_public=bool(plan.public),
        source_id=plan.source_id,
    )
    # Leaving the flag out when a run is resumed must not publish it.
    if plan.is_private_by_flag or (before.private_by == "flag" and not plan.public):
        after = after._replace(private_by="flag")
        if not plan.is_private_by_flag and plan.public is None:
            plan.notes.append(f"{before.name} stays private, as --private made it.")
    after = tournaments.mark_run(home, after)
    if not (after.is_public or after.is_practice or after.is_duel or after.private_by):
        plan.notes.append(f"{after.name} is not on the site, since {after.hidden_because}.")
    if after.freeze != before.freeze:
        freezing.move_freeze(home, after)
    return after


def _fix_seeds(home: Home, tournament: Tournament, plan: Plan, ids: dict[str, int]) -> None:
    names = [name for name in plan.seeded if name is not None]
    if plan.kind == "knockout":
        # Submitted bots have no order, so they draw lots.
        names += ordered([name for name in ids if name not in names], tournament.seed, "seeding")
    seeded = [ids[name] for name in names]
    if seeded != seedings.of_tournament(home, tournament):
        seedings.fix(home, tournament, seeded)


def _judge_stored(home: Home, tournament: Tournament) -> list[str]:
    """Return a note for each current entrant that the stored matches disqualify."""
    entrants, notes = tournaments.entrants(home, tournament), []
    for division in tournaments.divisions(home, tournament):
        for each, reason in streaks.judge_stored(home, division).items():
            if division.is_current and entrants[each].is_current:
                notes.append(f"{entrants[each].name} is disqualified from {division.terms.name} ({reason}).")
    return notes


def _create(home: Home, plan: Plan) -> Tournament:
    before, was_chosen, was_private = tournaments.take_unused_seed(home, plan.name) or (None, False, False)
    if plan.seed is not None:
        seed = key_from_seed(plan.seed)
    else:
        seed = before if before and not was_chosen else secrets.token_bytes(32)
    if before not in (None, seed):
        plan.notes.append(
            f'{plan.name} has a new seed, since "seed" changed. Its earlier commitment is void.'
        )
    created = tournaments.create(home, plan.name, plan.kind, seed, seed_is_chosen=plan.seed is not None)
    return created._replace(private_by="flag") if was_private else created


def _changes(home: Home, tournament: Tournament, plan: Plan) -> Iterator[str]:
    if tournament.kind != plan.kind:
        yield f"is stored as another kind ({tournament.kind})"
    if tournament.kind == "gauntlet" and tournament.is_duel != bool(plan.judged_by):
        yield f"is stored as another kind ({'duel' if tournament.is_duel else 'gauntlet'})"
    is_fixed = bool(seedings.of_tournament(home, tournament))
    if is_fixed != bool(plan.chosen_by) or tournament.chosen_by not in ("", plan.chosen_by):
        keys = '"bots", "from" or "top"' if plan.kind == "knockout" else '"from" or "top"'
        yield f"fixed its entrants at its first run, and {keys} has changed"
    if plan.seed is None if tournament.seed_is_chosen else plan.seed is not None:
        yield f'was played with {"a chosen" if tournament.seed_is_chosen else "a secret"} "seed"'
    if plan.seed is not None and key_from_seed(plan.seed) != tournament.seed:
        yield 'was played with another "seed"'
    stored = {name_key(each.terms.name): each for each in tournaments.divisions(home, tournament)}
    names, opponents = {name_key(bot.name) for bot in plan.bots}, set(map(name_key, plan.opponents))
    for entrant in tournaments.entrants(home, tournament).values():
        if name_key(entrant.name) in names and entrant.is_opponent != (name_key(entrant.name) in opponents):
            yield f"had {entrant.name} as {'an opponent' if entrant.is_opponent else 'a challenger'}"
    lengths = {key: each.deals for key, each in stored.items() if each.is_current}
    if plan.kind == "knockout" and lengths != {name_key(d.terms.name): d.deals for d in plan.divisions}:
        yield 'played its ties with other divisions or other "deals"'
    for planned in plan.divisions:
        if division := stored.get(name_key(planned.terms.name)):
            before, after = _fixed_keys(division), _fixed_keys(planned)
            for key in (key for key in before if before[key] != after.get(key)):
                old, new = (msgspec.json.encode(keys.get(key)).decode() for keys in (before, after))
                yield f"played its division {division.terms.name} with {key} = {old}, and that is now {new}"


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
