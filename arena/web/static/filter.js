"use strict";

// Keeps the boxes that filter a bot's matches in step with the address, and so with the list.
(() => {
  const form = document.querySelector("form.filter");
  const wanted = ["only", "against"].map((key) => [key, new URLSearchParams(location.search).get(key) ?? ""]);
  const fillIn = () => wanted.forEach(([key, value]) => (form.elements[key].value = value));
  fillIn();
  // After Back, the browser puts the last choices into the boxes again, just after this event.
  window.addEventListener("pageshow", () => setTimeout(fillIn));

  // A report has no server to choose the matches, so its page hides the rows that the address leaves out.
  const note = document.getElementById("kept");
  const rows = note ? [...document.querySelectorAll("[data-against]")] : [];
  for (const row of rows) row.hidden = wanted.some(([key, value]) => value && !row.dataset[key].split(" ").includes(value));
  const kept = rows.filter((row) => !row.hidden).length;
  if (kept < rows.length) note.textContent = `${kept} of this sample's ${rows.length} fit.`;
})();
