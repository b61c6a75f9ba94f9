package intake

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// Run is a run being imported. Finish it with Job.Save(run.Builder).
type Run struct {
	*db.Builder
	job *Job
	on  map[string]*db.Member // the items of the dataset that --on names
}

// NewRun starts a run. --as sets its role, unless it is a profile, and --on its dataset.
func (j *Job) NewRun(h Header, run db.Run) (*Run, error) {
	if j.As == AsDataset {
		return nil, fault.At(h.Source, "holds results, not a dataset").
			WithHint("Leave out --as, or use --as run or --as reference")
	}
	step, err := j.step(h)
	if err != nil {
		return nil, err
	}
	if run.Role != db.RoleProfile {
		run.Role = cmp.Or(db.Role(j.As), run.Role, db.RoleRun)
	}
	r := &Run{job: j}
	if j.On != "" {
		dataset, err := j.OnDataset()
		if err != nil {
			return nil, err
		}
		step.MadeOn = j.addressOf(dataset.Ref)
		run.Dataset, run.Task, r.on = dataset.Ref, cmp.Or(run.Task, dataset.Dataset.Task), dataset.MembersByItem()
	}
	r.Builder = j.Tx.NewRun(step, run)
	return r, nil
}

// OnDataset loads the dataset or materialization that --on names.
func (j *Job) OnDataset() (*db.Record, error) {
	version, err := j.Tx.Resolve(db.DatasetName, j.On)
	if err != nil {
		return nil, err
	}
	return j.Tx.LoadRows(version.ID)
}

// addressOf returns the name under which this import knows a dataset: that of --on, or else the last that it saved it under.
func (j *Job) addressOf(dataset db.Ref) string {
	if j.On != "" {
		if on, err := j.Tx.Resolve(db.DatasetName, j.On); err == nil && on.ID == dataset.ID {
			return on.Address()
		}
	}
	for _, e := range slices.Backward(j.Entries) {
		if e.ID == dataset.ID {
			return e.Name
		}
	}
	return ""
}

// Add adds one repeat of an item. Under --on the item must be the dataset's,
// and takes its input hash, type and cluster from there. The caller adds the
// place to an error.
func (r *Run) Add(result db.Result) error {
	if r.on != nil {
		item, known := r.on[result.Item]
		if !known { // a shared copy of the dataset has stand-ins for keys that are sentences
			item, known = r.on[db.PublicKey(result.Item)]
		}
		if !known {
			return fault.New("item %q is not in dataset %q%s", result.Item, r.job.On, suggest.Hint(result.Item, slices.Sorted(maps.Keys(r.on)))).
				WithHint("List its items with: evaldb query items dataset=%s", r.job.On)
		}
		if result.Input != nil && item.Input != nil && result.Input.Hash != item.Input.Hash {
			return fault.New("the input of item %q is not its text in dataset %q", result.Item, r.job.On).
				WithHint("Name the dataset or materialization that the run saw, or leave out --on")
		}
		result.Input = cmp.Or(result.Input, item.Input)
		result.Type, result.Cluster = cmp.Or(result.Type, item.Type), cmp.Or(result.Cluster, item.Cluster)
	}
	return cmp.Or(r.AddResult(result), r.job.Tick())
}

// NewReference starts a reference that comes in the same file as a dataset or run. dataset may be zero.
func (j *Job) NewReference(h Header, dataset db.Ref) (*db.Builder, error) {
	h.Suffix = "-reference"
	step, err := j.step(h)
	step.MadeOn = j.addressOf(dataset)
	return j.Tx.NewRun(step, db.Run{Role: db.RoleReference, Dataset: dataset}), err
}

// MostLabels bounds the labels of a score that is given as words.
const MostLabels = 12

// Shares records a score whose values are labels, as a share for each label, named METRIC.LABEL.
type Shares struct {
	labels []string
	series []*db.Series
}

// NewShares starts the shares of all the labels that a score has.
func (r *Run) NewShares(metric string, labels []string) Shares {
	s := Shares{labels: labels}
	for _, label := range labels {
		s.series = append(s.series, r.Measure(r.job.Metric(metric+"."+label, "")))
	}
	return s
}

// Add gives an item 1 for its label, and 0 for each other.
func (s Shares) Add(item string, repeat int64, label string) {
	for i, series := range s.series {
		series.Add(item, repeat, OneIf(label == s.labels[i]))
	}
}

// OneIf is a score of 1 or 0.
func OneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// LabelOf spells a score's word so that it can be part of a metric's name. It is empty for a longer text.
func LabelOf(word string) string {
	words := strings.Fields(strings.TrimRight(strings.ToLower(norm.NFKC.String(word)), ". "))
	if len(word) > 30 || len(words) > 3 {
		return ""
	}
	return strings.Join(words, "_")
}
