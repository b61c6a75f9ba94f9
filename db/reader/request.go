package reader

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"evaldb/internal/notes"
)

// Names is one name, or a JSON array of them.
type Names string

func (r *Reader) namesIn(names Names) []string {
	if strings.HasPrefix(string(names), `["`) || names == "[]" || names == "" {
		return fromJSON[[]string](r, string(names))
	}
	return []string{string(names)}
}

// Request says what to compare. Its fields are the arguments of pairs(), in order.
type Request struct {
	Baselines, Candidates Names // runs, or patterns such as old.*
	Metrics               Names // empty for all
	Reference             string
	Scope
	BestEffort  bool // compare even if the inputs, the scoring or the scale differ
	Unchanged   bool // leave out the items whose content differs
	EqualSlices bool // an overall row counts the slices of the field equally
}

// Scope chooses items, slices them, and says how each gets one value.
type Scope struct {
	Split  string
	Where  Names // conditions such as subject=law
	By     Names // fields, each of which adds slices
	Reduce Reduction
}

func (s Scope) narrows() bool { return s.Split != "" || s.Where != "" }

// pair is one baseline and one candidate as they were named: two runs, or two suites.
type pair struct {
	Request
	number              int
	baseline, candidate string
	metrics             []string
	parts               []*part

	scoped bool     // its parts have their items
	blocks []*block // nil until they are planned
	tasks  int      // the parts that have a task
}

// part is two runs of a pair. In a suite, either may be nil.
type part struct {
	pair                *pair
	handle              Handle
	task                string
	baseline, candidate *run
	check               *inputCheck // nil unless it has both
	// hasTwin says that another task asks the same questions, so that an item is one unit in both.
	hasTwin bool

	// all is nil if the part covers every item and each is its own unit.
	all    *items
	slices []*items
	edited map[uint32]bool // the items that Unchanged leaves out

	conditions notes.List
}

func (p *part) isGrouped() bool { return p.hasTwin || p.baseline.grouped || p.candidate.grouped }

func (r *Reader) cohortOf(p *part) (cohort int64) {
	r.describeRuns()
	for _, side := range []*run{p.baseline, p.candidate} {
		if side != nil {
			cohort = cmp.Or(cohort, side.cohort)
		}
	}
	return cohort
}

func (r *Reader) pairsOf(q Request) []*pair {
	pairs, asked := r.requests[q]
	if !asked {
		for _, candidate := range r.namesIn(q.Candidates) {
			for _, baseline := range r.namesIn(q.Baselines) {
				pairs = append(pairs, r.newPair(q, baseline, candidate))
			}
		}
		r.requests[q] = pairs
	}
	return pairs
}

func (r *Reader) newPair(q Request, baseline, candidate string) *pair {
	r.pairCount++
	p := &pair{Request: q, number: r.pairCount, baseline: baseline, candidate: candidate, metrics: r.namesIn(q.Metrics)}
	baselines, candidates := r.runsNamed(baseline), r.runsNamed(candidate)
	tasksWithInputs := map[string]int{}
	for _, b := range baselines {
		tasksWithInputs[b.inputsDigest]++
	}
	either := maps.Clone(baselines)
	maps.Copy(either, candidates)
	for _, task := range slices.Sorted(maps.Keys(either)) {
		if b, c := baselines[task], candidates[task]; task != "" || b != nil && c != nil {
			r.addPart(p, task, b, c).hasTwin = b != nil && b.knownItems > 0 && tasksWithInputs[b.inputsDigest] > 1
		}
	}
	return p
}

func (r *Reader) addPart(to *pair, task string, baseline, candidate *run) *part {
	p := &part{pair: to, task: task, baseline: baseline, candidate: candidate}
	if baseline != nil && candidate != nil {
		if p.check = r.checkInputs(baseline, candidate); to.Unchanged {
			p.leaveOutEdits()
		}
	}
	p.handle, to.parts = r.parts.add(p), append(to.parts, p)
	return p
}

// wholeParts returns the parts that have both runs, with their items chosen.
func (r *Reader) wholeParts(p *pair) []*part {
	parts := slices.DeleteFunc(slices.Clone(p.parts), func(p *part) bool { return p.check == nil })
	if !p.scoped {
		p.scoped = true
		r.chooseItems(p.Scope, parts)
	}
	return parts
}
