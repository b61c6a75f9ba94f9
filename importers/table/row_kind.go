package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/fault"
)

// A row is an item only on evidence, since a mean with an interval over rows that are runs, metrics, hits or events is a wrong figure.

// fewItems is a number of rows that could well be runs or tasks.
const fewItems = 20

// isSummary decides what a row is, unless flags or a tool's description do. It asks where the table does not show it.
func (l *layout) isSummary() (bool, error) {
	m, c := l.m, l.m.Columns
	if m.As == intake.AsSummary {
		return true, nil
	} else if l.tool.Tool != "" || l.job.Labels || l.isDataset || l.isSearch() || l.conversation != nil || m.As != "" || l.job.On != "" || c.ID != nil || c.Input+c.Output != "" || m.NumberRows || m.Repeats {
		return false, nil
	}
	runs := l.runColumns()
	hasID := l.ids != nil && !l.keyed && !isUnnamed(l.ids[0].name)
	switch step := l.steps(); {
	case l.showsAnItem():
		return false, nil
	case !hasID && l.metricNames() != nil && (l.metric == nil || len(l.likelyKeys()) == 0):
		return true, nil
	case m.Wide != "" || len(l.metrics) == 0 && l.metric == nil:
		return l.rows == 1 && !hasID && m.Wide == intake.WideRuns, nil
	case l.rows == 1 && (!hasID || l.isAggregate() || l.isOneObject && !slices.ContainsFunc(l.metrics, func(c *column) bool { return c.meaning.Tally })):
		return true, nil
	case hasID:
		// An id may merely number the runs.
		counts, err := l.distinct(l.ids, runs)
		if err != nil || l.hasOutcomes() || runs != nil && counts[0] == l.rows && counts[1] == l.rows && hasDigit(l.ids[0].first) {
			return !l.hasOutcomes(), err
		} else if l.countColumn() != nil && counts[0] <= fewItems && !isQuestion(l.ids[0].name) {
			return true, nil // a few tasks, each with the mean of its episodes
		} else if l.ids[0].name == "id" && slices.ContainsFunc(l.metrics, func(c *column) bool { return c.fractions && hasAnyWord(c.name, ofManyWords) }) {
			return false, l.askWhatARowIs()
		}
		return false, nil
	case l.hasOutcomes():
		return false, nil
	case step != "":
		return false, intake.Ask(fault.New("its rows are events, counted by %s, and not items", step),
			intake.Answer{If: "the last value of each score is wanted", Mapping: intake.Mapping{As: intake.AsSummary}})
	}
	keys := l.likelyKeys()
	counts, err := l.distinct(runs, l.free(func(c *column) bool { return isAmong(c.name, partNames) || slices.Contains(runs, c) }))
	switch {
	case err != nil, runs != nil && counts[0] == l.rows && (l.rows <= fewItems || l.isAggregate() || !l.hasProse()):
		return true, err
	case len(keys) > 0 && (!l.isAggregate() || hasAnyWord(keys[0].name, itemWords)), l.keyed && l.ids[0].isSerial() && !l.isAggregate():
		return false, nil
	case l.isAggregate() && l.seeds() == nil && l.hasLabels(), l.keyed && l.rows <= intake.MostLabels && !l.ids[0].isSerial(), counts[1] == l.rows && (runs != nil && counts[0] < l.rows || l.isAggregate()):
		return true, nil
	}
	return false, l.askWhatARowIs()
}

// linesAboutTheFile finds a first or last row that has no key and no output, as a line of settings or totals in JSON Lines has.
func (l *layout) linesAboutTheFile() (lines []int64) {
	key := cmp.Or(cmp.Or(l.ids...), l.input)
	for _, r := range []row{{l.firstLine, l.first}, {l.lastLine, l.last}} {
		if key != nil && l.tool.Tool == "" && l.firstLine < l.lastLine && l.rows > 2 && r.at(key).blank() && r.at(l.input).blank() && r.at(l.output).blank() {
			lines = append(lines, r.line)
		}
	}
	return lines
}

// showsAnItem reports an answer or a question. A lone path or a prompt's name, beside figures of many items, is neither.
func (l *layout) showsAnItem() bool {
	isText := func(c *column) bool {
		return c != nil && !c.empty() && (!l.isAggregate() || l.rows > 1 && c.varies && c.length > 25*l.rows)
	}
	if l.rows == 1 && l.ids == nil && len(l.metrics) > 0 {
		return l.output != nil && l.output.isProse() || isText(l.input) && l.input.name != "prompt" && (l.output != nil || strings.Contains(l.input.first, " "))
	}
	return isText(l.input) || isText(l.output) || len(l.truths) > 0 && (l.output != nil || l.rivals != nil || l.rows > 1 && l.truths[0].varies && isTruth(l.truths[0]))
}

// hasOutcomes reports a score that is right or wrong on each row, as no mean is.
func (l *layout) hasOutcomes() bool {
	return slices.ContainsFunc(l.metrics, func(c *column) bool {
		return c.counts[truth]+c.counts[verdict] > 0 && !l.isAggregate() || c.isLabelled && !l.isAggregate() ||
			!c.fractions && c.lowest == 0 && c.highest == 1 && (c.meaning.Tally || l.rows > 10 || !slices.ContainsFunc(l.metrics, func(c *column) bool { return c.fractions }))
	})
}

var (
	// ofManyWords name figures that one item cannot have, and aggregateWords also those that it seldom has.
	ofManyWords    = strings.Fields(`macro micro weighted auc auroc roc mcc r2 eval val train test`)
	aggregateWords = append(strings.Fields(`mean avg average median rmse rate`), ofManyWords...)
)

