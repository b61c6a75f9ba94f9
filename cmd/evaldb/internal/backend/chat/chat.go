// Package chat is the backend of hosted models. It answers an item's prompt, or judges its output.
package chat

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/chatapi"
	"evaldb/internal/conversation"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
	"evaldb/internal/transcript"
)

// Spec is a model with its prompt.
type Spec struct {
	chatapi.Endpoint
	System, Prompt prompt.Template
	InputAs        InputForm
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

func (s *Spec) offersTools() bool { return s.Params["tools"] != nil || s.Params["functions"] != nil }

// Describe keeps the price, the key, the pace and a judge's rubric out of the fingerprint, since none can change a reply.
func (s *Spec) Describe() backend.Description {
	f := backend.NewFingerprint(string(s.Provider), version, backend.Params(s.Params), transcript.Chunking{})
	for label, value := range map[string]string{"base_url": s.URL(), "model": s.Model, "prompt": s.Prompt.Source(), "system": s.System.Source()} {
		f[label] = backend.Hash(value)
	}
	d := backend.Description{Fingerprint: f, Model: s.Model, Price: s.Price, OffersTools: s.offersTools(),
		IgnoresInput: !s.uses("input"), IgnoresReference: !s.needsReference()}
	if s.takesMessages() {
		d.TextKey, d.CheckText = s.messagesKey, s.checkInput
	}
	for _, path := range slices.Concat(s.Prompt.Paths(), s.System.Paths()) {
		if _, given := s.valuesOf(backend.LoadedItem{})[path]; !given && !slices.Contains(d.Fields, path) {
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
		d.Definition = s.Rubric.definition(f)
	}
	return d
}

// valuesOf gives a template the item's fields, and its texts under their own names.
func (s *Spec) valuesOf(loaded backend.LoadedItem) prompt.Values {
	values := prompt.Values{}
	maps.Copy(values, loaded.Fields)
	values.SetText("id", loaded.ID)
	values.SetText("input", loaded.Text)
	for name, text := range s.judged(loaded) {
		values.SetText(name, *cmp.Or(text, new("")))
	}
	if loaded.Conversation != nil {
		values.SetText(backend.ConversationField, loaded.Conversation.Text())
	}
	return values
}

func (s *Spec) Check(item backend.Item) error {
	loaded := backend.LoadedItem{Item: item}
	if s.seesConversation() { // every output has one
		loaded.Conversation = conversation.Conversation{}
	}
	_, err := s.fill(loaded)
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

// afterInterrupt is how long the calls in flight, which are paid for either way, may still take.
const afterInterrupt = 8 * time.Second

// session is one batch's use of the model.
type session struct {
	*Spec
	client *chatapi.Client
	gate   *backend.Gate
}

func (s *Spec) Answer(ctx context.Context, batch backend.Batch) error {
	endpoint := s.Endpoint
	endpoint.Timeout = batch.Timeout
	client, err := chatapi.New(endpoint)
	if err != nil {
		return err
	}
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() {
		batch.Note("waiting up to %v for the calls in flight; interrupt again to give them up", afterInterrupt)
		time.AfterFunc(afterInterrupt, abandon)
	})()
	call := session{s, client, batch.Budget.NewGate()}
	return batch.Each(ctx, cmp.Or(batch.Jobs, defaultJobs), func(wanted context.Context, loaded backend.LoadedItem) (backend.Answer, error) {
		asked, err := s.fill(loaded)
		if err != nil {
			return backend.Answer{}, err
		}
		reply, err := call.ask(calls, wanted, asked)
		if failure, ok := errors.AsType[*chatapi.Error](err); ok && failure.OnlyThisQuestion() {
			return backend.Answer{Error: failure.Error()}, nil
		} else if err != nil {
			return backend.Answer{}, err
		}
		return s.answerOf(asked, reply), nil
	})
}

// ask counts what a call cost, even if its reply cannot be used. It starts none that is no longer wanted.
func (s session) ask(ctx, wanted context.Context, asked chatapi.Turn) (reply chatapi.Reply, err error) {
	if err := s.gate.Enter(); err != nil {
		return reply, err
	}
	if err = wanted.Err(); err == nil {
		reply, err = s.client.Ask(ctx, asked)
	}
	var bills []map[string]float64
	for _, usage := range reply.Paid {
		bills = append(bills, scoresOf(usage))
	}
	s.gate.Leave(s.Price, bills)
	return reply, err
}

func scoresOf(usage chatapi.Usage) map[string]float64 {
	scores := map[string]float64{}
	for name, tokens := range map[string]*int64{backend.InputTokens: usage.InputTokens, backend.CachedTokens: usage.CachedTokens, backend.OutputTokens: usage.OutputTokens} {
		if tokens != nil {
			scores[name] = float64(*tokens)
		}
	}
	if usage.Dollars != nil {
		scores[backend.Cost] = *usage.Dollars
	}
	return scores
}

// Metadata is what the server said of a reply.
type Metadata struct {
	Model      string             `json:"model,omitempty"`
	StopReason string             `json:"stop_reason,omitempty"`
	Build      string             `json:"system_fingerprint,omitempty"`
	Usage      map[string]float64 `json:"usage,omitempty"` // of a judge; a run has it as metrics
}

// ReadMetadata reads that of an answer, which has none if it failed.
func ReadMetadata(stored string) (m Metadata) {
	json.Unmarshal([]byte(stored), &m)
	return m
}

func (s *Spec) answerOf(asked chatapi.Turn, reply chatapi.Reply) backend.Answer {
	usage := scoresOf(reply.Usage)
	metadata := Metadata{Model: reply.Model, StopReason: reply.StopReason, Build: reply.Build}
	answer := backend.Answer{Scores: map[string]float64{cutOff: 0, refused: 0, empty: 0}}
	if reply.Ending != chatapi.Finished {
		answer.Scores[string(reply.Ending)] = 1
	}
	if s.Rubric != nil {
		answer.Reply, answer.Explanation, metadata.Usage = reply.Text, reply.Reasoning, usage
	} else {
		// The answer of a reply that calls tools is its calls. Any words before them are in its conversation.
		answer.Output, answer.Scores[latency] = new(cmp.Or(reply.Calls, reply.Text)), float64(reply.Latency.Microseconds())/1000
		maps.Copy(answer.Scores, usage)
		if s.offersTools() || reply.UsesTools() || reply.Reasoning != "" || asked.Earlier != nil {
			answer.Conversation = asked.Conversation(reply)
		}
	}
	answer.Metadata = string(db.JSON(metadata))
	return answer
}
