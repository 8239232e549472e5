// Talks to the arena, and asks strategy.cpp for each move.
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "json.hpp"
#include "turn.hpp"

namespace {

bool read_line(std::string& line) {
    line.clear();
    for (int c; (c = getchar_unlocked()) != EOF;) {
        if (c == '\n') return true;
        line += static_cast<char>(c);
    }
    return !line.empty();
}

void send_line(std::FILE* replies, const std::string& line) {
    std::fprintf(replies, "%s\n", line.c_str());
    std::fflush(replies);
}

std::string metrics_of(const Turn& turn) {
    std::string fields;
    for (const auto& [name, value] : turn.metrics) {
        // JSON has no infinity and no NaN.
        if (!std::isfinite(value)) continue;
        char number[32];
        std::snprintf(number, sizeof number, "%.15g", value);
        fields += (fields.empty() ? "" : ",") + Json::quote(name) + ":" + number;
    }
    return "{" + fields + "}";
}

}  // namespace

int main(int count, char** words) {
    // Standard output is for replies only, so printf and std::cout go to the log.
    std::FILE* replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    Turn turn;
    turn.args.assign(words + 1, words + count);
    for (std::string line; read_line(line);) {
        if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
        const Json message = Json::parse(line);
        const std::string& type = message["type"].text();
        if (type == "hello") {
            turn.game = message["game"].text();
            turn.rules = message["rules"];
            turn.seats = message["seats"].integer();
            turn.move_ms = message["limits"]["move_ms"].integer();
            send_line(replies, "{\"ready\":true}");
        } else if (type == "start") {
            turn.seat = message["seat"].integer();
            turn.events.clear();
            turn.random.state = static_cast<std::uint64_t>(message["seed"].number());
        } else if (type == "turn") {
            turn.began = std::clock();
            turn.legal.clear();
            for (const Json& move : message["legal"].items()) turn.legal.push_back(move.text());
            for (const Json& event : message["events"].items()) turn.events.push_back(event);
            turn.view = message["view"];
            turn.time_ms = static_cast<long long>(message["time_ms"].number());
            turn.note.clear();
            turn.metrics.clear();

            std::string reply = "{\"id\":" + std::to_string(message["id"].integer());
            // Where the moves are not listed, the strategy writes the JSON itself.
            const bool is_listed = !turn.legal.empty();
            reply += ",\"move\":" + (is_listed ? Json::quote(choose(turn)) : choose(turn));
            if (!turn.note.empty()) reply += ",\"note\":" + Json::quote(turn.note);
            if (!turn.metrics.empty()) reply += ",\"metrics\":" + metrics_of(turn);
            send_line(replies, reply + "}");
        }
    }
}
