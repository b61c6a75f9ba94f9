package queries

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"evaldb/db"
)

func TestLeaderboardAdjustsForPickingTheBest(t *testing.T) {
	b := newBench(t)
	b.add(sampleRun{name: "a", scores: rightOnFirst(30, 40)}, sampleRun{name: "b", scores: rightOnFirst(28, 40)},
		sampleRun{name: "c", scores: rightOnFirst(23, 40)}, sampleRun{name: "d", scores: rightOnFirst(18, 40)})
	// c and d lose 7 and 12 items, so p is 2^-6 and 2^-11. b cannot pass; Holm's over the two, times 4/2.
	b.want("leaderboard metric=score", "rank run value p p_adjusted verdict",
		"1|a|0.75|||best; 2|b|0.7|0.5||inconclusive; 3|c|0.575|0.01562|0.03125|worse; 4|d|0.45|0.0004883|0.001953|worse")
	b.want("leaderboard metric=score alpha=0.02", "run verdict", "a|best; b|inconclusive; c|inconclusive; d|worse")
	b.want("leaderboard metric=score run=a,c", "p_adjusted", "; 0.01562")
}

func TestLeaderboardNeverRanksWhatDoesNotCompare(t *testing.T) {
	b := newBench(t)
	leaked := func(i int) string { return itemKey(i) + []string{"", " with its answer"}[min(1, i/19)] }
	failing := rightOnFirst(20, 20)
	for i := 10; i < 20; i++ {
		failing[i] = math.NaN()
	}
	b.add(sampleRun{name: "a", scores: rightOnFirst(12, 20), input: itemKey}, sampleRun{name: "b", scores: rightOnFirst(11, 20), input: itemKey},
		sampleRun{name: "failing", scores: failing, input: itemKey},
		sampleRun{name: "short", scores: rightOnFirst(8, 8), input: itemKey},
		sampleRun{name: "empty", scores: scoresOf(20, func(int) float64 { return math.NaN() }), input: itemKey},
		sampleRun{name: "leaked", scores: rightOnFirst(20, 20), input: leaked},
		sampleRun{name: "rescored", scores: rightOnFirst(19, 20), input: itemKey, metric: db.Metric{Name: "score", Direction: db.Higher, Definition: "v2"}},
		sampleRun{name: "other", scores: rightOnFirst(1, 20), metric: db.Metric{Name: "loss", Direction: db.Lower, Definition: db.Reported}})
	b.want("leaderboard metric=score", "board rank run value delta verdict",
		"1|1|a|0.6||best; 1|2|b|0.55|-0.05|inconclusive; 1||short|1|0|same; 1||failing|1|0|incomplete; 1||empty|||untested; "+
			"2|1|leaked|1||alone; 3|1|rescored|0.95||alone")
	b.want("leaderboard metric=score run=a,other", "run rank note", "a|1|; other||not ranked: it does not have this metric")
	b.want("hardest metric=score limit=1", "board item runs mean", "1|q00012|2|0; 2|q00000|1|1; 3|q00019|1|0")
}

func TestLeaderboardSaysHowToRankTheRest(t *testing.T) {
	b := newBench(t)
	for name, items := range map[string]int{"a": 8, "b": 8, "c": 8, "full1": 20, "full2": 20} {
		b.add(sampleRun{name: name, scores: rightOnFirst(4, items), input: itemKey})
	}
	const note = "not ranked: it covers other items than the rest; name only the runs on these items, with run=A,B, to rank them; " +
		"its value covers 20 items, against 8; delta covers the items that it shares with the best"
	b.want("leaderboard metric=score", "run note", "a|; b|; c|; full1|"+note+"; full2|"+note)
	b.want("leaderboard metric=score run=full1,full2", "rank run", "1|full1; 1|full2")
}

func TestTaskPartsBoardsOnlyWithoutHashes(t *testing.T) {
	b := newBench(t)
	b.add(sampleRun{name: "a", scores: rightOnFirst(3, 4), input: itemKey, task: "sums"}, sampleRun{name: "b", scores: rightOnFirst(2, 4), input: itemKey},
		sampleRun{name: "c", scores: rightOnFirst(3, 4), task: "sums"}, sampleRun{name: "d", scores: rightOnFirst(2, 4), task: "riddles"})
	b.want("leaderboard metric=score", "board run", "1|a; 1|b; 2|c; 3|d")
	b.want("comparable", "against run", "a|a; a|b; |c; |d")
}

