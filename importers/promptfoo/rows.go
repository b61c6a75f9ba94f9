package promptfoo

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
	"evaldb/internal/chatapi"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
)

const maxColumns = 5000

type row struct {
	PromptIndex *int           `json:"promptIdx"`
	TestIndex   int64          `json:"testIdx"`
	RepeatGroup string         `json:"repeatGroupId"`
	RepeatIndex int64          `json:"repeatIndex"`
	Vars        jsontext.Value `json:"vars"`
	Provider    jsontext.Value `json:"provider"`
	Prompt      struct {
		Label   string `json:"label"`
		Display string `json:"display"`
	} `json:"prompt"`
	TestCase struct {
		Vars        jsontext.Value `json:"vars"`
		Assert      jsontext.Value `json:"assert"`
		Threshold   jsontext.Value `json:"threshold"`
		Options     jsontext.Value `json:"options"`
		Description jsontext.Value `json:"description"`
		Metadata    evallog.Object `json:"metadata"`
	} `json:"testCase"`
	Response *struct {
		Output       jsontext.Value `json:"output"`
		Error        jsontext.Value `json:"error"`
		Cached       bool           `json:"cached"`
		Tokens       evallog.Object `json:"tokenUsage"`
		FinishReason jsontext.Value `json:"finishReason"`
		IsRefusal    jsontext.Value `json:"isRefusal"`
	} `json:"response"`
	Grading struct {
		Weights    evallog.Object `json:"namedScoreWeights"`
		Components []component    `json:"componentResults"`
	} `json:"gradingResult"`
	Success       jsontext.Value `json:"success"`
	Score         jsontext.Value `json:"score"`
	NamedScores   evallog.Object `json:"namedScores"`
	Error         jsontext.Value `json:"error"`
	FailureReason *int           `json:"failureReason"`
	Latency       jsontext.Value `json:"latencyMs"`
	Cost          jsontext.Value `json:"cost"`
}

// component is the result of one assertion.
type component struct {
	Assertion struct {
		Metric string   `json:"metric"`
		Weight *float64 `json:"weight"`
	} `json:"assertion"`
	Metadata struct {
		GraderError jsontext.Value `json:"graderError"`
	} `json:"metadata"`
	Reason jsontext.Value `json:"reason"`
}

// unreadVerdicts start the reasons that promptfoo itself writes when it cannot parse a grader's reply.
// In a file without graderError they are the only sign of that.
var unreadVerdicts = []string{
	"Could not extract JSON from llm-rubric response", "llm-rubric produced malformed response",
	"Model grader produced a malformed response", "Factuality checker output did not match expected format",
	"LLM-proposed evaluation steps are not in JSON format", "LLM-proposed evaluation result is not in JSON format",
}

func (c component) graderFailed() bool {
	if c.Metadata.GraderError.Kind() == 't' {
		return true
	}
	reason := evallog.Text(c.Reason)
	return slices.ContainsFunc(unreadVerdicts, func(start string) bool { return strings.HasPrefix(reason, start) })
}

// explanations are the assertions' reasons, but for the one that promptfoo gives every plain pass.
func (r *row) explanations() (all []intake.Explanation) {
	for _, c := range r.Grading.Components {
		if reason, name := evallog.Text(c.Reason), r.metricOf(c); reason == "Assertion passed" {
			continue
		} else if r.NamedScores[name] != nil {
			all = append(all, intake.Explanation{Metric: namedMetric(name), Text: reason})
		} else {
			all = append(all, intake.Explanation{Metric: "score", Text: reason})
		}
	}
	return all
}

// metricOf fills in the test's variables, as promptfoo does in the name of an assertion's score.
func (r *row) metricOf(c component) string {
	if !strings.Contains(c.Assertion.Metric, "{{") {
		return c.Assertion.Metric
	}
	var vars prompt.Values
	evallog.Parse(r.Vars, &vars)
	template, _ := prompt.Parse("", c.Assertion.Metric)
	name, _ := template.Fill(vars)
	return name
}

// cell is what is held of a row until its item's key is known.
type cell struct {
	db.Result
	vars, group       string // a digest; the repeatGroupId
	testIndex, repeat int64
	hasVars, ungraded bool
	ending            chatapi.Ending
	scores            []intake.Score
	explanations      []db.Remark
}

