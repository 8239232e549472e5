"use strict";

// Draws one frame of a match as a card table. The frames come from arena/web/frames.py.
const drawFelt = (() => {
  // U+FE0E keeps phones from drawing the suits as emoji.
  const SUITS = { C: "♣\uFE0E", D: "♦\uFE0E", H: "♥\uFE0E", S: "♠\uFE0E" };
  const SUIT_NAMES = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
  const PLACES = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"];
  const CHIPS = 3;
  // By the number of seats, how many sit at each side, clockwise from the viewer.
  const SIDES = ["bottom", "left", "top", "right"];
  const SEATING = {
    2: [1, 0, 1, 0], 3: [1, 0, 2, 0], 4: [1, 1, 1, 1], 5: [1, 1, 2, 1],
    6: [2, 1, 2, 1], 7: [2, 1, 3, 1], 8: [3, 1, 3, 1],
  };

  const redIf = (suit) => ("DH".includes(suit) ? "red" : "");

  function labelled(node, label) {
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", label);
    return node;
  }

  function card(classes, corner, face, label) {
    const parts = [element("span", "corner", corner), element("span", "face", face)];
    return labelled(element("div", `card ${classes}`, ...parts), label);
  }

  const back = () => labelled(element("div", "card back"), "a hidden card");

  const GAMES = {
    "down-under": {
      card(name) {
        const sign = { reverse: "⇄", x2: "×2", "-10": "−10" }[name] ?? name;
        const colour = isNaN(name) ? "purple" : name <= 0 ? "blue" : name > 10 ? "red" : "";
        return card(sign.length > 2 ? `${colour} long` : colour, sign, sign, name);
      },
      dial(table) {
        const costly = table.total > 77 || (table.total !== 0 && table.total % 11 === 0);
        return [element("div", costly ? "dial costly" : "dial", table.total), "total"];
      },
      holdings(table, seat) {
        const chip = (_, index) => element("span", index < table.chips[seat] ? "chip" : "chip paid");
        const chips = element("span", "chips", ...Array.from({ length: CHIPS }, chip));
        return table.out[seat] ? element("span", "count", "out") : labelled(chips, `chips: ${table.chips[seat]}`);
      },
      demand: (table) => (table.doubled ? `${table.to_play} to play` : ""),
    },
    "crazy-eights": {
      card([letter, suit]) {
        const rank = letter === "T" ? "10" : letter;
        return card(`suited ${redIf(suit)}`, `${rank}\n${SUITS[suit]}`, SUITS[suit], `${rank} of ${SUIT_NAMES[suit]}`);
      },
      dial: (table) => [element("div", `dial suit ${redIf(table.suit)}`, SUITS[table.suit]), SUIT_NAMES[table.suit]],
      holdings(table, seat, rules) {
        const size = table.hands[seat].length;
        const points = rules.points ? ` · ${table.scores[seat]} pts` : "";
        return element("span", "count", `${size} ${size === 1 ? "card" : "cards"}${points}`);
      },
      demand: (table) => (table.owed ? `${table.owed} to draw` : ""),
    },
  };

  function drawSeat(match, frame, seat, viewer) {
    const game = GAMES[match.game];
    const { table } = frame;
    const cards = table.hands[seat].map((name) => (viewer === null || viewer === seat ? game.card(name) : back()));
    if (frame.seat === seat && table.drew) cards.slice(-table.drew).forEach((drawn) => drawn.classList.add("fresh"));

    const plate = element("div", "plate", element("b", "", match.bots[seat]), game.holdings(table, seat, match.rules));
    plate.title = `Seat ${seat}: ${match.bots[seat]}`;
    if (table.forfeited.includes(seat)) plate.append(element("span", "badge forfeit", "forfeit"));
    if (frame === match.frames.at(-1)) {
      const place = match.places[seat];
      plate.append(element("span", place === 1 ? "badge won" : "badge", PLACES[place - 1]));
    }

    const node = element("div", "seat", plate, element("div", "hand", ...cards.map((one) => element("div", "slot", one))));
    node.dataset.seat = seat;
    node.classList.toggle("to-move", table.to_move === seat);
    node.classList.toggle("out", Boolean(table.out?.[seat]));
    return node;
  }

  function drawCentre(game, table) {
    const figure = (picture, caption) => element("figure", "", picture, element("figcaption", "", caption));
    const gap = () => element("div", "card none");
    const pile = element("div", "pile", ...(table.pile.length ? table.pile.map((name) => game.card(name)) : [gap()]));
    const direction = table.direction === 1 ? "↻ clockwise" : "↺ anticlockwise";
    const status = [`round ${table.round}`, direction, game.demand(table)].filter(Boolean).join(" · ");
    return element(
      "div", "centre",
      figure(element("div", "stock", table.stock ? back() : gap()), `stock ${table.stock}`),
      figure(pile, "pile"),
      figure(...game.dial(table)),
      element("div", "status", status),
    );
  }

  function fly(node, from) {
    const [start, end] = [from.getBoundingClientRect(), node.getBoundingClientRect()];
    const x = start.x + start.width / 2 - end.x - end.width / 2;
    const path = [{ transform: `translate(${x}px, ${start.y - end.y}px)` }, { transform: "none" }];
    node.animate(path, { duration: 240, easing: "ease-out" });
  }

  return (felt, match, frame, viewer, moving) => {
    const seats = match.bots.length;
    let next = viewer ?? 0;
    const sides = SIDES.map((side, index) => {
      const sitting = Array.from({ length: SEATING[seats][index] }, () => next++ % seats);
      return element("div", `side ${side}`, ...sitting.map((seat) => drawSeat(match, frame, seat, viewer)));
    });
    felt.classList.toggle("crowded", seats > 3);
    felt.replaceChildren(...sides, drawCentre(GAMES[match.game], frame.table));

    if (!moving || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    if (frame.table.played) {
      fly(felt.querySelector(".pile").lastChild, felt.querySelector(`[data-seat="${frame.seat}"] .hand`));
    }
    for (const fresh of felt.querySelectorAll(".fresh")) fly(fresh, felt.querySelector(".stock"));
  };
})();
