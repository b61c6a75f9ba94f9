// Package consensus finds the items on which runs agree with each other against the reference.
package consensus

import (
	"math"
	"slices"
)

// Record counts the items that a run has a score for, and those that it got right.
type Record struct{ Right, Items int }

// Vote is what one run says of an item. Its zero value says nothing.
type Vote struct {
	// ForReference is set if the run got the item right. Answer is then not needed.
	ForReference bool
	Answer       Answer
	Share        float64 // of the run's repeats
}

func (v Vote) isAgainst() bool { return !v.ForReference && v.Answer.Key != "" }

// Suspect is an item whose reference the runs outvote.
type Suspect struct {
	Item         int // its place among the ballots
	Answer       Answer
	Agreeing     []int // places among the runs
	ForReference int
	// Evidence is the logarithm of how much likelier the votes would be if Answer were right than if the reference were,
	// were runs to err independently. They do not, so it only orders the items.
	Evidence float64
}

// Findings are the suspects in the order of the ballots, with what their evidence rests on.
type Findings struct {
	Suspects []Suspect
	// Coincidence is how often two runs that are both wrong give the same answer. With two classes it nears 1.
	Coincidence float64
	Pairs       int // of wrong answers, from which that was measured
	// Weights say how much each run's answer counts. It is 0 for a run that does no better than chance.
	Weights []float64
}

// Find takes a ballot for each item that two runs or more got wrong, with a vote for each run.
// isReference reports whether an answer is the right one to some item.
func Find(runs []Record, ballots [][]Vote, isReference func(key string) bool) Findings {
	dropStockAnswers(ballots, isReference)
	var found Findings
	same := 0
	for _, votes := range ballots {
		against := 0
		for _, agreeing := range byAnswer(votes) {
			against, same = against+len(agreeing), same+pairs(len(agreeing))
		}
		found.Pairs += pairs(against)
	}
	found.Coincidence = smoothed(same, found.Pairs)
	for _, run := range runs {
		right := smoothed(run.Right, run.Items)
		found.Weights = append(found.Weights, max(0, math.Log(right/((1-right)*found.Coincidence))))
	}
	for item, votes := range ballots {
		if s, isSuspect := outvoted(votes, found.Weights); isSuspect {
			s.Item = item
			found.Suspects = append(found.Suspects, s)
		}
	}
	return found
}

func pairs(n int) int { return n * (n - 1) / 2 }

// smoothed keeps a share of few cases away from 0 and 1.
func smoothed(count, of int) float64 { return float64(count+1) / float64(of+2) }

func byAnswer(votes []Vote) map[string][]int {
	runs := map[string][]int{}
	for run, v := range votes {
		if v.isAgainst() {
			runs[v.Answer.Key] = append(runs[v.Answer.Key], run)
		}
	}
	return runs
}

// dropStockAnswers sets aside words that runs share on several items and that are right for none,
// such as "unknown" or a refusal in any language.
func dropStockAnswers(ballots [][]Vote, isReference func(key string) bool) {
	const several = 3
	items := map[string]int{}
	for _, votes := range ballots {
		for key, agreeing := range byAnswer(votes) {
			if len(agreeing) > 1 && votes[agreeing[0]].Answer.IsFree {
				items[key]++
			}
		}
	}
	for _, votes := range ballots {
		for run, v := range votes {
			if v.isAgainst() && items[v.Answer.Key] >= several && !isReference(v.Answer.Key) {
				votes[run] = Vote{}
			}
		}
	}
}

// outvoted looks for an answer that two runs or more gave, and that has more weight than all other answers together.
func outvoted(votes []Vote, weights []float64) (s Suspect, found bool) {
	var all, forReference float64
	for run, v := range votes {
		if weight := weights[run] * v.Share; weight > 0 && v.ForReference {
			all, forReference, s.ForReference = all+weight, forReference+weight, s.ForReference+1
		} else if v.isAgainst() {
			all += weight
		}
	}
	for _, agreeing := range byAnswer(votes) {
		agreeing = slices.DeleteFunc(agreeing, func(run int) bool { return weights[run] == 0 })
		var weight float64
		for _, run := range agreeing {
			weight += weights[run] * votes[run].Share
		}
		const rounding = 1e-9
		if len(agreeing) > 1 && 2*weight > all+rounding {
			s.Answer, s.Agreeing, s.Evidence = votes[agreeing[0]].Answer, agreeing, weight-forReference
			return s, true
		}
	}
	return Suspect{}, false
}
