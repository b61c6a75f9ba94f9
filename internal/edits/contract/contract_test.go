package contract_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/edittest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if _, typed := errors.AsType[*contract.Error](err); !typed || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func canonical(t testing.TB, record any) []byte {
	t.Helper()
	data, err := contract.Canonical(record)
	must(t, err)
	return data
}

// parseAny chooses a parser by the keys that a record has.
func parseAny(data []byte) (any, error) {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(data, &keys) // the parser reports what is wrong
	switch {
	case keys["findingId"] != nil:
		return contract.ParseFinding(data)
	case keys["suggestionId"] != nil:
		return contract.ParseSuggestion(data)
	case keys["outcome"] != nil:
		return contract.ParseDecision(data)
	case keys["proposalId"] != nil:
		return contract.ParseProposal(data)
	}
	return contract.ParseRecords(data)
}

// sample returns records that use every field of the contract.
func sample(t testing.TB) (contract.Document, contract.Records, contract.Decision) {
	text, list := edittest.Marked("Thé ⟦loom→<loom> & \u2028⟧ ⟦run→runs⟧ well.\n")
	document := contract.NewDocument(" loom.md\uFEFF", "r1", text)
	note := edittest.Note(" tester ")
	note.Confidence = new(0.5)
	finding, err := document.Finding(edits.Range{End: 4}, note)
	must(t, err)
	note.Producer.Provenance = contract.Model("m", "abc")
	p, err := document.Proposal([]edits.Edit{list[1], list[0]}, note)
	must(t, err)
	proposed, _ := edits.Apply(text, list)
	const when = "2026-01-31T09:30:00+01:00"
	p.MigratedFrom = "proposal:v1:" + strings.Repeat("0", 64)
	p.Review = &contract.Review{
		Kind: "passage-rewrite", Passage: contract.Span{EndByte: len(text), SourceText: text}, ProposedText: proposed, Reason: "Shorter.",
		Context: contract.ReviewContext{
			RetrievedAt: when, GraphContentHash: contract.Hash(nil),
			Citations: []contract.Citation{{Kind: "page", ID: "1", Label: "Looms", Href: "/looms", Freshness: "current", ObservedAt: when}},
			Warnings:  []contract.Warning{{Code: "stale", SubjectID: "1", Message: "Old."}},
		},
		Authority:    contract.Authority{FactChecking: "author", Publication: "author"},
		EvidenceGate: contract.EvidenceGate{GateID: "g", EvaluationID: "e", Decision: "adopt", EvaluatedAt: when}, DefaultLoopEligible: true,
	}
	records := document.Records()
	records.Findings, records.Proposals = []contract.Finding{finding}, []contract.Proposal{p}
	started := contract.Timestamp(when).Time()
	decision, err := p.Decide(contract.Changed, new("mill works"), started, started.Add(time.Second).UTC())
	must(t, err)
	return document, records, decision
}

func TestRoundTrip(t *testing.T) {
	document, records, decision := sample(t)
	for _, record := range []any{records, records.Findings[0], records.Proposals[0], records.Proposals[0].Suggestions[0], decision} {
		if parsed, err := parseAny(canonical(t, record)); err != nil || !reflect.DeepEqual(parsed, record) {
			t.Errorf("%+v came back as %+v: %v", record, parsed, err)
		}
	}
	answer, err := document.ParseAnswer(canonical(t, records.Findings), canonical(t, records.Proposals))
	if err != nil || !reflect.DeepEqual(answer, records) {
		t.Errorf("answer %+v: %v", answer, err)
	}
	if text, err := edittest.Apply(document, []contract.Decision{decision}); text != "Thé mill works well.\n" || decision.ReviewTime() != time.Second {
		t.Errorf("%q after %v: %v", text, decision.ReviewTime(), err)
	}
	if got := string(canonical(t, document.Records())); got != `{"documentId":"loom.md","findings":[],"proposals":[],"revision":"r1"}` {
		t.Errorf("empty records are %s", got)
	}
}

