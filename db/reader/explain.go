package reader

import (
	"maps"
	"slices"
	"strings"

	"evaldb/internal/content"
	"evaldb/internal/notes"
	"evaldb/internal/stats"
)

// Judgement is a test with what SQL's policy made of it.
type Judgement struct {
	Test      Handle
	Verdict   string
	PAdjusted Count // unknown if the test is in no family
	Family    int   // the number of tests that it was adjusted with
}

// Explain gives all that a reader should know before relying on a verdict, apart from what the inputs are.
func (r *Reader) Explain(j Judgement) (list notes.List) {
	for _, t := range r.tests.get(r, j.Test) {
		first := t.blocks[0]
		if misuse := t.misuse(); len(misuse) > 0 {
			return misuse
		} else if t.oneComparison {
			list = slices.Concat(r.conditionsOf(first.part), r.explainPlan(first.comparison))
		} else if t.Plan == UnlikeTasks {
			list.Add("tasks_unlike")
		}
		if t.result != nil && j.Verdict != "same" {
			list = append(list, r.explainVerdict(t, j)...)
		}
		if j.Verdict == "changed" && t.GoodSign == 0 {
			list.Add(notes.NoDirection)
		}
		list = slices.Concat(list, t.openEnd(), t.explainMethod(), t.explainRepeats(), t.LostTasks, t.explainCounts(), t.doubts(), r.partDoubt(t.pairedBlocks()))
		if t.oneComparison && t.Plan != Refused {
			list = append(list, r.failuresOf(first.part)...)
		}
	}
	return list
}

func (r *Reader) inputsNotesOf(t *Test) (list notes.List) {
	switch {
	case t.oneComparison:
		return r.causesOf(t.blocks[0].part, t.blocks[0].check)
	case t.Inputs == Identical:
		list.Add("equal_hashes", float64(t.Items))
		return list
	}
	var named []*part
	for _, b := range t.blocks {
		if b.check.inputs == t.Inputs && len(named) < 3 && !slices.Contains(named, b.part) {
			named = append(named, b.part)
			list.Add("in_task", b.task, r.causesOf(b.part, b.check))
		}
	}
	return list
}

func (t *Test) caveat() (list notes.List) {
	switch {
	case t.Plan == Refused:
		list.Add(notes.InputsDifferent, t.InputsNotes)
	case t.Inputs == Different:
		list.Add(notes.NotLikeForLike, t.InputsNotes)
	case t.Inputs == Unverified:
		list.Add(notes.InputsUnverified, t.InputsNotes)
	}
	return list
}

// misuse names a field that no item has, or a worst value that some item is worse than.
func (t *Test) misuse() (list notes.List) {
	if chosen := t.blocks[0].items; chosen != nil && chosen.unknownField != "" && (len(chosen.ids) == 0 || chosen.field != "") {
		list.Add(notes.UnknownField, chosen.unknownField)
	} else if worst := t.options.Worst; worst != nil && slices.ContainsFunc(t.pairedBlocks(), func(b *block) bool { return b.contradicts(*worst) }) {
		list.Add(notes.WorstExceeded, t.Metric, *worst)
	}
	return list
}

// doubts are what leaves a test's figures standing, and yet makes them no proof.
func (t *Test) doubts() (list notes.List) {
	var stale, results []string
	for _, b := range t.pairedBlocks() {
		if s := b.after; s.reference != s.referenceName && s.referenceID != b.baseline.id {
			stale = appendNew(stale, s.reference)
		}
		if b.items != nil && b.items.resultField != "" {
			results = appendNew(results, b.items.resultField)
		}
	}
	if len(stale) > 0 {
		list.Add("stale_reference", stale)
	}
	if len(results) > 0 {
		list.Add("chosen_by_results", results)
	}
	return list
}

func (t *Test) obstacle() (list notes.List) {
	if t.Inputs == Different {
		list.Add("inputs_differ")
		return list
	}
	if at := slices.IndexFunc(t.blocks, func(b *block) bool { return len(b.check.unlikeFields) > 0 }); at >= 0 {
		list = t.blocks[at].check.unlikeNotes()
	}
	return slices.Concat(list, t.LostTasks, t.doubts(), t.openEnd())
}

var plainObstacles = map[Plan]notes.Code{Regrouped: "regrouped", Noise: "noise", Overlap: notes.Overlap, OtherItems: "other_items", OtherAnswers: "other_answers"}

func (r *Reader) explainPlan(c *comparison) (list notes.List) {
	b, a := c.before, c.after
	switch plan := c.plan; {
	case (plan == Overlap || plan == Figures) && known(b.items+a.items):
		list.Add("statistic_unpaired", oneIf(plan == Overlap))
	case plainObstacles[plan] != "":
		list.Add(plainObstacles[plan])
	case plan == Unpaired && c.pair.By != "":
		list.Add("nothing_to_pair")
	case plan == OneSided && c.metric == "":
		list.Add("no_metrics")
	case plan == OneSided && b.series == nil && a.series == nil && isOfAClass(c.metric):
		list.Add("class_missing")
	case plan == OneSided && b.series == nil && a.series == nil:
		list.Add("metric_missing")
	case plan == OneSided:
		list.Add("one_sided", sideNames[oneIf(b.series == nil)])
	case plan == Redefined:
		list.Add("redefined", b.definition, a.definition)
	case plan == Rescored:
		var settings notes.List
		differences := r.scoringDifferences(c)
		for _, name := range slices.Sorted(maps.Keys(differences)) {
			settings.Add("scoring_differs", name, r.scoringSetting(b.series, name, differences[name][0]), r.scoringSetting(a.series, name, differences[name][1]))
		}
		list.Add("rescored", settings)
	case plan == OtherParts:
		before, after, all, _ := r.countChosen(c, c.all)
		list.Add("other_parts", before, after, all)
	case plan == Rescaled:
		list.Add("rescaled", b.lowest, b.highest, a.lowest, a.highest)
	case plan == Bounded:
		list.Add("bounded", b.mean, or(b.upperBound, b.mean), a.mean, or(a.upperBound, a.mean))
	case plan == TooFewRepeats && b.tries < a.tries:
		list.Add(notes.TooFewRepeats, string(c.reduce), c.pair.baseline, float64(b.tries))
	case plan == TooFewRepeats:
		list.Add(notes.TooFewRepeats, string(c.reduce), c.pair.candidate, float64(a.tries))
	case plan == Figures && c.pair.narrows():
		list.Add("nothing_to_limit", c.pair.Split)
	case plan == Figures:
		list.Add("figures_only")
	}
	return list
}

