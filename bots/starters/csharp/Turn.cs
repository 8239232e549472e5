using System.Text.Json;

/// <summary>All that the bot knows when it has a choice.</summary>
sealed class Turn
{
    public string Game = "";                 // "down-under" or "crazy-eights"
    public JsonElement Rules;                // every house rule with its value
    public int Seats;
    public int Seat;                         // yours, from 0
    public List<string> Legal = new();       // the moves to choose from
    public JsonElement View;                 // your hand and the table
    public List<JsonElement> Events = new(); // the whole match so far, oldest first
    public double TimeMs;                    // all the time there is for this move
    public Random Random = new(0);           // seeded for each match, so that the match can be played again
    public string Note = "";                 // set it, and replays show it beside the move
}

static class JsonLists
{
    /// <summary>A list of strings, such as a hand.</summary>
    public static List<string> Texts(this JsonElement list) =>
        list.EnumerateArray().Select(item => item.GetString()!).ToList();
}
