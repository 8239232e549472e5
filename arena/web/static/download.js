"use strict";

// Fetches a game for a member. The token travels in a header, so a plain link would not do.
for (const form of document.querySelectorAll("form.download")) {
  const [secret, problem] = [form.querySelector("input"), form.querySelector("[role=alert]")];
  const file = `${form.dataset.game}.zip`;
  secret.value = token.get();

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    token.set(secret.value);
    const response = await fetch(`api/games/${encodeURIComponent(file)}`, { headers: token.headers() }).catch(() => null);
    if (!response?.ok) {
      const answer = await response?.json().catch(() => null);
      problem.textContent = answer?.error ?? "The server does not answer. Try again.";
      return;
    }
    problem.textContent = "";
    Object.assign(element("a", ""), { href: URL.createObjectURL(await response.blob()), download: file }).click();
  });
}
