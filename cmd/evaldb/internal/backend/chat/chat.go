// Package chat is the backend of hosted models. It answers an item's prompt, or judges its output.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/chatapi"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
	"evaldb/internal/transcript"
)

// Spec is a model with its prompt.
type Spec struct {
	chatapi.Endpoint
	System, Prompt prompt.Template
	Price          *backend.Price
	// Rubric is set for a judge.
	Rubric *Rubric
}

// version is raised when the same settings can give other answers.
const version = "1"

const defaultJobs = 4

// The scores that come with each answer.
const (
	latency = "latency_ms"
	cutOff  = string(chatapi.CutOff)
	refused = string(chatapi.Refused)
	empty   = string(chatapi.Empty)
)

// LowerIsBetter lists those of them whose names do not say so.
var LowerIsBetter = []string{cutOff, refused, empty}

func (s *Spec) uses(name string) bool {
	return slices.Contains(s.Prompt.Paths(), name) || slices.Contains(s.System.Paths(), name)
}

// Describe keeps the price, the key and the pace out of the fingerprint, since none can change an answer.
func (s *Spec) Describe() backend.Description {
	f := backend.NewFingerprint(string(s.Provider), version, backend.Params(s.Params), transcript.Chunking{})
	for label, value := range map[string]string{"base_url": s.URL(), "model": s.Model, "prompt": s.Prompt.Source(), "system": s.System.Source()} {
		f[label] = backend.Hash(value)
	}
	d := backend.Description{Fingerprint: f, Model: s.Model, Price: s.Price, IgnoresReference: !s.needsReference()}
	for _, path := range slices.Concat(s.Prompt.Paths(), s.System.Paths()) {
		if _, given := s.valuesOf(backend.Question{})[path]; !given && !slices.Contains(d.Fields, path) {
			d.Fields = append(d.Fields, path)
		}
	}
	settings := struct {
		Provider chatapi.Provider `json:"provider"`
		URL      string           `json:"base_url"`
		Model    string           `json:"model"`
		System   string           `json:"system,omitempty"`
		Prompt   string           `json:"prompt"`
		Params   chatapi.Params   `json:"params,omitempty"`
		Protocol string           `json:"anthropic_version,omitempty"`
		Rubric   *Rubric          `json:"rubric,omitzero"`
	}{s.Provider, s.URL(), s.Model, s.System.Source(), s.Prompt.Source(), s.Params, "", s.Rubric}
	if s.Provider == chatapi.Anthropic {
		settings.Protocol = chatapi.AnthropicVersion
	}
	if d.Settings = db.JSON(settings); s.Rubric != nil {
		f["rubric"] = backend.Hash(string(db.JSON(s.Rubric)))
		// A local model may be named by its path.
		d.Definition = fmt.Sprintf("judge %s, rubric %.8s, in all %.16s", path.Base(s.Model), backend.Hash(f["system"]+f["prompt"]+f["rubric"]), f.Key())
		if s.Rubric.LowerIsBetter {
			d.Definition += ", lower is better"
		}
	}
	return d
}

// valuesOf gives a template the item's fields, and its texts under their own names.
func (s *Spec) valuesOf(q backend.Question) prompt.Values {
	values := prompt.Values{}
	maps.Copy(values, q.Fields)
	values.SetText("id", q.ID)
	values.SetText("input", q.Text)
	for name, text := range s.judged(q) {
		values.SetText(name, *cmp.Or(text, new("")))
	}
	return values
}

func (s *Spec) fill(q backend.Question) (asked chatapi.Question, err error) {
	values := s.valuesOf(q)
	if asked.System, err = s.System.Fill(values); err == nil {
		asked.Prompt, err = s.Prompt.Fill(values)
	}
	return asked, err
}

func (s *Spec) Check(item backend.Item) error {
	_, err := s.fill(backend.Question{Item: item})
	switch {
	case err != nil:
		return fault.New("item %q: %w", item.ID, err).WithHint("Give every item that field; an empty cell is no value. If some items have none, write {{FIELD|optional}}")
	case s.uses("input") && !item.HasInput:
		return fault.New("item %q has no input for {{input}}", item.ID).WithHint("Import it with --input-column NAME, or name a field in the prompt")
	case s.needsReference() && !item.HasReference:
		return fault.New("item %q has no reference for the prompt", item.ID).WithHint("Name one with --reference, or take {{reference}} out of the prompt")
	}
	return nil
}

func (s *Spec) Ready() error {
	_, err := chatapi.New(s.Endpoint)
	return err
}

// session is one batch's use of the model.
type session struct {
	*Spec
	ctx    context.Context
	client *chatapi.Client
	budget *backend.Budget
}

func (s *Spec) Answer(ctx context.Context, batch backend.Batch) error {
	endpoint := s.Endpoint
	endpoint.Timeout = batch.Timeout
	client, err := chatapi.New(endpoint)
	if err != nil {
		return err
	}
	call := session{s, ctx, client, batch.Budget}
	answer := call.produce
	if s.Rubric != nil {
		answer = call.judge
	}
	return batch.Each(ctx, cmp.Or(batch.Jobs, defaultJobs), func(q backend.Question) (backend.Answer, error) {
		if err := batch.Budget.Check(); err != nil {
			return backend.Answer{}, err
		}
		result, err := answer(q)
		if failure, ok := errors.AsType[*chatapi.Error](err); ok && failure.OnlyThisQuestion() {
			return backend.Answer{Error: failure.Error()}, nil
		}
		return result, err
	})
}

// ask counts what a call cost, even if its reply cannot be used.
func (s session) ask(q backend.Question) (chatapi.Reply, map[string]float64, error) {
	asked, err := s.fill(q)
	if err != nil {
		return chatapi.Reply{}, nil, err
	}
	reply, err := s.client.Ask(s.ctx, asked)
	usage, scores := reply.Usage, map[string]float64{}
	if failure, failed := errors.AsType[*chatapi.Error](err); failed {
		usage = failure.Usage
	}
	for name, tokens := range map[string]*int64{backend.InputTokens: usage.InputTokens, backend.OutputTokens: usage.OutputTokens} {
		if tokens != nil {
			scores[name] = float64(*tokens)
		}
	}
	if usage.Dollars != nil {
		scores[backend.Cost] = *usage.Dollars
	}
	if dollars, known := s.Price.Of(scores); known || err == nil {
		s.budget.Spend(dollars, known)
	}
	return reply, scores, err
}

func metadataOf(reply chatapi.Reply, usage map[string]float64) string {
	return string(db.JSON(struct {
		Model      string             `json:"model,omitempty"`
		StopReason string             `json:"stop_reason,omitempty"`
		Build      string             `json:"system_fingerprint,omitempty"`
		Usage      map[string]float64 `json:"usage,omitempty"`
	}{reply.Model, reply.StopReason, reply.Build, usage}))
}

func (s session) produce(q backend.Question) (backend.Answer, error) {
	reply, scores, err := s.ask(q)
	if err != nil {
		return backend.Answer{}, err
	}
	scores[latency], scores[cutOff], scores[refused], scores[empty] = float64(reply.Latency.Microseconds())/1000, 0, 0, 0
	if reply.Ending != chatapi.Finished {
		scores[string(reply.Ending)] = 1
	}
	return backend.Answer{Output: &reply.Text, Scores: scores, Metadata: metadataOf(reply, nil), Explanation: reply.Reasoning}, nil
}
