package pipeline

import (
	"evaldb/db"
	"evaldb/importers"
	"evaldb/importers/intake"
)

// Import records files and folders in one transaction.
func (p *Pipeline) Import(paths []string, options intake.Options) (entries []intake.Entry, err error) {
	progress := p.StartProgress("importing items", 0)
	defer progress.Stop()
	err = p.DB.Write(func(tx *db.Tx) error {
		job := &intake.Job{Options: options, Tx: tx, Note: p.notef, Progress: func() { progress.Add(1) }}
		err := importers.Import(job, paths)
		entries = job.Entries
		return err
	})
	return entries, err
}
