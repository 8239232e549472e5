"use strict";

// Starts a match and goes to it. A tab has one match at a time, so the one before it is left.
const starting = (() => {
  const current = () => sessionStorage.getItem("arena-match");

  // The matches that this browser has going, with a title for each key. They outlive their tabs.
  const going = () => JSON.parse(localStorage.getItem("arena-matches") ?? "{}");
  const remember = (key, title) => localStorage.setItem("arena-matches", JSON.stringify({ ...going(), [key]: title }));

  function forget(key) {
    remember(key, undefined);
    if (key === current()) sessionStorage.removeItem("arena-match");
  }

  // Returns the server's answer, or throws an error whose message is for the person.
  async function ask(address, { method = "GET", body, headers = {} } = {}) {
    const options = { method, body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
    const response = await fetch(address, options).catch(() => null);
    const answer = (await response?.json().catch(() => null)) ?? {};
    if (response?.ok) return answer;
    const message = answer.error ?? "the server does not answer.";
    throw Object.assign(new Error(message[0].toUpperCase() + message.slice(1)), { status: answer.error && response.status });
  }

  async function leave(root, key) {
    await ask(`${root}api/play/${key}`, { method: "DELETE" }).catch(() => null);
    forget(key);
  }

  async function start(button, root, wish) {
    button.disabled = true;
    try {
      const address = `${root}api/play?replaces=${current() ?? ""}`;
      const { key, title } = await ask(address, { method: "POST", body: wish, headers: token.headers() });
      sessionStorage.setItem("arena-match", key);
      remember(key, title);
      location.assign(`${root}play/${key}`);
    } catch ({ message }) {
      document.getElementById("problem").textContent = message;
    }
    button.disabled = false;
  }

  const again = document.getElementById("again");
  again?.addEventListener("click", () => start(again, again.dataset.root, JSON.parse(again.dataset.wish)));
  return { ask, current, forget, going, leave, start };
})();
