"use strict";

// A frame in words, for the caption and the list of moves. `viewer` is a seat, or null for all cards.
function frameWords(frame, viewer) {
  // A note or a fault's message may give away the seat's cards.
  const isOpen = viewer === null || viewer === frame.seat;
  const standIn = frame.is_stand_in && element("span", "tag", "stand-in");
  if (standIn) standIn.title = "Its bot has forfeited, so the arena makes random moves in this seat.";
  return [
    standIn,
    frame.is_opening && element("span", "tag", "random opening"),
    frame.seen[viewer] ?? frame.said,
    frame.cause && element("span", "cause", ` ${frame.cause}`),
    isOpen && frame.note && element("span", "note", frame.note),
    frame.fault && element("span", "fault", isOpen ? frame.fault : frame.kind),
    frame.result && element("span", "result", frame.result),
  ];
}

function frameRow(frame, viewer) {
  const parts = [element("span", "", frame.number), element("span", "", !frame.said && frame.title, ...frameWords(frame, viewer))];
  return element("li", frame.seat === null && frame.number === null ? "round" : "", ...parts);
}
