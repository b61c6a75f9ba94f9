package ask

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/extract"
	"evaldb/queries"
)

// Attempt is one repeat of an item by one run, or its only answer.
type Attempt struct {
	Repeat int64
	// Output is nil where the run gave no text, as when it only weighed choices.
	Output *Detail
	// Scores are its own, with the list's metric first. They are given only where the item has several attempts.
	Scores  []Detail
	Remarks []Detail
	content.Answer
	// Conversation is set by ReadConversations, if there is one.
	Conversation *Conversation

	metadata string
}

// storedItem is the texts from which a side's input is read. The name of the input is its format, and that of fields their item's type.
// right is what names the right choice, and its name says how that is read.
type storedItem struct{ input, ofDataset, ofRun, right Detail }

// attempt finds or adds the attempt of a repeat.
func (s *Side) attempt(repeat int64) *Attempt {
	at, found := slices.BinarySearchFunc(s.Attempts, repeat, func(a Attempt, repeat int64) int { return cmp.Compare(a.Repeat, repeat) })
	if !found {
		s.Attempts = slices.Insert(s.Attempts, at, Attempt{Repeat: repeat})
	}
	return &s.Attempts[at]
}

// readRightChoices asks only about the items that have choices, since the answer takes a look at their whole run.
func (a *Asker) readRightChoices(items []Item) error {
	var asked []*storedItem
	var ids [][3]any
	for _, item := range items {
		for i, side := range item.Sides {
			if s := &item.Sides[i].stored; len(content.SheetOf(s.input.Name, s.input.Text, s.ofDataset.Text, s.ofRun.Text, nil).Options) > 0 {
				asked, ids = append(asked, s), append(ids, [3]any{side.RunID, item.ItemID, item.Reference})
			}
		}
	}
	if asked == nil {
		return nil
	}
	rows, err := rowsOf[struct {
		Place     int    `column:"place"`
		Reference string `column:"reference"`
		Naming    string `column:"naming"`
	}](a, "item_choices", queries.Args{}.Set("items", string(db.JSON(ids))))
	for _, r := range rows {
		asked[r.Place].right = Detail{Name: r.Naming, Text: r.Reference}
	}
	return err
}

// describe sorts what is stored of an item into what the runs were given and what each attempt made of it.
func (item *Item) describe() {
	var metadata []string
	for _, side := range item.Sides {
		metadata = append(metadata, side.stored.ofDataset.Text, side.stored.ofRun.Text)
		for _, attempt := range side.Attempts {
			metadata = append(metadata, attempt.metadata)
		}
	}
	varying := content.Varying(metadata...)
	for i := range item.Sides {
		side, stored := &item.Sides[i], item.Sides[i].stored
		sheet := content.SheetOf(stored.input.Name, stored.input.Text, stored.ofDataset.Text, stored.ofRun.Text, varying)
		if itemType := (content.Field{Name: "type", Text: cmp.Or(stored.ofDataset.Name, stored.ofRun.Name)}); itemType.Text != "" {
			sheet.Fields = union([]content.Field{itemType}, sheet.Fields)
		}
		sheet.MarkRight(cmp.Or(stored.right.Text, sheet.Target), extract.Naming(stored.right.Name))
		side.Input = item.addInput(Input{sheet, stored.input.State})
		side.describeAttempts(sheet, item.Listed)
	}
}

// addInput returns the place of an input, or -1 if nothing is known of it.
func (item *Item) addInput(input Input) int {
	if input.State == "declared" { // the run never had the text to lose
		input.State = ""
	}
	if input.Question+input.Target+input.Absent() == "" && len(input.Fields)+len(input.Passages)+len(input.Options) == 0 {
		return -1
	}
	for i := range item.Inputs {
		if other := &item.Inputs[i]; other.Question == input.Question && other.Target == input.Target && slices.Equal(other.Options, input.Options) {
			other.Passages, other.Fields = union(other.Passages, input.Passages), union(other.Fields, input.Fields)
			return i
		}
	}
	item.Inputs = append(item.Inputs, input)
	return len(item.Inputs) - 1
}

func union(fields, more []content.Field) []content.Field {
	return append(fields, without(more, fields)...)
}

func without(fields, unwanted []content.Field) []content.Field {
	return Where(fields, func(f content.Field) bool { return !slices.Contains(unwanted, f) })
}

func (s *Side) describeAttempts(sheet content.Sheet, listed Listed) {
	for i, output := range s.Outputs {
		s.attempt(output.Repeat).Output = &s.Outputs[i]
	}
	for _, remark := range s.Remarks {
		if remark.IsMetadata() {
			continue
		}
		// Some of Inspect's scorers give the output itself as their explanation.
		attempt := s.attempt(remark.Repeat)
		if attempt.Output == nil || remark.Text != attempt.Output.Text || !strings.HasPrefix(remark.Name, string(db.RemarkExplanation)) {
			attempt.Remarks = append(attempt.Remarks, remark)
		}
	}
	if len(s.Attempts) == 0 {
		s.attempt(0)
	}
	for i := range s.Attempts {
		attempt := &s.Attempts[i]
		attempt.Answer = sheet.AnswerOf(cmp.Or(attempt.metadata, s.stored.ofRun.Text), attempt.said())
		if at := slices.IndexFunc(attempt.Scores, listed.GoesBy); len(s.Attempts) == 1 {
			attempt.Scores = nil
		} else if at > 0 {
			attempt.Scores = slices.Concat(attempt.Scores[at:at+1], attempt.Scores[:at], attempt.Scores[at+1:])
		}
		if i == 0 {
			s.Fields = attempt.Fields
		}
		s.Fields = without(s.Fields, without(s.Fields, attempt.Fields))
	}
	for i := range s.Attempts {
		s.Attempts[i].Fields = without(s.Attempts[i].Fields, s.Fields)
	}
}

// said is what a scorer took for the answer, or else the whole output.
func (a Attempt) said() string {
	for _, remark := range a.Remarks {
		if strings.HasPrefix(remark.Name, string(db.RemarkExtracted)) {
			return remark.Text
		}
	}
	if a.Output == nil || a.Output.Failed() {
		return ""
	}
	return a.Output.Text
}
