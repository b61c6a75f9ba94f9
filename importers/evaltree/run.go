package evaltree

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
	"evaldb/internal/conversation"
	"evaldb/internal/fault"
)

type prediction struct {
	Episode  string         `json:"episode_id"`
	Dataset  string         `json:"dataset_id,omitempty"`
	Repeat   int64          `json:"repeat,omitzero"`
	Output   jsontext.Value `json:"output,omitzero"`
	Error    jsontext.Value `json:"error,omitzero"`
	Metadata struct {
		InputHash  string   `json:"input_hash,omitempty"`
		OutputHash string   `json:"output_hash,omitempty"`
		Seconds    *float64 `json:"processing_time_seconds,omitzero"`
		Cost       *float64 `json:"cost_usd,omitzero"`
		// These are written by `export run`.
		Cluster      string                    `json:"evaldb_cluster,omitempty"`
		Scores       map[string]float64        `json:"evaldb_scores,omitempty"`
		Conversation conversation.Conversation `json:"evaldb_conversation,omitempty"`
	} `json:"metadata"`
}

// importRun records predictions with the files beside them in folder, which is
// empty for predictions that stand alone.
func (im *importer) importRun(predictions, folder string) error {
	about, part := description{}, ""
	header := intake.Header{Name: im.prefix + intake.Stem(predictions)}
	if folder != "" {
		var err error
		if about, err = describe(folder); err != nil {
			return err
		}
		part = partAbove(folder)
		header = about.header
		header.Name = im.nameRun(folder)
	}
	if part != "" && intake.BaseName(part) == "references" {
		header.Role = db.RoleReference
	}
	header.Source, header.Format = predictions, formatName
	run, err := im.NewRun(header)
	if err != nil {
		return err
	}
	run.Run.Preprocessing, run.Run.PreprocessingDigest = about.preprocessing, about.preprocessingDigest
	err = intake.ReadJSON(predictions, func(r *intake.JSONReader) error {
		return r.Lines(func() error {
			var p prediction
			if err := r.Decode(&p); err != nil {
				return err
			}
			if about.dataset = cmp.Or(about.dataset, p.Dataset); p.Dataset != "" && p.Dataset != about.dataset {
				return r.At(fault.New("dataset_id is %q, but the run's is %q", p.Dataset, about.dataset).
					WithHint("Keep each dataset's predictions in a run of their own"))
			}
			return r.At(im.addPrediction(run, p, r.Line, about.directions))
		})
	})
	if err != nil {
		return err
	}
	if len(run.Members) == 0 {
		im.Skip(predictions, "it is empty")
		return nil
	}
	if folder != "" {
		if err := im.addFigures(run, filepath.Join(folder, "metrics.json"), about.directions); err != nil {
			return err
		}
	}
	if im.On == "" && about.dataset != "" {
		if err := im.link(run, about.dataset, part); err != nil {
			return err
		}
	}
	return run.Save()
}

// nameRun names a run after its folder, and the folder above if that is taken.
func (im *importer) nameRun(folder string) string {
	name := intake.BaseName(folder)
	if im.runNames[name] {
		name = intake.BaseName(filepath.Join(folder, "..")) + "-" + name
		im.Note("%s: named %s, since another folder has its name", folder, name)
	}
	im.runNames[name] = true
	return name
}

