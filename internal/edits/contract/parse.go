package contract

import "slices"

// readHeader also labels the record, so that later faults name it.
func readHeader(n *node, recordType, idKey, idPrefix string, keys ...string) (Header, string) {
	n.is('{', "an object")
	if id := n.get(idKey).scalar; isDigest(id, idPrefix) {
		n.id = id
	}
	if version := n.get("schemaVersion"); version.number() != Version {
		version.fail("Write version-1 records", "must be %d", Version)
	}
	header := Header{Version, n.get("recordType").oneOf(recordType)}
	n.only(append([]string{"schemaVersion", "recordType", idKey}, keys...)...)
	return header, n.get(idKey).digest(idPrefix)
}

func checkID(n *node, right string) {
	if n.scalar != right {
		n.fail("Its identity hashes to "+right, "does not match the record")
	}
}

func readFinding(n *node) (f Finding) {
	f.Header, f.ID = readHeader(n, findingType, "findingId", findingPrefix, "producer", "source", "span", "category", "reason", "confidence")
	f.Source, f.Span, f.Note = readSource(n.get("source")), readSpan(n.get("span")), readNote(n)
	if f.Span.Range().Empty() {
		n.get("span").fail("Cover the text that has the problem", "is empty")
	}
	checkID(n.get("findingId"), f.rightID())
	return f
}

func readSuggestion(n *node) (s Suggestion) {
	s.Header, s.ID = readHeader(n, suggestionType, "suggestionId", suggestionPrefix, "producer", "source", "span", "replacement", "category", "reason", "confidence")
	s.Source, s.Span, s.Note = readSource(n.get("source")), readSpan(n.get("span")), readNote(n)
	s.Replacement = n.get("replacement").text()
	checkID(n.get("suggestionId"), s.rightID())
	return s
}

func readNote(n *node) Note {
	note := Note{Producer: readProducer(n.get("producer")), Category: n.get("category").name(), Reason: n.get("reason").name()}
	if field := n.get("confidence"); field.present() {
		confidence := field.number()
		if confidence < 0 || confidence > 1 {
			field.fail("Give a probability, or leave it out", "must be from 0 to 1, not %v", confidence)
		}
		note.Confidence = &confidence
	}
	return note
}

func readProducer(n *node) Producer {
	n.only("id", "version", "provenance")
	return Producer{n.get("id").name(), n.get("version").name(), readProvenance(n.get("provenance"))}
}

func readProvenance(n *node) Provenance {
	n.is('{', "an object")
	if n.get("kind").oneOf("rule", "model") == "rule" {
		n.only("kind", "ruleId")
		return Rule(n.get("ruleId").name())
	}
	n.only("kind", "modelId", "revision")
	return Model(n.get("modelId").name(), n.get("revision").name())
}

func readSource(n *node) Source {
	n.only("documentId", "revision", "contentHash")
	return Source{n.get("documentId").name(), n.get("revision").name(), n.get("contentHash").digest(hashPrefix)}
}

func readSpan(n *node) Span {
	n.only("startByte", "endByte", "sourceText")
	span := Span{n.get("startByte").offset(), n.get("endByte").offset(), n.get("sourceText").text()}
	const remedy = "Offsets count UTF-8 bytes, not characters, and the end is excluded"
	if length := span.EndByte - span.StartByte; length < 0 {
		n.get("endByte").fail(remedy, "%d is before startByte %d", span.EndByte, span.StartByte)
	} else if length != len(span.SourceText) {
		n.get("sourceText").fail(remedy, "has %d bytes, but the span has %d", len(span.SourceText), length)
	}
	return span
}

func readProposalID(n *node) string { return n.digest(proposalPrefix) }

func readProposal(n *node) (p Proposal) {
	p.Header, p.ID = readHeader(n, proposalType, "proposalId", proposalPrefix, "suggestionIds", "suggestions", "migratedFromProposalId", "review")
	p.SuggestionIDs = list(n.get("suggestionIds"), func(id *node) string { return id.digest(suggestionPrefix) })
	members := n.get("suggestions")
	if p.Suggestions = list(members, readSuggestion); len(p.Suggestions) == 0 {
		members.fail("Give at least one suggestion, or report a finding", "is empty")
	}
	for i := 1; i < len(p.Suggestions); i++ {
		switch before, s, at := p.Suggestions[i-1], p.Suggestions[i], members.children[i]; {
		case s.Source != before.Source:
			at.get("source").fail("Give each document revision its own proposals", "differs from that of the member before")
		case s.ID == before.ID:
			at.fail("List each suggestion once", "repeats the member before")
		case memberOrder(before, s) > 0:
			at.fail("Sort members by startByte, endByte, producer.id and suggestionId", "is out of order")
		}
	}
	if !slices.Equal(p.SuggestionIDs, idsOf(p.Suggestions)) {
		n.get("suggestionIds").fail("List each member's ID, in member order", "does not match suggestions")
	}
	checkID(n.get("proposalId"), p.rightID())
	migrated := n.get("migratedFromProposalId")
	if p.MigratedFrom = optional(migrated, readProposalID); p.MigratedFrom == p.ID {
		migrated.fail("Name another proposal, or leave it out", "is the proposal's own ID")
	}
	if review := n.get("review"); review.present() && !n.failed() {
		p.Review = readReview(review, p)
	}
	return p
}

func idsOf(suggestions []Suggestion) []string {
	ids := make([]string, len(suggestions))
	for i, s := range suggestions {
		ids[i] = s.ID
	}
	return ids
}

func readDecision(n *node) (d Decision) {
	d.Header, d.ProposalID = readHeader(n, decisionType, "proposalId", proposalPrefix, "proposal", "outcome", "replacement", "reviewStartedAt", "decidedAt")
	if d.Proposal = readProposal(n.get("proposal")); d.Proposal.ID != d.ProposalID {
		n.get("proposalId").fail("The embedded proposal is "+d.Proposal.ID, "is not the ID of proposal")
	}
	d.Outcome = Outcome(n.get("outcome").oneOf(string(Accepted), string(Rejected), string(Changed)))
	if replacement := n.get("replacement"); d.Outcome == Changed {
		d.Replacement = new(replacement.text())
	} else if replacement.present() {
		replacement.fail("Leave it out, or make the outcome changed", "is not allowed when the outcome is %s", d.Outcome)
	}
	d.ReviewStartedAt, d.DecidedAt = n.get("reviewStartedAt").timestamp(), n.get("decidedAt").timestamp()
	if d.ReviewTime() < 0 {
		n.get("decidedAt").fail("Check both times and their zones", "is before reviewStartedAt")
	}
	return d
}
