/// <summary>How the bot plays. This is the file to edit.</summary>
static class Strategy
{
    /// <summary>Scores each legal move and returns the best. In an unknown game, that is the first.</summary>
    public static string Choose(Turn turn)
    {
        string best = turn.Legal[0];
        int bestScore = int.MinValue;
        foreach (string move in turn.Legal)
        {
            int score = 0;
            if (turn.Game == "down-under")
            {
                // High cards are hard to play later, so the highest that costs no chip goes first.
                int value = move is "reverse" or "x2" ? 0 : int.Parse(move);
                int total = turn.View.GetProperty("total").GetInt32() + value;
                bool counts = value != 0 || turn.Rules.GetProperty("repeats_cost").GetBoolean();
                bool onEleven = total % 11 == 0 && total != 0 && counts;
                score = total > 77 || onEleven ? value - 100 : value;
            }
            else if (turn.Game == "crazy-eights" && move is not ("draw" or "pass"))
            {
                // A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
                int held = turn.View.GetProperty("hand").Texts().Count(card => card[^1] == move[^1]);
                score = move[0] == '8' ? held : held + 100;
            }
            if (score > bestScore) (best, bestScore) = (move, score);
        }
        turn.Note = $"score {bestScore}";
        return best;
    }
}
