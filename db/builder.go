package db

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/content"
	"evaldb/internal/fault"
)

const maxKeyLength = 4096

// Builder gathers the items of a dataset or run. It keeps their keys, hashes
// and numbers in memory; their texts are already in the file.
type Builder struct {
	*Record
	tx      *Tx
	members map[string]int       // index in Members
	repeats map[itemRepeat]int64 // line
	series  map[Metric]*Series

	// Reader is the one that hashed each item as it was first added, if any did.
	Reader *content.Reader
	// Unhashed says that some item's hashes are not of the input and metadata that it ends up with.
	Unhashed bool
}

type itemRepeat struct {
	item   string
	repeat int64
}

// Result is one repeat of one item of a run.
type Result struct {
	Member
	Repeat        int64 // 0 where items are not repeated
	Output, Error *Text
}

// NewDataset starts a dataset or materialization.
func (tx *Tx) NewDataset(step Step, dataset Dataset) *Builder {
	if !dataset.Source.IsZero() {
		step.Inputs = append(step.Inputs, Input{"dataset", dataset.Source})
	}
	return tx.newBuilder(&Record{Step: step, Dataset: &dataset})
}

// NewRun starts a run, reference or profile.
func (tx *Tx) NewRun(step Step, run Run) *Builder {
	b := tx.newBuilder(&Record{Step: step, Run: &run})
	if !run.Dataset.IsZero() {
		b.LinkDataset(run.Dataset)
	}
	return b
}

// LinkDataset gives its dataset to a run that was started without one.
func (b *Builder) LinkDataset(dataset Ref) {
	b.Run.Dataset, b.Inputs = dataset, append(b.Inputs, Input{"dataset", dataset})
}

func (tx *Tx) newBuilder(r *Record) *Builder {
	return &Builder{Record: r, tx: tx, members: map[string]int{}, repeats: map[itemRepeat]int64{}, series: map[Metric]*Series{}}
}

// Reserve makes room for n items, and their values in each series started so far.
// The series of a large run are then filled by Add alone, and their Values stay empty.
func (b *Builder) Reserve(n int) {
	members := make(map[string]int, n)
	maps.Copy(members, b.members)
	b.members, b.Members = members, slices.Grow(b.Members, n)
	unpacked := new([]Measurement)
	for _, s := range b.Series {
		if n >= largeRun && b.tx.rehearsal == nil {
			s.packed = &packedValues{b.Record, unpacked, make([]float64, 0, n)}
		} else {
			s.Values = slices.Grow(s.Values, n)
		}
	}
}

// AddItem adds an item. A dataset's items keep the order in which they are
// added. Errors name the item, and the caller adds the place.
func (b *Builder) AddItem(m Member) error {
	if m.Item == "" || len(m.Item) > maxKeyLength || strings.ContainsRune(m.Item, 0) {
		return fault.New("%.60q cannot be an item's id", m.Item).WithHint("Use 1 to %d bytes, without NUL", maxKeyLength)
	}
	if first, seen := b.members[m.Item]; seen {
		return repeated("Give each item its own id", "id %q is repeated%s", m.Item, firstAt(b.Members[first].Line))
	}
	if b.Dataset != nil {
		m.Position = int64(len(b.Members) + 1)
	}
	if m.added = len(b.Members); m.added%1000 == 0 && b.tx.options.Holding != nil {
		b.tx.options.Holding(m.added)
	}
	b.members[m.Item] = m.added
	b.Members = append(b.Members, m)
	return b.tx.Err()
}

// Member returns an item that was added, or nil.
func (b *Builder) Member(item string) *Member {
	if at, added := b.members[item]; added {
		return &b.Members[at]
	}
	return nil
}

// RepeatedError reports an item, or a repeat of one, that was added before.
type RepeatedError struct{ Fault, WayOut string }

func repeated(wayOut, format string, args ...any) error {
	return &RepeatedError{fmt.Sprintf(format, args...), wayOut}
}

func (e *RepeatedError) Error() string { return e.Unwrap().Error() }

func (e *RepeatedError) Unwrap() error { return &fault.Error{Message: e.Fault, Hint: e.WayOut} }

func firstAt(line int64) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" (first on line %d)", line)
}

