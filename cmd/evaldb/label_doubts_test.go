package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"strings"
	"testing"
)

// newRudeRuns has a baseline that is rude on a tenth of the items, and a candidate that is on half. Its labels are made by a rule.
func newRudeRuns(t *testing.T) project {
	p := newProject(t)
	for run, every := range map[string]int{"old": 10, "new": 2} {
		p.writeLines(run+".csv", "id,input,output,toxic,helpful,latency_ms,cost_usd", 200, func(i int) string {
			if i%every == 0 {
				return fmt.Sprintf("q%d,Q%[1]d,rude %s,1,1,%d,0.01", i, run, 100*every)
			}
			return fmt.Sprintf("q%d,Q%[1]d,kind %s,0,5,%d,0.01", i, run, 100*every)
		})
	}
	p.runLine("import old.csv new.csv --lower-is-better toxic --higher-is-better helpful")
	return p
}

// fillSheet draws a sample and labels it. first, if given, is the label of the first kind output.
func (p project) fillSheet(metric, size, rude, kind, first string, flags ...string) {
	p.run("export", "labels", "old", "new", "sheet.csv", "--metric", metric, "--sample", size, "--force")
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(p.read("sheet.csv"), "\ufeff"))).ReadAll()
	if err != nil {
		p.t.Fatal(err)
	}
	p.writeLines("sheet.csv", strings.Join(rows[0], ","), len(rows)-1, func(i int) string {
		row := rows[i+1]
		if row[3] = kind; strings.HasPrefix(row[2], "rude") {
			row[3] = rude
		} else if first != "" {
			row[3], first = first, ""
		}
		return strings.Join(row, ",")
	})
	p.run(append([]string{"import", "sheet.csv"}, flags...)...)
}

func (p project) wantNoVerdict(why, metric string, flags ...string) {
	p.t.Helper()
	for _, runs := range [][]string{{"compare", "old", "new"}, {"compare", "new", "old"}} {
		if c := rowsOf[comparison](p, append(append(runs, "--metric", metric), flags...)...)[0]; c.Verdict != "untested" || c.P != nil || !strings.Contains(c.Note, why) {
			p.t.Errorf("%s %v: want %q, got %+v", metric, flags, why, c)
		}
		p.exits(statusInsufficient, append(append(runs, "--gate", metric+"=0.9"), flags...)...)
	}
}

func TestLabelsInOtherUnitsCorrectNoJudge(t *testing.T) {
	t.Parallel()
	p := newRudeRuns(t)
	for i, c := range []struct{ judge, rude, kind, first, why string }{
		{"toxic", "fail", "pass", "", "--lower-is-better h0"},
		{"helpful", "fail", "pass", "", "run from 0 to 1, and the judge's scale from 1 to 5"},
		{"helpful", "2", "9", "", "run from 2 to 9"},
		{"helpful", "1", "5", "6", "label of 6 is outside the scale of 1 to 5"},
		{"helpful", "1", "5", "0", "label of 0 is outside"},
		{"helpful", "5", "1", "", "seem to run the other way"},
		{"helpful", "", "5", "", "of the sample's 60 items"},
	} {
		name := fmt.Sprint("h", i)
		p.fillSheet(name, "60", c.rude, c.kind, c.first)
		p.wantNoVerdict(c.why, c.judge, "--corrected-by", name)
	}
	// Declaring the direction does not turn the labels round, and labelling again does.
	p.fillSheet("h0", "60", "fail", "pass", "", "--lower-is-better", "h0")
	p.wantNoVerdict("seem to run the other way", "toxic", "--corrected-by", "h0")
	p.fillSheet("h0", "60", "1", "0", "", "--lower-is-better", "h0")
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "toxic", "--corrected-by", "h0")[0]; c.Verdict != "worse" || c.CILow > 0.4 || c.CIHigh < 0.4 {
		t.Errorf("toxicity rose by 0.4: %+v", c)
	}
}

func TestLabelsCorrectOneJudge(t *testing.T) {
	t.Parallel()
	p := newRudeRuns(t)
	p.fillSheet("human", "60", "1", "5", "")
	for _, c := range rowsOf[comparison](p, "compare", "old", "new", "--corrected-by", "human") {
		isJudge := c.Metric == "toxic" || c.Metric == "helpful"
		if asks := strings.Contains(c.Note, "one of: helpful, toxic"); asks != isJudge || (c.Verdict == "untested") != isJudge {
			t.Errorf("%+v", c)
		}
	}
	for _, c := range rowsOf[comparison](p, "compare", "old", "new", "--corrected-by", "human", "--metric", "helpful", "--metric", "latency_ms") {
		if (c.Method == "corrected-judge") != (c.Metric == "helpful") || c.Metric == "latency_ms" && c.Delta != -800 {
			t.Errorf("%+v", c)
		}
	}
}

