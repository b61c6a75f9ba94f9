package trajectory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// episodeOf samples actions at 10 steps a second.
func episodeOf(n int, action func(step int) []float64) *Episode {
	e := &Episode{Source: "test"}
	for step := range n {
		e.Frames, e.Times, e.Actions = append(e.Frames, float64(step)), append(e.Times, float64(step)/10), append(e.Actions, action(step)...)
	}
	return e
}

func line(values ...float64) *Episode {
	return episodeOf(len(values), func(step int) []float64 { return values[step : step+1] })
}

func wandering(seed uint64, count, dims int) (all []*Episode) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range count {
		at := make([]float64, dims)
		all = append(all, episodeOf(20+random.IntN(20), func(int) []float64 {
			for dim := range at {
				at[dim] += random.NormFloat64() * float64(dim+1)
			}
			return at
		}))
	}
	return all
}

func try(s Settings, all ...*Episode) (p *Profile, passes int, err error) {
	s.ActionType = cmp.Or(s.ActionType, Position)
	s.ActionDims, s.StateDims = len(all[0].Actions)/len(all[0].Times), len(all[0].States)/len(all[0].Times)
	p, err = Analyze(func(visit func(*Episode) error) (err error) {
		passes++
		for i, e := range all {
			named := *e
			named.Key = fmt.Sprint(i)
			err = cmp.Or(err, visit(&named))
		}
		return err
	}, s)
	return p, passes, err
}

func results(t *testing.T, s Settings, all ...*Episode) map[string]Result {
	t.Helper()
	p, _, err := try(s, all...)
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]Result{}
	for _, r := range p.Results {
		byName[r.Name] = r
	}
	return byName
}

func want(t *testing.T, r Result, value float64, level Level) {
	t.Helper()
	if !(math.Abs(r.Value-value) <= 1e-9*math.Abs(value)+1e-14 || math.IsNaN(value) && math.IsNaN(r.Value)) || level != "" && r.Level != level {
		t.Errorf("%s is %.12g at %s, want %.12g at %s", r.Name, r.Value, r.Level, value, level)
	}
}

var unknown = math.NaN()

func TestTiming(t *testing.T) {
	e := line(0, 1, 2, 3, 4)
	e.Times = []float64{0, 1, 2, 3, 8} // gaps 1, 1, 1, 5
	got := results(t, Settings{}, e)
	want(t, got[Jitter.Name], math.Sqrt(3)/2, Critical)
	want(t, got[Dropout.Name], 0.25, Critical)
	e.Times[4] = 6 // exactly three medians
	want(t, results(t, Settings{}, e)[Dropout.Name], 0, OK)
}

func TestTheThreeActionTypesAgreeOnOneMotion(t *testing.T) {
	// Velocities 1, 2, 4, 4, 4, 4, 5, 7 have the jerks 1, -2, 0, 0, 1, 1 over a step squared.
	for kind, e := range map[ActionType]*Episode{
		Position:     line(0, .1, .3, .7, 1.1, 1.5, 1.9, 2.4, 3.1),
		Velocity:     line(1, 2, 4, 4, 4, 4, 5, 7),
		Acceleration: line(10, 10, 20, 0, 0, 0, 10, 20),
	} {
		got, duration := results(t, Settings{ActionType: kind}, e), e.Times[len(e.Times)-1]
		want(t, got[LDLJ.Name], -math.Log(math.Pow(duration, 3)/49*(7/1e-4)*0.1), OK)
		want(t, got[Discontinuities.Name], 2.0/7, Critical)
		want(t, got[JerkSpikes.Name], 0, OK)
	}
}

func TestTooLittleDataIsUnknown(t *testing.T) {
	for steps := 1; steps <= 4; steps++ {
		got := results(t, Settings{}, line([]float64{0, 1, 3, 4}[:steps]...))
		for _, m := range []Metric{LDLJ.Metric, JerkSpikes.Metric, ActionEntropy.Metric, TopTwoVariance.Metric, LengthSpread.Metric, Diversity.Metric, ShortEpisodes.Metric, Grasps.Metric} {
			want(t, got[m.Name], unknown, Info)
		}
		if _, has := got[Jitter.Name]; has != (steps >= 3) || math.IsNaN(got[Discontinuities.Name].Value) == has {
			t.Errorf("%d steps: jitter and discontinuities need exactly 3", steps)
		}
	}
	stopped := line(0, 1, 3, 4, 9, 2)
	clear(stopped.Times)
	want(t, results(t, Settings{}, stopped)[Discontinuities.Name], unknown, Info)
}

func TestHeldActionsHaveNoSpikeRate(t *testing.T) {
	held := episodeOf(100, func(step int) []float64 { return []float64{float64(step / 10)} })
	want(t, results(t, Settings{}, held)[JerkSpikes.Name], unknown, Info)
	still := results(t, Settings{}, episodeOf(300, func(int) []float64 { return []float64{0.1, 0.2, 0.3} }))
	want(t, still[JerkSpikes.Name], 0, OK)
	want(t, still[LDLJ.Name], unknown, Info)
	want(t, still[ActionEntropy.Name], 0, Critical)
	want(t, still[TopTwoVariance.Name], 1, Critical)
}

