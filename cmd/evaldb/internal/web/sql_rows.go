package web

import (
	"cmp"
	"context"
	"errors"
	"html/template"
	"mime"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// answer is what a query gave, with every value as it is.
type answer struct {
	*ask.Preview
	Head   []cell
	Values [][]exactValue
	// Only one of these is set in place of the rows.
	Missing []string
	Stopped string
	Fault   *problem
	Mistake *mistake
}

func (a *answer) Milliseconds() int { return max(1, int(a.Took.Milliseconds())) }

type exactValue struct {
	tabular.Cell
	Link string
}

// A text is folded from the first length, and cut at the second, past which a browser stalls.
const foldedCharacters, mostShownCharacters = 120, 1_000_000

// Start is the beginning of a text that is folded, or else empty.
func (e exactValue) Start() string {
	if whole := e.String(); len(whole) > foldedCharacters || strings.Count(whole, "\n") > 1 {
		return cut(whole, foldedCharacters)
	}
	return ""
}

func (e exactValue) Whole() string { return cut(e.String(), mostShownCharacters) }
func (e exactValue) IsCut() bool   { return e.Whole() != e.String() }
func (e exactValue) IsBlob() bool  { return e.Kind == tabular.Blob }

func (e exactValue) IsNumber() bool {
	_, is := e.Number()
	return is
}

// verbatim escapes a text so that its tabs reach the page as tabs.
func verbatim(text string) template.HTML {
	return template.HTML(strings.ReplaceAll(template.HTMLEscapeString(text), "\t", "&#9;"))
}

// mistake is the line of typed SQL that an error is about. From and To count as a browser's editor does.
type mistake struct {
	Line, From, To      int
	Before, Word, After string
}

func mistakeIn(sql string, at *queries.Mistake) *mistake {
	length := func(text string) int { return len(utf16.Encode([]rune(text))) }
	before, word := sql[:at.Start], sql[at.Start:at.End]
	after, _, _ := strings.Cut(sql[at.End:], "\n")
	onLine := []rune(before[strings.LastIndexByte(before, '\n')+1:])
	return &mistake{1 + strings.Count(before, "\n"), length(before), length(before + word), string(onLine[max(0, len(onLine)-80):]), cut(word, 80), cut(after, 80)}
}

func (v *visit) answer() *answer {
	shown := &answer{}
	err := v.viewer.pool.ReadApart(v.ctx, func(a *ask.Asker) error {
		source, err := v.source(a)
		if err != nil {
			return err
		} else if shown.Missing = missingFrom(source); len(shown.Missing) > 0 {
			return nil
		}
		preview, err := a.Preview(source)
		if err != nil {
			return err
		}
		return shown.fill(a, source, preview)
	})
	if err != nil {
		return v.failed(err)
	}
	return shown
}

func (v *visit) failed(err error) *answer {
	if errors.Is(err, ask.ErrGaveWay) {
		return &answer{Stopped: "Stopped, so that another command could write to the file. Run it again once that is done."}
	} else if errors.Is(err, context.DeadlineExceeded) {
		return &answer{Stopped: "Stopped after two minutes. A WHERE or a LIMIT may make it quicker, and so may a condition on each JOIN."}
	}
	shown := &answer{Fault: &problem{}}
	shown.Fault.Message, shown.Fault.Hint = fault.Split(err)
	// The form and the list of views stand in for these hints, which are commands.
	if at, isPlaced := errors.AsType[*queries.Mistake](err); isPlaced && v.Query.Get(queryName) == "" {
		shown.Fault.Hint, shown.Mistake = "", mistakeIn(tidied(v.Query.Get("sql")), at)
	} else if ask.IsUsageError(err) && v.Query.Get(queryName) != "" {
		shown.Fault.Hint = ""
	}
	return shown
}

// fill links a value only if its column's name says what it is, and the file has it.
func (shown *answer) fill(a *ask.Asker, source ask.Source, preview *ask.Preview) error {
	var mentioned []ask.RunItem
	for _, r := range preview.Records() {
		for _, run := range runsIn(r, source) {
			mentioned = append(mentioned, ask.RunItem{Run: strings.ToValidUTF8(run, ""), Item: strings.ToValidUTF8(r.Text("item"), "")})
		}
	}
	existing, err := a.Existing(mentioned)
	runs := a.Choices("run")
	// Runs that the query compared only by a switch need it on their items' page too.
	switched := func(name string) string {
		return map[bool]string{true: "true"}[slices.Contains(source.Args[name], "true")]
	}
	linkOf := func(column string, c tabular.Cell, r tabular.Record) string {
		switch column {
		case "run", "baseline", "candidate":
			if c.Kind == tabular.Text && slices.Contains(runs, c.Text) {
				return link("trace", "run", c.Text)
			}
		case "step", "ancestor":
			if known, _ := a.DB().HasStep(c.Integer); known && c.Kind == tabular.Integer {
				return link("trace", "step", c.String())
			}
		case "item":
			of := runsIn(r, source)
			if len(of) > 0 && c == r.Get("item") && !slices.ContainsFunc(of, func(run string) bool { return !existing[ask.RunItem{Run: run, Item: c.Text}] }) {
				return link("items", "baseline", of[0], "candidate", strings.Join(of[1:], ""), "key", c.Text, "best_effort", switched("best_effort"), "unchanged", switched("unchanged"))
			}
		}
		return ""
	}
	shown.Preview = preview
	for i, column := range preview.Columns {
		shown.Head = append(shown.Head, cell{Text: column, Numeric: slices.ContainsFunc(preview.Rows, func(row []tabular.Cell) bool { return exactValue{Cell: row[i]}.IsNumber() })})
	}
	for _, r := range preview.Records() {
		values := make([]exactValue, len(r.Cells))
		for i, c := range r.Cells {
			values[i] = exactValue{c, linkOf(preview.Columns[i], c, r)}
		}
		shown.Values = append(shown.Values, values)
	}
	return err
}

// runsIn names the run that a row's item is of, or the two. They are in the row, or else in the query's arguments.
func runsIn(r tabular.Record, source ask.Source) []string {
	named := func(name string) string {
		if run := r.Get(name); run.Kind == tabular.Text || len(source.Args[name]) != 1 {
			return run.Text
		}
		return source.Args[name][0]
	}
	if r.Get("item").Kind != tabular.Text {
		return nil
	} else if run := named("run"); run != "" {
		return []string{run}
	}
	return []string{named("baseline"), named("candidate")}
}

func serveRows(v *visit, w http.ResponseWriter) {
	shown := v.answer()
	v.Body = &workbench{Answer: shown}
	v.send(w, map[bool]int{true: http.StatusOK, false: http.StatusUnprocessableEntity}[shown.Fault == nil])
}

// download becomes a file with its first bytes. Until then a page can be sent instead.
type download struct {
	to      http.ResponseWriter
	name    string
	isBegun atomic.Bool
}

func (d *download) Write(rows []byte) (int, error) {
	if !d.isBegun.Swap(true) {
		d.to.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.to.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	}
	return d.to.Write(rows)
}

func serveCSV(v *visit, w http.ResponseWriter) {
	file := &download{to: w, name: cmp.Or(v.Query.Get(queryName), "query") + ".csv"}
	err := v.viewer.pool.ReadApart(v.ctx, func(a *ask.Asker) error {
		source, err := v.source(a)
		if err != nil {
			return err
		}
		// A download that is paused must not keep the file either.
		defer a.WhenStopped(func() {
			if file.isBegun.Load() {
				http.NewResponseController(w).SetWriteDeadline(time.Now())
			}
		})()
		return render.Output{To: file, Format: render.CSV}.Stream(func(sink tabular.Sink) error { return a.Stream(source, sink) })
	})
	if err != nil && file.isBegun.Load() {
		panic(http.ErrAbortHandler) // the connection breaks, so the browser calls the download failed
	} else if err != nil {
		v.Body, v.Path = &workbench{Answer: v.failed(err)}, "sql"
		v.ctx = context.WithoutCancel(v.ctx)
		v.Problem = v.viewer.pool.Read(v.ctx, func(a *ask.Asker) error { return showWorkbench(v, a) })
		v.send(w, http.StatusUnprocessableEntity)
	}
}
