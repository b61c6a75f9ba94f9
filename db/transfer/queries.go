package transfer

import (
	"cmp"
	"fmt"

	"evaldb/db"
)

// copyQueries never replaces a query: another one of the same name gets a suffix.
// A query that a copy holds without its comments is the same query, and gets them back.
func (c *Copier) copyQueries() (changes []Change, err error) {
	queries, err := c.from.SavedQueries()
	for _, q := range queries {
		if q.Damaged {
			changes = append(changes, Change{c.from.Path, savedQuery, q.Name, "left out: damaged"})
			continue
		} else if c.to.BuriedAt(db.QueryTombstone, db.HashOf(q.SQL)) != "" {
			continue
		}
		var held string
		const byName = "SELECT sql FROM saved_queries WHERE name = ?"
		status, taken := "new", c.to.Find(byName, []any{q.Name}, &held)
		switch {
		case !taken || q.SQL == held || q.SQL == withoutComments(held):
		case held == withoutComments(q.SQL):
			status, taken = "comments restored", false
		default:
			status, q.Name = "name clash: kept beside "+q.Name, fmt.Sprintf("%.55s_%.8s", q.Name, db.HashOf(q.SQL).String())
			taken = c.to.Find(byName, []any{q.Name}, &held)
		}
		if !taken {
			c.to.WriteQuery(q)
			changes = append(changes, Change{c.from.Path, savedQuery, q.Name, status})
		}
	}
	return changes, cmp.Or(err, c.to.Err())
}
