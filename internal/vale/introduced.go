package vale

import (
	"context"
	"slices"

	"evaldb/internal/edits"
)

// A Trial is a document with proposals to try on it, each a list of edits.
type Trial struct {
	Document
	Proposals [][]edits.Edit
}

// bytesPerCall bounds the text held in memory for one start of Vale.
const bytesPerCall = 32 << 20

// Introduced returns, for each proposal of each trial, the alerts that it adds when
// applied: those of a rule that then fires more often. Their Line and Span are not meaningful.
//
// A copy of the document for each proposal would cost their product. So each is tried in
// its passage alone, which lacks context, and in a copy shared with proposals in other
// passages, where Vale can drop or misplace a repeated match. Only if the two
// disagree does it get a copy of its own.
func (l *Linter) Introduced(ctx context.Context, trials []Trial) ([][][]Alert, error) {
	originals := make([]Document, len(trials))
	introduced := make([][][]Alert, len(trials))
	var pending []round
	for t, trial := range trials {
		originals[t], introduced[t] = trial.Document, make([][]Alert, len(trial.Proposals))
		rounds, err := plan(t, trial)
		if err != nil {
			return nil, err
		}
		pending = append(pending, rounds...)
	}
	baseline, err := l.Lint(ctx, originals)
	if err != nil {
		return nil, err
	}
	if err := l.tryInPassages(ctx, trials, pending); err != nil {
		return nil, err
	}
	for len(pending) > 0 {
		var copies []Document
		for size := 0; len(copies) < len(pending) && size < bytesPerCall; {
			r := pending[len(copies)]
			text, err := r.apply(trials[r.trial])
			if err != nil {
				return nil, err
			}
			copies, size = append(copies, Document{trials[r.trial].Name, text}), size+len(text)
		}
		alerts, err := l.lint(ctx, copies)
		if err != nil {
			return nil, err
		}
		for i, r := range pending[:len(copies)] {
			if len(r.members) == 1 {
				introduced[r.trial][r.members[0].proposal] = added(baseline[r.trial], alerts[i])
				continue
			}
			before := r.sortInto(trials[r.trial].Text, baseline[r.trial], false)
			after := r.sortInto(copies[i].Text, alerts[i], true)
			pending = append(pending, r.settle(before, after, introduced[r.trial])...)
		}
		pending = pending[len(copies):]
	}
	return introduced, nil
}

// tryInPassages sets local for the members of shared rounds.
func (l *Linter) tryInPassages(ctx context.Context, trials []Trial, rounds []round) error {
	var excerpts []Document
	index := map[Document]int{}
	add := func(excerpt Document) int {
		if _, known := index[excerpt]; !known {
			index[excerpt], excerpts = len(excerpts), append(excerpts, excerpt)
		}
		return index[excerpt]
	}
	pairs := map[*member][2]int{}
	for _, r := range rounds {
		if len(r.members) == 1 {
			continue
		}
		trial := trials[r.trial]
		for i, m := range r.members {
			edited, err := edits.ApplyWithin(trial.Text, m.passage, trial.Proposals[m.proposal])
			if err != nil {
				return err
			}
			pairs[&r.members[i]] = [2]int{add(Document{trial.Name, m.passage.Of(trial.Text)}), add(Document{trial.Name, edited})}
		}
	}
	alerts, err := l.lint(ctx, excerpts)
	if err != nil {
		return err
	}
	for m, pair := range pairs {
		m.local = added(alerts[pair[0]], alerts[pair[1]])
	}
	return nil
}

// settle records what a shared round shows, and returns rounds for what it leaves in doubt.
func (r round) settle(before, after, introduced [][]Alert) (retries []round) {
	if elsewhere := len(r.members); len(added(before[elsewhere], after[elsewhere])) > 0 {
		// One member acts at a distance, as by removing an acronym's definition.
		half := len(r.members) / 2
		return []round{{r.trial, r.members[:half]}, {r.trial, r.members[half:]}}
	}
	for i, m := range r.members {
		alerts := added(before[i], after[i])
		if slices.EqualFunc(alerts, m.local, func(a, b Alert) bool { return a.Check == b.Check && a.Match == b.Match }) {
			introduced[m.proposal] = alerts
		} else {
			retries = append(retries, round{r.trial, []member{m}})
		}
	}
	return retries
}

// added returns as many alerts of each rule as it gained, choosing those whose match is new.
// Counting by rule keeps a long sentence from seeming new when only its first word changed.
func added(before, after []Alert) []Alert {
	type sighting struct{ check, match string }
	gained, earlier := map[string]int{}, map[sighting]int{}
	for _, a := range before {
		gained[a.Check]--
		earlier[sighting{a.Check, a.Match}]++
	}
	for _, a := range after {
		gained[a.Check]++
	}
	var alerts []Alert
	for _, a := range slices.SortedFunc(slices.Values(after), byPosition) {
		if key := (sighting{a.Check, a.Match}); earlier[key] > 0 {
			earlier[key]--
		} else if gained[a.Check] > 0 {
			gained[a.Check]--
			alerts = append(alerts, a)
		}
	}
	return alerts
}
