"use strict";

// Keeps a page up to date by asking for it again. The server answers 304 while nothing has changed.
(() => {
  const EVERY_MS = 3000;
  let shown = null;

  async function refresh() {
    const response = await fetch(location.href, { cache: "no-cache" });
    const page = await response.text();
    if (!response.ok || page === shown) return;
    shown = page;
    const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("main");
    const main = document.querySelector("main");
    if (fresh.isEqualNode(main)) return;

    // A reader keeps the place in a wide table, and the link that has the focus.
    const scrolled = [...main.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
    const focused = [...main.querySelectorAll("a")].indexOf(document.activeElement);
    main.replaceWith(fresh);
    fresh.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
    fresh.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
  }

  async function poll() {
    // A server that is restarting is simply asked again.
    if (!document.hidden) await refresh().catch(() => {});
    setTimeout(poll, EVERY_MS);
  }

  setTimeout(poll, EVERY_MS);
})();
