// Package evallog is what the importers of evaluation harnesses share: finding
// logs in folders, taking their JSON apart, naming runs and keeping a harness's
// own figures beside the computed ones.
package evallog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"gonum.org/v1/gonum/stat/distuv"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/secrets"
	"evaldb/internal/stats"
)

const maxMetrics = 2000

// Run gathers one run of a log. What describes it may come after its items, so
// it is given to Save.
type Run struct {
	*intake.Run
	job *intake.Job
	// Directions holds those that the log declares, by metric.
	Directions map[string]db.Direction
	series     map[string]*db.Series
	observed   map[string]*db.Series
	marks      map[string]int64 // how often each mishap happened
	headlines  map[string]Headline
	doubted    map[string]bool // metrics whose headline may be no mean
	remarks    []string
}

// NewRun starts a run that is read from a file.
func NewRun(job *intake.Job, path string) (*Run, error) {
	if job.On != "" {
		return nil, fault.At(path, "a harness log holds its own items, which compare checks by their content").
			WithHint("Leave out --on")
	}
	run, err := job.NewRun(intake.Header{Name: "log", Source: path}, db.Run{})
	return &Run{Run: run, job: job, Directions: map[string]db.Direction{}, series: map[string]*db.Series{},
		observed: map[string]*db.Series{}, marks: map[string]int64{}, headlines: map[string]Headline{}, doubted: map[string]bool{}}, err
}

// Add adds one repeat of an item. The caller adds the place to an error.
func (r *Run) Add(result db.Result) error {
	if len(r.series) > maxMetrics {
		return fault.New("the scores have more than the limit of %d names", maxMetrics).
			WithHint("Give every sample's scores the same names")
	}
	err := r.Run.Add(result)
	if repeated, is := errors.AsType[*db.RepeatedError](err); is {
		repeated.WayOut = "Keep one evaluation in a file" // nobody numbers a log's items by hand
	}
	return err
}

// Measure records a metric's value for an item, if the value is known.
func (r *Run) Measure(metric, item string, repeat int64, value db.Number, weight float64) {
	measure(r.series, metric, item, repeat, value, weight)
}

func measure(series map[string]*db.Series, metric, item string, repeat int64, value db.Number, weight float64) {
	if !value.Valid {
		return
	}
	s := series[metric]
	if s == nil {
		s = &db.Series{Origin: db.Computed, PerItem: true}
		series[metric] = s
	}
	s.Values = append(s.Values, db.Measurement{Item: item, Repeat: repeat, Value: value.V, Weight: weight})
}

// Values returns what has been measured of a metric.
func (r *Run) Values(metric string) []db.Measurement {
	if s := r.series[metric]; s != nil {
		return s.Values
	}
	return nil
}

// Drop forgets a metric's per-item values.
func (r *Run) Drop(metric string) { delete(r.series, metric) }

// KeepOnlyIfMean has a metric's per-item values dropped unless their mean is its headline.
func (r *Run) KeepOnlyIfMean(metric string) { r.doubted[metric] = true }

func (r *Run) dropOtherAggregates() {
	for metric := range r.doubted {
		sum, values := 0.0, r.Values(metric)
		for _, m := range values {
			sum += m.Value
		}
		if headline := r.headlines[metric].Value; !headline.Valid || !Agree(headline.V, sum/float64(len(values))) {
			r.Drop(metric)
		}
	}
}

// Remark tells the user something about the run, once it has its name.
func (r *Run) Remark(format string, args ...any) {
	r.remarks = append(r.remarks, fmt.Sprintf(format, args...))
}

// Headline is a run-level figure that the harness reported.
type Headline struct {
	Value db.Number
	N     int64 // items; 0 if unknown
	// StandardError is given only where it is that of N independent items.
	StandardError db.Number
}

// Report keeps a headline, unless it is unknown or the metric has one. It reports whether the metric now has this value.
func (r *Run) Report(metric string, h Headline) bool {
	if _, taken := r.headlines[metric]; !taken && h.Value.Valid {
		r.headlines[metric] = h
	}
	return r.headlines[metric].Value == h.Value
}

