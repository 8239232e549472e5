"""A match as the frames that the replay viewer steps through. The viewer itself knows no rules."""

from collections.abc import Sequence
from typing import Any

from arena.games import Event, Game, Move
from arena.match.record import Record
from arena.match.retell import Step
from arena.report.story import result_lines, sentence
from arena.text import one_line

DRAWN_GAMES = ("down-under", "crazy-eights")
"""The games that static/felt.js has cards for. Any other is shown as a list of events."""

_PILE_DEPTH = 3

Frame = dict[str, Any]


def frames_of(game: Game, names: Sequence[str], steps: Sequence[Step], record: Record) -> list[Frame]:
    """One frame for each deal of a round, each move and each forfeit."""
    notes = {note.move: note.text for note in record.notes}
    faults = {fault.seat: fault for fault in record.faults}
    is_drawn = game.name in DRAWN_GAMES
    table: dict[str, Any] = {"forfeited": []}
    gone: set[int] = set()
    frames = []
    index = 0
    for step in steps:
        parts = _split_at_deal(step.events) if is_drawn and step.move else [step.events]
        for part, events in enumerate(parts):
            if step.seat is None:
                frame = _heading(None, "start", "Start")
            elif part:
                frame = _heading(None, f"round={events[0]['round']}", "New round")
            elif step.move is None:
                fault = faults[step.seat]
                frame = _heading(step.seat, f"forfeit={step.seat}", "Forfeit")
                frame |= {"kind": fault.kind, "fault": one_line(f"{fault.kind}: {fault.message}")}
                gone.add(step.seat)
            else:
                title = f"Move {index}{', by a stand-in' if step.seat in gone else ''}"
                frame = _heading(step.seat, f"move={index}", title)
                frame |= {"number": index, "note": one_line(notes.get(index, ""))}
                index += 1
            frame |= _words(game, names, events, frame["seat"], None if part else step.move)
            if is_drawn:
                table = _after_events(table, events, step.seat)
                table |= _from_views(step) if events is parts[-1] else {"to_move": None}
                frame["table"] = table
            frames.append(frame)
    if is_drawn:
        # A forfeit can end a match that the rules would go on with.
        table["to_move"] = None
    frames[-1]["result"] = " · ".join(result_lines(names, record))
    return frames


def _heading(seat: int | None, anchor: str, title: str) -> Frame:
    return {"seat": seat, "anchor": anchor, "title": title}


def _split_at_deal(events: Sequence[Event]) -> list[Sequence[Event]]:
    """A round's last card and the next round's deal come in one move, and each needs a picture."""
    for index, event in enumerate(events):
        if event["event"] == "deal":
            return [events[:index], events[index:]]
    return [events]


def _words(
    game: Game, names: Sequence[str], events: Sequence[Event], seat: int | None, move: Move | None
) -> Frame:
    """What is said with every card shown, and what is seen from each seat for which that differs."""
    subject = "" if seat is None else f"{names[seat]} "

    def tell(shown: Sequence[Event]) -> str:
        first, *rest = [sentence(event, names) for event in shown] or [f"{subject}moves" if move else ""]
        # The mover is named once, unless the list is of a plug-in's events, which do not name it at all.
        first = first if first.startswith(subject) else f"{subject.rstrip()}: {first}"
        return one_line(", ".join([first, *(part.removeprefix(subject) for part in rest)]))

    said = tell(events)
    seen = {viewer: tell(game.conceal(events, viewer)) for viewer in range(len(names))}
    return {"said": said, "seen": {viewer: text for viewer, text in seen.items() if text != said}}


def _from_views(step: Step) -> dict[str, Any]:
    public = {
        key: value for key, value in step.views[0].items() if key not in ("hand", "hand_sizes", "drawn")
    }
    return public | {"hands": [view["hand"] for view in step.views], "to_move": step.to_move}


def _after_events(before: dict[str, Any], events: Sequence[Event], seat: int | None) -> dict[str, Any]:
    """What views lack, such as the pile, and the end of a round, which no view ever shows."""
    table: dict[str, Any] = before | {"played": False, "drew": 0}

    def for_seat(key: str, value: object) -> list[object]:
        return [value if other == seat else old for other, old in enumerate(table[key])]

    for event in events:
        match event["event"]:
            case "deal":
                table |= {"round": event["round"], "pile": [event["top"]] if "top" in event else []}
            case "play":
                hand = list(table["hands"][seat])
                hand.remove(event["card"])
                table |= {key: event[key] for key in ("total", "suit") if key in event}
                table["pile"] = [*table["pile"], event["card"]][-_PILE_DEPTH:]
                table |= {"hands": for_seat("hands", hand), "played": True, "doubled": False, "owed": 0}
            case "draw":
                table["drew"] = len(event["cards"])
            case "reshuffle":
                table["pile"] = table["pile"][-1:]
            case "chip":
                table["chips"] = for_seat("chips", event["chips"])
            case "out":
                table["out"] = for_seat("out", True)
            case "score":
                table["scores"] = event["scores"]
            case "forfeit":
                table["forfeited"] = [*table["forfeited"], seat]
    return table
