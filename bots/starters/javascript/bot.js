// Talks to the arena, and asks strategy.js for each move.
"use strict";

/**
 * All that the bot knows when it has a choice.
 * @typedef {object} Turn
 * @property {string} game the game's name
 * @property {Record<string, any>} rules every house rule with its value
 * @property {number} seats
 * @property {number} seat yours, from 0
 * @property {string[]} legal the moves to choose from
 * @property {Record<string, any>} view what you can see now
 * @property {Record<string, any>[]} events the whole match so far, oldest first
 * @property {number} timeMs all the time there is for this move, with the bank
 * @property {() => number} msLeft how much of move_ms is left, by CPU time, so a busy machine takes none of it
 * @property {(name: string, otherwise: number) => number} parameter the number after --NAME among the arguments
 * @property {Record<string, number>} metrics put numbers here, and a duel prints their means
 * @property {() => number} random like Math.random, but seeded, so that the match can be played again
 * @property {string} note set it, and replays show it beside the move
 */

// Standard output is for replies only, so console.log goes to the log, even while the strategy loads.
globalThis.console = new console.Console(process.stderr);
const { choose } = require("./strategy.js");

/** A SplitMix generator on 32 bits, because Math.random takes no seed. */
function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** The CPU time that the bot has used, in milliseconds. */
function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function parameter(name, otherwise) {
  const words = process.argv.flatMap((word) => word.split("="));
  const at = words.lastIndexOf(`--${name}`);
  return at < 0 ? otherwise : Number(words[at + 1]);
}

function send(reply) {
  process.stdout.write(JSON.stringify(reply) + "\n");
}

let table;
let match;
let moveMs;

function handle(message) {
  if (message.type === "hello") {
    table = { game: message.game, rules: message.rules, seats: message.seats };
    moveMs = message.limits.move_ms;
    send({ ready: true });
  } else if (message.type === "start") {
    match = { seat: message.seat, events: [], random: seededRandom(message.seed) };
  } else if (message.type === "turn") {
    match.events.push(...message.events);
    const { id, legal, view, time_ms: timeMs } = message;
    const deadline = cpuMs() + moveMs;
    const msLeft = () => deadline - cpuMs();
    const turn = { ...table, ...match, legal, view, timeMs, msLeft, parameter, metrics: {}, note: "" };
    const reply = { id, move: choose(turn) };
    if (turn.note) reply.note = turn.note;
    if (Object.keys(turn.metrics).length) reply.metrics = turn.metrics;
    send(reply);
  }
}

// Only "\n" ends a message. Some versions of readline also split at characters that JSON allows in strings.
let unfinished = "";
process.stdin.setEncoding("utf8");
process.stdin.on("data", (chunk) => {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop();
  for (const line of lines) {
    if (line.trim()) handle(JSON.parse(line));
  }
});
process.stdin.on("end", () => {
  if (unfinished.trim()) handle(JSON.parse(unfinished));
});
