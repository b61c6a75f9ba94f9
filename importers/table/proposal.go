package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/suggest"
)

// mapping returns what was settled, as the flags that would ask for it. Fields and guessed clusters are what is left, and need none.
func (l *layout) mapping(given intake.Mapping) intake.Mapping {
	if l.tool.Tool != "" {
		return l.tool.With(given)
	}
	m := intake.Mapping{As: cmp.Or(l.m.As, intake.AsRun), Wide: l.m.Wide, NumberRows: l.m.NumberRows}
	if l.isDataset {
		m.As = intake.AsDataset
	}
	// A wide table's other columns are gone by now.
	name := func(c *column) string {
		if c == nil || c.name == partColumn || c.name == rowColumn || c.name == runColumn || c.name == hitsColumn || c.name == judgmentsColumn || slices.Contains(l.measures, c.name) {
			return ""
		}
		return c.name
	}
	names := func(columns ...*column) (all intake.Names) {
		for _, c := range columns {
			if name(c) != "" {
				all = append(all, c.name)
			}
		}
		return all
	}
	m.Columns = intake.Columns{ID: names(l.ids...), Run: names(l.run), Input: name(l.input), Output: name(l.output), Reference: name(l.reference), Error: name(l.failure),
		Cluster: name(l.cluster), Repeat: name(l.repeat), Type: name(l.itemType), Metric: name(l.metric), Value: name(l.value)}
	l.proposeConversation(&m.Columns)
	if slices.Contains(l.metadata, l.reference) {
		m.Columns.Metadata = names(l.reference)
	}
	if l.likely != nil && given.Columns.Probability == nil {
		m.Columns.Probability = names(l.likely.columns...)
	}
	if l.run != nil && l.run.name == runColumn {
		m.Columns.Run = l.m.Columns.Run
	}
	for _, c := range inFileOrder(l.metrics) {
		switch direction := cmp.Or(c.direction, db.KnownDirection(c.label)); {
		case slices.Contains(slices.Concat(given.HigherIsBetter, given.LowerIsBetter), c.label):
		case c.isLabelled || direction == db.Neither || l.m.Wide != "":
			m.Metrics = append(m.Metrics, c.label)
		case direction == db.Higher:
			m.HigherIsBetter = append(m.HigherIsBetter, c.label)
		default:
			m.LowerIsBetter = append(m.LowerIsBetter, c.label)
		}
	}
	return m.With(given)
}

// report tells the user how the table was read.
func (l *layout) report() {
	if taken := l.String(); taken != "" {
		l.job.Note("%s: %s", l.place, taken)
	}
	l.adviseOnClasses()
	if l.output != nil && !l.isSearch() && l.reference == nil && l.job.On == "" && l.m.As != intake.AsReference && len(l.metrics) == 0 && l.metric == nil && len(l.metadata) > 0 && l.tool.Tool == "" && !l.job.Labels {
		l.job.Note("%s: it has outputs, but no scores and no right answers\n  If a column holds those, name it with --reference-column", l.place)
	}
	if c := l.reference; c != nil && c.numbers()+c.others() < l.rows && !c.holdsClasses() {
		l.job.Note("%s: %s is empty in some rows. An empty cell or null is not scored, and \"\" in JSON says that the right output is empty", l.place, c.name)
	}
	if numbers := l.mayBeScores(); len(numbers) > 0 && l.tool.Tool == "" && !l.isDataset {
		l.job.Note("%s: not known to be scores: %s\n  To make one a metric, add --metric %s; --higher-is-better and --lower-is-better also give it a direction",
			l.place, intake.Some(labelsOf(numbers)), intake.ShellWords([]string{numbers[0].label}))
	}
	if l.m.Wide == "" && l.tool.Tool == "" && l.run == nil && (l.rivals != nil || slices.ContainsFunc(l.runsInNames(), func(c wideColumn) bool { return l.m.As != intake.AsSummary || mayNameARun(c.part) })) {
		l.job.Note("%s: it is read as one run\n  If its columns' names hold the names of several, add --wide runs", l.place)
	}
	if l.job.Readings = append(l.job.Readings, l.readings()...); l.tool.Caveat != "" {
		l.job.Note("%s: on %s's own figure: %s", l.place, l.tool.Tool, l.tool.Caveat)
	}
}

// String says what the columns were taken to be. An id, input or output under that name goes without saying.
func (l *layout) String() string {
	var parts, byName []string
	if l.tool.Tool != "" {
		parts = append(parts, "read as "+l.tool.Tool+"'s results")
	}
	if l.m.As == intake.AsSummary {
		parts = append(parts, "read as a summary, which has figures and no items")
	} else if len(l.ids) == 0 {
		parts = append(parts, "items are keyed by the hash of their input")
	}
	for _, c := range l.columns {
		switch role := l.taken[c]; {
		case c == l.reference && role != "reference":
			parts = append(parts, fmt.Sprintf("reference from %q", c.name))
		case role == "" || role == "metadata" || role == "probability" || role == "run" && c != l.run:
		case role == "run" && l.job.Labels && l.m.Columns.Run != nil:
			parts = append(parts, fmt.Sprintf("labeller from %q", c.name))
		case c.name == partColumn:
			parts = append(parts, "each column is one "+strings.Replace(role, "id", "item", 1))
		case c.name == rowColumn:
			parts = append(parts, "items are keyed by their position")
		case c.name == hitsColumn || c.name == judgmentsColumn:
		case c.name == runColumn:
			parts = append(parts, "run from "+intake.Some(l.m.Columns.Run))
		case role == "id" && l.m.As == intake.AsSummary:
			parts = append(parts, fmt.Sprintf("figures are named by %q", c.name))
		case c.name != role:
			parts = append(parts, fmt.Sprintf("%s from %q", role, c.name))
		case role != "id" && role != "input" && role != "output" && role != "conversation":
			byName = append(byName, c.name)
		}
	}
	if l.likely != nil {
		parts = append(parts, fmt.Sprintf("probabilities from %s: %s", intake.Some(labelsOf(l.likely.columns)), l.likely.reading))
	}
	parts = append(parts, l.describeConversation()...)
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
	for _, c := range inFileOrder(l.columns) {
		becomes := cmp.Or(l.taken[c], "left out")
		switch {
		case c.isLabelled:
			becomes = "a share for each of " + intake.Some(slices.Sorted(slices.Values(c.labels)))
		case slices.Contains(l.metrics, c):
			becomes = "metric " + c.label
		case l.taken[c] == "" && slices.Contains(l.metadata, c):
			becomes = "metadata"
		}
		if c == l.reference && l.taken[c] != "reference" {
			becomes += " and reference"
		} else if l.grouping != nil && l.grouping.column == c {
			becomes += " and cluster"
		}
		all = append(all, intake.Reading{Place: l.place, Column: c.name, Becomes: becomes})
	}
	return all
}
