package trajectory

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
)

// maxMagnitude keeps sums of squares finite.
const maxMagnitude = 1e100

// workspace holds one episode by dimension, and buffers that outlive it.
type workspace struct {
	actions, states [][]float64
	actionValues    []float64
	stateValues     []float64
	series          [4][]float64 // each a value a step
	bytes           []byte
	counts          []int64
}

func (w *workspace) load(e *Episode, s Settings) {
	w.actionValues, w.actions = byDimension(w.actionValues, w.actions, e.Actions, s.ActionDims)
	w.stateValues, w.states = byDimension(w.stateValues, w.states, e.States, s.StateDims)
}

// blank returns one of the workspace's series as n zeros.
func (w *workspace) blank(which, n int) []float64 {
	w.series[which] = zeros(w.series[which], n)
	return w.series[which]
}

func byDimension(values []float64, columns [][]float64, steps []float64, dims int) ([]float64, [][]float64) {
	values, columns = resize(values, len(steps)), resize(columns, dims)
	n := len(steps) / max(dims, 1)
	for dim := range columns {
		columns[dim] = values[dim*n:][:n]
	}
	// Neighbours share a cache line, so four are moved at once; the last four may overlap others.
	for next := 0; next < dims && dims >= 4; next += 4 {
		dim := min(next, dims-4)
		a, b, c, d := columns[dim][:n], columns[dim+1][:n], columns[dim+2][:n], columns[dim+3][:n]
		for i := range n {
			four := (*[4]float64)(steps[i*dims+dim:])
			a[i], b[i], c[i], d[i] = four[0], four[1], four[2], four[3]
		}
	}
	for i := 0; i < len(steps) && dims < 4; i++ {
		columns[i%dims][i/dims] = steps[i]
	}
	return values, columns
}

// hash identifies an episode by its numbers. Those that float32 holds exactly,
// as is usual, are hashed at that width, in half the time.
func (w *workspace) hash(e *Episode) (digest [sha256.Size]byte) {
	h := sha256.New()
	for _, values := range [][]float64{e.Times, e.Actions, e.States} {
		w.bytes = resize(w.bytes, 8*len(values))
		encoded := w.bytes[:4*len(values)]
		if !encodeNarrow(encoded, values) {
			encoded = w.bytes
			for i, v := range values {
				binary.LittleEndian.PutUint64(encoded[8*i:], math.Float64bits(v))
			}
		}
		fmt.Fprintln(h, len(values), len(encoded))
		h.Write(encoded)
	}
	h.Sum(digest[:0])
	return digest
}

func encodeNarrow(into []byte, values []float64) (exact bool) {
	for i, v := range values {
		narrow := float32(v)
		if float64(narrow) != v {
			return false
		}
		binary.LittleEndian.PutUint32(into[4*i:4*i+4], math.Float32bits(narrow))
	}
	return true
}

func usable(v float64) bool { return v >= -maxMagnitude && v <= maxMagnitude }

// describe returns a dimension's range and mean. The mean is NaN if any value is unusable.
func describe(x []float64) (r Range, mean float64) {
	low, high, total := x[0], x[0], 0.0
	rest := x
	for ; len(rest) >= 4; rest = rest[4:] { // so that each value need not wait for the last
		a, b, c, d := rest[0], rest[1], rest[2], rest[3]
		low, high, total = min(low, min(min(a, b), min(c, d))), max(high, max(max(a, b), max(c, d))), total+((a+b)+(c+d))
	}
	for _, v := range rest {
		low, high, total = min(low, v), max(high, v), total+v
	}
	if !usable(low) || !usable(high) {
		total = math.NaN()
	}
	// Rounding must not give a constant a mean that differs from it.
	return Range{low, high}, min(max(total/float64(len(x)), low), high)
}

// firstFault describes the earliest unusable number of an episode.
func firstFault(e *Episode, s Settings) string {
	for step, t := range e.Times {
		at := func(what string, v float64) string {
			if math.IsNaN(v) {
				return fmt.Sprintf("step %.0f: %s is NaN or missing", e.Frames[step], what)
			}
			return fmt.Sprintf("step %.0f: %s is %g, beyond the limit of %g", e.Frames[step], what, v, maxMagnitude)
		}
		if !usable(t) {
			return at("the timestamp", t)
		}
		for dim, v := range e.Actions[step*s.ActionDims:][:s.ActionDims] {
			if !usable(v) {
				return at(fmt.Sprint("action dimension ", dim), v)
			}
		}
		for dim, v := range e.States[step*s.StateDims:][:s.StateDims] {
			if !usable(v) {
				return at(fmt.Sprint("state dimension ", dim), v)
			}
		}
	}
	return ""
}
