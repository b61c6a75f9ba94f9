package table

import (
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

var errNoID = errors.New("no column identifies an item")

// distinct counts the different values that each set of columns has, in one reading.
func (l *layout) distinct(sets ...[]*column) ([]int, error) {
	seed, hashes := maphash.MakeSeed(), make([][]uint64, len(sets))
	err := l.eachRow(func(r row) error {
		for i, set := range sets {
			var sum uint64
			for _, c := range set {
				sum = 31*sum + maphash.String(seed, strings.TrimSpace(r.at(c).text))
			}
			hashes[i] = append(hashes[i], sum)
		}
		return l.job.Tx.Err()
	})
	counts := make([]int, len(sets))
	for i, all := range hashes {
		slices.Sort(all)
		counts[i] = len(slices.Compact(all))
	}
	return counts, err
}

// mostCandidates bounds the memory that a search among columns takes.
const mostCandidates = 16

// uniqueLabel returns the first column that passes a test and tells apart the rows of each run and repeat, or nil.
func (l *layout) uniqueLabel(passes func(*column) bool) (*column, error) {
	runs := l.runColumns()
	candidates := slices.DeleteFunc(l.labelColumns(), func(c *column) bool {
		return !passes(c) || slices.Contains(runs, c) || c.counts[missing] > 0 || c.fractions && c.others() == 0 || hasAnyWord(c.name, predictedWords) || hasAnyWord(c.name, timeWords)
	})
	var sets [][]*column
	for _, c := range candidates[:min(len(candidates), mostCandidates)] {
		sets = append(sets, slices.Concat(runs, []*column{c, l.repeat, l.metric}))
	}
	if sets == nil {
		return nil, nil
	}
	counts, err := l.distinct(sets...)
	if at := slices.Index(counts, l.rows); at >= 0 && err == nil {
		return candidates[at], nil
	}
	return nil, err
}

// timeWords name columns that differ between two runs of one item.
var timeWords = strings.Fields(`time timestamp created at uuid trace`)

// likelyKeys lists the columns with a name such as image_name, idx or layout_id.
func (l *layout) likelyKeys() []*column {
	return slices.DeleteFunc(l.labelColumns(), func(c *column) bool {
		words := wordsIn(lastPart(c.name))
		isKeyWord := func(word string) bool {
			return slices.Contains(itemWords, word) && !strings.HasSuffix(word, "s") || slices.Contains(strings.Fields("id idx index no nr num number name path key"), word)
		}
		return l.taken[c] != "" || c.fractions && c.others() == 0 || isAmong(c.name, runNames) || c.name == "name" || c.namesModels() && !hasAnyWord(c.name, itemWords) ||
			c.name != "№" && c.name != "#" && (len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !isKeyWord(word) }) && (words[len(words)-1] != "id" || isAmong(strings.TrimSuffix(c.name, "id"), slices.Concat(partNames, runNames, answerWords))))
	})
}

// findKey makes sure that items can be told apart. It is called only once rows are known to be items.
func (l *layout) findKey() error {
	if l.ids != nil || l.input != nil {
		return nil
	}
	likely := l.likelyKeys()
	key, err := l.uniqueLabel(func(c *column) bool { return slices.Contains(likely, c) })
	if key == nil && err == nil && l.conversation != nil && !l.tool.ConversationFiles {
		l.input = l.conversation
		return nil
	} else if key == nil && err == nil {
		key, err = l.uniqueLabel(func(c *column) bool { return c.others() > 0 && l.taken[c] == "" && !isLabel(c) })
	}
	if err != nil {
		return err
	} else if key == nil {
		answers := []intake.Answer{{If: "every run has its rows in the same order", Mapping: intake.Mapping{NumberRows: true}}}
		runs := l.runColumns()
		if truth := cmp.Or(l.truths...); runs == nil && truth != nil && (truth.manyLabels || truth.manyNumbers) {
			// Groups that each have the same right answers are runs.
			words := slices.DeleteFunc(l.labelColumns(), func(c *column) bool { return c.others() == 0 || c.isProse() })
			if runs, _, err = l.separating([]*column{truth}, words, func(_ *column, before, own, after int) bool { return 10*after >= 9*before*own }); err != nil {
				return err
			}
		}
		if runs != nil && l.run == nil {
			answers[0].If, answers[0].Columns.Run = answers[0].If+", and "+intake.Some(labelsOf(runs))+" names the run", namesOfColumns(runs)
		}
		// A name such as patient_id, which repeats within a run, is a cluster's.
		if len(likely) > 0 && !isGroupName(likely[0].name) {
			answer := intake.Answer{If: likely[0].name + " names the item", Mapping: intake.Mapping{Columns: intake.Columns{ID: intake.Names{likely[0].name}}}}
			answers = slices.Insert(answers, 0, answer)
		}
		return intake.Ask(fault.New("%w, and items are not paired by position unless you say so", errNoID), answers...)
	}
	const longestID = 60
	if key.length > longestID*l.rows || hasAnyWord(key.name, []string{"text", "sentence", "statement", "source"}) && key.others() > 0 {
		l.take("input", &l.input, key)
	} else {
		l.ids, l.taken[key] = []*column{key}, "id"
	}
	l.release(key)
	return nil
}

