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
func missedGoals(s scenario, got rates, trials int) (missed []string) {
	falseAlarms := 0.05
	if s.unpaired {
		falseAlarms = 0.07
	}
	for _, rate := range []struct {
		name       string
		got, limit float64
	}{{"false alarms", got.falseAlarms, falseAlarms}, {"coverage", 1 - got.coverage, 0.07}, {"gate", got.wrongGate, 0.05}, {"adopt", got.wrongAdopt, 0.05}} {
		if rate.got > rate.limit+3*math.Sqrt(rate.limit*(1-rate.limit)/float64(trials)) {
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
	fmt.Println("| Data | Units | False alarms | Coverage | Of the safer interval | Power | Wrong gate | Wrong adopt | Beyond the goal |\n| --- |" + strings.Repeat(" ---: |", 7) + " --- |")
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
			missed := missedGoals(s, r, trialsFor(s, sizes[i], *trials))
			broken = broken || s.promised && len(missed) > 0
			fmt.Printf("| %s | %d | %.1f%% | %.1f%% | %.1f%% | %.0f%% | %.1f%% | %.1f%% | %s |\n", s.name, sizes[i],
				100*r.falseAlarms, 100*r.coverage, 100*r.safeCoverage, 100*r.power, 100*r.wrongGate, 100*r.wrongAdopt, strings.Join(missed, ", "))
		}
	}
	if broken {
		log.Fatal("a goal is missed on data for which it is promised")
	}
}
