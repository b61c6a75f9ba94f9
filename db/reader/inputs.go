package reader

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"evaldb/internal/content"
	"evaldb/internal/notes"
)

// Inputs says whether two runs saw the same inputs. That follows from hashes, never from labels alone.
type Inputs string

// These are in order of growing doubt.
const (
	Identical   Inputs = "identical"
	Unverified  Inputs = "unverified"
	Independent Inputs = "independent" // profiles of two datasets
	Different   Inputs = "different"
)

func (i Inputs) doubt() int {
	return slices.Index([]Inputs{Identical, Unverified, Independent, Different}, i)
}

// finding is what some shared items have in common: an outcome, and the fields that lead to it.
type finding struct {
	Outcome content.Outcome `json:"outcome"`
	Fields  []string        `json:"fields"`
	Items   int             `json:"items"`
}

func (f finding) differs() bool {
	return f.Outcome == content.Different || f.Outcome == content.Ambiguous
}

func (f finding) isUnknown() bool {
	return f.Outcome == content.Unknown || f.Outcome == content.LeftOut || f.Outcome == content.Doubtful
}

// inputCheck is what the items of two runs show.
type inputCheck struct {
	inputs                     Inputs
	findings                   []finding
	shared, unknown, profiles  int
	differing                  []uint32        // the shared items whose content differs, in order of id
	regraded, regrouped, apart bool            // apart is about the preprocessing that they declare
	sameOutputs                map[uint32]bool // nil until it is read
	causes                     notes.List      // likewise

	// unlikeFields differ on shared items, and may be the item's or the run's. They are those of doubtful and others.
	unlikeFields []string
	doubtful     finding
	others       otherFields

	// withoutAnswers is the check that ignoresAnswers, once a metric has needed it.
	onlyAnswersDiffer, ignoresAnswers bool
	withoutAnswers                    *inputCheck
}

func (k *inputCheck) isPairable() bool {
	return k.inputs != Independent && k.profiles != 1 && k.shared > 0
}

const sharedItems = " FROM main.members b CROSS JOIN main.members c ON c.step_id = ?2 AND c.item_id = b.item_id WHERE b.step_id = ?1"

func (r *Reader) checkInputs(b, c *run) *inputCheck {
	key := [2]int64{b.id, c.id}
	if r.checks[key] == nil {
		r.checks[key] = r.newCheck(b, c, false)
	}
	return r.checks[key]
}

func (r *Reader) newCheck(b, c *run, ignoresAnswers bool) *inputCheck {
	k := &inputCheck{ignoresAnswers: ignoresAnswers, profiles: oneIf(b.isProfile()) + oneIf(c.isProfile()), apart: differ(b.preprocessingDigest, c.preprocessingDigest)}
	// Equal digests settle it without a look at any item.
	if b.inputsDigest == c.inputsDigest && b.fieldsDigest == c.fieldsDigest && (b.knownItems == b.items || b.fieldsDigest == "") {
		if k.findings = []finding{{Outcome: content.Same, Items: b.knownItems}}; b.knownItems < b.items {
			k.findings = append(k.findings, finding{Outcome: content.Unknown, Items: b.items - b.knownItems})
		}
	} else {
		r.compareItems(k, b, c, -1)
	}
	for _, f := range k.findings {
		k.shared, k.unknown, k.regraded = k.shared+f.Items, k.unknown+f.Items*oneIf(f.isUnknown()), k.regraded || f.Outcome == content.Regraded
	}
	k.regrouped = b.clustered && c.clustered && b.id != c.id && r.text("SELECT 1"+sharedItems+" AND "+statedClustersDiffer+" LIMIT 1", b.id, c.id) != ""
	if b.id != c.id && k.profiles == 0 && k.shared > len(k.differing) {
		k.others = r.compareOtherFields(k, b, c)
	}
	if k.unlikeFields = slices.Concat(k.doubtful.Fields, k.others.names); len(k.others.unread) > 0 {
		k.unlikeFields = append(k.unlikeFields, withheldFields)
	}
	equal := k.shared > 0 && len(k.differing)+k.unknown == 0
	switch {
	case k.profiles == 2 && b.id != c.id && !(equal && k.shared == max(b.items, c.items)):
		k.inputs = Independent
	case k.profiles == 1 || len(k.differing) > 0 || k.apart || k.shared == 0 && min(b.items, c.items) > 0:
		k.inputs = Different
	case equal && len(k.unlikeFields) == 0:
		k.inputs = Identical
	case !equal && differ(b.task, c.task):
		k.inputs = Different
	default:
		k.inputs = Unverified
	}
	return k
}

