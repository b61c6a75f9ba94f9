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
	"evaldb/internal/suggest"
)

// role is a column with a meaning of its own. Its flag is --NAME-column.
type role struct {
	name, flag string
	ofTool     string // the names that the tool may give it
	column     **column
}

func (l *layout) roles() []role {
	f, t := l.flags, l.tool
	return []role{
		{"run", f.Run, "", &l.run}, {"repeat", f.Repeat, t.repeat, &l.repeat}, {"input", f.Input, t.input, &l.input},
		{"output", f.Output, t.output, &l.output}, {"reference", f.Reference, "", &l.reference}, {"error", f.Error, t.failure, &l.failure},
		{"cluster", f.Cluster, t.cluster, &l.cluster}, {"type", f.Type, t.itemType, &l.itemType},
		{"metric", f.Metric, "", &l.metric}, {"value", f.Value, "", &l.value},
	}
}

// flagged lists the columns that flags name.
func flagged(f intake.Columns) []string {
	return slices.DeleteFunc(slices.Concat(f.ID, f.Metadata, []string{f.Input, f.Output, f.Reference, f.Error, f.Cluster, f.Repeat, f.Run, f.Type, f.Metric, f.Value}),
		func(name string) bool { return name == "" })
}

var errNoID = errors.New("no column is named id")

// claim gives a column the role that a flag asks for. One that is part of the key may have a second.
func (l *layout) claim(role, name string) (*column, error) {
	c := l.named(columnName(name))
	if c == nil {
		return nil, fault.New("--%s-column names %q, and there is no such column%s", role, name, suggest.Hint(name, l.names)).
			WithHint("The columns are %s", l.listing())
	} else if other := l.taken[c]; other != "" && other != role && !(other == "id" && slices.Contains([]string{"input", "cluster", "type"}, role)) {
		return nil, fault.New("column %q is named by both --%s-column and --%s-column", name, other, role).WithHint("Keep one of them")
	}
	l.taken[c] = cmp.Or(l.taken[c], role)
	return c, nil
}

// take gives a role to the only one of some columns, unless it has a column.
func (l *layout) take(role string, into **column, among ...*column) {
	if *into == nil && len(among) == 1 && among[0] != nil && (l.taken[among[0]] == "" || l.taken[among[0]] == "id") {
		*into, l.taken[among[0]] = among[0], cmp.Or(l.taken[among[0]], role)
	}
}

// assignRoles serves the flags first, then the tool's names, then the roles' own.
func (l *layout) assignRoles() (err error) {
	for _, name := range l.flags.Metadata {
		if _, err := l.claim("metadata", name); err != nil {
			return err
		}
	}
	for _, name := range l.flags.ID {
		c, err := l.claim("id", name)
		if l.ids = append(l.ids, c); err != nil {
			return err
		}
	}
	l.isDataset = l.job.As == intake.AsDataset
	roles := slices.DeleteFunc(l.roles(), func(r role) bool {
		unsuited := l.isDataset && !slices.Contains([]string{"input", "reference", "cluster", "type"}, r.name)
		if unsuited && r.flag != "" {
			err = fault.New("a dataset has no %s column", r.name).WithHint("Leave out --%s-column or --as dataset", r.name)
		}
		return unsuited
	})
	for _, r := range roles {
		if r.flag != "" && err == nil {
			*r.column, err = l.claim(r.name, r.flag)
		}
	}
	if err != nil {
		return err
	}
	for _, name := range append(slices.Clip(l.tool.ids), "id") {
		if c := l.named(name); c != nil && l.flags.ID == nil && l.taken[c] == "" && (name != "id" || l.ids == nil) {
			l.ids, l.taken[c] = append(l.ids, c), "id"
		}
	}
	if c := l.named(l.tool.run); c != nil && c.varies {
		l.take("run", &l.run, c)
	}
	for _, r := range roles {
		for _, name := range strings.Fields(r.ofTool) {
			l.take(r.name, r.column, l.named(name))
		}
		if c := l.named(r.name); r.name != "reference" && l.taken[c] == "" {
			l.take(r.name, r.column, c)
		}
	}
	// Runs have names. Numbers in that column count the repeats of one.
	if c := l.run; c != nil && l.flags.Run == "" && l.repeat == nil && !c.notWhole && !c.empty() {
		l.run, l.repeat, l.taken[c] = nil, c, "repeat"
	}
	return cmp.Or(l.checkRoles(), l.findUsualNames())
}

