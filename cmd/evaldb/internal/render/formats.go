package render

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/tabular"
)

// jsonWriter prints one array of objects, a row a line, at full precision.
type jsonWriter struct {
	to     *bufio.Writer
	lists  []string
	keys   [][]byte
	isList []bool
	rows   int
}

func (w *jsonWriter) Start(columns []string) error {
	taken := map[string]bool{}
	for _, name := range columns {
		// A repeated key would hide a column from most JSON readers.
		key := name
		for n := 2; taken[key]; n++ {
			key = fmt.Sprintf("%s_%d", name, n)
		}
		taken[key] = true
		w.keys, w.isList = append(w.keys, append(appendJSONString(nil, key), ':')), append(w.isList, slices.Contains(w.lists, name))
	}
	return nil
}

func (w *jsonWriter) Add(row []tabular.Cell) error {
	line := append(w.to.AvailableBuffer(), ",\n{"...)
	if w.rows++; w.rows == 1 {
		line[0] = '['
	}
	for i, c := range row {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, w.keys[i]...)
		switch x, isNumber := c.Number(); {
		case c.Kind == tabular.Null || math.IsInf(x, 0):
			line = append(line, "null"...)
		case isNumber:
			line = append(line, c.String()...)
		case w.isList[i] && jsontext.Value(c.Text).IsValid():
			line = appendInert(line, c.Text)
		default:
			line = appendJSONString(line, c.String())
		}
	}
	_, err := w.to.Write(append(line, '}'))
	return err
}

func (w *jsonWriter) finish() error {
	ending := "\n]\n"
	if w.rows == 0 {
		ending = "[]\n"
	}
	_, err := w.to.WriteString(ending)
	return err
}

func appendJSONString(to []byte, text string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, strings.ToValidUTF8(text, "\uFFFD"))
	return appendInert(to, string(quoted))
}

// appendInert escapes what JSON allows and a terminal would obey.
func appendInert(to []byte, json string) []byte {
	for _, r := range json {
		if actsOnTerminal(r) {
			to = fmt.Appendf(to, `\u%04x`, r)
		} else {
			to = append(to, string(r)...)
		}
	}
	return to
}

// ErrorObject is an error for programs, on one line.
func ErrorObject(code, message, hint string) string {
	quoted := func(text string) []byte { return appendJSONString(nil, text) }
	return fmt.Sprintf(`{"code":%s,"message":%s,"hint":%s}`, quoted(code), quoted(message), quoted(hint))
}

type csvWriter struct {
	to *csv.Writer
	// safe spells out what could act on a terminal that the text may reach.
	safe func(string) string
}

func newCSVWriter(to *bufio.Writer, o Output) *csvWriter {
	w := &csvWriter{csv.NewWriter(to), withoutEscapes}
	if o.Terminal {
		w.safe = Plain
	} else if o.Exact {
		w.safe = func(text string) string { return text }
	}
	return w
}

func (w *csvWriter) Start(columns []string) error { return w.Add(textCells(columns)) }

func (w *csvWriter) Add(row []tabular.Cell) error {
	record := make([]string, len(row))
	for i, c := range row {
		if record[i] = c.String(); c.Kind == tabular.Text {
			record[i] = w.safe(spreadsheetText(c.Text))
		}
	}
	return w.to.Write(record)
}

func (w *csvWriter) finish() error {
	w.to.Flush()
	return w.to.Error()
}

// spreadsheetText puts an apostrophe before text that a spreadsheet would run as a formula.
func spreadsheetText(text string) string {
	trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
	if trimmed == "" || !strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return text
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(x, 0) {
		return text
	}
	return "'" + text
}

func textCells(texts []string) []tabular.Cell {
	cells := make([]tabular.Cell, len(texts))
	for i, text := range texts {
		cells[i] = tabular.TextCell(text)
	}
	return cells
}

type markdownWriter struct{ to *bufio.Writer }

func (w *markdownWriter) Start(columns []string) error {
	if err := w.Add(textCells(columns)); err != nil {
		return err
	}
	_, err := w.to.WriteString("|" + strings.Repeat(" --- |", len(columns)) + "\n")
	return err
}

func (w *markdownWriter) Add(row []tabular.Cell) error {
	w.to.WriteByte('|')
	for _, c := range row {
		w.to.WriteString(" " + escapeMarkdown(readable(c)) + " |")
	}
	return w.to.WriteByte('\n')
}

func (w *markdownWriter) finish() error { return nil }

// escapeMarkdown keeps text on one line and free of markup, HTML and mentions.
// An underscore between letters or digits is no markup, and is left readable.
func escapeMarkdown(text string) string {
	runes := []rune(Plain(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var escaped strings.Builder
	for i, r := range runes {
		switch {
		case r == '\n':
			escaped.WriteString("<br>")
		case r == '<':
			escaped.WriteString("&lt;")
		case r == '@' && !inWord(i-1):
			escaped.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*[]|~&$", r) || r == '_' && !(inWord(i-1) && inWord(i+1)):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
