// Command calibrate measures how often compare is wrong, on data whose truth is known.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

var sizes = []int{6, 10, 30, 100, 1000}

// trialsFor spends fewer trials where each is costly.
func trialsFor(s scenario, units, trials int) int {
	if units > 100 {
		trials /= 4
	}
	if s.metrics > 0 {
		trials /= 2
	}
	return max(trials/seriesAtOnce, 1) * seriesAtOnce
}

// missedGoals names the rates that are beyond their goal by more than simulation error.
func missedGoals(got rates, trials int) (missed []string) {
	for _, rate := range []struct {
		name       string
		got, limit float64
	}{{"false alarms", got.falseAlarms, 0.06}, {"coverage", 1 - got.coverage, 0.07}, {"gate", got.wrongGate, 0.06}, {"adopt", got.wrongAdopt, 0.06}} {
		if isBeyond(rate.got, rate.limit, trials) {
			missed = append(missed, rate.name)
		}
	}
	return missed
}

func main() {
	trials := flag.Int("trials", 2000, "comparisons for each cell and each truth")
	only := flag.String("only", "", "simulate only the data whose name holds this text")
	flag.Parse()
	scenarios := generatedScenarios()
	if real, err := realScenarios(cmp.Or(os.Getenv("EVALDB_SHARED"), "../shared/data")); err == nil {
		scenarios = append(scenarios, real...)
	} else {
		log.Printf("leaving out real scores: %v", err)
	}
	fmt.Println("| Data | Units | False alarms | Coverage | Better | Or leaning | Wrong gate | Wrong adopt | Beyond the goal |\n| --- |" + strings.Repeat(" ---: |", 7) + " --- |")
	broken := false
	for _, s := range scenarios {
		if !strings.Contains(s.name, *only) {
			continue
		}
		results := make([]rates, len(sizes))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i := len(sizes) - 1; i >= 0; i-- {
			group.Go(func() (err error) {
				results[i], err = simulate(s, sizes[i], trialsFor(s, sizes[i], *trials))
				return err
			})
		}
		if err := group.Wait(); err != nil {
			log.Fatal(err)
		}
		for i, r := range results {
			missed := missedGoals(r, trialsFor(s, sizes[i], *trials))
			broken = broken || len(missed) > 0 && !(s.unbounded && sizes[i] < 30)
			fmt.Printf("| %s | %d | %.1f%% | %.1f%% | %.0f%% | %.0f%% | %.1f%% | %.1f%% | %s |\n", s.name, sizes[i],
				100*r.falseAlarms, 100*r.coverage, 100*r.power, 100*r.leaning, 100*r.wrongGate, 100*r.wrongAdopt, strings.Join(missed, ", "))
		}
	}
	fmt.Println("\n| Whole call | What is counted | Share | Goal | Beyond the goal |\n| --- | --- | ---: | ---: | --- |")
	for _, c := range wholeCalls() {
		if !strings.Contains(c.name, *only) {
			continue
		}
		got, err := c.rate(*trials / 4)
		if err != nil {
			log.Fatal(err)
		}
		missed := map[bool]string{true: "yes"}[isBeyond(got, c.limit, *trials/4)]
		broken = broken || missed != ""
		fmt.Printf("| %s | %s | %.1f%% | at most %.0f%% | %s |\n", c.name, c.fault, 100*got, 100*c.limit, missed)
	}
	if missed := printTails(*only, 50_000**trials); missed || broken {
		log.Fatal("a goal is missed")
	}
}

// printTails prints the large-sample p as a multiple of the true one, and reports whether a goal is missed.
func printTails(only string, mostDraws int) (broken bool) {
	fmt.Print("\n| Large-sample p | Units |")
	for _, level := range tailLevels {
		fmt.Printf(" At %g |", level)
	}
	fmt.Println(" Beyond the goal |\n| --- |" + strings.Repeat(" ---: |", 1+len(tailLevels)) + " --- |")
	for _, c := range tailCases() {
		if !strings.Contains("large sample: "+c.name, only) {
			continue
		}
		ratios, err := c.ratios(tailLevels, mostDraws)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("| %s | %d |", c.name, c.units)
		for _, r := range ratios {
			fmt.Printf(" %.3f%s |", r.ratio, map[bool]string{true: fmt.Sprintf(" ± %.2f", r.ratio*r.noise)}[r.noise > 0])
		}
		missed := slices.ContainsFunc(ratios, tailRatio.missesGoal)
		broken = broken || missed
		fmt.Printf(" %s |\n", map[bool]string{true: "yes"}[missed])
	}
	return broken
}

func isBeyond(got, limit float64, trials int) bool {
	return got > limit+3*math.Sqrt(limit*(1-limit)/float64(trials))
}
