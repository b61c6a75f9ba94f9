package db

import (
	"database/sql"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Ref identifies a recorded step. Its zero value is no step.
type Ref struct {
	ID         int64 // within one file
	Key        Digest
	TextDigest Digest
	Digest     Digest
}

// IsZero reports whether there is no step.
func (r Ref) IsZero() bool { return r.ID == 0 }

// Content identifies a step's items and texts without its numbers, which may
// hold a measured time. Later steps build their keys on it.
func (r Ref) Content() Digest {
	if r.IsZero() {
		return Digest{}
	}
	return HashOf(r.Key.String(), r.TextDigest.String())
}

func (r Ref) idOrNull() any {
	if r.IsZero() {
		return nil
	}
	return r.ID
}

// Input is a step that another one read.
type Input struct {
	Role string
	Ref  Ref
}

// Stamp says which code recorded a step. It is kept beside the key, never in it.
type Stamp struct {
	Version   string
	GitCommit string
	GitDirty  sql.Null[bool]
	CreatedAt string
}

// Step is what made a record.
type Step struct {
	// Ref is filled in by Tx.Record. A zero Key is derived by KeyOf.
	Ref
	Kind, Name string
	// Params is a JSON object; see JSON. Free-form settings of a user or another
	// tool go under "settings". Under "conditions" go those that compare points
	// out when two runs differ in them.
	Params jsontext.Value
	// Public lists the paths in Params whose strings are names or hashes, which a copy without text keeps.
	// Any other string is private. Array indexes are not part of a path, and * is any one key.
	Public []string
	Inputs []Input
	Source string
	// MadeOn is the address by which its dataset was asked for. Tx.Save logs it with the name, and loading leaves it empty.
	MadeOn string
	// Mapping says, as JSON, how an import read its file. It too is logged with the name.
	Mapping string
	// Stamp's empty parts are filled in by Tx.Record.
	Stamp Stamp

	withheld, scrubbed bool
	checksum           int64  // as loaded
	rowsDigest         Digest // as recorded, if a key is private
}

// IsWithheld reports whether a loaded step is a shared copy's, which lacks some of its text.
func (s *Step) IsWithheld() bool { return s.withheld }

// KeyOf hashes what can change a step's result.
func KeyOf(kind string, params jsontext.Value, inputs []Input) Digest {
	var parts []string
	for _, input := range inputs {
		parts = append(parts, input.Role+" "+input.Ref.Content().String())
	}
	slices.Sort(parts)
	return HashOf(append(parts, kind, string(params))...)
}

// Record is a step with all that it made. Any step that its rows or series
// refer to must be among its Inputs, or their ancestors.
type Record struct {
	Step
	Dataset      *Dataset
	Run          *Run
	Members      []Member
	Outputs      []Output
	Attachments  []Attachment
	Flags        []Flag
	Assignments  []Assignment
	EarlyResults []EarlyResult
	Invocation   *Invocation
	Decisions    []Decision
	Ratings      []Rating
	Matched      []Matched
	Suggestions  []Suggestion
	Harms        []Harm
	Remarks      []Remark
	Labels       []Label
	Sampled      []Sampled
	Parts        []Part
	Series       []*Series
}

// recordTables lists where a record's rows are stored, parents first. The order is part of digests.
var recordTables = []table{
	single("datasets", func(r *Record) **Dataset { return &r.Dataset }),
	single("runs", func(r *Record) **Run { return &r.Run }),
	many("members", func(r *Record) *[]Member { return &r.Members }),
	many("outputs", func(r *Record) *[]Output { return &r.Outputs }),
	many("attachments", func(r *Record) *[]Attachment { return &r.Attachments }),
	many("flags", func(r *Record) *[]Flag { return &r.Flags }),
	many("assignments", func(r *Record) *[]Assignment { return &r.Assignments }),
	many("early_results", func(r *Record) *[]EarlyResult { return &r.EarlyResults }),
	single("invocations", func(r *Record) **Invocation { return &r.Invocation }),
	many("review_decisions", func(r *Record) *[]Decision { return &r.Decisions }),
	many("review_ratings", func(r *Record) *[]Rating { return &r.Ratings }),
	many("matched_records", func(r *Record) *[]Matched { return &r.Matched }),
	many("matched_members", func(r *Record) *[]Suggestion { return &r.Suggestions }),
	many("matched_harms", func(r *Record) *[]Harm { return &r.Harms }),
	many("remarks", func(r *Record) *[]Remark { return &r.Remarks }),
	many("labels", func(r *Record) *[]Label { return &r.Labels }),
	many("sampled", func(r *Record) *[]Sampled { return &r.Sampled }),
	many("parts", func(r *Record) *[]Part { return &r.Parts }),
}
