"use strict";

// Lets a person pick one of the legal moves, on the drawn table or among buttons. arena/play/choices.py says
// which cards or cells make each move.
// Aborting `listening` withdraws the choices, and gives null.
function pickMove({ choices, felt, buttons, redraw, say, listening }) {
  return new Promise((resolve) => {
    // Each move is a path of clicks, and each click may land on any of a few nodes.
    const paths = choices.map((choice) => ({
      choice,
      clicks: choice.cards.length ? [`card ${choice.cards}`] : choice.cells.map(String),
    }));

    function nodesOf(click) {
      if (!click.startsWith("card ")) return [felt.querySelector(`[data-cell="${click}"]`)];
      return click.slice(5).split(",").map((place) => felt.querySelector(".bottom .hand").children[place]);
    }

    function finish({ move }) {
      resolve(move);
      listening.abort();
    }

    // The second click of a double click is not meant for whatever has appeared under it since the first.
    const onClick = (node, act) => node.addEventListener("click", (event) => event.detail > 1 || act());

    // Lays a real button over a card or a cell, so that the keyboard and screen readers work as everywhere.
    function offer(node, act, isPicked = false) {
      const button = element("button", isPicked ? "pick picked" : "pick");
      button.setAttribute("aria-label", `${node.getAttribute("aria-label")}${isPicked ? ", chosen" : ""}`);
      onClick(button, act);
      node.removeAttribute("role");
      node.removeAttribute("aria-label");
      for (const child of node.children) child.setAttribute("aria-hidden", true);
      node.classList.add("legal");
      node.append(button);
      // A piece is dropped into a column, wherever that is clicked.
      for (const row of node.closest(".holes")?.rows ?? []) {
        if (row.cells[node.cellIndex] !== node) onClick(row.cells[node.cellIndex], act);
      }
    }

    function button(label, act) {
      const made = element("button", "", label);
      onClick(made, act);
      return made;
    }

    function show(done) {
      const open = paths.filter(({ clicks }) => done.every((click, index) => clicks[index] === click));
      const whole = open.filter(({ clicks }) => clicks.length === done.length);
      if (done.length && open.length === 1 && whole.length) return finish(whole[0].choice);

      redraw();
      const nextOf = (among, depth) => new Set(among.map(({ clicks }) => clicks[depth]).filter(Boolean));
      const next = nextOf(open, done.length);
      for (const click of next) for (const node of nodesOf(click)) offer(node, () => show([...done, click]));
      // Another card or piece can be taken up without putting the first one down.
      for (const click of done.length ? new Set([...done, ...nextOf(paths, 0)]) : []) {
        const isPicked = done.includes(click);
        for (const node of next.has(click) ? [] : nodesOf(click)) offer(node, () => show(isPicked ? [] : [click]), isPicked);
      }
      if (felt?.querySelector(".hand .legal")) felt.querySelector(".bottom .hand").classList.add("choosing");
      buttons.replaceChildren(...whole.map(({ choice }) => button(choice.label, () => finish(choice))));
      say(!done.length ? "Your move." : next.size ? "Where to?" : "Which one?");

      const onward = next.size ? nodesOf([...next][0])[0].querySelector(".pick") : buttons.firstChild;
      for (const click of done.length ? next : []) for (const node of nodesOf(click)) node.classList.add("target");
      // The focus is not taken from someone who reads elsewhere on the page.
      const { activeElement: focused } = document;
      if (focused === document.body || focused.id === "prompt") onward.focus({ preventScroll: true });
    }

    // An arrow goes to the nearest choice in its direction.
    function step([right, down]) {
      const middle = (node) => {
        const { x, y, width, height } = node.getBoundingClientRect();
        // A column is one choice, however high it is filled.
        return [x + width / 2, node.closest(".holes") ? 0 : y + height / 2];
      };
      const all = [...(felt?.querySelectorAll(".pick") ?? []), ...buttons.children];
      if (!all.includes(document.activeElement)) return false;
      const [x, y] = middle(document.activeElement);
      const ahead = all.map((node) => {
        const [dx, dy] = [middle(node)[0] - x, middle(node)[1] - y];
        const along = dx * right + dy * down;
        return { node, along, cost: along + 2 * Math.abs(dx * down + dy * right) };
      }).filter(({ along }) => along > 12);
      ahead.sort((a, b) => a.cost - b.cost)[0]?.node.focus();
      return true;
    }

    const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    document.addEventListener("keydown", (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.repeat && event.key === "Enter") event.preventDefault();
      else if (event.key === "Escape") show([]);
      else if (Object.hasOwn(ARROWS, event.key) && step(ARROWS[event.key])) event.preventDefault();
    }, { signal: listening.signal });
    listening.signal.addEventListener("abort", () => {
      buttons.replaceChildren();
      resolve(null);
    });
    show([]);
  });
}
