package run

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/answers"
	"evaldb/db"
	"evaldb/internal/edits/contract"
	"evaldb/internal/fault"
)

// Apply asks the backend about the items that the cache lacks, and records the run.
// A shard that leaves other items unanswered records nothing.
func (p *Plan) Apply() error {
	if err := p.noteTools(); err != nil {
		return err
	}
	if !p.recorded.IsZero() {
		return p.env.Adopt(&p.Report, db.RunName, p.recorded)
	}
	name := p.Name
	asked, err := p.asker.AnswerAll("running "+name, db.HashOf(p.input.Content().String(), p.shard.String()), p.open, checkContract)
	if err != nil {
		return fmt.Errorf("run %s: %w", name, err)
	}
	p.State = stage.Ran
	p.countAsked(asked)
	failed, message := p.asker.Failures(p.entries)
	p.Failed = len(failed)
	if waiting := slices.DeleteFunc(slices.Clone(p.entries), func(entry *answers.Entry) bool { return entry.Answer != nil }); len(waiting) > 0 {
		p.env.Notef("%s: this shard is cached, and %d items belong to others\n  Combine the files with evaldb merge, then repeat the command without --shard", name, len(waiting))
		return nil
	}
	sealed, err := p.seal()
	if err == nil {
		err = p.env.Adopt(&p.Report, db.RunName, sealed)
	}
	if err != nil || len(failed) == 0 {
		return err
	}
	problem := fault.At(name, "%d of %d items failed (%s); %s said: %s", len(failed), p.Items, stage.Abbreviate(failed), failed[0], message).
		WithHint("They are recorded as failed, and tried again next time")
	if !slices.ContainsFunc(p.entries, (*answers.Entry).Answered) {
		return answers.AllFailed{Cause: problem}
	}
	p.env.Note(problem.Error())
	return nil
}

// checkContract refuses findings and proposals that break the contract or do not fit their item.
func checkContract(entry *answers.Entry, answer backend.Answer, input func() (db.Content, error)) error {
	if answer.Findings == nil && answer.Proposals == nil {
		return nil
	}
	source, err := input()
	if err != nil {
		return err
	}
	id, revision := stage.DocumentOf(entry.Member)
	if _, err := contract.NewDocument(id, revision, source.Text).ParseAnswer([]byte(answer.Findings), []byte(answer.Proposals)); err != nil {
		return fmt.Errorf("its answer for item %q breaks the writing contract: %w", entry.ID, err)
	}
	return nil
}

// noteTools records the interpreter, and says if it is not the one that gave the cached answers.
func (p *Plan) noteTools() error {
	if p.asker.Tools == nil {
		return nil
	}
	p.params.Tools = p.asker.Tools()
	current, err := p.env.DB.Current(db.RunName, p.Config.ID.Value)
	earlier := cmp.Or(p.recorded, current.Ref)
	if err != nil || earlier.IsZero() || p.Asked == len(p.entries) {
		return err
	}
	_, before, err := p.loadRun(earlier.ID)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.params.Tools)) {
		if hash, known := before.Tools[name]; known && hash != p.params.Tools[name] {
			p.env.Notef("%s: %s here is not the one that gave the cached answers, which are still used\n  See whether it matters with: evaldb run --recheck 5",
				p.Config.ID.Value, name)
		}
	}
	return nil
}

// seal records a snapshot of the cache as a run.
func (p *Plan) seal() (sealed db.Ref, err error) {
	c, recorded := p.Config, p.params
	recorded.Fingerprint, recorded.Settings, recorded.Input = p.asker.Fingerprint, p.asker.Settings, p.inputName
	scores := map[string]bool{}
	for _, entry := range p.entries {
		for name := range entry.Answer.Scores {
			scores[name] = true
		}
	}
	if slices.ContainsFunc(p.entries, (*answers.Entry).Answered) {
		if err := c.Backend.Directions.Check(slices.Sorted(maps.Keys(scores)), p.env.Note); err != nil {
			return sealed, p.refused(err)
		}
	}
	if recorded.Models, err = p.asker.Models(p.Name, p.entries); err != nil {
		return sealed, err
	}
	p.step.Params = db.JSON(recorded)
	err = p.env.DB.WriteFinished(func(tx *db.Tx) error {
		b := tx.NewRun(p.step, db.Run{Role: db.RoleRun, Dataset: p.input.Ref, Task: cmp.Or(c.Task, p.input.Dataset.Task)})
		for _, entry := range p.entries {
			member := db.Member{Item: entry.ID, Input: entry.Member.Input, Type: entry.Member.Type, Cluster: entry.Member.Cluster}
			if err := b.AddResult(db.Result{Member: member, Repeat: int64(entry.Repeat), Output: entry.Answer.Output, Error: entry.Answer.Error}); err != nil {
				return err
			}
			if entry.Answer.Records != nil && entry.Repeat > 0 {
				return fault.New("a run that proposes edits cannot have repeats").WithHint("Take repeats out, and give each sample a run of its own")
			} else if entry.Answer.Records != nil {
				b.Attachments = append(b.Attachments, db.Attachment{Item: entry.ID, Role: db.AttachedRecords, Text: entry.Answer.Records})
				b.Run.Task = db.TaskEditing
			}
			if dollars, known := p.asker.Price.Of(entry.Answer.Scores); known {
				entry.Answer.Scores[backend.Cost] = dollars
			}
			if p.asker.Model != "" {
				delete(entry.Answer.Scores, backend.CachedTokens)
			}
			for _, name := range slices.Sorted(maps.Keys(entry.Answer.Scores)) {
				metric := c.Backend.Directions.Metric(name, db.Reported)
				b.Measure(metric).Add(entry.ID, int64(entry.Repeat), entry.Answer.Scores[name])
			}
		}
		if err := p.addConversations(tx, b); err != nil {
			return err
		}
		_, err := tx.Record(b.Record)
		sealed = b.Ref
		return cmp.Or(err, p.recordRemarks(tx, sealed), p.asker.MarkRecorded(tx, p.entries), tx.PackLooseTexts())
	})
	return sealed, err
}

// recordRemarks keeps the answers' metadata in a step of its own. It may hold a
// time or a request's id, which must not make the run differ from the lock.
func (p *Plan) recordRemarks(tx *db.Tx, run db.Ref) error {
	var remarks []db.Remark
	err := p.asker.EachSaid(p.entries, func(i int, said answers.Said) {
		remarks = append(remarks, said.Rows(tx, db.Remark{Item: p.entries[i].ID, Repeat: int64(p.entries[i].Repeat)})...)
	})
	if err == nil && len(remarks) > 0 {
		_, err = tx.Record(&db.Record{Step: db.Step{Kind: "remarks", Name: p.Name, Inputs: []db.Input{{Role: "run", Ref: run}}}, Remarks: remarks})
	}
	return err
}
