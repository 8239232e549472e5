// The game's own data. To have them checked, replace these maps by structs with the fields that its rules name.

package main

// Rules holds each option with its value.
type Rules map[string]any

// View is what you can see now.
type View map[string]any

// Event is one thing that happened.
type Event map[string]any
