// What the strategy is given. fields.go has the fields of Rules, View and Event.

package main

import (
	"log"
	"math/rand"
	"os"
	"strconv"
	"strings"
)

// Turn is all that the bot knows when it has a choice.
type Turn struct {
	Game   string // such as "down-under" or "openspiel:connect_four"
	Rules  Rules
	Seats  int
	Seat   int      // yours, from 0
	Legal  []string // the moves to choose from
	View   View
	Events []Event    // the whole match so far, oldest first
	TimeMs int        // all the time there is for this move, with the bank
	Random *rand.Rand // seeded for each match, so that the match can be played again
	Note   string     // set it, and replays show it beside the move

	Metrics  map[string]float64 // put numbers here, and a duel prints their means
	deadline float64
}

// MsLeft is how much of move_ms is left. It counts CPU time, so a busy machine takes none of it.
func (turn *Turn) MsLeft() float64 {
	return turn.deadline - cpuMs()
}

// Parameter is the number after --NAME among the bot's arguments, which `arena tune` varies.
func (turn *Turn) Parameter(name string, otherwise float64) float64 {
	words := strings.Split(strings.Join(os.Args, "="), "=")
	for at := len(words) - 1; at > 0; at-- {
		if words[at-1] == "--"+name {
			value, err := strconv.ParseFloat(words[at], 64)
			if err != nil {
				log.Fatal(err)
			}
			return value
		}
	}
	return otherwise
}
