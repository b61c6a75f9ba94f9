package queries

import (
	"context"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// Session is a series of statements that share temporary views and tables. It
// keeps their definitions rather than their rows, so it holds nothing in the
// file between statements, and each statement sees the file as it then is.
type Session struct{ own definitions }

// Prepare returns the query that a statement asks for. It returns nil once it
// has taken in a statement that creates, fills or drops a temporary view or table.
func (s *Session) Prepare(ctx context.Context, d *db.DB, sql string) (*Query, error) {
	changed := definitions{}
	maps.Copy(changed, s.own)
	if !changed.apply(statement{text: sql}) {
		return parseUnbound(sql, changed)
	}
	if name := headOf(sql).name; changed[name] != nil {
		q, err := parseUnbound(`SELECT * FROM "`+name+`"`, changed)
		if err == nil {
			err = q.check(ctx, d)
		}
		if err != nil {
			return nil, err
		}
	}
	s.own = changed
	return nil, nil
}

// Names lists the views and tables that the session has defined.
func (s *Session) Names() []string { return slices.Sorted(maps.Keys(s.own)) }

// Source returns the definition of one of them.
func (s *Session) Source(name string) (source string) {
	for _, part := range s.own[name] {
		if source += part.text; strings.Contains(source[strings.LastIndexByte(source, '\n')+1:], "--") {
			source += "\n"
		}
		source += ";\n"
	}
	return source
}

// ParseStatement reads SQL that is typed where no parameter can be given.
func ParseStatement(sql string) (*Query, error) { return parseUnbound(sql, definitions{}) }

func parseUnbound(sql string, own definitions) (*Query, error) {
	q, err := parse(TypedName, sql, own)
	if err != nil {
		return nil, err
	}
	texts := []string{sql}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		texts = append(texts, (&Session{own}).Source(name))
	}
	for name, required := range parametersIn(strings.Join(texts, "\n")) {
		if i := slices.Index(q.paramNames(), name); required && (i < 0 || !q.Params[i].Optional) {
			return nil, fault.New("the parameter :%s has no value", name).
				WithHint("Put the SQL in a file, and run: evaldb query FILE.sql %s=VALUE", name)
		}
	}
	return q, nil
}

// Columns returns those of what follows FROM: a table, a view or a call of a saved query.
func (s *Session) Columns(ctx context.Context, d *db.DB, from string) ([]string, error) {
	q, err := parse(TypedName, "SELECT * FROM "+from+" LIMIT 0", maps.Clone(s.own))
	if err != nil {
		return nil, err
	}
	result, err := q.dryRun(ctx, d, "")
	return result.Columns, err
}
