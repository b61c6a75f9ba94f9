package ask

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/queries"
)

// Selection chooses among the items of a comparison. To read one run, compare it with itself.
type Selection struct {
	Question
	Slice     string // a value of By
	Only      Only
	Grep      string
	BestFirst bool
}

// Only keeps the items that moved one way on the first metric.
type Only string

// Each item is in just one of these. Within one run, the better items have its best value. Where a metric has no direction, better is higher.
const (
	OnlyWorse     Only = "worse"
	OnlyBetter    Only = "better"
	OnlyUnchanged Only = "unchanged"
	OnlyErrored   Only = "errored"
	OnlyNotRun    Only = "not_run"
)

// These also take items that errored. An item fell if the candidate lost its value.
const (
	OnlyFell    Only = "fell"
	OnlyRose    Only = "rose"
	OnlyChanged Only = "changed"
	OnlyFailed  Only = "failed"
)

func (s Selection) args() queries.Args {
	return s.Question.Args().Set("slice", s.Slice).Set("only", string(s.Only)).Set("grep", s.Grep).Set("best_first", strconv.FormatBool(s.BestFirst))
}

// ItemRef identifies an item of two runs.
type ItemRef struct {
	BaselineID  int64 `column:"baseline_id"`
	CandidateID int64 `column:"candidate_id"`
	ItemID      int64 `column:"item_id"`
}

// Listed is an item with its values on the metric that orders a list.
type Listed struct {
	ItemRef
	Slice          string `column:"slice"`
	Metric         string `column:"metric"`
	BaselineValue  Number `column:"baseline_value"`
	CandidateValue Number `column:"candidate_value"`
	Gain           Number `column:"gain"`
	Plan           string `column:"plan"`
}

// MayBeRefused reports an item whose runs were not paired, which Check may refuse.
func (l Listed) MayBeRefused() bool { return l.Plan != "paired" }

// List returns some of the selected items, those that lost the most first.
func (a *Asker) List(s Selection, offset, limit int) ([]Listed, error) {
	return rowsOf[Listed](a, "item_list", s.args().Set("offset", strconv.Itoa(offset)).Set("limit", strconv.Itoa(limit)))
}

// Selected is how many items a Selection has, and the difference on them. It is exploratory, and no test.
type Selected struct {
	Items int `column:"items"`
	// These add up to Items.
	Better    int `column:"better"`
	Worse     int `column:"worse"`
	Unchanged int `column:"unchanged"`
	Errored   int `column:"errored"`
	NotRun    int `column:"not_run"`

	Plan           string `column:"plan"`
	GoodSign       int    `column:"good_sign"`
	Paired         Number `column:"paired"`
	BaselineValue  Number `column:"baseline_value"`
	CandidateValue Number `column:"candidate_value"`
	Delta          Number `column:"delta"`
	Low            Number `column:"ci_low"`
	High           Number `column:"ci_high"`
}

// Summarize counts a selection's items.
func (a *Asker) Summarize(s Selection) (Selected, error) {
	rows, err := rowsOf[Selected](a, "item_selection", s.args())
	return append(rows, Selected{})[0], err
}

// Item is all that there is to read about an item.
type Item struct {
	Listed
	Key string
	// Inputs has one entry, unless the runs were given different ones.
	Inputs     []Input
	References []Detail
	// Sides are the baseline and the candidate, or one run alone.
	Sides []Side
	// Pair is set by ReadConversations, where there are two to compare.
	Pair *Pair
}

// Input is what a run was asked. State says why the file lacks it, if it does.
type Input struct {
	content.Sheet
	State string
}

// Side is what one run made of an item.
type Side struct {
	Outputs, Scores, Remarks, Labels []Detail
	// Input is its place in the item's Inputs, or -1.
	Input int
	// Fields are the run's own that all its attempts share.
	Fields   []content.Field
	Attempts []Attempt

	stored storedItem
}

// Detail is one text, score, remark or label.
type Detail struct {
	Place  int    `column:"place"`
	Side   int    `column:"side"`
	Kind   string `column:"kind"`
	Name   string `column:"name"`
	Repeat int64  `column:"repeat"`
	Text   string `column:"text"`
	State  string `column:"state"` // of the text; for a label, who gave it
	Value  Number `column:"value"`
}

// Failed reports an output that is an error.
func (d Detail) Failed() bool { return d.Kind == "error" }

