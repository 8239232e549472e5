//! How the bot plays. This is the file to edit.

use crate::turn::Turn;

/// Returns a move. The position is in turn.view, and the game's rules say what that holds.
pub fn choose(turn: &mut Turn) -> String {
    if turn.legal.is_empty() {
        // This game does not list its moves. Return one as JSON, on one line, as its rules spell it.
        return "null".to_owned();
    }
    turn.legal[turn.random.below(turn.legal.len())].clone()
}
