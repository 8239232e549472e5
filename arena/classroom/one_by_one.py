"""Submitting one bot in a home that may hold a class: work that came by mail, and corrections."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from arena.base.errors import BadInput
from arena.base.text import quoted
from arena.base.timestamps import placed_in, shown_in, timestamp
from arena.bots.bot import Bot
from arena.bots.names import checked_author
from arena.classroom.checks import findings_in
from arena.classroom.counting import Terms, latest_of, read_roll, stored_terms
from arena.classroom.exceptions import Finder
from arena.classroom.hand_ins import BY_ITSELF, Intake
from arena.classroom.joining import is_closed
from arena.classroom.matching import ClassList, sender_of
from arena.classroom.naming import is_anonymous
from arena.classroom.receipt import Arrival, Receipt, Received
from arena.classroom.receiving import ClassOptions, Target, prepare, target_of
from arena.classroom.waiting import what_waits
from arena.model.people import Sender
from arena.store import assignments, people, roster, zones
from arena.store.assignments import LOOSE, Assignment, HandIn
from arena.store.home import Home
from arena.store.roster import SubmittedBot
from arena.submissions.check import Findings
from arena.submissions.lookup import version_named
from arena.submissions.submission import SubmitOptions, Submitted, submit_bot, take_bot
from arena.workers.listener import Listener
from arena.workers.pools import RunOptions, open_builder


def submit_one(
    home: Home,
    source: str,
    name: str | None,
    options: SubmitOptions,
    run_options: RunOptions,
    listener: Listener,
    class_options: ClassOptions,
) -> Submitted | Received:
    """Submit the bot at a path or a git URL, or correct a hand-in that is stored."""
    target = target_of(home, class_options.for_file, options)
    stored_name, _, version = roster.name_for(home, source, target.name).partition("@")
    stored = None if os.path.lexists(source) else roster.find(home, stored_name)
    if stored and stored.is_handed_in:
        return _correct(home, stored, version, name=name, options=options, target=target, listener=listener)

    bot = take_bot(home, source, name, options)
    sender = _sender(home, bot, options, target, is_own=class_options.anonymous is False)
    if sender is None:
        options = options._replace(at=options.at and placed_in(target.zone, options.at))
        divisions = (lambda home, bot: target.divisions) if target.name else options.divisions
        return submit_bot(home, bot, options, divisions, run_options, listener)

    if options.note:
        raise BadInput("a hand-in has no note, since that could name its author. Leave out --note.")
    builder = open_builder(home, run_options, listener, strangers=True)
    now = timestamp()
    row = HandIn(
        key=BY_ITSELF,
        sender=sender,
        taken_at=now,
        # The time at which a teacher enters a student's work does not show when the student sent it.
        at=timestamp(placed_in(target.zone, options.at)) if options.at else now,
        is_timed=options.at is not None,
        source_hash=bot.source_hash,
    )
    with home.writing():
        assignment, _ = prepare(home, target, [], class_options)
        receipt = Receipt(home, assignment)
        row = _addressed(home, receipt.intake, row, roster.find(home, bot.name))
        arrival = Arrival(shown_as=bot.name, label=bot.name, attempts=[[row]], bots=[bot])
        receipt.store([arrival], checked_author(options.author or ""))
    (received,) = receipt.checked(builder, target.divisions, listener)
    assert received.hand_in
    if received.hand_in.doubt:
        roll = read_roll(home, assignment, target.terms)._replace(students=[], unmatched=[received.hand_in])
        listener.note("\n".join(what_waits(roll, class_options.program, class_options.for_file)))
    _tell_time(home, received.hand_in, target.name, target.terms, listener)
    return received


def _sender(home: Home, bot: Bot, options: SubmitOptions, target: Target, *, is_own: bool) -> Sender | None:
    """Return who sent this bot if it is a hand-in, or None if it is no part of the class."""
    existing = roster.find(home, bot.name)
    if existing:
        return sender_of(bot.name, "") if existing.is_handed_in else None
    if is_own:
        return None
    assignment = assignments.find(home, target.name) or assignments.with_latest_list(home)
    class_list = ClassList(people.participants(home, assignment.id) if assignment else [])
    by_name = sender_of(bot.name, "")
    by_author = sender_of(bot.name, options.author or bot.author)
    for sender in (by_name, by_author):
        if class_list.match([sender])[sender].people:
            return sender
    # Its name may be a student's, however it is spelt.
    return by_author if target.name or is_anonymous(home) else None


def _addressed(home: Home, intake: Intake, row: HandIn, named: SubmittedBot | None) -> HandIn:
    """Return the row with its owner and its bot. `named` is the class's bot that has the name given."""
    if named:
        earlier = [hand_in for hand_in in assignments.all_hand_ins(home) if hand_in.bot_id == named.id]
        if earlier:
            last = earlier[-1]
            row = replace(row, sender=last.sender, person_id=last.person_id, owner_id=last.owner_id)
        row = intake.under_this_list(replace(row, owner_id=row.owner_id or named.owner_id))
    else:
        (row,) = intake.match([row])
    bot = roster.of_owner(home, row.owner_id) if row.owner_id else named
    return replace(row, bot_id=bot.id if bot else 0)


