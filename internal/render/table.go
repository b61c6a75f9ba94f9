package render

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"evaldb/internal/tabular"
)

// Width is the number of columns that tables fit.
const Width = 100

const (
	gap = "  "
	// Below this, wrapped text is harder to read than a row shown as a list.
	narrowestText = 12
	// Prose is narrowed this far before a name is broken.
	narrowestProse = 24
)

type tableWriter struct {
	tabular.Table
	to     io.Writer
	colour bool
}

// layout is a table's cells as text, with the width that each column needs.
type layout struct {
	cells   [][]string
	widths  []int
	words   []int // the width of the longest word
	numeric []bool
}

var numeral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d[-+\d.e]*$`) })

func measure(t *tabular.Table) layout {
	l := layout{widths: make([]int, len(t.Columns)), words: make([]int, len(t.Columns)), numeric: make([]bool, len(t.Columns))}
	for i, name := range t.Columns {
		l.widths[i], l.numeric[i] = width(Plain(name)), true
	}
	for _, row := range t.Rows {
		texts := make([]string, len(row))
		for i, c := range row {
			texts[i] = readable(c)
			for line := range strings.SplitSeq(texts[i], "\n") {
				l.widths[i] = max(l.widths[i], width(line))
			}
			for word := range strings.FieldsSeq(texts[i]) {
				l.words[i] = max(l.words[i], width(word))
			}
			if _, isNumber := c.Number(); !isNumber && texts[i] != "" && l.numeric[i] {
				l.numeric[i] = len(texts[i]) < 20 && numeral().MatchString(texts[i])
			}
		}
		l.cells = append(l.cells, texts)
	}
	return l
}

func (l layout) total() int {
	total := len(gap) * (len(l.widths) - 1)
	for _, w := range l.widths {
		total += w
	}
	return total
}

// fit narrows the widest text columns until the table fits, and reports whether it does.
func (l layout) fit() bool {
	for i := range l.widths {
		l.widths[i] = min(l.widths[i], Width)
	}
	return l.narrow(func(column int) int { return max(l.words[column], narrowestProse) }) ||
		l.narrow(func(int) int { return narrowestText })
}

func (l layout) narrow(least func(column int) int) bool {
	for l.total() > Width {
		widest := -1
		for i, w := range l.widths {
			if !l.numeric[i] && w > least(i) && (widest < 0 || w > l.widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		l.widths[widest]--
	}
	return true
}

// Trim returns t without as many of the optional columns, the last first, as it
// takes for its rows to fit unwrapped. Only the table format has a width to fit.
func (o Output) Trim(t *tabular.Table, optional ...string) *tabular.Table {
	for ; o.Format == Table && len(optional) > 0 && measure(t).total() > Width; optional = optional[:len(optional)-1] {
		t = t.Without(optional[len(optional)-1])
	}
	return t
}

func (w *tableWriter) finish() error {
	if len(w.Columns) == 0 {
		return nil
	}
	l := measure(&w.Table)
	if !l.fit() {
		return w.printAsLists(l)
	}
	alignment := make([]tw.Align, len(w.Columns))
	header := make([]string, len(w.Columns))
	for i, name := range w.Columns {
		header[i], alignment[i] = strings.Join(wrap(Plain(name), l.widths[i]), "\n"), tw.AlignLeft
		if l.numeric[i] && len(w.Rows) > 0 {
			alignment[i] = tw.AlignRight
		}
	}
	// Render reports no write error, so it draws into a buffer.
	var drawn bytes.Buffer
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbolCustom("rule").WithRow("-").WithColumn(gap).WithCenter(gap),
			Settings: tw.Settings{Separators: tw.Separators{BetweenColumns: tw.On}, Lines: tw.Lines{ShowHeaderLine: tw.On}},
		})),
		tablewriter.WithPadding(tw.PaddingNone), tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(tw.CellAlignment{PerColumn: alignment}),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: alignment}))
	table.Header(header)
	for _, row := range l.cells {
		for i, text := range row {
			lines := wrap(text, l.widths[i])
			lines[0] = w.paint(w.Columns[i], lines[0])
			row[i] = strings.Join(lines, "\n")
		}
		if err := table.Append(row); err != nil {
			return err
		}
	}
	if err := table.Render(); err != nil {
		return err
	}
	for line := range bytes.Lines(drawn.Bytes()) {
		if _, err := fmt.Fprintf(w.to, "%s\n", bytes.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// printAsLists shows a result with too many columns a row at a time.
func (w *tableWriter) printAsLists(l layout) error {
	out := Output{To: w.to, Format: Table}
	if len(l.cells) == 0 {
		return out.Facts(Fact{"no rows of", strings.Join(w.Columns, ", ")})
	}
	for n, row := range l.cells {
		var facts []Fact
		for i, text := range row {
			if text != "" {
				facts = append(facts, Fact{wrap(Plain(w.Columns[i]), Width/3)[0], text})
			}
		}
		if n > 0 {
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
	case "worse", "reject", "regression", "fail", "CRITICAL":
		return "\x1b[31m" + text + "\x1b[0m"
	case "changed", "gather-more-evidence", "insufficient", "WARNING":
		return "\x1b[33m" + text + "\x1b[0m"
	}
	return text
}
