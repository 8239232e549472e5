"use strict";

// The upload form. The token travels in a header, so that the server can refuse before it reads the file.
(() => {
  const [form, token, outcome] = ["upload", "token", "outcome"].map((id) => document.getElementById(id));
  const buttons = form.querySelectorAll("button");
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

  async function ask(path, options) {
    const headers = { Authorization: `Bearer ${encodeURIComponent(token.value.trim())}` };
    const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
      throw new Error("The server does not answer. An upload that it has accepted is not lost.");
    });
    const answer = await response.json().catch(() => ({}));
    if (!response.ok) throw new Error(answer.error ?? `The server answered ${response.status}. Ask the organiser.`);
    return answer;
  }

  function details(open, summary, text) {
    if (!text) return element("p", "", ...summary);
    const node = element("details", "", element("summary", "", ...summary), element("pre", "", text));
    node.open = open;
    return node;
  }

  function describe(bot) {
    const version = (one, index) =>
      details(index === 0, [element("code", "", one.version), " ", element("span", `tag ${one.status}`, one.status)], one.output);
    const fault = (one) =>
      details(false, [`Match ${one.match}, ${one.kind}: ${one.message}`], [one.hint, one.log].filter(Boolean).join("\n\n"));
    const log = (one) => details(false, [`Match ${one.match}`], one.log);
    const section = (title, nodes) => (nodes.length ? [element("h3", "", title), ...nodes] : []);
    return [
      ...section(bot.name, bot.versions.map(version)),
      ...section("Latest forfeits", bot.faults.map(fault)),
      ...section("Latest logs", bot.logs.map(log)),
    ];
  }

  const askAbout = (name) => ask(`bots/${encodeURIComponent(name)}`);

  async function upload() {
    const { max_mb: limit } = await ask("me");
    const body = new FormData(form);
    if (body.get("file").size > limit * 1024 * 1024) throw new Error(`The file is over ${limit} MB. Send a smaller one.`);
    const accepted = await ask("bots", { method: "POST", body });
    for (;;) {
      const bot = await askAbout(accepted.name);
      const { status } = bot.versions.find((one) => one.submission === accepted.submission);
      const news = {
        pending: "is accepted, and waits for its check. You need not stay.",
        passed: "passed its check and plays on the ladder.",
        failed: "did not pass its check. Mend it, and upload it again.",
      };
      outcome.replaceChildren(element("p", status === "failed" ? "bad" : "", `${bot.name} ${news[status]}`), ...describe(bot));
      if (status !== "pending") return;
      await pause(700);
    }
  }

  async function showMine() {
    const { bots } = await ask("me");
    const described = (await Promise.all(bots.map(askAbout))).flatMap(describe);
    outcome.replaceChildren(...(bots.length ? described : [element("p", "", "You have no bot here yet.")]));
  }

  async function attempt(work) {
    buttons.forEach((button) => (button.disabled = true));
    outcome.replaceChildren(element("p", "faint", "Asking the server…"));
    try {
      await work();
    } catch ({ message }) {
      outcome.replaceChildren(element("p", "bad", `Error: ${message}`));
    }
    buttons.forEach((button) => (button.disabled = false));
  }

  document.getElementById("address").textContent = new URL(".", location.href).href;
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(upload);
  });
  document.getElementById("mine").addEventListener("click", () => token.reportValidity() && attempt(showMine));
})();
