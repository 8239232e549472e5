"use strict";

// Draws a frame: on our own table, or by passing it to the game's viewer.html.
const drawFrame = (() => {
  const iframe = document.querySelector(".framed iframe");
  if (!iframe) return drawFelt;
  let latest = null;
  let framesSent = 0;

  function send() {
    const { match, frame } = latest;
    const message = { frame: frame.drawn, step: match.frames.indexOf(frame), names: match.bots };
    if (framesSent !== match.frames.length) message.frames = match.frames.map((each) => each.drawn);
    framesSent = match.frames.length;
    // A sandboxed frame has no origin to name.
    iframe.contentWindow.postMessage(message, "*");
  }

  iframe.addEventListener("load", () => {
    framesSent = 0;
    if (latest) send();
  });
  return (felt, match, frame) => {
    latest = { match, frame };
    send();
  };
})();
