package match

import (
	"cmp"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/stage"
	"evaldb/db"
	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/harm"
	"evaldb/internal/edits/match"
	"evaldb/internal/edits/review"
)

// Shown is the private part of a proposal or finding, as people read it.
type Shown struct {
	Producer string `json:"producer"`
	Rule     string `json:"rule"` // or model
	Message  string `json:"message"`
	// Original runs from the first member's start to the last one's end, and Proposed is what they make of it.
	Original string  `json:"original"`
	Proposed *string `json:"proposed,omitzero"`
	Edit     string  `json:"edit,omitempty"`
	Context  string  `json:"context,omitempty"`
}

func shownOf(notes ...contract.Note) Shown {
	var producers, rules, messages []string
	for _, note := range notes {
		from := note.Producer
		producers, messages = append(producers, from.ID+" "+from.Version), append(messages, note.Reason)
		rules = append(rules, cmp.Or(from.Provenance.RuleID, from.Provenance.ModelID))
	}
	join := func(texts []string) string { return strings.Join(slices.Compact(texts), "; ") }
	return Shown{Producer: join(producers), Rule: join(rules), Message: join(messages)}
}

func (d *document) showProposal(p contract.Proposal) Shown {
	var notes []contract.Note
	var originals, replacements []string
	for _, s := range p.Suggestions {
		notes, originals, replacements = append(notes, s.Note), append(originals, s.Span.SourceText), append(replacements, s.Replacement)
	}
	shown := shownOf(notes...)
	if d.source == nil {
		shown.Original, shown.Proposed = strings.Join(originals, " ... "), new(strings.Join(replacements, " ... "))
		shown.Edit = `"` + shown.Original + `" to "` + *shown.Proposed + `"`
		return shown
	}
	text, members := d.source.Text, p.Edits()
	extent := edits.Extent(members)
	proposed, _ := edits.ApplyWithin(text, extent, members) // matching has checked them
	shown.Original, shown.Proposed = extent.Of(text), &proposed
	shown.Edit, shown.Context = harm.Describe(text, members), review.Context(text, extent)
	return shown
}

func (d *document) showFinding(f contract.Finding) Shown {
	shown := shownOf(f.Note)
	if shown.Original = f.Span.SourceText; d.source != nil {
		shown.Context = review.Context(d.source.Text, f.Span.Range())
	}
	return shown
}

// lineFinder returns a function that gives the line of an offset, from 1, or 0 without the source.
func (d *document) lineFinder() func(offset int) int64 {
	if d.source == nil {
		return func(int) int64 { return 0 }
	}
	var breaks []int
	for at, b := range []byte(d.source.Text) {
		if b == '\n' {
			breaks = append(breaks, at)
		}
	}
	return func(offset int) int64 {
		above, _ := slices.BinarySearch(breaks, offset)
		return int64(above) + 1
	}
}

// addRows adds the document's outcomes, suggestions and harms to a match step.
func (d *document) addRows(tx *db.Tx, record *db.Record) {
	lineOf, number := d.lineFinder(), int64(0)
	add := func(kind string, v match.Verdict, span edits.Range, seconds db.Number, shown Shown) {
		number++
		record.Matched = append(record.Matched, db.Matched{
			Item: d.item, Number: number, Kind: kind, Record: review.HashOfID(v.ID), Start: int64(span.Start), End: int64(span.End), Line: lineOf(span.Start),
			Outcome: string(v.Outcome), Basis: string(v.Basis), Reason: string(v.Reason), Contradicted: v.Contradicted,
			DecidedAs: review.HashOfID(v.DecidedAs), Seconds: seconds, Detail: tx.StoreText(string(db.JSON(shown))),
		})
	}
	for i, seconds := range d.reviewTimes() {
		p := d.records.Proposals[i]
		add("proposal", d.result.Proposals[i], edits.Extent(p.Edits()), seconds, d.showProposal(p))
		for position, s := range p.Suggestions {
			record.Suggestions = append(record.Suggestions, db.Suggestion{Item: d.item, Number: number, Position: int64(position + 1),
				ID: review.HashOfID(s.ID), Start: int64(s.Span.StartByte), End: int64(s.Span.EndByte)})
		}
	}
	for i, f := range d.records.Findings {
		add("finding", d.result.Findings[i], f.Span.Range(), db.Number{}, d.showFinding(f))
	}
	for i, h := range d.harms {
		row := db.Harm{Item: d.item, Position: int64(i + 1), Number: int64(h.Proposal + 1), Metric: string(h.Metric), Rule: h.Rule, Overruled: h.Overruled}
		if h.Evidence != (harm.Evidence{}) {
			row.Evidence = tx.StoreText(string(db.JSON(h.Evidence)))
		}
		record.Harms = append(record.Harms, row)
	}
}

