// Talks to the arena, and asks strategy.ts for each move.
import "./log.js"; // It comes first, so that it holds while the strategy loads.
import { choose } from "./strategy.js";
import type { Fields, Turn } from "./turn.js";

/** A SplitMix generator on 32 bits, because Math.random takes no seed. */
function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

function send(reply: Fields): void {
  process.stdout.write(JSON.stringify(reply) + "\n");
}

let table: Pick<Turn, "game" | "rules" | "seats">;
let match: Pick<Turn, "seat" | "events" | "random">;

function handle(message: Fields): void {
  if (message.type === "hello") {
    table = { game: message.game, rules: message.rules, seats: message.seats };
    send({ ready: true });
  } else if (message.type === "start") {
    match = { seat: message.seat, events: [], random: seededRandom(message.seed) };
  } else if (message.type === "turn") {
    match.events.push(...message.events);
    const { id, legal, view, time_ms: timeMs } = message;
    const turn: Turn = { ...table, ...match, legal, view, timeMs, note: "" };
    const move = choose(turn);
    send(turn.note ? { id, move, note: turn.note } : { id, move });
  }
}

// Only "\n" ends a message. Some versions of readline also split at characters that JSON allows in strings.
let unfinished = "";
process.stdin.setEncoding("utf8");
process.stdin.on("data", (chunk: string) => {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  for (const line of lines) {
    if (line.trim()) handle(JSON.parse(line));
  }
});
process.stdin.on("end", () => {
  if (unfinished.trim()) handle(JSON.parse(unfinished));
});
