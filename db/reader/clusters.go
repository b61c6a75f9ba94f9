package reader

import (
	"cmp"
	"strings"

	"evaldb/internal/content"
)

// statedClustersDiffer is a condition on the members b and c.
const statedClustersDiffer = "b.cluster != c.cluster AND b.cluster NOT GLOB '" + content.GuessedCluster + "*' AND c.cluster NOT GLOB '" + content.GuessedCluster + "*'"

// clustersOf names an item's cluster in a pair of runs. A stated cluster comes before a guessed one. Where both are
// guessed, items are one unit only if both runs put them together, so the sessions that a run made up group nothing.
func (r *Reader) clustersOf(l listed) [2]int32 {
	isGuessed := func(m *member) bool {
		return m.cluster != 0 && strings.HasPrefix(r.words.value(m.cluster), content.GuessedCluster)
	}
	switch {
	case !isGuessed(l.own):
		return [2]int32{l.cluster()}
	case isGuessed(l.other):
		return [2]int32{l.own.cluster, l.other.cluster}
	}
	return [2]int32{cmp.Or(l.other.cluster, l.own.cluster)}
}
