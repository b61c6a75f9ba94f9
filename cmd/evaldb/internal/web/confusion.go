package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/statistic"
	"evaldb/internal/tabular"
)

// confusion is how often a classifier took each class for each other, against one reference.
type confusion struct {
	Reference string
	Predicted []string // empty where there are too many classes for a column each
	Rows      []confusionRow
}

type confusionRow struct {
	Class, Link, WrongLink string
	Precision, Recall      string
	Cells                  []confusionCell
}

type confusionCell struct {
	Predicted, Count, Change, Tone, Link string
	IsRight                              bool
	Shade                                int // 0 to 3, by its share of the class
}

const mostClassColumns = 14

// classMetric is a row whose items have classes, or nil.
func (c *candidate) classMetric() *metric {
	ofClasses := ask.Where(c.whole(), func(m *metric) bool {
		return statistic.Name(m.Metric).HasClasses() && statistic.Name(m.Metric) != statistic.AUC && m.Paired()
	})
	if len(ofClasses) == 0 || isSuite(c.Name) || c.Page.question.Unchanged {
		return nil
	}
	return ofClasses[0]
}

func (c *candidate) Classifies() bool { return c.classMetric() != nil }

func (c *comparison) addConfusion(a *ask.Asker) error {
	c.cite(a, "confusion")
	for _, one := range ask.Where(c.Candidates, (*candidate).Classifies) {
		cells, err := a.Query("confusion", c.question.Args().Set("run", one.Name))
		moves := ask.Result{Table: &tabular.Table{}}
		if err == nil && !c.Alone() {
			moves, err = a.Query("confusion", c.question.Args().Set("run", c.Baseline, one.Name))
		}
		if err != nil {
			return err
		}
		for _, own := range cells.Where(func(r tabular.Record) bool { return r.Text("true_class") != "" }).GroupBy("reference") {
			one.Confusions = append(one.Confusions, one.confusionOf(a, own, moves.Table))
		}
	}
	return nil
}

func (c *candidate) confusionOf(a *ask.Asker, cells, moves *tabular.Table) confusion {
	first, share := cells.Records()[0], unit{IsShare: true, factor: 100, after: "%"}
	t, moved := confusion{Reference: first.Text("reference")}, map[[2]string]tabular.Record{}
	classes := ask.Distinct(slices.Concat(cells.Distinct("true_class"), cells.Distinct("predicted_class"), moves.Distinct("predicted_class")), func(class string) string { return class })
	// A class's name is the text of a reference.
	names := map[string]string{}
	for i, class := range classes {
		if names[class] = class; !c.Page.Quoting {
			names[class] = fmt.Sprint("class ", i+1)
		}
		if len(classes) <= mostClassColumns {
			t.Predicted = append(t.Predicted, names[class])
		}
	}
	for _, r := range moves.Records() {
		if r.Text("reference") == t.Reference {
			moved[[2]string{r.Text("true_class"), r.Text("predicted_class")}] = r
		}
	}
	itemsOf := c.classLinks(a, t.Reference, first.Text("true_class"))
	for _, ofClass := range cells.GroupBy("true_class") {
		records, counts := ofClass.Records(), map[string]float64{}
		class := records[0].Text("true_class")
		for _, r := range records {
			counts[r.Text("predicted_class")] = number(r.Get("count"))
		}
		row := confusionRow{Class: names[class], Link: itemsOf(class, ""), Precision: share.Value(records[0].Get("precision")), Recall: share.Value(records[0].Get("recall"))}
		mistakes := ask.Where(ofClass.Distinct("predicted_class"), func(predicted string) bool { return predicted != class && counts[predicted] > 0 })
		if len(mistakes) > 0 {
			row.WrongLink = itemsOf(class, ask.OnlyWorse)
		}
		shown := classes
		if t.Predicted == nil {
			slices.SortStableFunc(mistakes, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
			shown = mistakes[:min(3, len(mistakes))]
		}
		for _, predicted := range shown {
			count, change := counts[predicted], moved[[2]string{class, predicted}].Get("change")
			cell := confusionCell{Predicted: names[predicted], Count: unit{factor: 1}.Value(tabular.RealCell(count)), Change: unit{factor: 1}.Short(change), IsRight: predicted == class,
				Shade: int(math.Ceil(3 * math.Sqrt(count/number(records[0].Get("support")))))}
			if cell.Tone = "bad"; number(change) > 0 == cell.IsRight {
				cell.Tone = "good"
			}
			// No condition selects a prediction, so a mistake has a list of its own only if it is the class's only one.
			if cell.IsRight && count > 0 {
				cell.Link = itemsOf(class, ask.OnlyBetter)
			} else if len(mistakes) == 1 && count > 0 {
				cell.Link = row.WrongLink
			}
			row.Cells = append(row.Cells, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// classLinks leads to the candidate's items of a true class, if a condition can select one. In a copy without text none can.
func (c *candidate) classLinks(a *ask.Asker, reference, anyClass string) func(class string, only ask.Only) string {
	m := c.classMetric()
	q := m.question()
	q.Reference, _, _ = strings.Cut(reference, "@")
	q.Baselines, q.Where = q.Candidates, append(slices.Clone(q.Where), "reference="+anyClass)
	canSelect := false
	if c.Page.visit != nil {
		selected, err := a.Summarize(ask.Selection{Question: q})
		canSelect = err == nil && selected.Items > 0
	}
	return func(class string, only ask.Only) string {
		where := append(slices.Clone(c.Page.question.Where), "reference="+class)
		return c.Page.linkIf(canSelect, m.address("items", where, "baseline", c.Name, "candidate", "", "reference", q.Reference, "only", string(only)))
	}
}
