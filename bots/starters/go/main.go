// This file talks to the arena, and asks strategy.go for each move.

package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"math"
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
	Limits struct {
		MoveMs float64 `json:"move_ms"`
	} `json:"limits"`
}

type reply struct {
	ID      int                `json:"id"`
	Move    any                `json:"move"`
	Note    string             `json:"note,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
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
	var moveMs float64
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
			moveMs = m.Limits.MoveMs
			send(map[string]bool{"ready": true})
		case "start":
			turn.Seat, turn.Events = m.Seat, nil
			turn.Random = rand.New(rand.NewSource(m.Seed))
		case "turn":
			turn.Legal, turn.View, turn.TimeMs, turn.Note = m.Legal, m.View, m.TimeMs, ""
			turn.Events = append(turn.Events, m.Events...)
			turn.Metrics, turn.deadline = map[string]float64{}, cpuMs()+moveMs
			move := choose(&turn)
			// JSON has no infinity and no NaN.
			for name, value := range turn.Metrics {
				if math.IsNaN(value) || math.IsInf(value, 0) {
					delete(turn.Metrics, name)
				}
			}
			send(reply{ID: m.ID, Move: move, Note: turn.Note, Metrics: turn.Metrics})
		}
	}
}
