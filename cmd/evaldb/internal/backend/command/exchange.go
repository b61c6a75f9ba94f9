package command

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/conversation"
)

const maxLineBytes = 256 << 20

// requestLine is what a program reads for one item.
type requestLine struct {
	ID           string                    `json:"id"`
	Repeat       int                       `json:"repeat,omitzero"`
	Text         string                    `json:"text"`
	DocumentID   string                    `json:"document_id"`
	Revision     string                    `json:"revision"`
	ContentHash  string                    `json:"content_hash"`
	Output       *string                   `json:"output,omitzero"`
	Reference    *string                   `json:"reference,omitzero"`
	Conversation []requestPart             `json:"conversation,omitzero"`
	Metadata     map[string]jsontext.Value `json:"metadata,omitzero"`
	Chunks       []string                  `json:"chunks"`
	Params       backend.Params            `json:"params"`
}

// requestPart is a part of a conversation, as a scorer gets it.
type requestPart struct {
	Turn   int               `json:"turn"`
	Role   conversation.Role `json:"role"`
	Kind   conversation.Kind `json:"kind"`
	Text   string            `json:"text"`
	Tool   string            `json:"tool,omitzero"`
	Call   int               `json:"call,omitzero"`
	Failed *bool             `json:"failed,omitzero"`
}

func partsOf(c conversation.Conversation) (parts []requestPart) {
	for _, p := range c {
		part := requestPart{Turn: p.Turn, Role: p.Role, Kind: p.Kind, Text: p.Text, Tool: p.Tool, Call: p.Call}
		if p.Outcome != conversation.Unknown {
			part.Failed = new(p.Outcome == conversation.Failed)
		}
		parts = append(parts, part)
	}
	return parts
}

// Answer starts the program once for each job and repeat, since the ids that one process sees must be distinct.
// Under a limit on cost it may be started more often.
func (p *Program) Answer(ctx context.Context, batch backend.Batch) error {
	defer p.noteChangedFiles(batch.Note)
	defer p.noteUnknownFields(batch.Note)
	spent := spending{budget: batch.Budget, left: len(batch.Items)}
	batch.Deliver = spent.counting(batch.Deliver)
	for from, to := 0, 0; from < len(batch.Items); from = to {
		for end := from + spent.affordable(); to < end && batch.Items[to].Repeat == batch.Items[from].Repeat; {
			to++
		}
		if err := p.answerOnce(ctx, batch.Slice(from, to)); err != nil {
			return err
		}
	}
	return nil
}

// answerOnce sends requests only as fast as the program reads them, and delivers each answer as it arrives.
func (p *Program) answerOnce(ctx context.Context, batch backend.Batch) error {
	return p.runJobs(ctx, len(batch.Items), batch.Options, func(ctx context.Context, j job) error {
		proc, err := j.start(j.args, true)
		if err != nil {
			return err
		}
		e := exchange{job: j, batch: batch, proc: proc}
		problem, err := e.run(ctx)
		if problem != (breach{}) {
			return j.explain(problem, &proc.stderr)
		}
		return err
	})
}

// An exchange is one process's requests and answers.
type exchange struct {
	job
	batch     backend.Batch
	proc      *process
	sent      atomic.Int64   // how many of items have been sent
	positions map[string]int // in items, by id
	answered  []bool         // by position
}

