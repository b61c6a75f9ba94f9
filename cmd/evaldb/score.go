package main

import (
	"cmp"
	"regexp"
	"slices"

	"evaldb/cmd/evaldb/internal/config"
	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/cmd/evaldb/internal/stage/score"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/fault"
	"evaldb/internal/tabular"
)

type scoreCmd struct {
	Runs        []string    `arg:"" optional:"" name:"run" help:"The runs to score. The default is every run that the scoring applies to."`
	Reference   string      `help:"The run to use as the truth. The default is the one reference that fits a run." placeholder:"RUN"`
	Metric      []string    `help:"The metrics to compute. The default is those that fit the task." placeholder:"M"`
	Boilerplate string      `help:"A file of phrases, one a line, for boilerplate_leak to look for in place of its own." placeholder:"FILE"`
	Extract     string      `help:"Score only the part of each output that this regular expression last matches, or its first group." placeholder:"REGEX"`
	Fresh       bool        `help:"Ask the judge or outside scorer about every output again, in place of using its cached answers."`
	Where       []string    `help:"Ask the judge or outside scorer only about the items with this type, split, field or metric, as in compare. It may be repeated." placeholder:"KEY=VALUE" sep:"none"`
	Judge       string      `group:"A model as judge:" help:"A YAML file with its backend, prompt and choices or scale." placeholder:"FILE"`
	Against     string      `group:"A model as judge:" help:"Have it choose between each output and this run's, in both orders." placeholder:"RUN"`
	Glossary    string      `group:"For runs that propose edits:" help:"Terms, one a line, for terminology_changes. The default is that of evaldb.yaml." placeholder:"FILE"`
	ValeConfig  string      `group:"For runs that propose edits:" help:"The Vale rules for regressions. The default is those of evaldb.yaml." placeholder:"FILE"`
	Scorer      scorerFlags `embed:"" group:"An outside scorer:"`
}

func (*scoreCmd) Help() string {
	return `Examples:
  evaldb score --reference gold
  evaldb score mine --metric rougeL_f1 --metric chrf
  evaldb score --metric numeric_match --extract 'Answer: (.*)'
  evaldb score --judge helpful.yaml --max-cost 2
  evaldb score mine --judge failure.yaml --where correct=0
  evaldb score mine --glossary terms.txt --vale-config .vale.ini
  evaldb score --command 'python3 judge.py' --secret API_KEY --higher-is-better helpfulness`
}

func (c *scoreCmd) Run(a *app) error {
	phrases, err := score.ReadPhrases(c.Boilerplate)
	if err != nil {
		return err
	}
	env, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	scored, err := c.score(env, phrases)
	if err != nil {
		return err
	}
	report := &tabular.Table{Columns: []string{"run", "reference", "computed", "cached"}}
	for _, s := range scored {
		report.Add([]tabular.Cell{text(s.Run), text(s.Reference), count(len(s.Computed)), count(len(s.Cached))})
	}
	if len(report.Distinct("reference")) <= 1 {
		report = a.out.Trim(report, "reference")
	}
	return a.out.Print(report)
}

// matchRules start from the project's, so that scoring by hand does not replace its results with others that lack them.
func (c *scoreCmd) matchRules() (rules config.Match) {
	if path := config.FindProject("."); path != "" {
		project, _ := config.LoadProject(path) // faults elsewhere in it do not matter here
		rules = project.Match
	}
	if c.ValeConfig != "" {
		rules.ValeConfig, rules.ValeVersion = c.ValeConfig, ""
	}
	rules.Glossary = cmp.Or(c.Glossary, rules.Glossary)
	return rules
}

func (c *scoreCmd) score(env *stage.Env, phrases []string) (_ []stage.Scored, err error) {
	request := score.Request{Runs: c.Runs, Reference: c.Reference}
	var scorer config.Scorer
	switch {
	case c.Against != "" && (c.Judge == "" || c.Reference != ""):
		return nil, exitf(statusUsage, "--against needs --judge, and takes the place of --reference")
	case c.Scorer.Command == "" && c.Scorer.describesProgram():
		return nil, exitWith(statusUsage, fault.New("the flags that describe an outside scorer, such as --param and --higher-is-better, need --command").
			WithHint("A judge has such settings in its file, and a built-in metric has none"))
	case c.Scorer.Command+c.Judge == "" && c.Fresh:
		return nil, exitf(statusUsage, "--fresh needs --judge or --command, since a built-in metric always gives the same result")
	case c.Scorer.Command+c.Judge == "" && len(c.Where) > 0:
		return nil, exitWith(statusUsage, fault.New("--where needs --judge or --command, since a built-in metric costs nothing").
			WithHint("Score every item, and give --where to compare or show"))
	case c.Scorer.Command+c.Judge == "":
		builtIn := &score.BuiltIn{Named: c.Metric, Boilerplate: phrases, Match: c.matchRules()}
		if c.Extract != "" {
			if builtIn.Extract, err = regexp.Compile(c.Extract); err != nil {
				return nil, exitf(statusUsage, "--extract: %v", err)
			}
		}
		return score.Runs(env, builtIn, request, (*score.Plan).Apply)
	case len(c.Metric) > 0 || c.Extract != "" || c.Scorer.Command != "" && c.Judge != "":
		return nil, exitWith(statusUsage, fault.New("--metric chooses among the built-in metrics, and a scorer or judge names its own").
			WithHint("Score in two calls"))
	case c.Judge != "":
		scorer, err = config.LoadJudge(c.Judge, c.Against)
	default:
		scorer, err = c.Scorer.scorer()
	}
	if err != nil {
		return nil, err
	}
	if _, err := content.ParseConditions(c.Where); err != nil {
		return nil, exitf(statusUsage, "--where: %v", err)
	} else if len(c.Where) > 0 {
		scorer.Where = c.Where
	}
	scorer.Options, env.Budget.Limit = c.Scorer.over(scorer.Options), c.Scorer.MaxCost
	scored, err := score.Runs(env, &score.Outside{Config: scorer, Fresh: c.Fresh}, request, (*score.Plan).Apply)
	// The other run ties with itself, which gives compare the half to test against.
	if other := scorer.Against.Value; err == nil && other != "" && !slices.Contains(request.Runs, other) {
		request.Runs, scorer.Where = []string{other}, nil
		_, err = score.Runs(env, &score.Outside{Config: scorer}, request, (*score.Plan).Apply)
	}
	return scored, err
}
