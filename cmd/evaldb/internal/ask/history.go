package ask

import (
	"fmt"

	"evaldb/internal/fault"
	"evaldb/internal/notes"
	"evaldb/queries"
)

// Recording is one metric of a run at one time.
type Recording struct {
	RecordedAt string     `column:"recorded_at"`
	Commit     string     `column:"git_commit"`
	CommitOf   string     `column:"commit_of"`
	Dirty      bool       `column:"git_dirty"`
	Version    int        `column:"version"`
	Metric     string     `column:"metric"`
	Reference  string     `column:"reference"`
	Value      Number     `column:"value"`
	Low        Number     `column:"ci_low"`
	High       Number     `column:"ci_high"`
	Errored    Number     `column:"errored"`
	Change     Verdict    `column:"change"`
	Delta      Number     `column:"delta"`
	Notes      notes.List `column:"notes"`
	// Delta is between the means of so many recordings before this one, and so many from this one on.
	Before int `column:"recordings_before"`
	After  int `column:"recordings_after"`
	// Place counts all the name's recordings, also those that lack this metric.
	Place int `column:"recording"`
	// Run is this version's label. Earlier is that of the recording before, if it is another version and the two compare.
	Run           string `column:"run"`
	Earlier       string `column:"earlier"`
	ReferenceName string `column:"reference_name"`
}

// ShortCommit words the commit so that one at which a file was only imported is not taken for its maker.
func (r Recording) ShortCommit() string {
	commit := fmt.Sprintf("%.10s", r.Commit)
	if r.Dirty {
		commit += "+dirty"
	}
	if r.CommitOf == "import" {
		return "imported at " + commit
	}
	return commit
}

// History is the recordings of a name.
type History struct {
	// Metrics has each metric's recordings, the oldest first.
	Metrics [][]Recording
	Result  Result
}

// History lists a run's recordings, and finds where its metrics changed.
func (a *Asker) History(run string, metrics []string, alpha string) (History, error) {
	result, err := a.Query("history", queries.Args{}.Set("run", run).Set("metric", metrics...).Set("alpha", alpha))
	if err != nil {
		return History{}, err
	}
	if len(result.Rows) == 0 {
		return History{}, fault.New("no recording of %s has such a metric", run).WithHint("List its metrics with: evaldb trace %s", run)
	}
	rows, err := decode[Recording](result.Table)
	return History{GroupBy(rows, func(r Recording) [2]string { return [2]string{r.Metric, r.ReferenceName} }), result}, err
}
