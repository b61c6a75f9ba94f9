package chat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/internal/chatapi"
	"evaldb/internal/extract"
	"evaldb/internal/fault"
)

// Rubric says how a judge's reply becomes a score: by Choices, or else on a scale from Low to High.
type Rubric struct {
	Metric  string             `json:"metric"`
	Choices map[string]float64 `json:"choices,omitempty"`
	Low     float64            `json:"low,omitzero"`
	High    float64            `json:"high,omitzero"`
	// Pairwise has it choose between two outputs. A choice's score is then the first one's share of the win.
	Pairwise bool `json:"pairwise,omitzero"`
	// LowerIsBetter is in the metric's definition. It changes no reply, and so is in no cache key.
	LowerIsBetter bool `json:"-"`
}

// OrderDecided ends the name of the score that is 1 where a pairwise judge's two verdicts disagree.
const OrderDecided = ".order_decided"

// ComparesTwo reports a prompt with places for two outputs.
func (s *Spec) ComparesTwo() bool { return s.uses("output_a") && s.uses("output_b") }

// judged names the texts that a judge's prompt can have. To a judge of two outputs, the other run is the reference.
func (s *Spec) judged(q backend.Question) map[string]*string {
	switch {
	case s.Rubric == nil:
		return nil
	case s.ComparesTwo():
		return map[string]*string{"output_a": q.Output, "output_b": q.Reference}
	}
	return map[string]*string{"output": q.Output, "reference": q.Reference}
}

func (s *Spec) needsReference() bool {
	return s.Rubric != nil && (s.ComparesTwo() || s.uses("reference"))
}

// CheckRubric refuses a judge that could not see what it is to judge.
func (s *Spec) CheckRubric() error {
	r := s.Rubric
	switch {
	case r.Pairwise && !s.ComparesTwo() && !(s.uses("output") && s.uses("reference")):
		return fault.New("its prompt has no places for two outputs").WithHint("Put {{output_a}} and {{output_b}} in it")
	case !r.Pairwise && s.ComparesTwo():
		return fault.New("its prompt compares two outputs").WithHint("Name the other run with --against RUN")
	case !r.Pairwise && !s.uses("output"):
		return fault.New("its prompt never shows the output").WithHint("Put {{output}} in it")
	case r.Pairwise && (len(r.Choices) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(r.Choices)), func(x float64) bool { return x < 0 || x > 1 })):
		return fault.New("a judge of two outputs needs choices from 0 to 1").WithHint("Write choices: {A: 1, tie: 0.5, B: 0}")
	}
	return nil
}

func (r *Rubric) score(reply chatapi.Reply) (float64, error) {
	if reply.Ending != chatapi.Finished {
		return 0, fmt.Errorf("the judge's reply is %s", strings.ReplaceAll(string(reply.Ending), "_", " "))
	}
	if r.Choices == nil {
		return extract.Rating(reply.Text, r.Low, r.High)
	}
	label, err := extract.Label(reply.Text, slices.Sorted(maps.Keys(r.Choices)))
	return r.Choices[label], err
}

func (s session) judge(q backend.Question) (backend.Answer, error) {
	if !s.Rubric.Pairwise {
		return s.judgeOnce(q)
	}
	metric := s.Rubric.Metric
	if *q.Output == *q.Reference {
		return backend.Answer{Scores: map[string]float64{metric: 0.5, metric + OrderDecided: 0}}, nil
	}
	first, err := s.judgeOnce(q)
	if err != nil || first.Error != "" {
		return first, err
	}
	q.Output, q.Reference = q.Reference, q.Output
	second, err := s.judgeOnce(q)
	if err != nil || second.Error != "" {
		return second, err
	}
	shownFirst, shownSecond := first.Scores[metric], 1-second.Scores[metric]
	first.Scores = map[string]float64{metric: (shownFirst + shownSecond) / 2, metric + OrderDecided: 0}
	if cmp.Compare(shownFirst, 0.5) != cmp.Compare(shownSecond, 0.5) {
		first.Scores[metric+OrderDecided] = 1
	}
	first.Explanation = "Shown first: " + first.Explanation + "\nShown second: " + second.Explanation
	return first, nil
}

func (s session) judgeOnce(q backend.Question) (backend.Answer, error) {
	reply, usage, err := s.ask(q)
	if err != nil {
		return backend.Answer{}, err
	}
	answer := backend.Answer{Metadata: metadataOf(reply, usage), Explanation: strings.TrimSpace(reply.Reasoning + "\n" + reply.Text)}
	if score, err := s.Rubric.score(reply); err != nil {
		answer.Error = err.Error()
	} else {
		answer.Scores = map[string]float64{s.Rubric.Metric: score}
	}
	return answer, nil
}
