package main

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/fault"
	"evaldb/queries"
)

type compareCmd struct {
	Baseline   string   `arg:"" help:"The run to compare against, or a suite such as 'old.*'."`
	Candidates []string `arg:"" name:"candidate" help:"The runs under test."`
	Baselines  []string `name:"baseline" help:"A further baseline, to compare each candidate against several." placeholder:"RUN" sep:"none"`
	comparisonFlags
	Gate     []string     `help:"Exit 4 on a regression beyond the margin, and 5 without evidence that there is none." placeholder:"[METRIC=]MARGIN" sep:"none"`
	GateEach []string     `help:"The same for each task or slice, so that any one can fail." placeholder:"[METRIC=]MARGIN" sep:"none"`
	Query    string       `help:"A changed copy of the query to run in its place: a .sql file, or one stored in the database." placeholder:"FILE"`
	Analyze  analyzeFlags `embed:"" group:"For a dataset path in place of a name:"`
}

func (*compareCmd) Help() string {
	return `Runs that saw different inputs are refused with status 3. Read the SQL with: evaldb query --show compare

Examples:
  evaldb compare old new
  evaldb compare old new newer --metric accuracy
  evaldb compare 'old.*' 'new.*' --gate main=0.01
  evaldb compare old new --by subject --where language=en
  evaldb compare old new --gate accuracy=0.01 --format markdown
  evaldb compare old new --gate accuracy=0.01 --query mine.sql`
}

func (c *compareCmd) Run(a *app) error {
	gate, gateErr := parseMargins("--gate", c.Gate)
	gateEach, eachErr := parseMargins("--gate-each", c.GateEach)
	if err := cmp.Or(gateErr, eachErr); err != nil {
		return err
	}
	baselines := append([]string{c.Baseline}, c.Baselines...)
	d, labels, err := profilePaths(a, c.Analyze, slices.Concat(baselines, c.Candidates))
	if err != nil {
		return err
	}
	question, err := c.question(labels[:len(baselines)], labels[len(baselines):])
	if err != nil {
		return err
	}
	question.Gate, question.GateEach = gate, gateEach
	var query *queries.Query
	if isScriptPath(c.Query) {
		query, err = readQuery(c.Query)
	} else {
		query, err = queries.Find(d, cmp.Or(c.Query, "compare"))
	}
	if err != nil {
		return err
	}
	asker := ask.New(a.ctx, d)
	if question, err = asker.PassOverFailures(query, question, notef); err != nil {
		return err
	}
	comparison, err := asker.CompareBy(query, question)
	if err != nil {
		return err
	}
	if a.out.Format.ForPeople() {
		err = printComparison(a.out, comparison)
	} else {
		err = a.out.Print(comparison.Table())
	}
	if err == nil && a.out.Terminal && a.out.Format.ForPeople() {
		err = mentionGroups(asker, comparison)
	}
	return cmp.Or(err, gateFailure(comparison, ask.Regression, statusRegression, "regression"),
		gateFailure(comparison, ask.Insufficient, statusInsufficient, "not enough evidence"))
}

func gateFailure(c *ask.Comparison, outcome ask.GateOutcome, status int, heading string) error {
	var lines []string
	rows := c.Rows.Gated(outcome)
	for _, r := range rows {
		lines = append(lines, r.Metric+" of "+r.Candidate+in(r.Slice)+": "+r.GateReason.String())
	}
	if len(lines) == 0 {
		return nil
	}
	failure := fault.New("%s: %s", heading, strings.Join(lines, "\n  "))
	// Only a paired test has items to search.
	if at := slices.IndexFunc(rows, func(r ask.Row) bool { return !r.Wins.IsNull() }); at >= 0 {
		q := c.Question
		q.Baselines, q.Candidates = []string{rows[at].Baseline}, []string{rows[at].Candidate}
		failure.Hint = "See where it loses with: " + explainCommand(q, rows[at].Metric)
	}
	return exitWith(status, failure)
}

func in(slice string) string {
	if slice == "" {
		return ""
	}
	return " in " + slice
}
