package match

import "evaldb/internal/edits/contract"

// A decisionIndex finds decisions by their proposal's ID, and by the text that it makes.
type decisionIndex struct {
	source   *contract.Document
	byID     map[string][]contract.Decision
	byEffect map[effect][]contract.Decision
}

func indexDecisions(source *contract.Document, decisions []contract.Decision) (decisionIndex, error) {
	index := decisionIndex{source, map[string][]contract.Decision{}, map[effect][]contract.Decision{}}
	for _, d := range decisions {
		index.byID[d.Proposal.ID] = append(index.byID[d.Proposal.ID], d)
		if source == nil || d.Proposal.Source().ContentHash != source.Source.ContentHash {
			continue
		}
		if err := source.CheckProposal(d.Proposal); err != nil {
			return decisionIndex{}, err
		}
		effect, _ := effectOf(source.Text, d.Proposal.Edits()...)
		index.byEffect[effect] = append(index.byEffect[effect], d)
	}
	return index, nil
}

// judge returns the verdict that decisions alone give, and the decision behind it if they agree.
func (index decisionIndex) judge(p contract.Proposal) (Verdict, *contract.Decision) {
	var equivalent []contract.Decision
	if index.source != nil && len(index.byEffect) > 0 {
		effect, _ := effectOf(index.source.Text, p.Edits()...)
		equivalent = index.byEffect[effect]
	}
	var alike []string
	for _, d := range equivalent {
		alike = append(alike, d.Proposal.ID)
	}
	decisions, basis := index.byID[p.ID], ByDecision
	if len(decisions) == 0 {
		decisions, basis = equivalent, ByEquivalentDecision
	}
	if len(decisions) == 0 {
		return Verdict{ID: p.ID, Outcome: Unmatched, Basis: ByNothing, Reason: NothingPublished}, nil
	}
	chosen := decisions[0]
	for _, d := range decisions[1:] {
		if d.Outcome != chosen.Outcome {
			return Verdict{ID: p.ID, Outcome: Ambiguous, Basis: ByDecision, Reason: DecisionsDisagree, Alike: alike}, nil
		}
		if d.Proposal.ID < chosen.Proposal.ID {
			chosen = d
		}
	}
	return Verdict{ID: p.ID, Outcome: Outcome(chosen.Outcome), Basis: basis, DecidedAs: chosen.Proposal.ID, Alike: alike}, &chosen
}
