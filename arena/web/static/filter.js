"use strict";

// A report has no server to choose a bot's matches, so its page hides the rows that the address leaves out.
(() => {
  const form = document.querySelector("form.filter");
  const rows = [...document.querySelectorAll("[data-against]")];
  const wanted = ["only", "against"].map((key) => [key, new URLSearchParams(location.search).get(key) ?? ""]);
  for (const [key, value] of wanted) form.elements[key].value = value;
  for (const row of rows) row.hidden = wanted.some(([key, value]) => value && !row.dataset[key].split(" ").includes(value));
  const kept = rows.filter((row) => !row.hidden).length;
  if (kept < rows.length) document.getElementById("kept").textContent = `${kept} of this sample's ${rows.length} fit.`;
})();
