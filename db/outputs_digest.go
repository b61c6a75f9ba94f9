package db

import (
	"math"

	"evaldb/internal/content"
)

// KeepOutputsDigest gives a run that is about to lose its outputs' hashes one digest of them all and their conversations,
// by which another file's run is seen to have the same. It is of no use where a hash is gone already.
func (r *Record) KeepOutputsDigest() {
	var digest content.SetDigest
	for _, o := range r.Outputs {
		if o.Text == nil {
			continue
		} else if o.Text.Hash.IsZero() {
			return
		}
		digest.AddOutput(o.Item, o.Repeat, o.Text.Hash[:])
	}
	for _, p := range r.Parts {
		if p.Text.Hash.IsZero() {
			return
		}
		tool, failed := []byte(nil), math.NaN()
		if p.Tool != nil {
			tool = p.Tool.Hash[:]
		}
		if p.Failed.Valid {
			failed = p.Failed.V
		}
		digest.AddPart(p.Item, p.Repeat, p.Position, string(p.Role), string(p.Kind), failed, tool, p.Text.Hash[:])
	}
	if len(r.Outputs) > 0 {
		r.Run.outputsDigest = digest.Sum()
	}
}

// DropOutputsDigest reports whether there was one. Beside the other outputs, it would confirm a guess at one that is forgotten.
func (r *Record) DropOutputsDigest() bool {
	if r.Run == nil || r.Run.outputsDigest.IsZero() {
		return false
	}
	r.Run.outputsDigest = Digest{}
	return true
}