func (im *importer) addPrediction(run *intake.Recorder, p prediction, line int64, directions map[string]db.Direction) error {
	if p.Episode == "" {
		return fault.New("no episode_id").WithHint("Give every prediction one")
	}
	inputHash, inputErr := parseHash("input_hash", p.Metadata.InputHash)
	outputHash, outputErr := parseHash("output_hash", p.Metadata.OutputHash)
	if err := cmp.Or(inputErr, outputErr, checkConversation(p.Metadata.Conversation)); err != nil {
		return err
	}
	item := intake.Item{Key: p.Episode, Repeat: p.Repeat, Line: line, Cluster: p.Metadata.Cluster, Conversation: p.Metadata.Conversation}
	if !inputHash.IsZero() {
		item.Input = intake.Stored(im.Tx.DeclareText(inputHash))
	}
	score := func(name string, direction db.Direction, value *float64) {
		if value != nil {
			run.Declare(name, direction)
			item.Score(name, db.Known(*value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Metadata.Scores)) {
		score(name, directions[name], new(p.Metadata.Scores[name]))
	}
	output, failure := p.answer()
	if failure != nil {
		item.Error = intake.TextOf(evallog.Text(failure))
		return run.Add(item)
	}
	if output != nil {
		text := evallog.Text(output)
		item.Output, item.Structured = intake.TextOf(text), output.Kind() != '"'
		// The declared hash of a structured output is of a spelling that the file does not keep.
		if actual := db.Digest(sha256.Sum256([]byte(text))); !item.Structured && !outputHash.IsZero() && actual != outputHash {
			return fault.New("the summary of %q does not match its output_hash (it hashes to %s, not %s)", p.Episode, actual.Short(), outputHash.Short()).
				WithHint("Restore the summary, or correct the hash")
		}
	}
	score("latency_seconds", db.Lower, p.Metadata.Seconds)
	score("cost_usd", db.Lower, p.Metadata.Cost)
	return run.Add(item)
}

// checkConversation allows only evaldb's own words as roles and kinds, since a copy without text keeps those.
func checkConversation(c conversation.Conversation) error {
	roles := []conversation.Role{conversation.System, conversation.User, conversation.Assistant, conversation.Tool}
	kinds := []conversation.Kind{conversation.Text, conversation.Reasoning, conversation.Call, conversation.Result, conversation.Media, conversation.Note, conversation.Unread, conversation.End}
	for i, part := range c {
		if !slices.Contains(roles, part.Role) || !slices.Contains(kinds, part.Kind) || part.Call < 0 || part.Call > i || part.Outcome > conversation.Failed {
			return fault.New("part %d of evaldb_conversation has an unknown role, kind, call or outcome", i+1).WithHint("Use the file as evaldb export run wrote it")
		}
	}
	return nil
}

// answer returns a prediction's summary or other output, and its error. Either may be nil.
func (p prediction) answer() (output, failure jsontext.Value) {
	var fields object
	if !evallog.Parse(p.Output, &fields) {
		fields = object{"summary_final": p.Output}
	}
	for _, candidate := range []jsontext.Value{p.Error, fields["error"]} {
		if !slices.Contains([]string{"", "null", `""`, "false"}, string(candidate)) {
			return nil, candidate
		}
	}
	isSummary := len(fields) == 0
	for _, name := range []string{"summary_final", "summary_long"} {
		summary, present := fields[name]
		if len(summary) > 0 && summary.Kind() != 'n' {
			return summary, nil
		}
		isSummary = isSummary || present
	}
	if isSummary {
		return nil, nil
	}
	return p.Output, nil
}

// link ties a run to the dataset that it names. Its input hashes stay those it
// declares, since it may have seen the transcripts cleaned.
func (im *importer) link(run *intake.Recorder, name, part string) error {
	dataset, err := im.findDataset(name, part)
	if err != nil {
		return err
	}
	if dataset == nil {
		im.Note("%s: its dataset %q is not in the tree or the database", run.Name, name)
		return nil
	}
	if extra := itemsOnlyIn(run.Record, dataset); len(extra) > 0 {
		im.Note("%s: not linked to dataset %q, which lacks its episodes %s", run.Name, name, intake.Some(extra))
		return nil
	}
	if lacking := itemsOnlyIn(dataset, run.Record); len(lacking) > 0 {
		im.Note("%s: has no prediction for %d of the %d episodes of %s: %s", run.Name, len(lacking), len(dataset.Members), name, intake.Some(lacking))
	}
	run.LinkDataset(dataset.Ref)
	run.MadeOn = dataset.Name
	return nil
}

func itemsOnlyIn(these, those *db.Record) (items []string) {
	known := those.MembersByItem()
	for _, m := range these.Members {
		if known[m.Item] == nil {
			items = append(items, m.Item)
		}
	}
	return items
}

// findDataset looks in the tree that holds part, then in the database. It returns nil if neither has it.
// The record has the name that it was found under.
func (im *importer) findDataset(name, part string) (*db.Record, error) {
	if path := filepath.Join(part, "..", "datasets", name+".json"); part != "" && filepath.Base(name) == name && isDataset(headOf(path)) {
		// --name is for the run that was asked for.
		defer func(name string) { im.Name = name }(im.Name)
		im.Name = ""
		return im.importDataset(path)
	}
	version, err := im.Tx.Current(db.DatasetName, name)
	if err != nil || version.IsZero() {
		return nil, err
	}
	return im.LoadDataset(version)
}
