package ask

import "evaldb/internal/notes"

// Point is some items with nearly the same two values or, if its Kind is "worst", one of those that lost the most.
type Point struct {
	ItemRef
	Test           int        `column:"test"`
	Kind           string     `column:"kind"`
	BaselineValue  Number     `column:"baseline_value"`
	CandidateValue Number     `column:"candidate_value"`
	Items          int        `column:"items"`
	Side           int        `column:"side"` // the sign of the difference
	Low            float64    `column:"low"`
	High           float64    `column:"high"`
	Binned         bool       `column:"binned"`
	Item           string     `column:"item"`
	Task           string     `column:"task"`
	Fate           Only       `column:"fate"`
	Worse          int        `column:"worse"`         // of all the items, as their list counts them
	WorseInPart    int        `column:"worse_in_part"` // those that lost on the repeats that have a value, and count as errored
	Notes          notes.List `column:"notes"`
}

// Points returns those of each paired row of a comparison.
func (a *Asker) Points(q Question) ([]Point, error) {
	return rowsOf[Point](a, "report_points", q.Args())
}

// Bin is a bar of one run's histogram.
type Bin struct {
	Test      int     `column:"test"`
	Side      string  `column:"side"`
	From      float64 `column:"bin_low"`
	To        float64 `column:"bin_high"`
	Items     int     `column:"items"`
	Share     float64 `column:"share"`
	SideItems int     `column:"side_items"`
	Low       float64 `column:"low"`
	High      float64 `column:"high"`
}

// Bins returns those of each unpaired row of a comparison.
func (a *Asker) Bins(q Question) ([]Bin, error) { return rowsOf[Bin](a, "report_bins", q.Args()) }