// ShareItems reports two runs that share items, of which none differs if Hashed. Most that do not are told by their first.
func (r *Reader) ShareItems(q struct {
	Run, Other string
	Hashed     bool
}) bool {
	b, c, first := r.listRuns().byLabel[q.Run], r.listRuns().byLabel[q.Other], &inputCheck{}
	if b == nil || c == nil {
		return false
	}
	r.compareItems(first, b, c, 1)
	return len(first.findings) > 0 && !(q.Hashed && (len(first.differing) > 0 || len(r.checkInputs(b, c).differing) > 0))
}

// compareItems looks at all shared items if limit is -1.
func (r *Reader) compareItems(k *inputCheck, b, c *run, limit int64) {
	found, otherAnswers := map[string]*finding{}, 0
	r.each(`SELECT item_id, same_input, fields, other_fields,
			iif(coalesce(fields, other_fields) IS NOT NULL, (SELECT sha256 FROM main.texts WHERE id = input_id)),
			iif(coalesce(fields, other_fields) IS NOT NULL, (SELECT sha256 FROM main.texts WHERE id = other_input_id))
		FROM (SELECT b.item_id, b.input_id = c.input_id AS same_input, b.input_id, c.input_id AS other_input_id,
		             coalesce(b.fields, b.guessable_fields) AS fields, coalesce(c.fields, c.guessable_fields) AS other_fields`+sharedItems+" ORDER BY b.item_id) LIMIT ?3", func(row Row) {
		f := finding{Outcome: content.Unknown}
		switch fields, others, sameInput := row.Text(2), row.Text(3), row.Float(1); {
		case fields+others != "":
			l := content.Compare(content.Item{Input: row.Bytes(4), Fields: fields}, content.Item{Input: row.Bytes(5), Fields: others}, k.ignoresAnswers)
			f.Outcome, f.Fields, otherAnswers = l.Outcome, l.Fields, otherAnswers+oneIf(l.OnlyAnswersDiffer())
			if len(l.Doubtful) > 0 && !f.differs() {
				k.doubtful.Fields, k.doubtful.Items = appendNew(k.doubtful.Fields, l.Doubtful...), k.doubtful.Items+1
			}
		case sameInput == 1:
			f.Outcome = content.Same
		case sameInput == 0:
			f.Outcome = content.Different
		}
		// The last character sorts a finding after those that have further fields.
		key := strings.Join(append(append([]string{string(f.Outcome)}, f.Fields...), "~"), " ")
		if found[key] == nil {
			found[key] = new(f)
		}
		if found[key].Items++; f.differs() {
			k.differing = append(k.differing, uint32(row.Int(0)))
		}
	}, b.id, c.id, limit)
	k.onlyAnswersDiffer = otherAnswers > 0 && otherAnswers == len(k.differing)
	for _, key := range slices.Sorted(maps.Keys(found)) {
		k.findings = append(k.findings, *found[key])
	}
}

// noteOf reads a query that gives one list of notes.
func (r *Reader) noteOf(query string, args ...any) notes.List {
	return notes.Parse(r.text(query, args...))
}

// causesOf says why a check of a part's inputs came out as it did.
func (r *Reader) causesOf(p *part, k *inputCheck) notes.List {
	if k.causes != nil {
		return k.causes
	}
	switch {
	case k.inputs == Identical:
		k.causes.Add("equal_hashes", k.shared)
	case k.inputs == Independent:
		k.causes.Add("two_profiles")
	case k.inputs == Different:
		k.causes = r.differencesOf(p, k)
	case k.shared == 0:
		k.causes.Add("no_items_listed")
	default:
		for _, f := range k.findings {
			if f.isUnknown() && f.Outcome != content.Doubtful {
				k.causes.Add(notes.Code("items_"+strings.ReplaceAll(string(f.Outcome), "-", "_")), f.Items, k.shared, f.Fields)
			}
		}
	}
	if k.inputs == Unverified {
		k.causes = append(k.causes, k.unlikeNotes()...)
	}
	for i, side := range []*run{p.baseline, p.candidate} {
		if side.hasSettings {
			k.causes = append(k.causes, r.noteOf(`SELECT note('partial_dataset', ?, ?, declared)
				FROM (SELECT params ->> '$.conditions.declared_episodes' AS declared FROM main.steps WHERE id = ?) WHERE declared`, sideNames[i], int64(side.items), side.id)...)
		}
	}
	return k.causes
}

