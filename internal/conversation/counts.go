package conversation

import (
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// The metrics of every conversation.
const (
	Turns         = "turns"
	ToolCalls     = "tool_calls"
	FailedCalls   = "failed_calls"
	RepeatedCalls = "repeated_calls"
)

// IsCount reports whether a metric is one of those. They describe how an answer came about, and not how good it is.
func IsCount(metric string) bool {
	return metric == Turns || metric == ToolCalls || metric == FailedCalls || metric == RepeatedCalls
}

// Count is a conversation's value for one of those metrics. It is NaN where the format does not say.
type Count struct {
	Metric string
	Value  float64
}

// Counts measures a conversation. Only the assistant's calls count, since a simulated user may make its own.
func (c Conversation) Counts() []Count {
	var turns, calls, failed, repeated float64
	hasResults := false
	seen := map[[2]string]bool{}
	for i, part := range c {
		if i == 0 || part.Turn != c[i-1].Turn {
			turns++
		}
		switch hasResults = hasResults || part.Kind == Result && part.Call == 0; {
		case part.Kind == Call && part.Role == Assistant:
			call := [2]string{part.Tool, canonical(part.Text)}
			if calls++; seen[call] {
				repeated++
			}
			seen[call] = true
		case part.Call == 0 || c[part.Call-1].Role != Assistant:
		case part.Outcome == Failed:
			failed++
		case part.Outcome == Unknown:
			failed = math.NaN()
		}
	}
	// Calls may be in what was not understood. With results and no calls, they are somewhere in the assistant's text.
	if calls == 0 && hasResults || slices.ContainsFunc(c, func(p Part) bool { return p.Kind == Unread }) {
		calls, failed, repeated = math.NaN(), math.NaN(), math.NaN()
	}
	return []Count{{Turns, turns}, {ToolCalls, calls}, {FailedCalls, failed}, {RepeatedCalls, repeated}}
}

// Tally counts the conversations of one run.
type Tally struct {
	unknown               map[string]bool
	hasCalls, hasOutcomes bool
}

// Count returns a conversation's counts, and notes what it lacks.
func (t *Tally) Count(c Conversation) []Count {
	for _, part := range c {
		t.hasCalls, t.hasOutcomes = t.hasCalls || part.Kind == Call, t.hasOutcomes || part.Outcome != Unknown
	}
	if t.unknown == nil {
		t.unknown = map[string]bool{}
	}
	counts := c.Counts()
	for _, count := range counts {
		t.unknown[count.Metric] = t.unknown[count.Metric] || math.IsNaN(count.Value)
	}
	return counts
}

// Lacks reports a count that the run must not have, since some conversations do not give it.
// It would be known mostly where no tool was called, and so be too low.
func (t *Tally) Lacks(metric string) bool {
	return t.unknown[metric] || metric == FailedCalls && t.hasCalls && !t.hasOutcomes
}

// canonical is the same for JSON arguments that differ only in spacing, escapes or the order of keys.
func canonical(arguments string) string {
	value := jsontext.Value(arguments)
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return arguments
	}
	return string(value)
}
