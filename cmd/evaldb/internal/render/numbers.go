package render

import (
	"fmt"
	"math"
	"strconv"

	"evaldb/internal/tabular"
)

// Round shows x to some significant digits, with all of its whole part.
func Round(x float64, digits int) string {
	switch magnitude := math.Abs(x); {
	case x == 0:
		return "0" // and not -0
	case magnitude >= math.Pow10(digits-1) && magnitude < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

// Figure rounds a cell that holds a fraction, and shows any other as it is.
func Figure(c tabular.Cell, digits int) string {
	if c.Kind == tabular.Real {
		return Round(c.Real, digits)
	}
	return c.String()
}

// Signed is Figure for a difference.
func Signed(c tabular.Cell, digits int) string {
	if x, _ := c.Number(); x > 0 {
		return "+" + Figure(c, digits)
	}
	return Figure(c, digits)
}

// Range words an interval, if there is one.
func Range(low, high tabular.Cell) string {
	if low.IsNull() {
		return ""
	}
	return Figure(low, 3) + " to " + Figure(high, 3)
}

// Interval is Range for a row's ci_low and ci_high.
func Interval(r tabular.Record) string { return Range(r.Get("ci_low"), r.Get("ci_high")) }

// Count words a number of things, such as "1 item" or "2 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Percent words a rough share, if there is one.
func Percent(share tabular.Cell) string {
	if x, known := share.Number(); known {
		return Round(100*x, 2) + "%"
	}
	return ""
}