// unlikeNotes names the unlike fields, and the way past them.
func (k *inputCheck) unlikeNotes() (list notes.List) {
	if k.doubtful.Items > 0 {
		list.Add("items_doubtful", k.doubtful.Items, k.shared, k.doubtful.Fields)
	}
	if len(k.others.names) > 0 {
		list.Add("fields_differ", len(k.others.differing), k.shared, k.others.names)
	}
	if len(k.others.unread) > 0 {
		list.Add("fields_withheld", len(k.others.unread), k.shared)
	}
	return list
}

var sideNames = [2]string{"baseline", "candidate"}

func (r *Reader) differencesOf(p *part, k *inputCheck) (causes notes.List) {
	b, c := p.baseline, p.candidate
	switch {
	case k.profiles == 1:
		causes.Add("one_profile")
	case k.shared == 0 && min(b.items, c.items) > 0:
		causes.Add("no_shared_item")
		causes = append(causes, r.paddingOf(p)...)
	case len(k.differing) > 0:
		outcome, fields := content.Different, []string{}
		for _, f := range k.findings {
			if f.differs() {
				outcome, fields = min(outcome, f.Outcome), appendNew(fields, f.Fields...)
			}
		}
		causes.Add(notes.Code("items_"+outcome), len(k.differing), k.shared, fields, r.keysOf(k.differing, 5))
		if k.onlyAnswersDiffer {
			causes.Add("only_answers_differ")
		}
	}
	if k.apart {
		causes.Add("preprocessing_differs", b.preprocessing, c.preprocessing)
	}
	if differ(b.task, c.task) {
		causes.Add("task_differs", b.task, c.task)
	}
	if b.dataset != c.dataset && min(b.dataset, c.dataset) > 0 {
		r.describeRuns()
		causes.Add(notes.DatasetDiffers, b.datasetLabel, c.datasetLabel)
		causes = append(causes, r.noteOf(`SELECT group_concat(note('setting_differs', replace(setting, 'canonical.', ''), x.value, y.value), '')
			FROM (SELECT setting, value FROM main._step_settings WHERE step = ?) x
			FULL JOIN (SELECT setting, value FROM main._step_settings WHERE step = ?) y USING (setting)
			WHERE CASE WHEN setting = 'adapter.id' THEN coalesce(x.value, 'none') != coalesce(y.value, 'none')
			           WHEN setting GLOB 'adapter.*' THEN x.value != y.value
			           WHEN setting GLOB 'canonical.*' THEN coalesce(x.value, 'false') != coalesce(y.value, 'false') END`, b.dataset, c.dataset)...)
	}
	return causes
}

