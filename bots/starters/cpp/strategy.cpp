// How the bot plays. This is the file to edit.
#include "turn.hpp"

// Scores each legal move and returns the best. In an unknown game, that is the first.
std::string choose(Turn& turn) {
    std::string best;
    int best_score = 0;
    for (const std::string& move : turn.legal) {
        int score = 0;
        if (turn.game == "down-under") {
            // High cards are hard to play later, so the highest that costs no chip goes first.
            int value = move == "reverse" || move == "x2" ? 0 : std::stoi(move);
            int total = turn.view["total"].integer() + value;
            bool counts = value != 0 || turn.rules["repeats_cost"].boolean();
            bool on_eleven = total % 11 == 0 && total != 0 && counts;
            score = total > 77 || on_eleven ? value - 100 : value;
        } else if (turn.game == "crazy-eights" && move != "draw" && move != "pass") {
            // A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
            int held = 0;
            for (const Json& card : turn.view["hand"].items()) held += card.text().back() == move.back();
            score = move[0] == '8' ? held : held + 100;
        }
        if (best.empty() || score > best_score) {
            best = move;
            best_score = score;
        }
    }
    turn.note = "score " + std::to_string(best_score);
    return best;
}
