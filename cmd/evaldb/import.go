package main

import (
	"math"
	"slices"

	"evaldb/cmd/evaldb/internal/stage/importing"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/tabular"
)

type importCmd struct {
	Paths       []string    `arg:"" name:"path" help:"Files or folders, or - for standard input, which needs --name. Their format is recognised by content."`
	As          intake.Kind `help:"Record them as a dataset, run or reference, or as a summary: figures without items." enum:",dataset,run,reference,summary" default:"" placeholder:"KIND"`
	Name        string      `help:"The name to record under. The default is that of the file or folder." placeholder:"NAME"`
	On          string      `help:"The dataset or materialization that a run saw." placeholder:"DATASET"`
	From        string      `help:"The format, where it is not recognised." placeholder:"FORMAT"`
	Encoding    string      `help:"The encoding of text that is not UTF-8 and has no byte order mark, such as windows-1252 or gbk." placeholder:"NAME"`
	Repository  string      `help:"The Git repository that a corpus manifest points into." placeholder:"DIR"`
	Revisions   string      `help:"Take the documents under a folder of a Git repository that were edited between two revisions." placeholder:"FROM..TO"`
	EachCommit  bool        `help:"With --revisions, take each commit's edits apart."`
	DryRun      bool        `help:"Show what each column would become, and the figures. Record nothing."`
	Onto        string      `help:"Add the table's scores, notes and tags to this run's items as labels." placeholder:"RUN"`
	Mapping     string      `help:"Read tables as this file says. Flags come first." placeholder:"FILE"`
	SaveMapping string      `help:"Write how the table was read to this file, for --mapping or evaldb.yaml." placeholder:"FILE"`
	forceFlag
	labellerFlag

	HigherIsBetter []string `help:"Metrics for which more is better." placeholder:"METRIC"`
	LowerIsBetter  []string `help:"Metrics for which less is better." placeholder:"METRIC"`
	Worst          []string `help:"The worst value that a metric can have, such as rating=1. Every comparison then allows for it." placeholder:"METRIC=VALUE" sep:"none"`

	IDColumn           []string `group:"Columns of a table:" placeholder:"NAME" help:"Holds the item's key. Repeat it for a key of several columns." sep:"none"`
	InputColumn        string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds what the producer was given."`
	OutputColumn       string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds what it answered."`
	ConversationColumn string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds the list of messages that led to the answer."`
	ReferenceColumn    string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds the right answer, to record as a reference."`
	ProbabilityColumn  []string `group:"Columns of a table:" placeholder:"NAME" help:"Holds a class's probability, or a list or object of all. Repeat it for each class. NAME=CLASS says whose it is." sep:"none"`
	ErrorColumn        string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds why an item failed."`
	ClusterColumn      string   `group:"Columns of a table:" placeholder:"NAME" help:"Groups items that are not independent."`
	RepeatColumn       string   `group:"Columns of a table:" placeholder:"NAME" help:"Numbers the repeats of an item."`
	RunColumn          []string `group:"Columns of a table:" placeholder:"NAME" help:"Names the run of each row. Repeat it for a name of several columns." sep:"none"`
	TypeColumn         string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds the item's type."`
	MetricColumn       string   `group:"Columns of a table:" placeholder:"NAME" help:"Names the metric, in long form."`
	ValueColumn        string   `group:"Columns of a table:" placeholder:"NAME" help:"Holds its value, in long form."`
	MetadataColumn     []string `group:"Columns of a table:" placeholder:"NAME" help:"Is a field of the item, whatever its name." sep:"none"`
	OwnField           []string `group:"Columns of a table:" placeholder:"NAME" help:"Describes the run, not the item, so runs may differ in it." sep:"none"`

	Wide       intake.Wide `group:"Shape of a table:" help:"Each column of scores or outputs is one of several runs, repeats or items." enum:",runs,repeats,items" default:"" placeholder:"WHAT"`
	Metric     []string    `group:"Shape of a table:" help:"A column that is a score whatever its name, or what a wide table measures." placeholder:"NAME" sep:"none"`
	Rows       string      `group:"Shape of a table:" help:"Where the rows are in a JSON file, such as results.cases. A * stands for every member." placeholder:"PATH"`
	Missing    []string    `group:"Shape of a table:" help:"A value that stands for no value, such as -1." placeholder:"VALUE" sep:"none"`
	Repeats    bool        `group:"Shape of a table:" help:"Rows with the same id are repeats of one item."`
	NumberRows bool        `group:"Shape of a table:" help:"Key items by their position, where every run has them in one order."`
	AllRows    bool        `group:"Shape of a table:" help:"Keep rows that look like totals."`
	NoClusters bool        `group:"Shape of a table:" help:"Do not take a usual grouping column, such as conversation_id, as the cluster."`

	options intake.Options // the flags and the mapping, once they are read
}