func (h Headline) figure() db.Figure {
	figure := db.Figure{Value: h.Value, N: h.N}
	mean, se, n := h.Value.V, h.StandardError.V, float64(h.N)
	if se <= 0 || h.N < 2 {
		return figure
	}
	half := se * distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
	interval, method := stats.Interval{Low: mean - half, High: mean + half}, "t"
	// Only scores of 0 and 1 reach this spread within that range.
	if Agree(se*se*(n-1), mean*(1-mean)) {
		interval, method = stats.Wilson(mean*n, n, 0.05), "wilson"
	}
	if low, high := db.Known(interval.Low), db.Known(interval.High); low.Valid && high.Valid {
		figure.CILow, figure.CIHigh, figure.CIMethod = low, high, method
	}
	return figure
}

// Agree reports whether two figures differ by no more than rounding.
func Agree(a, b float64) bool { return math.Abs(a-b) <= 1e-12+1e-9*max(math.Abs(a), math.Abs(b)) }

// Description is what a log says of a run as a whole.
type Description struct {
	Format string
	Naming Naming
	// Task keeps runs of two tasks apart where no item shows that they are alike.
	Task string
	// Settings is an object's members. Secrets are removed from them.
	Settings Object
	// Conditions are pointed out when two runs differ in them. Empty ones are left out.
	Conditions map[string]string
	Stamp      db.Stamp
}

// Save names and records the run, and notes each headline that its items do not give.
func (r *Run) Save(d Description) error {
	name, err := r.chooseName(d.Naming)
	if err != nil {
		return err
	}
	d.Conditions["task"] = d.Task
	maps.DeleteFunc(d.Conditions, func(_, value string) bool { return value == "" })
	maps.DeleteFunc(d.Settings, func(_ string, value jsontext.Value) bool { return Empty(value) })
	d.Settings["log"] = Canonical(d.Naming.Log)
	described, err := r.job.NewRun(intake.Header{Name: name, Source: r.Source, Format: d.Format,
		Settings: Canonical(d.Settings), Conditions: Canonical(d.Conditions), Stamp: d.Stamp}, db.Run{})
	if err != nil {
		return err
	}
	r.Step = described.Step
	r.Name = name
	if d.Task != "" {
		r.Record.Run.Task = d.Format + ":" + d.Task // never one of evaldb's own kinds of task
	}
	r.addObserved()
	r.unnumberSoleRepeats()
	r.dropOtherAggregates()
	for _, metric := range slices.Sorted(maps.Keys(r.series)) {
		r.series[metric].Metric = r.job.Metric(metric, r.Directions[metric])
		r.Series = append(r.Series, r.series[metric])
	}
	reported := slices.Sorted(maps.Keys(r.headlines))
	for _, metric := range reported {
		r.AddFigure(r.job.Metric(metric, r.Directions[metric]), db.Recorded, r.headlines[metric].figure())
	}
	entries := len(r.job.Entries)
	if _, err := r.job.Save(r.Builder); err != nil || len(r.job.Entries) == entries {
		return err // a log that is named twice is remarked on once
	}
	for _, metric := range reported {
		recorded, s := r.headlines[metric].Value.V, r.series[metric]
		if s != nil && s.Figure.Value.Valid && !Agree(recorded, s.Figure.Value.V) {
			r.Remark("the log records %s as %.6g, but its %d items with a value give %.6g", metric, recorded, s.Figure.N, s.Figure.Value.V)
		}
	}
	for _, remark := range r.remarks {
		r.job.Note("%s: %s", name, remark)
	}
	return nil
}

// unnumberSoleRepeats makes a run of one epoch a run without repeats.
func (r *Run) unnumberSoleRepeats() {
	if slices.ContainsFunc(r.Outputs, func(o db.Output) bool { return o.Repeat > 1 }) {
		return
	}
	for i := range r.Outputs {
		r.Outputs[i].Repeat = 0
	}
	for _, s := range r.series {
		for i := range s.Values {
			s.Values[i].Repeat = 0
		}
	}
}

// StoreError stores why an item failed. Providers quote keys in their errors.
func StoreError(tx *db.Tx, message string) *db.Text {
	return tx.StoreText(cmp.Or(secrets.FromText(message), "failed"))
}

// StoreMetadata stores an item's metadata without its secrets, if it has any metadata.
func StoreMetadata(tx *db.Tx, metadata Object) *db.Text {
	if len(metadata) == 0 {
		return nil
	}
	return tx.StoreText(string(WithoutSecrets(Canonical(metadata))))
}

// WithoutSecrets removes credentials from a value, and all of a value that cannot be searched.
func WithoutSecrets(value jsontext.Value) jsontext.Value {
	cleaned, err := secrets.FromJSON(value)
	if err != nil {
		return jsontext.Value("{}")
	}
	return cleaned
}
