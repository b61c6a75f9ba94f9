package web

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
)

// The drawing area of a per-item plot, in the units of its viewBox in plots.html.
const (
	plotLeft, plotWidth  = 52.0, 200.0
	plotTop, plotHeight  = 8.0, 200.0
	barHeight, barMiddle = 56.0, 76.0
)

// plot is a scatter of paired items or, where there are Bars, two histograms.
type plot struct {
	*metric
	Ticks  []tick
	Points []point
	Bars   []histogramBar
	Sides  []side
	Binned bool
}

type tick struct {
	Label string
	X, Y  float64
}

type point struct {
	X, Y, Radius float64
	Tone, Label  string
}

type histogramBar struct {
	X, Y, Width, Height float64
	Tone, Label         string
}

// side is a line of a plot's legend.
type side struct {
	Name, Tone string
	Items      int
}

// regressions are a metric's worst items.
type regressions struct {
	*metric
	Worse, WorseInPart, Of, Tied int // Tied counts those that lost as much as the last listed, and are not listed
	Table                        table
	Link                         string
	worst                        []ask.Point
}

// Lost counts the items that could be listed for their loss.
func (r regressions) Lost() int { return r.Worse + r.WorseInPart }

// hasPairs reports whether any metric sets each item against itself.
func (c *comparison) hasPairs() bool { return c.has(func(m *metric) bool { return !m.Wins.IsNull() }) }

func (c *comparison) hasDistributions() bool {
	return c.question.CorrectedBy == "" && c.has(func(m *metric) bool { return m.Plan == "unpaired" && m.Tested() })
}

func (c *comparison) addPlots(a *ask.Asker) (err error) {
	if c.Alone() {
		return nil
	}
	var points []ask.Point
	var bins []ask.Bin
	c.cite(a, "plots")
	if c.hasPairs() {
		points, err = a.Points(c.question)
		c.Sources["regressions"] = c.Sources["plots"]
	}
	if err == nil && c.hasDistributions() {
		bins, err = a.Bins(c.question)
	}
	pointsOf, binsOf := map[int][]ask.Point{}, map[int][]ask.Bin{}
	for _, p := range points {
		pointsOf[p.Test] = append(pointsOf[p.Test], p)
	}
	for _, b := range bins {
		binsOf[b.Test] = append(binsOf[b.Test], b)
	}
	for _, one := range c.Candidates {
		for _, m := range one.whole() {
			dots, bars := ask.Where(pointsOf[m.Test], func(p ask.Point) bool { return p.Kind == "point" }), binsOf[m.Test]
			switch {
			case len(dots) > 0 && dots[0].Low < dots[0].High:
				one.Plots = append(one.Plots, scatter(m, dots))
			case len(bars) > 0 && bars[0].Low < bars[0].High:
				one.Distributions = append(one.Distributions, histograms(m, bars))
			case len(dots)+len(bars) > 0:
				one.Constant = append(one.Constant, m.Title)
			}
			if worst := pointsOf[m.Test][len(dots):]; len(worst) > 0 {
				one.Regressions = append(one.Regressions, c.regressionsOf(m, dots, worst))
			}
		}
	}
	return err
}

func (c *comparison) regressionsOf(m *metric, dots, worst []ask.Point) regressions {
	r := regressions{metric: m, Worse: worst[0].Worse, WorseInPart: worst[0].WorseInPart, Tied: worst[0].Items, worst: worst, Link: m.Items("only", "worse")}
	for _, p := range dots {
		r.Of += p.Items
	}
	rows := &tabular.Table{Columns: []string{"task", "item", "baseline_value", "candidate_value", "change_value", "note"}}
	for _, p := range worst {
		var delta tabular.Cell
		if !p.CandidateValue.IsNull() {
			delta = tabular.RealCell(number(p.CandidateValue) - number(p.BaselineValue))
		}
		row := []tabular.Cell{text(p.Task), text(c.key(p.Item)), text(m.Unit.Value(p.BaselineValue)), text(m.Unit.Value(p.CandidateValue)), text(m.Unit.Change(delta)), text(p.Notes.Public())}
		if m.Unit.IsRightOrWrong { // one item has no percentage
			row[2], row[3], row[4] = p.BaselineValue, p.CandidateValue, tabular.Cell{}
		}
		rows.Add(row)
	}
	r.Table = tableOf(rows).alignedRight("baseline", "candidate", "change")
	for i, cells := range r.Table.Rows {
		if at := slices.IndexFunc(cells, func(c cell) bool { return c.Column == "item" }); at >= 0 {
			cells[at].Link = m.Items("only", string(worst[i].Fate), "slice", worst[i].Task, "key", worst[i].Item)
		}
	}
	return r
}

// alignedRight marks columns of figures that are already spelt.
func (t table) alignedRight(columns ...string) table {
	for _, cells := range append([][]cell{t.Head}, t.Rows...) {
		for i := range cells {
			cells[i].Numeric = cells[i].Numeric || slices.Contains(columns, t.Head[i].Text)
		}
	}
	return t
}

// sideOf names the way that an item moved.
func (m *metric) sideOf(sign int) string {
	if m.GoodSign == 0 {
		return []string{"lower", "equal", "higher"}[sign+1]
	}
	return []string{"worse", "equal", "better"}[sign*m.GoodSign+1]
}

