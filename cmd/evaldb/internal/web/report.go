package web

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
)

// Report says what a report covers.
type Report struct {
	Question ask.Question
	// WithText lets inputs, outputs, errors, free-text settings and paths onto the page.
	WithText bool
	// Unrecorded says that a run was profiled for this page alone.
	Unrecorded bool
	// Version is evaldb's.
	Version string
	// Asked is called as each query ends.
	Asked func()
}

// reportPage is what the report's template sees.
type reportPage struct {
	Report
	*comparison
	Views     []view
	Style     template.CSS
	StyleHash string
}

type view struct{ Name, SQL string }

// Page asks the file what the report needs, and returns it as HTML.
func (r Report) Page(a *ask.Asker) ([]byte, error) {
	c := &comparison{Quoting: r.WithText, asked: r.Asked}
	parts := []func(*ask.Asker) error{c.addCounts, c.addDecisions, c.addRanking, c.addGroups, c.addConfusion, c.addPlots, c.addTexts, c.addProfiles, c.addProvenance}
	var err error
	if c.units, err = unitsOf(a); err == nil {
		err = c.build(a, r.Question, parts...)
	}
	if err != nil {
		return nil, err
	}
	style := render.Plain(joined("base.css", "compare.css", "item.css", "report.css"))
	hash := sha256.Sum256([]byte(style))
	return execute("report.html", reportPage{r, c, c.viewsUsed(), template.CSS(style), base64.StdEncoding.EncodeToString(hash[:])})
}

// itemFold is some of a report's items. All but the first are folded, so that the page stays short.
type itemFold struct {
	From, To int
	Items    []item
}

func (c *candidate) ItemFolds() (folds []itemFold) {
	const open, folded = 3, 20
	for from, to := 0, open; from < len(c.Items); from, to = to, to+folded {
		to = min(to, len(c.Items))
		folds = append(folds, itemFold{from + 1, to, c.Items[from:to]})
	}
	return folds
}

// Contents lists the sections that the page has.
func (p reportPage) Contents() (contents []option) {
	for _, section := range []struct {
		id, title string
		shown     bool
	}{
		{"verdict", "Verdict", true}, {"ranking", "Ranking", p.Several() && p.Ranking != nil}, {"groups", "Groups", p.Shows("groups")}, {"metrics", "All metrics", true},
		{"fairness", "Fairness", p.Fairness != nil}, {"settings", "Settings", true}, {"confusion", "Confusion", p.Shows("confusion")},
		{"distributions", "Distributions", p.Shows("distributions")}, {"regressions", "Regressions", p.Shows("regressions")}, {"outliers", "Episodes", p.Outliers != nil},
		{"texts", "Changed items", p.Sources["texts"] != nil}, {"checks", "Checks", p.Decisions() != nil}, {"flags", "Flags", p.Flags != nil}, {"provenance", "Sources", true},
	} {
		if section.shown {
			contents = append(contents, option{Text: section.title, Link: section.id})
		}
	}
	return contents
}
