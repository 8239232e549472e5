"""Voiding matches, deleting a tournament and forgetting a person. Each is one transaction."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import datetime

import msgspec

from arena.boards.bracket import Bracket, stored_bracket
from arena.errors import BadInput
from arena.intake.leaving import Leaving, leave, leaving
from arena.roster.names import name_key
from arena.store import forgetting, removal, seedings, tables, tidying, tournaments
from arena.store.forgetting import Traces
from arena.store.home import Home, timestamp, to_the_minute
from arena.store.tournaments import Entrant, Tournament
from arena.text import counted, listed, one_line, quoted, suggestion

Confirm = Callable[[list[str]], None]
"""It is told in sentences what would be removed, and raises unless that is wanted."""

REASON_LIMIT = 500


def void(
    home: Home, name: str, *, bot: str | None, after: datetime | None, reason: str, confirm: Confirm
) -> None:
    """Drop matches, so that the next run plays them again."""
    reason = " ".join(reason.split()).encode(errors="replace").decode()
    if not 0 < len(reason) <= REASON_LIMIT:
        raise BadInput(
            f"--reason is published with the results. Give one of up to {REASON_LIMIT} characters."
        )
    since = timestamp(after) if after else None

    def drop() -> list[str]:
        tournament = tournaments.get(home, name)
        if tournament.is_practice:
            raise BadInput(f"{tournament.name} is practice, and is never played again. Use `arena delete`.")
        if tournament.closed_at:
            raise BadInput(f"{tournament.name} is closed for good, so nothing in it can be played again.")
        entrants = tournaments.entrants(home, tournament)
        own = None if bot is None else _versions_of(entrants.values(), bot)
        tidying.note_removal(home)
        ids = None if own is None else {each.id for each in own}
        bracket = stored_bracket(home, tournament)
        outdated = _outdated_matches(home, tournament)
        matches, readmitted = removal.drop_matches(home, tournament, ids, since)
        following = _drop_following(home, tournament, bracket) if bracket else removal.Dropped(0, [])
        readmitted += following.readmitted
        which = (f" with {own[0].name}" if own else "") + (
            f" after {to_the_minute(since)} UTC" if since else ""
        )
        if not (matches or readmitted):
            raise BadInput(f"{tournament.name} has no match{which}, so there is nothing to void.")
        who = own[0].name if own else None
        removal.add_void(
            home, tournament, removal.Void(timestamp(), who, since, matches + following.matches, reason)
        )
        said = [f"This drops {counted(matches, 'match')} of {tournament.name}{which}."]
        outdated -= _outdated_matches(home, tournament)
        if outdated:
            said.append(
                f"{'They' if outdated == matches else f'{outdated:,} of them'} will not be played again, "
                "since their versions or divisions no longer play."
            )
        if outdated < matches:
            said.append(f"The next run or a ladder plays {'the others' if outdated else 'them'} again.")
        if following.matches:
            said.append(f"It also drops {counted(following.matches, 'match')} of the ties that followed.")
        if tournament.is_frozen:
            said.append("The frozen boards lose them too, and show the new ones only once it is closed.")
        if readmitted:
            said.append(f"It lifts the disqualification of {listed(entrants[e].name for e in readmitted)}.")
        return said

    with home.running(tournaments.get(home, name).name):
        _after_asking(home, drop, confirm)


def _outdated_matches(home: Home, tournament: Tournament) -> int:
    """Count the stored matches of versions and divisions that no longer play."""
    entrants = tournaments.entrants(home, tournament)
    return sum(
        table.played
        for division in tournaments.divisions(home, tournament)
        for table in tables.of_division(home, division.id)
        if not (division.is_current and all(entrants[each].is_current for each in table.entrants))
    )


def _drop_following(home: Home, tournament: Tournament, before: Bracket) -> removal.Dropped:
    """A tie that has been opened again must not be decided by what its winner did later."""
    after, seeded = stored_bracket(home, tournament), seedings.of_tournament(home, tournament)
    assert after is not None
    gone = [{seeded[a - 1], seeded[b - 1]} for a, b in before.meetings().keys() - after.meetings().keys()]
    return removal.drop_tables(home, tournament, lambda table: set(table.entrants) in gone)


def delete(home: Home, name: str, confirm: Confirm) -> None:
    def drop() -> list[str]:
        tournament = tournaments.get(home, name)
        matches = counted(tournaments.match_count(home, tournament), "match")
        tidying.note_removal(home, "space")
        removal.drop_tournament(home, tournament)
        return [f"This deletes {tournament.name} for good, with its {matches}, its logs and its seed."]

    with home.running(tournaments.get(home, name).name):
        _after_asking(home, drop, confirm)
    tidying.tidy(home)


def forget(home: Home, author: str, confirm: Confirm) -> None:
    """Remove a person, down to the bytes on the disk."""
    traces, _ = _traces_of(home, author)
    with ExitStack() as locks:
        locks.enter_context(tidying.at_rest(home))
        played_in = {tournament.id for tournament, _ in traces.entrants}
        for each in tournaments.every(home):
            if each.kind != "exhibition" and each.id in played_in:
                locks.enter_context(home.running(each.name))
        _after_asking(home, lambda: _drop_traces(home, *_traces_of(home, author)), confirm)
    tidying.tidy(home)


def _after_asking(home: Home, drop: Callable[[], list[str]], confirm: Confirm) -> None:
    # A trial that is rolled back says exactly what will go, and holds up no writer while a person thinks.
    with home.writing(keep=False):
        said = drop()
    confirm(said)
    with home.writing():
        drop()


def _versions_of(entrants: Iterable[Entrant], given: str) -> list[Entrant]:
    known = list(entrants)
    name, _, version = name_key(given).partition("@")
    if found := [each for each in known if name_key(each.name) == name and each.version.startswith(version)]:
        return found
    names = (f"{each.name}@{each.version}" if version else each.name for each in known)
    raise BadInput(f"this tournament has no entrant {quoted(given)}. {suggestion(given, names)}")


def _traces_of(home: Home, author: str) -> tuple[Traces, Leaving]:
    if not author.strip():
        raise BadInput("--author is empty. Give the name that `arena bots` or `arena token list` shows.")
    in_class = leaving(home, author)
    traces = forgetting.find_traces(home, author, in_class.names, in_class.bots)
    if not (traces.bots or traces.tokens or traces.entrants or in_class.is_listed or in_class.shared):
        known = suggestion(author, forgetting.authors(home))
        raise BadInput(f"this home holds nothing by {quoted(author)}. {known}")
    return traces, in_class


def _drop_traces(home: Home, traces: Traces, in_class: Leaving) -> list[str]:
    tidying.note_removal(home, "traces")
    leave(home, traces.author, {bot.id for bot in traces.bots})
    changed, emptied, matches = [], [], 0
    for tournament, entrants in traces.entrants:
        _keep_ties(home, tournament, entrants)
        matches += forgetting.drop_entrants(home, tournament, entrants)
        if (tournament.is_duel or tournament.is_practice) and not tournaments.match_count(home, tournament):
            removal.drop_tournament(home, tournament)
            emptied.append(tournament)
        else:
            changed.append(tournament)
    shared = forgetting.drop_person(home, traces)

    bots = f" ({listed(traces.bot_names)})" if traces.bot_names else ""
    said = [
        f"This removes {one_line(traces.author)} for good: {counted(len(traces.bot_names), 'bot')}{bots}, "
        f"{counted(len(traces.source_hashes), 'version')} with their files, builds and logs, "
        f"{counted(len(traces.tokens), 'token')} and {counted(matches, 'match')}."
    ]
    if in_class.is_listed:
        said.append("It takes them off the class list.")
    if in_class.is_listed or in_class.has_handed_in:
        said.append(
            "A later download or class list that holds them brings them back, since the home keeps nothing "
            "to know them by. Take them out of those first."
        )
    if in_class.shared:
        said.append(
            f"{listed(sorted(in_class.shared.values()))} stays, with its name and code, for the rest of "
            "their team."
        )
    if in_class.doubtful:
        said.append(
            f"It leaves {listed(sorted(in_class.doubtful.values()))}, which may be theirs or a namesake's."
        )
    if changed:
        said.append(f"It changes {listed(each.name for each in changed)}.")
    if emptied:
        said.append(f"It deletes {listed(each.name for each in emptied)}.")
    reworded = forgetting.blank_voids(home, traces)
    said += [f"In {each.name}, it leaves {quoted(text, REASON_LIMIT)}." for each, text in reworded]
    if named := forgetting.named_after(home, traces):
        said.append(
            f"One of their names stands in the name or title of {listed(named)}, and stays there. "
            "`arena delete` removes a tournament."
        )
    touched = [*changed, *emptied, *(each for each, _ in reworded)]
    if closed := dict.fromkeys(each.name for each in touched if each.closed_at):
        said.append(f"Closed already: {listed(closed)}. What was published of that cannot be recalled.")
    if shared:
        said.append(f"The files of {counted(len(shared), 'version')} stay, because another bot has the same.")
    return said


def _keep_ties(home: Home, tournament: Tournament, entrants: list[Entrant]) -> None:
    if bracket := stored_bracket(home, tournament):
        ids = {entrant.id for entrant in entrants}
        own = {seed for seed, each in enumerate(seedings.of_tournament(home, tournament), 1) if each in ids}
        for seeds, result in bracket.meetings().items():
            if result.decided_by and own.intersection(seeds):
                seedings.keep_tie(home, tournament, seeds, msgspec.json.encode(result).decode())
