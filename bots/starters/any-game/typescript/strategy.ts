// How the bot plays. This is the file to edit.
import type { Turn } from "./turn.js";

/** Returns a move. The position is in turn.view, and the game's rules say what that holds. */
export function choose(turn: Turn): unknown {
  if (turn.legal.length === 0) {
    // This game does not list its moves. Return one as its rules spell it: an array or an object, perhaps.
    return null;
  }
  return turn.legal[Math.floor(turn.random() * turn.legal.length)];
}
