package trajectory

import (
	"fmt"
	"math"
	"slices"
)

// motion is how smoothly an episode moves.
type motion struct{ ldlj, spikes, discontinuities, divergence float64 }

// activeDims returns all but the grippers, or if that leaves none, all.
func (s Settings) activeDims() []int {
	if active := without(s.ActionDims, s.Grippers); len(active) > 0 {
		return active
	}
	return without(s.ActionDims, nil)
}

func (s Settings) tracksState() bool { return s.ActionType == Position && s.ActionDims == s.StateDims }

func (w *workspace) motion(s Settings, active []int, t timing) motion {
	n := len(w.actions[0])
	m := motion{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	if s.tracksState() {
		squares := w.blank(0, n)
		for _, dim := range active {
			addSquaredDistances(squares, w.actions[dim], w.states[dim])
		}
		m.divergence = sum(roots(squares)) / float64(n)
	}
	if n < 3 || t.step <= 0 {
		return m
	}
	speeds, changes, jerks, unit := w.derivatives(s.ActionType, active, t.step)
	peak := math.Sqrt(slices.Max(speeds))
	moves := peak*unit > 1e-12
	m.discontinuities = 0
	if moves {
		m.discontinuities = shareAbove(roots(changes), 0.2*peak)
	}
	if n < 5 {
		return m
	}
	total := sum(jerks)
	if moves && total > 0 && t.duration > 0 {
		// The unit of velocity cancels, and each jerk lacks a factor of 1/step².
		if ldlj := -math.Log(math.Pow(t.duration/t.step, 3) * total / (peak * peak)); !math.IsInf(ldlj, 0) {
			m.ldlj = ldlj
		}
	}
	// Held actions make the median 0, and then no jerk can be set against it.
	if typical := median(roots(jerks)); typical > 0 || total == 0 {
		m.spikes = shareAbove(jerks, 5*typical)
	}
	return m
}

// derivatives returns the squared norms of velocity and of its first and second
// differences, a value a step. Velocity is in multiples of unit.
func (w *workspace) derivatives(kind ActionType, active []int, step float64) (speeds, changes, jerks []float64, unit float64) {
	n, unit := len(w.actions[0]), 1.0
	switch kind {
	case Position:
		n, unit = n-1, 1/step
	case Acceleration:
		unit = step
	}
	buffer, speeds, changes, jerks := w.blank(0, n), w.blank(1, n), w.blank(2, n), w.blank(3, n)
	for _, dim := range active {
		var previous, previousChange float64
		for i, v := range velocity(buffer, w.actions[dim], kind)[:n] {
			change := v - previous
			jerk := change - previousChange
			speeds[i] += float64(v * v)
			changes[i] += float64(change * change)
			jerks[i] += float64(jerk * jerk)
			previous, previousChange = v, change
		}
	}
	return speeds, changes[1:], jerks[2:], unit
}

func velocity(into, actions []float64, kind ActionType) []float64 {
	switch kind {
	case Position:
		for i, next := range actions[1:] {
			into[i] = next - actions[i]
		}
	case Acceleration:
		total := 0.0
		for i, a := range actions {
			total += a
			into[i] = total
		}
	default:
		return actions
	}
	return into
}

func (a *analysis) smoothnessResults() []Result {
	ldlj := LDLJ.Summarise(a.values(func(e *measured) float64 { return e.ldlj }))
	spikes := JerkSpikes.Summarise(a.values(func(e *measured) float64 { return e.spikes }))
	jumps := Discontinuities.Summarise(a.values(func(e *measured) float64 { return e.discontinuities }))
	if unknown := len(a.episodes) - spikes.N; unknown > 0 && spikes.Message == "" {
		spikes.Message = fmt.Sprintf("unknown in %d of %d episodes, which are too short or hold their actions", unknown, len(a.episodes))
	}
	results := []Result{
		ldlj.needs("5 timed steps with some jerk"),
		spikes.needs("5 timed steps whose actions are not mostly held"),
		jumps.needs("3 timed steps"),
	}
	isScripted := a.ActionType == Position && spikes.Value > 0.10 && jumps.Value < 0.015
	if a.tracksState() {
		divergence := Divergence.Summarise(a.values(func(e *measured) float64 { return e.divergence }))
		if isScripted && divergence.Level == Critical {
			divergence = divergence.at(Warning, "states trail actions, as is usual in scripted motion")
		}
		results = append(results, divergence)
	}
	if isScripted {
		signature := scripted.judge(point(spikes.Value, spikes.N)).at(Info, "jerk spikes without velocity jumps suggest scripted motion")
		signature.FlagOnly = true
		results = append(results, signature)
	}
	return results
}
