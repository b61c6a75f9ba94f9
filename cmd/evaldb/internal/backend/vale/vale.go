// Package vale is the backend that turns the Vale prose linter's alerts into findings and proposals.
package vale

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/prose"
	"evaldb/internal/transcript"
	"evaldb/internal/vale"
)

// Rules are a Vale config with the Vale that reads it.
type Rules struct {
	Identity backend.Fingerprint
	Open     func() (*vale.Linter, error)
}

// ReadRules starts Vale only if no version is pinned, so that pinned and cached work needs none installed.
func ReadRules(ctx context.Context, configPath, version string) (*Rules, error) {
	rules, err := vale.ReadRules(configPath)
	if err != nil {
		return nil, err
	}
	open := sync.OnceValues(func() (*vale.Linter, error) { return vale.Open(ctx, rules, version) })
	if version != "" {
		return &Rules{rules.Identity(version), open}, nil
	}
	linter, err := open()
	if err != nil {
		return nil, err
	}
	return &Rules{rules.Identity(linter.Version()), open}, nil
}

func (r *Rules) Describe() backend.Description {
	fingerprint := backend.NewFingerprint("vale", vale.Version, nil, transcript.Chunking{})
	maps.Copy(fingerprint, r.Identity)
	return backend.Description{Fingerprint: fingerprint, FileNameKey: func(name string) string { return name }}
}

func (*Rules) Check(backend.Item) error { return nil }

func (r *Rules) Ready() error {
	_, err := r.Open()
	return err
}

func (r *Rules) Answer(ctx context.Context, batch backend.Batch) error {
	linter, err := r.Open()
	unplaced := 0
	for from := 0; err == nil && from < len(batch.Items); {
		var done, more int
		done, more, err = lintSome(ctx, linter, batch.Slice(from, len(batch.Items)))
		from, unplaced = from+done, unplaced+more
	}
	if unplaced > 0 {
		batch.Note("%d of Vale's alerts are about a whole document and have no span, so they are not recorded", unplaced)
	}
	return err
}

// lintSome answers as many of the first items as suit one start of Vale.
func lintSome(ctx context.Context, linter *vale.Linter, batch backend.Batch) (done, unplaced int, err error) {
	const maxBytes, maxItems = 4 << 20, 500
	var documents []vale.Document
	var sources []contract.Document
	for i, size := 0, 0; i < min(len(batch.Items), maxItems) && size < maxBytes; i++ {
		loaded, err := batch.Load(i)
		if err != nil {
			return 0, 0, err
		}
		documents = append(documents, vale.Document{Name: loaded.FileName, Text: loaded.Text})
		sources = append(sources, contract.NewDocument(loaded.DocumentID, loaded.Revision, loaded.Text))
		size += len(loaded.Text)
	}
	alerts, err := linter.Lint(ctx, documents)
	if err != nil {
		return 0, 0, err
	}
	for i, source := range sources {
		records, spanless, err := linter.Records(source, prose.FormatOf(documents[i].Name), alerts[i])
		if err != nil {
			return 0, 0, fmt.Errorf("item %q: %w", batch.Items[i].ID, err)
		}
		findings, findingsErr := json.Marshal(append([]contract.Finding{}, records.Findings...))
		proposals, proposalsErr := json.Marshal(append([]contract.Proposal{}, records.Proposals...))
		if err := cmp.Or(findingsErr, proposalsErr, batch.Deliver(i, backend.Answer{Findings: findings, Proposals: proposals})); err != nil {
			return 0, 0, err
		}
		unplaced += len(spanless)
	}
	return len(sources), unplaced, nil
}
