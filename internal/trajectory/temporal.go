package trajectory

import "math"

// timing is what an episode's clock shows.
type timing struct {
	step, duration  float64 // the median time step, and the whole span
	jitter, dropout float64
	counted         bool
}

func (w *workspace) timing(e *Episode) timing {
	n := len(e.Times)
	t := timing{duration: e.Times[n-1] - e.Times[0], jitter: math.NaN(), counted: countsFrames(e)}
	if n < 2 {
		return t
	}
	gaps := w.blank(0, n-1)
	for i := range gaps {
		gaps[i] = e.Times[i+1] - e.Times[i]
	}
	mean, sd := meanAndSD(gaps)
	t.step = median(gaps)
	if n >= 3 && mean > 0 {
		t.jitter = sd / mean
	}
	if n >= 3 && t.step > 0 {
		t.dropout = shareAbove(gaps, 3*t.step)
	}
	return t
}

// countsFrames reports whether times follow from frame numbers, to the
// precision of a float32 or of six decimals.
func countsFrames(e *Episode) bool {
	last := len(e.Times) - 1
	duration := e.Times[last] - e.Times[0]
	period := duration / (e.Frames[last] - e.Frames[0])
	for i, t := range e.Times {
		if math.Abs(t-e.Times[0]-float64((e.Frames[i]-e.Frames[0])*period)) > 2e-6+float64(3e-7*duration) {
			return false
		}
	}
	return true
}

func (a *analysis) temporalResults(counted bool) []Result {
	jitter := Jitter.Summarise(a.values(func(e *measured) float64 { return e.jitter }))
	dropout := Dropout.Summarise(a.values(func(e *measured) float64 { return e.dropout }))
	if math.IsNaN(jitter.Value) {
		return []Result{dropout}
	}
	if counted {
		jitter.Message = "timestamps are just frame_index / fps, not a measured clock"
	}
	return []Result{jitter, dropout}
}
