// How the bot plays. This is the file to edit.

package main

import (
	"fmt"
	"math"
	"strconv"
)

// choose scores each legal move and returns the best. In an unknown game, that is the first.
func choose(turn *Turn) string {
	best, bestScore := turn.Legal[0], math.MinInt
	for _, move := range turn.Legal {
		score := 0
		if turn.Game == "down-under" {
			// High cards are hard to play later, so the highest that costs no chip goes first.
			value, _ := strconv.Atoi(move) // "reverse" and "x2" give 0
			total := turn.View.Total + value
			onEleven := total%11 == 0 && total != 0 && (value != 0 || turn.Rules.RepeatsCost)
			score = value
			if total > 77 || onEleven {
				score -= 100
			}
		} else if turn.Game == "crazy-eights" && move != "draw" && move != "pass" {
			// A long suit is easy to follow again, and an eight is worth keeping for a tight spot.
			for _, card := range turn.View.Hand {
				if card[1] == move[len(move)-1] {
					score++
				}
			}
			if move[0] != '8' {
				score += 100
			}
		}
		if score > bestScore {
			best, bestScore = move, score
		}
	}
	turn.Note = fmt.Sprintf("score %d", bestScore)
	return best
}
