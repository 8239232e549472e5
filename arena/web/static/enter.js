"use strict";

// The upload form. The token travels in a header, so that the server can refuse before it reads the file.
(() => {
  const [form, secret, news, outcome] = ["upload", "token", "news", "outcome"].map((id) => document.getElementById(id));
  const { file: chooser } = form.elements;
  const button = form.querySelector("button");
  const SHORT_WAIT_SECONDS = 10;
  const TRIES = 15;
  let attempts = 0;

  const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
  // Pauses grow, and vary, so that a room full of members behind one address does not ask in step.
  const backOff = (count) => sleep(Math.min(400 * 1.5 ** count, 5000) * (0.6 + 0.8 * Math.random()));

  function say(text, classes = "") {
    if (text === news.textContent) return;
    news.className = classes;
    news.textContent = text;
    news.parentElement.scrollIntoView({ block: "nearest" });
  }

  async function ask(path, options = {}) {
    for (let tries = 1; ; tries++) {
      const response = await fetch(`api/${path}`, { ...options, headers: token.headers() }).catch(() => null);
      const answer = (await response?.json().catch(() => null)) ?? {};
      if (response?.ok) return answer;
      // An upload that got no clear answer may have arrived, so only one that was turned away is sent again.
      const isBusy = response?.status === 503 || (response?.status === 429 && !answer.error);
      const mayAskAgain = isBusy || (!options.body && (!response || response.status >= 500));
      if (!mayAskAgain || tries === TRIES) {
        if (!response) throw new Error("The server does not answer. An upload that it has accepted is not lost.");
        throw new Error(answer.error ?? `The server answered ${response.status}. Ask the organiser.`);
      }
      await backOff(tries);
    }
  }

  // A browser refuses to read a file that has changed since it was chosen.
  async function readChosen(file) {
    try {
      return new File([await file.arrayBuffer()], file.name);
    } catch {
      chooser.value = "";
      throw new Error("The file has changed since you chose it. Choose it again.");
    }
  }

  function verdict(bot, { status, number, version }) {
    const name = `${bot.name}, version ${number},`;
    if (status === "pending") return [`${name} is accepted, and waits for its check. You need not stay.`];
    if (status === "failed") return [`${name} did not pass its check. Fix it, choose the file again, and upload.`, "bad"];
    if (version !== bot.version) return [`${name} passed its check, but another counts as later. Ask the organiser.`];
    if (!bot.disqualified.length) return [`${name} passed its check and plays on the ladder.`];
    return [`${name} has the same files that are disqualified from ${bot.disqualified.join("; and from ")}. Fix it.`, "bad"];
  }

  async function upload() {
    const body = new FormData(form);
    const { max_mb: limit, wait_seconds: wait } = await ask("me");
    if (body.get("file").size > limit * 1024 * 1024) throw new Error(`The file is over ${limit} MB. Send a smaller one.`);
    body.set("file", await readChosen(body.get("file")));
    if (wait && wait <= SHORT_WAIT_SECONDS) {
      say("Waiting a few seconds after your last upload…", "faint");
      await sleep(1000 * wait);
    }
    const accepted = await ask("bots", { method: "POST", body });
    chooser.value = "";
    return accepted;
  }

  // Follows an upload's check, until it ends or another upload begins.
  async function follow(accepted, attempt) {
    for (let count = 0; ; count++) {
      const bot = await ask(`bots/${encodeURIComponent(accepted.name)}`);
      if (attempt !== attempts) return;
      const ours = bot.versions.find((one) => one.submission === accepted.submission);
      if (ours.output) outcome.replaceChildren(element("pre", "output", `Version ${ours.number}:\n${ours.output}`));
      say(...verdict(bot, ours));
      if (ours.status !== "pending") return;
      await backOff(count);
    }
  }

  async function suggestName() {
    const response = token.get() && (await fetch("api/me", { headers: token.headers() }).catch(() => null));
    const { bots = [], playing = [] } = response?.ok ? await response.json() : {};
    document.getElementById("own-names").replaceChildren(...bots.map((name) => new Option(name)));
    const likely = playing.length ? playing : bots;
    const { name: field } = form.elements;
    if (likely.length !== 1 || field.value) return;
    field.value = likely[0];
    // Somebody who is about to type there would otherwise add to the suggestion.
    if (document.activeElement === field) field.select();
  }

  secret.value ||= token.get();
  suggestName();
  secret.addEventListener("input", () => token.set(secret.value));
  secret.addEventListener("change", suggestName);
  document.getElementById("address").textContent = new URL(".", location.href).href;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    token.set(secret.value);
    button.disabled = true;
    outcome.replaceChildren();
    say("Asking the server…", "faint");
    const attempt = ++attempts;
    await upload()
      .finally(() => (button.disabled = false))
      .then((accepted) => follow(accepted, attempt))
      .catch(({ message }) => say(`Error: ${message}`, "bad"));
  });
})();
