package web

import (
	"math"

	"evaldb/internal/tabular"
)

// The drawing area of a chart, in the units of its viewBox in plots.html.
const chartLeft, chartWidth = 52.0, 400.0

// chart is some figures with their intervals, against a cost or over time.
type chart struct {
	Across, Up     string // what the axes measure
	XTicks, YTicks []tick
	Marks          []mark
}

type mark struct {
	Label, Link, Tone string
	X, Y, Low, High   float64

	x, y      float64
	low, high tabular.Cell
}

// OnLeft reports whether there is more room for a label on the mark's right.
func (m mark) OnLeft() bool { return m.X < chartLeft+chartWidth/2 }

func chartOf(across, up string, marks []mark) chart {
	x, y := scale{math.Inf(1), math.Inf(-1)}, scale{math.Inf(1), math.Inf(-1)}
	for i, m := range marks {
		if marks[i].Low, marks[i].High = m.y, m.y; !m.low.IsNull() {
			marks[i].Low, marks[i].High = number(m.low), number(m.high)
		}
		x, y = scale{min(x.low, m.x), max(x.high, m.x)}, scale{min(y.low, m.y, marks[i].Low), max(y.high, m.y, marks[i].High)}
	}
	for _, a := range []*scale{&x, &y} {
		if room := max(math.Abs(a.low)/10, 1e-9); a.low == a.high {
			a.low, a.high = a.low-room, a.high+room
		}
	}
	stretched := func(at float64) float64 { return chartLeft + (at-plotLeft)*chartWidth/plotWidth }
	for i, m := range marks {
		marks[i].X, marks[i].Y, marks[i].Low, marks[i].High = stretched(x.x(m.x)), y.y(m.y), y.y(m.Low), y.y(m.High)
	}
	drawn := chart{across, up, x.ticks(), y.ticks(), marks}
	for i, t := range drawn.XTicks {
		drawn.XTicks[i].X = stretched(t.X)
	}
	return drawn
}
