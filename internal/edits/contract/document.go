package contract

import (
	"fmt"
	"unicode/utf8"

	"evaldb/internal/edits"
)

// A Document is a frozen text that records are checked against and built from.
type Document struct {
	Source Source
	Text   string
}

// NewDocument hashes text, which must be the document's exact bytes.
func NewDocument(id, revision, text string) Document {
	return Document{Source{trimName(id), trimName(revision), Hash([]byte(text))}, text}
}

// ParseAnswer reads a producer's JSON arrays of findings and proposals for d,
// either of which may be empty, and checks them against d.
func (d Document) ParseAnswer(findings, proposals []byte) (Records, error) {
	r := d.Records()
	var err error
	if r.Findings, err = parseField("findings", findings, r.readFindings); err != nil {
		return Records{}, err
	}
	if r.Proposals, err = parseField("proposals", proposals, r.readProposals); err != nil {
		return Records{}, err
	}
	if err := d.Check(r); err != nil {
		return Records{}, err
	}
	return r, nil
}

func parseField[T any](key string, data []byte, read func(*node) []T) ([]T, error) {
	if len(data) == 0 {
		return nil, nil
	}
	return parse(data, func(n *node) []T {
		n.parent, n.key = &node{}, key
		return read(n)
	})
}

// Check fails on the first record that does not fit d's bytes. It ignores the
// document's ID and revision, so that a source can be found by its hash alone.
func (d Document) Check(r Records) error {
	for _, f := range r.Findings {
		if err := d.checkSpan(f.ID, "span", f.Source, f.Span); err != nil {
			return err
		}
	}
	for _, p := range r.Proposals {
		if err := d.CheckProposal(p); err != nil {
			return err
		}
	}
	return nil
}

// CheckProposal fails if a span of p does not fit d, or its members overlap.
func (d Document) CheckProposal(p Proposal) error {
	for i, s := range p.Suggestions {
		if err := d.checkSpan(p.ID, fmt.Sprintf("suggestions[%d].span", i), s.Source, s.Span); err != nil {
			return err
		}
	}
	if p.Review != nil {
		if err := d.checkSpan(p.ID, "review.passage", p.Source(), p.Review.Passage); err != nil {
			return err
		}
	}
	return p.CheckOverlap()
}

func (d Document) checkSpan(record, field string, source Source, span Span) error {
	problem := d.rangeProblem(span.Range())
	if problem == "" && span.Range().Of(d.Text) != span.SourceText {
		problem = fmt.Sprintf("source-text-mismatch: bytes %d-%d hold %s, not %s", span.StartByte, span.EndByte, quote(span.Range().Of(d.Text)), quote(span.SourceText))
	}
	remedy := "Offsets count the UTF-8 bytes of the exact document, line ends included"
	if source.ContentHash != d.Source.ContentHash {
		if problem != "" {
			problem = "; " + problem
		}
		problem = fmt.Sprintf("source-hash-mismatch: it is for %s, but the document is %s%s", source.ContentHash, d.Source.ContentHash, problem)
		remedy = "Use the revision that the record was made from, or produce it again"
	}
	if problem == "" {
		return nil
	}
	return &Error{Record: record, Field: field, Problem: problem, Remedy: remedy}
}

func (d Document) rangeProblem(r edits.Range) string {
	if r.Start < 0 || r.End < r.Start || r.End > len(d.Text) {
		return fmt.Sprintf("span-out-of-bounds: bytes %d-%d are not within the document's %d", r.Start, r.End, len(d.Text))
	}
	for _, offset := range []int{r.Start, r.End} {
		if offset < len(d.Text) && !utf8.RuneStart(d.Text[offset]) {
			return fmt.Sprintf("span-not-on-utf8-boundary: byte %d is inside a character", offset)
		}
	}
	return ""
}
