package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/config"
	"evaldb/internal/producer"
	"evaldb/internal/transcript"
)

// backend is a kind of producer, ready to answer items.
type backend struct {
	fingerprint producer.Fingerprint
	// program is set for a backend that starts the user's own program.
	program *producer.Producer
	// answer works through a batch, whose callbacks it calls one at a time.
	answer func(batch producer.Batch) error
}

// verify checks what only a real run needs, such as the bytes of model files.
func (b *backend) verify() error {
	if b.program == nil {
		return nil
	}
	return b.program.Verify()
}

// newBackend checks a run's locks and fingerprints it. It starts nothing.
func (p *Pipeline) newBackend(c config.Run) (*backend, error) {
	switch c.Backend.Type {
	case config.Lead:
		return p.summarizer(c, transcript.Lead), nil
	case config.Centroid:
		return p.summarizer(c, transcript.Centroid), nil
	case config.Command:
		return p.commandBackend(*c.Backend.Program, c.Options)
	case config.Lines:
		return p.linesBackend(*c.Backend.Program, c.Options)
	}
	return nil, fmt.Errorf("no backend of type %q", c.Backend.Type)
}

func (p *Pipeline) prepare(spec producer.Spec) (*backend, error) {
	spec.Database = p.DB.Path
	program, err := producer.Prepare(spec)
	if err != nil {
		return nil, err
	}
	return &backend{fingerprint: program.Fingerprint(), program: program}, nil
}

func (p *Pipeline) commandBackend(spec producer.Spec, options producer.Options) (*backend, error) {
	b, err := p.prepare(spec)
	if err == nil {
		b.answer = func(batch producer.Batch) error { return b.program.Run(p.Ctx, batch, options) }
	}
	return b, err
}

// linesBackend sends each line of an item that has text, and keeps the others and all line ends.
func (p *Pipeline) linesBackend(spec producer.Spec, options producer.Options) (*backend, error) {
	b, err := p.prepare(spec)
	if err != nil {
		return nil, err
	}
	b.answer = func(batch producer.Batch) error {
		sent := map[int]string{}
		return b.program.RunLines(p.Ctx, producer.LineBatch{
			IDs: batch.IDs,
			Lines: func(item int) ([]string, error) {
				request, err := batch.Request(item)
				sent[item] = request.Text
				var lines []string
				replaceLines(request.Text, func(line string) string { lines = append(lines, line); return line })
				return lines, err
			},
			Answer: func(item int, lines []string) error {
				output := replaceLines(sent[item], func(string) (line string) { line, lines = lines[0], lines[1:]; return line })
				delete(sent, item)
				return batch.Answer(item, producer.Answer{Output: &output})
			},
		}, options)
	}
	return b, nil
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

// summarizer is a built-in backend. With chunking it summarizes each chunk, and then those summaries.
func (p *Pipeline) summarizer(c config.Run, summarize func(text string, maxWords int) string) *backend {
	summaryOf := func(text string) string {
		if chunks := c.Chunking.Split(text); len(chunks) > 1 {
			for i, chunk := range chunks {
				chunks[i] = summarize(chunk, c.Backend.MaxWords)
			}
			text = strings.Join(chunks, "\n")
		}
		return summarize(text, c.Backend.MaxWords)
	}
	const atOnce = 16
	return &backend{
		fingerprint: producer.SettingsFingerprint(string(c.Backend.Type), transcript.Version, c.Params, c.Chunking),
		answer: func(batch producer.Batch) error {
			for from := 0; from < len(batch.IDs); from += atOnce {
				texts := make([]string, min(atOnce, len(batch.IDs)-from))
				for i := range texts {
					request, err := batch.Request(from + i)
					if err != nil {
						return err
					}
					texts[i] = request.Text
				}
				p.onAllCores(len(texts), func(i int) { texts[i] = summaryOf(texts[i]) })
				if err := p.Ctx.Err(); err != nil {
					return err
				}
				for i := range texts {
					if err := batch.Answer(from+i, producer.Answer{Output: &texts[i]}); err != nil {
						return err
					}
				}
			}
			return nil
		},
	}
}

// directionOf returns the direction of a score that a program reports.
func directionOf(name string, declared config.Directions) db.Direction {
	switch {
	case slices.Contains(declared.Higher, name):
		return db.Higher
	case slices.Contains(declared.Lower, name):
		return db.Lower
	}
	return db.KnownDirection(name)
}
