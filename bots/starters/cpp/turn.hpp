// What the strategy is given.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

#include "json.hpp"

// SplitMix64. Unlike the distributions of <random>, it gives the same numbers with every compiler.
struct Random {
    std::uint64_t state = 0;

    std::uint64_t next() {
        std::uint64_t bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    // A number from 0 to limit - 1.
    std::size_t below(std::size_t limit) { return next() % limit; }
};

// All that the bot knows when it has a choice.
struct Turn {
    std::string game;                // "down-under" or "crazy-eights"
    Json rules;                      // every house rule with its value
    int seats = 0;
    int seat = 0;                    // yours, from 0
    std::vector<std::string> legal;  // the moves to choose from
    Json view;                       // your hand and the table
    std::vector<Json> events;        // the whole match so far, oldest first
    long long time_ms = 0;           // all the time there is for this move
    Random random;                   // seeded for each match, so that the match can be played again
    std::string note;                // set it (in UTF-8), and replays show it beside the move
};

std::string choose(Turn& turn);
