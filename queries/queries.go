// Package queries holds the saved queries, one .sql file each, and the temporary views that they read.
//
// A query is a script: comments that describe it and its parameters, any number of CREATE TEMP VIEW
// statements, and one statement that returns rows. A view in views/ is created whenever a script reads
// from it, and neither the script nor the file has one of that name. A private one starts with _.
//
// Policy that several built-in queries share is in parts/. A line "-- include: NAME(a, b)" stands for
// that part's text, with a and b for $1 and $2, so each query is whole when it is shown or copied.
//
// A view that is costly, read twice or deep in a chain is written as CREATE TEMP
// TABLE ... AS instead: it is then evaluated once, and SQLite, whose compile
// time grows with the square of a chain's depth, starts afresh from it.
package queries

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
)

//go:embed *.sql parts/*.sql views/*.sql
var files embed.FS

// Query is a parsed script.
type Query struct {
	Name, Description string
	Params            []Param
	// Heading and Detail name columns, for a table that people read: it has a part
	// for each value of the heading, and leaves the detail out.
	Heading, Detail []string
	// Data names columns that hold notes as JSON. They are for evaldb's own pages, and are not printed.
	Data []string
	// Lists names columns that hold a JSON array, which --format json prints as one.
	Lists []string
	// Internal says that the query is a part of one of evaldb's commands, and is not listed.
	Internal bool

	script    string
	builtin   bool
	typed     bool        // it has no file, in which a line could be named
	depth     int         // the number of queries that it was called through
	own       definitions // the views that the script defines
	statement statement
}

func namesIn(pattern string) []string {
	paths, _ := fs.Glob(files, pattern)
	for i, file := range paths {
		paths[i] = strings.TrimSuffix(path.Base(file), ".sql")
	}
	return paths
}

// Names lists the built-in queries.
func Names() []string { return namesIn("*.sql") }

// ViewNames lists the public temporary views.
func ViewNames() []string {
	return slices.DeleteFunc(slices.Clone(viewNames()), func(name string) bool { return name[0] == '_' })
}

var viewNames = sync.OnceValue(func() []string { return slices.Sorted(slices.Values(namesIn("views/*.sql"))) })

// ViewSource returns the commented definition of a temporary view, or "".
func ViewSource(name string) string {
	if _, known := slices.BinarySearch(viewNames(), name); !known {
		return ""
	}
	source, _ := files.ReadFile("views/" + name + ".sql")
	return string(source)
}

// Builtin returns a built-in query.
func Builtin(name string) (*Query, error) {
	script, err := files.ReadFile(name + ".sql")
	if err != nil || !slices.Contains(Names(), name) {
		return nil, unknownQuery(name, Names())
	}
	q, err := Parse(name, withParts(string(script)))
	if err == nil {
		q.builtin = true
	}
	return q, err
}

// IsBuiltin reports a query that is evaldb's own, and no copy.
func (q *Query) IsBuiltin() bool { return q.builtin }

func withParts(script string) string {
	var whole strings.Builder
	for line := range strings.Lines(script) {
		if included, found := strings.CutPrefix(line, "-- include: "); found {
			t := scan(included)
			part, _ := files.ReadFile("parts/" + t.spelling(0) + ".sql")
			line = string(part)
			for bounds, i := t.arguments(1), 1; i < len(bounds); i++ {
				line = strings.ReplaceAll(line, fmt.Sprint("$", i), strings.TrimSpace(t.between(bounds[i-1], bounds[i])))
			}
			line = withParts(line)
		}
		whole.WriteString(line)
	}
	return whole.String()
}

func unknownQuery(name string, known []string) error {
	return fault.New("no query named %q%s", name, suggest.Hint(name, known)).WithHint("List them with: evaldb query")
}

// Parse reads a script.
func Parse(name, script string) (*Query, error) { return parse(name, script, definitions{}) }

// TypedName is the name of SQL that was typed, and is in no file.
const TypedName = "the SQL"

