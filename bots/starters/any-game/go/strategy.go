// How the bot plays. This is the file to edit.

package main

// choose returns a move. The position is in turn.View, and the game's rules say what that holds.
func choose(turn *Turn) any {
	if len(turn.Legal) == 0 {
		// This game does not list its moves. Return one as its rules spell it: a slice or a map, perhaps.
		return nil
	}
	return turn.Legal[turn.Random.Intn(len(turn.Legal))]
}
