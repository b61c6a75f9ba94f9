package main

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"evaldb/db"
	"evaldb/internal/stats"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

// rates are shares of simulated comparisons. One that is not measured is NaN.
type rates struct {
	falseAlarms float64 // called better or worse when the runs are equally good
	coverage    float64 // of the truth by the interval: the lowest of the three shifts
	power       float64 // called better when the candidate is
	leaning     float64 // called better or leans-better, which is when the test alone passes
	tPower      float64 // found better by a plain paired t test on the same units
	wrongGate   float64 // --gate passed a loss as large as its margin
	wrongAdopt  float64 // better, with an interval above a min_gain as large as the true gain
}

// seriesAtOnce is how many metrics a pair of runs holds. Trials share the runs, each
// under its own metrics: a row's test, interval and gate do not depend on the others.
const seriesAtOnce = 100

func (s scenario) trialsAtOnce() int { return seriesAtOnce / max(s.metrics, 1) }

func simulate(s scenario, units, trials int) (rates, error) {
	seed := fnv.New64()
	fmt.Fprint(seed, s.name, units)
	r := rand.New(rand.NewPCG(seed.Sum64(), 1))
	result := rates{coverage: 1}
	for _, shift := range []float64{0, 1, -1} {
		truth, covered := shift*s.effect, 0.0
		for done := 0; done < trials; done += s.trialsAtOnce() {
			outcomes, err := compareTrials(r, s, units, shift)
			if err != nil {
				return result, err
			}
			for _, o := range outcomes {
				covered += share(o.interval.holds(truth), trials)
				result.leaning += share(shift > 0 && o.leans, trials)
				result.falseAlarms += share(shift == 0 && o.anyAlarm, trials)
				result.power += share(shift > 0 && o.better, trials)
				result.tPower += share(shift > 0 && o.tFindsGain, trials)
				result.wrongAdopt += share(shift > 0 && o.better && o.interval.low > truth, trials)
				result.wrongGate += share(shift < 0 && o.passed, trials)
			}
		}
		result.coverage = min(result.coverage, covered)
	}
	if s.errors {
		result.coverage, result.wrongAdopt = math.NaN(), math.NaN()
	}
	if s.unpaired {
		result.tPower = math.NaN()
	}
	return result, nil
}

func share(happened bool, trials int) float64 {
	if happened {
		return 1 / float64(trials)
	}
	return 0
}

type interval struct{ low, high float64 }

func (i interval) holds(x float64) bool { return i.low <= x+1e-12 && x-1e-12 <= i.high }

type outcome struct {
	interval                        interval // of the gain
	anyAlarm, better, leans, passed bool
	tFindsGain                      bool
}

func metricName(trial, metric int) string { return fmt.Sprintf("t%03d.%02d", trial, metric) }

// compareTrials records two runs and asks the real compare query about them.
func compareTrials(r *rand.Rand, s scenario, units int, shift float64) ([]outcome, error) {
	ctx := context.Background()
	d, err := db.OpenScratch(ctx, db.Options{})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	gains := make([][]float64, seriesAtOnce)
	if err := d.Write(func(tx *db.Tx) error { return recordTrials(tx, r, s, units, shift, gains) }); err != nil {
		return nil, err
	}
	outcomes, err := askTrials(ctx, d, s)
	for i := range outcomes {
		outcomes[i].tFindsGain = stats.MeanCI(gains[i], 0.05).Low > 0
	}
	return outcomes, err
}