func TestScriptedMotionSoftensDivergence(t *testing.T) {
	e := episodeOf(200, func(step int) []float64 {
		return []float64{float64(step) + 1e-4*math.Sin(float64(step)) + 0.02*float64(oneIf(step%20 == 0))}
	})
	e.States = make([]float64, 200)
	got := results(t, Settings{}, e)
	want(t, got[scripted.Name], got[JerkSpikes.Name].Value, Info)
	want(t, got[Divergence.Name], sum(e.Actions)/200, Warning)
	if _, has := results(t, Settings{ActionType: Velocity}, e)[Divergence.Name]; has {
		t.Error("velocities were set against states")
	}
}

func TestGraspsAndContact(t *testing.T) {
	// The gripper is closed, at its low end, in steps 2-5 and 8-11. The arm stops once, at step 7.
	gripper, arm := []float64{1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0}, []float64{0, 1, 2, 3, 4, 5, 6, 6, 7, 8, 9, 10}
	grasping := episodeOf(12, func(step int) []float64 { return []float64{arm[step], gripper[step]} })
	got := results(t, Settings{}, grasping)
	want(t, got[Grasps.Name], 2, Info)
	want(t, got[Contact.Name], 9.0/12, Info)
	idle := episodeOf(12, func(step int) []float64 { return []float64{arm[step], 1} })
	want(t, results(t, Settings{}, grasping, idle, idle)[Grasps.Name], 2.0/3, Warning)
	without := results(t, Settings{}, idle)[Contact.Name]
	if want(t, without, 1.0/12, Info); without.Formula == got[Contact.Name].Formula {
		t.Error("contact with and without a gripper count as one quantity")
	}
}

func TestAGripperThatTheSampleMissesTakesAnotherPass(t *testing.T) {
	// The sampled steps are 10, 30, 50 and so on.
	e := episodeOf(320, func(step int) []float64 {
		if step%20 == 10 {
			return []float64{float64(step), 0.5}
		}
		return []float64{float64(step), float64(oneIf(step < 5))}
	})
	p, passes, err := try(Settings{}, e)
	if err != nil || passes != Passes+1 || !slices.Equal(p.DetectedGrippers, []int{1}) {
		t.Fatalf("%d passes (%v)", passes, err)
	}
	want(t, results(t, Settings{}, e)[Grasps.Name], 17, Info)
}

func TestChooseGrippers(t *testing.T) {
	names := []string{"left_Gripper", "elbow", "gripper.pos", "wrist"}
	for _, c := range []struct{ given, chosen []int }{{nil, []int{0, 2}}, {[]int{}, nil}, {[]int{-1, 3, 1}, []int{1, 3}}} {
		if got, err := ChooseGrippers(c.given, names, 4); err != nil || !slices.Equal(got, c.chosen) {
			t.Errorf("%v chose %v (%v)", c.given, got, err)
		}
	}
	if _, err := ChooseGrippers([]int{4}, names, 4); err == nil {
		t.Error("a dimension beyond the last was accepted")
	}
	e := wandering(1, 1, 2)[0]
	want(t, results(t, Settings{Grippers: []int{0, 1}}, e)[LDLJ.Name], results(t, Settings{}, e)[LDLJ.Name].Value, "")
}

func TestLengths(t *testing.T) {
	got := LengthResults([]float64{100, 101, 102, 103, 104, 105, 106, 107, 20, 30})
	want(t, got[0], 87.8, Info)
	want(t, got[2], 0.2, Critical)
	if got[1].Method != "bootstrap" || LengthResults([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9})[1].Method != "" {
		t.Error("an interval needs exactly 10 episodes")
	}
	want(t, LengthResults([]float64{10, 10, 10, 90, 90, 90})[1], 0.8, Info)
	want(t, LengthResults([]float64{10, 50, 50, 90})[1], math.Sqrt(800)/50, Warning)
}

func TestUnusableNumbers(t *testing.T) {
	for fault, damage := range map[string]func(*Episode){
		"step 3: action dimension 1 is NaN or missing":                  func(e *Episode) { e.Actions[7] = unknown },
		"step 0: the timestamp is NaN or missing":                       func(e *Episode) { e.Times[0] = unknown },
		"step 2: state dimension 0 is -Inf, beyond the limit of 1e+100": func(e *Episode) { e.States[4] = math.Inf(-1) },
	} {
		all := wandering(6, 5, 2)
		for _, e := range all {
			e.States = slices.Clone(e.Actions)
		}
		damage(all[4])
		_, _, err := try(Settings{}, all...)
		if _, invalid := errors.AsType[*InvalidError](err); !invalid || err.Error() != "test: episode 4, "+fault {
			t.Errorf("got %v, want %s", err, fault)
		}
		if got, clean := results(t, Settings{SkipInvalid: true}, all...), results(t, Settings{}, all[:4]...); fmt.Sprint(got) != fmt.Sprint(clean) {
			t.Errorf("%s: the skipped episode left a trace", fault)
		}
	}
}

func TestMedian(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		x, distinct := make([]float64, 1+random.IntN(80)), 1+random.IntN(100)
		for i := range x {
			x[i] = float64(random.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(x))
		if got := median(x); got != (sorted[len(x)/2]+sorted[(len(x)-1)/2])/2 {
			t.Fatalf("the median of %v is not %g", sorted, got)
		}
	}
}
