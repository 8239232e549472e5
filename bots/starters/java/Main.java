import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;

/** Talks to the arena, and asks Strategy for each move. */
public final class Main {
    public static void main(String[] args) throws IOException {
        // Standard output is for replies only, so System.out goes to the log.
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.setOut(System.err);

        rehearse();
        // The stream has no buffer, so each reply leaves at once.
        OutputStream replies = new FileOutputStream(FileDescriptor.out);
        Function<Turn, String> strategy = Strategy::choose;
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Turn turn = new Turn();
        turn.args = args;
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.isBlank()) handle(Json.parse(line), turn, strategy, replies);
        }
    }

    /** Classes are loaded and linked when they are first used, which takes longer than a short move may. */
    private static void rehearse() throws IOException {
        Json messages = Json.parse("""
            [{"type":"start","seat":0,"seed":1},
             {"type":"turn","id":1,"legal":["1"],"view":{},"events":[{}],"time_ms":1}]""");
        Turn turn = new Turn();
        for (Json message : messages.items()) {
            handle(message, turn, each -> each.note = "seat " + each.seat, OutputStream.nullOutputStream());
        }
    }

    private static void handle(Json message, Turn turn, Function<Turn, String> strategy, OutputStream replies)
            throws IOException {
        switch (message.get("type").text()) {
            case "hello" -> {
                turn.game = message.get("game").text();
                turn.rules = message.get("rules");
                turn.seats = message.get("seats").integer();
                turn.moveMs = message.get("limits").get("move_ms").integer();
                send(replies, "{\"ready\":true}");
            }
            case "start" -> {
                turn.seat = message.get("seat").integer();
                turn.events.clear();
                turn.random = new Random(message.get("seed").integer());
            }
            case "turn" -> {
                turn.startClock();
                turn.legal = message.get("legal").texts();
                turn.view = message.get("view");
                turn.events.addAll(message.get("events").items());
                turn.timeMs = (long) message.get("time_ms").number();
                turn.note = "";
                turn.metrics.clear();
                // Where the moves are not listed, the strategy writes the JSON itself.
                String move = turn.legal.isEmpty() ? strategy.apply(turn) : Json.quote(strategy.apply(turn));
                String note = turn.note.isEmpty() ? "" : ",\"note\":" + Json.quote(turn.note);
                String extras = turn.metrics.isEmpty() ? note : note.concat(metricsOf(turn));
                send(replies, "{\"id\":" + message.get("id").integer() + ",\"move\":" + move + extras + "}");
            }
            default -> { }
        }
    }

    private static String metricsOf(Turn turn) {
        StringJoiner fields = new StringJoiner(",", ",\"metrics\":{", "}");
        for (Map.Entry<String, Number> metric : turn.metrics.entrySet()) {
            double value = metric.getValue().doubleValue();
            // JSON has no infinity and no NaN.
            if (Double.isFinite(value)) fields.add(String.join(":", Json.quote(metric.getKey()), String.valueOf(value)));
        }
        return fields.toString();
    }

    private static void send(OutputStream replies, String reply) throws IOException {
        replies.write((reply + "\n").getBytes(UTF_8));
    }
}
