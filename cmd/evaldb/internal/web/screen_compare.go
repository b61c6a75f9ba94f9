package web

import (
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
)

var compareScreens = []screen{{path: "compare", tab: compareTab, template: "compare", bar: fullBar, show: showComparison}}

type comparisonScreen struct {
	*comparison
	Fields  []ask.Field
	Metrics []string
	Views   []view
	// CanLabel says that the page is about plain runs, for which a sample can be drawn.
	CanLabel bool
}

func showComparison(v *visit, a *ask.Asker) error {
	q, c := v.question(), &comparison{Quoting: true}
	c.linkItem = func(candidate string, m *metric, p ask.Point) string {
		return v.With("item", "candidate", candidate, "metric", m.Metric, "ids", idsOf(p.ItemRef))
	}
	if err := c.build(a, q, c.addDecisions, c.addRanking, c.addPlots, c.addProfiles, c.addProvenance); err != nil {
		return err
	}
	fields, err := a.Fields(c.Baseline)
	v.Title = list(c.Names) + " against " + c.Baseline
	v.Body = comparisonScreen{c, fields, a.Choices("metric"), c.viewsUsed(), !v.ReadOnly() && !strings.Contains(c.Baseline, "*")}
	return err
}
