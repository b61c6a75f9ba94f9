package main

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"evaldb/importers/lerobot/lerobottest"
	"evaldb/internal/trajectory"
)

type robotEpisodes []*trajectory.Episode

// swayingArm generates 40 episodes of three joints at 30 fps, each 100 to 119 steps long.
func swayingArm(seed uint64) (all robotEpisodes) {
	random := rand.New(rand.NewPCG(seed, 0))
	for number := range 40 {
		e, phase := &trajectory.Episode{Key: strconv.Itoa(number)}, 6*random.Float64()
		for step := range 100 + random.IntN(20) {
			e.Frames, e.Times = append(e.Frames, float64(step)), append(e.Times, float64(step)/30)
			for joint := range 3 {
				at := math.Sin(phase + float64(step*(joint+1))/20)
				e.Actions, e.States = append(e.Actions, at+0.002*random.NormFloat64()), append(e.States, at)
			}
		}
		all = append(all, e)
	}
	return all
}

// withActions replaces the action of each step and joint.
func (all robotEpisodes) withActions(action func(e *trajectory.Episode, step, joint int) float64) robotEpisodes {
	for _, e := range all {
		for i := range e.Actions {
			e.Actions[i] = action(e, i/3, i%3)
		}
	}
	return all
}

// cut keeps a share of the steps of the first episodes.
func (all robotEpisodes) cut(episodes int, share float64) robotEpisodes {
	for _, e := range all[:episodes] {
		n := int(share * float64(len(e.Times)))
		e.Frames, e.Times, e.Actions, e.States = e.Frames[:n], e.Times[:n], e.Actions[:3*n], e.States[:3*n]
	}
	return all
}

func (p project) writeRobot(name string, all robotEpisodes, moreInfo string) {
	lerobottest.Write(p.t, filepath.Join(p.dir, name), all, moreInfo)
}

// drift returns the rows of a comparison by metric.
func (p project) drift(args ...string) map[string]comparison {
	p.t.Helper()
	byMetric := map[string]comparison{}
	for _, row := range rowsOf[comparison](p, append([]string{"compare"}, args...)...) {
		byMetric[row.Metric] = row
	}
	return byMetric
}

// driftTo compares a candidate with a swaying arm.
func driftTo(t *testing.T, candidate robotEpisodes, args ...string) map[string]comparison {
	t.Parallel()
	p := newProject(t)
	p.writeRobot("trusted", swayingArm(1), "")
	p.writeRobot("new", candidate, "")
	return p.drift(append([]string{"trusted", "new"}, args...)...)
}

func wantDrift(t *testing.T, row comparison, method, verdict string) {
	t.Helper()
	if row.Method != method || row.Verdict != verdict || row.Inputs != "independent" {
		t.Errorf("want %s by %s, got %+v", verdict, method, row)
	}
}

type profileFlag struct {
	Run, Level, Metric, Message string
	Value, CILow, CIHigh        *float64
}

func (p project) analyzed(args ...string) map[string]profileFlag {
	p.t.Helper()
	byMetric := map[string]profileFlag{}
	for _, flag := range rowsOf[profileFlag](p, append([]string{"analyze"}, args...)...) {
		byMetric[flag.Metric] = flag
	}
	return byMetric
}

func lagging() robotEpisodes {
	return swayingArm(2).withActions(func(e *trajectory.Episode, step, joint int) float64 { return e.Actions[3*step+joint] + 0.02 })
}

func TestDivergenceIsTestedAndPIsNeverZeroAndIsAdjusted(t *testing.T) {
	row := driftTo(t, lagging())["action_state_divergence"]
	wantDrift(t, row, "unpaired-resampled", "worse")
	if *row.P != 1.0/10000 || math.Abs(*row.PAdjusted-8.0/10000) > 1e-12 {
		t.Errorf("p is %g, and %g after adjusting for 8 tests", *row.P, *row.PAdjusted)
	}
}

func TestVerdictsAndLevelsAreApart(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.writeRobot("trusted", swayingArm(1), "")
	p.writeRobot("lagging", lagging(), "")
	if flags := p.analyzed("lagging"); flags["action_state_divergence"].Level != "OK" || flags["ldlj"].Level == "OK" {
		t.Fatalf("the sample has other levels than intended: %+v", flags)
	}
	p.exits(statusRegression, "compare", "trusted", "lagging", "--gate", "action_state_divergence=0.01")
	p.exits(0, "compare", "trusted", "lagging", "--gate", "ldlj=1")
}

func TestCollapsedEntropyIsCaught(t *testing.T) {
	rows := driftTo(t, swayingArm(2).withActions(func(e *trajectory.Episode, step, joint int) float64 {
		return math.Pow(e.Actions[3*step+joint], 101)
	}))
	wantDrift(t, rows["action_entropy_bits_per_dim"], "interval-overlap", "worse")
	wantDrift(t, rows["state_entropy_bits_per_dim[state]"], "interval-overlap", "inconclusive")
}

func TestOneEpisodeIsUntested(t *testing.T) {
	rows := driftTo(t, swayingArm(2)[:1])
	for metric, reason := range map[string]string{"ldlj": "at least 2", "action_entropy_bits_per_dim": "10 items", "trajectory_diversity": "only the baseline"} {
		if wantDrift(t, rows[metric], "untested", "untested"); rows[metric].P != nil || !strings.Contains(rows[metric].Note, reason) {
			t.Errorf("want no p and the reason %q, got %+v", reason, rows[metric])
		}
	}
}

