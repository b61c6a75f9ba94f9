package db

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/internal/content"
)

// What an item is made of, and how a metric was scored, are stored beside a record, outside its digest,
// so that comparing reads no text and a copy without text is checked as strictly.
// Whoever adds the items hashes them with a content.Reader, and hands over the hashes and the reader.

// SetFields hands over the hashes of an item's input and metadata.
func (m *Member) SetFields(fields content.Fields) {
	m.fields, m.guessableFields, m.incomplete = fields.Shared, fields.Guessable, fields.Shared != "" && !fields.Known
}

// NewReader returns a reader for the record's items.
func (r *Record) NewReader() *content.Reader { return content.NewReader(r.Params, r.Dataset != nil) }

// takeContents keeps what a reader gathered from all of the items.
func (r *Record) takeContents(reader *content.Reader) {
	*r.othersDigest() = reader.OthersDigest()
	scoringOf := reader.Scoring(r.Params)
	for _, s := range r.Series {
		s.setScoring(scoringOf(s.Metric.Name))
	}
}

// HashStoredItems hashes a record's items from the texts in the file, for a caller that never had those texts in hand.
func (tx *Tx) HashStoredItems(r *Record) error {
	if tx.rehearsal != nil { // nothing that it finds is in a digest
		return nil
	}
	reader := r.NewReader()
	err := tx.readFields(r.Members, reader)
	r.takeContents(reader)
	return err
}

// describeContents works out what follows from the hashes of a record's items.
func (tx *Tx) describeContents(r *Record) error {
	if r.Kind == "score" {
		r.describeJudge()
	}
	if r.Run == nil && r.Dataset == nil {
		return nil
	}
	if !slices.ContainsFunc(r.Members, func(m Member) bool { return m.Metadata != nil }) {
		*r.othersDigest() = new(content.SetDigest).Sum()
	}
	if r.Run == nil {
		return nil
	}
	var inDataset map[string]*Member
	if !r.Run.Dataset.IsZero() {
		dataset, err := tx.LoadRows(r.Run.Dataset.ID)
		if err != nil {
			return err
		}
		inDataset = dataset.MembersByItem()
	}
	r.describeItems(inDataset)
	return nil
}

// readFields hashes the fields of the items that may have some.
func (d *DB) readFields(members []Member, reader *content.Reader) error {
	var described []*Member
	for i := range members {
		m := &members[i]
		if m.SetFields(content.Fields{}); m.Metadata != nil || m.Input != nil && reader.FindsFieldsIn(m.Input.hasCRLF) {
			described = append(described, m)
		}
	}
	textsOf := func(i int) []*Text { return []*Text{described[i].Input, described[i].Metadata} }
	// In the order in which texts are stored, each pack is read once.
	slices.SortFunc(described, func(a, b *Member) int {
		return cmp.Compare(cmp.Or(a.Input, a.Metadata).ID, cmp.Or(b.Input, b.Metadata).ID)
	})
	for from, to := range TextBatches(len(described), textsOf) {
		batch, err := d.ReadTextBatch(from, to, textsOf)
		if err != nil {
			return err
		}
		for i, m := range described[from:to] {
			input, metadata := batch[i][0], batch[i][1]
			if reader.NoteOthers(m.Item, input.Text, metadata.Text); input.Held() || m.Input == nil {
				m.SetFields(reader.Read(input.Text, m.Input != nil, metadata.Text))
			}
		}
	}
	return nil
}

// describeItems gives a run's items the fields that only their dataset has, and sums them up.
func (r *Record) describeItems(inDataset map[string]*Member) {
	r.Run.knownItems = 0
	for i := range r.Members {
		m := &r.Members[i]
		if source := inDataset[m.Item]; source != nil && m.fields == "" && (source.Input == nil) == (m.Input == nil) {
			m.fields, m.guessableFields = source.fields, cmp.Or(m.guessableFields, source.guessableFields)
		}
		if (m.Input != nil || m.fields != "") && !m.incomplete {
			r.Run.knownItems++
		}
	}
	r.Run.fieldsDigest = r.digestOfFields()
	if !r.Run.Clustered && r.Run.Role != RoleProfile {
		r.groupCopies(inDataset)
	}
}

