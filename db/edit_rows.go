package db

import "evaldb/internal/fault"

// The rows of writing evaluation. schema.sql says what each column means.

const (
	// ReviewName is the namespace of imported decisions and ratings.
	ReviewName NameKind = "review"
	// TaskEditing marks a dataset whose runs rewrite its items, or such a run.
	TaskEditing = "editing"
)

// Decision is what a person chose for a proposal.
type Decision struct {
	Item          string
	Proposal      Digest
	Source, Edits *Text
	Outcome       string
	Seconds       Number

	position int64
}

func (d *Decision) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &d.Item},
		{"position", plain, &d.position},
		{"proposal", PrivateID, &d.Proposal},
		{"source_id", PublicHash, &d.Source},
		{"outcome", plain, &d.Outcome},
		{"seconds", plain, &d.Seconds},
		{"edits_id", PrivateText, &d.Edits},
	}
}

// Rating says whether a person found one kind of harm.
type Rating struct {
	Item    string
	Subject Digest
	Metric  string
	Source  *Text
	Harmed  bool

	position int64
}

func (r *Rating) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &r.Item},
		{"position", plain, &r.position},
		{"subject", PrivateID, &r.Subject},
		{"metric", plain, &r.Metric},
		{"source_id", PublicHash, &r.Source},
		{"harmed", plain, &r.Harmed},
	}
}

// Matched is the outcome of a proposal or finding.
type Matched struct {
	Item                   string
	Number                 int64
	Kind                   string
	Record                 Digest
	Start, End, Line       int64
	Outcome, Basis, Reason string
	Contradicted           bool
	DecidedAs              Digest
	Seconds                Number
	Detail                 *Text
}

func (m *Matched) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &m.Item},
		{"number", plain, &m.Number},
		{"kind", plain, &m.Kind},
		{"record", PrivateID, &m.Record},
		{"start_byte", plain, &m.Start},
		{"end_byte", plain, &m.End},
		{"line", ordinal, &m.Line},
		{"outcome", plain, &m.Outcome},
		{"basis", plain, &m.Basis},
		{"reason", plain, &m.Reason},
		{"contradicted", plain, &m.Contradicted},
		{"decided_as", PrivateID, &m.DecidedAs},
		{"seconds", plain, &m.Seconds},
		{"detail_id", PrivateText, &m.Detail},
	}
}

// Suggestion is a member of a matched proposal.
type Suggestion struct {
	Item             string
	Number, Position int64
	ID               Digest
	Start, End       int64
}

func (s *Suggestion) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &s.Item},
		{"number", plain, &s.Number},
		{"position", plain, &s.Position},
		{"suggestion", PrivateID, &s.ID},
		{"start_byte", plain, &s.Start},
		{"end_byte", plain, &s.End},
	}
}

// Harm is a rule or rating that counts against a matched proposal.
type Harm struct {
	Item             string
	Position, Number int64
	Metric, Rule     string
	Overruled        bool
	Evidence         *Text
}

func (h *Harm) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &h.Item},
		{"position", plain, &h.Position},
		{"number", ordinal, &h.Number},
		{"metric", plain, &h.Metric},
		{"rule", plain, &h.Rule},
		{"overruled", plain, &h.Overruled},
		{"evidence_id", PrivateText, &h.Evidence},
	}
}

// ReviewsOf lists the current reviews that are about any input of a run, by name.
// It refuses one whose ratings would be passed over, since they have stand-ins where the run has its edits.
func (d *DB) ReviewsOf(run Ref) ([]Version, error) {
	withheld, err := d.versions(`v.kind = ?1 AND v.is_current AND EXISTS (SELECT 1 FROM review_ratings
		WHERE step_id = v.step_id AND substr(subject, 1, length(?3)) = ?3 AND source_id IN (
			SELECT m.input_id FROM (SELECT item_id, output_id AS text_id FROM outputs WHERE step_id = ?2
			                        UNION ALL SELECT item_id, text_id FROM attachments WHERE step_id = ?2) made
			JOIN members m ON m.step_id = ?2 AND m.item_id = made.item_id JOIN texts t ON t.id = made.text_id AND t.size IS NOT NULL))`,
		string(ReviewName), run.ID, []byte(WithheldID))
	if err != nil {
		return nil, err
	} else if len(withheld) > 0 {
		return nil, fault.New("review %s is withheld, so its ratings cannot be matched", withheld[0].Label()).
			WithHint("Import it again, or merge a file that has its text")
	}
	const inputs = "source_id IN (SELECT input_id FROM members WHERE step_id = ?2)"
	return d.versions(`v.kind = ?1 AND v.is_current AND (EXISTS (SELECT 1 FROM review_decisions WHERE step_id = v.step_id AND `+inputs+`)
		OR EXISTS (SELECT 1 FROM review_ratings WHERE step_id = v.step_id AND `+inputs+`))`, string(ReviewName), run.ID)
}

// UsedByRepro reports whether a step was ever the result of a project's stage.
func (d *DB) UsedByRepro(step Ref) (used bool, err error) {
	err = d.ScanRow("SELECT EXISTS (SELECT 1 FROM invocations JOIN step_inputs USING (step_id) WHERE input_id = ?)", []any{step.ID}, &used)
	return used, err
}

// ReviewedItems returns the items that a review has a decision or rating for.
func (r *Record) ReviewedItems() map[string]bool {
	items := map[string]bool{}
	for _, d := range r.Decisions {
		items[d.Item] = true
	}
	for _, rating := range r.Ratings {
		items[rating.Item] = true
	}
	return items
}

// FindText returns the text with a hash, which is not held if the file lacks it.
func (tx *Tx) FindText(hash Digest) (*Text, Content, error) {
	text := tx.DeclareText(hash)
	content, err := tx.ReadText(text)
	return text, content, err
}