// release takes columns that were given a role late out of the metrics and fields.
func (l *layout) release(columns ...*column) {
	hasRole := func(c *column) bool { return slices.Contains(columns, c) }
	l.metrics, l.metadata, l.numbers = slices.DeleteFunc(l.metrics, hasRole), slices.DeleteFunc(l.metadata, hasRole), slices.DeleteFunc(l.numbers, hasRole)
}

func namesOfColumns(columns []*column) (names intake.Names) {
	for _, c := range columns {
		names = append(names, c.name)
	}
	return names
}

// key lists the columns that identify a row so far.
func (l *layout) key() []*column {
	if l.ids == nil {
		return []*column{l.input, l.run, l.repeat, l.metric}
	}
	return append(slices.Clip(l.ids), l.run, l.repeat, l.metric)
}

// tellRowsApart finds why ids repeat, if they do and a usual column, the tool or --repeats explains it.
func (l *layout) tellRowsApart() error {
	candidate := func(role *column, usual []string) *column {
		if role != nil {
			return nil
		}
		return only(l.free(func(c *column) bool { return c.varies && isAmong(c.name, usual) }))
	}
	run, repeat := candidate(l.run, runNames), candidate(l.repeat, repeatNames)
	if repeat != nil && (repeat.notWhole || l.m.Repeats) {
		repeat = nil
	}
	inOrder := (l.m.Repeats || l.tool.Repeats) && l.repeat == nil && l.metric == nil
	if l.isDataset || l.tool.Merges || run == nil && repeat == nil && !inOrder {
		return nil
	}
	choices := [][]*column{{nil, nil}, {run, nil}, {nil, repeat}, {run, repeat}}
	var sets [][]*column
	for _, choice := range choices {
		sets = append(sets, slices.Concat(l.key(), choice))
	}
	counts, err := l.distinct(sets...)
	best := slices.Index(counts, slices.Max(counts))
	if counts[best] == l.rows || inOrder {
		l.take("run", &l.run, choices[best][0])
		l.take("repeat", &l.repeat, choices[best][1])
		l.release(l.run, l.repeat)
		l.numbersRepeats = counts[best] < l.rows && l.repeat == nil
	}
	return err
}

// separating finds columns that tell the rows of one key apart, and returns how many keys there are with them.
// Usual names say more than other words, those more than ids, and other numbers and a row's index least.
func (l *layout) separating(key, candidates []*column, accept func(c *column, before, own, after int) bool) (found []*column, keys int, err error) {
	worth := func(c *column) float64 {
		isName := !isUnnamed(c.name) && !hasAnyWord(c.name, timeWords)
		return 8*oneIf(isUsualLabel(c)) + 4*oneIf(c.others() > 0 && !hasDigit(c.first[:1]) && c.length < longestName*l.rows) + 2*oneIf(isName && c.namedAsIndex()) + oneIf(isName)
	}
	slices.SortStableFunc(candidates, func(a, b *column) int { return cmp.Compare(worth(b), worth(a)) })
	candidates = candidates[:min(len(candidates), 2*mostCandidates)]
	for {
		known := slices.Concat(key, found)
		sets := [][]*column{known}
		for _, c := range candidates {
			sets = append(sets, []*column{c}, append(slices.Clip(known), c))
		}
		counts, err := l.distinct(sets...)
		var best *column
		for i, c := range slices.Backward(candidates) {
			if after := counts[2*i+2]; after > counts[0] && accept(c, counts[0], counts[2*i+1], after) {
				best = c
			}
		}
		if err != nil || best == nil {
			return found, counts[0], err
		}
		found = append(found, best)
	}
}

func isUsualLabel(c *column) bool {
	return c.namesModels() || isAmong(c.name, runNames) || isAmong(c.name, partNames) || isAmong(c.name, repeatNames)
}

