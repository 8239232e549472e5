import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** All that the bot knows when it has a choice. */
final class Turn {
    String game;                            // "down-under" or "crazy-eights"
    Json rules;                             // every house rule with its value
    int seats;
    int seat;                               // yours, from 0
    List<String> legal;                     // the moves to choose from
    Json view;                              // your hand and the table
    List<Json> events = new ArrayList<>();  // the whole match so far, oldest first
    long timeMs;                            // all the time there is for this move
    Random random;                          // seeded for each match, so that the match can be played again
    String note;                            // set it, and replays show it beside the move
}
