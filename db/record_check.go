package db

import (
	"cmp"
	"slices"
)

// IsIntact reports whether a loaded series matches its digest.
func (s *Series) IsIntact() bool {
	return s.checksum == s.computeChecksum() && s.matchesDigest()
}

func (s *Series) matchesDigest() bool {
	return s.computeDigest() == s.Digest || !s.keylessDigest.IsZero() && s.computeKeylessDigest() == s.keylessDigest
}

// HasAllHashes is false if any text or ID of the record is withheld or forgotten, so that its text digest cannot be checked.
func (r *Record) HasAllHashes() bool {
	all := true
	r.EachCell(func(c Cell) {
		if text, isText := c.Text(); isText && (*text).Hash.IsZero() {
			all = false
		} else if id, isID := c.ID(); isID && id.IsStandIn() {
			all = false
		}
	})
	return all
}

// Problem says how a loaded record differs from its digests, or returns "". It takes its series' digests on trust.
func (r *Record) Problem() string {
	id := r.identify()
	switch {
	case slices.ContainsFunc(r.Refs(), func(ref *Ref) bool { return ref.ID >= r.ID }):
		return "it depends on a later step"
	case r.digestOf(cmp.Or(r.rowsDigest, id.plain)) != r.Digest:
		return "its items, inputs or series were changed, added or deleted"
	case r.textsExchanged(id):
		return "its outputs or other texts were exchanged"
	case r.checksumOf(id) == r.checksum && r.Params.IsValid():
		return ""
	case cmp.Or(r.rowsDigest, id.plain) != id.plain: // with stand-ins, one checksum covers both
		return "its items, or its settings, name, source, commit or time, were changed"
	default:
		return "its settings, name, source, commit or time were changed"
	}
}

// textsExchanged can tell only in a record that has all its hashes, and its keys as they were recorded.
func (r *Record) textsExchanged(id identity) bool {
	return id.textDigest != r.TextDigest && cmp.Or(r.rowsDigest, id.plain) == id.plain && r.HasAllHashes()
}

// Refs returns each of a record's references to another step.
func (r *Record) Refs() (refs []*Ref) {
	for i := range r.Inputs {
		refs = append(refs, &r.Inputs[i].Ref)
	}
	for _, s := range r.Series {
		refs = append(refs, &s.Run, &s.Metric.ReferenceRun)
	}
	r.EachCell(func(c Cell) {
		if ref, isRef := c.field.(*Ref); isRef {
			refs = append(refs, ref)
		}
	})
	return refs
}

// ChecksumError is 0 for a loaded record whose description is intact. Rewrite takes it, to keep damage visible.
func (r *Record) ChecksumError() int64 { return r.checksum ^ r.checksumOf(r.identify()) }
