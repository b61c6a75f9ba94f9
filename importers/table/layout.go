package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/metricname"
)

// layout is what each column of a table was taken to be. A nil column is one that it lacks.
type layout struct {
	*grid
	job  *intake.Job
	tool *intake.Mapping // whose file it is; never nil, but may describe nothing
	// m is what the user has said, with what has been settled since.
	m         intake.Mapping
	isDataset bool
	columns   []*column
	taken     map[*column]string // each special column's role
	rows      int

	first, last         []cell // of its rows
	firstLine, lastLine int64

	// ids make an item's key. Without any, the key is the hash of its input.
	ids                                                               []*column
	run, repeat, input, output, reference, failure, cluster, itemType *column
	metric, value                                                     *column // of the long form
	lists
	talk
	metrics, metadata []*column
	// otherIDs are all the columns with an id's usual name.
	otherIDs []*column
	// numbers are the fields that a flag could make metrics.
	numbers []*column
	// truths may be the right answer. rivals are the outputs of several runs.
	truths, rivals []*column
	// likely is nil unless some columns hold the probabilities of classes.
	likely  *probabilityColumns
	leftOut []string
	// measures are the columns that were made of a wide table's.
	measures []string
	// grouping gives the clusters, if no column is named as the cluster and a usual one groups the items.
	grouping *grouping
	// failuresByMetric says that in the long form an error is one value's, not the item's.
	failuresByMetric bool
	// numbersRepeats says that an item's rows are its repeats, in order.
	numbersRepeats bool
	// totals are the lines of rows that sum up others.
	totals map[int64]bool
}

var errNoRows = errors.New("has no rows")

// observe reads a table through, to learn what its columns hold.
func observe(job *intake.Job, g *grid, t *intake.Mapping, m intake.Mapping) (*layout, error) {
	l := &layout{grid: g, job: job, tool: t, m: m, taken: map[*column]string{}}
	err := l.eachRow(func(r row) error {
		for len(l.columns) < len(g.names) {
			l.columns = append(l.columns, &column{index: len(l.columns), name: g.names[len(l.columns)]})
		}
		if l.last = append(l.last[:0], r.cells...); l.rows == 0 {
			l.first, l.firstLine = slices.Clone(r.cells), r.line
		}
		l.lastLine = r.line
		for i, c := range r.cells {
			if l.isMissing(c) {
				c = cell{}
			}
			l.columns[i].observe(c)
		}
		l.rows++
		return job.Tx.Err()
	})
	if err == nil && l.rows == 0 {
		err = fault.At(g.place, "%w", errNoRows).WithHint("A table needs a row for each item, below its header if it has one")
	}
	for _, c := range l.columns {
		c.label = l.labelOf(c)
		c.meaning = metricname.Of(c.label)
	}
	slices.SortFunc(l.columns, func(a, b *column) int { return strings.Compare(a.name, b.name) })
	return l, err
}

// eachRow leaves out the rows of totals.
func (l *layout) eachRow(visit func(row) error) error {
	return l.grid.eachRow(func(r row) error {
		if len(l.totals) > 0 && l.totals[r.line] {
			return nil
		}
		return visit(r)
	})
}

// isMissing reports a value that the user or the tool has said stands for none.
func (l *layout) isMissing(c cell) bool {
	isCode := func(code string) bool {
		x, isNumber := parsePlain(code)
		return strings.EqualFold(strings.TrimSpace(c.text), code) || isNumber && read(c).form == number && read(c).value(point) == x
	}
	return slices.ContainsFunc(l.m.Missing, isCode) || slices.ContainsFunc(l.tool.Missing, isCode)
}

// inTurn takes some steps. A fault that has no line gets the table's place.
func (l *layout) inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil && !errors.As(err, new(placed)) {
			return fmt.Errorf("%s: %w", l.place, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// settleItems decides the rest of a table of items, and refuses one that could be misread.
func (l *layout) settleItems() error {
	return l.inTurn(l.settleKind, l.checkResults, l.checkLoneScore, l.checkIDs, l.findKey, l.checkCodes,
		l.findTotals, l.reviewProbabilities, l.tellRowsApart, l.checkPooledRuns, l.checkErrorColumn, l.checkRepeats, l.checkUnits, l.checkLongForm, l.checkReference, l.findClusters)
}

func (l *layout) named(name string) *column {
	if i := slices.IndexFunc(l.columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return l.columns[i]
	}
	return nil
}

// free lists the columns without a role that pass a test.
func (l *layout) free(passes func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool { return l.taken[c] != "" || c.empty() || !passes(c) })
}

func (l *layout) listing() string { return intake.Some(slices.Sorted(slices.Values(l.names))) }
