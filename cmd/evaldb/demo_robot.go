package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
)

func robotDemo() demo {
	return demo{
		unpack: func() error {
			return cmp.Or(
				os.WriteFile("trusted.csv", recordArm(1, 0), 0o666),
				os.WriteFile("last-week.csv", recordArm(2, 0), 0o666),
				os.WriteFile("this-week.csv", recordArm(3, 0.03), 0o666))
		},
		steps: []demoStep{
			step("Three sets of generated episodes: an arm reaches, grips and lifts. Profile the trusted one, once.", "analyze trusted.csv"),
			step("Last week's came from the same rig. A path is analyzed on the spot, and nothing is recorded.",
				"compare trusted last-week.csv --metric velocity_discontinuity_rate --metric ldlj"),
			step("This week the controller's link stalls now and then. Record that profile too.", "analyze this-week.csv"),
			step("Comparing reads no steps: both files could be gone by now.", "compare trusted this-week"),
			step("Which episodes should someone watch?", "query outliers run=this-week metric=velocity_discontinuity_rate"),
		},
	}
}

// recordArm returns a CSV file of 30 episodes of four joints and a gripper. In
// the given share of steps the link stalls, and the last action is sent again.
func recordArm(seed uint64, stallRate float64) []byte {
	const fps, joints = 30, 4
	random := rand.New(rand.NewPCG(seed, 0))
	text := []byte("episode_index,timestamp")
	for _, vector := range []string{"action", "state"} {
		text = fmt.Appendf(text, ",%s.base,%[1]s.shoulder,%[1]s.elbow,%[1]s.wrist,%[1]s.gripper", vector)
	}
	for episode := range 30 {
		steps, stalls := 140+random.IntN(40), stallRate*random.ExpFloat64()
		var reach, phase [joints]float64
		for joint := range joints {
			reach[joint], phase[joint] = 0.4+0.3*random.Float64(), float64(joint)+random.Float64()
		}
		var action, state [joints + 1]float64
		for step := range steps {
			progress := float64(step) / float64(steps)
			if step == 0 || random.Float64() >= stalls {
				for joint := range joints {
					action[joint] = reach[joint]*math.Sin(phase[joint]+progress*float64(2+joint)) + 0.0003*random.NormFloat64()
				}
			}
			if progress > 0.4 {
				action[joints] = 1
			}
			if step == 0 {
				state = action
			}
			text = fmt.Appendf(text, "\n%d,%.6f", episode, float64(step)/fps)
			for _, value := range append(action[:], state[:]...) {
				text = fmt.Appendf(text, ",%.5f", value)
			}
			for dim := range state {
				state[dim] += 0.5 * (action[dim] - state[dim])
			}
		}
	}
	return append(text, '\n')
}