func TestCanonical(t *testing.T) {
	got := canonical(t, map[string]any{"b": "<&/\u2028\\u2028\x01\x7f\n", "a": []float64{1e-7, math.Copysign(0, -1), 3}})
	if want := "{\"a\":[1e-7,0,3],\"b\":\"<&/\u2028\\\\u2028\\u0001\x7f\\n\"}"; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	_, records, _ := sample(t)
	data := string(canonical(t, records))
	member := records.Proposals[0].Suggestions[1].ID
	for _, c := range []struct{ old, new, want string }{
		{`"runs"`, `"ran"`, member + ": proposals[0].suggestions[1].suggestionId: does not match"},
		{`"sourceText":"run"`, `"sourceText":"rún"`, "suggestions[1].span.sourceText: has 4 bytes, but the span has 3"},
		{`"confidence":0.5`, `"confidence":null`, "findings[0].confidence: must be a number, not null"},
		{`"confidence":0.5`, `"confidence":1e999`, "must be from 0 to 1"},
		{`"confidence":0.5`, `"Confidence":0.5`, `findings[0]: unknown field "Confidence"`},
		{`"confidence":0.5`, "\n\n\"confidence\":0.5,\"confidence\":1", "line 3: "},
		{`"runs"`, `"\ud83d"`, "surrogate"},
		{`"runs"`, strings.Repeat("[", 100), "nested more than"},
		{`"proposedText":"`, `"proposedText":"x`, "review.proposedText: is not the passage"},
		{`{"documentId":"loom.md"`, `{"documentId":"other.md"`, "findings[0].source: is"},
		{`"findings":[`, `"findings":[` + string(canonical(t, records.Findings[0])) + ",", "findings[1]: repeats"},
		{data, data + "{}", "more follows"},
		{data, "", "not valid JSON"},
	} {
		_, err := contract.ParseRecords([]byte(strings.Replace(data, c.old, c.new, 1)))
		wantError(t, err, c.want)
	}
	_, err := contract.ParseRecords([]byte("\uFEFF" + strings.Replace(data, `"endByte":4`, `"endByte":4.0`, 1)))
	must(t, err)
}

func TestChecksAgainstTheDocument(t *testing.T) {
	document, records, decision := sample(t)
	wantError(t, contract.NewDocument("loom.md", "r1", document.Text+"x").Check(records), "source-hash-mismatch")
	wantError(t, contract.NewDocument("loom.md", "r1", strings.ToUpper(document.Text)).Check(records), "source-text-mismatch")
	_, err := contract.NewDocument("other.md", "r1", document.Text).ParseAnswer(nil, canonical(t, records.Proposals))
	wantError(t, err, "proposals[0].suggestions[0].source")
	_, err = edittest.Apply(document, []contract.Decision{decision, decision})
	wantError(t, err, "conflict")
	for want, members := range map[string][]edits.Edit{
		"span-not-on-utf8-boundary": {edits.Replace(0, 3, "")},
		"span-out-of-bounds":        {edits.Replace(0, 99, "")},
		"overlap":                   {edits.Replace(0, 2, ""), edits.Replace(1, 2, "")},
		"not UTF-8":                 {edits.Replace(0, 1, "\xff")},
		"is empty":                  nil,
	} {
		_, err := document.Proposal(members, edittest.Note("tester"))
		wantError(t, err, want)
	}
	_, err = document.Finding(edits.Range{End: 1}, edittest.Note(" "))
	wantError(t, err, "producer.id: is blank")
}

func TestProducersSortByUTF16(t *testing.T) {
	document, _, _ := sample(t)
	var members []contract.Suggestion
	for _, producer := range []string{"\uFF5E", "😀"} { // in byte order, which is not member order
		s, err := document.Suggestion(edits.Replace(0, 1, "x"), edittest.Note(producer))
		must(t, err)
		members = append(members, s)
	}
	_, records, _ := sample(t)
	records.Proposals[0].Suggestions = members
	_, err := contract.ParseProposal(canonical(t, records.Proposals[0]))
	wantError(t, err, "suggestions[1]: is out of order")
}

func TestDecisionsFile(t *testing.T) {
	_, records, decision := sample(t)
	line := string(canonical(t, decision))
	decisions, err := contract.ParseDecisions([]byte("\uFEFF\r\n" + line + "\r\n \n"))
	if err != nil || len(decisions) != 1 {
		t.Fatalf("%d decisions: %v", len(decisions), err)
	}
	must(t, records.CheckDecisions(decisions))
	_, err = contract.ParseDecisions([]byte(line + "\n\n" + line))
	wantError(t, err, "line 3: "+decision.ProposalID+": proposalId: was already decided on line 1")
	_, err = contract.ParseDecisions([]byte("\n" + strings.Replace(line, "08:30:01Z", "10:30:01+03:00", 1)))
	wantError(t, err, "decidedAt: is before")
	records.Proposals[0].Suggestions[0].Reason = "Another."
	wantError(t, records.CheckDecisions(decisions), "differs")
	wantError(t, contract.Records{}.CheckDecisions(decisions), "not among")
}

func FuzzParse(f *testing.F) {
	document, records, decision := sample(f)
	for _, record := range []any{records, records.Findings[0], records.Proposals[0], decision} {
		f.Add(canonical(f, record))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if decisions, err := contract.ParseDecisions(data); err == nil {
			_, _ = edittest.Apply(document, decisions) // must not panic
		}
		record, err := parseAny(data)
		if err != nil {
			wantError(t, err, "\n  ")
			return
		}
		again, err := parseAny(canonical(t, record))
		if err != nil || !bytes.Equal(canonical(t, again), canonical(t, record)) {
			t.Errorf("%+v came back as %+v: %v", record, again, err)
		}
	})
}
