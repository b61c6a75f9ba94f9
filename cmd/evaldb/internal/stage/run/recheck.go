package run

import (
	"bytes"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/answers"
	"evaldb/db"
	"evaldb/internal/fault"
)

// Rechecked is one cached item that was run again.
type Rechecked struct {
	Item string
	// Difference is empty if the answer was the same.
	Difference string
}

// Recheck runs n cached items again and says which answers differ. It records
// nothing. It finds what no fingerprint can see, such as a remote model that changed.
func (p *Plan) Recheck(n int) ([]Rechecked, error) {
	if err := p.asker.LookUp(p.entries); err != nil {
		return nil, err
	}
	sample := slices.DeleteFunc(slices.Clone(p.entries), func(entry *answers.Entry) bool { return !entry.Answered() || entry.Repeat > 1 })
	if len(sample) == 0 {
		return nil, fault.New("%s has no cached answer to recheck", p.Name).WithHint("Run it without --recheck first")
	}
	// Keys are hashes, so their order is a fair sample that is the same each time.
	slices.SortFunc(sample, func(a, b *answers.Entry) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	var results []Rechecked
	err := p.asker.AskUncached("rechecking "+p.Name, sample[:min(n, len(sample))], func(entry *answers.Entry, fresh backend.Answer) {
		results = append(results, Rechecked{entry.ID, differenceOf(entry.Answer, fresh)})
	})
	slices.SortFunc(results, func(a, b Rechecked) int { return strings.Compare(a.Item, b.Item) })
	return results, err
}

func differenceOf(cached *db.Answer, fresh backend.Answer) string {
	differs := func(before *db.Text, now *string) bool {
		return (before == nil) != (now == nil) || before != nil && before.Hash != sha256.Sum256([]byte(*now))
	}
	var records *string
	if text := answers.RecordsOf(fresh); text != "" {
		records = &text
	}
	// What a call costs depends on what the server has cached.
	untimed := func(scores map[string]float64) map[string]float64 {
		scores = maps.Clone(scores)
		maps.DeleteFunc(scores, func(name string, _ float64) bool {
			return stage.DependsOnClock(name) || name == backend.Cost || name == backend.CachedTokens
		})
		return scores
	}
	switch {
	case fresh.Error != "":
		return "it now fails: " + fresh.Error
	case differs(cached.Output, fresh.Output):
		return "the output differs"
	case differs(cached.Records, records):
		return "the findings or proposals differ"
	case !maps.Equal(untimed(cached.Scores), untimed(fresh.Scores)):
		return "the scores differ"
	}
	return ""
}
