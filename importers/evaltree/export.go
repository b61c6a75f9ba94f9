package evaltree

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
)

// Export is a run on its way into the three files of its folder in a tree.
type Export struct {
	d       *db.DB
	run     *db.Record
	series  []db.SeriesEntry
	dataset string
	commit  db.Commit // of the version's first recording
}

// NewExport loads a run.
func NewExport(d *db.DB, run db.Version) (e *Export, err error) {
	e = &Export{d: d}
	if e.run, err = d.Load(run.ID); err != nil {
		return nil, err
	}
	for id := e.run.Run.Dataset.ID; id != 0; {
		header, err := d.LoadHeader(id)
		if err != nil {
			return nil, err
		}
		e.dataset, id = header.Name, header.Dataset.Source.ID
	}
	// Equal records have several names, of which a header holds the first.
	e.run.Name = run.Name
	dataset, datasetErr := d.DatasetBehind(run)
	commit, commitErr := d.FirstCommit(run)
	if err := cmp.Or(datasetErr, commitErr); err != nil {
		return nil, err
	}
	e.dataset, e.commit = cmp.Or(dataset, e.dataset), commit
	e.series, err = d.SeriesOf(run.Ref)
	return e, err
}

// Files returns a writer for each file, by name.
func (e *Export) Files() map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{predictionsFile: e.writePredictions, "fingerprint.json": e.writeFingerprint, "metrics.json": e.writeMetrics}
}

