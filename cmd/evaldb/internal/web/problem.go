package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
)

// problem is an error, with the ways out that the page can offer.
type problem struct {
	Message, Hint string
	Remedies      []option
}

func (v *visit) fail(w http.ResponseWriter, status int, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = fault.New("this took more than two minutes, and was stopped").WithHint("Narrow it, or ask it in a terminal, which has no limit")
	}
	v.Title, v.Problem = cmp.Or(v.Title, string(v.screen.tab), "Not shown"), err
	v.send(w, status)
}

// Explained goes by the kind of an error and by the address, and offers to undo each choice that may have caused it.
func (v *visit) Explained(err error) (p problem) {
	p.Message, p.Hint = fault.Split(err)
	p.Message = strings.TrimPrefix(p.Message, "--") // an option's place is its flag
	offer := func(text, link string) { p.Remedies = append(p.Remedies, option{Text: text, Link: link}) }
	if _, refused := errors.AsType[*ask.Refusal](err); refused {
		if v.Query.Get("unchanged") == "" {
			offer("Compare only the unchanged items", v.With(v.Path, "unchanged", "true"))
		}
		offer("Compare anyway, marked as not like for like", v.With(v.Path, "best_effort", "true"))
		return p
	}
	if v.screen.bar != noBar {
		for _, c := range v.choices() {
			offer("Remove "+c.Text, c.Link)
		}
		if len(v.Query["metric"]) > 0 {
			offer("Use the main metric", v.changing("metric"))
		}
	}
	if len(p.Remedies) == 0 && v.Body == nil && v.Path != "" {
		offer("Go to the runs", "./")
	}
	return p
}
