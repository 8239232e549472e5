// The games' own data. To play another game, add its fields.

package main

// Rules holds the house rules. Those of the other game are zero.
type Rules struct {
	// down-under
	Deck        string `json:"deck"`
	RepeatsCost bool   `json:"repeats_cost"`

	// crazy-eights
	QueenDrawsFive    bool `json:"queen_draws_five"`
	TwosDrawTwo       bool `json:"twos_draw_two"`
	JacksSkip         bool `json:"jacks_skip"`
	AcesReverse       bool `json:"aces_reverse"`
	DrawUntilPlayable bool `json:"draw_until_playable"`
	Points            bool `json:"points"`
	Target            int  `json:"target"`
}

// View is what you can see now. The fields of the other game are zero.
type View struct {
	Hand      []string `json:"hand"`
	Direction int      `json:"direction"`
	Stock     int      `json:"stock"`

	// the games openspiel:NAME
	Player           int    `json:"player"`
	Observation      string `json:"observation"`
	InformationState string `json:"information_state"`

	// down-under
	Total   int    `json:"total"`
	ToPlay  int    `json:"to_play"`
	Doubled bool   `json:"doubled"`
	Chips   []int  `json:"chips"`
	Out     []bool `json:"out"`

	// crazy-eights
	Top       string `json:"top"`
	Suit      string `json:"suit"`
	Owed      int    `json:"owed"`
	Drawn     string `json:"drawn"`
	HandSizes []int  `json:"hand_sizes"`
	Scores    []int  `json:"scores"`
}

// Event is one thing that happened. Kind says which of the other fields are set.
type Event struct {
	Kind   string     `json:"event"`
	Seat   int        `json:"seat"`
	Round  int        `json:"round"`
	First  int        `json:"first"`
	Hands  [][]string `json:"hands"`
	Top    string     `json:"top"`
	Card   string     `json:"card"`
	Cards  []string   `json:"cards"`
	Suit   string     `json:"suit"`
	Total  int        `json:"total"`
	Chips  int        `json:"chips"`
	Scores []int      `json:"scores"`
	Move   string     `json:"move"`
	Action int        `json:"action"`
}
