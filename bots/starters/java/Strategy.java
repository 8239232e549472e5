/** How the bot plays. This is the file to edit. */
final class Strategy {
    /** Scores each legal move and returns the best. In an unknown game, that is the first. */
    static String choose(Turn turn) {
        String best = turn.legal.get(0);
        int bestScore = Integer.MIN_VALUE;
        for (String move : turn.legal) {
            int score = 0;
            if (turn.game.equals("down-under")) {
                // High cards are hard to play later, so the highest that costs no chip goes first.
                int value = move.equals("reverse") || move.equals("x2") ? 0 : Integer.parseInt(move);
                int total = turn.view.get("total").integer() + value;
                boolean counts = value != 0 || turn.rules.get("repeats_cost").bool();
                boolean onEleven = total % 11 == 0 && total != 0 && counts;
                score = total > 77 || onEleven ? value - 100 : value;
            } else if (turn.game.equals("crazy-eights") && !move.equals("draw") && !move.equals("pass")) {
                // A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
                String suit = move.substring(move.length() - 1);
                int held = 0;
                for (String card : turn.view.get("hand").texts()) held += card.endsWith(suit) ? 1 : 0;
                score = move.startsWith("8") ? held : held + 100;
            }
            if (score > bestScore) {
                best = move;
                bestScore = score;
            }
        }
        turn.note = "score " + bestScore;
        return best;
    }
}
