package score

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/classes"
	"evaldb/internal/fault"
	"evaldb/internal/statistic"
	"evaldb/internal/suggest"
	"evaldb/internal/textmetric"
)

func isOfClasses(m textmetric.Metric) bool {
	return slices.Contains(textmetric.OfLabels, m.Name) || slices.Contains(textmetric.OfProbabilities, m.Name)
}

// hasProbabilities reports a run that was imported with them, and so has something to score even without outputs.
func (l *loadedRun) hasProbabilities() bool {
	return strings.Contains(string(l.Params), `"`+classes.ProbabilitiesField+`"`) || strings.Contains(string(l.Params), `"`+classes.ScoresField+`"`)
}

// blanks returns an output without text wherever an item has no error and no answer. A classifier is wrong there.
func (l *loadedRun) blanks() (blank []db.Output) {
	hasRow := make(map[string]bool, len(l.Members))
	for _, o := range l.Outputs {
		if hasRow[o.Item] = true; o.Text == nil && o.Error == nil {
			blank = append(blank, o)
		}
	}
	for _, m := range l.Members {
		if !hasRow[m.Item] {
			blank = append(blank, db.Output{Item: m.Item})
		}
	}
	return blank
}

// settleClasses checks the series of classes that were just measured, and makes their rows fit to store.
func (t *textScoring) settleClasses(all []*db.Series) error {
	var ranks map[float64]float64
	for _, series := range all {
		switch name := series.Metric.Name; {
		case slices.Contains(textmetric.OfProbabilities, name) && len(series.Values) == 0:
			return fault.New("%s needs a probability for each class of %s, or for one of two", name, t.reference.Label()).
				WithHint("Import the run with --probability-column. Scores outside 0 to 1 give auc, but no brier")
		case series.Metric.Statistic == statistic.AUC:
			rankScores(series.Values)
			continue
		case !slices.Contains(textmetric.OfLabels, name):
			continue
		case ranks == nil:
			var err error
			if ranks, err = t.reportOutside(series.Values); err != nil {
				return err
			}
		}
		for i, m := range series.Values {
			if series.Metric.Statistic == "" {
				series.Values[i].Row = ""
			} else if m.Row.At(1) < 1 {
				series.Values[i].Row = statistic.RowOf(m.Row.At(0), -ranks[m.Row.At(1)])
			}
		}
	}
	return nil
}

func rankScores(values []db.Measurement) {
	rows := make([][]float64, len(values))
	for i, m := range values {
		rows[i] = m.Row.Numbers()
	}
	for i, row := range statistic.Ranked(rows) {
		values[i].Row = statistic.RowOf(row...)
	}
}

// reportOutside tells of the predictions that are no class, and ranks their hashes from 0, the commonest first.
func (t *textScoring) reportOutside(values []db.Measurement) (ranks map[float64]float64, err error) {
	set := t.references.Classes()
	if twins := set.Twins(); len(twins) > 0 {
		t.env.Notef("%s: %s tells apart classes that differ only in spelling: %s", t.Run, t.reference.Label(), quoted(twins))
	}
	counts, example, outside := map[float64]int{}, map[float64]reply{}, 0
	for _, m := range values {
		if hash := m.Row.At(1); hash < 1 {
			counts[hash], example[hash], outside = counts[hash]+1, reply{m.Item, m.Repeat}, outside+1
		}
	}
	ranks = map[float64]float64{}
	var commonest []string
	for rank, hash := range slices.SortedFunc(maps.Keys(counts), func(a, b float64) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		if ranks[hash] = float64(rank); rank < 3 {
			at := slices.IndexFunc(t.outputs, func(o db.Output) bool { return reply{o.Item, o.Repeat} == example[hash] })
			texts, err := t.env.DB.ReadTextBatch(0, 1, func(int) []*db.Text { return []*db.Text{t.outputs[at].Text} })
			if err != nil {
				return nil, err
			}
			commonest = append(commonest, texts[0][0].Text)
		}
	}
	if outside > 0 && outside == len(values) {
		return nil, fault.New("no prediction is among the classes: the run has %s, and %s has %s", quoted(commonest), t.reference.Label(), quoted(set.Names)).
			WithHint("Give both the same names or codes. To take the class from a longer reply, add --extract REGEX;\nif the outputs are probabilities, import them with --probability-column")
	} else if outside > 0 {
		t.env.Notef("%s: %d of %d predictions are empty or none of the classes, and count as wrong; the commonest: %s", t.Run, outside, len(values), quoted(commonest))
	}
	return ranks, nil
}

func quoted(texts []string) string {
	var all []string
	for _, text := range texts {
		all = append(all, fmt.Sprintf("%.30q", text))
	}
	return suggest.List(all, 6)
}
