package render

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"evaldb/internal/tabular"
)

// rowsHeld is how many rows are measured before they are printed. Later rows may widen a column from there on.
const rowsHeld = 10_000

type tableWriter struct {
	to     *bufio.Writer
	colour bool
	names  []string
	needed layout
	held   [][]string
	headed bool // the header is printed
	rows   int
}

func (w *tableWriter) Start(columns []string) error {
	w.names, w.needed = columns, newLayout(columns)
	return nil
}

func (w *tableWriter) Add(row []tabular.Cell) error {
	w.held = append(w.held, w.needed.measure(row))
	if w.rows++; len(w.held) == rowsHeld {
		return cmp.Or(w.finish(), w.to.Flush()) // so that a later error cuts no line
	}
	return nil
}

// finish prints the rows that are held.
func (w *tableWriter) finish() error {
	rows := w.held
	w.held = nil
	if len(w.names) == 0 {
		return nil
	}
	l, fits := w.needed.fitted()
	if !fits {
		return w.printAsLists(rows)
	}
	if !w.headed {
		w.headed, rows = true, append(w.header(l), rows...)
	}
	g := newGrid(w.to, gap, l...)
	for _, row := range rows {
		if err := g.draw(w.linesOf(l, row)...); err != nil {
			return err
		}
	}
	return nil
}

// header is the columns' names, and a rule below each.
func (w *tableWriter) header(l layout) [][]string {
	var names, rules []string
	for i, c := range l {
		names, rules = append(names, strings.Join(wrap(Plain(w.names[i]), c.width), "\n")), append(rules, strings.Repeat("-", c.width))
	}
	return [][]string{names, rules}
}

// linesOf breaks a row's cells into lines. A name that overruns its column ends its line, and the row goes on below.
func (w *tableWriter) linesOf(l layout, row []string) [][]string {
	cells := make([][]string, len(row))
	top := 0 // the line on which the next cell begins
	for i, text := range row {
		lines, overruns := []string{text}, l.overruns(i, text)
		if !overruns {
			lines = wrap(text, l[i].width)
		}
		if lines[0] = w.paint(w.names[i], lines[0]); text != "" || i == 0 {
			cells[i] = append(make([]string, top), lines...)
		}
		if overruns {
			top++
		}
	}
	return cells
}

// printAsLists shows a result with too many columns a row at a time.
func (w *tableWriter) printAsLists(rows [][]string) error {
	out := Output{To: w.to, Format: Table}
	if w.rows == 0 {
		return out.Facts(Fact{"no rows of", strings.Join(w.names, ", ")})
	}
	for n, row := range rows {
		var facts []Fact
		for i, text := range row {
			if text != "" {
				facts = append(facts, Fact{wrap(Plain(w.names[i]), Width/3)[0], text})
			}
		}
		if n > 0 || w.rows > len(rows) {
			out.Break()
		}
		if err := out.Facts(facts...); err != nil {
			return err
		}
	}
	return nil
}

// paint colours the words that a reader looks for first.
func (w *tableWriter) paint(column, text string) string {
	if !w.colour || !slices.Contains([]string{"verdict", "recommendation", "gate", "result", "level"}, column) {
		return text
	}
	first, _, _ := strings.Cut(text, " ")
	switch first {
	case "better", "adopt", "pass":
		return "\x1b[32m" + text + "\x1b[0m"
	case "worse", "leans-worse", "reject", "regression", "fail", "CRITICAL":
		return "\x1b[31m" + text + "\x1b[0m"
	case "changed", "leans-better", "gather-more-evidence", "insufficient", "WARNING":
		return "\x1b[33m" + text + "\x1b[0m"
	}
	return text
}
