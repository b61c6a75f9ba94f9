package ask

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"evaldb"
	"evaldb/db"
	"evaldb/db/migrations"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// View is a public view, or a table or view of the analyst's own.
type View struct {
	Name, Description string
	Columns           []string
}

// firstViews answer most questions.
var firstViews = []string{"summaries", "scores", "results", "run_details", "run_settings", "run_labels", "turns", "tool_calls"}

// Views lists those that .tables does, the most useful first and the others by name.
func (a *Asker) Views() (views []View, err error) {
	columns, err := a.memo.recall("columns of views", a.columnsOfViews)
	if err != nil {
		return nil, err
	}
	for _, ofView := range columns.GroupBy("view") {
		name := ofView.Rows[0][0].Text
		views = append(views, View{name, descriptions()[name], ofView.Distinct("column")})
	}
	return views, nil
}

func (a *Asker) columnsOfViews() (*tabular.Table, error) {
	stored, err := a.db.Relations()
	names := append(slices.DeleteFunc(stored, db.IsPrivate), queries.ViewNames()...)
	all := &tabular.Table{Columns: []string{"view", "column"}}
	for _, name := range Distinct(slices.Concat(firstViews, slices.Sorted(slices.Values(names))), func(name string) string { return name }) {
		// An analyst's own view may not compile here, and then has no columns to offer.
		columns, _ := new(queries.Session).Columns(a.ctx, a.db, queries.Identifier(name))
		for _, column := range columns {
			all.Add([]tabular.Cell{tabular.TextCell(name), tabular.TextCell(column)})
		}
	}
	return all, errors.Join(err, a.ctx.Err())
}

// descriptions has the first sentence of the first comment in each view's definition.
var descriptions = sync.OnceValue(func() map[string]string {
	sources := map[string]string{}
	for _, o := range migrations.Objects(evaldb.Schema) {
		sources[o.Name] = o.SQL
	}
	described := map[string]string{}
	for _, name := range slices.Concat(db.PublicViews(), queries.ViewNames()) {
		_, comment, _ := strings.Cut(sources[name]+queries.ViewSource(name), "-- ")
		comment, _, _ = strings.Cut(strings.ReplaceAll(comment, "\n--", ""), "\n")
		described[name] = (&queries.Query{Description: comment}).Summary()
	}
	return described
})

// Function is one that evaldb adds to SQL.
type Function struct{ Name, Arguments, Description string }

// Functions lists them as the manual does, which a test holds to the code: each is in a line that starts with its call.
var Functions = sync.OnceValue(func() (functions []Function) {
	line := regexp.MustCompile("(?m)^(?:\\| )?((?:`\\w+\\([^`]*`(?:, )?)+)(?: \\|)? (.*?)(?: \\|)?\r?$")
	call, link := regexp.MustCompile("`(\\w+)(\\([^`]*)`"), regexp.MustCompile(`\[([^]]*)]\([^)]*\)`)
	for _, described := range line.FindAllStringSubmatch(evaldb.QueryManual, -1) {
		description, arguments := strings.ReplaceAll(link.ReplaceAllString(described[2], "$1"), "`", ""), ""
		for _, called := range call.FindAllStringSubmatch(described[1], -1) {
			if called[2] != "(…)" {
				arguments = called[2]
			}
			functions = append(functions, Function{called[1], arguments, description})
		}
	}
	return functions
})

// Experiments lists those whose rules the file holds.
func (a *Asker) Experiments() []string {
	names, _ := db.Column[string](a.db, "SELECT label FROM versions WHERE kind = 'rules' AND is_current AND label != 'project' ORDER BY label") // a menu can do without
	return names
}