// isAggregate reports figures that sum up many items, or a count of those items.
func (l *layout) isAggregate() bool {
	countsItems := func(c *column) bool {
		return hasAnyWord(c.name, []string{"n", "num"}) && hasAnyWord(c.name, []string{"queries", "questions", "samples", "examples", "items"}) && c.highest > 1
	}
	return l.countColumn() != nil || l.ids == nil && l.input == nil && slices.ContainsFunc(l.numbers, countsItems) || slices.ContainsFunc(l.metrics, func(c *column) bool {
		return c.fractions && (hasAnyWord(c.name, aggregateWords) && !hasAnyWord(c.name, []string{"error"}) || hasAnyWord(c.name, []string{"accuracy", "acc"}))
	})
}

func (l *layout) countColumn() *column {
	return only(l.free(func(c *column) bool { return isAmong(c.name, countNames) && c.others() == 0 && c.highest > 1 }))
}

func only(columns []*column) *column {
	if len(columns) == 1 {
		return columns[0]
	}
	return nil
}

// steps says what counts the rows, if they are steps of training. A curve of losses may have no such column.
func (l *layout) steps() string {
	if step := cmp.Or(l.free(func(c *column) bool {
		return isAmong(c.name, stepNames) && c.others() == 0 && c.varies && c.ascents > 2*c.descents
	})...); step != nil {
		return strconv.Quote(step.name)
	}
	isLoss := func(c *column) bool { return hasAnyWord(c.name, []string{"loss"}) && c.descents > c.ascents }
	if !l.hasLabels() && slices.ContainsFunc(l.metrics, isLoss) && slices.ContainsFunc(l.metrics, func(c *column) bool { return hasAnyWord(c.name, ofManyWords) }) {
		return "their order"
	}
	return ""
}

func (l *layout) seeds() *column {
	return cmp.Or(l.free(func(c *column) bool { return isAmong(c.name, []string{"seed", "trial", "rollout"}) && c.varies })...)
}

// labelColumns lists, in the file's order, the columns that could say what a row is of.
func (l *layout) labelColumns() []*column {
	labels := slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool {
		return !c.varies || c.structured || slices.Contains(l.metrics, c) || c == l.value || c == l.output || c == l.failure || slices.Contains(l.truths, c) && (isTruth(c) || l.output != nil || l.rivals != nil) ||
			c.fractions && c.others() == 0 && c.manyNumbers || l.taken[c] == "metadata"
	})
	return inFileOrder(labels)
}

func (l *layout) hasProse() bool {
	return slices.ContainsFunc(l.metadata, func(c *column) bool { return c.isProse() && c.varies })
}

func (l *layout) hasLabels() bool {
	return slices.ContainsFunc(l.labelColumns(), func(c *column) bool { return c.others() > 0 || !isUnnamed(c.name) && !c.namedAsIndex() && !c.fractions })
}

// runColumns lists those that name a run, by their own names or their values.
func (l *layout) runColumns() []*column {
	if l.run != nil {
		return []*column{l.run}
	}
	runs := slices.DeleteFunc(l.labelColumns(), func(c *column) bool { return c.others() == 0 || !isAmong(c.name, runNames) && !c.namesModels() })
	if len(runs) == 0 {
		return nil
	}
	return runs
}

// metricNames returns the column whose values name metrics, or nil.
func (l *layout) metricNames() *column {
	isNamedSo := func(c *column) bool {
		return c.others() > 0 && !c.structured && isAmong(c.name, []string{"metric", "metrics", "metricname", "measure"}) && (c.varies || len(l.metrics) == 0 || l.named("score") != nil)
	}
	holdsNames := slices.DeleteFunc(l.labelColumns(), func(c *column) bool { return c.others() == 0 || 2*c.scoreNames < min(c.others(), enoughNames) })
	if slices.ContainsFunc(l.metrics, func(c *column) bool { return c.name != "score" && c.meaning.Plain }) {
		holdsNames = nil // as in a report that has an accuracy beside its classes
	}
	return cmp.Or(l.metric, cmp.Or(l.free(isNamedSo)...), cmp.Or(holdsNames...))
}

// askWhatARowIs puts items first where the rows are many, or have scores that each item has.
func (l *layout) askWhatARowIs() error {
	items := intake.Answer{If: "each row is an item, in the same order in every run", Mapping: intake.Mapping{NumberRows: true}}
	key, err := l.uniqueLabel(func(c *column) bool {
		return c.others() > 0 || c.namedAsIndex() || !isUnnamed(c.name) && l.runColumns() != nil || slices.Contains(l.likelyKeys(), c)
	})
	if key != nil {
		items = intake.Answer{If: "each row is an item", Mapping: intake.Mapping{Columns: intake.Columns{ID: intake.Names{key.name}}}}
	}
	answers := []intake.Answer{{If: "each row sums up a run or a part of one", Mapping: intake.Mapping{As: intake.AsSummary}}, items}
	areRatings := !slices.ContainsFunc(l.metrics, func(c *column) bool { return c.fractions || c.highest > 10 })
	if (areRatings || l.rows > fewItems || l.hasProse()) && !l.isAggregate() || slices.ContainsFunc(l.metrics, func(c *column) bool {
		return hasAnyWord(c.name, []string{"reward"}) && !hasAnyWord(c.name, aggregateWords)
	}) {
		slices.Reverse(answers)
	}
	return cmp.Or(err, intake.Ask(fault.New("nothing shows whether a row is an item or a summary of many"), answers...))
}
