package vale

import (
	"slices"
	"sort"

	"evaldb/internal/edits"
	"evaldb/internal/edits/prose"
)

// A round is proposals of one trial whose passages are apart, in document order.
type round struct {
	trial   int
	members []member
}

type member struct {
	proposal int
	passage  edits.Range
	growth   int
	local    []Alert // what it adds to its passage linted alone
}

// plan deals a trial's proposals into few rounds.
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
