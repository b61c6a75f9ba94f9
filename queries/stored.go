package queries

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
)

// IsBuiltin reports whether a name is taken by a built-in query, in any letter case.
func IsBuiltin(name string) bool {
	return slices.ContainsFunc(Names(), func(builtin string) bool { return strings.EqualFold(builtin, name) })
}

// AllNames lists the built-in queries, then those stored in the file. d may be nil.
func AllNames(d *db.DB) ([]string, error) {
	stored, err := storedIn(d)
	names := Names()
	for _, q := range stored {
		names = append(names, q.Name)
	}
	return names, err
}

// storedIn returns a file's scripts. Whoever made the file, none stands in for a built-in query.
func storedIn(d *db.DB) ([]db.SavedQuery, error) {
	if d == nil {
		return nil, nil
	}
	saved, err := d.SavedQueries()
	return slices.DeleteFunc(saved, func(q db.SavedQuery) bool { return IsBuiltin(q.Name) }), err
}

// Find returns a built-in query, or one that is stored in the file. d may be nil.
func Find(d *db.DB, name string) (*Query, error) {
	if IsBuiltin(name) {
		return Builtin(strings.ToLower(name))
	}
	stored, err := storedIn(d)
	if err != nil {
		return nil, err
	}
	known := Names()
	for _, q := range stored {
		if q.Name == name {
			return Parse(name, q.SQL)
		}
		known = append(known, q.Name)
	}
	return nil, unknownQuery(name, known)
}

// checkName refuses a name under which a query cannot be stored.
func checkName(name string) error {
	if IsBuiltin(name) {
		return UsageError{fault.New("%s is a built-in query, and cannot be replaced", name).
			WithHint("Save yours under another name, such as my_%s", name)}
	}
	if lower := strings.ToLower(name); db.IsTableFunction(lower) || db.IsBuiltIntoSQLite(lower) {
		return UsageError{fault.New("%s is a table function, which a query of that name would hide", name).WithHint("Save yours under another name, such as my_%s", name)}
	}
	if !regexp.MustCompile(`^\pL[\pL\pN_-]{0,63}$`).MatchString(name) {
		return UsageError{fault.New("%q cannot name a query", name).
			WithHint("Start with a letter, and use up to 64 letters, digits, _ or -")}
	}
	return nil
}

// TakenError says that another query has the name, in some letter case.
type TakenError struct{ Name string }

func (e TakenError) Error() string { return "the file already has a query named " + e.Name }

// CheckName says why the query cannot be stored under a name without taking another's place.
func (q *Query) CheckName(d *db.DB, name string) error {
	stored, err := storedIn(d)
	for _, other := range stored {
		if strings.EqualFold(other.Name, name) && (other.Name != name || other.SQL != q.script) {
			return TakenError{other.Name}
		}
	}
	return err
}

// CheckSave says why the query cannot be stored at all. It must compile under the read-only guard.
func (q *Query) CheckSave(ctx context.Context, d *db.DB, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	for _, p := range q.Params {
		if convert, _ := converterOf(p.Type); p.Default != "" {
			if _, err := convert(d, p.Default); isWrongType(err) {
				return fmt.Errorf("%s: the default of %s is %q, and %w", q.Name, p.Name, p.Default, err)
			}
		}
	}
	return q.check(ctx, d)
}

// Save stores the query in the file, in place of any of that name. It returns what that did, in words.
func (q *Query) Save(ctx context.Context, d *db.DB, name string) (status string, err error) {
	if err := q.CheckSave(ctx, d, name); err != nil {
		return "", err
	}
	err = d.Write(func(tx *db.Tx) error {
		previous, err := tx.SaveQuery(db.SavedQuery{Name: name, SQL: q.script})
		status = cmp.Or(map[string]string{"": "saved", q.script: "unchanged"}[previous], "replaced")
		return err
	})
	return status, err
}

// SaveNew is Save that replaces nothing.
func (q *Query) SaveNew(ctx context.Context, d *db.DB, name string) error {
	if err := q.CheckSave(ctx, d, name); err != nil {
		return err
	}
	return d.Write(func(tx *db.Tx) error {
		err := q.CheckName(d, name)
		if err == nil {
			_, err = tx.SaveQuery(db.SavedQuery{Name: name, SQL: q.script})
		}
		return err
	})
}

func isWrongType(err error) bool {
	_, is := err.(wrongTypeError)
	return is
}