// parse adds the script's own views and tables to own.
func parse(name, script string, own definitions) (*Query, error) {
	if strings.ContainsRune(script, 0) {
		return nil, errors.New("the SQL holds a NUL byte")
	}
	q := &Query{Name: name, script: script, own: own, typed: name == TypedName}
	if err := q.parseHeader(); err != nil {
		return nil, err
	}
	texts, rest := Split(script[q.headerLength():])
	if rest != "" {
		texts = append(texts, rest)
	}
	if len(texts) == 0 {
		return nil, errors.New("there is no SQL statement to run")
	}
	at, line := 0, 1
	for i, text := range texts {
		start := max(at, q.headerLength()) + strings.Index(script[max(at, q.headerLength()):], text)
		q.statement = statement{text, line + strings.Count(script[at:start], "\n")}
		if at, line = start+len(text), q.statement.line+strings.Count(text, "\n"); i < len(texts)-1 && !own.apply(q.statement) {
			return nil, fault.At(q.place(q.statement.line, scan(text), 0), "a query is one statement, after any CREATE TEMP VIEW or CREATE TEMP TABLE statements").
				WithHint("Run the others separately")
		}
	}
	q.addUndeclaredParams()
	return q, nil
}

// definitions holds, by name, the statements that make a temporary view or table.
type definitions map[string][]statement

// apply takes in a statement if it creates, fills or drops one of them.
func (own definitions) apply(s statement) bool {
	h := headOf(s.text)
	_, exists := own[h.name]
	switch {
	case h.action == createsView || h.action == createsTable:
		if !exists || !h.conditional {
			own[h.name] = []statement{s}
		}
	case (h.action == fills || h.action == indexes) && exists:
		own[h.name] = append(slices.Clip(own[h.name]), s)
	case h.action == drops && exists:
		delete(own, h.name)
	default:
		return h.action == drops && h.conditional
	}
	return true
}

// Run binds args to the query's parameters and streams its rows to sink.
func (q *Query) Run(ctx context.Context, d *db.DB, args Args, sink tabular.Sink) error {
	return d.Read(func() error {
		params, err := q.bind(d, args)
		if err != nil {
			return err
		}
		return q.runBound(ctx, d, params, sink)
	})
}

func (q *Query) runBound(ctx context.Context, d *db.DB, params map[string]tabular.Cell, sink tabular.Sink) (err error) {
	p := q.planFor(d)
	if p.err != nil {
		return p.err
	}
	query := p.forSQLite()
	query.Tables, err = p.runCalls(d, func(c call, called *Query) (*tabular.Table, error) {
		args, err := q.argumentsOf(ctx, d, c, called, params)
		if err != nil {
			return nil, err
		}
		rows := &tabular.Table{}
		return rows, called.Run(ctx, d, args, rows)
	})
	if query.Params = params; err != nil {
		return err
	}
	return p.explain(d, d.Query(ctx, query, sink))
}

// check compiles the query under the read-only guard, without working out its rows.
func (q *Query) check(ctx context.Context, d *db.DB) error {
	prefix := "EXPLAIN "
	switch headOf(q.statement.text).firstWord {
	case "explain":
		prefix = ""
	case "vacuum": // the guard sees this one only when it runs
		return db.ErrNotReadOnly
	}
	_, err := q.dryRun(ctx, d, prefix)
	return err
}

// dryRun runs the query after a prefix, with its temporary tables left empty and its parameters NULL.
func (q *Query) dryRun(ctx context.Context, d *db.DB, prefix string) (_ *tabular.Table, err error) {
	p, result := q.planFor(d), &tabular.Table{}
	if p.err != nil {
		return result, p.err
	}
	for i := range p.statements {
		text := &p.statements[i].text
		if h := headOf(*text); i == len(p.statements)-1 {
			*text = prefix + *text
		} else if h.action == fills {
			*text = "EXPLAIN " + *text
		} else if h.action == createsTable && h.body > 0 {
			*text = (*text)[:h.body] + "SELECT * FROM (" + (*text)[h.body:] + "\n) LIMIT 0"
		}
	}
	dry := p.forSQLite()
	dry.Params = map[string]tabular.Cell{}
	for _, p := range q.Params {
		dry.Params[p.Name] = tabular.Cell{}
	}
	dry.Tables, err = p.runCalls(d, func(_ call, called *Query) (*tabular.Table, error) {
		called.statement.text = "SELECT * FROM (" + called.statement.text + "\n) LIMIT 0"
		return called.dryRun(ctx, d, "")
	})
	if err != nil {
		return result, err
	}
	return result, p.explain(d, d.Query(ctx, dry, result))
}

// Ask runs a built-in query and returns its whole result.
func Ask(ctx context.Context, d *db.DB, name string, args Args) (*tabular.Table, error) {
	q, err := Builtin(name)
	if err != nil {
		return nil, err
	}
	result := &tabular.Table{}
	return result, q.Run(ctx, d, args, result)
}
