package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/answers"
	"evaldb/db"
	"evaldb/internal/fault"
)

// With plans scoring by an outside program or a judge, under the protocol, fingerprint and cache of a command producer.
func With(env *stage.Env, c config.Scorer, request Request, visit Visit) ([]stage.Scored, error) {
	asker, err := answers.NewAsker(env, c.Backend, c.Options)
	if err != nil {
		return nil, fmt.Errorf("scorer %s is refused: %w", c.ID.Value, err)
	}
	if c.Against.Value != "" {
		request.Reference = env.Label(stage.RunNamed(c.Against.Value))
	}
	request.withoutReference = asker.IgnoresReference
	return eachScorable(env, request, visit, func(p *Plan, s *scoring) error {
		return (&outsideScoring{Plan: p, scoring: s, config: c, asker: asker}).plan()
	})
}

// outsideScoring is one run put to one scorer.
type outsideScoring struct {
	*Plan
	*scoring
	config    config.Scorer
	asker     *answers.Asker
	outputs   []db.Output
	questions []*answers.Question // one for each output
	spent     *float64            // on this run, and not on answers that were cached
}

func (o *outsideScoring) plan() (err error) {
	if !o.reference.IsZero() {
		o.Reference = o.reference.Label()
	}
	if o.outputs, err = o.loaded.answered(); err != nil {
		return err
	}
	if o.config.Backend.Chat != nil {
		if err := o.checkJudgesName(); err != nil {
			return err
		}
		o.Judge = db.Metric{Name: o.config.ID.Value, Definition: o.asker.Definition}
	}
	// An item that the reference does not answer has no value, as with built-in metrics.
	o.outputs = slices.DeleteFunc(o.outputs, func(out db.Output) bool { return o.truth != nil && o.truth[out.Item] == nil })
	for _, out := range o.outputs {
		q := &answers.Question{ID: out.Item, Member: o.loaded.describe(out.Item), Output: out.Text, Reference: o.truth[out.Item]}
		if out.Repeat != 0 {
			q.ID = fmt.Sprintf("%s#%d", out.Item, out.Repeat)
		}
		if o.config.Against.Value != "" && o.run.ID == o.reference.ID { // every repeat ties with itself
			q.Reference = q.Output
		}
		o.questions = append(o.questions, q)
	}
	if err := o.asker.LookUp(o.questions); err != nil {
		return err
	}
	if open := answers.Unanswered(o.questions); len(open) > 0 {
		o.Computed, o.work = []string{o.config.ID.Value}, []func() error{func() error { return o.ask(open) }, o.record}
		return o.asker.Check(open)
	}
	return o.planCached()
}

// checkJudgesName keeps a judge from taking the place of a built-in metric, or of a score that came with the run.
func (o *outsideScoring) checkJudgesName() error {
	name := o.config.ID.Value
	held, err := o.env.DB.SeriesOf(o.run.Ref)
	if slices.Contains(MetricNames(), name) || slices.ContainsFunc(held, func(e db.SeriesEntry) bool { return e.Metric == name && e.Step == o.run.ID }) {
		return config.Fault{Pos: o.config.ID.Pos, WayOut: "Give the judge's metric a name of its own",
			Message: fmt.Sprintf("%s is a built-in metric or one of the run's own, and a judge never replaces those", name)}
	}
	return err
}

// planCached compares the cached answers with the run's series. That it has one is not
// enough: the cache may have answered an item since, for another run.
func (o *outsideScoring) planCached() error {
	series := o.series()
	if _, err := o.findSeries(o.scoring, metricsOf(series)); err != nil {
		return err
	}
	held, err := o.env.DB.SeriesOf(o.run.Ref)
	for _, one := range series {
		items := map[string]bool{}
		for _, m := range one.Values {
			items[m.Item] = true
		}
		if slices.ContainsFunc(held, func(e db.SeriesEntry) bool {
			return e.Current && e.Metric == one.Metric.Name && e.Definition == one.Metric.Definition && e.N < int64(len(items))
		}) {
			o.Computed = append(o.Computed, one.Metric.Name)
		}
	}
	if len(o.Computed) > 0 {
		o.work = []func() error{o.record}
	}
	return err
}