def _correct(
    home: Home,
    bot: SubmittedBot,
    version: str,
    *,
    name: str | None,
    options: SubmitOptions,
    target: Target,
    listener: Listener,
) -> Received:
    """Give a stored hand-in another owner or another time, or choose it among its rivals."""
    source_hash = version_named(bot, version).source_hash if version else None
    with home.writing():
        places = _places_of(home, bot, source_hash, target.name)
        if not places:
            raise BadInput(
                f"{bot.name} has no such hand-in for {target.name or 'any assignment'}. Give a path."
            )
        latest_assignment, _ = places[0]
        if is_closed(home, latest_assignment):
            raise BadInput(
                f"{latest_assignment.name} is closed, so the hand-ins of {bot.name} stay as they are."
            )
        for assignment, stored in places:
            own = [assignments.update_hand_in(home, replace(hand_in, is_retired=False)) for hand_in in stored]
            passed = [hand_in for hand_in in own if hand_in.status == "passed"]
            latest = latest_of(passed or own)
            assert latest
            chosen = latest
            if name:
                moved = _give_to(home, assignment, own, name)
                chosen = moved[own.index(chosen)]
            if options.at:
                zone = zones.find(home, assignment.name) or target.zone
                chosen = _set_time(home, assignment, chosen, timestamp(placed_in(zone, options.at)))
            elif version and not name:
                chosen = assignments.update_hand_in(home, replace(chosen, taken_at=timestamp()))
        roster.bring_back(home, chosen.bot_id)
    _tell_time(home, chosen, assignment.name, stored_terms(home, assignment.name), listener)
    findings = findings_in(home, chosen) or Findings("", "")
    findings.name, findings.version = chosen.bot, chosen.version
    return Received(name or bot.name, "corrected", findings, chosen, is_anonymous=bot.is_anonymous)


def _places_of(
    home: Home, bot: SubmittedBot, source_hash: str | None, name: str
) -> list[tuple[Assignment, list[HandIn]]]:
    """Return the assignment whose hand-ins of this bot are meant, with those hand-ins.

    Without a name, that is the latest. If its hand-ins are loose and only repeat the last assignment's, that
    one is meant too.
    """
    places: list[tuple[Assignment, list[HandIn]]] = []
    with_work = assignments.with_own_work(home)
    newest_first = sorted(with_work, key=lambda assignment: (assignment.name != LOOSE, -assignment.id))
    for assignment in newest_first:
        own = [hand_in for hand_in in assignments.hand_ins(home, assignment) if hand_in.bot_id == bot.id]
        own = [hand_in for hand_in in own if source_hash in (None, hand_in.source_hash)]
        if own and (not name or assignments.find(home, name) == assignment):
            places.append((assignment, own))
    if len(places) > 1:
        (newest, new_hand_ins), (previous, old_hand_ins) = places[:2]
        known = {hand_in.submission_id for hand_in in old_hand_ins}
        only_repeats = all(hand_in.submission_id in known for hand_in in new_hand_ins)
        if newest.name == LOOSE and only_repeats and not is_closed(home, previous):
            return places[:2]
    return places[:1]


