package stats

import (
	"math"
	"slices"
)

// CorrectedJudge is the method of a difference that a judge measured and a few labels corrected.
const CorrectedJudge Method = "corrected-judge"

// Judged is one item: a judge's scores for both runs and, if it was drawn for labelling, a person's.
type Judged struct {
	Baseline, Candidate           float64
	Labelled                      bool
	BaselineLabel, CandidateLabel float64
}

// FewestLabels is the number of labelled items below which nothing is concluded.
const FewestLabels = 10

// CorrectedTest estimates the difference that labelling every item would show, by PPI++ (Angelopoulos
// and others, 2023). The labelled items must be a random sample. Result.Differing counts them.
func CorrectedTest(items []Judged, o Options) (Result, error) {
	r := untested(len(items))
	o, err := o.withDefaults()
	var labelled []Judged
	lowest, highest := 0.0, 1.0
	for _, item := range items {
		if !finite(item.Baseline, item.Candidate, item.BaselineLabel, item.CandidateLabel) {
			return r, errNotFinite
		}
		if item.Labelled {
			labelled = append(labelled, item)
			lowest, highest = min(lowest, item.BaselineLabel, item.CandidateLabel), max(highest, item.BaselineLabel, item.CandidateLabel)
		}
	}
	if r.Differing = len(labelled); err != nil || len(labelled) < FewestLabels {
		return r, err
	}
	others := slices.DeleteFunc(slices.Clone(items), func(item Judged) bool { return item.Labelled })
	difference := correct(labelled, others, func(item Judged) (label, score float64) {
		return item.CandidateLabel - item.BaselineLabel, item.Candidate - item.Baseline
	})
	baseline := correct(labelled, others, func(item Judged) (label, score float64) { return item.BaselineLabel, item.Baseline })
	r.Method, r.Delta, r.Baseline = CorrectedJudge, difference.estimate, baseline.estimate
	r.Candidate = r.Baseline + r.Delta

	// A judge that seldom errs may not have erred on the sample, so allow for one error each way.
	n, centre := float64(len(labelled)), mean(difference.residuals)
	spread := StdDev(append(difference.residuals, centre-(highest-lowest), centre+(highest-lowest)))
	r.SE = math.Sqrt(difference.judgeVariance + float64(spread*spread)/n)
	half := float64(criticalT(o.Alpha/2, n-1) * r.SE)
	r.CILow, r.CIHigh, r.P = r.Delta-half, r.Delta+half, twoSidedT(r.Delta/r.SE, n-1)
	r.Detectable = half + float64(criticalT(1-power, n-1)*r.SE)
	return r, nil
}

// LabelsOppose reports labels that fall as the judge's scores rise, by more than two standard errors of their correlation.
func LabelsOppose(items []Judged) bool {
	var labels, scores []float64
	for _, item := range items {
		if item.Labelled {
			labels, scores = append(labels, item.BaselineLabel, item.CandidateLabel), append(scores, item.Baseline, item.Candidate)
		}
	}
	return len(labels) > 0 && Pearson(labels, scores)*math.Sqrt(float64(len(labels))) < -2
}

// FiguresOnly returns a result without its difference, p and interval, for values that cannot speak for all items.
func (r Result) FiguresOnly() Result {
	figures := untested(r.N)
	figures.Strata, figures.Baseline, figures.Candidate = r.Strata, r.Baseline, r.Candidate
	figures.Differing, figures.Higher, figures.Lower = r.Differing, r.Higher, r.Lower
	return figures
}

type correction struct {
	estimate, judgeVariance float64
	residuals               []float64
}

// correct leans on the judge as far as its scores follow the labels.
func correct(labelled, others []Judged, of func(Judged) (label, score float64)) (c correction) {
	var labels, scores, unlabelled []float64
	for _, item := range labelled {
		label, score := of(item)
		labels, scores = append(labels, label), append(scores, score)
	}
	for _, item := range others {
		_, score := of(item)
		unlabelled = append(unlabelled, score)
	}
	weight := 0.0
	if n, rest := float64(len(labels)), float64(len(unlabelled)); rest >= 2 {
		all := StdDev(slices.Concat(scores, unlabelled))
		if w := Pearson(labels, scores) * StdDev(labels) * StdDev(scores) / (all * all) / (1 + n/rest); w > 0 && finite(w) {
			weight = min(w, 1)
			spread := float64(weight * StdDev(unlabelled))
			c.estimate, c.judgeVariance = float64(weight*mean(unlabelled)), float64(spread*spread)/rest
		}
	}
	for i, label := range labels {
		c.residuals = append(c.residuals, label-float64(weight*scores[i]))
	}
	c.estimate += mean(c.residuals)
	return c
}

// twoSidedT inverts criticalT by halving, so that p and the interval agree.
func twoSidedT(t, df float64) float64 {
	low, high := -40.0, 0.0 // the logarithm of p
	for range 50 {
		if middle := (low + high) / 2; criticalT(exp(middle)/2, df) > math.Abs(t) {
			low = middle
		} else {
			high = middle
		}
	}
	return exp(high)
}
