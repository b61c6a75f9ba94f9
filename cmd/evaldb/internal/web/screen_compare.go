package web

import (
	"errors"
	"slices"
	"sync"

	"evaldb/cmd/evaldb/internal/ask"
)

// What takes further passes over the items comes later, so that the first page costs little more than the comparison, which the pool keeps.
var compareScreens = []screen{
	{path: "compare", tab: compareTab, template: "compare", bar: fullBar, prepare: prepareComparison, show: showComparison},
	comparisonPart("groups", (*comparison).addGroups),
	comparisonPart("ranking", (*comparison).addRanking),
	comparisonPart("confusion", (*comparison).addConfusion),
	comparisonPart("plots", (*comparison).addPlots),
}

type comparisonScreen struct {
	*comparison
	Again again
	// Unscored leads to the items of runs that have no scores, and so no comparison.
	Unscored string
}

func (v *visit) comparison() *comparison { return &comparison{Quoting: true, visit: v, units: v.Units} }

// prepareComparison counts the items beside the comparison. The pool keeps both, and showComparison reports any error.
func prepareComparison(v *visit) {
	var both sync.WaitGroup
	q := v.question()
	both.Go(func() {
		v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
			_, err := a.Summarize(mainItems(q, q.Candidates[0]))
			return err
		})
	})
	v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error {
		_, err := a.Compare(q)
		return err
	})
	both.Wait()
}

func showComparison(v *visit, a *ask.Asker) error {
	c := v.comparison()
	err := c.build(a, v.question(), c.addCounts, c.addDecisions, c.addProfiles, c.addProvenance)
	if errors.Is(err, ask.ErrNoMetric) && !v.isChosen("metric") {
		v.Title, v.Body = "No scores yet", comparisonScreen{Unscored: v.Asking("items")}
		return nil
	} else if err == nil && c.Alone() {
		err = c.addRanking(a)
	}
	if err != nil {
		return err
	}
	if v.Title = list(c.Names) + " against " + c.Baseline; c.Alone() {
		v.Title = c.Baseline
	}
	v.Body = comparisonScreen{comparison: c, Again: againOf(c.answer.Result.Source, c.command())}
	return nil
}

func comparisonPart(name string, add func(*comparison, *ask.Asker) error) screen {
	return screen{path: "compare-" + name, template: "later " + name, show: func(v *visit, a *ask.Asker) error {
		c := v.comparison()
		err := c.build(a, v.question(), func(a *ask.Asker) error { return add(c, a) })
		if err == nil {
			v.Body = c
		}
		return err
	}}
}

// Has reports whether a later part has something to show.
func (s comparisonScreen) Has(part string) bool {
	return map[string]bool{
		"groups":    slices.ContainsFunc(s.Candidates, (*candidate).CanSearch),
		"ranking":   s.Several() && s.CanRank(),
		"confusion": slices.ContainsFunc(s.Candidates, (*candidate).Classifies),
		"plots":     !s.Alone() && (s.hasPairs() || s.hasDistributions()),
	}[part]
}
