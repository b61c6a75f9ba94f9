package table

import (
	"cmp"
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
	f, t := l.m.Columns, l.tool.Columns
	run := cmp.Or(f.Run...)
	if len(f.Run) > 1 {
		run = runColumn
	}
	return []role{
		{"run", run, "", &l.run}, {"repeat", f.Repeat, t.Repeat, &l.repeat}, {"input", f.Input, t.Input, &l.input},
		{"output", f.Output, t.Output, &l.output}, {"reference", f.Reference, t.Reference, &l.reference}, {"error", f.Error, t.Error, &l.failure},
		{"conversation", f.Conversation, t.Conversation, &l.conversation}, {"cluster", f.Cluster, t.Cluster, &l.cluster}, {"type", f.Type, t.Type, &l.itemType},
		{"metric", f.Metric, t.Metric, &l.metric}, {"value", f.Value, t.Value, &l.value},
	}
}

// claim gives a column the role that a flag asks for. One that is part of the key may have a second.
func (l *layout) claim(role, name string) (*column, error) {
	c := l.named(columnName(name))
	if c == nil {
		return nil, fault.New("--%s-column names %q, and there is no such column%s", role, name, suggest.Hint(name, l.names)).
			WithHint("The columns are %s", l.listing())
	} else if other := l.taken[c]; other != "" && other != role && !(other == "id" && slices.Contains([]string{"input", "cluster", "type"}, role)) && !(other == "metadata" && role == "reference") {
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

// firstOf returns the first column with a value among a tool's alternatives, which are written a|b.
func (l *layout) firstOf(alternatives string) *column {
	for name := range strings.SplitSeq(alternatives, "|") {
		if c := l.named(columnName(name)); c != nil && !c.empty() {
			return c
		}
	}
	return nil
}

// assignRoles serves the flags first, then the tool's names, then the roles' own.
func (l *layout) assignRoles() (err error) {
	for _, name := range l.m.Columns.Metadata {
		if _, err := l.claim("metadata", name); err != nil {
			return err
		}
	}
	if l.m.NumberRows && l.m.Columns.ID != nil {
		return fault.New("--number-rows and --id-column both give the key").WithHint("Keep one of them")
	} else if l.m.NumberRows {
		l.ids, l.taken[l.named(rowColumn)] = []*column{l.named(rowColumn)}, "id"
	}
	for _, name := range l.m.Columns.Run {
		if _, err := l.claim("run", name); err != nil {
			return err
		}
	}
	for _, name := range l.m.Columns.ID {
		c, err := l.claim("id", name)
		if l.ids = append(l.ids, c); err != nil {
			return err
		}
	}
	if err := l.claimProbabilities(); err != nil {
		return err
	}
	l.isDataset = l.m.As == intake.AsDataset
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
	if err != nil || l.m.As == intake.AsSummary && l.tool.Tool == "" {
		return cmp.Or(err, l.checkRoles())
	}
	for _, name := range append(slices.Clip(l.tool.Columns.ID), "id") {
		if c := l.firstOf(name); c != nil && l.m.Columns.ID == nil && !l.m.NumberRows && l.taken[c] == "" && (name != "id" || l.ids == nil) {
			l.ids, l.taken[c] = append(l.ids, c), "id"
		}
	}
	if c := l.firstOf(cmp.Or(l.tool.Columns.Run...)); c != nil && c.varies {
		l.take("run", &l.run, c)
	}
	for _, r := range roles {
		l.take(r.name, r.column, l.firstOf(r.ofTool))
		if c := l.named(r.name); r.name != "reference" && r.name != "conversation" && l.taken[c] == "" {
			l.take(r.name, r.column, c)
		}
	}
	// Runs have names. Numbers in that column count the repeats of one.
	if c := l.run; c != nil && l.m.Columns.Run == nil && l.repeat == nil && !c.notWhole && !c.empty() {
		l.run, l.repeat, l.taken[c] = nil, c, "repeat"
	}
	return cmp.Or(l.checkRoles(), l.findUsualNames())
}

func (l *layout) checkRoles() error {
	if (l.metric == nil) != (l.value == nil) && (l.metric == nil || l.m.Wide == "") {
		if l.m.Columns.Metric+l.m.Columns.Value != "" {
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
	case l.failure != nil && l.m.Columns.Error == "" && l.failure.holdsMeasurements():
		delete(l.taken, l.failure) // it holds measurements, which mark no row as failed
		l.failure = nil
	}
	return nil
}

// findUsualNames fills the roles that are still open from other names that people give them.
func (l *layout) findUsualNames() error {
	hasOwnID := l.named("id") != nil || l.m.Columns.ID != nil || l.m.NumberRows
	if l.ids == nil && l.m.Wide != intake.WideItems {
		l.otherIDs = l.free(func(c *column) bool { return isAmong(c.name, idNames) })
		slices.SortFunc(l.otherIDs, func(a, b *column) int {
			return slices.Index(idNames, squeezed(a.name)) - slices.Index(idNames, squeezed(b.name))
		})
		// Failing those, a pandas index of labels.
		if id := cmp.Or(cmp.Or(l.otherIDs...), only(l.free(func(c *column) bool {
			return isUnnamed(c.name) && c.notWhole && (c.index == 0 || c.name == pandasIndex)
		}))); id != nil {
			l.ids, l.taken[id] = []*column{id}, "id"
		}
	}
	if l.tool.Columns.Conversation != "" { // no other column of a tool's is taken for the output
		l.output = cmp.Or(l.output, l.conversation)
	}
	hadOutput := l.output != nil
	if err := l.findAnswers(); err != nil {
		return err
	}
	l.findConversation()
	if err := l.findLists(); err != nil {
		return err
	} else if err := l.findProbabilities(); err != nil {
		return err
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
	l.findPrompt()
	l.isDataset = l.isDataset || l.reference != nil && l.output == nil && l.likely == nil && l.m.As == ""
	return nil
}

// checkIDs prefers an id that is finer than a document's or a conversation's.
func (l *layout) checkIDs() error {
	if len(l.otherIDs) < 2 {
		return nil
	}
	var sets [][]*column
	for _, c := range l.otherIDs {
		sets = append(sets, []*column{c})
	}
	counts, err := l.distinct(sets...)
	if finest := slices.Index(counts, slices.Max(counts)); err == nil && finest > 0 && isGroupName(l.ids[0].name) {
		delete(l.taken, l.ids[0])
		l.metadata, l.ids, l.taken[l.otherIDs[finest]] = append(l.metadata, l.ids[0]), l.otherIDs[finest:finest+1], "id"
		l.release(l.ids[0])
	}
	return err
}

// settleKind decides between a dataset and a run, finds a reference, and checks that the table can be what it is to be.
func (l *layout) settleKind() error {
	isAnswer := func(c *column) bool { return content.IsReference(c.name) || c.name == "answer" }
	// Numbers without a known name may be results too, so they are asked about.
	mayBeResults := slices.ContainsFunc(l.mayBeScores(), func(c *column) bool { return !isAnswer(c) }) || l.rivals != nil ||
		slices.ContainsFunc(l.likeTruth(), func(c *column) bool { return modelName().MatchString(c.name) || c.others() > 0 && !c.manyLabels })
	hasResults := len(l.metrics) > 0 || l.likely != nil || mayBeResults || cmp.Or(l.output, l.failure, l.metric) != nil
	if l.isDataset || l.m.As == "" && l.job.On == "" && !l.job.Labels && !hasResults && cmp.Or(l.run, l.repeat) == nil {
		for _, name := range []string{content.MainField(labelsOf(l.metadata)), "inputs", "prompt"} {
			l.take("input", &l.input, l.named(name))
		}
		if l.isDataset = l.isDataset || l.input != nil; l.isDataset {
			l.metrics, l.metadata = nil, slices.DeleteFunc(slices.Concat(l.metadata, l.metrics), func(c *column) bool { return c == l.input })
		}
	}
	// Right answers are wanted where there is something to score. They stay among the fields too, where compare checks them.
	answers := l.truths
	if l.isDataset {
		answers = l.free(isAnswer)
	} else if (l.metric != nil || slices.ContainsFunc(l.metrics, (*column).isQuality)) && !l.classifies() && l.likely == nil {
		answers = nil
	}
	if l.reference == nil && len(answers) == 1 && !answers[0].empty() && l.m.As != intake.AsReference && !l.job.Labels && (l.isDataset || (l.output != nil || l.likely != nil) && l.job.On == "") {
		l.reference = answers[0]
	}
	switch {
	case l.isDataset && l.job.On != "":
		return fault.New("--on is for runs and references").WithHint("Leave it out, or leave out --as dataset")
	case l.isDataset && l.input == nil:
		return l.askForText("a dataset needs its items' text, and no column is named input", func(c *intake.Columns) *string { return &c.Input })
	case l.m.As == intake.AsReference && l.output == nil:
		return l.askForText("a reference needs its text, and no column is named output", func(c *intake.Columns) *string { return &c.Output })
	}
	return nil
}

// askForText offers the column with the most text for a role.
func (l *layout) askForText(cause string, role func(*intake.Columns) *string) error {
	free := l.free(func(*column) bool { return true })
	if len(free) == 0 {
		return fault.New("%s", cause).WithHint("Add that column")
	}
	longest := slices.MaxFunc(free, func(a, b *column) int { return a.length - b.length })
	answer := intake.Answer{If: "it is in " + longest.name}
	*role(&answer.Columns) = longest.name
	return intake.Ask(fault.New("%s: %s", cause, l.listing()), answer)
}
