//! What the strategy is given.

use crate::json::Json;

/// All that the bot knows when it has a choice.
#[derive(Default)]
pub struct Turn {
    /// "down-under" or "crazy-eights".
    pub game: String,
    /// Every house rule with its value.
    pub rules: Json,
    pub seats: usize,
    /// Yours, from 0.
    pub seat: usize,
    /// The moves to choose from.
    pub legal: Vec<String>,
    /// Your hand and the table.
    pub view: Json,
    /// The whole match so far, oldest first.
    pub events: Vec<Json>,
    /// All the time there is for this move.
    pub time_ms: u64,
    /// Seeded for each match, so that the match can be played again.
    pub random: Random,
    /// Set it, and replays show it beside the move.
    pub note: String,
}

/// SplitMix64, because the standard library has no generator. The number is its seed.
#[derive(Default)]
pub struct Random(pub u64);

impl Random {
    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A number from 0 to `limit - 1`.
    pub fn below(&mut self, limit: usize) -> usize {
        (self.next_u64() % limit as u64) as usize
    }
}
