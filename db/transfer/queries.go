package transfer

import (
	"cmp"
	"fmt"

	"evaldb/db"
)

// copyQueries gives a name to the query that was saved last under it. The other is kept, with a suffix.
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
		held := db.SavedQuery{Name: q.Name}
		const byName = "SELECT sql, saved_at FROM saved_queries WHERE name = ?"
		var status string
		switch taken := c.to.Find(byName, []any{q.Name}, &held.SQL, &held.SavedAt); {
		case !taken:
			status = "new"
		case q.SQL == held.SQL || q.SQL == withoutComments(held.SQL):
			q.SQL, q.SavedAt = held.SQL, max(q.SavedAt, held.SavedAt)
		case held.SQL == withoutComments(q.SQL):
			status, q.SavedAt = "comments restored", max(q.SavedAt, held.SavedAt)
		default:
			isLater := cmp.Or(cmp.Compare(q.SavedAt, held.SavedAt), cmp.Compare(q.SQL, held.SQL)) > 0
			earlier := held
			if !isLater {
				q, earlier = held, q
			}
			earlier.Name = fmt.Sprintf("%.55s_%.8s", q.Name, db.HashOf(earlier.SQL).String())
			known := c.to.Find(byName, []any{earlier.Name}, new(string), new(string))
			if !known {
				c.to.WriteQuery(earlier)
			}
			if isLater {
				status = "saved later, so now current; the one here is kept as " + earlier.Name
			} else if !known {
				status = "saved earlier, so kept as " + earlier.Name
			}
		}
		if q != held {
			c.to.WriteQuery(q)
		}
		if status != "" {
			changes = append(changes, Change{c.from.Path, savedQuery, q.Name, status})
		}
	}
	return changes, cmp.Or(err, c.to.Err())
}
