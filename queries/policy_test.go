package queries

import (
	"testing"

	"evaldb/db"
)

func directed(name string, direction db.Direction) db.Metric {
	return db.Metric{Name: name, Direction: direction, Definition: db.Reported}
}

func TestTasksWithOppositeDirectionsAreNotAveraged(t *testing.T) {
	b := newBench(t)
	for task, direction := range map[string]db.Direction{"up": db.Higher, "down": db.Lower} {
		input := func(i int) string { return task + itemKey(i) }
		b.add(sampleRun{name: "old." + task, scores: rightOnFirst(10, 40), metric: directed("margin", direction), input: input},
			sampleRun{name: "new." + task, scores: rightOnFirst(30, 40), metric: directed("margin", direction), input: input})
	}
	const question = "compare baseline=old.* candidate=new.* metric=margin"
	b.want(question, "slice delta verdict", "down|0.5|worse; up|0.5|better; ||untested")
	b.want(question, "slice p", "down|1.907e-06; up|1.907e-06; |")
}

func TestOverallRowsAndTasksShareAlpha(t *testing.T) {
	b := newBench(t)
	for task, gained := range map[string]int{"x": 7, "y": 6} {
		input := func(i int) string { return task + itemKey(i) }
		b.add(sampleRun{name: "old." + task, scores: rightOnFirst(10, 40), input: input},
			sampleRun{name: "new." + task, scores: rightOnFirst(10+gained, 40), input: input})
	}
	b.want("compare baseline=old.x candidate=new.x", "p p_adjusted verdict", "0.01562|0.01562|better")

	// The tasks' p are 2^-6 and 2^-5. Holm's makes both 2^-5, which would pass if they had all of alpha.
	const question = "compare baseline=old.* candidate=new.*"
	rows := b.ask(question).Select("p", "p_adjusted").Rows
	for i, factor := range []float64{4, 2, 2} {
		if p, adjusted := rows[i][0].Real, rows[i][1].Real; p == 0 || adjusted != factor*p {
			t.Errorf("row %d: p = %v is adjusted to %v, want %v times as much", i, p, adjusted, factor)
		}
	}
	b.want(question, "slice verdict", "x|inconclusive; y|inconclusive; |better")
}

func TestAGateReadsTheBadEndOfTheInterval(t *testing.T) {
	// The candidate is higher on 8 items and lower on 4, so the interval reaches much further up than down.
	candidate := rightOnFirst(58, 100)
	clear(candidate[:4])
	for direction, gates := range map[db.Direction][2]string{db.Higher: {"pass", "pass"}, db.Lower: {"insufficient", "pass"}} {
		b := newBench(t)
		b.add(sampleRun{name: "old", scores: rightOnFirst(50, 100), metric: directed("rate", direction), input: itemKey},
			sampleRun{name: "new", scores: candidate, metric: directed("rate", direction), input: itemKey})
		const question = "compare baseline=old candidate=new"
		ends := b.ask(question).Select("ci_low", "ci_high").Rows[0]
		if low, high := ends[0].Real, ends[1].Real; low <= -0.06 || low >= 0 || high <= 0.06 || high >= 0.15 {
			t.Fatalf("the interval from %v to %v does not tell its ends apart", low, high)
		}
		b.want(question+` gate={"rate":0.06}`, "gate", gates[0])
		b.want(question+` gate={"rate":0.15}`, "gate", gates[1])
	}
}