func appendNew(list []string, values ...string) []string {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// paddingOf notes the items that two runs would share, if one of them did not write leading zeros.
func (r *Reader) paddingOf(p *part) notes.List {
	if p.check.shared >= min(p.baseline.items, p.candidate.items) {
		return nil
	}
	return r.noteOf(`SELECT note('padded_keys', count(*), min(i.key), ltrim(min(i.key), '0'))
		FROM main.members m CROSS JOIN main.items i ON i.id = m.item_id
		WHERE m.step_id IN (?1, ?2) AND i.key GLOB '0?*' AND (
		  SELECT group_concat(x.key = i.key) FROM main.items x CROSS JOIN main.members o ON o.step_id = ?1 + ?2 - m.step_id AND o.item_id = x.id
		  WHERE x.key IN (i.key, ltrim(i.key, '0'))) = '0'
		HAVING count(*) > 0`, p.baseline.id, p.candidate.id)
}

// conditionsOf says what else differs between a part's runs.
func (r *Reader) conditionsOf(p *part) notes.List {
	if p.conditions != nil {
		return p.conditions
	}
	p.conditions = notes.List{}
	if p.baseline.hasSettings && p.candidate.hasSettings {
		p.conditions = append(p.conditions, r.noteOf(`SELECT group_concat(
				iif('(withheld)' IN (x.value, y.value) OR (x.value GLOB 'withheld:*') != (y.value GLOB 'withheld:*'),
				    note('condition_unknown', x.key), note('condition_differs', x.key, x.value, y.value)), '')
			FROM main.steps b, main.steps c, json_each(b.params, '$.conditions') x JOIN json_each(c.params, '$.conditions') y ON y.key = x.key
			WHERE b.id = ? AND c.id = ? AND (x.value != y.value OR x.value = '(withheld)')`, p.baseline.id, p.candidate.id)...)
	}
	if p.check.shared > 0 {
		p.conditions = append(p.conditions, r.paddingOf(p)...)
	}
	if at := slices.IndexFunc(p.check.findings, func(f finding) bool { return f.Outcome == content.Reprompted }); at >= 0 {
		p.conditions.Add("reprompted", p.check.findings[at].Items)
	}
	for i, side := range []*run{p.baseline, p.candidate} {
		if side.hasSettings {
			p.conditions = append(p.conditions, r.noteOf(`SELECT note('several_models', ?, params -> 'models')
				FROM main.steps WHERE id = ? AND json_array_length(params, '$.models') > 1`, sideNames[i], side.id)...)
		}
	}
	return p.conditions
}

// failuresOf counts the items of a part that have an error, or an answer that is not whole.
func (r *Reader) failuresOf(p *part) (list notes.List) {
	if p.baseline.failedItems+p.candidate.failedItems > 0 {
		list.Add("failed_items", p.baseline.failedItems, p.candidate.failedItems)
	}
	for _, metric := range mishaps {
		var counts [2]Count
		seen := false
		for i, side := range []*run{p.baseline, p.candidate} {
			for _, s := range r.seriesOf(side) {
				if s.metric == metric && s.mean > 0 {
					counts[i], seen = counts[i].plus(Count(math.Round(s.mean*float64(s.n)))), true
				}
			}
		}
		if seen {
			list.Add(notes.Code("answers_"+metric), float64(counts[0]), float64(counts[1]))
		}
	}
	return list
}

// RunPair is two runs that a request sets side by side: a row for each pair of names or, in a suite, for each task of either side.
type RunPair struct {
	Pair         int    `sql:"pair"`
	Part         Handle `sql:"part"`
	Baseline     string `sql:"baseline"`
	Candidate    string `sql:"candidate"`
	Task         string `sql:"task"`
	BaselineRun  string `sql:"baseline_run"`
	CandidateRun string `sql:"candidate_run"`
	BaselineID   ID     `sql:"baseline_id"`
	CandidateID  ID     `sql:"candidate_id"`
	// Functions are worked out only if their column is read.
	CohortID func() ID `sql:"cohort_id"`

	// The rest is unknown unless both sides have the task.
	Inputs     Inputs            `sql:"inputs"`
	Shared     int               `sql:"shared"`
	Differing  int               `sql:"differing"`
	Findings   string            `sql:"findings"` // JSON
	Causes     func() notes.List `sql:"causes"`
	Conditions func() notes.List `sql:"conditions"`
}

// ID is that of a row in the file, or 0 for none.
type ID int64

// RunPairs lists the parts of a request.
func (r *Reader) RunPairs(q Request) (rows []RunPair) {
	for _, pair := range r.pairsOf(q) {
		for _, p := range pair.parts {
			none := &run{record: &record{}}
			b, c := cmp.Or(p.baseline, none), cmp.Or(p.candidate, none)
			row := RunPair{Pair: pair.number, Part: p.handle, Baseline: pair.baseline, Candidate: pair.candidate, Task: p.task,
				BaselineRun: b.label, CandidateRun: c.label, BaselineID: ID(b.id), CandidateID: ID(c.id), CohortID: func() ID { return ID(r.cohortOf(p)) }}
			if k := p.check; k != nil {
				row.Inputs, row.Shared, row.Differing, row.Findings = k.inputs, k.shared, len(k.differing), toJSON(k.findings)
				row.Causes, row.Conditions = func() notes.List { return r.causesOf(p, k) }, func() notes.List { return r.conditionsOf(p) }
			}
			rows = append(rows, row)
		}
	}
	return rows
}