func TestLeaderboardFollowsDirectionWeightsAndClusters(t *testing.T) {
	b := newBench(t)
	loss := db.Metric{Name: "loss", Direction: db.Lower, Definition: db.Reported}
	length := db.Metric{Name: "length", Direction: db.Neither, Definition: db.Reported}
	b.add(sampleRun{name: "light", scores: []float64{1, 9}, weights: []float64{9, 1}, metric: loss},
		sampleRun{name: "heavy", scores: []float64{2, 3}, weights: []float64{9, 1}, metric: loss},
		sampleRun{name: "long", scores: []float64{7, 9}, metric: length}, sampleRun{name: "brief", scores: []float64{1, 2}, metric: length},
		sampleRun{name: "a", scores: rightOnFirst(40, 40), perCluster: 10}, sampleRun{name: "b", scores: rightOnFirst(0, 40), perCluster: 10})
	b.want("leaderboard metric=loss", "rank run value", "1|light|1.8; 2|heavy|2.1")
	b.want("leaderboard metric=length", "rank run verdict", "|brief|untested; |long|untested")
	b.want("leaderboard metric=score", "run p verdict", "a||best; b|0.125|inconclusive")
	b.want("power baseline=a candidate=b metric=score delta=0.1", "unit n needed", "clusters|4|")
}

func TestLeaderboardPairsNoProfiles(t *testing.T) {
	b := newBench(t)
	for i, name := range []string{"rough", "smooth"} {
		b.add(sampleRun{name: name, role: db.RoleProfile, scores: scoresOf(6+i, func(j int) float64 { return float64(10*i + j) }),
			input: func(j int) string { return name + itemKey(j) }})
	}
	b.want("leaderboard metric=score", "rank run inputs method verdict", "1|smooth|||best; 2|rough|independent|unpaired-exact|worse")
	b.want("hardest metric=score", "item", "")
	b.want("slices baseline=rough candidate=smooth", "slice verdict note", "|better|no items to pair")
}

func TestABoardHasOneScope(t *testing.T) {
	b := newBench(t)
	b.add(sampleRun{name: "a", scores: rightOnFirst(3, 4), input: itemKey}, sampleRun{name: "b", scores: rightOnFirst(2, 4), input: itemKey, origin: db.Recorded})
	const scope = "2 runs on 4 items, with equal input hashes; some figures as another tool recorded them"
	b.want("leaderboard metric=score", "scope", scope+"; "+scope)
}

func noisyRuns(runs, items int) (all []sampleRun) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range runs {
		all = append(all, sampleRun{name: fmt.Sprint("r", i), scores: scoresOf(items, func(int) float64 { return random.ExpFloat64() + 0.012*float64(i) })})
	}
	return all
}

func TestALeaderboardGivesTheVerdictsOfCompare(t *testing.T) {
	b := newBench(t)
	b.add(noisyRuns(2, 2000)...)
	board := b.ask("leaderboard metric=score").Records()
	pair := b.ask("compare baseline=" + board[0].Text("run") + " candidate=" + board[1].Text("run")).Records()[0]
	for _, column := range []string{"delta", "p", "method", "verdict"} {
		if got, want := board[1].Text(column), pair.Text(column); got != want || want == "" {
			t.Errorf("%s is %q, and %q in compare", column, got, want)
		}
	}
}

func BenchmarkLeaderboard50By10000(b *testing.B) {
	file := newBench(b)
	file.add(noisyRuns(50, 10000)...)
	for b.Loop() {
		file.ask("leaderboard metric=score")
	}
}

// BenchmarkLeaderboardFalseAlarms reports how many boards of equal runs call one worse, at an alpha of 20%.
func BenchmarkLeaderboardFalseAlarms(b *testing.B) {
	file, random, alarms := newBench(b), rand.New(rand.NewPCG(1, 2)), 0
	for b.Loop() {
		var runs []sampleRun
		for i := range 8 {
			runs = append(runs, sampleRun{name: fmt.Sprint("r", i), scores: scoresOf(14, func(int) float64 { return random.NormFloat64() })})
		}
		file.add(runs...)
		if slices.Contains(file.ask("leaderboard metric=score alpha=0.2").Distinct("verdict"), "worse") {
			alarms++
		}
	}
	b.ReportMetric(100*float64(alarms)/float64(b.N), "%alarms")
}
