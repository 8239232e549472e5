/** A JSON object. `arena rules` lists the fields of each game. */
export type Fields = Record<string, any>;

/** All that the bot knows when it has a choice. */
export interface Turn {
  /** The game's name. */
  game: string;
  /** Every house rule with its value. */
  rules: Fields;
  seats: number;
  /** Yours, from 0. */
  seat: number;
  /** The moves to choose from. */
  legal: string[];
  /** What you can see now. */
  view: Fields;
  /** The whole match so far, oldest first. */
  events: Fields[];
  /** All the time there is for this move, with the bank. */
  timeMs: number;
  /** How much of move_ms is left. It counts CPU time, so a busy machine takes none of it. */
  msLeft: () => number;
  /** The number after --NAME among the bot's arguments, which `arena tune` varies. */
  parameter: (name: string, otherwise: number) => number;
  /** Put numbers here, and a duel prints their means. */
  metrics: Record<string, number>;
  /** Like Math.random, but seeded, so that the match can be played again. */
  random: () => number;
  /** Set it, and replays show it beside the move. */
  note: string;
}
