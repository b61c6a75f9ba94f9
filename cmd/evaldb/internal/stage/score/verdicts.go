package score

import (
	"cmp"
	"fmt"
	"strings"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/answers"
)

// These join the two replies about a pair of outputs into one explanation.
const (
	shownFirst  = "Shown first: "
	shownSecond = "\nShown second: "
)

// readVerdicts reads a judge's cached replies by its rubric.
func (o *outsideScoring) readVerdicts() error {
	var first float64
	return o.asker.EachSaid(o.entries, func(i int, said answers.Said) {
		r, entry := o.resultOf[i], o.entries[i]
		if r.failure != nil || r.unread != "" {
			return
		}
		_, reply := o.replyOf(entry, said)
		switch scores, err := o.rubric.Read(reply, said.Metadata, entry.Answer.Scores); {
		case err != nil:
			r.unread = err.Error()
		case !o.rubric.Pairwise:
			r.scores = scores
		case entry.Swapped:
			r.scores = o.rubric.Pair(first, scores[o.rubric.Metric])
		default:
			first = scores[o.rubric.Metric]
		}
	})
}

// replyOf finds a judge's reply in its answer. Format 2 stored it only as part of the explanation.
func (o *outsideScoring) replyOf(entry *answers.Entry, said answers.Said) (reasoning, reply string) {
	if !entry.InFormat2 {
		return said.Explanation, said.Reply
	}
	if !o.rubric.Pairwise {
		return "", said.Explanation
	}
	first, second, _ := strings.Cut(strings.TrimPrefix(said.Explanation, shownFirst), shownSecond)
	if entry.Swapped {
		return "", second
	}
	return "", first
}

// describeUnread words the replies that gave no score, or returns "" if all gave one.
func (o *outsideScoring) describeUnread() string {
	var items []string
	var why string
	for _, r := range o.results {
		if r.unread != "" {
			items, why = append(items, r.Item), cmp.Or(why, r.unread)
		}
	}
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf("the judge gave no verdict on %s, which have no value; for %s: %s\n"+
		"  Its replies are kept, so another scale, or other choices or categories, cost nothing. To ask it again, change its prompt or add --fresh", stage.Abbreviate(items), items[0], why)
}
