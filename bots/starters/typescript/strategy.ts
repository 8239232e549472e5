// How the bot plays. This is the file to edit.
import type { Turn } from "./turn.js";

/** Scores each legal move and returns the best. In an unknown game, that is the first. */
export function choose(turn: Turn): string {
  let best = turn.legal[0];
  let bestScore = -Infinity;
  for (const move of turn.legal) {
    let score = 0;
    if (turn.game === "down-under") {
      // High cards are hard to play later, so the highest that costs no chip goes first.
      const value = move === "reverse" || move === "x2" ? 0 : Number(move);
      const total = turn.view.total + value;
      const onEleven = total % 11 === 0 && total !== 0 && (value !== 0 || turn.rules.repeats_cost);
      score = total > 77 || onEleven ? value - 100 : value;
    } else if (turn.game === "crazy-eights" && move !== "draw" && move !== "pass") {
      // A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
      const held = turn.view.hand.filter((card: string) => card.at(-1) === move.at(-1)).length;
      score = move[0] === "8" ? held : held + 100;
    }
    if (score > bestScore) [best, bestScore] = [move, score];
  }
  turn.note = `score ${bestScore}`;
  return best;
}
