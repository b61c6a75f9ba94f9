// Package ask puts questions to an evaldb file and returns typed answers. The
// terminal, the report and the viewer all ask through it, so they refuse the
// same comparisons and show the same numbers.
//
// Every figure comes from a saved query. This package chooses the arguments,
// applies the rules about what may be answered, and names the columns.
package ask

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"evaldb/db"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// Asker asks on one connection, so one goroutine uses it at a time. A Pool lends out several.
type Asker struct {
	ctx  context.Context
	db   *db.DB
	memo *memo // nil outside a Pool
	// Asked, if set, is told of each built-in query as it ends.
	Asked func(Source)
}

// New returns an Asker on an open file.
func New(ctx context.Context, d *db.DB) *Asker { return &Asker{ctx: ctx, db: d} }

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// IsUsageError reports a question that was put wrongly, as opposed to one that the file cannot answer.
func IsUsageError(err error) bool {
	_, own := errors.AsType[usageError](err)
	_, ofQuery := errors.AsType[queries.UsageError](err)
	return own || ofQuery
}

// Result is the rows of a saved query, with what is needed to ask it again.
// Results may be shared between requests, so their rows must not be changed.
type Result struct {
	*tabular.Table
	Source Source
}

// Printed returns the rows without the columns that hold notes as data.
func (r Result) Printed() *tabular.Table { return r.Without(r.Source.Query.Data...) }

// Source is a saved query and the arguments that it was given.
type Source struct {
	Query *queries.Query
	Args  queries.Args
}

// Query runs a built-in query. Arguments that it has no parameter for are left
// out, so that one Question can be put to all the queries about a comparison.
func (a *Asker) Query(name string, args queries.Args) (Result, error) {
	query, err := queries.Builtin(name)
	if err != nil {
		return Result{}, err
	}
	return a.run(query, args)
}

func sourceOf(query *queries.Query, args queries.Args) Source {
	source := Source{query, queries.Args{}}
	for _, p := range query.Params {
		source.Args.Set(p.Name, args[p.Name]...)
	}
	return source
}

func (a *Asker) run(query *queries.Query, args queries.Args) (Result, error) {
	source := sourceOf(query, args)
	rows, err := a.memo.recall(source.Command(), func() (*tabular.Table, error) {
		rows := &tabular.Table{}
		return rows, query.Run(a.ctx, a.db, source.Args, rows)
	})
	if a.Asked != nil {
		a.Asked(source)
	}
	return Result{rows, source}, err
}

// Command is the command line that prints the same rows.
func (s Source) Command() string {
	command := "evaldb query " + ShellWord(s.Query.Name)
	for _, p := range s.Query.Params {
		for _, value := range s.Args[p.Name] {
			command += " " + p.Name + "=" + ShellWord(value)
		}
	}
	return command
}

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.@:/+-][\w.@:/+=-]*$`) })

// ShellWord quotes a value so that a copied command passes it on as text.
func ShellWord(value string) string {
	if plainWord().MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}
