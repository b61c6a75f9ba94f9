package ask

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/queries"
)

// Item is all that there is to read about an item.
type Item struct {
	Listed
	// Inputs has one entry, unless the runs were given different ones.
	Inputs     []Input
	References []Detail
	// Sides are the baseline, the candidate and any further runs, or one run alone.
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
	RunID int64
	// Digest identifies the run for good. The id of a forgotten run may go to another.
	Digest                            string
	HasItem, IsProfile, ProposesEdits bool

	Outputs, Scores, Remarks, Labels []Detail
	// Input is its place in the item's Inputs, or -1.
	Input int
	// Fields are the run's own that all its attempts share.
	Fields   []content.Field
	Attempts []Attempt

	stored    storedItem
	converses bool
}

// Detail is one text, score, remark or label.
type Detail struct {
	Place  int    `column:"place"`
	Side   int    `column:"side"`
	Kind   string `column:"kind"`
	Name   string `column:"name"`
	Repeat int64  `column:"repeat"`
	Text   string `column:"text"`
	State  string `column:"state"` // of the text; for a label, who gave it; for a score, its reference
	Value  Number `column:"value"`
	// Title tells a score from one against another reference. For a reference, it is the name without a version.
	Title string `column:"title"`
}

// GoesBy reports a score on the list's own metric and reference.
func (l Listed) GoesBy(score Detail) bool {
	return score.Name == l.Metric && (score.Title == score.Name || score.State == l.Reference)
}

// Failed reports an output that is an error.
func (d Detail) Failed() bool { return d.Kind == "error" }

// GoodSign is 1 for a score of which more is better, -1 if less is, and otherwise 0.
func (d Detail) GoodSign() int {
	return map[db.Direction]int{db.Higher: 1, db.Lower: -1}[db.Direction(d.Text)]
}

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

// Read fetches the texts, scores, remarks and labels of some items, in their two runs and any further ones.
// If a reference is named, the others and the scores against them are left out.
func (a *Asker) Read(listed []Listed, reference string, further ...int64) ([]Item, error) {
	items, ids := make([]Item, len(listed)), make([][]int64, len(listed))
	for i, l := range listed {
		items[i], ids[i] = Item{Listed: l}, append([]int64{l.ItemID, l.BaselineID, l.CandidateID}, further...)
		for _, run := range ids[i][1:] {
			items[i].Sides = append(items[i].Sides, Side{RunID: run})
		}
	}
	details, err := rowsOf[Detail](a, "item_details", queries.Args{}.Set("items", string(db.JSON(ids))).Set("reference", reference))
	for _, d := range details {
		// The list's own metric shows the values that the list went by, which may be pass@k.
		if own := [3]Number{listed[d.Place].BaselineValue, listed[d.Place].CandidateValue}[min(d.Side, 2)]; d.Kind == "score" && listed[d.Place].GoesBy(d) && !own.IsNull() {
			d.Value = own
		}
		items[d.Place].add(d)
	}
	for i, item := range items {
		if item.BaselineID == item.CandidateID {
			items[i].Sides = item.Sides[1:]
		}
	}
	err = cmp.Or(err, a.readRightChoices(items))
	for i := range items {
		items[i].describe()
	}
	return items, err
}

func (item *Item) add(d Detail) {
	switch side := &item.Sides[d.Side]; d.Kind {
	case "key":
		item.Key = d.Text
	case "run":
		matched, _ := d.Value.Number()
		side.Digest, side.IsProfile, side.ProposesEdits = d.Text, d.Name == "profile", matched != 0
	case "conversation":
		side.converses = true
	case "input":
		side.stored.input, side.HasItem = d, true
	case "dataset fields":
		side.stored.ofDataset = d
	case "run fields":
		side.stored.ofRun = d
	case "repeat":
		side.attempt(d.Repeat).metadata = d.Text
	case "repeat score":
		attempt := side.attempt(d.Repeat)
		attempt.Scores = append(attempt.Scores, d)
	case "reference":
		if d.Title == item.Reference {
			item.References = slices.Insert(item.References, 0, d)
		} else {
			item.References = append(item.References, d)
		}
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
		changes = append(changes, s.Title+" "+strings.Join(slices.Compact(values), arrow))
	}
	return changes
}

// Score is an item's values on one metric, one for each side.
type Score struct {
	Metric   string
	GoodSign int
	Values   []Number
}

// TitledScore is told from one on the same metric against another reference.
type TitledScore struct {
	Score
	Title    string
	IsListed bool // the list goes by it
}

// Scores sets the sides' values beside each other, with the list's own metric first.
func (item Item) Scores() (scores []TitledScore) {
	for i, side := range item.Sides {
		for _, d := range side.Scores {
			if d.Name != item.Metric && item.isEmptyCategory(d) {
				continue
			}
			at := slices.IndexFunc(scores, func(s TitledScore) bool { return s.Title == d.Title })
			if at < 0 {
				if at = len(scores); item.GoesBy(d) {
					at = 0
				}
				scores = slices.Insert(scores, at, TitledScore{Score{d.Name, d.GoodSign(), make([]Number, len(item.Sides))}, d.Title, item.GoesBy(d)})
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
