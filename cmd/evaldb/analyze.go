package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"evaldb/db"
	"evaldb/importers/episodes"
	"evaldb/internal/pipeline"
	"evaldb/internal/render"
	"evaldb/internal/tabular"
	"evaldb/internal/trajectory"
	"evaldb/queries"
)

type analyzeCmd struct {
	Paths []string `arg:"" name:"path" help:"Folders of LeRobot v2 or v3 datasets, or CSV files with a row a step."`
	Name  string   `help:"The name to record under. The default is that of the file or folder."`
	analyzeFlags
}

// analyzeFlags say how to read and measure steps.
type analyzeFlags struct {
	GripperDims string                `help:"Action dimensions to leave out of smoothness: 6,13 or none, or --gripper-dims=-1 for the last. The default is those named gripper." placeholder:"DIMS"`
	ActionType  trajectory.ActionType `help:"What actions command: position (the default), velocity or acceleration." enum:",position,velocity,acceleration" default:"" placeholder:"TYPE"`
	ActionRange string                `help:"Bin actions over this range for their entropy, not over the data's own." placeholder:"LOW,HIGH"`
	StateRange  string                `help:"The same for states." placeholder:"LOW,HIGH"`
	SkipInvalid bool                  `help:"Leave out and count episodes with a NaN, missing or infinite value."`

	ActionColumn    string `placeholder:"NAME" help:"Holds the action. In a CSV file, also a prefix or a list of columns."`
	StateColumn     string `placeholder:"NAME" help:"Holds the state, likewise."`
	TimestampColumn string `placeholder:"NAME" help:"Holds the time in seconds."`
	EpisodeColumn   string `placeholder:"NAME" help:"Says which episode a step belongs to."`
	FrameColumn     string `placeholder:"NAME" help:"Numbers the steps of an episode."`
}

func (*analyzeCmd) Help() string {
	return `Reads every step once and records a profile, so that comparing needs no dataset. The same data and settings are not analyzed twice. Flag levels are advisory, and decide no comparison.

Examples:
  evaldb analyze recordings/trusted
  evaldb analyze steps.csv --name week-12 --gripper-dims=-1
  evaldb compare trusted week-12`
}

func (f analyzeFlags) settings() (s pipeline.AnalyzeSettings, err error) {
	s = pipeline.AnalyzeSettings{ActionType: f.ActionType, SkipInvalid: f.SkipInvalid, Columns: episodes.Columns{
		Action: f.ActionColumn, State: f.StateColumn, Timestamp: f.TimestampColumn, Episode: f.EpisodeColumn, Frame: f.FrameColumn}}
	if s.Grippers, err = parseDims(f.GripperDims); err != nil {
		return s, err
	}
	if s.ActionRange, err = parseRange("--action-range", f.ActionRange); err != nil {
		return s, err
	}
	s.StateRange, err = parseRange("--state-range", f.StateRange)
	return s, err
}

func parseDims(list string) (dims []int, err error) {
	if list == "" {
		return nil, nil
	} else if strings.EqualFold(list, "none") {
		return []int{}, nil
	}
	for word := range strings.SplitSeq(list, ",") {
		dim, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return nil, exitf(statusUsage, "--gripper-dims: %q is not a dimension\n  Give numbers from 0, such as 6,13, or -1 for the last, or none", word)
		}
		dims = append(dims, dim)
	}
	return dims, nil
}

func parseRange(flag, ends string) (*trajectory.Range, error) {
	if ends == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(ends, ",")
	low, lowErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, highErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if lowErr != nil || highErr != nil || !(low < high) || math.IsInf(high-low, 0) {
		return nil, exitf(statusUsage, "%s: %q is not a range\n  Give the lower end and then the upper, such as %[1]s=-1,1", flag, ends)
	}
	return &trajectory.Range{Low: low, High: high}, nil
}

func (c *analyzeCmd) Run(a *app) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if c.Name != "" && len(c.Paths) > 1 {
		return exitf(statusUsage, "--name gives one name, and there are %d datasets\n  Analyze them one at a time, or leave out --name", len(c.Paths))
	}
	p, err := a.record(db.CreateOrWrite)
	if err != nil {
		return err
	}
	profiles, err := p.Analyze(c.Paths, c.Name, settings)
	if err != nil {
		return err
	}
	var names []string
	for _, profile := range profiles {
		if names = append(names, profile.Name); profile.Cached {
			notef("%s: cached, since this data was already analyzed with these settings", profile.Name)
		}
	}
	flags, err := queries.Ask(a.ctx, p.DB, "flags", queries.Args{}.Set("run", names...))
	if err != nil {
		return err
	}
	if !a.out.Format.ForPeople() {
		return a.out.Print(flags)
	}
	for i, profile := range profiles {
		facts, err := profileFacts(p.DB, profile)
		if err != nil {
			return err
		}
		if i > 0 {
			a.out.Break()
		}
		own := flags.Where(func(r tabular.Record) bool { return r.Text("run") == profile.Name })
		if err := errors.Join(a.out.Facts(facts...), a.out.Break(), printFlags(a.out, own)); err != nil {
			return err
		}
	}
	return nil
}

func profileFacts(d *db.DB, profile pipeline.Analyzed) ([]render.Fact, error) {
	record, err := d.LoadHeader(profile.ID)
	if err != nil {
		return nil, err
	}
	var params pipeline.ProfileParams
	if err := json.Unmarshal(record.Params, &params); err != nil {
		return nil, err
	}
	c, skipped := params.Conditions, int(record.Run.FailedItems)
	data := render.Count(int(record.Run.Items)-skipped, "episode") + ", " + render.Count(params.Steps, "step")
	if c.FPS != 0 {
		data += fmt.Sprintf(" at %g fps", c.FPS)
	}
	if c.Robot != "" {
		data += ", robot " + c.Robot
	}
	if skipped > 0 {
		data += "; " + render.Count(skipped, "invalid episode") + " left out"
	}
	return []render.Fact{
		{Label: "profile", Text: profile.Name + " (" + profile.Status() + ")"},
		{Label: "data", Text: data},
		{Label: "actions", Text: fmt.Sprintf("%s of %s; gripper dims: %s", render.Count(c.ActionDims, "dimension"), c.ActionType, c.Grippers)},
	}, nil
}

// printFlags puts the messages below the table, where they have room.
func printFlags(out render.Output, flags *tabular.Table) error {
	table := &tabular.Table{Columns: []string{"level", "metric", "value", "interval", "warns at"}}
	var messages []render.Fact
	for _, r := range flags.Records() {
		table.Add([]tabular.Cell{r.Get("level"), r.Get("metric"), figure(r.Get("value"), 4),
			interval(r.Get("ci_low"), r.Get("ci_high")), figure(r.Get("threshold"), 3)})
		if r.Text("message") != "" {
			messages = append(messages, render.Fact{Label: r.Text("metric"), Text: r.Text("message")})
		}
	}
	return errors.Join(out.Print(table), out.Break(), out.Facts(messages...))
}
