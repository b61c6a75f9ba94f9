package table

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/secrets"
)

const maxRuns = 10_000

// resultKey identifies one repeat of an item in one run.
type resultKey struct {
	run, item string
	repeat    int64
}

func (l *layout) keyOf(r row) (resultKey, error) {
	key := resultKey{run: l.run.key(r.at(l.run))}
	for i, c := range l.ids {
		part := c.key(r.at(c))
		if part == "" {
			return key, fault.New("column %q is empty", c.name).WithHint("Give the item an id; delete a row of units or totals")
		} else if i > 0 {
			part = key.item + "/" + part
		}
		key.item = part
	}
	if input := r.at(l.input); l.ids == nil && input.blank() {
		return key, fault.New("column %q is empty, and there is no id", l.input.name).WithHint("Fill it in; delete a row of units or totals")
	} else if l.ids == nil {
		key.item = db.Digest(sha256.Sum256([]byte(strings.ReplaceAll(input.text, "\r\n", "\n")))).Short()
	}
	if key.run == "" && l.run != nil && !l.run.empty() && !l.job.Shape.Labels {
		return key, fault.New("column %q is empty", l.run.name).WithHint("Name the run on every row")
	}
	if repeat := r.at(l.repeat); !repeat.blank() {
		digits, whole := wholeNumber(strings.TrimSpace(repeat.text))
		var err error
		if key.repeat, err = strconv.ParseInt(digits, 10, 64); err != nil || !whole || key.repeat < 0 {
			return key, fault.New("column %q: %.40q is not the number of a repeat", l.repeat.name, repeat.text).
				WithHint("Number them 1, 2, 3 and so on")
		}
	}
	return key, nil
}

// memberOf stores a row's input and metadata.
func (l *layout) memberOf(tx *db.Tx, r row, key resultKey) db.Member {
	m := db.Member{Item: key.item, Line: r.line, Input: storeCell(tx, r.at(l.input)), Type: l.itemType.key(r.at(l.itemType)), Cluster: l.cluster.key(r.at(l.cluster))}
	if l.grouping != nil {
		m.Cluster = l.grouping.clusterOf(key.run, r)
	}
	if len(l.metadata) == 0 {
		return m
	}
	metadata := map[string]jsontext.Value{}
	for _, c := range l.metadata {
		if value := r.at(c); !value.blank() {
			if encoded := c.asJSON(value); encoded != nil {
				metadata[c.label] = secrets.FromField(c.label, encoded)
			}
		}
	}
	if len(metadata) > 0 {
		m.Metadata = tx.StoreText(string(db.JSON(metadata)))
	}
	return m
}

// storeCell returns nil for an absent value. Only JSON can tell that from an empty text.
func storeCell(tx *db.Tx, c cell) *db.Text {
	if c == (cell{}) {
		return nil
	}
	return tx.StoreText(c.text)
}

// isFailure reports whether an error column's cell says anything but "none".
func isFailure(c cell) bool {
	r := read(c)
	if r.form == verdict { // "yes" and "failed" both say that there is one
		return isOutcome(c.text) == (r.withPoint == 0)
	}
	return r.form == words && c.text != "{}" && c.text != "[]" || r.withPoint != 0
}

func recordDataset(job *intake.Job, l *layout, header intake.Header) error {
	dataset, err := job.NewDataset(header, "")
	if err != nil {
		return err
	}
	err = l.eachRow(func(r row) error {
		key, err := l.keyOf(r)
		if err != nil {
			return err
		}
		member := l.memberOf(job.Tx, r, key)
		if member.Input == nil {
			return fault.New("item %q has no text in column %q", key.item, l.input.name).WithHint("Fill it in, or delete the row")
		}
		return cmp.Or(dataset.AddItem(member), job.Tick())
	})
	if err != nil {
		return err
	}
	saved, err := job.Save(dataset)
	if err != nil {
		return err
	}
	return l.recordReference(header, saved)
}

// recordReference records the column of right answers, if there is one. An item's rows must agree on it.
func (l *layout) recordReference(header intake.Header, dataset db.Ref) error {
	if l.reference == nil {
		return nil
	}
	reference, err := l.job.NewReference(header, dataset)
	if err != nil {
		return err
	}
	answers := map[string]*db.Text{}
	err = l.eachRow(func(r row) error {
		key, err := l.keyOf(r)
		if err != nil || r.at(l.reference).blank() {
			return err
		}
		answer := storeCell(l.job.Tx, r.at(l.reference))
		if earlier := answers[key.item]; earlier != nil && earlier.Hash != answer.Hash {
			return fault.New("id %q has two answers in column %q", key.item, l.reference.name).WithHint("Give all rows of an item the same one")
		} else if earlier != nil {
			return nil
		}
		answers[key.item] = answer
		return reference.AddResult(db.Result{Member: db.Member{Item: key.item, Line: r.line, Input: storeCell(l.job.Tx, r.at(l.input))}, Output: answer})
	})
	if err == nil {
		_, err = l.job.Save(reference)
	}
	return err
}

// recorder turns rows into runs.
type recorder struct {
	*layout
	header intake.Header
	runs   map[string]*tableRun
	seen   map[resultKey]int64 // rows so far, where an item has many

	failed, withoutOutput int
}

