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
	parts := []func(*ask.Asker) error{c.addDecisions, c.addRanking, c.addPlots, c.addTexts, c.addProfiles, c.addProvenance}
	if err := c.build(a, r.Question, parts...); err != nil {
		return nil, err
	}
	c.Scope = scopeOf(ask.Question{Split: r.Question.Split, Where: c.conditions(r.Question.Where)})
	style := render.Plain(joined("base.css", "compare.css", "item.css"))
	hash := sha256.Sum256([]byte(style))
	return execute("report.html", reportPage{r, c, c.viewsUsed(), template.CSS(style), base64.StdEncoding.EncodeToString(hash[:])})
}
