package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// layout is what each column of a table was taken to be. A nil column is one that it lacks.
type layout struct {
	*grid
	job  *intake.Job
	tool *tool // whose file it is; never nil, but may describe nothing
	// flags name the columns that the user did.
	flags     intake.Columns
	isDataset bool
	columns   []*column
	taken     map[*column]string // each special column's role
	rows      int

	// ids make an item's key. Without any, the key is the hash of its input.
	ids                                                               []*column
	run, repeat, input, output, reference, failure, cluster, itemType *column
	metric, value                                                     *column // of the long form
	metrics, metadata                                                 []*column
	leftOut                                                           []string
	// grouping gives the clusters, if no column is named as the cluster and a usual one groups the items.
	grouping *grouping
	// failuresByMetric says that in the long form an error is one value's, not the item's.
	failuresByMetric bool
	// numbersRepeats says that an item's rows are its repeats, in order.
	numbersRepeats bool
	// totals are the lines of rows that sum up others.
	totals map[int64]bool
}

// observe reads a table through, to learn what its columns hold.
func observe(job *intake.Job, g *grid, t *tool, flags intake.Columns) (*layout, error) {
	l := &layout{grid: g, job: job, tool: t, flags: flags, taken: map[*column]string{}}
	err := l.eachRow(func(r row) error {
		for len(l.columns) < len(g.names) {
			l.columns = append(l.columns, &column{index: len(l.columns), name: g.names[len(l.columns)]})
		}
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
		err = fault.At(g.place, "has no rows").WithHint("A table needs a row for each item, below its header if it has one")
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
	return slices.ContainsFunc(l.job.Shape.Missing, isCode) || slices.ContainsFunc(l.tool.missing, isCode)
}

// settle decides what the columns are, and refuses a table that could be misread.
func (l *layout) settle() error {
	for _, decide := range []func() error{l.assignRoles, l.sortColumns, l.settleKind, l.findKey, l.checkNumberedColumns, l.checkCodes} {
		if err := decide(); err != nil {
			return fmt.Errorf("%s: %w", l.place, err)
		}
	}
	for _, look := range []func() error{l.findTotals, l.tellRowsApart, l.checkErrorColumn, l.checkRepeats, l.checkUnits, l.checkLongForm, l.findClusters} {
		if err := look(); err != nil {
			return err
		}
	}
	return nil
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

// isExpected reports a column that its name, a flag or the tool says is a score.
func (l *layout) isExpected(c *column) bool {
	isName := func(flag string) bool { return columnName(flag) == c.label }
	return c.direction != db.Neither && c.direction != "" || db.KnownDirection(c.label) != db.Neither && l.tool.name == "" ||
		slices.ContainsFunc(slices.Concat(l.job.HigherIsBetter, l.job.LowerIsBetter, []string{l.job.Shape.Metric}, slices.Collect(maps.Keys(l.job.Worst))), isName)
}

// sortColumns makes each column without a role a metric or metadata, or leaves it out.
func (l *layout) sortColumns() error {
	var marks mark
	for _, c := range l.columns {
		c.label, c.direction = l.labelOf(c), cmp.Or(l.directions[c.name], l.tool.directionOf(c.name))
		expected := l.isExpected(c) || l.job.Shape.Labels && c.counts[verdict] > c.counts[words]
		mayBeMetric := !l.isDataset && !describesItems(c) && (expected || !c.namedAsIndex() && !isGroupName(c.label) && !content.IsField(c.name) && (l.tool.name == "" || c.direction != ""))
		switch {
		case l.taken[c] == "metadata" || l.taken[c] == "" && slices.Contains(l.job.Shape.Words, c.name) && !l.isExpected(c):
			l.taken[c], l.metadata = "metadata", append(l.metadata, c)
		case l.taken[c] != "":
		case isUnnamed(c.name) && !c.notWhole:
			if !c.empty() {
				l.leftOut = append(l.leftOut, c.name+" (a row index)")
			}
		case mayBeMetric && !expected && (c.looksLikeDates() || c.looksLikeUnixTimes()):
			l.job.Note("%s: column %q is kept as metadata, since all its numbers look like dates\n  If it is a metric, name it with --higher-is-better or --lower-is-better", l.place, c.name)
			l.metadata = append(l.metadata, c)
		case mayBeMetric && c.holdsLabels() && c.counts[verdict] <= c.counts[words] && (expected && l.tool.name == "" || strings.HasPrefix(c.name, "scores.")):
			c.takeAsLabels()
			l.metrics = append(l.metrics, c)
		case mayBeMetric && c.isMetric(expected) && (l.tool.name == "" || c.counts[words] <= c.numbers()):
			l.metrics, marks = append(l.metrics, c), marks|c.marks
		case c.empty():
			// A JSON object that is null in some rows has its members as columns.
			if !slices.ContainsFunc(l.names, func(name string) bool { return strings.HasPrefix(name, c.name+".") }) {
				l.leftOut = append(l.leftOut, c.name+" (empty)")
			}
		default:
			l.metadata = append(l.metadata, c)
		}
	}
	if l.takeWordsAsScores(); l.value != nil {
		marks |= l.value.marks
	}
	for _, c := range l.columns {
		c.settleMark(marks, l.semicolons)
	}
	if name := l.job.Shape.Metric; name != "" && l.job.Shape.Wide == "" && l.named(columnName(name)) == nil {
		return fault.New("--metric names %q, and there is no such column", name).WithHint("For a column of each run, repeat or item, add --wide")
	}
	return nil
}

// takeWordsAsScores finds the scores of a table that has no numbers: pass and fail, or labels under a name such as grade.
func (l *layout) takeWordsAsScores() {
	if len(l.metrics) > 0 || l.isDataset || l.metric != nil || l.job.As == intake.AsReference {
		return
	}
	l.metadata = slices.DeleteFunc(l.metadata, func(c *column) bool {
		switch {
		case l.taken[c] != "" || describesItems(c) || content.IsField(c.name):
			return false
		case c.outcomes == c.others() && c.numbers() == 0:
			c.direction = db.Higher
		case c.outcomes > c.counts[words] && c.numbers() == 0 && !c.manyWords && isFault(c.firstWords) && isAmong(c.name, gradeNames):
			c.direction = db.Higher // so that the word is refused, with its line
		case c.holdsLabels() && isAmong(c.name, gradeNames):
			c.takeAsLabels()
		default:
			return false
		}
		l.metrics = append(l.metrics, c)
		return true
	})
}

// describesItems reports a column that is no metric, whatever it holds.
func describesItems(c *column) bool {
	return c.namedAsDate() || isUnnamed(c.name) || strings.HasPrefix(c.name, "metadata.")
}

// labelOf drops a wrapper's name, so that {"scores": {"f1": 1}} is the metric f1.
func (l *layout) labelOf(c *column) string {
	wrapper, inner, _ := strings.Cut(c.name, ".")
	if inner == "" || !slices.Contains(wrappers, wrapper) && !(wrapper == "stats" && l.tool.name != "") || l.named(inner) != nil ||
		slices.ContainsFunc(wrappers, func(other string) bool { return other != wrapper && l.named(other+"."+inner) != nil }) {
		return c.name
	}
	return columnName(inner)
}

// String says what the columns were taken to be. An id, input or output under that name goes without saying.
func (l *layout) String() string {
	var parts, byName []string
	if l.tool.name != "" {
		parts = append(parts, "read as "+l.tool.name+"'s results")
	}
	if len(l.ids) == 0 {
		parts = append(parts, "items are keyed by the hash of their input")
	}
	for _, c := range l.columns {
		switch role := l.taken[c]; {
		case role == "" || role == "metadata":
		case role == "run" && l.job.Shape.Labels && l.flags.Run != "":
			parts = append(parts, fmt.Sprintf("labeller from %q", c.name))
		case c.name == partColumn:
			parts = append(parts, "each column of numbers is one "+strings.Replace(role, "id", "item", 1))
		case c.name != role:
			parts = append(parts, fmt.Sprintf("%s from %q", role, c.name))
		case role != "id" && role != "input" && role != "output":
			byName = append(byName, c.name)
		}
	}
	if l.numbersRepeats {
		parts = append(parts, "an item's rows are its repeats")
	}
	add := func(what string, names []string) {
		if len(names) > 0 {
			parts = append(parts, what+": "+suggest.List(names, 30))
		}
	}
	add("special columns", byName)
	add("metrics", labelsOf(l.metrics))
	add("metadata", labelsOf(l.metadata))
	add("left out", l.leftOut)
	return strings.Join(parts, "; ")
}

func labelsOf(columns []*column) (names []string) {
	for _, c := range columns {
		names = append(names, cmp.Or(c.label, c.name))
	}
	return names
}

// readings says what each column becomes, in the file's order.
func (l *layout) readings() (all []intake.Reading) {
	for _, c := range slices.SortedFunc(slices.Values(l.columns), func(a, b *column) int { return a.index - b.index }) {
		becomes := cmp.Or(l.taken[c], "left out")
		switch {
		case c.isLabelled:
			becomes = "a share for each of " + intake.Some(slices.Sorted(slices.Values(c.labels)))
		case slices.Contains(l.metrics, c):
			becomes = "metric " + c.label
		case l.taken[c] == "" && slices.Contains(l.metadata, c):
			becomes = "metadata"
		}
		if l.grouping != nil && l.grouping.column == c {
			becomes += " and cluster"
		}
		all = append(all, intake.Reading{Place: l.place, Column: c.name, Becomes: becomes})
	}
	return all
}
