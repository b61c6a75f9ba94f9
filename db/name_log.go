package db

import "strconv"

// nameEntry is a row of the log of names.
type nameEntry struct {
	kind                     NameKind
	name, recordedAt, source string
	version                  int
	step                     Ref
}

func (e nameEntry) checksum() int64 {
	return checksum(string(e.kind), e.name, e.recordedAt, e.source, strconv.Itoa(e.version), e.step.Digest.String())
}

func (tx *Tx) writeName(e nameEntry) error {
	return tx.exec("INSERT OR REPLACE INTO names (kind, name, recorded_at, version, step_id, source, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)",
		string(e.kind), e.name, e.recordedAt, e.version, e.step.ID, textOrNull(e.source), e.checksum())
}
