package db

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"evaldb/internal/secrets"
)

// timeLayout is RFC 3339 at a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000000Z"

// Now is the time as the file stores it.
func Now() string { return time.Now().UTC().Format(timeLayout) }

// Record stores a step with all that it made, and fills in r.Ref. If the file
// already holds the same content, nothing is added and added is false; the
// record's series become the current ones either way, and a shared copy gets its text back.
func (tx *Tx) Record(r *Record) (added bool, err error) {
	if err := tx.complete(r); err != nil {
		return false, err
	}
	id := r.identify()
	r.TextDigest = id.textDigest
	r.Digest = r.digestOf(id.plain)
	if id.hasPrivateKeys {
		r.rowsDigest = id.plain
	}
	var withheld bool
	known := tx.Find("SELECT id, withheld FROM steps WHERE digest = ?", []any{r.Digest[:]}, &r.ID, &withheld)
	if tx.rehearsal != nil {
		return tx.rehearsal.keep(r), tx.Err()
	}
	if known {
		if tx.written.Steps = append(tx.written.Steps, r.ID); withheld {
			tx.written.Fuller = append(tx.written.Fuller, r)
		}
		return false, tx.Reselect(r.Ref)
	}
	tx.stamp(&r.Stamp)
	selectedAt := tx.nextSelection()
	for _, s := range r.Series {
		s.selectedAt = selectedAt
	}
	return true, tx.insertRecord(r, id)
}

// complete fills in what follows from a record's rows.
func (tx *Tx) complete(r *Record) error {
	if len(r.Params) == 0 {
		r.Params = []byte("{}")
	}
	if r.Key.IsZero() {
		r.Key = KeyOf(r.Kind, r.Params, r.Inputs)
	}
	var err error
	if r.Params, err = secrets.FromParams(r.Params); err != nil {
		return err
	}
	slices.SortFunc(r.Members, func(a, b Member) int { return strings.Compare(a.Item, b.Item) })
	if r.Dataset != nil {
		r.Dataset.Items = int64(len(r.Members))
	}
	if r.Run != nil {
		r.countRun()
	}
	if tx.rehearsal == nil { // nothing that it finds is in a digest
		if err := tx.describeContents(r); err != nil {
			return err
		}
	}
	byRun := map[int64]units{}
	var group errgroup.Group
	for _, s := range r.Series {
		ofRun, known := byRun[s.Run.ID]
		if !known {
			ofRun = tx.unitsOfRun(r, s.Run)
			byRun[s.Run.ID] = ofRun
		}
		if s.packed != nil {
			group.Wait()
		}
		group.Go(func() error {
			defer s.unpack()()
			err := s.complete(ofRun.clusters)
			s.describeValues(ofRun)
			s.Digest = s.computeDigest()
			return err
		})
	}
	return cmp.Or(group.Wait(), tx.Err())
}

func (r *Record) countRun() {
	run := r.Run
	run.Items, run.HashedItems, run.Clustered = int64(len(r.Members)), 0, false
	var inputs encoding
	for _, m := range r.Members {
		inputs.item(m.Item)
		if inputs.flag(m.Input != nil) {
			inputs.digest(m.Input.Hash)
			run.HashedItems++
		}
		run.Clustered = run.Clustered || m.Cluster != ""
	}
	failed := map[string]bool{}
	for _, o := range r.Outputs {
		if o.Error != nil {
			failed[o.Item] = true
		}
	}
	run.InputsDigest, run.FailedItems = inputs.sum(), int64(len(failed))
}

func (d *DB) currentStamp() Stamp {
	if d.options.Stamp == nil {
		return Stamp{Version: "unknown"}
	}
	return d.options.Stamp()
}

func (tx *Tx) stamp(stamp *Stamp) {
	current := tx.currentStamp()
	stamp.Version, stamp.CreatedAt = current.Version, Now()
	if stamp.GitCommit == "" {
		stamp.GitCommit, stamp.GitDirty = current.GitCommit, current.GitDirty
	}
}

// insertRecord writes a record whose digests are set and whose references point into this file.
func (tx *Tx) insertRecord(r *Record, id identity) error {
	tx.FlushTexts()
	if err := tx.internItems(tx.unknownItems(r)); err != nil {
		return err
	}
	r.ID, _ = tx.insert(`INSERT INTO steps (kind, name, key, text_digest, digest, params, source, evaldb_version, git_commit, git_dirty,
		created_at, withheld, scrubbed, checksum, public_params, rows_digest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.Kind, r.Name, r.Key[:], r.TextDigest[:], r.Digest[:], string(r.Params),
		textOrNull(r.Source), r.Stamp.Version, textOrNull(r.Stamp.GitCommit), r.Stamp.GitDirty, r.Stamp.CreatedAt,
		r.withheld, r.scrubbed, r.checksumOf(id), string(JSON(r.Public)), r.rowsDigest.orNull())
	tx.written.Steps = append(tx.written.Steps, r.ID)
	// Recording a removed run again is deliberate. A merge never gets here with one.
	tx.Exec("DELETE FROM tombstones WHERE kind = 'run' AND digest = ?", r.Digest[:])
	for _, input := range r.Inputs {
		tx.Exec("INSERT INTO step_inputs (step_id, role, input_id) VALUES (?, ?, ?)", r.ID, input.Role, input.Ref.ID)
	}
	for _, t := range recordTables {
		tx.insertRows(t.name, r.ID, id.rows[t.name])
		delete(id.rows, t.name)
	}
	tx.revealLabellers(r.Labels)
	tx.insertAllSeries(r)
	return tx.Err()
}

// unknownItems may list a key more than once.
func (tx *Tx) unknownItems(r *Record) (keys []string) {
	keys = make([]string, 0, len(r.Members))
	r.EachCell(func(c Cell) {
		if key, isString := c.field.(*string); isString && c.use == ItemKey && tx.itemIDs[*key] == 0 {
			keys = append(keys, *key)
		}
	})
	return keys
}

// insertRows binds only the columns that some row fills, since most are empty in most records.
func (tx *Tx) insertRows(table string, step int64, rows []row) {
	var values, args []any
	for chunk := range slices.Chunk(rows, rowsPerStatement) {
		described := chunk[0].cells()
		values = values[:0]
		filled := make([]bool, len(described))
		for _, r := range chunk {
			for i, c := range r.cells() {
				value := c.bind(tx)
				values, filled[i] = append(values, value), filled[i] || value != nil
			}
		}
		columns, row := "step_id", "(?1"
		for i, c := range described {
			if filled[i] {
				columns, row = columns+", "+c.column, row+", ?"
			}
		}
		args = append(args[:0], step)
		for i, value := range values {
			if filled[i%len(described)] {
				args = append(args, value)
			}
		}
		tx.Exec(fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES %s", table, columns, repeatList(row+")", len(chunk))), args...)
	}
}
