//! Talks to the arena, and asks strategy.rs for each move.

// These two modules offer more than any one strategy uses.
#[allow(dead_code)]
mod json;
mod strategy;
#[allow(dead_code)]
mod turn;

use std::error::Error;
use std::io::{self, BufRead, Write};

use json::{quote, Json};
use turn::{cpu_ms, Random, Turn};

fn main() -> Result<(), Box<dyn Error>> {
    let mut turn = Turn::default();
    for line in io::stdin().lock().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        if let Some(reply) = handle(&Json::parse(&line)?, &mut turn) {
            println!("{reply}");
            io::stdout().flush()?;
        }
    }
    Ok(())
}

/// Brings `turn` up to date, and returns the reply if the message needs one.
fn handle(message: &Json, turn: &mut Turn) -> Option<String> {
    match message["type"].text() {
        "hello" => {
            turn.game = message["game"].text().to_owned();
            turn.rules = message["rules"].clone();
            turn.seats = message["seats"].integer() as usize;
            turn.move_ms = message["limits"]["move_ms"].integer() as f64;
            Some(r#"{"ready":true}"#.to_owned())
        }
        "start" => {
            turn.seat = message["seat"].integer() as usize;
            turn.events.clear();
            turn.random = Random(message["seed"].integer() as u64);
            None
        }
        "turn" => {
            turn.began_ms = cpu_ms();
            turn.legal = message["legal"].texts();
            turn.view = message["view"].clone();
            turn.events.extend_from_slice(message["events"].items());
            turn.time_ms = message["time_ms"].integer() as u64;
            turn.note.clear();
            turn.metrics.clear();
            let id = message["id"].integer();
            // Where the moves are not listed, the strategy writes the JSON itself.
            let chosen = if turn.legal.is_empty() { strategy::choose(turn) } else { quote(&strategy::choose(turn)) };
            let note = match turn.note.as_str() {
                "" => String::new(),
                text => format!(r#","note":{}"#, quote(text)),
            };
            let metrics = metrics_of(turn);
            Some(format!(r#"{{"id":{id},"move":{chosen}{note}{metrics}}}"#))
        }
        _ => None,
    }
}

fn metrics_of(turn: &Turn) -> String {
    // JSON has no infinity and no NaN.
    let finite = turn.metrics.iter().filter(|(_, value)| value.is_finite());
    let fields: Vec<String> = finite.map(|(name, value)| format!("{}:{value}", quote(name))).collect();
    if fields.is_empty() {
        return String::new();
    }
    format!(r#","metrics":{{{}}}"#, fields.join(","))
}
