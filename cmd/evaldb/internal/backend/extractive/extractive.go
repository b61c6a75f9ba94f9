// Package extractive is the backend of the built-in summarizers, lead and centroid.
package extractive

import (
	"context"
	"runtime"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/transcript"
)

// Summarizer picks sentences of a text. With chunking it summarizes each chunk, and then those summaries.
type Summarizer struct {
	Kind      string
	Summarize func(text string, maxWords int) string
	MaxWords  int
	Params    backend.Params
	Chunking  transcript.Chunking
}

func (s Summarizer) Describe() backend.Description {
	return backend.Description{
		Fingerprint: backend.NewFingerprint(s.Kind, transcript.Version, s.Params, s.Chunking),
		Settings: db.JSON(struct {
			Params   backend.Params      `json:"params,omitempty"`
			Chunking transcript.Chunking `json:"chunking,omitzero"`
		}{s.Params, s.Chunking}),
	}
}

func (Summarizer) Check(backend.Item) error { return nil }

func (Summarizer) Ready() error { return nil }

func (s Summarizer) Answer(ctx context.Context, batch backend.Batch) error {
	return batch.Each(ctx, runtime.GOMAXPROCS(0), func(_ context.Context, loaded backend.LoadedItem) (backend.Answer, error) {
		text := loaded.Text
		if chunks := s.Chunking.Split(text); len(chunks) > 1 {
			for i, chunk := range chunks {
				chunks[i] = s.Summarize(chunk, s.MaxWords)
			}
			text = strings.Join(chunks, "\n")
		}
		return backend.Answer{Output: new(s.Summarize(text, s.MaxWords))}, nil
	})
}
