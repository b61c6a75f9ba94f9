package web

import (
	"context"
	"html/template"
	"net/http"
	"slices"

	"evaldb/cmd/evaldb/internal/ask"
)

// screen is what the viewer shows at one path.
type screen struct {
	path, template string
	// tab is empty for a part of another page, which is sent alone.
	tab tab
	bar barKind
	// prepare, if set, asks ahead on other connections. The pool keeps the results.
	prepare func(*visit)
	// show sets the visit's Title and Body. A Body that it sets before it fails is still shown, below the error.
	show func(*visit, *ask.Asker) error
	// serve, if set, answers in place of all that, as a download does.
	serve func(*visit, http.ResponseWriter)
}

type tab string

const (
	runsTab    tab = "Runs"
	compareTab tab = "Compare"
	itemsTab   tab = "Items"
	historyTab tab = "History"
	labelsTab  tab = "Labels"
	sqlTab     tab = "SQL"
)

func screenAt(path string) *screen {
	all := slices.Concat(runScreens, compareScreens, itemScreens, historyScreens, traceScreens, labelScreens, sqlScreens, barScreens)
	if at := slices.IndexFunc(all, func(s screen) bool { return s.path == path }); at >= 0 {
		return &all[at]
	}
	return nil
}

// Tabs lead to the other screens, with the question in hand.
func (v *visit) Tabs() (tabs []option) {
	for _, t := range []struct {
		tab
		path string
	}{{runsTab, ""}, {compareTab, "compare"}, {itemsTab, "items"}, {historyTab, "history"}, {labelsTab, "labels"}, {sqlTab, "sql"}} {
		tabs = append(tabs, option{Text: string(t.tab), Link: v.Asking(t.path), Chosen: t.tab == v.screen.tab})
	}
	return tabs
}

func (v *visit) show(w http.ResponseWriter) {
	ctx, cancel := context.WithTimeout(v.ctx, longestQuestion)
	defer cancel()
	if v.ctx = ctx; v.screen.serve != nil {
		v.screen.serve(v, w)
		return
	} else if v.screen.bar != noBar && v.Query.Get("baseline") == "" {
		v.suggestRuns(w)
		return
	} else if v.screen.prepare != nil {
		v.screen.prepare(v)
	}
	err := v.viewer.pool.Read(ctx, func(a *ask.Asker) (err error) {
		if v.Units, err = unitsOf(a); err == nil && v.screen.bar != noBar {
			v.Bar, err = v.barOf(a)
		}
		if err != nil {
			return err
		}
		return v.screen.show(v, a)
	})
	if err != nil {
		v.fail(w, http.StatusUnprocessableEntity, err)
	} else {
		v.send(w, http.StatusOK)
	}
}

// IsPage is false for a part of another page.
func (v *visit) IsPage() bool { return v.screen.tab != "" || v.screen.template == "" }

func (v *visit) send(w http.ResponseWriter, status int) {
	if !v.IsPage() {
		v.sendTemplate(w, status, "content")
	} else {
		v.sendTemplate(w, status, "viewer.html")
	}
}

// Content is the screen's own part of the page.
func (v *visit) Content() (template.HTML, error) {
	if v.Body == nil {
		return "", nil
	}
	html, err := execute(v.screen.template, v)
	return template.HTML(html), err
}