func (r *Record) digestOfFields() Digest {
	var fields []string
	for _, m := range r.Members {
		if m.fields+m.guessableFields != "" {
			fields = append(fields, format2Key(m.Item)+"\x00"+m.fields+m.guessableFields)
		}
	}
	if slices.Sort(fields); len(fields) == 0 {
		return Digest{}
	}
	return HashOf(fields...)
}

// groupCopies numbers the groups of items that are equal in all but their keys. It does so only
// if counting them as independent would understate a variance by a tenth or more.
func (r *Record) groupCopies(inDataset map[string]*Member) {
	type whole struct {
		input, metadata int64
		kind, fields    string
	}
	idOf := func(text *Text) int64 { return cmp.Or(text, &Text{}).ID }
	wholeOf := func(m *Member) (whole, bool) {
		metadata := m.Metadata
		if source := inDataset[m.Item]; source != nil && source.Metadata != nil {
			metadata = source.Metadata
		}
		return whole{idOf(m.Input), idOf(metadata), m.Type, m.fields}, (m.Input != nil || m.fields != "") && !m.incomplete
	}
	// Most runs have no repeated input, which is cheaper to rule out.
	inputs := make([]int64, 0, len(r.Members))
	for _, m := range r.Members {
		if m.Input != nil || m.fields != "" {
			inputs = append(inputs, idOf(m.Input))
		}
	}
	if slices.Sort(inputs); len(inputs) == len(slices.Compact(inputs)) {
		return
	}
	groups, pairs := map[whole][]*Member{}, 0
	for i := range r.Members {
		if key, known := wholeOf(&r.Members[i]); known {
			pairs += 2 * len(groups[key])
			groups[key] = append(groups[key], &r.Members[i])
		}
	}
	if 10*pairs < len(r.Members) {
		return
	}
	r.Run.copiedItems = 0
	for i := range r.Members {
		if key, known := wholeOf(&r.Members[i]); known && len(groups[key]) > 1 && groups[key][0] == &r.Members[i] {
			r.Run.copiedItems += int64(len(groups[key]))
			for _, m := range groups[key] {
				m.copyGroup = int64(i + 1)
			}
		}
	}
}

// describeEarlierRecords is a step of the upgrade to format 2. It works out for each record what Tx.Record now does.
func (tx *Tx) describeEarlierRecords() error {
	steps, err := Column[int64](tx.DB, "SELECT id FROM steps ORDER BY id")
	for _, step := range steps {
		r, err := tx.Load(step)
		if err != nil {
			continue // verify reports it
		}
		checksumError := r.ChecksumError()
		slices.SortFunc(r.Members, func(a, b Member) int { return strings.Compare(a.Item, b.Item) })
		if (r.Run != nil || r.Dataset != nil) && tx.HashStoredItems(r) == nil && tx.describeContents(r) == nil {
			*r.othersDigest() = Digest{} // the upgrade to format 3 stores it
			changed := slices.ContainsFunc(r.Members, func(m Member) bool { return m.fields+m.guessableFields != "" || m.copyGroup != 0 })
			tx.Rewrite(r, map[string]bool{"members": changed}, checksumError)
			if run := r.Run; run != nil {
				tx.Exec("UPDATE runs SET fields_digest = ?, known_items = nullif(?, 0), copied_items = nullif(?, 0) WHERE step_id = ?",
					run.fieldsDigest.orNull(), run.knownItems, run.copiedItems, step)
			}
		}
		for _, s := range r.Series {
			s.describeValues(tx.unitsOfRun(r, s.Run))
			tx.Exec("UPDATE series SET ("+describingColumns+") = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?", append(s.describingValues(), s.ID)...)
		}
	}
	return cmp.Or(err, tx.Err())
}
