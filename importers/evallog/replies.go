package evallog

import (
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/chatapi"
)

// Observe records a fact about a call, such as its tokens, if it is known. A score of the log that has the same name wins.
func (r *Run) Observe(metric, item string, repeat int64, value db.Number) {
	measure(r.observed, metric, item, repeat, value, 1)
}

// Mark observes a mishap, of which fewer are better.
func (r *Run) Mark(metric, item string, repeat int64, happened bool) {
	r.marks[metric] += int64(intake.OneIf(happened))
	r.Observe(metric, item, repeat, db.Known(intake.OneIf(happened)))
}

// Marked counts the answers to which a mishap happened.
func (r *Run) Marked(metric string) int64 { return r.marks[metric] }

// KeepOnlyIfMarked drops the metric of a mishap that never happened.
func (r *Run) KeepOnlyIfMarked(metric string) {
	if r.marks[metric] == 0 {
		delete(r.observed, metric)
	}
}

var markedEndings = []chatapi.Ending{chatapi.CutOff, chatapi.Refused}

// MarkEnding records how an answer ended under the metrics that evaldb's own runs have, unless the ending is unknown.
func (r *Run) MarkEnding(item string, repeat int64, ending chatapi.Ending) {
	if ending == "" {
		return
	}
	for _, marked := range markedEndings {
		r.Mark(string(marked), item, repeat, ending == marked)
	}
}

func (r *Run) addObserved() {
	for _, metric := range slices.Sorted(maps.Keys(r.observed)) {
		if _, reported := r.headlines[metric]; reported || r.series[metric] != nil {
			r.Remark("%s is a score of the log, so the built-in metric of that name is left out", metric)
			continue
		}
		r.series[metric] = r.observed[metric]
		if marked := r.marks[metric]; marked > 0 && slices.Contains(markedEndings, chatapi.Ending(metric)) {
			r.Remark("%d of %d answers were %s", marked, len(r.Outputs), strings.ReplaceAll(metric, "_", " "))
		}
		if _, isMark := r.marks[metric]; isMark {
			r.Directions[metric] = db.Lower
		}
	}
}
