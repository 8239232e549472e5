//! How the bot plays. This is the file to edit.

use crate::turn::Turn;

/// Scores each legal move and returns the best. In an unknown game, that is the first.
pub fn choose(turn: &mut Turn) -> String {
    let (mut best, mut best_score) = (&turn.legal[0], i64::MIN);
    for mv in &turn.legal {
        let mut score = 0;
        if turn.game == "down-under" {
            // High cards are hard to play later, so the highest that costs no chip goes first.
            let value: i64 = mv.parse().unwrap_or(0); // "reverse" and "x2" add nothing
            let total = turn.view["total"].integer() + value;
            let counts = value != 0 || turn.rules["repeats_cost"].boolean();
            let costs_chip = total > 77 || (total % 11 == 0 && total != 0 && counts);
            score = if costs_chip { value - 100 } else { value };
        } else if turn.game == "crazy-eights" && mv != "draw" && mv != "pass" {
            // A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
            let suit = &mv[mv.len() - 1..];
            let hand = turn.view["hand"].texts();
            let held = hand.iter().filter(|card| card.ends_with(suit)).count();
            score = held as i64 + if mv.starts_with('8') { 0 } else { 100 };
        }
        if score > best_score {
            (best, best_score) = (mv, score);
        }
    }
    turn.note = format!("score {best_score}");
    best.clone()
}
