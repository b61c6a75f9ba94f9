package reader

import "slices"

// OtherAnswers is the plan of a metric that rests on each run's own right answers, beside one that does not.
const OtherAnswers Plan = "other-answers"

// checkFor returns the check of the inputs that holds for one metric. The right answers
// that runs were imported with have no part in a metric that both were scored on against one reference.
func (r *Reader) checkFor(c *comparison) *inputCheck {
	k, b, a := c.part.check, c.before.described(), c.after.described()
	if !k.onlyAnswersDiffer || b.referenceID == 0 || b.referenceID != a.referenceID || b.step == c.baseline.id || a.step == c.candidate.id {
		return k
	}
	if k.withoutAnswers == nil {
		k.withoutAnswers = r.newCheck(c.baseline, c.candidate, true)
	}
	return k.withoutAnswers
}

// spareRescored keeps the metrics that cannot be compared from refusing those that can.
func spareRescored(all []*comparison) {
	if !slices.ContainsFunc(all, func(c *comparison) bool { return c.check.ignoresAnswers && c.plan != Refused }) {
		return
	}
	for _, c := range all {
		if c.plan == Refused {
			c.plan = OtherAnswers
		}
	}
}