// Proposal is one with what people have decided about it.
type Proposal struct {
	Shown
	Item          string
	Line          int64  // 0 without the source
	Before, After string // the rest of its paragraph
	Members       []string
	Subject       review.Subject
	Harmed        map[harm.Metric]bool // for each metric that it is rated on
	// Decided is empty unless a person has decided on it, or on one that is Alike. It is ambiguous if people disagree.
	Decided match.Outcome
	Alike   []string
	Wording *string // what a person changed it to
}

// ListUndecided lists the proposals that nobody has decided on, or that people disagree about.
func ListUndecided(env *stage.Env, label string) ([]Proposal, error) {
	all, err := ListProposals(env, label)
	return slices.DeleteFunc(all, func(p Proposal) bool { return p.Decided != "" && p.Decided != match.Ambiguous }), err
}

// ListProposals lists a run's proposals by the file's reviews as they are now, whether or not it has been matched.
func ListProposals(env *stage.Env, label string) (all []Proposal, err error) {
	version, err := env.DB.Resolve(db.RunName, label)
	if err != nil {
		return nil, err
	}
	header, err := env.DB.LoadHeader(version.ID)
	if err != nil {
		return nil, err
	}
	if editing, err := IsEditing(env, header); !editing {
		return nil, cmp.Or(err, error(ErrNoEdits))
	}
	m := &Matcher{Env: env}
	run, err := m.loadEditingRun(version)
	if err != nil {
		return nil, err
	}
	err = m.eachDocumentBatch(run, (*document).conclude, func(documents []*document) error {
		for _, d := range documents {
			all = append(all, d.proposals()...)
		}
		return nil
	})
	return all, err
}

func (d *document) proposals() (all []Proposal) {
	lineOf, ratings, wordings := d.lineFinder(), map[harm.Metric]map[int]bool{}, map[string]*string{}
	for _, metric := range harm.Metrics() {
		ratings[metric] = d.ratingsOf(metric)
	}
	for _, subject := range d.subjects {
		wordings[subject.ID] = cmp.Or(wordings[subject.ID], subject.Replacement)
	}
	for i, proposal := range d.records.Proposals {
		verdict := d.result.Proposals[i]
		p := Proposal{Shown: d.showProposal(proposal), Item: d.item, Line: lineOf(proposal.Suggestions[0].Span.StartByte), Members: proposal.SuggestionIDs,
			Subject: review.SubjectOf(proposal), Harmed: map[harm.Metric]bool{}, Alike: verdict.Alike, Wording: wordings[verdict.DecidedAs]}
		if verdict.DecidedAs != "" || verdict.Reason == match.DecisionsDisagree {
			p.Decided = verdict.Outcome
		}
		if d.source != nil {
			p.Before, p.After = review.Around(d.source.Text, edits.Extent(proposal.Edits()))
		}
		for metric, byProposal := range ratings {
			if harmed, rated := byProposal[i]; rated {
				p.Harmed[metric] = harmed
			}
		}
		all = append(all, p)
	}
	return all
}
