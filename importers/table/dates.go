package table

import (
	"slices"
	"strings"
	"unicode"
)

// Dates as a spreadsheet counts days. Unix times are larger still.
const (
	firstDate       = 20000 // in 1954
	firstRecentDate = 42005 // 2015-01-01
	lastRecentDate  = 49310 // 2035-01-01
)

// namedAsDate reports a column of large numbers under a name such as created_at.
func (c *column) namedAsDate() bool {
	return !c.small && slices.Contains([]string{"date", "day", "timestamp", "created", "at"}, c.name[strings.LastIndexAny(c.name, " _.")+1:])
}

// looksLikeDates reports a column that may be dates which lost their format:
// every value is a recent day, and its name holds no unit.
func (c *column) looksLikeDates() bool {
	units := strings.Fields("tokens ms us ns s sec seconds bytes kb mb chars characters words steps count length size usd")
	isUnit := func(word string) bool { return slices.Contains(units, word) }
	return !c.empty() && !c.notRecent && !slices.ContainsFunc(strings.FieldsFunc(c.name, func(r rune) bool { return !unicode.IsLetter(r) }), isUnit)
}
