// Talks to the arena, and asks Strategy for each move.
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;

// Standard output is for replies only, so Console.Out goes to the log.
Stream replies = Console.OpenStandardOutput();
Console.SetOut(new StreamWriter(Console.OpenStandardError()) { AutoFlush = true });

Rehearse();
var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
var current = new Turn();
while (input.ReadLine() is string received)
{
    if (received.Trim() != "") Handle(received, current, Strategy.Choose, replies);
}

// Code is compiled when it first runs, which takes longer than a short move may.
static void Rehearse()
{
    var turn = new Turn();
    Handle("""{"type":"start","seat":0,"seed":1}""", turn, Strategy.Choose, Stream.Null);
    Handle(
        """{"type":"turn","id":1,"legal":["1"],"view":{},"events":[{}],"time_ms":1}""",
        turn,
        each => each.Note = $"{each.Legal.Count(move => int.Parse(move) > 0)}",
        Stream.Null);
    RuntimeHelpers.PrepareMethod(new Func<Turn, string>(Strategy.Choose).Method.MethodHandle);
}

static void Handle(string line, Turn turn, Func<Turn, string> choose, Stream replies)
{
    JsonElement message = JsonDocument.Parse(line).RootElement;
    switch (message.GetProperty("type").GetString())
    {
        case "hello":
            turn.Game = message.GetProperty("game").GetString()!;
            turn.Rules = message.GetProperty("rules");
            turn.Seats = message.GetProperty("seats").GetInt32();
            turn.MoveMs = message.GetProperty("limits").GetProperty("move_ms").GetInt32();
            replies.Write("{\"ready\":true}\n"u8);
            break;
        case "start":
            turn.Seat = message.GetProperty("seat").GetInt32();
            turn.Events.Clear();
            turn.Random = new Random(message.GetProperty("seed").GetInt32());
            break;
        case "turn":
            turn.StartClock();
            turn.Legal = message.GetProperty("legal").Texts();
            turn.View = message.GetProperty("view");
            turn.Events.AddRange(message.GetProperty("events").EnumerateArray());
            turn.TimeMs = message.GetProperty("time_ms").GetDouble();
            turn.Note = "";
            turn.Metrics.Clear();
            // Where the moves are not listed, the strategy writes the JSON itself.
            string move = turn.Legal.Count == 0 ? choose(turn) : $"\"{JsonEncodedText.Encode(choose(turn))}\"";
            string note = turn.Note == "" ? "" : $",\"note\":\"{JsonEncodedText.Encode(turn.Note)}\"";
            string metrics = turn.Metrics.Count == 0 ? "" : $",\"metrics\":{MetricsOf(turn)}";
            string reply = $"{{\"id\":{message.GetProperty("id")},\"move\":{move}{note}{metrics}}}\n";
            replies.Write(Encoding.UTF8.GetBytes(reply));
            break;
    }
}

// JSON has no infinity and no NaN.
static string MetricsOf(Turn turn)
{
    var fields = turn.Metrics
        .Where(metric => double.IsFinite(metric.Value))
        .Select(metric => FormattableString.Invariant($"\"{JsonEncodedText.Encode(metric.Key)}\":{metric.Value}"));
    return "{" + string.Join(",", fields) + "}";
}
