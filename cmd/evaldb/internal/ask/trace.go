package ask

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"evaldb/internal/fault"
	"evaldb/queries"
)

// Trace says where a run's numbers came from. The item and the metric may be empty.
func (a *Asker) Trace(run, item, metric string) (Result, error) {
	trace, err := a.Query("trace", queries.Args{}.Set("run", run).Set("item", item).Set("metric", metric))
	if err != nil {
		return trace, err
	}
	sections := trace.Distinct("section")
	if item != "" && !slices.Contains(sections, "input") {
		return trace, fault.New("%s has no item %q", run, item).WithHint("List its items with: evaldb trace %s --metric M", run)
	}
	if metric != "" && !slices.Contains(sections, "figure") && !slices.Contains(sections, "recorded figure") {
		return trace, fault.New("%s has no metric %q", run, metric).WithHint("List its metrics with: evaldb trace %s", run)
	}
	return trace, nil
}

// Traced is what to trace: a run, and perhaps one of its figures or items, or else a step.
type Traced struct{ Run, Step, Metric, Reference, Item string }

func (t Traced) args() queries.Args {
	return queries.Args{}.Set("run", t.Run).Set("step", t.Step).Set("metric", t.Metric).Set("reference", t.Reference).Set("item", t.Item)
}

// Figure is one metric of one run, and how it was measured.
type Figure struct {
	Run        string `column:"run"`
	Metric     string `column:"metric"`
	Reference  string `column:"reference"` // only where the metric has several
	Against    string `column:"against"`
	Title      string `column:"title"` // names the reference too, where the metric has several
	Value      Number `column:"value"`
	UpTo       Number `column:"value_high"`
	Low        Number `column:"ci_low"`
	High       Number `column:"ci_high"`
	Method     string `column:"ci_method"`
	N          int    `column:"n"`
	RunItems   int    `column:"run_items"`
	PerItem    bool   `column:"per_item"`
	IsRecorded bool   `column:"is_recorded"`
	Direction  string `column:"direction"`
	Definition string `column:"definition"`
	Step       int64  `column:"step"`
}

// Figures lists all those of the run or step, the main ones first.
func (a *Asker) Figures(t Traced) ([]Figure, error) {
	return rowsOf[Figure](a, "trace_figures", t.args())
}

// TraceRow is one thing that a trace says.
type TraceRow struct {
	Part    string `column:"part"` // item, score, text, fact or setting
	Section string `column:"section"`
	Name    string `column:"name"`
	Text    string `column:"value"`
	Value   Number `column:"value"`
	Detail  string `column:"detail"`
	Step    int64  `column:"step"`
}

// TracePage is a trace with only some of a metric's items, and with each list among the settings on one row.
func (a *Asker) TracePage(t Traced, offset, limit int) ([]TraceRow, error) {
	args := t.args()
	if t.Item == "" {
		args.Set("offset", strconv.Itoa(offset)).Set("limit", strconv.Itoa(limit))
	}
	rows, err := rowsOf[TraceRow](a, "trace_page", args)
	return joinLists(rows), err
}

var listIndex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+\]$`) })

// joinLists quotes the words of a command, so that it can be run as it is shown.
func joinLists(rows []TraceRow) (joined []TraceRow) {
	for _, r := range rows {
		index, separator := listIndex().FindString(r.Name), ", "
		if r.Part != "setting" || index == "" {
			joined = append(joined, r)
			continue
		}
		if r.Name = strings.TrimSuffix(r.Name, index); strings.HasSuffix(r.Name, "command") {
			r.Text, separator = ShellWord(r.Text), " "
		}
		if last := len(joined) - 1; index != "[0]" && last >= 0 && joined[last].Name == r.Name {
			joined[last].Text += separator + r.Text
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// TraceSource is the public query that gives the whole of a run's trace.
func TraceSource(t Traced) (Source, error) {
	query, err := queries.Builtin("trace")
	return Source{query, t.args()}, err
}
