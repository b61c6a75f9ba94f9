package table

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/fault"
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
	if input := l.inputOf(r); l.ids == nil && input.blank() {
		return key, fault.New("column %q is empty, and there is no id", l.input.name).WithHint("Fill it in; delete a row of units or totals")
	} else if l.ids == nil {
		key.item = db.Digest(sha256.Sum256([]byte(strings.ReplaceAll(input.text, "\r\n", "\n")))).Short()
	}
	if key.run == "" && l.run != nil && !l.run.empty() && !l.job.Labels {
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

// itemOf gives a row's key, input, right answer and metadata.
func (l *layout) itemOf(r row, key resultKey) intake.Item {
	item := intake.Item{Key: key.item, Repeat: key.repeat, Line: r.line, Input: textOf(l.inputOf(r)),
		Type: l.itemType.key(r.at(l.itemType)), Cluster: l.cluster.key(r.at(l.cluster))}
	if l.grouping != nil {
		item.Cluster = l.grouping.clusterOf(key.run, r)
	}
	if answer := r.at(l.reference); !answer.blank() || answer.kind == quoted && !l.reference.holdsClasses() { // "" in JSON is silence, or no answer
		item.Reference = textOf(answer)
	}
	if len(l.metadata) > 0 || l.likely != nil {
		item.Fields = map[string]jsontext.Value{}
	}
	for _, c := range l.metadata {
		if value := r.at(c); !value.blank() {
			if encoded := c.asJSON(value); encoded != nil {
				item.Fields[c.label] = encoded
			}
		}
	}
	return item
}

// textOf gives no text for an absent value. Only JSON can tell that from an empty text.
func textOf(c cell) intake.Text {
	if c == (cell{}) {
		return intake.Text{}
	}
	return intake.TextOf(c.text)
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
	dataset, err := job.NewDataset(header)
	if err != nil {
		return err
	}
	err = l.eachRow(func(r row) error {
		key, err := l.keyOf(r)
		if err != nil {
			return err
		}
		item := l.itemOf(r, key)
		if item.Input.IsZero() {
			return fault.New("item %q has no text in column %q", key.item, l.input.name).WithHint("Fill it in, or delete the row")
		}
		return dataset.Add(item)
	})
	if err != nil {
		return err
	}
	return dataset.Save()
}

// results turns rows into the items of runs.
type results struct {
	*layout
	runs   *intake.Runs
	seen   map[resultKey]int64 // rows so far, where an item has many
	scores []intake.Score      // is used again for each row

	failed, withoutOutput int
}

func recordRuns(job *intake.Job, l *layout, header intake.Header, a about) error {
	rec := &results{layout: l, runs: job.NewRuns(header), seen: map[resultKey]int64{}}
	if job.On != "" { // a wrong name is no fault of the first row
		if _, err := job.Tx.Resolve(db.DatasetName, job.On); err != nil {
			return err
		}
	}
	if err := l.eachRow(rec.add); err != nil {
		return err
	}
	if l.rows == 0 {
		if _, err := rec.runs.Start(""); err != nil {
			return err
		}
	}
	// A file's headline is of one run, and is checked against its items.
	for _, run := range rec.runs.ByName {
		for metric, value := range a.Headline {
			if value != nil && len(rec.runs.ByName) == 1 {
				run.Directions[metric] = cmp.Or(run.Directions[metric], directionIn(l.tool, metric))
				run.Report(metric, intake.Headline{Value: db.Known(*value), N: a.N, Rounding: a.Rounding})
			}
		}
	}
	if rec.failed > 0 {
		job.Note("%s: rows with an error, whose scores count as missing: %d", l.place, rec.failed)
	}
	if rec.withoutOutput > 0 && !l.classifies() { // score counts those as wrong, and says so
		job.Note("%s: rows with neither output nor error, whose output counts as missing: %d", l.place, rec.withoutOutput)
	}
	return rec.runs.Save()
}

func (rec *results) runNamed(name string) (*intake.Recorder, error) {
	if run := rec.runs.ByName[name]; run != nil {
		return run, nil
	}
	if len(rec.runs.ByName) == maxRuns {
		return nil, fault.New("column %q names more than %d runs", rec.run.name, maxRuns).
			WithHint("If it does not name runs, add --metadata-column %s", rec.run.name)
	}
	run, err := rec.runs.Start(name)
	if err != nil {
		return nil, err
	}
	for _, c := range rec.metrics {
		if !c.isLabelled {
			run.Declare(c.label, c.direction)
			continue
		}
		for _, label := range slices.Sorted(slices.Values(c.labels)) {
			run.Declare(c.label+"."+label, db.Neither) // more of correctness.partial is not better
		}
	}
	if rec.run == nil && rec.metric == nil {
		run.Reserve(rec.rows)
	}
	return run, nil
}

// add gives a failed row no scores: tools write a 0 there that measures nothing.
func (rec *results) add(r row) error {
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
	if rec.numbersRepeats || rec.metric != nil || rec.tool.Merges {
		rec.seen[key]++
	}
	item, isLong := rec.itemOf(r, key), rec.metric != nil && !rec.numbersRepeats
	if rec.likely != nil && !failed {
		if byClass, err := rec.likely.of(rec.layout, r); err != nil {
			return err
		} else if len(byClass) > 0 {
			item.Fields[rec.likely.field] = db.JSON(byClass)
		}
	}
	isFirstRow := rec.numbersRepeats || rec.seen[key] <= 1
	if item.Scores = rec.scores[:0]; rec.numbersRepeats {
		item.Repeat = rec.seen[key]
	}
	if isFirstRow && failed && !(isLong && rec.failuresByMetric) {
		item.Error = textOf(r.at(rec.failure))
	} else if isFirstRow || !isLong {
		err = rec.scoreColumns(&item, r)
	}
	if isLong && err == nil {
		err = rec.scoreNamed(run, &item, r, failed)
	}
	if rec.scores = item.Scores; err != nil {
		return err
	} else if !isFirstRow {
		return run.AddScores(item)
	}
	output := r.at(rec.output)
	if rec.conversation != nil {
		if item.Conversation, output, err = rec.readConversation(r); err != nil {
			return err
		}
	}
	if rec.isSearch() {
		if err := rec.readLists(&item, r); err != nil {
			return err
		}
	} else if item.Error.IsZero() {
		if item.Output, item.Structured = textOf(output), output.kind == structured; item.Output.IsZero() && rec.output != nil {
			rec.withoutOutput++
		}
	}
	return run.Add(item)
}

// scoreNamed takes the value of a row that names its metric.
func (rec *results) scoreNamed(run *intake.Recorder, item *intake.Item, r row, failed bool) error {
	name := rec.metricOf(r)
	if name == "" {
		return nil
	}
	if _, declared := run.Directions[name]; !declared {
		if len(run.Directions) >= maxColumns {
			return fault.New("too many metrics in one run").WithHint("Check that the metric column holds their names")
		}
		run.Declare(name, directionIn(rec.tool, name))
	}
	if failed {
		return nil
	}
	return rec.score(item, name, r, rec.value)
}

func (rec *results) scoreColumns(item *intake.Item, r row) error {
	for _, c := range rec.metrics {
		if value := r.at(c); c.isLabelled {
			if (read(value).form != missing || c.none != "" && isNone(value)) && !rec.isMissing(value) {
				item.Share(c.label, c.labels, intake.LabelOf(value.text))
			}
		} else if err := rec.score(item, c.label, r, c); err != nil {
			return err
		}
	}
	return nil
}

func (rec *results) score(item *intake.Item, metric string, r row, c *column) error {
	if rec.isMissing(r.at(c)) {
		return nil
	}
	value, err := c.score(r.at(c), c != rec.value)
	item.Score(metric, value)
	return err
}
