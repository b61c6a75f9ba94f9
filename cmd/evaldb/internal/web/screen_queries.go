package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/shell"
	"evaldb/db"
	"evaldb/queries"
)

var sqlScreens = []screen{
	{path: "sql", tab: sqlTab, template: "workbench", prepare: awaitAnswer, show: showWorkbench},
	{path: "queries", tab: sqlTab, template: "workbench", prepare: awaitAnswer, show: showWorkbench},
	{path: "rows", template: "rows", serve: serveRows},
	{path: "csv", tab: sqlTab, template: "workbench", serve: serveCSV},
	{path: "fields", template: "field choices", show: showFieldChoices},
}

// An address has a query's parameters under their own names. No parameter can have one of these.
const (
	queryName = "-"      // of a saved query; without it, sql holds the query
	notToRun  = "-form"  // show the form, and do not run the query yet
	inOnePage = "-wait"  // send the rows with the page, which needs no script
	unsavedAs = "-name"  // the name under which the SQL could not be saved
	justSaved = "-saved" // the query has just been saved
)

// workbench shows typed SQL or a saved query, beside all that either can use.
type workbench struct {
	SQL       string
	Query     *queries.Query // nil if there is none, or it cannot be read
	IsSaved   bool
	Fields    formFields
	Missing   []string
	Called    []*queries.Query
	Again     again
	Copy      string // the address of a saved query's own text in the editor
	Runs      bool
	Answer    *answer // nil if it comes later
	NotSaved  error
	Replaces  string // the query that has the name
	Examples  []example
	Views     []ask.View
	Own       []*queries.Query
	Builtin   []*queries.Query
	Functions []ask.Function
}

func typedQuery(sql string) (*queries.Query, error) {
	return queries.Parse(queries.TypedName, tidied(sql))
}

// tidied also undoes what a form does to the ends of lines.
func tidied(sql string) string { return shell.Tidy(strings.ReplaceAll(sql, "\r\n", "\n")) }

// source reads a query and its arguments from the address.
func (v *visit) source(a *ask.Asker) (s ask.Source, err error) {
	given := v.Query
	if v.Query.Get(queryName) != "" {
		s.Query, err = a.Find(v.Query.Get(queryName))
	} else {
		s.Query, err = typedQuery(v.Query.Get("sql"))
		given = v.Kept("sql")
	}
	if s.Args = (queries.Args{}); err == nil {
		for _, p := range s.Query.Params {
			s.Args.Set(p.Name, given[p.Name]...)
		}
	}
	return s, err
}

func missingFrom(s ask.Source) []string {
	return slices.DeleteFunc(strings.Fields(s.Query.Needs()), func(name string) bool { return s.Args[name] != nil })
}

func awaitAnswer(v *visit) {
	if v.Query.Get(inOnePage) != "" {
		v.Body = &workbench{Answer: v.answer()}
	}
}

func showWorkbench(v *visit, a *ask.Asker) (err error) {
	w, _ := v.Body.(*workbench)
	w = cmp.Or(w, &workbench{})
	w.SQL, w.Functions, v.Title, v.Body = tidied(v.Query.Get("sql")), ask.Functions(), "SQL", w
	saved, err := a.Saved()
	w.Builtin = ask.Where(saved, (*queries.Query).IsBuiltin)
	w.Own = ask.Where(saved, func(q *queries.Query) bool { return !q.IsBuiltin() })
	if err == nil {
		w.Views, err = a.Views()
	}
	if err == nil {
		w.Examples, err = v.examples(a)
	}
	if err != nil {
		return err
	}
	if name := v.Query.Get(unsavedAs); name != "" {
		_, w.NotSaved = savable(v.ctx, a.DB(), w.SQL, name, false)
		taken, _ := errors.AsType[queries.TakenError](w.NotSaved)
		w.Replaces = taken.Name
	}
	source, err := v.source(a)
	if w.Runs = w.SQL != "" && v.Query.Get(notToRun) == ""; err != nil && v.Query.Get(queryName) == "" {
		return nil // the rows say what is wrong with typed SQL
	} else if err != nil {
		return err
	}
	if w.Query, w.IsSaved = source.Query, v.Query.Get(queryName) != ""; w.IsSaved {
		v.Title, w.Again, w.Copy = w.Query.Name, againOf(source, ""), v.CopyOf(w.Query)
	}
	for _, name := range w.Query.Calls(a.DB()) {
		if called, err := a.Find(name); err == nil {
			w.Called = append(w.Called, called)
		}
	}
	isAsked := v.Query.Get(notToRun) == "" || w.IsSaved && w.Query.Params == nil
	if isAsked {
		w.Missing = missingFrom(source)
	}
	w.Runs = isAsked && len(w.Missing) == 0
	w.Fields, err = v.fieldsOf(a, source)
	return err
}

// CopyOf is the address of a saved query's own text in the editor, with the values in hand.
func (v *visit) CopyOf(q *queries.Query) string {
	return linkFrom(v.Kept(queryName, inOnePage, unsavedAs, justSaved), "sql", []string{"sql", q.Show(), notToRun, "1"})
}

// Carried is the part of the question that a workbench's form has no field for.
func (v *visit) Carried(fields formFields) url.Values {
	carried := url.Values{}
	for _, name := range questionNames {
		if !slices.ContainsFunc(fields, func(f formField) bool { return f.Name == name }) {
			carried[name] = v.Query[name]
		}
	}
	return carried
}

// longestRedirect is below the most that a browser takes in a response's headers.
const longestRedirect = 200_000

func savable(ctx context.Context, d *db.DB, sql, name string, replaces bool) (*queries.Query, error) {
	query, err := typedQuery(sql)
	if err == nil {
		err = query.CheckSave(ctx, d, name)
	}
	if err == nil && !replaces {
		err = query.CheckName(d, name)
	}
	return query, err
}

// saveQuery leads back to the editor if the name or the SQL will not do. That page says why.
func saveQuery(v *visit, d *db.DB) (next string, err error) {
	sql, name, replaced := v.form.Get("sql"), strings.TrimSpace(v.form.Get("name")), v.form.Get("replace")
	name = cmp.Or(replaced, name)
	query, err := savable(v.ctx, d, sql, name, replaced != "")
	if back := v.Asking("sql", "sql", sql, unsavedAs, name); err != nil && name != "" && len(back) < longestRedirect {
		return back, nil
	} else if err != nil {
		return "", err
	} else if replaced != "" {
		_, err = query.Save(v.ctx, d, name)
	} else {
		err = query.SaveNew(v.ctx, d, name)
	}
	return v.Asking("queries", queryName, name, justSaved, "1", notToRun, "1"), err
}