// IsMetadata reports a remark that is an answer's metadata.
func (d Detail) IsMetadata() bool { return strings.HasPrefix(d.Name, string(db.RemarkMetadata)) }

// Absent says why the file lacks a text, or is empty if it holds it.
func (d Detail) Absent() string { return absent(d.State) }

// Absent says why the file lacks the input, or is empty if it holds it.
func (i Input) Absent() string { return absent(i.State) }

func absent(state string) string {
	if state == "loose" || state == "packed" {
		return ""
	}
	return state
}

// Read fetches the texts, scores, remarks and labels of some items.
func (a *Asker) Read(listed []Listed) ([]Item, error) {
	items, ids := make([]Item, len(listed)), make([][3]int64, len(listed))
	for i, l := range listed {
		items[i], ids[i] = Item{Listed: l, Sides: make([]Side, 2)}, [3]int64{l.BaselineID, l.CandidateID, l.ItemID}
	}
	details, err := rowsOf[Detail](a, "item_details", queries.Args{}.Set("items", string(db.JSON(ids))))
	for _, d := range details {
		// The list's own metric shows the values that the list went by, which may be pass@k.
		if own := [2]Number{listed[d.Place].BaselineValue, listed[d.Place].CandidateValue}[d.Side]; d.Kind == "score" && d.Name == listed[d.Place].Metric && !own.IsNull() {
			d.Value = own
		}
		items[d.Place].add(d)
	}
	for i, item := range items {
		if item.BaselineID == item.CandidateID {
			items[i].Sides = item.Sides[1:]
		}
		items[i].describe()
	}
	return items, err
}

func (item *Item) add(d Detail) {
	switch side := &item.Sides[d.Side]; d.Kind {
	case "key":
		item.Key = d.Text
	case "input":
		side.stored.input = d
	case "dataset fields":
		side.stored.ofDataset = d
	case "run fields":
		side.stored.ofRun = d
	case "right choice":
		side.stored.right = d
	case "repeat":
		side.attempt(d.Repeat).metadata = d.Text
	case "repeat score":
		attempt := side.attempt(d.Repeat)
		attempt.Scores = append(attempt.Scores, d)
	case "reference":
		item.References = append(item.References, d)
	case "output", "error":
		side.Outputs = append(side.Outputs, d)
	case "score":
		side.Scores = append(side.Scores, d)
	case "remark":
		side.Remarks = append(side.Remarks, d)
	case "label":
		side.Labels = append(side.Labels, d)
	}
}

// Changes words each of the item's scores, with an arrow between the sides' values where they differ.
func (item Item) Changes(arrow string) (changes []string) {
	for _, s := range item.Scores() {
		var values []string
		for _, value := range s.Values {
			values = append(values, cmp.Or(render.Figure(value, 4), "no value"))
		}
		changes = append(changes, s.Metric+" "+strings.Join(slices.Compact(values), arrow))
	}
	return changes
}

// Score is an item's values on one metric, one for each side.
type Score struct {
	Metric string
	Values []Number
}

// Scores sets the sides' values beside each other, with the list's own metric first.
func (item Item) Scores() (scores []Score) {
	for i, side := range item.Sides {
		for _, d := range side.Scores {
			if d.Name != item.Metric && item.isEmptyCategory(d) {
				continue
			}
			at := slices.IndexFunc(scores, func(s Score) bool { return s.Metric == d.Name })
			if at < 0 {
				if at = len(scores); d.Name == item.Metric {
					at = 0
				}
				scores = slices.Insert(scores, at, Score{d.Name, make([]Number, len(item.Sides))})
			}
			scores[at].Values[i] = d.Value
		}
	}
	return scores
}

// isEmptyCategory reports a score such as failure.gave_up that no output is in, where one is in another of that field.
func (item Item) isEmptyCategory(score Detail) bool {
	field, isInOther := score.Name[:strings.LastIndexByte(score.Name, '.')+1], false
	for _, side := range item.Sides {
		for _, d := range side.Scores {
			if value, _ := d.Value.Number(); value != 0 && d.Name == score.Name {
				return false
			} else if value != 0 && d.Text == string(db.Neither) && strings.HasPrefix(d.Name, field) {
				isInOther = true
			}
		}
	}
	return field != "" && score.Text == string(db.Neither) && isInOther
}
