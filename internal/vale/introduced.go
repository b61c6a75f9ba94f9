package vale

import (
	"context"
	"slices"
	"sort"

	"evaldb/internal/edits"
	"evaldb/internal/edits/prose"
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
// Proposals in different passages are tried in one copy of the document, and all
// copies in one call, so the cost follows the most proposals in one passage, not their total.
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
			if !attributable(before, after) {
				half := len(r.members) / 2
				pending = append(pending, round{r.trial, r.members[:half]}, round{r.trial, r.members[half:]})
				continue
			}
			for m, member := range r.members {
				introduced[r.trial][member.proposal] = added(before[m], after[m])
			}
		}
		pending = pending[len(copies):]
	}
	return introduced, nil
}

// A round is proposals of one trial whose passages are apart, in document order.
type round struct {
	trial   int
	members []member
}

type member struct {
	proposal int
	passage  edits.Range
	growth   int
}

func plan(t int, trial Trial) ([]round, error) {
	parsed := prose.Parse(trial.Text, prose.FormatOf(trial.Name))
	var members []member
	var alone, shared []round
	for p, list := range trial.Proposals {
		change, err := parsed.Change(list)
		if err != nil {
			return nil, err
		}
		if len(list) == 0 {
			continue
		}
		m := member{proposal: p, passage: parsed.Passage(edits.Extent(list))}
		for _, e := range list {
			m.growth += e.Growth()
		}
		if change.Break() != prose.Intact { // an open fence would hide the others' alerts
			alone = append(alone, round{t, []member{m}})
		} else {
			members = append(members, m)
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return a.passage.Start - b.passage.Start })
	for _, m := range members {
		at := slices.IndexFunc(shared, func(r round) bool { return r.members[len(r.members)-1].passage.End <= m.passage.Start })
		if at < 0 {
			at, shared = len(shared), append(shared, round{trial: t})
		}
		shared[at].members = append(shared[at].members, m)
	}
	return append(shared, alone...), nil
}

func (r round) apply(trial Trial) (string, error) {
	var all []edits.Edit
	for _, m := range r.members {
		all = append(all, trial.Proposals[m.proposal]...)
	}
	return edits.Apply(trial.Text, all)
}

// sortInto returns the alerts in each member's passage, then those elsewhere.
func (r round) sortInto(text string, alerts []Alert, edited bool) [][]Alert {
	passages := make([]edits.Range, len(r.members))
	shift := 0
	for i, m := range r.members {
		passages[i].Start = m.passage.Start + shift
		if edited {
			shift += m.growth
		}
		passages[i].End = m.passage.End + shift
	}
	p := newPage(text)
	groups := make([][]Alert, len(passages)+1)
	for _, a := range alerts {
		_, span, placed := p.claimed(a)
		at := sort.Search(len(passages), func(i int) bool { return passages[i].End > span.Start })
		if !placed || at < len(passages) && span.Start < passages[at].Start {
			at = len(passages)
		}
		groups[at] = append(groups[at], a)
	}
	return groups
}

// attributable reports whether each new alert can be put down to the proposal in
// its passage. It cannot if one arose elsewhere, as when an acronym loses its
// definition, or may only have moved, as Vale misplaces some. Such a round is halved.
func attributable(before, after [][]Alert) bool {
	lost := map[string]bool{}
	for group := range before {
		for _, a := range added(after[group], before[group]) {
			lost[a.Check] = true
		}
	}
	for group := range before {
		for _, a := range added(before[group], after[group]) {
			if elsewhere := group == len(before)-1; elsewhere || lost[a.Check] {
				return false
			}
		}
	}
	return true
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