func (l *layout) checkRoles() error {
	if (l.metric == nil) != (l.value == nil) {
		if l.flags.Metric+l.flags.Value != "" {
			return fault.New("the long form needs a column of metric names and one of values").
				WithHint("Give both --metric-column and --value-column")
		}
		delete(l.taken, cmp.Or(l.metric, l.value))
		l.metric, l.value = nil, nil
	}
	switch {
	case slices.ContainsFunc(l.ids, func(c *column) bool { return c.structured }):
		return fault.New("holds lists or objects where each item's id should be").
			WithHint("Write one object a row; in pandas, to_json(orient=\"records\")")
	case l.failure != nil && l.flags.Error == "" && l.failure.fractions && l.failure.others() == 0:
		return fault.New("column \"error\" holds measurements, but that name marks a row as failed").
			WithHint("Rename it to make it a metric, or add --metadata-column error")
	}
	return nil
}

// findUsualNames fills the roles that are still open from other names that people give them.
func (l *layout) findUsualNames() error {
	among := func(usual []string) []*column { return l.free(func(c *column) bool { return isAmong(c.name, usual) }) }
	hasOwnID := l.named("id") != nil || l.flags.ID != nil
	if l.ids == nil && l.job.Shape.Wide != intake.WideItems {
		candidates := among(idNames)
		if len(candidates) > 1 {
			return fault.New("%w, and several could be: %s", errNoID, intake.Some(labelsOf(candidates))).
				WithHint("Choose one with --id-column, or give the flag once for each part of the key")
		} else if len(candidates) == 0 { // a pandas index of labels
			candidates = l.free(func(c *column) bool {
				return isUnnamed(c.name) && c.index == 0 && c.notWhole || c.name == pandasIndex && c.notWhole
			})
		}
		if len(candidates) == 1 {
			l.ids, l.taken[candidates[0]] = candidates, "id"
		}
	}
	golds := l.free(func(c *column) bool { return content.IsReference(c.name) })
	hadOutput := l.output != nil
	if l.job.As == intake.AsReference {
		l.take("output", &l.output, golds...)
	}
	if !l.isDataset {
		l.take("output", &l.output, slices.DeleteFunc(among(outputNames), func(c *column) bool { return c.name == "hypothesis" && l.named("premise") != nil })...)
		if answer := l.named("answer"); len(golds) > 0 || l.job.As == intake.AsReference || l.reference != nil { // beside a right answer, it is the model's
			l.take("output", &l.output, answer)
		}
	}
	question := cmp.Or(l.named(content.MainField(labelsOf(l.free(func(*column) bool { return true })))), l.named("inputs"))
	if len(l.ids) == 1 && isQuestion(l.ids[0].name) {
		l.take("input", &l.input, l.ids[0])
	}
	// As a field it is checked just as well. So a run that is plain otherwise keeps it there, and with that its identity.
	if question != nil && (l.ids == nil || !question.respelt && (!hasOwnID || l.output != nil && !hadOutput)) {
		l.take("input", &l.input, question)
	}
	if l.ids == nil {
		l.take("input", &l.input, l.named("prompt"))
	}
	l.isDataset = l.isDataset || l.reference != nil && l.output == nil && l.job.As == ""
	return nil
}

// settleKind decides between a dataset and a run, finds a reference, and checks that the table can be what it is to be.
func (l *layout) settleKind() error {
	isAnswer := func(c *column) bool { return content.IsReference(c.name) || c.name == "answer" }
	hasResults := slices.ContainsFunc(l.metrics, func(c *column) bool { return !isAnswer(c) && (l.isExpected(c) || !isAmong(c.name, questionFacts)) }) || cmp.Or(l.output, l.failure, l.metric) != nil
	if l.isDataset || l.job.As == "" && l.job.On == "" && !l.job.Shape.Labels && !hasResults && cmp.Or(l.run, l.repeat) == nil {
		for _, name := range []string{content.MainField(labelsOf(l.metadata)), "inputs", "prompt"} {
			l.take("input", &l.input, l.named(name))
		}
		if l.isDataset = l.isDataset || l.input != nil; l.isDataset {
			l.metrics, l.metadata = nil, slices.DeleteFunc(slices.Concat(l.metadata, l.metrics), func(c *column) bool { return c == l.input })
		}
	}
	// Right answers are wanted where there is something to score. They stay among the fields too.
	if answers := l.free(isAnswer); l.reference == nil && len(answers) == 1 && l.job.As != intake.AsReference && (l.isDataset || l.output != nil && len(l.metrics) == 0 && l.metric == nil && l.job.On == "") {
		l.reference = answers[0]
		l.job.Note("%s: column %q is also recorded as the reference", l.place, l.reference.name)
	}
	switch {
	case l.isDataset && l.job.On != "":
		return fault.New("--on is for runs and references").WithHint("Leave it out, or leave out --as dataset")
	case l.isDataset && l.input == nil:
		return fault.New("a dataset needs its items' text, and no column is named input").
			WithHint("Name one with --input-column: %s", l.listing())
	case l.job.As == intake.AsReference && l.output == nil:
		return fault.New("a reference needs its text, and no column is named output").
			WithHint("Name one with --output-column: %s", l.listing())
	}
	return nil
}

