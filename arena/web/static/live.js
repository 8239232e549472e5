"use strict";

// Keeps a page up to date by asking for it again. Only what has changed is touched, so a reader keeps the focus,
// the scroll, what was typed and what was opened.
const live = (() => {
  const EVERY_MS = 3000;
  const AT_MOST_MS = 30000;
  const settings = { headers: () => ({}), refused: () => {} };
  let shown = null;

  const isSame = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

  function update(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.data !== fresh.data) old.data = fresh.data;
      return;
    }
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    // Moving a node would take its focus, so those that stand before it go instead.
    const wanted = [...fresh.childNodes];
    const ids = new Set(wanted.map((node) => node.id).filter(Boolean));
    let next = old.firstChild;
    for (const node of wanted) {
      let twin = next;
      while (twin && !isSame(twin, node) && (node.id || !ids.has(twin.id))) twin = twin.nextSibling;
      if (!twin || !isSame(twin, node)) {
        old.insertBefore(node, next);
        continue;
      }
      while (next !== twin) next = drop(next);
      update(twin, node);
      next = twin.nextSibling;
    }
    while (next) next = drop(next);
  }

  function drop(node) {
    const next = node.nextSibling;
    node.remove();
    return next;
  }

  // Returns whether the server answered with the page.
  async function refresh() {
    const response = await fetch(location.href, { cache: "no-cache", headers: settings.headers() }).catch(() => null);
    const page = await response?.text().catch(() => null);
    if (response?.status === 401) settings.refused();
    else sayIfStale(!response?.ok || !page);
    if (!response?.ok || !page) return false;
    if (page !== shown) {
      shown = page;
      update(document.querySelector("main"), new DOMParser().parseFromString(page, "text/html").querySelector("main"));
      document.dispatchEvent(new Event("refreshed"));
    }
    return true;
  }

  function sayIfStale(isStale) {
    document.getElementById("stale").hidden = !isStale;
    document.body.classList.toggle("stale", isStale);
  }

  async function poll(pause) {
    const isWell = document.hidden || (await refresh());
    const next = isWell ? EVERY_MS : Math.min(2 * pause, AT_MOST_MS);
    setTimeout(poll, next, next);
  }

  setTimeout(poll, EVERY_MS, EVERY_MS);
  return Object.assign(settings, { refresh });
})();
