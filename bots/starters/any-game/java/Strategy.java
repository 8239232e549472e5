/** How the bot plays. This is the file to edit. */
final class Strategy {
    /** Returns a move. The position is in turn.view, and the game's rules say what that holds. */
    static String choose(Turn turn) {
        if (turn.legal.isEmpty()) {
            // This game does not list its moves. Return one as JSON, on one line, as its rules spell it.
            return "null";
        }
        return turn.legal.get(turn.random.nextInt(turn.legal.size()));
    }
}