// askTrials gives the outcomes in order of trial. Where the verdict turns on more than p and the interval, each trial has a call of its own.
func askTrials(ctx context.Context, d *db.DB, s scenario) ([]outcome, error) {
	margins := map[string]float64{}
	for trial := range s.trialsAtOnce() {
		margins[metricName(trial, 0)] = s.effect
	}
	args := queries.Args{}.Set("baseline", "baseline").Set("candidate", "candidate").Set("gate", string(db.JSON(margins)))
	var outcomes []outcome
	if s.metrics == 0 && !s.errors {
		rows, err := queries.Ask(ctx, d, "compare", args)
		for _, row := range rows.Records() {
			// With one metric the adjusted p is p itself, for any row that can pass.
			significant := row.Get("p_adjusted").Kind != tabular.Null && row.Get("p").Real <= 0.05
			o := outcomeOf(row)
			o.anyAlarm, o.leans = significant && !o.interval.holds(0), significant && row.Get("delta").Real*float64(row.Get("good_sign").Integer) > 0
			o.better = o.leans && o.anyAlarm
			outcomes = append(outcomes, o)
		}
		return outcomes, err
	}
	for trial := range s.trialsAtOnce() {
		var family []string
		for metric := range max(s.metrics, 1) {
			family = append(family, metricName(trial, metric))
		}
		rows, err := queries.Ask(ctx, d, "compare", args.Set("metric", family...).Set("gate", string(db.JSON(map[string]float64{family[0]: s.effect}))))
		if err != nil {
			return nil, err
		}
		verdicts, first := rows.Distinct("verdict"), rows.Records()[0]
		o := outcomeOf(first)
		o.anyAlarm, o.better = slices.Contains(verdicts, "better") || slices.Contains(verdicts, "worse"), first.Text("verdict") == "better"
		o.leans = o.better || first.Text("verdict") == "leans-better"
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func outcomeOf(row tabular.Record) outcome {
	low, known := row.Get("ci_low").Number()
	high, _ := row.Get("ci_high").Number()
	if !known {
		low, high = math.Inf(-1), math.Inf(1) // no interval claims nothing
	} else if row.Get("good_sign").Integer < 0 {
		low, high = -high, -low
	}
	return outcome{interval: interval{low, high}, passed: row.Text("gate") == "pass"}
}

// gainOn returns the difference between the runs' means on one unit, turned so that more is better. It is NaN if either has no value.
func (s scenario) gainOn(items []pair) float64 {
	var sums, weights [2]float64
	for _, item := range items {
		for side, scores := range [][]score{item.baseline, item.candidate} {
			for _, x := range scores {
				sums[side], weights[side] = sums[side]+x.value*x.weight, weights[side]+x.weight
			}
		}
	}
	if s.direction == db.Lower {
		return sums[0]/weights[0] - sums[1]/weights[1]
	}
	return sums[1]/weights[1] - sums[0]/weights[0]
}

// recordTrials also appends each unit's gain to the list of its metric in gains.
func recordTrials(tx *db.Tx, r *rand.Rand, s scenario, units int, shift float64, gains [][]float64) error {
	role := db.RoleRun
	if s.unpaired {
		role = db.RoleProfile
	}
	var runs [2]*db.Builder
	for side, name := range []string{"baseline", "candidate"} {
		runs[side] = tx.NewRun(db.Step{Kind: "import", Name: name, Params: db.JSON(map[string]string{"format": cmp.Or(s.format, "table")})}, db.Run{Role: role})
	}
	metrics, makers := make([][2]*db.Series, seriesAtOnce), make([]unitMaker, seriesAtOnce)
	for i := range metrics {
		if makers[i] = s.unit; s.trial != nil {
			makers[i] = s.trial(r)
		}
		for side, run := range runs {
			metrics[i][side] = run.Measure(db.Metric{Name: metricName(i%s.trialsAtOnce(), i/s.trialsAtOnce()), Direction: cmp.Or(s.direction, db.Higher), Definition: db.Reported})
		}
	}
	for unit := range units {
		size, cluster := 1, ""
		if s.clusterSize != nil {
			size, cluster = s.clusterSize(r), fmt.Sprint("c", unit)
		}
		var keys []string
		for i, series := range metrics {
			ownShift := shift
			if i >= s.trialsAtOnce() {
				ownShift = 0
			}
			items := makers[i](r, ownShift, size)
			if gain := s.gainOn(items); !math.IsNaN(gain) {
				gains[i] = append(gains[i], gain)
			}
			for at, item := range items {
				if i == 0 {
					keys = append(keys, fmt.Sprintf("%05d.%d", unit, at))
				}
				for side, scores := range [][]score{item.baseline, item.candidate} {
					if i == 0 && scores != nil {
						if err := runs[side].AddItem(db.Member{Item: keys[at], Cluster: cluster}); err != nil {
							return err
						}
					}
					for repeat, x := range scores {
						series[side].Values = append(series[side].Values, db.Measurement{Item: keys[at], Repeat: int64(repeat), Value: x.value, Weight: x.weight})
					}
				}
			}
		}
	}
	_, baselineErr := runs[0].Save()
	_, candidateErr := runs[1].Save()
	return cmp.Or(baselineErr, candidateErr)
}
