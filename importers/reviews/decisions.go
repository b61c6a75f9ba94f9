package reviews

import (
	"errors"
	"fmt"
	"strings"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/review"
	"evaldb/internal/textfile"
)

// DecisionsFormat reads a decisions.jsonl.
func DecisionsFormat() intake.Format {
	return intake.Format{Name: "decisions", Import: importDecisions, Recognise: func(source intake.Source) bool {
		return strings.HasPrefix(strings.TrimSpace(source.Head), "{") && (strings.Contains(source.Head, `"writing-decision"`) ||
			strings.Contains(source.Head, `"proposalId"`) && strings.Contains(source.Head, `"decidedAt"`))
	}}
}

// ReadDecisions reads and checks a decisions.jsonl.
func ReadDecisions(path string) ([]contract.Decision, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	decisions, err := contract.ParseDecisions([]byte(text))
	return decisions, At(path, err)
}

// At adds a file's name to a fault in its records.
func At(path string, err error) error {
	if fault, ok := errors.AsType[*contract.Error](err); ok && fault.Line > 0 {
		unplaced := *fault
		unplaced.Line = 0
		return fmt.Errorf("%s:%d: %w", path, fault.Line, &unplaced)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func importDecisions(job *intake.Job, source intake.Source) error {
	return importAlone(job, source, func(r *Review) (map[db.Digest]bool, error) {
		decisions, err := ReadDecisions(source.Path)
		covered := map[db.Digest]bool{}
		for i := 0; err == nil && i < len(decisions); i++ {
			about := decisions[i].Proposal.Source()
			covered[review.HashOfID(about.ContentHash)] = true
			err = At(source.Path, r.DecideAs(about.DocumentID, decisions[i], true))
		}
		return covered, err
	})
}
