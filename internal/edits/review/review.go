// Package review holds what passes between evaldb and a reviewer: an edit shown
// in its context, the words of a reply, and a proposal in a form that a
// spreadsheet cannot alter.
package review

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/edits/contract"
	"evaldb/internal/fault"
)

// An Edit is a suggestion without its producer.
type Edit struct {
	Start       int    `json:"start"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
}

// A Subject is as much of a proposal as a decision needs: with it, the decision
// carries over to the same edit by any other producer.
type Subject struct {
	ID         string `json:"-"`
	SourceHash string `json:"-"`
	Edits      []Edit `json:"edits"`
	// EditHash stands for Edits in a decision that holds no text.
	EditHash string `json:"edit_hash,omitempty"`
	// Replacement is what a person wrote instead, if they changed it and said how.
	Replacement *string `json:"replacement,omitzero"`
}

// SubjectOf reduces a proposal.
func SubjectOf(p contract.Proposal) Subject {
	subject := Subject{ID: p.ID, SourceHash: p.Source().ContentHash}
	for _, s := range p.Suggestions {
		subject.Edits = append(subject.Edits, Edit{s.Span.StartByte, s.Span.SourceText, s.Replacement})
	}
	return subject
}

// Hash identifies the edits and their source, whoever proposed them.
func (s Subject) Hash() string {
	if s.EditHash != "" {
		return s.EditHash
	}
	edits, _ := json.Marshal(s.Edits, jsontext.AllowInvalidUTF8(true))
	return fmt.Sprintf("sha256:%x", sha256.Sum256(append([]byte(s.SourceHash), edits...)))
}

// Proposal returns a proposal that has the subject's ID, source hash and edits, and nothing else.
func (s Subject) Proposal() contract.Proposal {
	p := contract.Proposal{ID: s.ID}
	for _, e := range s.Edits {
		p.Suggestions = append(p.Suggestions, contract.Suggestion{Source: contract.Source{ContentHash: s.SourceHash},
			Span: contract.Span{StartByte: e.Start, EndByte: e.Start + len(e.Original), SourceText: e.Original}, Replacement: e.Replacement})
	}
	return p
}

// Decision returns the decision for matching. The subject must fit the source, if that is given.
// A change of unknown wording is taken to say only that the proposal was not used as it stood.
func (s Subject) Decision(outcome contract.Outcome, source *contract.Document) contract.Decision {
	d := contract.Decision{ProposalID: s.ID, Proposal: s.Proposal(), Outcome: outcome, Replacement: s.Replacement}
	if outcome == contract.Changed && d.Replacement == nil {
		d.Replacement = new("")
		if source != nil {
			d.Replacement = new(source.Text[s.Edits[0].Start:d.Proposal.Suggestions[len(s.Edits)-1].Span.EndByte])
		}
	}
	return d
}

// HashOfID returns the hash that an ID or a content hash ends in. It is zero for anything else.
func HashOfID(id string) (hash [sha256.Size]byte) {
	if raw, err := hex.DecodeString(id[strings.LastIndexByte(id, ':')+1:]); err == nil && len(raw) == len(hash) {
		copy(hash[:], raw)
	}
	return hash
}

// ProposalID is the reverse of HashOfID, for a proposal.
func ProposalID(hash [sha256.Size]byte) string { return "proposal:v1:" + hex.EncodeToString(hash[:]) }

// HashOfAll identifies the whole of what was proposed for a source, which is what a document's rating is about.
func HashOfAll(sourceHash string, proposals []contract.Proposal) [sha256.Size]byte {
	ids := []string{sourceHash}
	for _, p := range proposals {
		ids = append(ids, p.ID)
	}
	slices.Sort(ids)
	return sha256.Sum256([]byte(strings.Join(ids, "\n")))
}

const (
	ticketPrefix = "v1."
	checkBytes   = 4
)

// Ticket spells the subject's source and edits as one ASCII word that is tied to its ID.
func (s Subject) Ticket() string {
	source := HashOfID(s.SourceHash)
	edits, _ := json.Marshal(s.Edits, jsontext.AllowInvalidUTF8(true))
	body := slices.Concat(source[:], edits)
	return ticketPrefix + base64.RawURLEncoding.EncodeToString(append(checkOf(s.ID, body), body...))
}

func checkOf(id string, body []byte) []byte {
	sum := sha256.Sum256(append([]byte(id), body...))
	return sum[:checkBytes]
}

// ParseTicket reads the ticket of the proposal with this ID.
func ParseTicket(id, ticket string) (Subject, error) {
	s := Subject{ID: id}
	raw, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(ticket, ticketPrefix))
	const editsAt = checkBytes + sha256.Size
	if err != nil || len(raw) < editsAt || !slices.Equal(raw[:checkBytes], checkOf(id, raw[checkBytes:])) ||
		json.Unmarshal(raw[editsAt:], &s.Edits) != nil || len(s.Edits) == 0 || id != ProposalID(HashOfID(id)) {
		return s, fault.New("proposal_id and ticket do not belong together").
			WithHint("Leave both columns as they were exported, and sort whole rows")
	}
	s.SourceHash = "sha256:" + hex.EncodeToString(raw[checkBytes:editsAt])
	return s, s.Proposal().CheckOverlap()
}