def retire(home: Home, given: str) -> SubmittedBot:
    """Take a bot out of future runs. In a class, assignments before its latest stay as they are."""
    with home.writing():
        bot = roster.retire(home, roster.name_for(home, given))
        latest = [hand_in for _, own in _places_of(home, bot, None, "") for hand_in in own]
        waiting = [
            hand_in
            for hand_in in assignments.all_hand_ins(home)
            if hand_in.bot_id == bot.id and hand_in.doubt
        ]
        is_open = {assignment.id: not is_closed(home, assignment) for assignment in assignments.every(home)}
        for hand_in in [*latest, *waiting]:
            if is_open[hand_in.assignment_id]:
                assignments.update_hand_in(home, replace(hand_in, is_retired=True))
    return bot


def _give_to(home: Home, assignment: Assignment, hand_ins: Sequence[HandIn], name: str) -> list[HandIn]:
    roll = read_roll(home, assignment, Terms())
    if not roll.has_list:
        raise BadInput(
            f"there is no class list, so nobody has the id {quoted(name)}. Give one with --people."
        )
    members = [roll.students[row].participant for row in Finder(roll.students).rows_of(name)]
    person_id = members[0].person_id if len(members) == 1 else None
    # Of a group's rows, only the one that matched nobody is in doubt.
    meant = [hand_in for hand_in in hand_ins if hand_in.owner_id is None] or hand_ins
    intake = Intake(home, assignment)
    moved = []
    for hand_in in hand_ins:
        if hand_in in meant:
            if person_id and hand_in.owner_id is None and _has_lasting_sender(hand_in):
                people.add_aliases(home, person_id, "given", [hand_in.sender.id or hand_in.sender.name])
            owned = replace(hand_in, person_id=person_id, owner_id=members[0].owner_id, doubt="", suspects=())
            hand_in = intake.reassign(owned)
        moved.append(hand_in)
    intake.apply_worksheet()
    return moved


def _has_lasting_sender(hand_in: HandIn) -> bool:
    """Return whether its sender's id means the same person in every assignment.

    Anyone may give a file any name, and Moodle numbers its participants afresh for each assignment.
    """
    origin = hand_in.key.partition(":")[0]
    return origin not in (BY_ITSELF, "folder", "Moodle")


def _set_time(home: Home, assignment: Assignment, chosen: HandIn, at: str) -> HandIn:
    """Give this time to every hand-in of the bot that has the same files."""
    for hand_in in assignments.hand_ins(home, assignment):
        if (hand_in.bot_id, hand_in.source_hash) == (chosen.bot_id, chosen.source_hash):
            assignments.update_hand_in(home, replace(hand_in, at=at, is_timed=True, site_mark=""))
            roster.set_time(home, hand_in.submission_id, at)
    return replace(chosen, at=at, is_timed=True, site_mark="")


def _tell_time(home: Home, hand_in: HandIn, name: str, terms: Terms, listener: Listener) -> None:
    if not hand_in.is_timed:
        if not hand_in.site_mark:
            listener.note("Its time is unknown, so it is not late. --submitted-at gives it one.")
        return
    when = shown_in(zones.shown_in(home, name), hand_in.at)
    listener.note(f"Version {hand_in.version} counts as handed in at {when}.")
    roll = read_roll(home, assignments.find(home, name), terms)
    for student in roll.students:
        work = student.work
        if any(own.id == hand_in.id for own in work.hand_ins) and work.deadline and work.is_late(hand_in):
            listener.note(f"That is after the deadline of {name}.")
            break
