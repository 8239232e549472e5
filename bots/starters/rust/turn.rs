//! What the strategy is given.

use std::collections::BTreeMap;
use std::os::raw::c_long;

use crate::json::Json;

/// All that the bot knows when it has a choice.
#[derive(Default)]
pub struct Turn {
    /// the game's name.
    pub game: String,
    /// Every house rule with its value.
    pub rules: Json,
    pub seats: usize,
    /// Yours, from 0.
    pub seat: usize,
    /// The moves to choose from.
    pub legal: Vec<String>,
    /// What you can see now.
    pub view: Json,
    /// The whole match so far, oldest first.
    pub events: Vec<Json>,
    /// All the time there is for this move, with the bank.
    pub time_ms: u64,
    /// Seeded for each match, so that the match can be played again.
    pub random: Random,
    /// Set it, and replays show it beside the move.
    pub note: String,
    /// Put numbers here, and a duel prints their means.
    pub metrics: BTreeMap<&'static str, f64>,
    pub move_ms: f64,
    /// The CPU time at which the turn began.
    pub began_ms: f64,
}

impl Turn {
    /// How much of move_ms is left. It counts CPU time, so a busy machine takes none of it.
    pub fn ms_left(&self) -> f64 {
        self.move_ms - (cpu_ms() - self.began_ms)
    }

    /// The number after --NAME among the bot's arguments, which `arena tune` varies.
    pub fn parameter(&self, name: &str, otherwise: f64) -> f64 {
        let joined = std::env::args().collect::<Vec<_>>().join("=");
        let words: Vec<&str> = joined.split('=').collect();
        match words.iter().rposition(|word| word.strip_prefix("--") == Some(name)) {
            Some(at) => words[at + 1].parse().expect("a parameter is a number"),
            None => otherwise,
        }
    }
}

/// The CPU time that the bot has used. The standard library has only the wall clock, so this asks C's.
pub fn cpu_ms() -> f64 {
    extern "C" {
        fn clock() -> c_long;
    }
    let ticks_per_ms = if cfg!(windows) { 1.0 } else { 1000.0 };
    (unsafe { clock() }) as f64 / ticks_per_ms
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
