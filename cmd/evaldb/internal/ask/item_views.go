package ask

import (
	"fmt"

	"evaldb/queries"
)

func (s Side) about(item int64) queries.Args {
	return queries.Args{}.Set("run", fmt.Sprint(s.RunID)).Set("item", fmt.Sprint(item))
}

// Proposal is an edit that a run made in a document. Start and End are bytes of that, if they are known.
type Proposal struct {
	Start    int    `column:"start_byte"`
	End      int    `column:"end_byte"`
	Outcome  string `column:"outcome"`
	Original string `column:"original"`
	Proposed string `column:"proposed"`
	// InWords says what it changes, or why the file lacks that.
	InWords string `column:"edit"`
	Message string `column:"message"`
}

// ProposalsIn lists those of one side of an item.
func (a *Asker) ProposalsIn(s Side, item int64) ([]Proposal, error) {
	return rowsOf[Proposal](a, "item_edits", s.about(item))
}

// Spread is an episode's value among those of its profile.
type Spread struct {
	Metric  string `column:"metric"`
	Value   Number `column:"value"`
	Lowest  Number `column:"lowest"`
	Q1      Number `column:"q1"`
	Median  Number `column:"median"`
	Q3      Number `column:"q3"`
	Highest Number `column:"highest"`
}

// SpreadsOf has one for each metric of an episode.
func (a *Asker) SpreadsOf(s Side, item int64) ([]Spread, error) {
	return rowsOf[Spread](a, "item_places", s.about(item))
}

// OddEpisode lies far from the others on a metric. Side is better, worse, higher or lower.
type OddEpisode struct {
	Key    string `column:"episode"`
	Metric string `column:"metric"`
	Side   string `column:"side"`
}

// OddEpisodes lists those of a profile, the furthest first.
func (a *Asker) OddEpisodes(run string) ([]OddEpisode, error) {
	found, err := rowsOf[OddEpisode](a, "outliers", queries.Args{}.Set("run", run))
	return Where(found, func(e OddEpisode) bool { return e.Key != "" }), err
}
