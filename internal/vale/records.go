package vale

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/prose"
)

// Records turns a document's alerts into contract records. An alert with a verified
// span in prose and one safe fix becomes a proposal, and any other a finding.
// Alerts on the whole document have no span, so they are handed back.
func (l *Linter) Records(document contract.Document, format prose.Format, alerts []Alert) (records contract.Records, unplaced []Alert, err error) {
	return toRecords(document, format, alerts, l.producerVersion)
}

func toRecords(document contract.Document, format prose.Format, alerts []Alert, version string) (records contract.Records, unplaced []Alert, err error) {
	// Vale's order among alerts at one place varies between runs.
	alerts = slices.Clone(alerts)
	slices.SortStableFunc(alerts, byPosition)
	parsed := prose.Parse(document.Text, format)
	records = document.Records()
	seen := map[string]bool{}
	isNew := func(id string) bool {
		repeated := seen[id]
		seen[id] = true
		return !repeated
	}
	for i, place := range newPage(document.Text).place(parsed, alerts) {
		a := alerts[i]
		if place.Empty() {
			unplaced = append(unplaced, a)
			continue
		}
		note := contract.Note{
			Producer: contract.Producer{ID: "vale", Version: version, Provenance: contract.Rule(a.Check)},
			Category: category(a.Check),
			Reason:   cmp.Or(strings.TrimSpace(a.Message), a.Check),
		}
		if place.wholeLine {
			note.Reason += " (Somewhere on this line.)"
		}
		if fix, ok := safeFix(document.Text, parsed, a, place); ok {
			proposal, err := document.Proposal([]edits.Edit{fix}, note)
			if err != nil {
				return contract.Records{}, nil, err
			}
			if isNew(proposal.ID) {
				records.Proposals = append(records.Proposals, proposal)
			}
			continue
		}
		finding, err := document.Finding(place.Range, note)
		if err != nil {
			return contract.Records{}, nil, err
		}
		if isNew(finding.ID) {
			records.Findings = append(records.Findings, finding)
		}
	}
	return records, unplaced, nil
}

func byPosition(a, b Alert) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), slices.Compare(a.Span[:], b.Span[:]), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Message, b.Message))
}

// category turns House.PlainWords into style/house/plain-words.
func category(check string) string {
	var name strings.Builder
	name.WriteString("style/")
	var previous rune
	for _, r := range check {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.NewReplacer(".", "/", "_", "-", " ", "-").Replace(name.String())
}