func (e *exchange) run(ctx context.Context) (breach, error) {
	e.positions, e.answered = make(map[string]int, len(e.items)), make([]bool, len(e.items))
	for position, item := range e.items {
		e.positions[e.batch.Items[item].ID] = position
	}
	ctx, cancel := context.WithCancelCause(ctx)
	var pipes sync.WaitGroup
	defer func() {
		cancel(nil)
		e.proc.stop()
		pipes.Wait()
	}()
	// Writing and reading never wait for each other, so full pipes cannot deadlock.
	pipes.Go(func() {
		if err := e.send(); err != nil {
			cancel(err)
			return
		}
		e.proc.stdin.Close()
	})
	lines := make(chan []byte)
	scanner := bufio.NewScanner(e.proc.stdout)
	scanner.Buffer(nil, maxLineBytes)
	pipes.Go(func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- bytes.Clone(scanner.Bytes()):
			case <-ctx.Done():
				return
			}
		}
	})

	timer := time.NewTimer(e.timeout)
	defer timer.Stop()
	incoming, exited := lines, (chan struct{})(nil)
	for {
		select {
		case <-ctx.Done():
			return breach{}, context.Cause(ctx)
		case <-timer.C:
			if !slices.Contains(e.answered, false) {
				return breach{fmt.Sprintf("answered every item but did not exit within %v", e.timeout), "It must exit when its input ends"}, nil
			}
			problem := e.timedOut("no answer")
			problem.what += ", " + e.progress()
			return problem, nil
		case line, open := <-incoming:
			if !open {
				if errors.Is(scanner.Err(), bufio.ErrTooLong) {
					return breach{fmt.Sprintf("wrote a line of more than %d MB", maxLineBytes>>20), answerAdvice}, nil
				}
				incoming, exited = nil, e.proc.exited
			} else if len(bytes.TrimSpace(line)) > 0 {
				if problem, err := e.receive(line); problem != (breach{}) || err != nil {
					return problem, err
				}
				timer.Reset(e.timeout)
			}
		case <-exited:
			if ctx.Err() != nil || e.proc.exitErr == nil && !slices.Contains(e.answered, false) {
				return breach{}, context.Cause(ctx)
			}
			return e.proc.exitFault(e.progress()), nil
		}
	}
}

// send returns only the caller's errors. A broken pipe means that the program
// stopped reading, which its exit or its silence explains better.
func (e *exchange) send() error {
	var line bytes.Buffer
	for _, item := range e.items {
		var loaded backend.LoadedItem
		err := e.callBack(func() (err error) {
			loaded, err = e.batch.Load(item)
			return err
		})
		if err != nil {
			return err
		}
		request := requestLine{ID: loaded.ID, Repeat: loaded.Repeat, Text: loaded.Text, DocumentID: loaded.DocumentID, Revision: loaded.Revision, ContentHash: loaded.ContentHash,
			Output: loaded.Output, Reference: loaded.Reference, Conversation: partsOf(loaded.Conversation), Metadata: loaded.Fields, Chunks: e.spec.Chunking.Split(loaded.Text), Params: e.spec.Params}
		line.Reset()
		// Some programs would take U+2028 for the end of the line.
		if err := json.MarshalWrite(&line, request, json.Deterministic(true), jsontext.EscapeForJS(true), lenient); err != nil {
			return err
		}
		line.WriteByte('\n')
		e.sent.Add(1)
		if _, err := e.proc.stdin.Write(line.Bytes()); err != nil {
			break
		}
	}
	return nil
}

func (e *exchange) receive(line []byte) (breach, error) {
	id, answer, problem := e.parseAnswer(line)
	if problem != (breach{}) {
		return problem, nil
	}
	position, known := e.positions[id]
	if !known || int64(position) >= e.sent.Load() {
		return breach{"answered unknown id " + e.excerpt(id), "Each answer must carry the id of its request, unchanged"}, nil
	}
	if e.answered[position] {
		return breach{"repeated id " + e.excerpt(id), "It must answer each item once"}, nil
	}
	e.answered[position] = true
	return breach{}, e.callBack(func() error { return e.batch.Deliver(e.items[position], answer) })
}

func (e *exchange) progress() string {
	first := slices.Index(e.answered, false)
	if first < 0 {
		return "after answering every item"
	}
	left := 0
	for _, answered := range e.answered {
		if !answered {
			left++
		}
	}
	return fmt.Sprintf("leaving %d of its %d items unanswered, starting with %q", left, len(e.items), e.batch.Items[e.items[first]].ID)
}
