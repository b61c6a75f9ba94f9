// Package render prints query results for people and for programs, and keeps
// users' text from acting as markup, escape codes or formulas.
package render

import (
	"bufio"
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"evaldb/internal/tabular"
)

// Format is a value of --format.
type Format string

const (
	Table    Format = "table"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "markdown"
)

// ForPeople reports whether the format is read rather than parsed.
func (f Format) ForPeople() bool { return f == Table || f == Markdown }

// Output is where rows go.
type Output struct {
	To       io.Writer
	Format   Format
	Terminal bool
	Colour   bool
	Columns  int // of the terminal, or as $COLUMNS gives them; 0 if unknown
	// Exact keeps control characters in CSV, for a file that is to be imported again.
	Exact bool
	// Lists names the columns whose text is a JSON array, for JSON to print as one.
	Lists []string
}

// To returns an output to a file, coloured only on a terminal and without NO_COLOR.
func To(file *os.File, format Format) Output {
	terminal := term.IsTerminal(int(file.Fd()))
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		columns, _ = strconv.Atoi(os.Getenv("COLUMNS"))
	}
	return Output{To: file, Format: format, Terminal: terminal, Colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Columns: columns}
}

// writer is a Sink that must be told when the rows end.
type writer interface {
	tabular.Sink
	finish() error
}

// Stream prints the rows that produce sends. Only the table format holds any back, to measure them.
func (o Output) Stream(produce func(tabular.Sink) error) error {
	buffered := bufio.NewWriterSize(o.To, 64<<10)
	var w writer
	switch o.Format {
	case JSON:
		w = &jsonWriter{to: buffered, lists: o.Lists}
	case CSV:
		w = newCSVWriter(buffered, o)
	case Markdown:
		w = &markdownWriter{to: buffered}
	default:
		w = &tableWriter{to: buffered, colour: o.Colour}
	}
	if err := produce(w); err != nil {
		return err
	}
	if err := w.finish(); err != nil {
		return err
	}
	return buffered.Flush()
}

// Print prints a whole result.
func (o Output) Print(t *tabular.Table) error { return o.Stream(t.SendTo) }