func (f *file) readRow(s *intake.JSONReader) error {
	var r row
	if err := s.Decode(&r); err != nil {
		return err
	}
	if evallog.Absent(r.Success) || r.RepeatIndex < 0 {
		return s.At(fault.New("not a row of promptfoo's results, which has success").
			WithHint("Use the file as promptfoo wrote it"))
	}
	if evallog.Empty(r.Vars) && !evallog.Absent(r.TestCase.Vars) {
		r.Vars = r.TestCase.Vars
	} else if evallog.Absent(r.Vars) {
		r.Vars = jsontext.Value("{}")
	}
	column, err := f.columnOf(&r)
	if err != nil {
		return err
	}
	item := intake.Item{Line: s.Line, Parts: r.parts(), Fields: r.details()}
	c := cell{vars: evallog.Digest(r.Vars), hasVars: !evallog.Empty(r.Vars), group: r.RepeatGroup, testIndex: r.TestIndex, repeat: r.RepeatIndex + 1}
	if r.Response != nil && !evallog.Absent(r.Response.Output) {
		item.Output = intake.TextOf(evallog.Text(r.Response.Output))
	}
	if message, failed := r.failure(); failed {
		item.Error = intake.TextOf(message)
	} else {
		r.measure(&c, &item)
	}
	c.Result, c.scores = column.run.Store(&item), item.Scores
	c.explanations = column.run.StoreExplanations(r.explanations())
	for _, component := range r.Grading.Components {
		// An assertion without weight only keeps count of something, which may be good or bad.
		if weight := component.Assertion.Weight; weight == nil || *weight != 0 {
			f.asserted[r.metricOf(component)] = true
		}
	}
	column.grading.note(&r)
	if column.cells = append(column.cells, c); len(f.columns) > maxColumns {
		return s.At(fault.New("more than the limit of %d pairs of provider and prompt", maxColumns).
			WithHint("Split the evaluation"))
	}
	return f.job.Tx.Err()
}

// parts is the test itself: its variables, and the assertions that score it.
func (r *row) parts() content.Parts {
	test := content.Parts{Question: db.JSON(r.Vars)}
	if assertions := r.TestCase.Assert; !evallog.Empty(assertions) {
		// A grader's provider or config may hold its key.
		if bytes.Contains(assertions, []byte(`"provider"`)) || bytes.Contains(assertions, []byte(`"config"`)) {
			assertions = intake.WithoutSecrets(assertions)
		}
		test.Target = db.JSON(assertions)
	}
	return test
}

func (r *row) details() evallog.Object {
	details := r.TestCase.Metadata
	if !evallog.Absent(r.TestCase.Description) && details["description"] == nil {
		if details == nil {
			details = evallog.Object{}
		}
		details["description"] = r.TestCase.Description
	}
	return details
}

// failure tells an error from a failed assertion, which also fills the row's error.
func (r *row) failure() (message string, failed bool) {
	const reasonError = 2
	message = evallog.Text(r.Error)
	if r.Response != nil {
		message = cmp.Or(message, evallog.Text(r.Response.Error))
	}
	switch {
	case r.FailureReason != nil:
		return message, *r.FailureReason == reasonError
	case r.Response == nil:
		return message, r.Success.Kind() != 't'
	}
	return message, evallog.Text(r.Response.Error) != ""
}

func (r *row) measure(c *cell, item *intake.Item) {
	for _, component := range r.Grading.Components {
		if component.graderFailed() { // which promptfoo counts against the model
			c.ungraded = true
			delete(r.NamedScores, r.metricOf(component))
		}
	}
	if !c.ungraded {
		item.Score("success", evallog.Number(r.Success))
		item.Score("score", evallog.Number(r.Score))
	}
	for name, score := range r.NamedScores {
		weight := evallog.Number(r.Grading.Weights[name])
		if !weight.Valid || weight.V < 0 {
			weight.V = 1
		}
		item.Weigh(namedMetric(name), evallog.Number(score), weight.V)
	}
	if r.Response == nil {
		return
	}
	if c.ending = chatapi.LoggedEnding(evallog.Text(r.Response.FinishReason)); r.Response.IsRefusal.Kind() == 't' {
		c.ending = chatapi.Refused
	}
	// Version 1 marks an answer from the cache only by its tokens.
	tokens := r.Response.Tokens
	cached, total := evallog.Number(tokens["cached"]), evallog.Number(tokens["total"])
	if r.Response.Cached || cached.V > 0 && cached.V >= total.V {
		return
	}
	item.Score("latency_ms", evallog.Number(r.Latency))
	// promptfoo writes 0 for what a provider does not report.
	if total.V > 0 {
		input, output := wholeTokens(tokens)
		item.Score("input_tokens", input)
		item.Score("output_tokens", output)
		item.Score("total_tokens", total)
	}
	if cost := evallog.Number(r.Cost); cost.V > 0 {
		item.Score("cost", cost)
	}
}

// wholeTokens counts reasoning as output and cached tokens as input, where the provider has them only in the total.
func wholeTokens(tokens evallog.Object) (input, output db.Number) {
	var details evallog.Object
	evallog.Parse(tokens["completionDetails"], &details)
	count := func(value jsontext.Value) int64 { return int64(evallog.Number(value).V) }
	wholeInput, wholeOutput := chatapi.Counts{
		Input: count(tokens["prompt"]), Output: count(tokens["completion"]), Total: count(tokens["total"]),
		Cache: cmp.Or(count(details["cacheReadInputTokens"])+count(details["cacheCreationInputTokens"]), count(tokens["cached"])),
	}.Whole()
	if wholeInput > 0 {
		input = db.Known(float64(wholeInput))
	}
	if wholeOutput > 0 || input.Valid && wholeInput == count(tokens["total"]) {
		output = db.Known(float64(wholeOutput))
	}
	return input, output
}

// namedMetric keeps a named score apart from the row's own metrics.
func namedMetric(name string) string {
	switch name {
	case "", "success", "score", "latency_ms", "input_tokens", "output_tokens", "total_tokens", "cost":
		return "named." + name
	}
	return name
}
