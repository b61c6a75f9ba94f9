package ask

import (
	"context"
	"errors"
	"time"

	"evaldb/db"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// Stream sends all the rows of any query to a sink, as the command line prints them.
func (a *Asker) Stream(s Source, sink tabular.Sink) error {
	return s.Query.Run(a.ctx, a.db, s.Args, tabular.Dropping(sink, s.Query.Data))
}

// WhenStopped calls stopped if the Asker's queries are ended, unless forget is called first.
func (a *Asker) WhenStopped(stopped func()) (forget func() bool) {
	return context.AfterFunc(a.ctx, stopped)
}

// Preview is the first rows of a result, and how many it has.
type Preview struct {
	tabular.Table
	Count int
	// HasMore says that the counting was cut short.
	HasMore bool
	Took    time.Duration

	bytes    int
	counting *time.Timer
	stop     func()
}

const (
	previewRows, previewBytes = 500, 8 << 20
	// longestCount bounds the counting of rows that are not shown, which may have no end.
	longestCount = time.Second
)

// Add implements tabular.Sink.
func (p *Preview) Add(row []tabular.Cell) error {
	if p.Count++; p.Count <= previewRows && p.bytes < previewBytes {
		for _, cell := range row {
			p.bytes += len(cell.Text)
		}
		return p.Table.Add(row)
	} else if p.counting == nil {
		p.counting = time.AfterFunc(longestCount, p.stop)
	}
	return nil
}

// Preview runs any query.
func (a *Asker) Preview(s Source) (*Preview, error) {
	ctx, stop := context.WithCancel(a.ctx)
	defer stop()
	p, started := &Preview{stop: stop}, time.Now()
	err := New(ctx, a.db).Stream(s, p)
	if p.Took = time.Since(started); errors.Is(err, context.Canceled) && a.ctx.Err() == nil {
		p.HasMore, err = true, nil
	}
	return p, err
}

// RunItem names an item of a run.
type RunItem struct {
	Run  string `json:"run"`
	Item string `json:"item"`
}

// Existing returns those that the file has.
func (a *Asker) Existing(items []RunItem) (map[RunItem]bool, error) {
	rows, err := a.Query("existing_items", queries.Args{}.Set("items", string(db.JSON(items))))
	if err != nil {
		return nil, err
	}
	existing := map[RunItem]bool{}
	for _, r := range rows.Records() {
		existing[RunItem{r.Text("run"), r.Text("item")}] = true
	}
	return existing, nil
}
