using System.Diagnostics;
using System.Globalization;
using System.Text.Json;

/// <summary>All that the bot knows when it has a choice.</summary>
sealed class Turn
{
    public string Game = "";                 // the game's name
    public JsonElement Rules;                // every house rule with its value
    public int Seats;
    public int Seat;                         // yours, from 0
    public List<string> Legal = new();       // the moves to choose from
    public JsonElement View;                 // what you can see now
    public List<JsonElement> Events = new(); // the whole match so far, oldest first
    public double TimeMs;                    // all the time there is for this move, with the bank
    public Random Random = new(0);           // seeded for each match, so that the match can be played again
    public string Note = "";                 // set it, and replays show it beside the move
    public Dictionary<string, double> Metrics = new(); // put numbers here, and a duel prints their means
    public int MoveMs;

    long began;
    double? deadline;

    public void StartClock() => (began, deadline) = (Stopwatch.GetTimestamp(), null);

    /// <summary>
    /// How much of move_ms is left, to within 10 ms. It counts CPU time, so a busy machine takes none of it.
    /// </summary>
    public double MsLeft()
    {
        // Reading the CPU time is slow, so a turn that never asks does not pay for it.
        using var self = Process.GetCurrentProcess();
        double used = self.TotalProcessorTime.TotalMilliseconds;
        deadline ??= used + MoveMs - Stopwatch.GetElapsedTime(began).TotalMilliseconds;
        return deadline.Value - used;
    }

    /// <summary>The number after --NAME among the bot's arguments, which `arena tune` varies.</summary>
    public double Parameter(string name, double otherwise)
    {
        string[] words = Environment.GetCommandLineArgs().SelectMany(word => word.Split('=', 2)).ToArray();
        int at = Array.LastIndexOf(words, $"--{name}");
        return at < 0 ? otherwise : double.Parse(words[at + 1], CultureInfo.InvariantCulture);
    }
}

static class JsonLists
{
    /// <summary>A list of strings, such as a hand.</summary>
    public static List<string> Texts(this JsonElement list) =>
        list.EnumerateArray().Select(item => item.GetString()!).ToList();
}
