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
	"evaldb/internal/secrets"
)

// Outside is the Scorer for a program or a judge, under the protocol, fingerprint and cache of a command producer.
type Outside struct {
	Config config.Scorer
	// Fresh has it asked about every output again.
	Fresh bool

	asker *answers.Asker
}

func (o *Outside) start(env *stage.Env, request *Request) (err error) {
	if o.asker, err = answers.NewAsker(env, o.Config.Backend, o.Config.Options); err != nil {
		return fmt.Errorf("scorer %s is refused: %w", o.Config.ID.Value, err)
	}
	o.asker.Scores = true
	if against := o.Config.Against.Value; against != "" {
		request.Reference = env.Label(stage.RunNamed(against))
	}
	if request.withoutReference = o.asker.IgnoresReference; o.Fresh {
		work := db.HashOf(slices.Concat([]string{o.asker.Fingerprint.Key(), request.Reference}, slices.Sorted(slices.Values(request.Runs)), o.Config.Where)...)
		o.asker.Fresh, err = answers.StartFresh(env, work, "")
	}
	return err
}

func (o *Outside) plan(p *Plan, s *scoring) error {
	one := &outsideScoring{Plan: p, scoring: s, config: o.Config, asker: o.asker}
	if o.Config.Backend.Chat != nil {
		one.rubric = o.Config.Backend.Chat.Rubric
	}
	return one.plan()
}

func (o *Outside) finish(err error) error { return o.asker.Fresh.Finish(err) }

// outsideScoring is one run put to one scorer.
type outsideScoring struct {
	*Plan
	*scoring
	config   config.Scorer
	rubric   *chat.Rubric // nil for a program
	asker    *answers.Asker
	results  []result
	entries  []*answers.Entry
	resultOf []*result // for each entry
	asked    int
	spent    *float64 // on this run, and not on answers that were cached
	// part is the items that were chosen, and partMark names it. Both are empty for the whole run.
	part     []db.Sampled
	partMark string
}

// result is what a scorer made of one output.
type result struct {
	db.Output
	scores map[string]float64
	// failure is why the scorer gave no answer, and unread why its answer gave no score.
	failure *db.Text
	unread  string
}

