"use strict";

// Draws one frame of a match as a card table. arena/publish/frames.py makes the frames from the game's pictures.
const drawFelt = (() => {
  const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];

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

  const back = () => element("div", "card back");

  function drawChips([left, length]) {
    const chip = (_, index) => element("span", index < left ? "chip" : "chip paid");
    return labelled(element("span", "chips", ...Array.from({ length }, chip)), `chips: ${left}`);
  }

  function drawBadge(places, seat, forfeited) {
    const place = places[seat];
    if (!forfeited.length && places.every((other) => other === 1)) return element("span", "badge", "draw");
    const hasWon = place === 1 && !forfeited.includes(seat);
    return element("span", hasWon ? "badge won" : "badge", PLACES[place - 1] ?? `#${place}`);
  }

  function drawSeat(match, frame, seat, viewer) {
    const { table } = frame;
    const { hand, just_drawn: drawn, text, piece, chips, is_out: isOut, is_face_up: isFaceUp, sees } = table.seats[seat];
    const isOpen = viewer === null || viewer === seat;
    const cards = hand.map((index) => (isOpen || isFaceUp ? card(match.cards[index]) : back()));
    if (drawn) cards.slice(-drawn).forEach((fresh) => fresh.classList.add("fresh"));

    const holdings = [chips && drawChips(chips), text && element("span", "count", text)];
    const sample = piece && element("span", "sample", drawPiece(match.pieces[piece - 1]));
    if (sample) sample.setAttribute("aria-hidden", true);
    const plate = element("div", "plate", sample || null, element("b", "", match.short_names[seat]), ...holdings);
    plate.title = `Seat ${seat}: ${match.bots[seat]}`;
    if (table.forfeited.includes(seat)) plate.append(element("span", "badge forfeit", "forfeit"));
    if (frame.result) plate.append(drawBadge(match.places, seat, table.forfeited));

    const held = (hand.length > 0 || !table.is_board) && element("div", "hand", ...cards);
    if (held && !isOpen && !isFaceUp) labelled(held, `hidden cards: ${hand.length}`);
    const node = element("div", "seat", plate, held, sees && isOpen && element("pre", "", sees));
    node.dataset.seat = seat;
    node.classList.toggle("to-move", table.to_move === seat);
    node.classList.toggle("out", isOut);
    return node;
  }

  function drawCentre(match, { pile, pile_name: pileName, stock, dial, status }) {
    const figure = (picture, caption) => element("figure", "", picture, element("figcaption", "", caption));
    const gap = () => element("div", "card none");
    const discards = pile.map((index) => card(match.cards[index]));
    return element(
      "div", "centre",
      stock !== null && figure(element("div", "stock", stock ? back() : gap()), `stock ${stock}`),
      pileName && figure(element("div", "pile", ...(pile.length ? discards : [gap()])), pileName),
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

  // The table grows to hold what is on it, and does not shrink again, so that the controls stay where they are.
  function holdHeight(felt) {
    if (felt.dataset.width !== String(felt.offsetWidth)) felt.style.minHeight = "";
    felt.dataset.width = felt.offsetWidth;
    felt.style.minHeight = `${felt.offsetHeight}px`;
  }

  return (felt, match, frame, viewer, moving) => {
    const seats = match.bots.length;
    // The viewer sits at the bottom, and the others follow clockwise.
    const beside = Math.floor((seats - 1) / 3);
    const bottom = viewer ?? match.seat ?? frame.table.grid?.near_seat ?? 0;
    let next = bottom + 1;
    const side = (name, length) =>
      element("div", `side ${name}`, ...Array.from({ length }, () => drawSeat(match, frame, next++ % seats, viewer)));
    felt.classList.toggle("crowded", seats > 2);
    felt.classList.toggle("full", seats > 4);
    felt.classList.toggle("with-board", frame.table.is_board);
    felt.replaceChildren(
      side("left", beside), side("top", seats - 1 - 2 * beside), side("right", beside),
      (frame.table.is_board ? drawBoard : drawCentre)(match, frame.table, bottom), side("bottom", 1),
    );
    holdHeight(felt);

    if (!moving || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    if (frame.table.just_played) {
      fly(felt.querySelector(".pile").lastChild, felt.querySelector(`[data-seat="${frame.seat}"] .hand`));
    }
    for (const fresh of felt.querySelectorAll(".fresh")) fly(fresh, felt.querySelector(".stock"));
  };
})();
