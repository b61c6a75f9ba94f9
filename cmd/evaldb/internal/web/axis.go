package web

import (
	"fmt"
	"math"

	"evaldb/cmd/evaldb/internal/ask"
)

// axis places the intervals of one metric, with better to the right.
type axis struct{ left, right float64 }

// interval is what the template of that name draws. Its places are percentages, and are empty where unknown.
type interval struct{ At, From, To, Zero, Tone, Label string }

// axisOver holds some figures. goodSign is -1 where lower is better.
func axisOver(goodSign int, figures ...ask.Number) axis {
	a := axis{math.Inf(1), math.Inf(-1)}
	for _, figure := range figures {
		if x, known := figure.Number(); known {
			a = axis{min(a.left, x), max(a.right, x)}
		}
	}
	if !(a.left < a.right) {
		a = axis{min(a.left, 0) - 1, max(a.right, 0) + 1}
	}
	if goodSign < 0 {
		return axis{a.right, a.left}
	}
	return a
}

// axisAround holds some differences, with 0 in the middle.
func axisAround(goodSign int, differences ...ask.Number) axis {
	reach := 0.0
	for _, difference := range differences {
		reach = max(reach, math.Abs(number(difference)))
	}
	if reach == 0 {
		reach = 1
	}
	if goodSign < 0 {
		reach = -reach
	}
	return axis{-reach, reach}
}

// place keeps a margin, so that a dot at either end is whole.
func (a axis) place(figure ask.Number) string {
	if x, known := figure.Number(); known {
		return fmt.Sprintf("%.1f%%", 4+92*(x/2-a.left/2)/(a.right/2-a.left/2))
	}
	return ""
}

// draw takes the words that say the same for those who cannot see it.
func (a axis) draw(value, low, high ask.Number, tone, label string) interval {
	drawn := interval{At: a.place(value), Tone: tone, Label: label}
	if !low.IsNull() && !high.IsNull() {
		drawn.From, drawn.To = a.place(low), a.place(high)
	}
	if a.left == -a.right {
		drawn.Zero = "50%"
	}
	return drawn
}
