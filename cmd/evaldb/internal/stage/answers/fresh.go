package answers

import (
	"cmp"
	"errors"
	"time"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
)

// resumeWithin is how long an interrupted command may rest and still go on. It is
// less than a day, so that one night's answers never pass for the next night's.
const resumeWithin = 12 * time.Hour

// Fresh is a command that asks about every item again. Its answers carry its mark until it ends,
// which is how its repetition knows that it was interrupted.
type Fresh struct {
	env   *stage.Env
	since time.Time
	// A finished shard leaves its answers to the command that runs the whole.
	mark, ofShards db.Digest
	isShard        bool
}

// StartFresh begins or resumes the command that work identifies. shard is empty for the whole of it.
func StartFresh(env *stage.Env, work db.Digest, shard string) (*Fresh, error) {
	f := &Fresh{env: env, since: time.Now(), isShard: shard != "",
		mark: db.HashOf(work.String(), "shard", shard), ofShards: db.HashOf(work.String(), "finished shards")}
	other := f.ofShards
	if f.isShard {
		other = f.mark
	}
	left, err := env.DB.UnfinishedAnswers(f.mark, other)
	switch {
	case err != nil || left.Answers == 0 && left.First.IsZero():
		return f, err
	case left.Answers > 0 && time.Since(left.Last) < resumeWithin:
		f.since = left.First
		env.Notef("resuming the unfinished --fresh of %s, and keeping the %d answers that it has", left.First.Local().Format(time.DateTime), left.Answers)
		return f, nil
	}
	return f, env.DB.Write(func(tx *db.Tx) error {
		return cmp.Or(tx.HandOverAnswers(f.mark, db.Digest{}), tx.HandOverAnswers(other, db.Digest{}))
	})
}

func (f *Fresh) accepts(answer *db.Answer) bool { return f == nil || answer.GivenSince(f.since) }

func (f *Fresh) markOrNone() db.Digest {
	if f == nil {
		return db.Digest{}
	}
	return f.mark
}

// Finish ends the command, unless its outcome shows that it was interrupted. The next one then asks about everything again.
// f may be nil.
func (f *Fresh) Finish(outcome error) error {
	if _, reachedItsEnd := errors.AsType[AllFailed](outcome); f == nil || outcome != nil && !reachedItsEnd {
		return nil
	}
	return f.env.DB.WriteFinished(func(tx *db.Tx) error {
		if f.isShard {
			return tx.HandOverAnswers(f.mark, f.ofShards)
		}
		return cmp.Or(tx.HandOverAnswers(f.mark, db.Digest{}), tx.HandOverAnswers(f.ofShards, db.Digest{}))
	})
}

// MarkRecorded keeps a later --fresh from resuming with answers that a command without it has recorded.
func (a *Asker) MarkRecorded(tx *db.Tx, entries []*Entry) error {
	done := map[db.Digest]bool{{}: true}
	for _, entry := range entries {
		if mark := entry.Answer.Unfinished; a.Fresh == nil && !done[mark] {
			done[mark] = true
			tx.HandOverAnswers(mark, db.Digest{})
		}
	}
	return tx.Err()
}
