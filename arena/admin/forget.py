"""Removing a person from a home."""

from contextlib import ExitStack

from msgspec.structs import replace

from arena.admin.asking import Confirm, remove_after_asking
from arena.base.errors import BadInput
from arena.base.text import counted, listed, one_line, quoted, suggestion
from arena.classroom.forgetting import InClass, erase_from_class, find_in_class
from arena.model.parts import Entrant
from arena.model.tournament import Tournament
from arena.publish.visibility import keep_hidden_without
from arena.store import forgetting, removal, seedings, tidying, tournaments
from arena.store.forgetting import Traces
from arena.store.home import Home
from arena.store.loading import load


def forget_person(home: Home, author: str, confirm: Confirm) -> None:
    """Remove a person from the home, and erase their data from the disk."""
    traces, _ = _traces_of(home, author)
    with ExitStack() as locks:
        locks.enter_context(tidying.at_rest(home))
        played_in = {tournament.id for tournament, _ in traces.entrants}
        for tournament in tournaments.every(home):
            if tournament.purpose != "exhibition" and tournament.id in played_in:
                locks.enter_context(home.running(tournament.name))
        remove_after_asking(home, lambda: _drop_traces(home, *_traces_of(home, author)), confirm)
    tidying.tidy(home)


def _traces_of(home: Home, author: str) -> tuple[Traces, InClass]:
    if not author.strip():
        raise BadInput("--author is empty. Give the name that `arena bots` or `arena token list` shows.")
    in_class = find_in_class(home, author)
    traces = forgetting.find_traces(home, author, in_class.names, in_class.bots, in_class.owners)
    if not (traces.bots or traces.tokens or traces.entrants or in_class.people or in_class.hand_ins):
        known = suggestion(author, forgetting.authors(home))
        raise BadInput(f"this home holds nothing by {quoted(author)}. {known}")
    return traces, in_class


def _drop_traces(home: Home, traces: Traces, in_class: InClass) -> list[str]:
    """Remove the person, and return sentences that say what went and what stays."""
    tidying.note_removal(home, "traces")
    erase_from_class(home, in_class)
    changed, emptied, matches = [], [], 0
    for tournament, entrants in traces.entrants:
        if tournament.purpose == "event":
            loaded = load(home, tournament)
            _keep_ties(home, loaded, entrants)
            matches += forgetting.make_nameless(home, loaded, entrants)
            changed.append(tournament)
            continue
        forgetting.drop_entrants(home, tournament, entrants)
        if not tournaments.match_count(home, tournament):
            keep_hidden_without(home, tournament)
            removal.drop_tournament(home, tournament)
            emptied.append(tournament)
    shared = forgetting.drop_person(home, traces)
    _rename_teams_work(home, in_class)
    forgetting.blank_earlier_titles(home, traces)
    reworded = forgetting.blank_voids(home, traces)

    said = _about_person(traces, in_class)
    if changed:
        where = listed(tournament.name for tournament in changed)
        said.append(
            f"In {where}, {counted(matches, 'match')} stay under a nameless entrant, so no figure moves."
        )
    if emptied:
        said.append(f"It deletes {listed(tournament.name for tournament in emptied)}.")
    touched = [*changed, *emptied]
    for tournament, reason in reworded:
        said.append(f"In {tournament.name}, it leaves {quoted(reason, len(reason))}.")
        touched.append(tournament)
    named = forgetting.named_after(home, traces)
    if named:
        said.append(
            f"One of their names appears in the name or title of {listed(named)}, and stays there. "
            "`arena delete` removes a tournament."
        )
    closed = dict.fromkeys(tournament.name for tournament in touched if tournament.closed_at)
    if closed:
        said.append(f"Closed already: {listed(closed)}. What was published of that cannot be recalled.")
    if shared:
        said.append(f"The files of {counted(len(shared), 'version')} stay, because another bot has the same.")
    return said


def _about_person(traces: Traces, in_class: InClass) -> list[str]:
    """Return sentences about what becomes of the person's bots, tokens and place in a class."""
    bots = f" ({listed(traces.bot_names)})" if traces.bot_names else ""
    said = [
        f"This removes {one_line(traces.author)} for good: {counted(len(traces.bot_names), 'bot')}{bots}, "
        f"{counted(len(traces.source_hashes), 'version')} with their files, builds, logs and notes, "
        f"and {counted(len(traces.tokens), 'token')}."
    ]
    if in_class.people:
        said.append("It takes them off the class list of every assignment.")
    if in_class.people or in_class.hand_ins:
        said.append(
            "A later download or class list that holds them brings them back, since the home keeps nothing "
            "to know them by. Take them out of those first."
        )
    if in_class.shared:
        names = listed(sorted(in_class.shared.values()))
        said.append(f"{names} stays, with its name and code, for the rest of their team.")
    if in_class.doubtful:
        names = listed(sorted(in_class.doubtful.values()))
        said.append(f"It leaves {names}, which may be theirs or a namesake's.")
    return said


def _rename_teams_work(home: Home, in_class: InClass) -> None:
    """Take the person's name from the versions that stay because they have become a team's."""
    forgetting.rename_checks(home, in_class.sent)
    for tournament in tournaments.every(home):
        former_names = forgetting.former_names(home, tournament, in_class.sent)
        if former_names:
            forgetting.replace_names(home, load(home, tournament), former_names)


def _keep_ties(home: Home, tournament: Tournament, entrants: list[Entrant]) -> None:
    """Store the results of these entrants' ties, so that the standings survive the loss of their seeds."""
    if not tournament.standings:
        return
    ids = {entrant.id for entrant in entrants}
    own_seeds = {seed for seed, entrant_id in enumerate(tournament.seeds, 1) if entrant_id in ids}
    for seeds, result in tournament.standings.ties.items():
        decided = [meeting for meeting in (*result.earlier, result) if meeting.decided_by]
        if decided and own_seeds.intersection(seeds):
            *earlier, last = decided
            seedings.keep_tie(home, tournament, seeds, replace(last, earlier=tuple(earlier)))
