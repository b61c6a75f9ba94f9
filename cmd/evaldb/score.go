package main

import (
	"evaldb/db"
	"evaldb/internal/pipeline"
	"evaldb/internal/tabular"
)

type scoreCmd struct {
	Runs        []string    `arg:"" optional:"" name:"run" help:"The runs to score. The default is every run that the scoring applies to."`
	Reference   string      `help:"The run to use as the truth. The default is the one reference that fits a run." placeholder:"RUN"`
	Metric      []string    `help:"The metrics to compute. The default is all that apply." placeholder:"M"`
	Boilerplate string      `help:"A file of phrases, one a line, for boilerplate_leak to look for in place of its own." placeholder:"FILE"`
	Scorer      scorerFlags `embed:"" group:"An outside scorer:"`
}

func (*scoreCmd) Help() string {
	return `Examples:
  evaldb score --reference gold
  evaldb score mine --metric rougeL_f1 --metric chrf
  evaldb score --command 'python3 judge.py' --secret API_KEY --higher-is-better helpfulness`
}

func (c *scoreCmd) Run(a *app) error {
	phrases, err := pipeline.ReadPhrases(c.Boilerplate)
	if err != nil {
		return err
	}
	p, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	scored, err := c.score(p, pipeline.ScoreRequest{Runs: c.Runs, Metrics: c.Metric, Reference: c.Reference, Boilerplate: phrases})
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

func (c *scoreCmd) score(p *pipeline.Pipeline, request pipeline.ScoreRequest) ([]pipeline.Scored, error) {
	if c.Scorer.Command == "" {
		return p.Score(request)
	}
	if len(c.Metric) > 0 {
		return nil, exitf(statusUsage, "--metric chooses among the built-in metrics, and an outside scorer names its own\n  Score in two calls")
	}
	scorer, err := c.Scorer.scorer()
	if err != nil {
		return nil, err
	}
	return p.ScoreWith(scorer, request)
}