// scoringSetting shows the setting that has a hash, or is empty if the series' step no longer holds it.
func (r *Reader) scoringSetting(s *series, name, hash string) string {
	params := r.text("SELECT params FROM main.steps WHERE id = ?", s.step)
	judge := fromJSON[struct {
		Models []string `json:"models"`
	}](r, params)
	for _, setting := range append(content.NewReader([]byte(params), false).Scoring([]byte(params))(s.metric), content.ServedBy(judge.Models)...) {
		if setting.Name == name && setting.Hash == hash {
			return setting.Shown
		}
	}
	return ""
}

func (t *Test) unit() string { return [2]string{"item", "cluster"}[oneIf(t.Grouped)] }

func (r *Reader) explainVerdict(t *Test, j Judgement) (list notes.List) {
	x, first, unit := t.result, t.blocks[0], t.unit()
	switch {
	case first.pair.Split != "" && r.cohortOf(first.part) == 0:
		list.Add("no_cohort")
	case t.labels.doubt != nil:
		return t.labels.doubt
	case x.N == 0:
		list.Add("no_pairs")
	case j.Verdict == "incomplete":
		for side, how := range []filling{baselineAtWorst, candidateAtWorst} {
			if errors := t.ownErrors[side]; errors > 0 && r.restsOnLabels(t) {
				list.Add("errors_beside_labels", errors, sideNames[side])
			} else if errors > 0 && r.refill(t, how) == nil {
				list.Add([2]notes.Code{"errors_unbounded", "errors_without_bound"}[oneIf(hasStatistic(first))], errors, sideNames[side])
			} else if errors > 0 {
				list.Add("errors_matter", errors, sideNames[side], r.refill(t, how).Delta)
			}
		}
	case !known(x.Delta):
		list.Add("no_figure")
	case !known(x.P):
		list.Add("too_few_values")
	case !known(j.PAdjusted):
		list.Add("too_few_differ", x.Differing, x.N, unit, stats.UnitsNeeded(t.request.Alpha))
	case x.P <= t.request.Alpha && float64(j.PAdjusted) > t.request.Alpha:
		list.Add("lost_to_adjustment", j.Family, oneIf(t.Slice+t.request.Overall != ""))
	case j.Verdict == "inconclusive" && (x.CILow > 0 || x.CIHigh < 0):
		list.Add("interval_excludes_zero")
	case strings.HasPrefix(j.Verdict, "leans-") && t.openEnd() == nil:
		list.Add("leans", x.N, unit, x.Needed)
	}
	return list
}

func (t *Test) explainMethod() (list notes.List) {
	first, q := t.blocks[0], t.request
	if t.Method == string(stats.CorrectedJudge) {
		list.Add("corrected", t.result.Differing, q.CorrectedBy)
	}
	list = append(list, t.labels.uncorrected...)
	if how := string(first.pair.Reduce); t.Plan == Paired && first.reduce != "" {
		list.Add("reduced", how)
	} else if t.Plan == Paired && how != "" {
		list.Add(notes.NotReduced, how)
	}
	if isJoint := t.Plan == Paired && (q.Overall != "" || !t.oneComparison); isJoint && q.Pooled && !t.tasksApart {
		list.Add("counted_by_item")
	} else if isJoint && first.pair.EqualSlices && q.Overall != "" {
		list.Add("slices_equally", first.field)
	} else if isJoint && t.tasksApart {
		list.Add("tasks_apart", t.result.Strata)
	} else if isJoint {
		list.Add("counted_equally", t.result.Strata)
	}
	if q.Overall == mainMetric {
		var metrics []string
		for _, b := range t.blocks {
			if b.metric != "" {
				metrics = appendNew(metrics, b.metric)
			}
		}
		list.Add("main_metrics", metrics)
	}
	return list
}

func (t *Test) explainCounts() (list notes.List) {
	if t.Plan != Paired {
		return nil
	}
	first := t.blocks[0]
	switch clustered := first.baseline.clustered || first.candidate.clustered; {
	case t.N == t.Items && !clustered:
	case first.hasTwin:
		list.Add("counts_twins", float64(t.Items))
	case clustered:
		list.Add("counts_clusters", float64(t.Items))
	default:
		list.Add("counts_copies", float64(t.Items))
	}
	for side, count := range []Count{t.OnlyBaseline, t.OnlyCandidate} {
		if count > 0 {
			list.Add("only_in", float64(count), sideNames[side])
		}
	}
	if t.LostRepeats > 0 {
		list.Add("lost_repeats", t.LostRepeats)
	}
	if t.Edited > 0 {
		list.Add("edited", float64(t.Edited))
	}
	if t.InNeither > 0 {
		list.Add("in_neither", float64(t.InNeither))
	}
	return list
}
