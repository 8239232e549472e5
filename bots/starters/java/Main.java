import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Random;

/** Talks to the arena, and asks Strategy for each move. */
public final class Main {
    // The stream has no buffer, so each reply leaves at once.
    private static final OutputStream REPLIES = new FileOutputStream(FileDescriptor.out);

    public static void main(String[] args) throws IOException {
        // Standard output is for replies only, so System.out goes to the log.
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        System.setOut(System.err);

        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Turn turn = new Turn();
        for (String line; (line = input.readLine()) != null; ) {
            if (!line.isBlank()) handle(Json.parse(line), turn);
        }
    }

    private static void handle(Json message, Turn turn) throws IOException {
        switch (message.get("type").text()) {
            case "hello" -> {
                turn.game = message.get("game").text();
                turn.rules = message.get("rules");
                turn.seats = message.get("seats").integer();
                send("{\"ready\":true}");
            }
            case "start" -> {
                turn.seat = message.get("seat").integer();
                turn.events.clear();
                turn.random = new Random(message.get("seed").integer());
            }
            case "turn" -> {
                turn.legal = message.get("legal").texts();
                turn.view = message.get("view");
                turn.events.addAll(message.get("events").items());
                turn.timeMs = (long) message.get("time_ms").number();
                turn.note = "";
                String move = Json.quote(Strategy.choose(turn));
                String note = turn.note.isEmpty() ? "" : ",\"note\":" + Json.quote(turn.note);
                send("{\"id\":" + message.get("id").integer() + ",\"move\":" + move + note + "}");
            }
            default -> { }
        }
    }

    private static void send(String reply) throws IOException {
        REPLIES.write((reply + "\n").getBytes(UTF_8));
    }
}
