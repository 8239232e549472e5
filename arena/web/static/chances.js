"use strict";

// The first seat's chance of winning along a match. Returns a function that marks the frame on show.
function drawChances(svg, frames, jump) {
  function shape(tag, classes, attributes) {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries({ class: classes, ...attributes })) made.setAttribute(name, value);
    return svg.appendChild(made);
  }

  const y = (chance) => 100 - 100 * Math.max(0, Math.min(1, chance));
  const paths = { played: "", dealt: "" };
  let outline = "M0 50";
  let before = 0.5;
  // A move takes the frame's width, and the cards that it brings are an upright stroke at its end.
  frames.forEach(({ chance, luck }, index) => {
    const [from, to] = [`${index + 1} ${y(chance - luck)}`, `${index + 1} ${y(chance)}`];
    paths.played += `M${index} ${y(before)}L${from}`;
    if (luck) paths.dealt += `M${from}L${to}`;
    outline += `L${from}L${to}`;
    before = chance;
  });

  const width = frames.length + 0.5;
  svg.setAttribute("viewBox", `0 0 ${width} 100`);
  shape("path", "lead", { d: `${outline}V50Z` });
  shape("path", "even", { d: `M0 50H${width}` });
  const marker = shape("rect", "now", { width: 1, height: 100 });
  for (const [name, d] of Object.entries(paths)) shape("path", name, { d });

  svg.addEventListener("click", ({ clientX }) => {
    const box = svg.getBoundingClientRect();
    jump(Math.floor(((clientX - box.left) / box.width) * width - 0.25));
  });
  return (index) => marker.setAttribute("x", index + 0.25);
}
