// What the strategy is given.
#pragma once

#include <cstdint>
#include <cstdio>
#include <ctime>
#include <map>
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
    std::string game;                // the game's name
    Json rules;                      // every house rule with its value
    int seats = 0;
    int seat = 0;                    // yours, from 0
    std::vector<std::string> legal;  // the moves to choose from
    Json view;                       // what you can see now
    std::vector<Json> events;        // the whole match so far, oldest first
    long long time_ms = 0;           // all the time there is for this move, with the bank
    Random random;                   // seeded for each match, so that the match can be played again
    std::string note;                // set it (in UTF-8), and replays show it beside the move
    std::map<std::string, double> metrics;  // put numbers here, and a duel prints their means
    std::vector<std::string> args;          // the bot's arguments
    int move_ms = 0;
    std::clock_t began = 0;

    // How much of move_ms is left. It counts CPU time, so a busy machine takes none of it.
    double ms_left() const { return move_ms - 1000.0 * (std::clock() - began) / CLOCKS_PER_SEC; }

    // The number after --NAME among the bot's arguments, which `arena tune` varies.
    double parameter(const std::string& name, double otherwise) const {
        for (std::size_t at = 0; at < args.size(); at++) {
            if (args[at] == "--" + name && at + 1 < args.size()) otherwise = std::stod(args[at + 1]);
            if (args[at].rfind("--" + name + "=", 0) == 0) otherwise = std::stod(args[at].substr(name.size() + 3));
        }
        return otherwise;
    }
};

std::string choose(Turn& turn);
