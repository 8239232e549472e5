"use strict";

// Returns a frame, a table or a grid, from the one before it and what has changed. An unchanged row is null.
function withChanges(before, changes) {
  if (!before || !changes) return changes;
  const now = { ...before, ...changes };
  for (const key of ["table", "grid"]) if (changes[key]) now[key] = withChanges(before[key], changes[key]);
  if (changes.rows) now.rows = changes.rows.map((row, index) => row ?? before.rows[index]);
  return now;
}

// The replay's controls: which frame is shown, through whose eyes, and the address that leads back to it.
(() => {
  const byId = (id) => document.getElementById(id);
  const match = { ...JSON.parse(byId("match").textContent), seat: JSON.parse(byId("viewer").dataset.bottom) };
  const { frames } = match;
  frames.forEach((changes, index) => (frames[index] = withChanges(frames[index - 1], changes)));
  const last = frames.length - 1;
  const [felt, list, scrub, eyes, speed, resume] = ["felt", "moves", "scrub", "eyes", "speed", "resume"].map(byId);
  const chart = byId("chances") && chanceChart(byId("chances"), match, jump);
  let at = 0;
  let timer = null;
  let addressTimer = null;

  const viewer = () => (eyes.value === "" ? null : Number(eyes.value));
  const address = () => `#${frames[at].anchor}${viewer() === null ? "" : `&seat=${viewer()}`}`;

  function drawForViewer() {
    const rows = frames.map((frame, index) => {
      const row = frameRow(frame, viewer());
      row.addEventListener("click", () => {
        jump(index);
        felt?.scrollIntoView({ block: "nearest" });
      });
      return row;
    });
    list.replaceChildren(...rows);
    chart?.draw(viewer());
  }

  function offerToResume() {
    const address = new URL(resume.href);
    address.searchParams.set("moves", frames.slice(0, at + 1).filter((frame) => frame.number !== null).length);
    const seat = viewer() ?? frames.slice(at + 1).find((frame) => frame.seat !== null)?.seat ?? 0;
    address.searchParams.set("seat", seat);
    address.searchParams.set("bots", match.bots.filter((_, each) => each !== seat));
    resume.href = address;
    resume.classList.toggle("absent", at === last);
  }

  function show(index) {
    const before = at;
    at = Math.max(0, Math.min(last, index));
    const frame = frames[at];
    if (felt) drawFrame(felt, match, frame, viewer(), at === before + 1);

    const link = element("a", "", frame.title);
    link.href = address();
    link.title = "A link to this moment";
    byId("caption").replaceChildren(link, element("span", "", ...frameWords(frame, viewer())));
    chart?.mark(at);
    if (resume) offerToResume();
    scrub.value = at;
    scrub.setAttribute("aria-valuetext", frame.title);

    const row = list.children[at];
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    row.setAttribute("aria-current", "step");
    list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
  }

  function go(index) {
    show(index);
    // Browsers refuse a flood of changes to the address, and scrubbing would make one.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", address()), 150);
  }

  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, Number(speed.value)) : null;
    byId("play").setAttribute("aria-pressed", playing);
  }

  function advance() {
    go(at + 1);
    if (at === last) setPlaying(false);
  }

  function jump(index) {
    setPlaying(false);
    go(index);
  }

  function toggle() {
    if (timer !== null) return setPlaying(false);
    go(at === last ? 0 : at + 1);
    setPlaying(true);
  }

  function lookThrough(option) {
    eyes.selectedIndex = option % eyes.length;
    drawForViewer();
    go(at);
  }

  function followAddress() {
    clearTimeout(addressTimer);
    const parts = location.hash.slice(1).split("&");
    eyes.selectedIndex = 1 + match.bots.findIndex((_, seat) => !eyes.hidden && parts.includes(`seat=${seat}`));
    drawForViewer();
    show(frames.findIndex((frame) => parts.includes(frame.anchor)));
  }

  const KEYS = {
    ArrowLeft: () => jump(at - 1),
    ArrowRight: () => jump(at + 1),
    Home: () => jump(0),
    End: () => jump(last),
    " ": toggle,
    v: () => eyes.hidden || lookThrough(eyes.selectedIndex + 1),
  };
  const BUTTONS = { first: KEYS.Home, back: KEYS.ArrowLeft, play: toggle, next: KEYS.ArrowRight, last: KEYS.End };
  KEYS.V = KEYS.v;

  for (const [id, act] of Object.entries(BUTTONS)) {
    byId(id).addEventListener("click", act);
    // A button that kept the focus after a click would take the space bar.
    byId(id).addEventListener("mousedown", (event) => event.preventDefault());
  }
  document.addEventListener("keydown", (event) => {
    const taken = event.altKey || event.ctrlKey || event.metaKey || (event.key === " " && event.target.matches("select, button, summary"));
    if (taken || !Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    KEYS[event.key]();
  });
  scrub.addEventListener("input", () => jump(Number(scrub.value)));
  eyes.addEventListener("change", () => lookThrough(eyes.selectedIndex));
  speed.addEventListener("change", () => setPlaying(timer !== null));
  window.addEventListener("hashchange", () => {
    followAddress();
    felt?.scrollIntoView({ block: "nearest" });
  });

  scrub.max = last;
  followAddress();
})();
