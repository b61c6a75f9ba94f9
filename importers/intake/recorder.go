package intake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/secrets"
	"evaldb/internal/suggest"
)

// Recorder records the items that an importer yields, as one dataset or run.
type Recorder struct {
	*db.Builder
	// Header may be completed until Save, but for its Format, Role and RunColumns.
	Header Header
	// Directions holds those that the source declares, by metric.
	Directions map[string]db.Direction
	// IfRepeated replaces the advice for an item that comes twice, which is otherwise a table's.
	IfRepeated string
	// On is the dataset that --on names, or nil.
	On *db.Record

	job          *Job
	on           map[string]*db.Member // On's items
	reference    *reference
	series       map[seriesKey]*db.Series
	headlines    map[string]Headline
	remarks      []string
	talk         talk
	explanations []db.Remark
}

func (j *Job) newRecorder(h Header, b *db.Builder) (*Recorder, error) {
	err := j.describe(&b.Step, h)
	b.Reader = b.NewReader()
	return &Recorder{Builder: b, Header: h, Directions: map[string]db.Direction{}, job: j, reference: &reference{header: h},
		series: map[seriesKey]*db.Series{}, headlines: map[string]Headline{}}, err
}

// NewDataset starts a dataset.
func (j *Job) NewDataset(h Header) (*Recorder, error) {
	return j.newRecorder(h, j.Tx.NewDataset(db.Step{}, db.Dataset{}))
}

// NewRun starts a run. --as sets its role, unless it is a profile, and --on its dataset.
func (j *Job) NewRun(h Header) (*Recorder, error) {
	if j.As == AsDataset {
		return nil, fault.At(h.Source, "holds results, not a dataset").
			WithHint("Leave out --as, or use --as run or --as reference")
	}
	if j.As == AsSummary {
		h.Role = db.RoleRun
	} else if h.Role != db.RoleProfile {
		h.Role = cmp.Or(db.Role(j.As), h.Role, db.RoleRun)
	}
	r, err := j.newRecorder(h, j.Tx.NewRun(db.Step{}, db.Run{Role: h.Role}))
	if err != nil || j.On == "" {
		return r, err
	}
	if r.On, err = j.OnDataset(); err != nil {
		return nil, err
	}
	r.LinkDataset(r.On.Ref)
	r.MadeOn, r.Run.Task, r.on = r.On.Name, r.On.Dataset.Task, r.On.MembersByItem()
	return r, nil
}

// OnDataset loads the dataset or materialization that --on names.
func (j *Job) OnDataset() (*db.Record, error) {
	version, err := j.Tx.Resolve(db.DatasetName, j.On)
	if err != nil {
		return nil, err
	}
	return j.LoadDataset(version)
}

// LoadDataset returns a dataset's rows, named by the address that it was found under.
func (j *Job) LoadDataset(version db.Version) (*db.Record, error) {
	rows, err := j.Tx.LoadRows(version.ID)
	if err != nil {
		return nil, err
	}
	named := *rows // a rehearsal's records are shared
	named.Name = version.Address()
	return &named, nil
}

// Add records an item, or a further repeat of one. The caller adds the place to an error.
func (r *Recorder) Add(item Item) error {
	if err := r.AddStored(r.Store(&item)); err != nil {
		return err
	}
	for _, a := range item.Attachments {
		r.Attachments = append(r.Attachments, db.Attachment{Item: item.Key, Role: a.Role, Text: r.job.Tx.StoreText(a.Text), Source: a.Source, Revision: a.Revision})
	}
	r.addConversation(&item)
	r.AddExplanations(item.Key, item.Repeat, r.StoreExplanations(item.Explanations))
	return r.AddScores(item)
}

// Store is the first part of Add: it stores an item's texts without their secrets, and hashes its fields.
// An importer that learns an item's key later need hold only the result.
func (r *Recorder) Store(item *Item) db.Result {
	tx := r.job.Tx
	if item.Parts.Question != nil {
		item.Input = TextOf(r.Reader.Input(item.Parts))
	}
	result := db.Result{Repeat: item.Repeat, Member: db.Member{Item: item.Key, Input: item.Input.storeIn(tx),
		Type: item.Type, Cluster: item.Cluster, Source: item.Source, Line: item.Line, Revision: item.Revision}}
	metadata := r.metadataOf(item.Fields)
	if metadata != "" {
		result.Metadata = tx.StoreText(metadata)
	}
	if result.Output = item.Output.storeIn(tx); !item.Error.IsZero() {
		result.Error = tx.StoreError(cmp.Or(item.Error.content, "failed"))
	}
	if item.Structured {
		r.Run.Structured = true
	}
	if !r.Unhashed && r.Member(item.Key) == nil {
		result.SetFields(r.hash(item, metadata))
	}
	return result
}

