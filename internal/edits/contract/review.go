package contract

import "evaldb/internal/edits"

// A Review presents a proposal as the rewrite of a whole passage.
type Review struct {
	Kind                string        `json:"kind"`
	Passage             Span          `json:"passage"`      // holds every member
	ProposedText        string        `json:"proposedText"` // the passage with the members applied
	Reason              string        `json:"reason"`
	Context             ReviewContext `json:"context"`
	Authority           Authority     `json:"authority"`
	EvidenceGate        EvidenceGate  `json:"evidenceGate"`
	DefaultLoopEligible bool          `json:"defaultLoopEligible"`
}

// ReviewContext is what the producer knew when it rewrote a passage.
type ReviewContext struct {
	RetrievedAt      Timestamp  `json:"retrievedAt"`
	GraphContentHash string     `json:"graphContentHash"`
	Citations        []Citation `json:"citations"`
	Warnings         []Warning  `json:"warnings"`
}

// A Citation is a source that a rewrite drew on.
type Citation struct {
	Kind       string `json:"kind"`
	ID         string `json:"id"`
	Label      string `json:"label"`
	Href       string `json:"href,omitempty"`
	Freshness  string `json:"freshness"`
	ObservedAt string `json:"observedAt,omitempty"`
}

// A Warning is a doubt about a rewrite's context.
type Warning struct {
	Code      string `json:"code"`
	SubjectID string `json:"subjectId,omitempty"`
	Message   string `json:"message"`
}

// Authority says who answers for a rewrite: always the author.
type Authority struct {
	FactChecking string `json:"factChecking"`
	Publication  string `json:"publication"`
}

// An EvidenceGate is the evaluation that let the producer offer rewrites.
type EvidenceGate struct {
	GateID       string    `json:"gateId"`
	EvaluationID string    `json:"evaluationId"`
	Decision     string    `json:"decision"`
	EvaluatedAt  Timestamp `json:"evaluatedAt"`
}

func readReview(n *node, p Proposal) *Review {
	n.only("kind", "passage", "proposedText", "reason", "context", "authority", "evidenceGate", "defaultLoopEligible")
	context, authority, gate := n.get("context"), n.get("authority"), n.get("evidenceGate")
	context.only("retrievedAt", "graphContentHash", "citations", "warnings")
	authority.only("factChecking", "publication")
	gate.only("gateId", "evaluationId", "decision", "evaluatedAt")
	review := &Review{
		Kind:         n.get("kind").oneOf("passage-rewrite"),
		Passage:      readSpan(n.get("passage")),
		ProposedText: n.get("proposedText").text(),
		Reason:       n.get("reason").name(),
		Context: ReviewContext{
			context.get("retrievedAt").timestamp(), context.get("graphContentHash").digest(hashPrefix),
			list(context.get("citations"), readCitation), list(context.get("warnings"), readWarning),
		},
		Authority: Authority{authority.get("factChecking").oneOf("author"), authority.get("publication").oneOf("author")},
		EvidenceGate: EvidenceGate{
			gate.get("gateId").name(), gate.get("evaluationId").name(), gate.get("decision").name(), gate.get("evaluatedAt").timestamp(),
		},
		DefaultLoopEligible: n.get("defaultLoopEligible").boolean(),
	}
	if review.DefaultLoopEligible != (review.EvidenceGate.Decision == "adopt") {
		n.get("defaultLoopEligible").fail("Make it true exactly when that decision is adopt", "disagrees with evidenceGate.decision")
	}
	members := p.Edits()
	if !review.Passage.Range().Contains(edits.Extent(members)) {
		n.get("passage").fail("Widen the passage", "does not hold every member")
	}
	for i := range members {
		members[i].Start -= review.Passage.StartByte
		members[i].End -= review.Passage.StartByte
	}
	if text, err := edits.Apply(review.Passage.SourceText, members); err != nil || text != review.ProposedText {
		n.get("proposedText").fail("Apply the members, which must not overlap, to passage.sourceText", "is not the passage with the members applied")
	}
	return review
}

func readCitation(n *node) Citation {
	n.only("kind", "id", "label", "href", "freshness", "observedAt")
	return Citation{
		n.get("kind").name(), n.get("id").name(), n.get("label").name(), optional(n.get("href"), (*node).name),
		n.get("freshness").name(), optional(n.get("observedAt"), (*node).name),
	}
}

func readWarning(n *node) Warning {
	n.only("code", "subjectId", "message")
	return Warning{n.get("code").name(), optional(n.get("subjectId"), (*node).name), n.get("message").name()}
}
