// This file talks to the arena, and asks strategy.go for each move.

package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"math/rand"
	"os"
)

// message has the fields that the bot uses, from every type of message.
type message struct {
	Type   string   `json:"type"`
	Game   string   `json:"game"`
	Rules  Rules    `json:"rules"`
	Seats  int      `json:"seats"`
	Seat   int      `json:"seat"`
	Seed   int64    `json:"seed"`
	ID     int      `json:"id"`
	TimeMs int      `json:"time_ms"`
	Legal  []string `json:"legal"`
	View   View     `json:"view"`
	Events []Event  `json:"events"`
}

type reply struct {
	ID   int    `json:"id"`
	Move string `json:"move"`
	Note string `json:"note,omitempty"`
}

func main() {
	// Standard output has no buffer, so each reply leaves at once.
	input, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	send := func(value any) {
		if err := replies.Encode(value); err != nil {
			log.Fatal(err)
		}
	}
	// It is for replies only, so fmt.Println goes to the log.
	os.Stdout = os.Stderr

	var turn Turn
	for {
		var m message
		err := input.Decode(&m)
		if err == io.EOF {
			return
		}
		// An unknown game or event may use a known name for another type. Decode fills in the rest.
		var mismatch *json.UnmarshalTypeError
		if err != nil && !errors.As(err, &mismatch) {
			log.Fatal(err)
		}

		switch m.Type {
		case "hello":
			turn.Game, turn.Rules, turn.Seats = m.Game, m.Rules, m.Seats
			send(map[string]bool{"ready": true})
		case "start":
			turn.Seat, turn.Events = m.Seat, nil
			turn.Random = rand.New(rand.NewSource(m.Seed))
		case "turn":
			turn.Legal, turn.View, turn.TimeMs, turn.Note = m.Legal, m.View, m.TimeMs, ""
			turn.Events = append(turn.Events, m.Events...)
			move := choose(&turn)
			send(reply{ID: m.ID, Move: move, Note: turn.Note})
		}
	}
}
