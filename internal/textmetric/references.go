package textmetric

import (
	"strings"

	"evaldb/internal/extract"
)

// References sums up all the references of a run, which says what kind of answer its items ask for.
type References struct {
	// Counts says how often each text occurs among all the reference's items, whichever of them the run answers. Texts are trimmed.
	// It is nil once a text is too long to be a label, unless a metric with Prepare is named.
	Counts map[string]int
	// Sample is the run's first outputs, up to 200, with their fields. If there is a reference, they are among those that it answers.
	Sample []Case

	count, numbers int
	choices        extract.NamingTally
}

// Add takes in one item's reference, and its choices if it has any.
func (r *References) Add(reference string, choices []string) {
	r.count++
	if r.Counts != nil {
		r.Counts[strings.Clone(trim(reference))]++
	}
	if extract.IsNumber(reference) {
		r.numbers++
	}
	r.choices.Add(reference, choices)
}

func (r *References) areChoices() bool { return r.choices.AreChoices() }

func (r *References) areNumbers() bool { return r.count > 0 && r.numbers == r.count }

// areShort reports references that are mostly a word or two, such as a name, or lists of aliases.
func (r *References) areShort() bool {
	const mostWords = 2
	return r.mostly(func(c Case) bool {
		return c.Reference != nil && (listsAliases(c.Reference.text) || len(strings.Fields(spaceOut(c.Reference.text))) <= mostWords)
	})
}

// mostly reports whether over half of the sample passes a test.
func (r *References) mostly(passes func(Case) bool) bool {
	passed := 0
	for _, c := range r.Sample {
		if passes(c) {
			passed++
		}
	}
	return 2*passed > len(r.Sample)
}

// Settled reports that no further reference can change the task.
func (r *References) Settled() bool { return r.Counts == nil && !r.areNumbers() && !r.areChoices() }
