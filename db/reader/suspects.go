package reader

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/consensus"
	"evaldb/internal/content"
	"evaldb/internal/notes"
)

// Suspect is an item on which runs agree against the reference. A last row has only Findings, which are about them all.
type Suspect struct {
	Item         int64      `sql:"item_id"`
	Reference    string     `sql:"reference_answer"`
	Answer       string     `sql:"agreed_answer"`
	Agreeing     Count      `sql:"agreeing"`
	ForReference Count      `sql:"for_reference"`
	AgreeingRuns string     `sql:"agreeing_runs"`
	Evidence     float64    `sql:"evidence"`
	Question     string     `sql:"question"`
	Findings     notes.List `sql:"findings"`
}

// witness is a run with its series of a metric between 0 and 1.
type witness struct {
	*run
	series *series
	consensus.Record
	rightness map[uint32]float64 // 1 is best
}

// Suspects takes a JSON array of {run, series}, for runs with the same items and reference.
func (r *Reader) Suspects(q struct{ Witnesses string }) (rows []Suspect) {
	witnesses := r.witnessesOf(q.Witnesses)
	if len(witnesses) < 2 {
		return nil
	}
	items := missedTwice(witnesses)
	described := r.describeItems(witnesses, items)
	questions, ballots := make([]consensus.Question, len(items)), make([][]consensus.Vote, len(items))
	for at, d := range described {
		questions[at], ballots[at] = r.questionOf(witnesses[0], d), make([]consensus.Vote, len(witnesses))
	}
	var records []consensus.Record
	for place, w := range witnesses {
		records = append(records, w.Record)
		for at, vote := range r.votesOf(w, items, questions) {
			ballots[at][place] = vote
		}
	}
	found := consensus.Find(records, ballots, r.referenceKeys(witnesses, questions))
	var findings notes.List
	if findings.Add("suspects_found", len(found.Suspects), len(witnesses)); found.Pairs > 0 {
		findings.Add("wrong_runs_coincide", 100*found.Coincidence)
		for place, weight := range found.Weights {
			if weight == 0 {
				findings.Add("no_better_than_chance", witnesses[place].label)
			}
		}
	}
	for _, s := range found.Suspects {
		var labels []string
		for _, place := range s.Agreeing {
			labels = append(labels, witnesses[place].label)
		}
		d := described[s.Item]
		rows = append(rows, Suspect{int64(items[s.Item]), cmp.Or(questions[s.Item].Reference.Shown, d.Target), s.Answer.Shown,
			Count(len(s.Agreeing)), Count(s.ForReference), strings.Join(labels, ", "), s.Evidence, d.Question, nil})
	}
	return append(rows, Suspect{Agreeing: Count(unknown), ForReference: Count(unknown), Evidence: unknown, Findings: findings})
}

func (r *Reader) witnessesOf(list string) (witnesses []*witness) {
	for _, named := range fromJSON[[]struct {
		Run    string `json:"run"`
		Series int64  `json:"series"`
	}](r, list) {
		of := r.listRuns().byLabel[named.Run]
		if of == nil {
			continue
		}
		for _, s := range r.seriesOf(of) {
			if s.id != named.Series {
				continue
			}
			w, values := &witness{run: of, series: s, rightness: map[uint32]float64{}}, cursor{columns: r.valuesOf(s, "")}
			for _, id := range values.ids {
				if x := values.at(id).weighed(); known(x) {
					w.rightness[id] = 0.5 + (x-0.5)*float64(cmp.Or(s.goodSign, 1))
					w.Items, w.Right = w.Items+1, w.Right+oneIf(!w.missed(id))
				}
			}
			witnesses = append(witnesses, w)
		}
	}
	return witnesses
}

func (w *witness) missed(item uint32) bool {
	rightness, scored := w.rightness[item]
	return scored && rightness < 0.5
}

// missedTwice lists the only items on which two runs can agree against the reference. No other item's output is read.
func missedTwice(witnesses []*witness) (items []uint32) {
	misses := map[uint32]int{}
	for _, w := range witnesses {
		for id := range w.rightness {
			if !w.missed(id) {
				continue
			}
			if misses[id]++; misses[id] == 2 {
				items = append(items, id)
			}
		}
	}
	slices.Sort(items)
	return items
}

// textWith is SQL for the content of the text with some id.
func textWith(id string) string {
	return "(SELECT " + textOf + " FROM main.texts t WHERE t.id = " + id + ")"
}

