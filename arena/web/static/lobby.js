"use strict";

// The form that chooses a match. The address may hold the first choices.
(async () => {
  const byId = (id) => document.getElementById(id);
  const [form, game, seats, seat, others] = ["lobby", "game", "seats", "seat", "opponents"].map(byId);
  const { root } = form.dataset;
  const wanted = Object.fromEntries(new URLSearchParams(location.search));
  const USUAL = ["careful", "mcts", "random"];
  const say = (text) => (byId("problem").textContent = text);

  async function readOffers() {
    const address = `${root}api/play${wanted.match ? `?match=${encodeURIComponent(wanted.match)}` : ""}`;
    return starting.ask(address, { headers: token.headers() }).catch((error) => {
      if (error.status !== 401) throw error;
      token.set("");
      return starting.ask(address);
    });
  }

  const offers = await readOffers().catch(({ message }) => void say(message));
  if (!offers) return;
  const plays = (bot, name, size) => (bot.games?.includes(name) ?? true) && (bot.seats?.includes(size) ?? true);
  // The address may name a bot for each other seat, by its key or its name.
  const named = (bots, index) => bots.find(({ key, name }) => [key, name].includes(wanted.bots?.split(",")[index]))?.key;
  const chosen = () => [...others.querySelectorAll("select")].map((select) => select.value);

  // Fills a list, and selects the first of `preferred` that it has.
  function fill(select, options, ...preferred) {
    select.replaceChildren(...options);
    const values = [...select.options].map((option) => option.value);
    select.value = preferred.find((value) => values.includes(value)) ?? values[0];
    return select;
  }

  // Returns the options for these games or bots, in their groups.
  function grouped(items) {
    return [...new Set(items.map((item) => item.group))].map((label) => {
      const options = items.filter((item) => item.group === label).map((item) => new Option(item.label ?? item.name, item.key));
      return Object.assign(element("optgroup", "", ...options), { label });
    });
  }

  function update() {
    const variant = offers.games.find((each) => each.key === game.value);
    byId("rules").href = `${root}rules?${new URLSearchParams({ game: variant.game })}`;
    const fitting = variant.seats.filter((size) => !first || plays(first, variant.game, size)).map(String);
    fill(seats, variant.seats.map((size) => new Option(size)), seats.value, wanted.seats, ...fitting);
    const size = Number(seats.value);
    const places = Array.from({ length: size }, (_, index) => new Option(`seat ${index}`, index));
    fill(seat, [new Option(wanted.match ? "the one to move" : "any", ""), ...places], seat.options.length ? seat.value : wanted.seat);

    const bots = offers.opponents.filter((bot) => plays(bot, variant.game, size));
    const missing = (wanted.bots?.split(",") ?? []).filter((name, index) => name && index < size - 1 && !named(bots, index));
    byId("missing").hidden = !missing.length;
    byId("missing").textContent = `Not on offer at this table: ${missing.join(", ")}. Choose who plays instead.`;
    const before = chosen();
    others.replaceChildren(...Array.from({ length: size - 1 }, (_, index) => {
      const list = fill(element("select"), grouped(bots), before[index], named(bots, index), onDisk[index]?.key, before.at(-1), first?.key, ...USUAL);
      return element("label", "", size > 2 ? `Opponent ${index + 1} ` : "Opponent ", list);
    }));
  }

  async function listIfGoing(key, title) {
    const news = await starting.ask(`${root}api/play/${key}`).catch((error) => ({ status: error.status ? "gone" : "waiting" }));
    if (!["waiting", "turn"].includes(news.status)) return starting.forget(key);
    const link = Object.assign(element("a", "", title), { href: `${root}play/${key}` });
    const end = Object.assign(element("button", "", "End it"), { type: "button" });
    const row = element("li", "", link, key === starting.current() && " (a new match takes its place)", " ", end);
    end.addEventListener("click", async () => {
      await starting.leave(root, key);
      row.remove();
      say("");
    });
    byId("going").querySelector("ul").append(row);
  }

  const onDisk = wanted.against ? [] : offers.opponents.filter((bot) => bot.key.startsWith("disk:"));
  const first = offers.opponents.find((bot) => bot.key === wanted.against) ?? onDisk[0];
  if (wanted.against && !first) say("That bot is not on offer. Choose another.");
  if (wanted.game && !offers.games.some((each) => each.key === wanted.game)) say("That game is not on offer. Choose another.");
  const suitable = offers.games.filter((each) => each.seats.some((size) => first && plays(first, each.game, size)));
  fill(game, grouped(offers.games), wanted.game, suitable[0]?.key);
  update();

  game.addEventListener("change", update);
  seats.addEventListener("change", update);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const position = wanted.match ? { match: Number(wanted.match), moves: Number(wanted.moves ?? 0) } : {};
    const wish = { game: game.value, against: chosen(), seat: seat.value ? Number(seat.value) : null, ...position };
    // Back then shows the same choices.
    const kept = { ...position, game: game.value, seats: seats.value, seat: seat.value, bots: chosen() };
    history.replaceState(null, "", `?${new URLSearchParams(kept)}`);
    starting.start(byId("start"), root, wish);
  });
  byId("resumed").hidden = !wanted.match;
  for (const [key, title] of Object.entries(starting.going())) listIfGoing(key, title);
  byId("start").disabled = false;
  byId("start").focus();
})();
