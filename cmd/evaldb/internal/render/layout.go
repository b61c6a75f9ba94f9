package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"evaldb/internal/tabular"
)

// Width is the number of columns that tables fit.
const Width = 100

const (
	gap = "  "
	// Below this, wrapped text is harder to read than a row shown as a list.
	narrowestText = 12
	// Prose is narrowed this far before a name leaves its column.
	narrowestProse = 24
	// A longer name overruns its column, which need only hold the short ones.
	narrowestNames = 10
	// A longer word is no name, and wraps as prose does.
	longestName = 80
)

// layout decides how wide each column of a table is.
type layout []column

type column struct {
	width       int
	longestWord int
	numeric     bool
	prose       bool // some cell is not a name
}

func newLayout(names []string) layout {
	l := make(layout, len(names))
	for i, name := range names {
		l[i] = column{width: width(Plain(name)), numeric: true}
	}
	return l
}

// measure gives each column the width that a further row needs, and returns the row as text.
func (l layout) measure(row []tabular.Cell) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		text, c := readable(cell), &l[i]
		for line := range strings.SplitSeq(text, "\n") {
			c.width = max(c.width, width(line))
		}
		for word := range strings.FieldsSeq(text) {
			c.longestWord = max(c.longestWord, width(word))
		}
		if _, isNumber := cell.Number(); !isNumber && text != "" && c.numeric {
			c.numeric = len(text) < 20 && numeral().MatchString(text)
		}
		texts[i], c.prose = text, c.prose || !isName(text)
	}
	return texts
}

var numeral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d[-+\d.e]*$`) })

// isName reports text that a reader may copy into a command, and that is best not broken.
func isName(text string) bool { return !strings.ContainsAny(text, " \n") && width(text) <= longestName }

// start is where a column begins on the line.
func (l layout) start(i int) (at int) {
	for _, c := range l[:i] {
		at += c.width + len(gap)
	}
	return at
}

func (l layout) excess() int { return l.start(len(l)) - len(gap) - Width }

func (l layout) fits() bool { return l.excess() <= 0 }

// fitted narrows text columns until the table fits, and reports whether it does. Prose wraps
// first, then one column's long names overrun it, and only after that are words broken.
func (l layout) fitted() (layout, bool) {
	for _, keepWords := range []bool{true, false} {
		narrowed := slices.Clone(l)
		for i, c := range l {
			narrowed[i].width = min(c.width, Width)
		}
		if narrowed.narrowProse(keepWords) || narrowed.narrowNames() {
			return narrowed, true
		}
	}
	return nil, false
}

// narrowProse takes from the widest column of prose until the table fits, or none can give.
func (l layout) narrowProse(keepWords bool) bool {
	for !l.fits() {
		var widest *column
		for i := range l {
			c, least := &l[i], narrowestText
			if keepWords {
				least = max(c.longestWord, narrowestProse)
			}
			if c.prose && c.width > least && (widest == nil || c.width > widest.width) {
				widest = c
			}
		}
		if widest == nil {
			return false
		}
		widest.width--
	}
	return true
}

// narrowNames takes all that is lacking from the widest column of names that has it to give.
func (l layout) narrowNames() bool {
	var widest *column
	for i := range l {
		c := &l[i]
		if !c.prose && !c.numeric && c.width-l.excess() >= narrowestNames && l.start(i)+c.width <= Width && (widest == nil || c.width > widest.width) {
			widest = c
		}
	}
	if widest != nil {
		widest.width -= l.excess()
	}
	return widest != nil
}

// overruns reports a name that is wider than its column, and fits whole on the rest of a line.
func (l layout) overruns(i int, text string) bool {
	return width(text) > l[i].width && isName(text) && l.start(i)+width(text) <= Width
}

// Fits reports whether t's rows need no wrapping. Only the table format has a width to fit.
func (o Output) Fits(t *tabular.Table) bool {
	l := newLayout(t.Columns)
	for _, row := range t.Rows {
		l.measure(row)
	}
	return o.Format != Table || l.fits()
}

// Trim returns t without as many of the optional columns, the last first, as it takes to fit.
func (o Output) Trim(t *tabular.Table, optional ...string) *tabular.Table {
	for ; len(optional) > 0 && !o.Fits(t); optional = optional[:len(optional)-1] {
		t = t.Without(optional[len(optional)-1])
	}
	return t
}
