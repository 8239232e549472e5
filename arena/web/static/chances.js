"use strict";

// One seat's chance of winning along a match. The frames give it for seat 0.
function chanceChart(svg, match, jump) {
  const { frames, short_names: names } = match;
  const width = frames.length + 0.5;
  let seat = 0;
  let marker = null;

  function shape(tag, classes, attributes) {
    const made = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries({ class: classes, ...attributes })) made.setAttribute(name, value);
    return svg.appendChild(made);
  }

  const own = (chance) => Math.max(0, Math.min(1, seat ? 1 - chance : chance));
  const y = (chance) => 100 - 100 * own(chance);
  const mover = (frame) => (frame.play === null ? "forced" : `seat${frame.seat}`);

  function points(change) {
    const whole = Math.round(100 * (seat ? -change : change));
    return whole ? `${whole < 0 ? "−" : "+"}${Math.abs(whole)}` : "0";
  }

  function draw(viewer) {
    seat = viewer ?? match.seat ?? 0;
    const paths = { forced: "", seat0: "", seat1: "", dealt: "" };
    let outline = "M0 50";
    let before = 0.5;
    // A move takes the frame's width, and the cards that it brings are an upright stroke at its end.
    frames.forEach((frame, index) => {
      const [from, to] = [`${index + 1} ${y(frame.chance - frame.luck)}`, `${index + 1} ${y(frame.chance)}`];
      paths[mover(frame)] += `M${index} ${y(before)}L${from}`;
      if (frame.luck) paths.dealt += `M${from}L${to}`;
      outline += `L${from}L${to}`;
      before = frame.chance;
    });
    svg.replaceChildren();
    shape("path", "lead", { d: `${outline}V50Z` });
    shape("path", "even", { d: `M0 50H${width}` });
    marker = shape("rect", "now", { width: 1, height: 100 });
    for (const [name, d] of Object.entries(paths)) shape("path", name, { d });
  }

  function mark(index) {
    const frame = frames[index];
    const say = (id, ...parts) => document.getElementById(id).replaceChildren(...parts);
    const figure = (words, text) => [`${words} `, element("b", "", text)];
    say("chance", ...figure(`${names[seat]}'s chance:`, `${Math.round(100 * own(frame.chance))}%`));
    if (frame.play !== null) say("played", ...figure(`${names[frame.seat]}'s move`, points(frame.play)));
    else say("played", frame.seat === null ? "" : "no choice");
    document.getElementById("played").className = mover(frame);
    say("dealt", ...(frame.luck ? figure("cards", points(frame.luck)) : []));
    marker.setAttribute("x", index + 0.25);
  }

  svg.setAttribute("viewBox", `0 0 ${width} 100`);
  svg.addEventListener("click", ({ clientX }) => {
    const box = svg.getBoundingClientRect();
    jump(Math.floor(((clientX - box.left) / box.width) * width - 0.25));
  });
  return { draw, mark };
}