func (o *outsideScoring) ask(open []*answers.Question) error {
	if err := o.asker.Ready(); err != nil {
		return err
	}
	before, callsBefore, _ := o.env.Budget.Spent()
	err := o.asker.AnswerAll("scoring "+o.Run, open, func(q *answers.Question, answer backend.Answer, _ func() (db.Content, error)) error {
		if answer.Error == "" && answer.Scores == nil {
			return fault.New("the scorer's answer for %q has no scores", q.ID).
				WithHint("Answer with {\"id\": ..., \"scores\": {\"NAME\": NUMBER}}")
		}
		return nil
	})
	if err != nil {
		return err
	}
	if after, calls, known := o.env.Budget.Spent(); known && calls > callsBefore {
		o.spent = new(after - before)
	}
	if failed, message := o.asker.Failures(o.questions); len(failed) == len(o.questions) {
		return fmt.Errorf("the scorer failed on every item; for %s it said: %s", failed[0], message)
	} else if len(failed) > 0 {
		o.env.Notef("%s: the scorer failed on %s, which have no value and are tried again next time; for %s it said: %s",
			o.Run, stage.Abbreviate(failed), failed[0], message)
	}
	return nil
}

func (o *outsideScoring) series() []*db.Series {
	byName := map[string]*db.Series{}
	for i, q := range o.questions {
		for name, value := range q.Answer.Scores {
			if strings.HasSuffix(name, chat.OrderDecided) && o.run.ID == o.reference.ID {
				continue
			} else if byName[name] == nil {
				metric := db.Metric{Name: name, Direction: o.config.Backend.Directions.Of(name), Definition: cmp.Or(o.asker.Definition, "command "+o.asker.Fingerprint.Key()[:16])}
				if !o.reference.IsZero() {
					metric = o.against(metric)
				}
				byName[name] = &db.Series{Run: o.run.Ref, Metric: metric, Origin: db.Computed, PerItem: true}
			}
			byName[name].Add(o.outputs[i].Item, o.outputs[i].Repeat, value)
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *db.Series) int { return cmp.Compare(a.Metric.Name, b.Metric.Name) })
}

func metricsOf(series []*db.Series) (metrics []db.Metric) {
	for _, one := range series {
		metrics = append(metrics, one.Metric)
	}
	return metrics
}

// record stores a snapshot of the cache as the run's series.
func (o *outsideScoring) record() error {
	record := &db.Record{Series: o.series()}
	models, err := o.asker.Models("the judge of "+o.Run, o.questions)
	if err != nil {
		return err
	}
	record.Params = db.JSON(struct {
		Fingerprint backend.Fingerprint `json:"fingerprint"`
		Settings    jsontext.Value      `json:"settings"`
		Models      []string            `json:"models,omitempty"`
		Spent       *float64            `json:"spent_usd,omitzero"`
	}{o.asker.Fingerprint, o.asker.Settings, models, o.spent})
	o.Computed, o.Cached, o.Steps = nil, nil, nil
	if len(record.Series) == 0 {
		return nil
	}
	for _, one := range record.Series {
		if o.Cached = append(o.Cached, one.Metric.Name); strings.HasSuffix(one.Metric.Name, chat.OrderDecided) {
			o.env.Notef("%s: the order of the two outputs decided %d of %d verdicts", o.Run, countOnes(one), len(one.Values))
		}
	}
	return o.env.DB.WriteFinished(func(tx *db.Tx) (err error) {
		about := func(i int) db.Remark { return db.Remark{Item: o.outputs[i].Item, Repeat: o.outputs[i].Repeat} }
		if record.Remarks, err = o.asker.Remarks(tx, o.questions, about); err != nil {
			return err
		}
		for i, q := range o.questions {
			if failure := about(i); q.Answer.Error != nil {
				failure.Kind, failure.Text = db.RemarkError, q.Answer.Error
				record.Remarks = append(record.Remarks, failure)
			}
		}
		added, err := o.recordSeries(tx, o.scoring, record)
		if added {
			o.Computed, o.Cached = o.Cached, nil
		}
		return err
	})
}
