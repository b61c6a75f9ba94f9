package trajectory

import (
	"fmt"
	"math"
	"slices"
)

const (
	minPooledSteps  = 10
	minGripperRange = 1e-8
	// A gripper spends these shares of its steps at the ends and in the middle of its range.
	minGripperEnds, maxGripperMiddle = 0.65, 0.10
)

// occupancy counts a dimension's values at the ends and in the middle of its range.
type occupancy struct{ all, ends, middle int }

func (o *occupancy) add(x []float64, r Range) {
	o.all += len(x)
	width := r.High - r.Low
	if width < minGripperRange {
		return
	}
	ends, middle := 0, 0
	for _, v := range x {
		u := (v - r.Low) / width
		ends += oneIf(u < 0.2) + oneIf(u > 0.8)
		middle += oneIf(u > 0.3) & oneIf(u < 0.7)
	}
	o.ends, o.middle = o.ends+ends, o.middle+middle
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// detectGrippers returns the dimensions that are nearly always fully open or closed.
func detectGrippers(dims []occupancy) (grippers []int) {
	for dim, o := range dims {
		if o.all >= minPooledSteps && float64(o.ends)/float64(o.all) >= minGripperEnds && float64(o.middle)/float64(o.all) <= maxGripperMiddle {
			grippers = append(grippers, dim)
		}
	}
	return grippers
}

// contact returns the share of steps that are slow or gripping, and how often the first gripper closes.
func (w *workspace) contact(s Settings, grippers []int, step float64) (density, grasps float64) {
	n := len(w.actions[0])
	grasps = math.NaN()
	if n < 2 {
		return 0, grasps
	}
	touching := w.blank(0, n)
	for _, dim := range grippers {
		closings := markClosed(touching, w.actions[dim])
		if dim == grippers[0] && n >= 3 {
			grasps = float64(closings)
		}
	}
	if s.ActionType == Position && step > 0 {
		speeds := w.blank(1, n-1)
		for _, dim := range without(s.ActionDims, grippers) {
			addSquaredDistances(speeds, w.actions[dim][1:], w.actions[dim])
		}
		slow := 0.08 * slices.Max(roots(speeds))
		for i, speed := range speeds {
			if speed < slow {
				touching[i+1] = 1
			}
		}
	}
	return sum(touching) / float64(n), grasps
}

// markClosed marks with 1 the steps in which a gripper is closed, which is the
// end of its range where it spends more time, and counts its closings.
func markClosed(marks, gripper []float64) (closings int) {
	r, _ := describe(gripper)
	if r.High-r.Low < minGripperRange {
		return 0
	}
	scale := func(v float64) float64 { return (v - r.Low) / (r.High - r.Low) }
	closesLow := count(gripper, func(v float64) bool { return scale(v) < 0.3 }) > count(gripper, func(v float64) bool { return scale(v) > 0.7 })
	wasClosed := true
	for i, v := range gripper {
		closed := closesLow && scale(v) < 0.5 || !closesLow && scale(v) > 0.5
		if closed {
			marks[i] = 1
			closings += oneIf(!wasClosed)
		}
		wasClosed = closed
	}
	return closings
}

func (a *analysis) contactResults(grippers []int) []Result {
	contact := Contact
	if len(grippers) == 0 {
		contact = SlowContact
	}
	grasps := Grasps.Summarise(a.values(func(e *measured) float64 { return e.grasps }))
	if none := count(grasps.Values, func(x float64) bool { return x == 0 }); 2*none > grasps.N {
		grasps = grasps.at(Warning, fmt.Sprintf("the gripper never closes in %d of %d episodes", none, grasps.N))
	}
	return []Result{
		contact.Summarise(a.values(func(e *measured) float64 { return e.contact })),
		grasps.needs("a dimension that is mostly fully open or closed"),
	}
}
