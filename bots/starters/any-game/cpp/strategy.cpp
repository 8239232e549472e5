// How the bot plays. This is the file to edit.
#include "turn.hpp"

// Returns a move. The position is in turn.view, and the game's rules say what that holds.
std::string choose(Turn& turn) {
    if (turn.legal.empty()) {
        // This game does not list its moves. Return one as JSON, on one line, as its rules spell it.
        return "null";
    }
    return turn.legal[turn.random.below(turn.legal.size())];
}
