package web

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"evaldb/cmd/evaldb/internal/ask"
	"evaldb/internal/tabular"
)

// A chart's drawing area, and the size of a letter of its labels, in the units of its viewBox in chart.html.
const (
	chartLeft, chartRight, chartTop, chartBottom = 54.0, 356.0, 20.0, 204.0
	letterWidth, letterHeight                    = 6.7, 12.0
)

// chart is some figures with their intervals, against a cost or over time.
type chart struct {
	Across, Up     string // what the axes measure
	XTicks, YTicks []chartTick
	Marks          []mark
	Path           string // joins marks that follow one another
}

type chartTick struct {
	Label string
	At    float64
}

type mark struct {
	// Label is written beside the mark if there is room. Says is always there to be pointed at or heard.
	Label, Says, Link, Tone         string
	IsHollow                        bool
	X, Y, Low, High, LabelX, LabelY float64

	x            float64
	y, low, high ask.Number
	follows      bool
}

// ruler is the range of an axis.
type ruler struct {
	low, high float64
	isLog     bool
}

func rulerOver(values []float64) ruler {
	r := ruler{low: slices.Min(values), high: slices.Max(values)}
	if room := max(math.Abs(r.low)/10, 1e-9); r.low == r.high {
		r.low, r.high = r.low-room, r.high+room
	}
	return r
}

// costScale goes by ratios where the costs span so much that the cheap ones would lie in a heap.
func costScale(marks []mark) ruler {
	r := rulerOver([]float64{marks[0].x, marks[len(marks)-1].x})
	r.isLog = r.low > 0 && r.high >= 100*r.low
	return r
}

// place keeps a margin at each end. Halving keeps huge ranges finite.
func (r ruler) place(value, from, to float64) float64 {
	if r.isLog {
		value, r = math.Log(value), ruler{low: math.Log(r.low), high: math.Log(r.high)}
	}
	return math.Round(10*(from+(to-from)*(0.06+0.88*(value/2-r.low/2)/(r.high/2-r.low/2)))) / 10
}

// ticks marks a few round values. spell leaves one out by returning "".
func (r ruler) ticks(from, to float64, spell func(float64) string) (ticks []chartTick) {
	least := r.high/6 - r.low/6
	step := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	for i := range 7 {
		value := (math.Ceil(r.low/step) + float64(i)) * step
		if r.isLog {
			value = math.Pow(10, math.Ceil(math.Log10(r.low))+float64(i)*math.Ceil(math.Log10(r.high/r.low)/4))
		}
		if value <= r.high+least/4 && spell(value) != "" {
			ticks = append(ticks, chartTick{spell(value), r.place(value, from, to)})
		}
	}
	return ticks
}

// Tick spells a round figure without its trailing zeros.
func (u unit) Tick(x float64) string {
	digits := strings.TrimSuffix(u.Value(tabular.RealCell(x)), u.after)
	if strings.Contains(digits, ".") && !strings.Contains(digits, "e") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits + u.after
}

func chartOf(across string, x ruler, spellX func(float64) string, up string, u unit, marks []mark) chart {
	var heights []float64
	for _, m := range marks {
		heights = append(heights, number(m.y), number(cmp.Or(m.low, m.y)), number(cmp.Or(m.high, m.y)))
	}
	y := rulerOver(heights)
	c := chart{Across: across, Up: up, XTicks: x.ticks(chartLeft, chartRight, spellX), YTicks: y.ticks(chartBottom, chartTop, u.Tick), Marks: marks}
	if x.isLog {
		c.Across += ", log scale"
	}
	// A tick goes without its figure where that would run into the one before.
	end := 0.0
	for i, t := range c.XTicks {
		if half := widthOf(t.Label) / 2; t.At-half < end+4 {
			c.XTicks[i].Label = ""
		} else {
			end = t.At + half
		}
	}
	var path strings.Builder
	for i := range marks {
		m, height := &marks[i], func(j int) float64 { return y.place(heights[3*i+j], chartBottom, chartTop) }
		m.X, m.Y, m.Low, m.High = x.place(m.x, chartLeft, chartRight), height(0), height(1), height(2)
		path.WriteString(map[bool]string{false: "M", true: "L"}[m.follows] + strconv.FormatFloat(m.X, 'f', 1, 64) + " " + strconv.FormatFloat(m.Y, 'f', 1, 64))
	}
	c.Path = path.String()
	placeLabels(marks)
	return c
}

type box struct{ left, top, width, height float64 }

func (a box) meets(b box) bool {
	return a.left < b.left+b.width && b.left < a.left+a.width && a.top < b.top+b.height && b.top < a.top+a.height
}

// widthOf allows two columns for any letter beyond the alphabets, since it may be wide.
func widthOf(label string) (width float64) {
	for _, r := range label {
		if width += letterWidth; r >= 0x1100 && r != '…' {
			width += letterWidth
		}
	}
	return width
}

// placeLabels puts each label at a side of its mark where it covers no other label or mark, or else drops it. Solid marks choose first.
func placeLabels(marks []mark) {
	var taken []box
	for _, m := range marks {
		taken = append(taken, box{m.X - 4, m.Y - 4, 8, 8})
	}
	for _, hollow := range []bool{false, true} {
		for i := range marks {
			m := &marks[i]
			if m.IsHollow != hollow || m.Label == "" {
				continue
			}
			m.Label = cut(m.Label, 22)
			w, h := widthOf(m.Label), letterHeight+2
			var places []box
			for _, dy := range []float64{-h / 2, -h - 2, 2, -1.5 * h, h / 2} {
				places = append(places, box{m.X + 7, m.Y + dy, w, h}, box{m.X - 7 - w, m.Y + dy, w, h})
			}
			if at := slices.IndexFunc(places, func(b box) bool {
				return b.left >= chartLeft && b.left+w <= chartRight+4 && !slices.ContainsFunc(taken, b.meets)
			}); at < 0 {
				m.Label = ""
			} else {
				m.LabelX, m.LabelY, taken = places[at].left, places[at].top+letterHeight-1, append(taken, places[at])
			}
		}
	}
}
