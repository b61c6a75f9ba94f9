package chat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/extract"
	"evaldb/internal/fault"
)

// Rubric says how a judge's reply becomes scores: by Categories, by Choices, or else on a scale from Low to High.
type Rubric struct {
	Metric  string             `json:"metric"`
	Choices map[string]float64 `json:"choices,omitempty"`
	// Categories each get a score of their own, METRIC.CATEGORY, which is 1 for the one that the reply names.
	Categories []string `json:"categories,omitempty"`
	Low        float64  `json:"low,omitzero"`
	High       float64  `json:"high,omitzero"`
	// Pairwise has it choose between two outputs. A choice's score is then the first one's share of the win.
	Pairwise      bool `json:"pairwise,omitzero"`
	LowerIsBetter bool `json:"-"`

	categories *extract.Categories // nil until a reply is read
}

// Metrics names the scores that it gives.
func (r *Rubric) Metrics() []string {
	if r.Categories == nil {
		return []string{r.Metric}
	}
	var names []string
	for _, category := range r.Categories {
		names = append(names, r.Metric+"."+category)
	}
	return names
}

// Scale returns the lowest and the highest score that it can give.
func (r *Rubric) Scale() db.Scale {
	low, high := r.Low, r.High
	if scores := slices.Collect(maps.Values(r.Choices)); len(scores) > 0 {
		low, high = slices.Min(scores), slices.Max(scores)
	}
	if r.Pairwise { // the mean of one verdict and the reverse of another
		low, high = (low+1-high)/2, (high+1-low)/2
	}
	return db.Scale{Low: db.Known(low), High: db.Known(high)}
}

// OrderDecided ends the name of the score that is 1 where a pairwise judge's two verdicts disagree.
const OrderDecided = ".order_decided"

// ComparesTwo reports a prompt with places for two outputs.
func (s *Spec) ComparesTwo() bool { return s.uses("output_a") && s.uses("output_b") }

// judged names the texts that a judge's prompt can have. To a judge of two outputs, the other run is the reference.
func (s *Spec) judged(loaded backend.LoadedItem) map[string]*string {
	switch {
	case s.Rubric == nil:
		return nil
	case s.ComparesTwo():
		return map[string]*string{"output_a": loaded.Output, "output_b": loaded.Reference}
	}
	return map[string]*string{"output": loaded.Output, "reference": loaded.Reference}
}

func (s *Spec) needsReference() bool {
	return s.Rubric != nil && (s.ComparesTwo() || s.uses("reference"))
}

func (s *Spec) seesConversation() bool {
	return s.Rubric != nil && !s.Rubric.Pairwise && s.uses(backend.ConversationField)
}

// CheckRubric refuses a judge that could not see what it is to judge.
func (s *Spec) CheckRubric() error {
	r := s.Rubric
	switch {
	case r.Pairwise && !s.ComparesTwo() && !(s.uses("output") && s.uses("reference")):
		return fault.New("its prompt has no places for two outputs").WithHint("Put {{output_a}} and {{output_b}} in it")
	case !r.Pairwise && s.ComparesTwo():
		return fault.New("its prompt compares two outputs").WithHint("Name the other run with --against RUN")
	case !r.Pairwise && !s.uses("output") && !s.seesConversation():
		return fault.New("its prompt never shows the output").WithHint("Put {{output}} or {{conversation}} in it")
	case r.Pairwise && (len(r.Choices) == 0 || slices.ContainsFunc(slices.Collect(maps.Values(r.Choices)), func(x float64) bool { return x < 0 || x > 1 })):
		return fault.New("a judge of two outputs needs choices from 0 to 1").WithHint("Write choices: {A: 1, tie: 0.5, B: 0}")
	}
	return nil
}

// definition says what makes two runs' verdicts alike. The metric's name is no part of it.
func (r Rubric) definition(asked backend.Fingerprint) string {
	r.Metric = ""
	reading := string(db.JSON(r)) + extract.VerdictVersion
	if r.Categories != nil {
		reading += " " + extract.CategoryVersion
	}
	definition := fmt.Sprintf("judge rubric %.8s, in all %.16s", backend.Hash(asked["system"]+asked["prompt"]+reading), backend.Hash(asked.Key()+reading))
	if r.LowerIsBetter {
		definition += ", lower is better"
	}
	if r.Categories != nil {
		definition += db.CategoryMark
	}
	return definition
}

// Read gives the scores of a reply. endings and metadata are those that came with it.
func (r *Rubric) Read(reply, metadata string, endings map[string]float64) (map[string]float64, error) {
	for _, ending := range LowerIsBetter {
		if endings[ending] == 1 {
			return nil, fmt.Errorf("the judge's reply is %s, with the stop reason %q", strings.ReplaceAll(ending, "_", " "), ReadMetadata(metadata).StopReason)
		}
	}
	if r.Categories != nil {
		return r.readCategory(reply)
	} else if r.Choices == nil {
		rating, err := extract.Rating(reply, r.Low, r.High)
		return map[string]float64{r.Metric: rating}, err
	}
	label, err := extract.Label(reply, slices.Sorted(maps.Keys(r.Choices)))
	return map[string]float64{r.Metric: r.Choices[label]}, err
}

func (r *Rubric) readCategory(reply string) (map[string]float64, error) {
	if r.categories == nil {
		r.categories = extract.NewCategories(r.Categories)
	}
	named, err := r.categories.Read(reply)
	scores := map[string]float64{}
	for _, name := range r.Metrics() {
		scores[name] = 0
	}
	scores[r.Metric+"."+named] = 1
	return scores, err
}

// Pair gives an output's scores from the verdicts with it shown first and shown second.
func (r *Rubric) Pair(first, second float64) map[string]float64 {
	second = 1 - second
	scores := map[string]float64{r.Metric: (first + second) / 2, r.Metric + OrderDecided: 0}
	if cmp.Compare(first, 0.5) != cmp.Compare(second, 0.5) {
		scores[r.Metric+OrderDecided] = 1
	}
	return scores
}
