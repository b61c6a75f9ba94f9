package edits

// Counts compare a system's edits with the gold or published ones.
type Counts struct {
	Correct  int // proposed and gold
	Proposed int
	Gold     int
}

// A Ratio is one item's share of a pooled metric. Over any set of items,
// Σ Value·Weight / Σ Weight is the metric of their summed Counts.
// A zero denominator gives value 0 with weight 0.
type Ratio struct{ Value, Weight float64 }

// Plus returns the sum of the counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Correct + other.Correct, c.Proposed + other.Proposed, c.Gold + other.Gold}
}

// Precision is correct over proposed.
func (c Counts) Precision() Ratio { return ratio(float64(c.Correct), float64(c.Proposed)) }

// Recall is correct over gold.
func (c Counts) Recall() Ratio { return ratio(float64(c.Correct), float64(c.Gold)) }

// F05 is F0.5, which weighs precision above recall.
func (c Counts) F05() Ratio {
	return ratio(1.25*float64(c.Correct), float64(c.Proposed)+0.25*float64(c.Gold))
}

func ratio(numerator, denominator float64) Ratio {
	if denominator == 0 {
		return Ratio{}
	}
	return Ratio{numerator / denominator, denominator}
}
