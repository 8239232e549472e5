"use strict";

// A match in play: fetch the new frames, show each long enough to follow, and ask for the person's move.
(async () => {
  const byId = (id) => document.getElementById(id);
  const [felt, list, prompt] = ["felt", "moves", "prompt"].map(byId);
  const { root, key } = byId("live").dataset;
  const seat = Number(byId("live").dataset.bottom);
  const address = `${root}api/play/${key}`;
  const FRAME_MS = 800;
  const OWN_MOVE_MS = 450;
  const ROUND_END_MS = 1800;
  const HURRIED_MS = 250;
  const RETRY_MS = 2000;
  const LOOK_MS = 15000;
  const WARNING_SECONDS = 120;
  const match = { frames: [], seat };
  let at = -1;
  let shownUntil = 0;

  const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const say = (text) => prompt.textContent !== text && (prompt.textContent = text);
  const draw = (moving) => felt && drawFrame(felt, match, match.frames[at], seat, moving);

  function show(index, moving) {
    at = index;
    draw(moving);
    byId("caption").replaceChildren(...frameWords(match.frames[at], seat).filter(Boolean));
    list.children[at]?.remove();
    list.append(...match.frames.slice(list.children.length, at + 1).map((frame) => frameRow(frame, seat)));
    list.scrollTop = list.scrollHeight;
  }

  // Asks again after a failure of the network or of a proxy. The server's own refusals are thrown.
  async function ask(...request) {
    for (;;) {
      try {
        const answer = await starting.ask(...request);
        byId("problem").textContent = "";
        return answer;
      } catch (error) {
        if (error.status && error.status < 500) throw error;
        byId("problem").textContent = `${error.message} This page keeps trying.`;
        await sleep(RETRY_MS);
      }
    }
  }

  async function catchUp() {
    const news = await ask(`${address}?frames=${match.frames.length}`);
    if (!news.replay) return news;
    Object.assign(match, news.replay, { frames: [...match.frames.slice(0, news.start), ...news.replay.frames] });
    byId("aim").textContent = match.aim;
    const last = match.frames.length - 1;
    // After a reload, what came since the person's last move is shown again.
    if (at < 0) {
      show(news.status === "over" ? last : Math.min(news.seen, last), false);
      shownUntil = performance.now() + FRAME_MS;
    }
    while (at < last) {
      say("The others play…");
      await sleep(shownUntil - performance.now());
      show(at + 1, true);
      shownUntil = performance.now() + timeOnShow(match.frames[at], at === news.seen);
    }
    return news;
  }

  function timeOnShow({ table }, isOwnMove) {
    if (table?.seats[seat].is_out) return HURRIED_MS;
    if (table?.to_move === null) return ROUND_END_MS;
    return isOwnMove ? OWN_MOVE_MS : FRAME_MS;
  }

  function showForfeits(forfeits) {
    const panel = byId("forfeits");
    for (const { headline, details } of forfeits.slice(panel.children.length)) {
      const error = details && element("pre", "output", details);
      panel.append(element("div", "", element("b", "bad", headline), error));
      // A traceback says most in its last line.
      if (error) error.scrollTop = error.scrollHeight;
    }
  }

  // While the person thinks, the match may near its time limit, or be played or ended from another tab.
  async function watchTurn(news, listening) {
    const frames = match.frames.length;
    while (!listening.signal.aborted) {
      const hasMoved = news?.replay && news.start + news.replay.frames.length !== frames;
      if (news?.status !== "turn" || hasMoved) return listening.abort();
      byId("idle").hidden = (news.seconds_left ?? Infinity) > WARNING_SECONDS;
      await sleep(LOOK_MS);
      if (!listening.signal.aborted) news = await ask(`${address}?frames=${frames}`).catch(() => null);
    }
  }

  async function takeTurn(news) {
    const { choices, view } = news;
    Object.assign(byId("view"), { textContent: view, hidden: !view });
    // Drawing the table again would cut short the card that is still on its way.
    await Promise.allSettled((felt?.getAnimations({ subtree: true }) ?? []).map((each) => each.finished));
    const listening = new AbortController();
    const picked = pickMove({ choices, felt, buttons: byId("choices"), redraw: () => draw(false), say, listening });
    watchTurn(news, listening);
    const move = await picked;
    byId("idle").hidden = true;
    draw(false);
    say("The others play…");
    prompt.focus({ preventScroll: true });
    shownUntil = 0;
    // Another tab may have moved first. The next news shows that.
    if (move !== null) await ask(address, { method: "POST", body: { frames: match.frames.length, move } }).catch(() => null);
  }

  function outcome({ forfeits }) {
    if (forfeits.length === match.places.length - 1) return "You win by forfeit.";
    const place = match.places[seat];
    const level = match.places.filter((each) => each === place).length;
    if (level === match.places.length) return "A draw.";
    if (place === 1) return level > 1 ? "You share first place." : "You win!";
    return match.places.length === 2 ? "You lose." : `You finish in place ${place} of ${match.places.length}.`;
  }

  function end(text, hasReplay) {
    starting.forget(key);
    const [headline, ...details] = text.split("\n");
    say(headline);
    byId("problem").textContent = "";
    Object.assign(byId("view"), { textContent: details.join("\n"), hidden: !details.length });
    byId("review").hidden = !hasReplay;
    byId("ending").hidden = false;
    prompt.focus({ preventScroll: true });
  }

  byId("leave").addEventListener("click", async (event) => {
    event.preventDefault();
    await starting.leave(root, key);
    location.assign(event.target.href);
  });

  byId("stay").addEventListener("click", async () => {
    await ask(address, { method: "PUT" }).catch(() => null);
    byId("idle").hidden = true;
  });

  let news;
  try {
    for (;;) {
      news = await catchUp();
      showForfeits(news.forfeits);
      if (news.status === "turn") await takeTurn(news);
      if (news.status === "stopped") return end(news.problem, false);
      if (news.status === "over") break;
    }
  } catch (error) {
    if (!error.status) throw error;
    return end(error.message, false);
  }
  show(at, false);
  end(outcome(news), true);
})();