func (*importCmd) Help() string {
	return `One call is one transaction: if any path fails, nothing is recorded.

Examples:
  evaldb import data/eval
  evaldb import old.csv new.csv --higher-is-better helpfulness
  evaldb import results.json --dry-run
  evaldb import scores.csv --wide runs --metric accuracy
  evaldb import odd.csv --metric grade --save-mapping odd.yaml
  evaldb import questions.csv --reference-column answer
  evaldb import transcripts --as dataset --name meetings
  evaldb import summaries.jsonl --as reference --name gold
  evaldb import ratings.csv --onto new`
}

func (c *importCmd) readOptions() error {
	worst, err := parseByMetric("--worst", c.Worst, math.Inf(-1), "the value must be a number", "rating=1")
	if _, isBare := worst[""]; isBare && err == nil {
		return exitf(statusUsage, "--worst needs the metric's name, as in --worst rating=1")
	}
	c.options = intake.Options{Name: c.Name, On: c.On, From: c.From, Repository: c.Repository, Revisions: c.Revisions, EachCommit: c.EachCommit,
		Mapping: intake.Mapping{
			As: c.As, Encoding: c.Encoding, Rows: c.Rows, Wide: c.Wide,
			Columns: intake.Columns{
				ID: c.IDColumn, Input: c.InputColumn, Output: c.OutputColumn, Conversation: c.ConversationColumn, Reference: c.ReferenceColumn, Error: c.ErrorColumn,
				Cluster: c.ClusterColumn, Repeat: c.RepeatColumn, Run: c.RunColumn, Type: c.TypeColumn, Metric: c.MetricColumn, Value: c.ValueColumn,
				Probability: c.ProbabilityColumn, Metadata: c.MetadataColumn,
			},
			Metrics: c.Metric, HigherIsBetter: c.HigherIsBetter, LowerIsBetter: c.LowerIsBetter, Worst: worst, OwnFields: c.OwnField,
			Missing: c.Missing, Repeats: c.Repeats, NumberRows: c.NumberRows, AllRows: c.AllRows, NoClusters: c.NoClusters,
		}}
	if err != nil || c.Mapping == "" {
		return err
	}
	return c.options.Apply(c.Mapping)
}

func (c *importCmd) Run(a *app) error {
	if err := c.readOptions(); err != nil {
		return err
	}
	return c.withInput(a, c.run)
}

func (c *importCmd) run(a *app) error {
	if c.Onto != "" || slices.ContainsFunc(c.Paths, label.IsSheet) {
		return c.importLabels(a)
	}
	if c.DryRun {
		return c.rehearse(a)
	}
	env, err := a.record(db.CreateOrWrite)
	if err != nil {
		return err
	}
	var hasClasses bool
	entries, err := importing.Import(env, c.Paths, c.options, func(job *intake.Job) error {
		hasClasses = job.HasClasses
		return c.saveMapping(a, job)
	})
	if err != nil {
		return c.advise(env, err)
	} else if hasClasses {
		defer noteHowToScore(entries)
	}
	report := &tabular.Table{Columns: []string{"name", "kind", "items", "metrics", "missing", "status"}}
	for _, e := range entries {
		report.Add([]tabular.Cell{text(e.Name), text(e.Kind), count(e.Items), count(len(e.Metrics)), count(e.Missing), text(e.Status())})
	}
	if a.out.Format.ForPeople() && len(report.Where(func(r tabular.Record) bool { return r.Get("missing").Integer > 0 }).Rows) == 0 {
		report = report.Without("missing")
	}
	return a.out.Print(a.out.Trim(report, "metrics"))
}

// noteHowToScore gives the next command for a classifier's predictions, which have no figure until they are scored.
func noteHowToScore(entries []intake.Entry) {
	var runs []string
	for _, e := range entries {
		if e.Kind == string(intake.AsRun) {
			runs = append(runs, e.Name)
		}
	}
	if len(runs) == 2 {
		notef("these are a classifier's results; get their figures with: evaldb score && evaldb compare %s", intake.ShellWords(runs))
	} else {
		note("these are a classifier's results; get their figures with: evaldb score")
	}
}