func (o *outsideScoring) plan() error {
	if !o.reference.IsZero() {
		o.Reference = o.reference.Label()
	}
	outputs, err := o.loaded.answered()
	var conversations map[reply][]db.Part
	if o.asker.SeesConversations() {
		conversations = o.loaded.conversations()
		if outputs = append(outputs, o.loaded.withoutAnswer(conversations)...); len(outputs) > 0 {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	if o.rubric != nil {
		if err := o.checkJudgesName(); err != nil {
			return err
		}
		o.Judge = db.Metric{Name: o.rubric.Metrics()[0], Definition: o.asker.Definition}
	}
	if len(o.config.Where) > 0 {
		if isWhole, err := o.keepWhole(); isWhole || err != nil {
			return err
		}
		if outputs, err = o.choose(outputs); err != nil || len(outputs) == 0 {
			return err
		}
	}
	// An item that the reference does not answer has no value, as with built-in metrics.
	o.listEntries(slices.DeleteFunc(outputs, func(out db.Output) bool { return o.truth != nil && o.truth[out.Item] == nil }), conversations)
	if err := o.asker.FindQuestions(o.entries); err != nil {
		return err
	}
	if err := o.asker.LookUp(o.entries); err != nil {
		return err
	}
	if open := answers.Unanswered(o.entries); len(open) > 0 || o.asker.Fresh != nil {
		o.Computed, o.work = []string{o.config.ID.Value}, []func() error{func() error { return o.ask(open) }, o.read, o.record}
		return o.asker.Check(open)
	}
	return o.planCached()
}

func (o *outsideScoring) listEntries(outputs []db.Output, conversations map[reply][]db.Part) {
	o.results = make([]result, len(outputs))
	for i, out := range outputs {
		o.results[i].Output = out
		entry := answers.Entry{ID: out.Item, Member: o.loaded.describe(out.Item), Output: out.Text, Reference: o.truth[out.Item]}
		if entry.SetConversation(conversations[reply{out.Item, out.Repeat}]); out.Repeat != 0 {
			entry.ID = fmt.Sprintf("%s#%d", out.Item, out.Repeat)
		}
		orders := []bool{false}
		if o.rubric != nil && o.rubric.Pairwise {
			// Equal outputs tie without a call, as does every repeat with its own run.
			if orders = []bool{false, true}; o.run.ID == o.reference.ID || entry.Output.ID == entry.Reference.ID {
				orders, o.results[i].scores = nil, o.rubric.Pair(0.5, 0.5)
			}
		}
		for _, entry.Swapped = range orders {
			o.entries, o.resultOf = append(o.entries, new(entry)), append(o.resultOf, &o.results[i])
		}
	}
}

// checkJudgesName keeps a judge from taking the place of a built-in metric, or of a score that came with the run.
func (o *outsideScoring) checkJudgesName() error {
	name := o.config.ID.Value
	held, err := o.env.DB.SeriesOf(o.run.Ref)
	if IsReserved(name) || slices.ContainsFunc(held, func(e db.SeriesEntry) bool {
		return (e.Metric == name || slices.Contains(o.rubric.Metrics(), e.Metric)) && (e.Step == o.run.ID || e.Current && isBuiltInSeries(e))
	}) {
		return config.Fault{Pos: o.config.ID.Pos, WayOut: "Give the judge's metric a name of its own",
			Message: fmt.Sprintf("%s is a built-in metric or one of the run's own, and a judge never replaces those", name)}
	}
	return err
}

// planCached compares the cached answers with the run's series. That it has one is not
// enough: the cache may have answered an item since, for another run.
func (o *outsideScoring) planCached() error {
	if err := o.read(); err != nil {
		return err
	}
	series := o.series()
	if len(series) == 0 && o.rubric != nil { // recording says why
		o.Computed = []string{o.config.ID.Value}
	}
	if _, err := o.findSeries(o.scoring, metricsOf(series)); err != nil {
		return err
	}
	held, err := o.env.DB.SeriesOf(o.run.Ref)
	for _, one := range series {
		if slices.ContainsFunc(held, func(e db.SeriesEntry) bool {
			return e.Current && e.Metric == one.Metric.Name && e.Definition == one.Metric.Definition && e.N < countItems(one)
		}) {
			o.Computed = append(o.Computed, one.Metric.Name)
		}
	}
	if len(o.Computed) > 0 {
		o.work = []func() error{o.record}
	}
	return err
}

func (o *outsideScoring) ask(open []*answers.Entry) (err error) {
	if len(open) == 0 {
		return nil
	}
	if err := o.asker.Backend.Ready(); err != nil {
		return err
	}
	before, callsBefore, _ := o.env.Budget.Spent()
	o.asked, err = o.asker.AnswerAll("scoring "+o.Run, db.HashOf(o.run.Content().String(), o.reference.Content().String()), open, func(entry *answers.Entry, answer backend.Answer, _ func() (db.Content, error)) error {
		if answer.Error == "" && answer.Scores == nil {
			return fault.New("the scorer's answer for %q has no scores", entry.ID).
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
	return nil
}

// read turns the cached answers into scores.
func (o *outsideScoring) read() error {
	for i, entry := range o.entries {
		if r := o.resultOf[i]; entry.Answer.Error != nil {
			r.failure = entry.Answer.Error
		} else if o.rubric == nil {
			r.scores = entry.Answer.Scores
		}
	}
	if o.rubric != nil {
		return o.readVerdicts()
	}
	if reported := metricNames(o.series()); len(reported) > 0 {
		return o.config.Backend.Directions.Check(reported, o.env.Note)
	}
	return nil
}

// reportFailures says which outputs have no value and why. That is an error if all that were asked about have none.
func (o *outsideScoring) reportFailures() error {
	failed, message := o.asker.Failures(o.entries)
	var problems []string
	if len(failed) > 0 {
		problems = append(problems, fmt.Sprintf("the scorer failed on %s, which have no value and are tried again next time; for %s it said: %s",
			stage.Abbreviate(failed), failed[0], message))
	}
	if unread := o.describeUnread(); unread != "" {
		problems = append(problems, unread)
	}
	if len(problems) > 0 && !slices.ContainsFunc(o.resultOf, func(r *result) bool { return r.scores != nil }) {
		return answers.AllFailed{Cause: fmt.Errorf("the scorer failed on every item\n  %s", strings.Join(problems, "\n  "))}
	}
	for _, problem := range problems {
		o.env.Notef("%s: %s", o.Run, problem)
	}
	return nil
}

func (o *outsideScoring) metric(name string) db.Metric {
	metric := o.config.Backend.Directions.Metric(name, cmp.Or(o.asker.Definition, "command "+o.asker.Fingerprint.Key()[:16]))
	if o.rubric != nil && o.rubric.Categories != nil {
		metric.Direction = db.Neither
	} else if o.rubric != nil && name == o.rubric.Metric {
		metric.Scale = o.rubric.Scale()
	}
	if !o.reference.IsZero() {
		metric = o.against(metric)
	}
	metric.Definition += o.partMark
	return metric
}

func countItems(s *db.Series) int64 {
	items := map[string]bool{}
	for _, m := range s.Values {
		items[m.Item] = true
	}
	return int64(len(items))
}

func (o *outsideScoring) series() []*db.Series {
	byName := map[string]*db.Series{}
	for _, r := range o.results {
		for name, value := range r.scores {
			if strings.HasSuffix(name, chat.OrderDecided) && o.run.ID == o.reference.ID {
				continue
			} else if byName[name] == nil {
				byName[name] = &db.Series{Run: o.run.Ref, Metric: o.metric(name), Origin: db.Computed, PerItem: true}
			}
			byName[name].Add(r.Item, r.Repeat, value)
		}
	}
	for _, one := range byName {
		if o.part != nil { // the run as a whole has no figure
			one.Figure.N = countItems(one)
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

func metricNames(series []*db.Series) (names []string) {
	for _, one := range series {
		names = append(names, one.Metric.Name)
	}
	return names
}

// record stores a snapshot of the cache as the run's series.
func (o *outsideScoring) record() error {
	if err := o.reportFailures(); err != nil {
		return err
	}
	record := &db.Record{Series: o.series(), Sampled: o.part}
	models, err := o.asker.Models("the judge of "+o.Run, o.entries)
	if err != nil {
		return err
	}
	record.Params = db.JSON(struct {
		Fingerprint backend.Fingerprint `json:"fingerprint"`
		Settings    jsontext.Value      `json:"settings"`
		Models      []string            `json:"models,omitempty"`
		Spent       *float64            `json:"spent_usd,omitzero"`
		Where       []string            `json:"where,omitempty"`
	}{o.asker.Fingerprint, o.asker.Settings, models, o.spent, o.config.Where})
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
		if record.Remarks, err = o.remarks(tx); err != nil {
			return err
		}
		added, err := o.recordSeries(tx, o.scoring, record)
		if added || o.asked > 0 && o.asker.Fresh != nil {
			o.Computed, o.Cached = o.Cached, nil
		}
		return cmp.Or(err, o.asker.MarkRecorded(tx, o.entries))
	})
}

// remarks stores what the scorer said about each output, and why one has no value.
func (o *outsideScoring) remarks(tx *db.Tx) (rows []db.Remark, err error) {
	var first answers.Said
	err = o.asker.EachSaid(o.entries, func(i int, said answers.Said) {
		r, entry := o.resultOf[i], o.entries[i]
		if o.rubric != nil {
			reasoning, reply := o.replyOf(entry, said)
			said.Explanation = strings.TrimSpace(reasoning + "\n" + reply)
		}
		if entry.Swapped {
			said = answers.Said{Metadata: first.Metadata, Explanation: shownFirst + first.Explanation + shownSecond + said.Explanation}
		} else if first = said; o.rubric != nil && o.rubric.Pairwise {
			return
		}
		about := db.Remark{Item: r.Item, Repeat: r.Repeat}
		rows = append(rows, said.Rows(tx, about)...)
		if about.Kind, about.Text = db.RemarkError, r.failure; r.failure == nil && r.unread != "" {
			about.Text = tx.StoreText(secrets.FromText(r.unread))
		}
		if about.Text != nil {
			rows = append(rows, about)
		}
	})
	return rows, err
}
