package contract_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/edittest"
)

func TestVectors(t *testing.T) {
	var vectors struct {
		Documents      []struct{ DocumentID, Revision, Text string }
		Valid, Invalid []struct {
			Name, Identity, Result, Check, Reason string
			ReviewMilliseconds                    int64
			Record                                json.RawMessage
		}
	}
	must(t, json.Unmarshal([]byte(edittest.Read(t, "contract-vectors.json")), &vectors))
	if len(vectors.Valid) == 0 || len(vectors.Invalid) == 0 {
		t.Fatal("no vectors")
	}
	first := vectors.Documents[0]
	document := contract.NewDocument(first.DocumentID, first.Revision, first.Text)
	schema := loadSchema(t)
	// inspect returns a record's ID and the result of its later checks.
	inspect := func(record any) (string, error) {
		switch r := record.(type) {
		case contract.Finding:
			return r.ID, document.Check(contract.Records{Findings: []contract.Finding{r}})
		case contract.Suggestion:
			return r.ID, document.CheckProposal(contract.Proposal{Suggestions: []contract.Suggestion{r}})
		case contract.Proposal:
			return r.ID, document.CheckProposal(r)
		}
		return "", document.CheckProposal(record.(contract.Decision).Proposal)
	}
	for _, v := range vectors.Valid {
		record, err := parseAny(v.Record)
		must(t, err)
		must(t, validate(schema, v.Record))
		id, err := inspect(record)
		must(t, err)
		if d, isDecision := record.(contract.Decision); isDecision {
			if text, err := edittest.Apply(document, []contract.Decision{d}); text != v.Result || d.ReviewTime().Milliseconds() != v.ReviewMilliseconds {
				t.Errorf("%s: %q after %v: %v", v.Name, text, d.ReviewTime(), err)
			}
		} else if !strings.HasSuffix(id, strings.TrimPrefix(contract.Hash([]byte(v.Identity)), "sha256")) {
			t.Errorf("%s: ID %s", v.Name, id)
		}
	}
	for _, v := range vectors.Invalid {
		record, err := parseAny(v.Record)
		if (err != nil) != (v.Check == "record") {
			t.Errorf("%s: parsing gives %v", v.Reason, err)
		} else if err != nil {
			t.Logf("%s: %v", v.Reason, err)
		} else if _, err := inspect(record); v.Check == "source" {
			wantError(t, err, v.Reason)
		} else {
			wantError(t, err, "overlap")
		}
	}
}

func TestPilot(t *testing.T) {
	records, err := contract.ParseRecords([]byte(edittest.Read(t, "pilot/records.json")))
	must(t, err)
	decisions, err := contract.ParseDecisions([]byte(edittest.Read(t, "pilot/decisions.jsonl")))
	must(t, err)
	must(t, records.CheckDecisions(decisions))
	document := contract.NewDocument(records.DocumentID, records.Revision, edittest.Read(t, "pilot/source.mdx"))
	must(t, document.Check(records))
	after, err := edittest.Apply(document, decisions)
	must(t, err)

	type receipt struct{ RecordsHash, DecisionsHash, SourceAfterHash string }
	var want receipt
	must(t, json.Unmarshal([]byte(edittest.Read(t, "pilot/receipt.json")), &want))
	if got := (receipt{contract.Hash(canonical(t, records)), contract.Hash(canonical(t, decisions)), contract.Hash([]byte(after))}); got != want {
		t.Errorf("hashes %+v, want %+v", got, want)
	}
	if d := decisions[0]; d.Outcome != contract.Accepted || d.ReviewTime() != 2*time.Millisecond {
		t.Errorf("%s after %v", d.Outcome, d.ReviewTime())
	}
}