// askWhyIDsRepeat looks for columns that the ids are crossed with, which name runs, repeats or parts of a benchmark.
func (l *layout) askWhyIDsRepeat(cause error) error {
	key := l.key()
	candidates := slices.DeleteFunc(l.labelColumns(), func(c *column) bool {
		return slices.Contains(key, c) || c.isProse() || c.manyNumbers && c.others() == 0 && !c.namedAsIndex()
	})
	crossed, keys, err := l.separating(key, candidates, func(c *column, before, own, after int) bool {
		return isUsualLabel(c) && 10*after > 13*before || (before > 1 || c.others() > 0) && 10*after >= 8*before*own || isAmong(c.name, partNames)
	})
	unique, uniqueErr := l.uniqueLabel(func(c *column) bool {
		return !slices.Contains(key, c) && (c.others() > 0 && c != l.input || c.namedAsIndex())
	})
	counts, countErr := l.distinct(slices.Concat(key, crossed), slices.Concat(key, crossed, []*column{l.input}), key, append(slices.Clip(key), l.input))
	if err := cmp.Or(err, uniqueErr, countErr); err != nil {
		return err
	}
	var asSeen, asItems intake.Mapping
	var said []string
	for _, c := range crossed {
		switch {
		case l.repeat == nil && asSeen.Columns.Repeat == "" && !c.notWhole && (isAmong(c.name, repeatNames) || hasAnyWord(c.name, []string{"run", "repeat", "sample"})):
			asSeen.Columns.Repeat, said = c.name, append(said, c.name+" numbers an item's repeats")
		case isAmong(c.name, []string{"metric", "metricname", "measure"}) && len(l.metrics) == 1:
			asSeen.Columns.Metric, asSeen.Columns.Value, said = c.name, l.metrics[0].name, append(said, c.name+" names the metric")
		case !isAmong(c.name, runNames) && !c.namesModels() && (isAmong(c.name, partNames) || c.namedAsIndex() || counts[3] > counts[2] && counts[1] == counts[0] && len(crossed) == 1):
			asSeen.Columns.ID, said = append(asSeen.Columns.ID, c.name), append(said, c.name+" is part of the key")
		default:
			asSeen.Columns.Run, said = append(asSeen.Columns.Run, c.name), append(said, c.name+" names the run")
		}
	}
	own := namesOfColumns(l.ids)
	if own == nil {
		own = intake.Names{l.input.name}
	}
	if asSeen.Columns.ID != nil {
		asSeen.Columns.ID = append(asSeen.Columns.ID, own...)
	}
	if l.run != nil && asSeen.Columns.Run != nil && l.m.Columns.Run == nil {
		asSeen.Columns.Run = slices.Insert(asSeen.Columns.Run, 0, l.run.name)
	}
	var answers []intake.Answer
	if crossed != nil {
		asItems.Columns.ID = append(namesOfColumns(crossed), own...)
		answers = []intake.Answer{{If: strings.Join(said, " and "), Mapping: asSeen}, {If: "the rows are different items of one run", Mapping: asItems}}
		if keys == l.rows {
			return intake.Ask(cause, answers...)
		}
		answers = answers[:1]
	}
	apart := intake.Answer{If: "they are different items, in the same order in every run", Mapping: intake.Mapping{NumberRows: true}}
	if unique != nil {
		apart = intake.Answer{If: "they are different items", Mapping: intake.Mapping{Columns: intake.Columns{ID: intake.Names{unique.name}}}}
	}
	others := []intake.Answer{{If: "they are repeats of one item", Mapping: intake.Mapping{Repeats: true}}, apart}
	// A few equal texts are usual in a dataset, and rows with other inputs are no repeats.
	if l.ids == nil && 10*keys > 7*l.rows || counts[1] > counts[0] {
		slices.Reverse(others)
	}
	return intake.Ask(cause, append(answers, others...)...)
}

// checkPooledRuns refuses a mean over several models' rows, where a column names them and each has as many rows, or the same questions.
func (l *layout) checkPooledRuns() error {
	c := cmp.Or(slices.DeleteFunc(l.runColumns(), func(c *column) bool { return l.taken[c] != "" || !isAmong(c.name, runNames) })...)
	if l.run != nil || l.isDataset || l.job.Labels || l.tool.Tool != "" {
		return nil
	}
	question := cmp.Or(l.input, l.named(content.MainField(labelsOf(l.metadata))), only(slices.DeleteFunc(slices.Clone(l.otherIDs), func(id *column) bool { return l.taken[id] != "" })))
	if c == nil && question != nil && question.timesFirst > 1 && l.ids != nil && l.repeat == nil && l.metric == nil {
		// Whatever its name, a column may have each of its few words once with every question.
		words := l.free(func(c *column) bool {
			return c.holdsLabels() && len(c.labels) == question.timesFirst && !slices.Contains(l.metrics, c)
		})
		found, keys, err := l.separating([]*column{question}, words, func(_ *column, before, own, after int) bool { return after == before*own })
		if err != nil || keys < l.rows || len(found) != 1 {
			return err
		}
		c = found[0]
	} else if c == nil {
		return nil
	}
	counts, err := l.distinct([]*column{c}, []*column{question}, []*column{c, question}, l.key())
	isCrossed := question != nil && 2*counts[2] > 3*counts[1]
	if err != nil || counts[3] < l.rows || !isCrossed && (l.rows%counts[0] != 0 || 3*counts[0] > l.rows) {
		return err
	}
	runs := intake.Answer{If: "it names the run", Mapping: intake.Mapping{Columns: intake.Columns{Run: intake.Names{c.name}}}}
	if isCrossed && counts[2] == l.rows {
		runs.If, runs.Columns.ID = "it names the run, and "+question.name+" the item", intake.Names{question.name}
	}
	return intake.Ask(fault.New("column %q has %d values, so its rows may be those of several runs", c.name, counts[0]), runs, c.asField("they are all one run's"))
}
