// Package stage holds what the stages of recording share. Each stage is a
// package below it, whose Plan says what would run and why, and records and
// starts nothing; the plan's Apply does the work. A stage is the same code
// whether its own command or `evaldb repro` calls it, and `evaldb status` is the plans alone.
package stage

import (
	"context"
	"fmt"
	"slices"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/fault"
)

// Env is what every stage works with.
type Env struct {
	Ctx context.Context
	DB  *db.DB
	// Note receives warnings and remarks for the user.
	Note func(message string)
	// StartProgress begins a report on work of a known size, or of 0 if unknown.
	StartProgress func(label string, total int) Progress
	// Budget counts what calls to models cost.
	Budget *backend.Budget
	// Experiment is nil outside `repro --experiment`.
	Experiment *Experiment
}

// Progress follows one piece of long work.
type Progress interface {
	Add(items int)
	Stop()
}

// Notef formats a note for the user.
func (e *Env) Notef(format string, args ...any) { e.Note(fmt.Sprintf(format, args...)) }

// Kind names a stage in `status`.
type Kind string

const (
	Extract     Kind = "extract"
	Review      Kind = "review"
	Analyze     Kind = "analyze"
	Cohort      Kind = "cohort"
	Materialize Kind = "materialize"
	Run         Kind = "run"
	Match       Kind = "match"
	Score       Kind = "score"
	Scorecard   Kind = "scorecard"
	Lock        Kind = "lock"
)

// State says where a stage stands.
type State string

const (
	Stale  State = "stale"  // it has work to do
	Ran    State = "ran"    // it has just done that work
	Cached State = "cached" // its result was already in the file
)

// Report says what a stage would do or, once it is applied, what it did.
type Report struct {
	Kind  Kind
	Name  string
	State State
	// MadeOn is the address of the dataset or materialization that the stage reads, if it reads one.
	MadeOn string
	// Why is empty if nothing changed.
	Why []Reason
	// Result is what the stage recorded or found, unless it is stale.
	Result db.Version
}

// Unchanged reports whether a stage found everything as the last pass left it.
func (r Report) Unchanged() bool { return r.State == Cached && len(r.Why) == 0 }

// Because makes the stage stale, for these reasons and any that it had.
func (r *Report) Because(why ...Reason) { r.State, r.Why = Stale, append(r.Why, why...) }

// Reused marks a stage that only had to make an earlier result current again.
func (r *Report) Reused() { r.State, r.Why = Cached, []Reason{{Code: EarlierResultFits}} }

// Scored reports on the metrics of one run.
type Scored struct {
	Run, Reference string
	// Computed names the metrics that the run lacks or, once applied, lacked. Cached names the others.
	Computed, Cached []string
	Reselected       bool    // an earlier series becomes current again
	Steps            []int64 // that made the series, now or earlier
}

// Metrics lists the names of all the metrics.
func (s Scored) Metrics() []string { return slices.Concat(s.Computed, s.Cached) }

// NotApplicable says why a run cannot be scored or matched as asked. That is an error only for a run that was named.
type NotApplicable struct{ Reason, Hint string }

func (e NotApplicable) Error() string { return e.Unwrap().Error() }

func (e NotApplicable) Unwrap() error { return &fault.Error{Message: e.Reason, Hint: e.Hint} }

// Lacking says that some work cannot be done without a text that the file does not hold.
func Lacking(work string, text db.Content) NotApplicable {
	absent := text.Absent("a text that " + work + " needs")
	return NotApplicable{absent.Message, absent.Hint}
}