func (e *Export) writePredictions(to io.Writer) error {
	type answer struct {
		item   string
		repeat int64
	}
	scores := map[answer]map[string]float64{}
	for _, s := range e.run.Series {
		for _, m := range s.ByRepeat() {
			if at := (answer{m.Item, m.Repeat}); scores[at] == nil {
				scores[at] = map[string]float64{}
			}
			scores[answer{m.Item, m.Repeat}][s.Metric.Name] = m.Value
		}
	}
	conversations := map[answer][]db.Part{}
	for _, parts := range e.run.Conversations() {
		conversations[answer{parts[0].Item, parts[0].Repeat}] = parts
	}
	members, outputs := e.run.MembersByItem(), e.run.OutputsOfEveryItem()
	slices.SortFunc(outputs, func(a, b db.Output) int {
		return cmp.Or(cmp.Compare(members[a.Item].Line, members[b.Item].Line), cmp.Compare(a.Item, b.Item), cmp.Compare(a.Repeat, b.Repeat))
	})
	lines := jsontext.NewEncoder(to, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	for _, o := range outputs {
		p := prediction{Episode: o.Item, Dataset: e.dataset, Repeat: o.Repeat}
		text, err := e.d.ReadText(cmp.Or(o.Error, o.Text))
		switch {
		case err != nil:
			return err
		case text.State != "" && !text.Held():
			return text.Absent(fmt.Sprintf("cannot export item %q: its output", o.Item))
		case o.Error != nil:
			p.Error = db.JSON(text.Text)
		case e.run.Run.Structured && jsontext.Value(text.Text).Kind() == '{':
			p.Output = jsontext.Value(text.Text)
		case o.Text != nil:
			p.Output, p.Metadata.OutputHash = db.JSON(map[string]string{"summary_final": text.Text}), "sha256:"+o.Text.Hash.String()
		}
		if parts := conversations[answer{o.Item, o.Repeat}]; parts != nil {
			read, lacking, err := e.d.ReadConversations([][]db.Part{parts})
			if err != nil {
				return err
			} else if read[0] == nil {
				return lacking[0].Absent(fmt.Sprintf("cannot export item %q: its conversation", o.Item))
			}
			p.Metadata.Conversation = read[0]
		}
		if input := members[o.Item].Input; input != nil {
			p.Metadata.InputHash = "sha256:" + input.Hash.String()
		}
		p.Metadata.Cluster, p.Metadata.Scores = members[o.Item].Cluster, scores[answer{o.Item, o.Repeat}]
		for name, field := range map[string]**float64{"latency_seconds": &p.Metadata.Seconds, "cost_usd": &p.Metadata.Cost} {
			if value, has := p.Metadata.Scores[name]; has {
				*field = &value
				delete(p.Metadata.Scores, name)
			}
		}
		if err := json.MarshalEncode(lines, p); err != nil {
			return err
		}
	}
	return nil
}

func (e *Export) writeFingerprint(to io.Writer) error {
	var params struct {
		Settings   object `json:"settings"`
		Conditions object `json:"conditions"`
		Commit     string `json:"declared_commit"`
		Rest       object `json:",embed"`
	}
	json.Unmarshal(e.run.Params, &params) // evaldb wrote them
	run := e.run.Run
	f := fingerprint{Task: run.Task, Rest: params.Settings}
	// The commit at which a file was imported did not make it.
	if e.run.Kind != "import" {
		f.Rest, params.Commit = object{"pipeline": e.run.Params}, e.commit.Hash
	}
	if f.Context.Dataset, f.Context.Git.Commit = e.dataset, params.Commit; params.Commit != "" && e.commit.Dirty.Valid {
		f.Context.Git.Dirty = &e.commit.Dirty.V
	}
	evallog.Parse(f.Rest["preprocessing"], &f.Preprocessing)
	evallog.Parse(f.Rest["prompts"], &f.Prompts)
	for _, taken := range []string{"preprocessing", "prompts", "task", "run_context"} {
		delete(f.Rest, taken)
	}
	f.Context.Exported = &exported{Role: run.Role, Conditions: params.Conditions, Directions: map[string]db.Direction{}}
	if !run.PreprocessingDigest.IsZero() {
		f.Context.Exported.Preprocessing = run.PreprocessingDigest.String()
	}
	for _, s := range e.run.Series {
		f.Context.Exported.Directions[s.Metric.Name] = s.Metric.Direction
	}
	return writeIndented(to, f)
}

// writeMetrics gives the figures that came with the run or, if none did, those that evaldb computed afterwards.
func (e *Export) writeMetrics(to io.Writer) error {
	recorded := slices.ContainsFunc(e.series, func(s db.SeriesEntry) bool { return s.Origin == db.Recorded })
	intrinsic, against := map[string]map[string]float64{}, map[string]map[string]float64{}
	counted := map[string]int64{}
	for _, s := range e.series {
		if !s.Current || !s.Value.Valid || recorded != (s.Origin == db.Recorded) || !recorded && s.Step == e.run.ID {
			continue
		}
		into, group, name := against, s.Reference, s.Metric
		if group == "" {
			if !recorded && (strings.HasSuffix(name, "_leak") || name == "truncation") {
				name += "_rate"
			}
			into, group = intrinsic, groupOf(name)
		}
		if into[group] == nil {
			into[group] = map[string]float64{}
		}
		into[group][name], counted[s.Reference+"/"+name] = s.Value.V, s.N
	}
	return writeIndented(to, struct {
		Dataset   string                        `json:"dataset_id,omitempty"`
		Run       string                        `json:"run_id"`
		Task      string                        `json:"task,omitempty"`
		Episodes  int64                         `json:"episode_count"`
		Intrinsic map[string]map[string]float64 `json:"intrinsic"`
		Against   map[string]map[string]float64 `json:"vs_reference"`
		Counted   map[string]int64              `json:"episodes_scored"`
	}{e.dataset, e.run.Name, e.run.Run.Task, e.run.Run.Items, intrinsic, against, counted})
}

// groupOf returns the part of metrics.json where the tree's own tool puts a figure.
func groupOf(name string) string {
	switch {
	case name == "speaker_name_leak_rate":
		return "warnings"
	case strings.HasSuffix(name, "_rate"):
		return "gates"
	case strings.Contains(name, "latency"):
		return "performance"
	case strings.Contains(name, "cost"):
		return "cost"
	case strings.HasSuffix(name, "tokens"):
		return "length"
	}
	return "other"
}

func writeIndented[T any](to io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(to, jsontext.WithIndent("  "), json.Deterministic(true)), value)
}