// describeItems gives items the reference that they were scored against, or else the target that they came with.
// Each is read from the first run that has it.
func (r *Reader) describeItems(witnesses []*witness, items []uint32) []content.Description {
	described, places := make([]content.Description, len(items)), map[*witness][]int{}
	for at, id := range items {
		w := witnesses[slices.IndexFunc(witnesses, func(w *witness) bool { _, has := w.rightness[id]; return has })]
		places[w] = append(places[w], at)
	}
	for w, places := range places {
		var ids []uint32
		for _, at := range places {
			ids = append(ids, items[at])
		}
		r.describeAnswered(w.run, w.series.referenceID, ids, func(at int, d content.Description) { described[places[at]] = d })
	}
	return described
}

func (r *Reader) questionOf(w *witness, d content.Description) consensus.Question {
	choices := d.ListedChoices()
	return consensus.NewQuestion(d.Target, choices, r.namingOf(w.run, w.series.referenceID, d.Target, choices))
}

// referenceKeys reads the references of all items only if those at hand do not settle the matter.
func (r *Reader) referenceKeys(witnesses []*witness, atHand []consensus.Question) func(key string) bool {
	keys, complete := map[string]bool{}, false
	for _, q := range atHand {
		keys[q.Reference.Key] = true
	}
	return func(key string) bool {
		if !keys[key] && !complete {
			complete = true
			for _, d := range r.describeItems(witnesses, slices.Sorted(maps.Keys(witnesses[0].rightness))) {
				keys[r.questionOf(witnesses[0], d).Reference.Key] = true
			}
		}
		return keys[key] || len(keys) == 1 && keys[""] // with no reference in the file, any answer may be one
	}
}

// votesOf reads a run's answer to each item that it missed: what its scorer or harness extracted, or else its output.
func (r *Reader) votesOf(w *witness, items []uint32, questions []consensus.Question) []consensus.Vote {
	votes, missed, places := make([]consensus.Vote, len(items)), []uint32{}, []int{}
	for at, id := range items {
		if w.missed(id) {
			missed, places = append(missed, id), append(places, at)
		} else if rightness, scored := w.rightness[id]; scored {
			votes[at] = consensus.Vote{ForReference: true, Share: rightness}
		}
	}
	var mishaps []int64
	for _, s := range r.seriesOf(w.run) {
		if s.highest > 0 && (slices.Contains([]string{"refused", "empty", "cut_off"}, s.metric) || s.metric == "no_answer" && s.step == w.series.step) {
			mishaps = append(mishaps, s.id)
		}
	}
	answers := make([][]consensus.Answer, len(missed))
	r.each(`SELECT j.key, o.error_id IS NOT NULL OR EXISTS (SELECT 1 FROM json_each(?5) s WHERE 1 = coalesce(
				(SELECT value FROM main.repeats WHERE series_id = s.value AND item_id = o.item_id AND repeat = o.repeat),
				(SELECT value FROM main.item_values WHERE id = (s.value << 32) + o.item_id))),
			`+textWith(`(SELECT text_id FROM main.remarks WHERE step_id = ?3 AND item_id = o.item_id AND repeat = o.repeat
			             AND kind = 'extracted' AND coalesce(metric = ?4, 1))`)+`,
			iif(?2 = ?3, `+textWith("coalesce(o.metadata_id, m.metadata_id)")+`), `+textWith("o.output_id")+`
		FROM json_each(?1) j CROSS JOIN main.members m ON m.step_id = ?2 AND m.item_id = j.value
		CROSS JOIN main.outputs o ON o.step_id = ?2 AND o.item_id = j.value`, func(row Row) {
		var answer consensus.Answer
		if at := row.Int(0); row.Int(1) == 0 {
			answer = questions[places[at]].Read(cmp.Or(row.Text(2), extractedIn(row.Bytes(3)), row.Text(4)))
		}
		answers[row.Int(0)] = append(answers[row.Int(0)], answer)
	}, toJSON(missed), w.id, w.series.step, w.series.metric, toJSON(mishaps))
	for at, repeats := range answers {
		answer, share := consensus.Usual(repeats)
		// Where the reference's own answer scored as wrong, the fault is the scorer's.
		votes[places[at]] = consensus.Vote{ForReference: answer.Key != "" && answer.Key == questions[places[at]].Reference.Key, Answer: answer, Share: share}
	}
	return votes
}

// extractedIn returns the answer that a harness left in an item's fields.
func extractedIn(fields []byte) (answer string) {
	var found struct {
		Extracted jsontext.Value `json:"extracted"`
	}
	if json.Unmarshal(fields, &found) != nil || json.Unmarshal(found.Extracted, &answer) == nil {
		return answer
	}
	return string(found.Extracted)
}
