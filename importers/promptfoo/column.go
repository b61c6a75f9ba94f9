package promptfoo

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/db"
	"evaldb/importers/evallog"
	"evaldb/importers/intake"
	"evaldb/internal/chatapi"
	"evaldb/internal/fault"
)

// columnKey is a promptIdx or, where rows lack that, -1 with a provider and prompt.
type columnKey struct {
	index           int
	provider, label string
}

type column struct {
	key                              columnKey
	providerID, providerLabel, label string
	position                         int // -1 if unknown
	head                             head
	cells                            []cell
	grading                          testGrading
	run                              *intake.Recorder
}

// totals are sums over a column's rows.
type totals struct {
	Score       jsontext.Value `json:"score"`
	Passes      float64        `json:"testPassCount"`
	Failures    float64        `json:"testFailCount"`
	Errors      float64        `json:"testErrorCount"`
	NamedScores evallog.Object `json:"namedScores"`
	Weights     evallog.Object `json:"namedScoreWeights"`
	Counts      evallog.Object `json:"namedScoresCount"`
}

// parseProvider reads a provider given by its id, or as an object.
func parseProvider(provider jsontext.Value) (id, label string) {
	var object evallog.Object
	if !evallog.Parse(provider, &object) {
		return evallog.Text(provider), ""
	}
	return evallog.Text(object["id"]), evallog.Text(object["label"])
}

func (f *file) columnOf(r *row) (c *column, err error) {
	id, providerLabel := parseProvider(r.Provider)
	label := cmp.Or(r.Prompt.Label, r.Prompt.Display)
	key := columnKey{-1, cmp.Or(providerLabel, id), label}
	if r.PromptIndex != nil {
		key = columnKey{index: *r.PromptIndex}
	}
	if c = f.columns[key]; c == nil {
		c = &column{key: key, providerID: id, providerLabel: providerLabel, label: label, grading: testGrading{}}
		f.columns[key] = c
		c.run, err = evallog.NewRun(f.job, formatName, f.source.Path)
	}
	return c, err
}

func (c *column) provider() string { return cmp.Or(c.providerLabel, c.head.Provider, c.providerID) }

// template falls back on the label, which is the template unless the user named it.
func (c *column) template() string { return cmp.Or(c.head.Raw, c.label) }

// shortProvider turns openai:chat:gpt-4o into gpt-4o, and leaves a label whole.
func (c *column) shortProvider() string {
	if c.providerLabel != "" {
		return c.providerLabel
	}
	name := evallog.LastSegment(c.provider())
	if _, model, found := strings.Cut(name, ":"); found && name == c.provider() {
		name = model
		if api, model, found := strings.Cut(name, ":"); found && slices.Contains([]string{"chat", "completion", "messages", "responses"}, api) {
			name = model
		}
	}
	return name
}

// byTest orders cells so that those with equal vars are adjacent, whatever the order of the tests.
func byTest(a, b cell) int {
	return cmp.Or(strings.Compare(a.vars, b.vars), bytes.Compare(a.Input.Hash[:], b.Input.Hash[:]),
		cmp.Compare(a.testIndex, b.testIndex), cmp.Compare(a.Line, b.Line))
}

// addCells keys each test by its vars, and a further test with the same vars as KEY-2, KEY-3 and so on.
func (f *file) addCells(run *intake.Recorder, cells []cell) error {
	slices.SortStableFunc(cells, byTest)
	// Some providers mark a refusal and say nothing of other answers, which must not make the rate 100%.
	marksRefusals := slices.ContainsFunc(cells, func(c cell) bool { return c.ending == chatapi.Refused })
	lookalikes := 0
	var occurrences int
	var keyOfGroup map[string]string
	for i, c := range cells {
		if i == 0 || cells[i-1].vars != c.vars {
			occurrences, keyOfGroup = 0, map[string]string{}
		}
		key, repeated := keyOfGroup[c.group]
		if !repeated {
			if key, occurrences = c.vars, occurrences+1; occurrences > 1 {
				key += "-" + strconv.Itoa(occurrences)
			}
		}
		isTwin := func(j int) bool {
			return j >= 0 && j < len(cells) && cells[j].Input.Hash == c.Input.Hash && (c.group == "" || cells[j].group != c.group)
		}
		twinned := isTwin(i-1) || isTwin(i+1)
		switch {
		case twinned && !c.hasVars:
			return fault.At(fault.Line(f.source.Path, c.Line), "tests have no vars, so they cannot be told apart").
				WithHint("Write the file without PROMPTFOO_STRIP_TEST_VARS")
		case c.group != "":
			keyOfGroup[c.group], c.Repeat = key, c.repeat
		case twinned:
			// They may be repeats, which are not independent evidence.
			c.Cluster = c.Input.Hash.Short()
			lookalikes++
		}
		c.Item = key
		run.AddExplanations(key, c.Repeat, c.explanations)
		item := intake.Item{Key: key, Repeat: c.Repeat, Scores: c.scores}
		if evallog.MarkEnding(&item, c.ending); c.ending == "" && c.Error == nil && marksRefusals {
			item.Mark(string(chatapi.Refused), false)
		}
		if err := cmp.Or(run.AddStored(c.Result), run.AddScores(item)); err != nil {
			return fmt.Errorf("%s:%d: %w", f.source.Path, c.Line, err)
		}
	}
	if lookalikes > 0 {
		run.Remark("%d rows have the vars and assertions of another and may be repeats, so each set of them counts as one unit", lookalikes)
	}
	return nil
}

