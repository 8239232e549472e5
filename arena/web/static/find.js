"use strict";

// Shows only the rows whose bot or author holds what is typed.
(() => {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  function filter() {
    const box = document.getElementById("find");
    if (!box) return;
    const [wanted, found] = [plain(box.value.trim()), new Set()];
    for (const row of document.querySelectorAll("[data-find]")) {
      row.hidden = !plain(row.dataset.find).includes(wanted);
      if (!row.hidden) found.add(row.dataset.find);
    }
    document.getElementById("found").textContent = wanted ? `${found.size} found` : "";
  }

  for (const event of ["input", "refreshed"]) document.addEventListener(event, filter);
  // After Back, the browser fills the box in again just after this event, and sends no "input".
  window.addEventListener("pageshow", () => setTimeout(filter));
})();