func TestSomeShortEpisodesChangeTheShortFraction(t *testing.T) {
	row := driftTo(t, swayingArm(2).cut(8, 0.3), "--metric", "short_episode_fraction")["short_episode_fraction"]
	if wantDrift(t, row, "unpaired-resampled", "worse"); row.BaselineValue != 0 || row.CandidateValue != 0.2 {
		t.Errorf("got %+v", row)
	}
}

func TestShorterEpisodesChangeOnlyLengthAndNotRounding(t *testing.T) {
	rows := driftTo(t, swayingArm(2).cut(40, 0.5))
	wantDrift(t, rows["episode_length"], "unpaired-resampled", "changed")
	wantDrift(t, rows["short_episode_fraction"], "unpaired-resampled", "inconclusive")
	jitter := rows["timestamp_jitter_cv"]
	if wantDrift(t, jitter, "untested", "same"); jitter.BaselineValue < 1.5*jitter.CandidateValue {
		t.Errorf("the sample's jitter should fall with its length: %+v", jitter)
	}
}

func TestHeldActionsDoNotImproveTheSpikeRate(t *testing.T) {
	rows := driftTo(t, swayingArm(2).withActions(func(e *trajectory.Episode, step, joint int) float64 { return e.Actions[3*(step/10*10)+joint] }))
	wantDrift(t, rows["jerk_spike_rate"], "untested", "untested")
	wantDrift(t, rows["ldlj"], "unpaired-resampled", "worse")
}

func TestOnlyNamedGrippersAreLeftOutOfSmoothness(t *testing.T) {
	t.Parallel()
	p, random := newProject(t), rand.New(rand.NewPCG(3, 0))
	noisy := swayingArm(1).withActions(func(e *trajectory.Episode, step, joint int) float64 {
		return e.Actions[3*step+joint] + float64(joint/2)*random.NormFloat64()
	})
	p.writeRobot("clean", swayingArm(1), "")
	p.writeRobot("noisy", noisy, "")
	p.writeRobot("named", noisy, `"features": {"action": {"names": ["x", "y", "Gripper.pos"]}},`)
	ldlj := func(args ...string) float64 { return *p.analyzed(args...)["ldlj"].Value }
	withoutLast, withLast := ldlj("clean", "--gripper-dims=-1"), ldlj("noisy")
	if withLast > ldlj("clean")-1 || ldlj("noisy", "--gripper-dims=2") != withoutLast || ldlj("named") != withoutLast || ldlj("named", "--gripper-dims=none") != withLast {
		t.Error("grippers do not come from the option, else from names, else nowhere")
	}
}

func TestAnotherRobotRateOrSettingIsNoted(t *testing.T) {
	t.Parallel()
	p, slow := newProject(t), swayingArm(2)
	for _, e := range slow {
		for i := range e.Times {
			e.Times[i] *= 2
		}
		e.Actions = e.Actions[:2*len(e.Times)]
	}
	p.writeRobot("a", swayingArm(1), `"robot_type": "arm",`)
	p.writeRobot("b", slow, `"robot_type": "hand",`)
	if message := p.analyzed("a")["timestamp_jitter_cv"].Message; !strings.Contains(message, "frame_index / fps") {
		t.Errorf("a counted clock is not pointed out: %q", message)
	}
	note := p.drift("a", "b", "--action-type", "velocity", "--gripper-dims=-1")["ldlj"].Note
	for _, part := range []string{"(arm against hand)", "(30 against 15)", "(3 against 2)", "(position against velocity)", "(none against 1)"} {
		if !strings.Contains(note, part) {
			t.Errorf("%q lacks %s", note, part)
		}
	}
}

func TestAPathIsMeasuredAsTheRecordedProfileWasAndChangesNoFile(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.writeRobot("one", swayingArm(1), "")
	p.writeRobot("two", swayingArm(2), "")
	database := filepath.Join(p.dir, "eval.db")
	p.drift("one", "two")
	if _, err := os.Stat(database); err == nil {
		t.Fatal("comparing paths created a database")
	}
	p.run("analyze", "one", "--name", "trusted", "--gripper-dims=-1", "--action-type=velocity", "--action-range=-2,2")
	before, _ := os.ReadFile(database)
	itself := p.drift("trusted", "trusted")
	for metric, row := range p.drift("trusted", "one") {
		if row.Inputs != "identical" || row.Delta != 0 || row.Note != itself[metric].Note {
			t.Errorf("%s: %+v", metric, row)
		}
	}
	p.drift("two", "trusted")
	if after, _ := os.ReadFile(database); !slices.Equal(before, after) {
		t.Error("comparing paths changed the database")
	}
}

func TestBadDataIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	p, all := newProject(t), swayingArm(1)
	all[12].Actions[3*17+1] = math.NaN()
	p.writeRobot("arm", all, "")
	refused := func(parts ...string) {
		t.Helper()
		_, message := p.exits(statusError, "analyze", "arm")
		for _, part := range parts {
			if !strings.Contains(message, part) {
				t.Errorf("%q lacks %q", message, part)
			}
		}
	}
	refused("episode_000012.parquet: episode 12, step 17: action dimension 1 is NaN", "--skip-invalid")
	if page := p.run("analyze", "arm", "--skip-invalid"); !strings.Contains(page, "39 episodes") || !strings.Contains(page, "1 invalid episode left out") {
		t.Errorf("the skipped episode is not counted:\n%s", page)
	}
	os.Remove(lerobottest.EpisodePath(filepath.Join(p.dir, "arm"), 12))
	p.wantIn(p.run("analyze", "arm"), "39 of 40 episodes")
	if _, message := p.exits(statusError, "import", "arm"); !strings.Contains(message, "evaldb analyze arm") {
		t.Errorf("import does not show the way: %s", message)
	}
}