// findKey makes sure that items can be told apart. A table's only column of words is its key.
func (l *layout) findKey() error {
	words := slices.DeleteFunc(slices.Clone(l.metadata), func(c *column) bool { return c.others() == 0 })
	if l.ids == nil && l.input == nil && len(words) == 1 && l.taken[words[0]] == "" && len(l.metrics) > 0 && words[0].varies && !words[0].structured && words[0].index == 0 && !isAmong(words[0].name, runNames) {
		l.ids, l.taken[words[0]] = words, "id"
		l.metadata = slices.DeleteFunc(l.metadata, func(c *column) bool { return c == words[0] })
	}
	switch {
	case l.ids == nil && l.input == nil:
		hint := "Name the column that identifies an item with --id-column: " + l.listing()
		if len(words) == 1 && len(l.metrics) > 1 {
			hint += "\nIf each row is a run and each column an item, add --wide items"
		}
		return fault.New("%w, and items are never paired by position", errNoID).WithHint("%s", hint)
	case !l.isDataset && !l.job.Shape.Labels && len(l.metrics) == 0 && cmp.Or(l.output, l.failure, l.metric) == nil:
		return fault.New("no column holds outputs or numbers").
			WithHint("Name one with --output-column, for a dataset --input-column, or for a score in words --metric: %s", l.listing())
	}
	return nil
}

// tellRowsApart finds why ids repeat, if they do and a usual column, the tool or --repeats explains it.
func (l *layout) tellRowsApart() error {
	candidate := func(role *column, usual []string) *column {
		if found := l.free(func(c *column) bool { return c.varies && isAmong(c.name, usual) }); role == nil && len(found) == 1 {
			return found[0]
		}
		return nil
	}
	run, repeat := candidate(l.run, runNames), candidate(l.repeat, repeatNames)
	if repeat != nil && (repeat.notWhole || l.job.Shape.Repeats) {
		repeat = nil
	}
	inOrder := (l.job.Shape.Repeats || l.tool.repeats) && l.repeat == nil && l.metric == nil
	if l.isDataset || l.tool.merges || run == nil && repeat == nil && !inOrder {
		return nil
	}
	choices := [][2]*column{{nil, nil}, {run, nil}, {nil, repeat}, {run, repeat}}
	seed, seen, rows := maphash.MakeSeed(), make([][]uint64, len(choices)), 0
	err := l.eachRow(func(r row) error {
		key, err := l.keyOf(r)
		for i, choice := range choices {
			seen[i] = append(seen[i], maphash.Comparable(seed, [6]string{key.run, key.item, r.at(l.repeat).text, r.at(l.metric).text, r.at(choice[0]).text, r.at(choice[1]).text}))
		}
		rows++
		return err
	})
	distinct := make([]int, len(choices))
	for i := range seen {
		slices.Sort(seen[i])
		distinct[i] = len(slices.Compact(seen[i]))
	}
	best := slices.Index(distinct, slices.Max(distinct))
	if distinct[best] == rows || inOrder {
		l.take("run", &l.run, choices[best][0])
		l.take("repeat", &l.repeat, choices[best][1])
		hasRole := func(c *column) bool { return c == l.run || c == l.repeat }
		l.metrics, l.metadata = slices.DeleteFunc(l.metrics, hasRole), slices.DeleteFunc(l.metadata, hasRole)
		l.numbersRepeats = distinct[best] < rows && l.repeat == nil
	}
	return err
}