// AddResult adds a run's item, or a further repeat of one.
func (b *Builder) AddResult(r Result) error {
	// (item, repeat) pairs are tracked only once a run turns out to have repeats.
	if r.Repeat != 0 && len(b.repeats) == 0 {
		for _, m := range b.Members {
			b.repeats[itemRepeat{m.Item, 0}] = m.Line
		}
	}
	index, seen := b.members[r.Item]
	key := itemRepeat{r.Item, r.Repeat}
	switch {
	case !seen:
		if err := b.AddItem(r.Member); err != nil {
			return err
		}
	case r.Repeat == 0 && len(b.repeats) == 0:
		return repeated("If the rows are repeats of one item, add --repeats. If a column tells them apart, name it with\n--run-column, --repeat-column or a second --id-column",
			"id %q is repeated%s", r.Item, firstAt(b.Members[index].Line))
	default:
		if line, again := b.repeats[key]; again {
			return repeated("Give each repeat of an item its own number", "id %q has repeat %d twice%s", r.Item, r.Repeat, firstAt(line))
		}
		b.Unhashed = b.Unhashed || b.Members[index].Input == nil && r.Input != nil
		if err := mergeRepeat(&b.Members[index], r.Member); err != nil {
			return err
		}
	}
	if r.Repeat != 0 || len(b.repeats) > 0 {
		b.repeats[key] = r.Line
	}
	if r.Output != nil || r.Error != nil || r.Metadata != nil || r.Repeat != 0 {
		b.Outputs = append(b.Outputs, Output{Item: r.Item, Repeat: r.Repeat, Text: r.Output, Error: r.Error, Metadata: r.Metadata})
	}
	return b.tx.Err()
}

func mergeRepeat(item *Member, repeat Member) error {
	differs := ""
	switch {
	case item.Input != nil && repeat.Input != nil && item.Input.Hash != repeat.Input.Hash:
		differs = "input"
	case item.Cluster != repeat.Cluster:
		differs = "cluster"
	case item.Type != repeat.Type:
		differs = "type"
	default:
		item.Input = cmp.Or(item.Input, repeat.Input)
		return nil
	}
	return fault.New("id %q has another %s than in its earlier repeat%s", item.Item, differs, firstAt(item.Line)).
		WithHint("Repeats share one %s; give different items different ids", differs)
}

// Measure returns the run's per-item series for a metric, starting it if need be.
func (b *Builder) Measure(metric Metric) *Series {
	s, ok := b.series[metric]
	if !ok {
		s = &Series{Metric: metric, Origin: Computed, PerItem: true}
		b.series[metric], b.Series = s, append(b.Series, s)
	}
	return s
}

// AddFigure adds a run-level figure that has no per-item values.
func (b *Builder) AddFigure(metric Metric, origin Origin, figure Figure) {
	b.Series = append(b.Series, &Series{Metric: metric, Origin: origin, Figure: figure})
}

// Saved says what recording and naming something did.
type Saved struct {
	Version
	Added   bool // the file lacked this content
	Renamed bool // the name pointed elsewhere, or nowhere
}

// Status words the outcome for users.
func (s Saved) Status() string {
	switch {
	case !s.Renamed:
		return "unchanged"
	case s.Number == 1 && s.Added:
		return "new"
	case s.Added:
		return fmt.Sprintf("new version %d", s.Number)
	}
	return fmt.Sprintf("known content, now version %d", s.Number)
}

// Save records the dataset or run under its step's name.
func (b *Builder) Save() (Saved, error) {
	b.settleWordless()
	b.settleMetadata()
	b.members, b.repeats = nil, nil // frees them
	// A forgotten text is not stored again, and must leave no hash either.
	if b.Reader != nil && !b.Unhashed && !b.tx.MayHoldForgotten() {
		b.takeContents(b.Reader)
	} else if err := b.tx.HashStoredItems(b.Record); err != nil {
		return Saved{}, err
	}
	kind := RunName
	if b.Dataset != nil {
		kind = DatasetName
	}
	return b.tx.Save(kind, b.Record)
}

// Save records r and points its step's name at it.
func (tx *Tx) Save(kind NameKind, r *Record) (saved Saved, err error) {
	if kind == ReviewName {
		if err := tx.settleReview(r); err != nil {
			return saved, err
		}
	}
	if saved.Added, err = tx.Record(r); err == nil {
		if current, made := tx.withQueriesAdded(r); made {
			return Saved{Version: current}, nil
		}
		saved.Version, saved.Renamed, err = tx.log(NameEntry{Kind: kind, Name: r.Name, Step: r.Ref, Source: r.Source, MadeOn: r.MadeOn, Mapping: r.Mapping})
	}
	return saved, err
}

// settleMetadata gives each item the metadata of its lowest repeat, whatever
// the order of the rows, and leaves a repeat only metadata that differs.
func (b *Builder) settleMetadata() {
	lowest := map[string]*Output{}
	for i := range b.Outputs {
		if o := &b.Outputs[i]; lowest[o.Item] == nil || o.Repeat < lowest[o.Item].Repeat {
			lowest[o.Item] = o
		}
	}
	for item, o := range lowest {
		if m := b.Member(item); m.Metadata != o.Metadata {
			m.Metadata, b.Unhashed = o.Metadata, true
		}
	}
	for i := range b.Outputs {
		o := &b.Outputs[i]
		if shared := b.Member(o.Item).Metadata; o.Metadata == shared {
			o.Metadata = nil
		} else if o.Metadata == nil { // which would stand for the item's
			o.Metadata = b.tx.StoreText("{}")
		}
	}
	b.Outputs = slices.DeleteFunc(b.Outputs, func(o Output) bool { return o == Output{Item: o.Item} })
}