func (f *file) save(c *column, naming evallog.Naming) error {
	run := c.run
	if err := f.addCells(run, c.cells); err != nil {
		return err
	}
	// A file of rows alone has no id, so its answers identify it.
	var answers db.Digest
	failed, ungraded := 0, 0
	for _, cell := range c.cells {
		answers = db.HashOf(string(answers[:]), cell.vars, string(cmp.Or(cell.Output, cell.Input).Hash[:]), fmt.Sprint(len(cell.scores)))
		if cell.Error != nil {
			failed++
		} else if cell.ungraded {
			ungraded++
		}
	}
	if failed > 0 {
		run.Remark("%d of %d rows ended in an error and have no value; promptfoo counts them as 0", failed, len(c.cells))
	}
	naming.Log = evallog.Log{State: answers.Short(),
		ID: db.HashOf(cmp.Or(f.evalID+f.timestamp, answers.String()), strconv.Itoa(c.position), c.provider(), c.template()).Short()}
	for name := range f.asserted {
		run.Directions[namedMetric(name)] = db.Higher
	}
	if ungraded > 0 {
		run.Remark("the grader failed on %d of %d rows, which have no success or score; promptfoo's totals count them as 0, and are left out", ungraded, len(c.cells))
	} else {
		c.head.Metrics.report(run, len(c.cells))
	}
	c.cells, c.run = nil, nil
	settings := evallog.Object{
		"provider": f.providerSettings(c), "prompt": db.JSON(c.template()), "promptfoo_version": f.version,
		"description": f.config["description"], "default_test": f.config["defaultTest"],
		"evaluate_options": f.config["evaluateOptions"], "tags": f.config["tags"],
	}
	for name, text := range map[string]string{"model": c.provider(), "eval_id": f.evalID, "created": f.timestamp} {
		if text != "" {
			settings[name] = db.JSON(text)
		}
	}
	if own := c.grading.beyond(f.config["defaultTest"]); len(own) > 0 {
		settings["test_grading"] = db.JSON(own)
	}
	conditions := map[string]string{}
	if c.template() != "" {
		conditions["prompt"] = evallog.Digest(c.template())
	}
	return evallog.Save(f.job, run, evallog.Description{Naming: naming, Settings: settings, Conditions: conditions})
}

// report turns sums into means. A column has no standard error.
func (t totals) report(run *intake.Recorder, rows int) {
	counted := t.Passes + t.Failures + t.Errors
	var items int64
	if counted == float64(rows) {
		items = int64(len(run.Members))
	} else if counted > float64(rows) {
		run.Remark("the file holds %d of the column's %.0f rows", rows, counted)
	}
	mean := func(metric string, sum db.Number, divisor float64) {
		if sum.Valid {
			run.Report(metric, intake.Headline{Value: db.Known(sum.V / divisor), N: items})
		}
	}
	mean("success", db.Known(t.Passes), counted)
	mean("score", evallog.Number(t.Score), counted)
	items = 0 // a named score may cover only some tests
	for name, sum := range t.NamedScores {
		divisor := cmp.Or(evallog.Number(t.Weights[name]), evallog.Number(t.Counts[name]))
		if !divisor.Valid && t.Counts != nil && run.Values(namedMetric(name)) == nil {
			divisor = db.Known(1) // a derived metric, which is no sum
		}
		mean(namedMetric(name), evallog.Number(sum), divisor.V)
	}
}

// providerSettings returns the column's entry of config.providers, if just one fits.
func (f *file) providerSettings(c *column) jsontext.Value {
	var providers, fitting []jsontext.Value
	evallog.Parse(f.config["providers"], &providers)
	for _, provider := range providers {
		id, label := parseProvider(provider)
		if len(providers) == 1 || label == c.providerLabel && (label != "" || id == c.providerID || strings.HasSuffix(id, ":"+c.providerID)) {
			fitting = append(fitting, provider)
		}
	}
	if len(fitting) > 1 && len(f.heads)%len(providers) == 0 && c.position >= 0 && c.position < len(f.heads) {
		// Columns go provider by provider, each with every prompt.
		placed := providers[c.position/(len(f.heads)/len(providers))]
		fitting = slices.DeleteFunc(fitting, func(provider jsontext.Value) bool { return !bytes.Equal(provider, placed) })
	}
	var settings evallog.Object
	if len(fitting) != 1 || !evallog.Parse(fitting[0], &settings) {
		return nil
	}
	delete(settings, "env")
	return db.JSON(settings)
}