// metadataOf searches all of a harness's fields for secrets, since a solver may write anything there.
// Elsewhere it searches those whose names suggest that they quote a call.
func (r *Recorder) metadataOf(fields map[string]jsontext.Value) string {
	switch {
	case len(fields) == 0:
		return ""
	case r.Reader.HasParts():
		return string(WithoutSecrets(db.JSON(fields)))
	}
	for name, value := range fields {
		fields[name] = secrets.FromField(name, value)
	}
	return string(db.JSON(fields))
}

// WithoutSecrets removes credentials from a value, and all of a value that cannot be searched.
func WithoutSecrets(value jsontext.Value) jsontext.Value {
	cleaned, err := secrets.FromJSON(value)
	if err != nil {
		return jsontext.Value("{}")
	}
	return cleaned
}

func (r *Recorder) hash(item *Item, metadata string) content.Fields {
	input := item.Input
	switch {
	case item.Parts.Question != nil:
		return r.Reader.ReadParts(item.Parts, metadata)
	case metadata == "" && !r.Reader.FindsFieldsIn(strings.Contains(input.content, "\r\n")):
		return content.Fields{}
	case !input.given && (input.stored != nil || r.on != nil): // only the database may have its text
		r.Unhashed = true
		return content.Fields{}
	}
	r.Reader.NoteOthers(item.Key, input.content, metadata)
	return r.Reader.Read(input.content, input.given, metadata)
}

// AddStored is the second part of Add. Under --on the item must be the dataset's,
// and takes its input hash, type and cluster from there.
func (r *Recorder) AddStored(result db.Result) error {
	if r.Dataset != nil {
		return cmp.Or(r.AddItem(result.Member), r.job.Tick())
	}
	if r.on != nil {
		// A shared copy of the dataset has stand-ins for keys that are sentences.
		item := r.on[result.Item]
		if item == nil {
			item = r.on[db.PublicKey(result.Item)]
		}
		if item == nil {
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
	err := r.AddResult(result)
	if repeated, is := errors.AsType[*db.RepeatedError](err); is {
		repeated.WayOut = cmp.Or(r.IfRepeated, repeated.WayOut)
	}
	return cmp.Or(err, r.job.Tick())
}

// Remark tells the user something about the record, once it has its name.
func (r *Recorder) Remark(format string, args ...any) {
	r.remarks = append(r.remarks, fmt.Sprintf(format, args...))
}

// Save records the dataset or run and any reference, and adds them to the report.
func (r *Recorder) Save() error {
	if err := r.save(""); err != nil {
		return err
	}
	return r.reference.save(r.Record)
}

func (r *Recorder) save(runCell string) error {
	if err := r.job.describe(&r.Step, r.Header); err != nil {
		return err
	}
	r.settleCounts()
	r.settleSeries()
	entry, kind := Entry{Kind: string(AsDataset), Task: r.Header.Task, RunCell: runCell, Items: len(r.Members)}, db.DatasetName
	if r.Run != nil {
		r.Run.Task = cmp.Or(r.Header.Task, r.Run.Task)
		entry.Kind, entry.Task, kind = string(r.Run.Role), r.Run.Task, db.RunName
		entry.HasRecords = slices.ContainsFunc(r.Attachments, func(a db.Attachment) bool { return a.Role == db.AttachedRecords })
	} else {
		r.Dataset.Task = r.Header.Task
	}
	var err error
	if entry.Saved, err = r.Builder.Save(); err != nil {
		return fmt.Errorf("%s: %w", r.Source, err)
	}
	if err := r.saveExplanations(); err != nil {
		return err
	}
	for _, s := range r.Series {
		if !slices.Contains(entry.Metrics, s.Metric.Name) {
			entry.Metrics = append(entry.Metrics, s.Metric.Name)
		}
		if s.PerItem {
			entry.Missing += len(r.Members) - s.Count()
		}
	}
	if isNew, err := r.job.report(kind, r.Record, entry); !isNew {
		return err // a file that is named twice is remarked on once
	}
	r.checkHeadlines()
	for _, remark := range r.remarks {
		r.job.Note("%s: %s", r.Name, remark)
	}
	return nil
}
