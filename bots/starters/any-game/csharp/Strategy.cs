/// <summary>How the bot plays. This is the file to edit.</summary>
static class Strategy
{
    /// <summary>Returns a move. The position is in turn.View, and the game's rules say what that holds.</summary>
    public static string Choose(Turn turn)
    {
        if (turn.Legal.Count == 0)
        {
            // This game does not list its moves. Return one as JSON, on one line, as its rules spell it.
            return "null";
        }
        return turn.Legal[turn.Random.Next(turn.Legal.Count)];
    }
}
