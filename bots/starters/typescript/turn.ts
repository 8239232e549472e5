/** A JSON object. `arena rules` lists the fields of each game. */
export type Fields = Record<string, any>;

/** All that the bot knows when it has a choice. */
export interface Turn {
  /** "down-under" or "crazy-eights" */
  game: string;
  /** Every house rule with its value. */
  rules: Fields;
  seats: number;
  /** Yours, from 0. */
  seat: number;
  /** The moves to choose from. */
  legal: string[];
  /** Your hand and the table. */
  view: Fields;
  /** The whole match so far, oldest first. */
  events: Fields[];
  /** All the time there is for this move. */
  timeMs: number;
  /** Like Math.random, but seeded, so that the match can be played again. */
  random: () => number;
  /** Set it, and replays show it beside the move. */
  note: string;
}