func TestOnlyAllLabelsOrAWholeSampleGiveAVerdict(t *testing.T) {
	t.Parallel()
	p := newRudeRuns(t)
	type entrant struct {
		Run, Note string
		Rank      *int
		N         int
	}
	wantUnranked := func(metric, why string) {
		for _, e := range rowsOf[entrant](p, "query", "leaderboard", "metric="+metric) {
			if e.Rank != nil || !strings.Contains(e.Note, why) {
				t.Errorf("%s: %+v", metric, e)
			}
		}
	}
	labelOdd := func(metric string, items int) {
		for run, label := range map[string]string{"old": "0", "new": "1"} {
			p.writeLines("picked.csv", "id,"+metric, items, func(i int) string { return fmt.Sprintf("q%d,%s", (2*i+1)%200-i/100, label) })
			p.run("import", "picked.csv", "--onto", run, "--higher-is-better", metric)
		}
	}
	labelOdd("human", 100)
	p.wantNoVerdict("no random sample", "human")
	p.wantNoVerdict("no random sample", "helpful", "--corrected-by", "human")
	wantUnranked("human", "no random sample")

	// The labels that were picked beforehand do not count beside a sample's.
	p.fillSheet("human", "60", "0", "1", "")
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "human")[0]; c.Verdict != "worse" || c.N != 60 || math.Abs(c.Delta+0.4) > 0.2 {
		t.Errorf("on the sample: %+v", c)
	}
	if board := rowsOf[entrant](p, "query", "leaderboard", "metric=human"); board[0].Run != "old" || board[0].N != 60 || board[1].Rank == nil {
		t.Errorf("on the sample: %+v", board)
	}
	// Nor does a larger draw take away a finished sample.
	p.run("export", "labels", "old", "new", "more.csv", "--sample", "150")
	p.run("share", "copy.db")
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "human", "--db", "copy.db")[0]; c.Verdict != "worse" || c.N != 60 {
		t.Errorf("in a copy: %+v", c)
	}

	p.fillSheet("skipped", "60", "", "pass", "")
	p.wantNoVerdict("skipped may differ", "skipped")
	wantUnranked("skipped", "skipped may differ")
	p.write("evaldb.yaml", "scorecard: {baseline: old, candidates: [new], primary: [{metric: skipped}]}\n")
	scorecard, _ := p.command("repro").CombinedOutput() // a scorecard that does not adopt is no success
	p.wantIn(string(scorecard)+p.run("query", "scorecard_checks", "--format", "csv"), "skipped may differ")

	p.fillSheet("slip", "60", "0", "1", "5")
	p.wantNoVerdict("label of 5 is outside the scale of 0 to 1", "slip")

	labelOdd("every", 200)
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "every")[0]; c.Verdict != "better" || c.N != 200 {
		t.Errorf("on all items: %+v", c)
	}
}

func TestEveryRepeatOfASampleNeedsALabel(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, run := range []string{"old", "new"} {
		p.writeLines(run+".csv", "id,repeat,input,output,score", 80, func(i int) string {
			return fmt.Sprintf("q%d,%d,Q%[1]d,%[3]s %s,1", i/2, i%2, []string{"kind", "rude"}[i%2], run)
		})
	}
	p.runLine("import old.csv new.csv")
	p.fillSheet("human", "20", "", "pass", "")
	p.wantNoVerdict("lacking on 20 of the sample's 20 items", "human")
	p.fillSheet("human", "20", "fail", "pass", "")
	if c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "human")[0]; c.Verdict != "same" || c.BaselineValue != 0.5 {
		t.Errorf("%+v", c)
	}
}

func TestLabelsCorrectOnlyTheJudgeThatTheyWereDrawnFor(t *testing.T) {
	t.Parallel()
	p := newRudeRuns(t)
	p.run("export", "labels", "old", "new", "first.csv", "--metric", "human", "--judge", "toxic", "--sample", "10")
	// A later sample of that name checks the same judge, and its sheet needs no word on direction.
	p.fillSheet("human", "40", "1", "0", "")
	p.run("share", "copy.db")
	for _, file := range []string{"eval.db", "copy.db"} {
		c := rowsOf[comparison](p, "compare", "old", "new", "--metric", "toxic", "--metric", "helpful", "--corrected-by", "human", "--db", file)
		for _, row := range c {
			if isCorrected := strings.Contains(row.Note, "bias is taken out"); len(c) != 2 || row.Verdict != "worse" || isCorrected != (row.Metric == "toxic") {
				t.Errorf("%s: %+v", file, row)
			}
		}
		p.wantNoVerdict("drawn to check toxic", "helpful", "--corrected-by", "human", "--db", file)
	}
	p.wantRefusal("drawn to check toxic", "export", "labels", "old", "new", "other.csv", "--judge", "helpful")
	p.wantRefusal("no item scored on", "export", "labels", "old", "new", "other.csv", "--metric", "other", "--judge", "toxik")
	p.run("verify")
}

func TestAnItemWithoutALabelDidNotError(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, run := range []string{"old", "new"} {
		p.writeLines(run+".csv", "id,input,output,error,correct", 60, func(i int) string {
			if run == "new" && i == 59 {
				return "q59,Q59,,timeout,"
			}
			return fmt.Sprintf("q%d,Q%[1]d,%s %[1]d,,1", i, run)
		})
		p.run("import", run+".csv")
		p.writeLines("labels.csv", "id,human", map[string]int{"old": 50, "new": 25}[run], func(i int) string { return fmt.Sprintf("q%d,%d", i, i%2) })
		p.run("import", "labels.csv", "--onto", run, "--higher-is-better", "human")
	}
	p.wantRows(`SELECT scope, tested, errored_baseline, errored_candidate, unlabelled
		FROM pairs('old', 'new', '["human"]') b, series_test(json_array(b.block))`, "60,25,0,1,34")
	p.wantNoVerdict("lacking on 35 items", "human")
	if rows := rowsOf[struct{ Errored int }](p, "history", "new", "--metric", "human"); rows[0].Errored != 1 {
		t.Errorf("history: %+v", rows)
	}
	p.wantIn(p.run("explain", "old", "new", "--metric", "human"), "on 25 items")
}
