package ask

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/queries"
)

// Label is a value, tag or note that stands on an output.
type Label struct {
	Metric   string `column:"metric"`
	Value    Number `column:"value"`
	Labeller string `column:"labeller"`
	GivenAt  string `column:"labelled_at"`
	Note     string `column:"note"`
}

// LabelsOn lists everyone's on one output of the run with this step.
func (a *Asker) LabelsOn(run int64, item string, repeat int64) ([]Label, error) {
	// Most items have none, and compiling the query would be a third of the time that an item takes to open.
	var labelled bool
	err := a.db.ScanRow(`SELECT EXISTS (SELECT 1 FROM steps s CROSS JOIN labels l ON l.step_id = s.id AND l.item_id = (SELECT id FROM items WHERE key = ?))`, []any{item}, &labelled)
	if err != nil || !labelled {
		return nil, err
	}
	return rowsOf[Label](a, "output_labels", queries.Args{}.Set("run", strconv.FormatInt(run, 10)).Set("item", item).Set("repeat", strconv.FormatInt(repeat, 10)))
}

// Drawn is a sample, and how far its labelling has come.
type Drawn struct {
	Sample   string   `column:"sample"`
	Metric   string   `column:"metric"`
	Items    int      `column:"items"`
	Labelled int      `column:"labelled"`
	RunIDs   []string `column:"run_ids"`
	Runs     []string `column:"run_names"`
	// Among counts the items that the filter kept, and is 0 without one.
	Among int      `column:"among"`
	Where []string `column:"conditions"`
	Split string   `column:"split"`
	// Outdated names the runs that have had a new version since.
	Outdated []string `column:"outdated"`
	HasText  bool     `column:"has_text"`
}

// Samples lists all that were drawn, the oldest first.
func (a *Asker) Samples() ([]Drawn, error) { return rowsOf[Drawn](a, "samples", nil) }

// KeysInScope lists the items that a question's filter keeps.
func (a *Asker) KeysInScope(q Question) (keys []string, err error) {
	rows, err := rowsOf[struct {
		Key string `column:"key"`
	}](a, "scope_items", q.Args())
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys, err
}

// Measures says what some runs are scored and labelled on.
type Measures []measure

type measure struct {
	Metric     string `column:"metric"`
	Definition string `column:"definition"`
	Direction  string `column:"direction"`
	Lowest     Number `column:"lowest"`
	Highest    Number `column:"highest"`
	Low        Number `column:"low"`
	High       Number `column:"high"`
}

// MeasuresOf takes the runs' steps.
func (a *Asker) MeasuresOf(runs ...string) (Measures, error) {
	return rowsOf[measure](a, "label_measures", queries.Args{}.Set("runs", string(db.JSON(runs))))
}

func (all Measures) first(metric string) measure {
	return append(Where(all, func(m measure) bool { return m.Metric == metric }), measure{})[0]
}

// IsLabel reports a metric that people give, and IsScore one that they cannot give to these runs.
func (all Measures) IsLabel(metric string) bool {
	return all.first(metric).Definition == content.LabelsDefinition
}

func (all Measures) IsScore(metric string) bool {
	return all.first(metric).Metric != "" && !all.IsLabel(metric)
}

// Labels names the metrics that these runs have labels of.
func (all Measures) Labels() []string {
	given := Where(all, func(m measure) bool { return m.Definition == content.LabelsDefinition && !m.Lowest.IsNull() })
	return Distinct(given, func(m measure) string { return m.Metric })
}

// Judges names each metric that labels could correct, the likeliest first.
func (all Measures) Judges() []string {
	var scored []content.Scored
	var each []string
	// A category, such as failure.gave_up, is no verdict.
	for _, m := range Where(all, func(m measure) bool { return m.Direction != string(db.Neither) || !strings.Contains(m.Metric, ".") }) {
		one := content.Scored{Metric: m.Metric, Definition: m.Definition, HigherIsBetter: m.Direction == string(db.Higher)}
		scored, each = append(scored, one), append(each, content.Judges([]content.Scored{one})...)
	}
	likeliest := content.Judges(scored)
	slices.SortStableFunc(likeliest, func(a, b string) int { return cmp.Compare(content.UsualRank(a), content.UsualRank(b)) })
	return Distinct(append(likeliest, each...), func(metric string) string { return metric })
}

// Scale is the one that was declared for a metric, or else the expected one if that holds its values, or else the usual one that does.
func (all Measures) Scale(metric string, expected content.Ratings) content.Ratings {
	m := all.first(metric)
	low, _ := m.Low.Number()
	high, _ := m.High.Number()
	lowest, hasValues := m.Lowest.Number()
	highest, _ := m.Highest.Number()
	switch {
	case low < high:
		return content.Ratings{Low: low, High: high}
	case !hasValues || expected.Holds(lowest) && expected.Holds(highest):
		return expected
	}
	return content.UsualRatings(lowest, highest)
}

// Labeller is how much one person has given.
type Labeller struct {
	Name   string `column:"labeller"`
	Labels int    `column:"labels"`
	Tags   int    `column:"tags"`
	Notes  int    `column:"notes"`
}

// Labellers lists everyone in the file.
func (a *Asker) Labellers() ([]Labeller, error) { return rowsOf[Labeller](a, "labellers", nil) }

// Dispute is an item with what each voice said of it. The counts are those of the whole list.
type Dispute struct {
	Item     string   `column:"item"`
	Voices   []string `column:"voices"`
	Said     []string `column:"said"`
	Disputed int      `column:"disputed"`
	Compared int      `column:"compared"`
}

// Disputes lists the widest gaps between people's labels on a run or, given a judge, between their mean and its score.
func (a *Asker) Disputes(run, metric, judge string, limit int) ([]Dispute, error) {
	return rowsOf[Dispute](a, "label_disputes", queries.Args{}.Set("run", run).Set("metric", metric).Set("judge", judge).Set("limit", strconv.Itoa(limit)))
}

// Agreement is how well two metrics agree within a run.
type Agreement struct {
	Items   int    `column:"n"`
	Pearson Number `column:"pearson"`
	Equal   Number `column:"equal"`
	Kappa   Number `column:"kappa"`
}

// AgreementOf sets a run's labels beside a judge's scores.
func (a *Asker) AgreementOf(run, judge, labels string) (Agreement, error) {
	rows, err := rowsOf[Agreement](a, "agreement", queries.Args{}.Set("run", run).Set("a", judge).Set("b", labels))
	return append(rows, Agreement{})[0], err
}

// EditingRuns names the current runs that have edits to review, and the text that they are in.
func (a *Asker) EditingRuns() ([]string, error) {
	return db.Column[string](a.db, "SELECT m.run FROM current_matches m JOIN steps s ON s.id = m.step_id WHERE m.is_current AND NOT s.withheld ORDER BY 1")
}
