import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** All that the bot knows when it has a choice. */
final class Turn {
    String game;                            // the game's name
    Json rules;                             // every house rule with its value
    int seats;
    int seat;                               // yours, from 0
    List<String> legal;                     // the moves to choose from
    Json view;                              // what you can see now
    List<Json> events = new ArrayList<>();  // the whole match so far, oldest first
    long timeMs;                            // all the time there is for this move, with the bank
    Random random;                          // seeded for each match, so that the match can be played again
    String note;                            // set it, and replays show it beside the move
    Map<String, Number> metrics = new LinkedHashMap<>();  // put numbers here, and a duel prints their means
    String[] args = {};                     // the bot's arguments
    int moveMs;

    private long began;
    private double deadline;

    void startClock() {
        began = System.nanoTime();
        deadline = Double.NaN;
    }

    /** How much of move_ms is left, to within 10 ms. It counts CPU time, so a busy machine takes none of it. */
    double msLeft() {
        // Reading the CPU time is slow, so a turn that never asks does not pay for it.
        double used = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
        if (Double.isNaN(deadline)) deadline = used + moveMs - (System.nanoTime() - began) / 1e6;
        return deadline - used;
    }

    /** The number after --NAME among the bot's arguments, which `arena tune` varies. */
    double parameter(String name, double otherwise) {
        List<String> words = List.of(String.join("=", args).split("="));
        int at = words.lastIndexOf("--".concat(name));
        return at < 0 ? otherwise : Double.parseDouble(words.get(at + 1));
    }
}
