// Package pipeline is phase 1: the stages that read items, run programs and
// record the results. Each stage skips what the file already holds, and is the
// same code whether its own command or `evaldb repro` calls it.
package pipeline

import (
	"context"
	"fmt"

	"evaldb/db"
)

// Progress follows one piece of long work.
type Progress interface {
	Add(items int)
	Stop()
}

// Pipeline runs stages against one file.
type Pipeline struct {
	Ctx context.Context
	DB  *db.DB
	// Note receives warnings and remarks for the user.
	Note func(message string)
	// StartProgress begins a report on work of a known size, or of 0 if unknown.
	StartProgress func(label string, total int) Progress
}

func (p *Pipeline) notef(format string, args ...any) { p.Note(fmt.Sprintf(format, args...)) }
