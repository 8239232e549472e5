"use strict";

// A member's page is the same address, asked for with the token.
(() => {
  let isRefused = false;
  const say = (text) => document.getElementById("refusal")?.replaceChildren(text);
  const sayIfRefused = () => isRefused && say("That token is unknown or revoked. Ask the organiser for one.");

  async function show() {
    isRefused = false;
    if (await live.refresh()) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    else if (!isRefused) say("The server does not answer. This page keeps trying.");
  }

  async function remove(button) {
    const address = `api/bots/${encodeURIComponent(button.dataset.remove)}`;
    const response = await fetch(address, { method: "DELETE", headers: token.headers() }).catch(() => null);
    if (response?.ok) return live.refresh();
    const { error } = (await response?.json().catch(() => null)) ?? {};
    button.replaceWith(Object.assign(document.createElement("p"), { className: "bad", role: "alert", textContent: `Error: ${error ?? "the server does not answer."}` }));
  }

  live.headers = token.headers;
  live.refused = () => {
    token.set("");
    isRefused = true;
    sayIfRefused();
  };
  document.addEventListener("refreshed", sayIfRefused);
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    token.set(document.getElementById("token").value);
    show();
  });
  document.addEventListener("click", ({ target }) => target.id === "leave" && token.set(""));
  document.addEventListener("click", ({ target }) => target.dataset.remove && remove(target));
  if (token.get()) show();
})();
