"use strict";

// Draws one frame of a match as a card table. arena/web/frames.py makes the frames from the game's pictures.
const drawFelt = (() => {
  const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];
  // By the number of seats, how many sit at each side, clockwise from the viewer.
  const SIDES = ["bottom", "left", "top", "right"];
  const SEATING = {
    2: [1, 0, 1, 0], 3: [1, 0, 2, 0], 4: [1, 1, 1, 1], 5: [1, 1, 2, 1],
    6: [2, 1, 2, 1], 7: [2, 1, 3, 1], 8: [3, 1, 3, 1],
  };

  function labelled(node, label) {
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", label);
    return node;
  }

  function card({ face, corner, label, colour }) {
    const node = element("div", `card ${colour}`, element("span", "corner", corner), element("span", "face", face));
    node.classList.toggle("tall-corner", corner.includes("\n"));
    node.classList.toggle("long", [...face].length > 2);
    return labelled(node, label);
  }

  const back = () => labelled(element("div", "card back"), "a hidden card");

  function drawChips([left, length]) {
    const chip = (_, index) => element("span", index < left ? "chip" : "chip paid");
    return labelled(element("span", "chips", ...Array.from({ length }, chip)), `chips: ${left}`);
  }

  function drawSeat(match, frame, seat, viewer) {
    const { table } = frame;
    const { hand, just_drawn: drawn, text, chips, is_out: isOut, sees } = table.seats[seat];
    const cards = hand.map((index) => (viewer === null || viewer === seat ? card(match.cards[index]) : back()));
    if (drawn) cards.slice(-drawn).forEach((fresh) => fresh.classList.add("fresh"));

    const holdings = [chips && drawChips(chips), text && element("span", "count", text)];
    const plate = element("div", "plate", element("b", "", match.short_names[seat]), ...holdings);
    plate.title = `Seat ${seat}: ${match.bots[seat]}`;
    if (table.forfeited.includes(seat)) plate.append(element("span", "badge forfeit", "forfeit"));
    if (frame === match.frames.at(-1)) {
      const place = match.places[seat];
      plate.append(element("span", place === 1 ? "badge won" : "badge", PLACES[place - 1] ?? `#${place}`));
    }

    const node = element(
      "div", "seat", plate,
      (hand.length > 0 || !table.is_board) && element("div", "hand", ...cards.map((one) => element("div", "slot", one))),
      sees && (viewer === null || viewer === seat) && element("pre", "", sees),
    );
    node.dataset.seat = seat;
    node.classList.toggle("to-move", table.to_move === seat);
    node.classList.toggle("out", isOut);
    return node;
  }

  function drawCentre(match, { pile, stock, dial, status }) {
    const figure = (picture, caption) => element("figure", "", picture, element("figcaption", "", caption));
    const gap = () => element("div", "card none");
    const discards = pile.map((index) => card(match.cards[index]));
    return element(
      "div", "centre",
      stock !== null && figure(element("div", "stock", stock ? back() : gap()), `stock ${stock}`),
      figure(element("div", "pile", ...(pile.length ? discards : [gap()])), "pile"),
      dial && figure(element("div", `dial ${dial.look}`, dial.face), dial.caption),
      element("div", "status", status),
    );
  }

  function fly(node, from) {
    if (!from) return;
    const [start, end] = [from.getBoundingClientRect(), node.getBoundingClientRect()];
    const x = start.x + start.width / 2 - end.x - end.width / 2;
    const path = [{ transform: `translate(${x}px, ${start.y - end.y}px)` }, { transform: "none" }];
    node.animate(path, { duration: 240, easing: "ease-out" });
  }

  return (felt, match, frame, viewer, moving) => {
    const seats = match.bots.length;
    const seating = SEATING[seats] ?? [Math.floor(seats / 2) - 1, 1, Math.ceil(seats / 2) - 1, 1];
    let next = viewer ?? 0;
    const sides = SIDES.map((side, index) => {
      const sitting = Array.from({ length: seating[index] }, () => next++ % seats);
      return element("div", `side ${side}`, ...sitting.map((seat) => drawSeat(match, frame, seat, viewer)));
    });
    felt.classList.toggle("crowded", seats > 3);
    felt.classList.toggle("with-board", frame.table.is_board);
    felt.replaceChildren(...sides, (frame.table.is_board ? drawBoard : drawCentre)(match, frame.table));

    if (!moving || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    if (frame.table.just_played) {
      fly(felt.querySelector(".pile").lastChild, felt.querySelector(`[data-seat="${frame.seat}"] .hand`));
    }
    for (const fresh of felt.querySelectorAll(".fresh")) fly(fresh, felt.querySelector(".stock"));
  };
})();