// scale is the range of a metric's values in both runs.
type scale struct{ low, high float64 }

// share places a value from 0 to 1, with a margin at each end. Halving keeps huge ranges finite.
func (a scale) share(value float64) float64 {
	return 0.1 + 0.8*((value/2-a.low/2)/(a.high/2-a.low/2))
}

func (a scale) x(value float64) float64 { return tenths(plotLeft + plotWidth*a.share(value)) }
func (a scale) y(value float64) float64 { return tenths(plotTop + plotHeight*(1-a.share(value))) }

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

// roundUp returns the least of 1, 2 or 5 times a power of ten that is at least x, or 1 for 0.
func roundUp(x float64) float64 {
	if x == 0 {
		return 1
	}
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, step := range []float64{1, 2, 5, 10} {
		if end := step * power; end >= x && !math.IsInf(end, 0) {
			return end
		}
	}
	return x
}

// ticks marks round values within the range, or else its ends.
func (a scale) ticks() (ticks []tick) {
	step := roundUp(a.high/4 - a.low/4)
	var values []float64
	for i := range 5 {
		if value := (math.Ceil(a.low/step) + float64(i)) * step; a.share(value) < 0.95 {
			values = append(values, value)
		}
	}
	if len(values) < 2 {
		values = []float64{a.low, a.high}
	}
	digits := 2 + int(math.Log10(max(math.Abs(a.low), math.Abs(a.high), step)/step))
	for _, value := range values {
		ticks = append(ticks, tick{render.Round(value, min(digits, 15)), a.x(value), a.y(value)})
	}
	return ticks
}

// scatter draws points, which come largest first. A point's area grows with its items.
func scatter(m *metric, rows []ask.Point) plot {
	along := scale{rows[0].Low, rows[0].High}
	drawn := plot{metric: m, Ticks: along.ticks(), Binned: rows[0].Binned}
	most := float64(rows[0].Items)
	// Right-or-wrong scores leave four points, with room to write their counts.
	corners := !slices.ContainsFunc(rows, func(r ask.Point) bool {
		ends := []float64{along.low, along.high}
		return !slices.Contains(ends, number(r.BaselineValue)) || !slices.Contains(ends, number(r.CandidateValue))
	})
	smallest, largest := 3.2, min(3.2*math.Sqrt(most), 12)
	if corners {
		smallest, largest = 2, min(3.2*math.Sqrt(most), 18)
	} else if drawn.Binned {
		smallest, largest = 1, 4.5
	}
	counts := map[string]int{}
	for _, r := range rows {
		dot := point{X: along.x(number(r.BaselineValue)), Y: along.y(number(r.CandidateValue)),
			Radius: tenths(max(smallest, largest*math.Sqrt(float64(r.Items)/most))), Tone: toneOf(m.sideOf(r.Side))}
		if corners {
			dot.Label = strconv.Itoa(r.Items)
		}
		drawn.Points = append(drawn.Points, dot)
		counts[m.sideOf(r.Side)] += r.Items
	}
	for _, name := range []string{"better", "worse", "higher", "lower", "equal"} {
		if counts[name] > 0 {
			drawn.Sides = append(drawn.Sides, side{name, toneOf(name), counts[name]})
		}
	}
	return drawn
}

// Moved returns the distributions that differ, or that of the main metric, and Unmoved the others.
func (c *candidate) Moved() []plot { return ask.Where(c.Distributions, plot.moved) }

func (c *candidate) Unmoved() []plot {
	return ask.Where(c.Distributions, func(p plot) bool { return !p.moved() })
}

func (p plot) moved() bool {
	return p.Leads() || p.Verdict != ask.Inconclusive && p.Verdict != ask.Same
}

// LabelX puts a corner's count beside it, towards the middle.
func (p point) LabelX() float64 {
	return p.X + math.Copysign(p.Radius+4, plotLeft+plotWidth/2-p.X)
}

// OnLeft reports whether the point is in the plot's left half.
func (p point) OnLeft() bool { return p.X < plotLeft+plotWidth/2 }

// histograms draws the baseline above the axis and the candidate below it.
func histograms(m *metric, rows []ask.Bin) plot {
	along := scale{rows[0].Low, rows[0].High}
	drawn := plot{metric: m, Ticks: along.ticks()}
	most := 0.0
	for _, r := range rows {
		most = max(most, r.Share)
	}
	for _, r := range rows {
		from, to, name := along.x(r.From), along.x(r.To), r.Side
		b := histogramBar{X: from, Y: barMiddle + 1, Width: tenths(to - from - 1), Height: tenths(max(1, barHeight*r.Share/most)), Tone: name,
			Label: fmt.Sprintf("%s to %s: %d of %d", render.Round(r.From, 4), render.Round(r.To, 4), r.Items, r.SideItems)}
		if name == "baseline" {
			b.Y = tenths(barMiddle - 1 - b.Height)
		}
		drawn.Bars = append(drawn.Bars, b)
		if legend := (side{"in " + map[string]string{"baseline": m.Baseline + ", above", "candidate": m.Candidate + ", below"}[name], name, r.SideItems}); !slices.Contains(drawn.Sides, legend) {
			drawn.Sides = append(drawn.Sides, legend)
		}
	}
	return drawn
}
