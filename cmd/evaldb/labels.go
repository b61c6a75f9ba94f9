package main

import (
	"cmp"
	"fmt"
	"os/user"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/cmd/evaldb/internal/stage/label"
	"evaldb/db"
	"evaldb/internal/tabular"
)

type labellerFlag struct {
	Labeller string `help:"Who gives the labels. The default is your login name." env:"EVALDB_LABELLER" placeholder:"NAME"`
}

func (f labellerFlag) labeller() string {
	if account, err := user.Current(); err == nil && f.Labeller == "" {
		return account.Username
	}
	return cmp.Or(f.Labeller, "unknown")
}

type exportLabelsCmd struct {
	Paths  []string `arg:"" name:"run" help:"The runs whose outputs are to be labelled, and last the CSV file to write."`
	Metric string   `help:"What to call the labels. The default is human." default:"human" placeholder:"NAME"`
	Judge  string   `help:"The metric that the labels are to check. They will correct no other." placeholder:"METRIC"`
	Sample uint     `help:"How many items to draw at random. The default is all of them." placeholder:"N"`
	forceFlag
}

func (*exportLabelsCmd) Help() string {
	return `The sample is recorded, so that its labels can correct a judge. The sheet names no run and shows no score, and is a private file. Fill in the last column with pass or fail, or a number.

Example:
  evaldb export labels old new sheet.csv --metric human --judge judged --sample 50
  evaldb import sheet.csv
  evaldb compare old new --metric judged --corrected-by human`
}

func (c *exportLabelsCmd) Run(a *app) error {
	runs, path := c.Paths[:len(c.Paths)-1], c.Paths[len(c.Paths)-1]
	if len(runs) == 0 {
		return exitf(statusUsage, "name the runs, and then the file: evaldb export labels RUN... FILE")
	}
	env, err := a.record(db.ReadWrite)
	if err = cmp.Or(err, c.checkOutput(a, path)); err != nil {
		return err
	}
	sheet := &tabular.Table{Columns: []string{"id", "input", "output", c.Metric}}
	var drawn db.Ref
	err = env.DB.Write(func(tx *db.Tx) (err error) {
		drawn, err = label.Draw(tx, label.Drawing{Runs: runs, Metric: c.Metric, Judge: c.Judge, Size: int(c.Sample)})
		return err
	})
	if err != nil {
		return err
	}
	asker := ask.New(a.ctx, env.DB)
	sample, err := asker.Sample(drawn.Digest.String(), "")
	if err != nil {
		return err
	}
	outputs, err := asker.ReadBlind(sample.Outputs)
	for i, o := range outputs {
		input := append(o.Inputs, ask.Input{})[0]
		sheet.Add([]tabular.Cell{text(sample.Outputs[i][0].ID), text(strings.Join(append([]string{input.Question}, input.Choices...), "\n")), text(o.Output), {}})
	}
	if err == nil {
		err = c.writeSheet(a, path, sheet)
	}
	if err != nil {
		return err
	}
	wanted, err := c.wanted(env.DB)
	if err == nil {
		notef("wrote %s to %s\n  Fill in %s, and then: evaldb import %[2]s", render.Count(len(outputs), "output"), ask.ShellWord(path), wanted)
	}
	return err
}

// wanted words what the sheet's last column is to hold.
func (c *exportLabelsCmd) wanted(d *db.DB) (string, error) {
	judge, err := d.JudgeCheckedBy(c.Metric)
	if err != nil || judge == "" {
		return c.Metric, err
	}
	direction, err := label.UsualDirection(d, c.Metric)
	return fmt.Sprintf("%s with a number for %s, on its scale, where %s is better", c.Metric, judge, direction), err
}

// importLabels attaches each file's labels to the run that they are about.
func (c *importCmd) importLabels(a *app) error {
	env, err := a.record(db.ReadWrite)
	if err != nil {
		return err
	}
	readings := make([]*label.Reading, len(c.Paths))
	for i, path := range c.Paths {
		if isSheet := label.IsSheet(path); isSheet == (c.Onto != "") {
			return exitf(statusUsage, "%s: a sheet from export labels knows its runs, and is imported apart from other files and without --onto", path)
		}
		if readings[i], err = (label.File{Path: path, Onto: c.Onto, Labeller: c.labeller(), Options: c.options}).Read(env); err != nil {
			return err
		}
	}
	report := &tabular.Table{Columns: []string{"file", "metrics", "labels", "new"}}
	replaced := 0
	err = env.DB.Write(func(tx *db.Tx) (err error) {
		for i, reading := range readings {
			var saved label.Saved
			if !c.DryRun && err == nil {
				saved, err = reading.Save(tx, c.Paths)
			}
			replaced += saved.Replaced
			report.Add([]tabular.Cell{text(c.Paths[i]), text(strings.Join(reading.Metrics(), ", ")), count(reading.Count()), count(saved.New)})
		}
		return err
	})
	if err != nil {
		return err
	}
	if replaced > 0 {
		notef("replaced %s given earlier under the same name\n  If another person gave those, import each person's file with a --labeller of their own", render.Count(replaced, "label"))
	}
	return a.out.Print(report)
}
