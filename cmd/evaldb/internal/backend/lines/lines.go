// Package lines is the backend for a program that rewrites a file of sentences, one a line.
package lines

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/command"
	"evaldb/db"
	"evaldb/internal/edits/prose"
	"evaldb/internal/suggest"
)

// Rewriter sends the prose sentences of a Markdown item, and each line of any other that has text.
type Rewriter struct{ *command.Program }

func (r Rewriter) Describe() backend.Description {
	d := r.Program.Describe()
	d.Fingerprint = maps.Clone(d.Fingerprint)
	d.Fingerprint["sentence splitter"] = db.HashOf("1").String()
	// What HTML gives is keyed apart, so that a change to it leaves the answers for other documents in the cache.
	opensHTML := regexp.MustCompile(`(?m)^[\s>*+.\d-]*<`)
	d.TextKey = func(name, text string) string {
		if prose.FormatOf(name) == prose.Markdown && opensHTML.MatchString(text) {
			return "prose " + prose.Version
		}
		return ""
	}
	d.FileNameKey = func(name string) string { return fmt.Sprint(prose.FormatOf(name)) }
	return d
}

func (r Rewriter) Answer(ctx context.Context, batch backend.Batch) error {
	if names := r.ParamsOutsideCommand(); len(names) > 0 {
		batch.Note("the program gets %s only in the variable %s\n  If it does not read that, put {params.%s} in its command", suggest.List(names, 5), command.ParamsVariable, names[0])
	}
	ids := make([]string, len(batch.Items))
	for i, item := range batch.Items {
		ids[i] = item.ID
	}
	sent, dropped := map[int]restorer{}, 0
	err := r.RunLines(ctx, command.LineBatch{
		IDs: ids,
		Lines: func(item int) (lines []string, err error) {
			loaded, err := batch.Load(item)
			lines, sent[item] = linesOf(loaded.Text, prose.FormatOf(loaded.FileName))
			return lines, err
		},
		Answer: func(item int, lines []string) error {
			output, leftOut, err := sent[item](lines)
			delete(sent, item)
			if dropped += leftOut; err != nil {
				return fmt.Errorf("item %q: %w", ids[item], err)
			}
			return batch.Deliver(item, backend.Answer{Output: &output})
		},
	}, batch.Options)
	if dropped > 0 {
		batch.Note("left out %d of the producer's changes, which would have altered code or cut through markup", dropped)
	}
	return err
}

// restorer puts rewritten lines back into their document.
type restorer func(lines []string) (text string, dropped int, err error)

func linesOf(text string, format prose.Format) (lines []string, restore restorer) {
	if format == prose.Markdown {
		document := prose.Parse(text, format)
		for _, sentence := range document.Sentences() {
			lines = append(lines, sentence.Text)
		}
		return lines, document.Restore
	}
	replaceLines(text, func(line string) string { lines = append(lines, line); return line })
	return lines, func(lines []string) (string, int, error) {
		return replaceLines(text, func(string) (line string) { line, lines = lines[0], lines[1:]; return line }), 0, nil
	}
}

func replaceLines(text string, replace func(line string) string) string {
	var replaced strings.Builder
	for line := range strings.Lines(text) {
		if content := strings.TrimRight(line, "\r\n"); strings.TrimSpace(content) != "" {
			line = replace(content) + line[len(content):]
		}
		replaced.WriteString(line)
	}
	return replaced.String()
}