type tableRun struct {
	*intake.Run
	ofColumn []*db.Series // as layout.metrics
	shares   map[*column]intake.Shares
	ofName   map[string]*db.Series
}

func recordRuns(job *intake.Job, l *layout, header intake.Header) error {
	rec := &recorder{layout: l, header: header, runs: map[string]*tableRun{}, seen: map[resultKey]int64{}}
	if job.On != "" { // a wrong name is no fault of the first row
		if _, err := job.Tx.Resolve(db.DatasetName, job.On); err != nil {
			return err
		}
	}
	if err := l.eachRow(rec.add); err != nil {
		return err
	}
	if rec.failed > 0 {
		job.Note("%s: rows with an error, whose scores count as missing: %d", l.place, rec.failed)
	}
	if rec.withoutOutput > 0 {
		job.Note("%s: rows with neither output nor error, whose output counts as missing: %d", l.place, rec.withoutOutput)
	}
	for _, name := range slices.Sorted(maps.Keys(rec.runs)) {
		reported := len(job.Entries)
		if _, err := job.Save(rec.runs[name].Builder); err != nil {
			return err
		} else if len(job.Entries) > reported {
			job.Entries[reported].RunCell = name
		}
	}
	return l.recordReference(header, db.Ref{})
}

func (rec *recorder) runNamed(name string) (*tableRun, error) {
	if run := rec.runs[name]; run != nil {
		return run, nil
	}
	if len(rec.runs) == maxRuns {
		return nil, fault.New("column %q names more than %d runs", rec.run.name, maxRuns).
			WithHint("If it does not name runs, add --metadata-column %s", rec.run.name)
	}
	header := rec.header
	header.Name = cmp.Or(name, header.Name)
	started, err := rec.job.NewRun(header, db.Run{})
	if err != nil {
		return nil, err
	}
	run := &tableRun{Run: started, ofName: map[string]*db.Series{}, shares: map[*column]intake.Shares{}}
	for _, c := range rec.metrics {
		if c.isLabelled {
			run.ofColumn, run.shares[c] = append(run.ofColumn, nil), run.NewShares(c.label, slices.Sorted(slices.Values(c.labels)))
			continue
		}
		run.ofColumn = append(run.ofColumn, run.Measure(rec.job.Metric(c.label, c.direction)))
	}
	if rec.run == nil && rec.metric == nil {
		run.Reserve(rec.rows)
	}
	rec.runs[name] = run
	return run, nil
}

func (rec *recorder) add(r row) error {
	key, err := rec.keyOf(r)
	if err != nil {
		return err
	}
	run, err := rec.runNamed(key.run)
	if err != nil {
		return err
	}
	failed := isFailure(r.at(rec.failure))
	if failed {
		rec.failed++
	}
	if rec.numbersRepeats || rec.metric != nil || rec.tool.merges {
		rec.seen[key]++
	}
	switch {
	case rec.numbersRepeats:
		key.repeat = rec.seen[key]
		return rec.addResult(run, key, r, failed)
	case rec.metric == nil && rec.seen[key] > 1:
		return rec.measureColumns(run, key, r)
	case rec.metric == nil:
		return rec.addResult(run, key, r, failed)
	case rec.seen[key] == 1:
		if err := rec.addResult(run, key, r, failed && !rec.failuresByMetric); err != nil {
			return err
		}
	}
	name := rec.metricOf(r)
	if name != "" && run.ofName[name] == nil {
		if len(run.ofName) == maxColumns {
			return fault.New("too many metrics in one run").WithHint("Check that the metric column holds their names")
		}
		run.ofName[name] = run.Measure(rec.job.Metric(name, rec.tool.directionOf(name)))
	}
	if name == "" || failed {
		return rec.job.Tx.Err()
	}
	return rec.measure(run.ofName[name], key, r, rec.value)
}

// addResult gives a failed row no scores: tools write a 0 there that measures nothing.
func (rec *recorder) addResult(run *tableRun, key resultKey, r row, failed bool) error {
	tx := rec.job.Tx
	result := db.Result{Member: rec.memberOf(tx, r, key), Repeat: key.repeat}
	if failed {
		result.Error = tx.StoreError(r.at(rec.failure).text)
		return run.Add(result)
	}
	output := r.at(rec.output)
	if result.Output = storeCell(tx, output); result.Output == nil && rec.output != nil {
		rec.withoutOutput++
	}
	run.Run.Run.Structured = run.Run.Run.Structured || output.kind == structured
	if err := run.Add(result); err != nil {
		return err
	}
	return rec.measureColumns(run, key, r)
}

func (rec *recorder) measureColumns(run *tableRun, key resultKey, r row) error {
	for i, c := range rec.metrics {
		if value := r.at(c); c.isLabelled {
			if (read(value).form != missing || c.none != "" && isNone(value)) && !rec.isMissing(value) {
				run.shares[c].Add(key.item, key.repeat, intake.LabelOf(value.text))
			}
		} else if err := rec.measure(run.ofColumn[i], key, r, c); err != nil {
			return err
		}
	}
	return nil
}

func (rec *recorder) measure(series *db.Series, key resultKey, r row, c *column) error {
	if rec.isMissing(r.at(c)) {
		return nil
	}
	value, err := c.score(r.at(c), c != rec.value)
	if value.Valid {
		series.Add(key.item, key.repeat, value.V)
	}
	return err
}
