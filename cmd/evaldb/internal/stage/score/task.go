package score

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/internal/extract"
	"evaldb/internal/textmetric"
	"evaldb/internal/transcript"
)

const (
	longestLabel = 200 // bytes
	sampleSize   = 200
)

// chooseMetrics finds a run's task, and names the metrics that fit it.
func (t *textScoring) chooseMetrics() (task string, names []string, err error) {
	if t.lacking != nil { // without its texts, the task is what it was when the run was scored
		for _, e := range t.held {
			if e.Current && isBuiltInSeries(e) {
				names = append(names, e.Metric)
			}
		}
		if names == nil {
			return "", nil, t.lacking
		}
		return "", names, nil
	}
	if task, found := textmetric.TaskOf(&t.references); found {
		return task.Name, task.Defaults(&t.references), nil
	} else if t.Extract != nil {
		return "extracted answers", []string{"exact_match"}, nil
	} else if t.loaded.Run.Structured {
		return "", nil, errNotText
	}
	if fromTranscripts, err := t.readsTranscripts(); err != nil || !fromTranscripts {
		return "prose", textmetric.ProseMetrics(), err
	}
	return "prose from transcripts", append(textmetric.ProseMetrics(), textmetric.LeakChecks()...), nil
}

func isBuiltInSeries(e db.SeriesEntry) bool { return strings.Contains(e.Definition, builtInVersion) }

// readsTranscripts reports whether any of the run's first items has speakers, or a source that is a transcript.
func (t *textScoring) readsTranscripts() (bool, error) {
	if t.Boilerplate != nil || slices.ContainsFunc(t.references.Sample, func(c textmetric.Case) bool { return len(c.Speakers) > 0 }) {
		return true, nil
	}
	sources, err := t.readSample(t.outputs, func(o db.Output) []*db.Text { return []*db.Text{t.loaded.sourceOf(o.Item)} })
	return slices.ContainsFunc(sources, func(source []db.Content) bool { return transcript.Recognise(source[0].Text) }), err
}

// readSample reads the texts of the first outputs by key, so that the order in which a file was filled changes nothing.
func (t *textScoring) readSample(outputs []db.Output, textsOf func(db.Output) []*db.Text) ([][]db.Content, error) {
	outputs = slices.Clone(outputs)
	slices.SortFunc(outputs, func(a, b db.Output) int {
		return cmp.Or(strings.Compare(a.Item, b.Item), cmp.Compare(a.Repeat, b.Repeat))
	})
	textsAt := func(i int) []*db.Text { return textsOf(outputs[i]) }
	for from, to := range db.TextBatches(min(len(outputs), sampleSize), textsAt) {
		return t.env.DB.ReadTextBatch(from, to, textsAt)
	}
	return nil, nil
}

// sample fills in the cases from which a task is recognised.
func (t *textScoring) sample() error {
	outputs := slices.DeleteFunc(slices.Clone(t.outputs), func(o db.Output) bool { return t.truth != nil && t.truth[o.Item] == nil })
	batch, err := t.readSample(outputs, func(o db.Output) []*db.Text { return t.textsOf(o, true) })
	for _, texts := range batch {
		if err := checkHeld(texts[:2]); err != nil {
			t.lacking = err
		}
		if t.Extract != nil {
			texts[0].Text, _ = extract.Matching(t.Extract, extract.Reply{Text: texts[0].Text})
		}
		t.references.Sample = append(t.references.Sample, caseOf(texts, nil))
	}
	return err
}

func checkHeld(texts []db.Content) error {
	for _, text := range texts {
		if text.State != "" && !text.Held() {
			return stage.Lacking("scoring", text)
		}
	}
	return nil
}

// sumUpReferences reads all the items of the reference. Unless told to read it whole, it stops once they are plainly prose.
func (t *textScoring) sumUpReferences(whole bool) error {
	if err := t.sample(); err != nil || t.answers == nil {
		return err
	}
	answers, err := t.answers.answered()
	if err != nil {
		return err
	}
	answers = slices.DeleteFunc(answers, func(o db.Output) bool { return t.truth[o.Item] != nil && t.truth[o.Item] != o.Text })
	textsOf := func(i int) []*db.Text {
		describer := t.loaded
		if t.truth[answers[i].Item] == nil {
			describer = t.answers
		}
		return []*db.Text{answers[i].Text, describer.describe(answers[i].Item).Metadata}
	}
	t.references.Counts = map[string]int{}
	for from, to := range db.TextBatches(len(answers), textsOf) {
		batch, err := t.env.DB.ReadTextBatch(from, to, textsOf)
		if err != nil {
			return err
		}
		for _, texts := range batch {
			if !whole && len(texts[0].Text) > longestLabel {
				t.references.Counts = nil
			}
			if t.references.Add(texts[0].Text, choicesOf(texts[1])); t.references.Settled() {
				return nil
			}
		}
	}
	return nil
}
