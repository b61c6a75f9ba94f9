package groups

import (
	"math"
	"slices"
)

// A shuffle of the values would give a group's sum a distribution that depends on its size alone. Its far tail is
// out of reach of drawing, and far from normal where losses are rare. The saddlepoint approximation gives it.

// bin is some residuals that are equal or nearly so, in standard deviations.
type bin struct{ value, count float64 }

func normalP(z float64) float64 { return math.Erfc(math.Abs(z) / math.Sqrt2) }

func (r *round) fillBins() {
	const width = 0.05
	var values []float64
	for i, x := range r.residuals {
		if !r.removed[i] {
			values = append(values, x/math.Sqrt(r.variance))
		}
	}
	slices.Sort(values)
	start := math.Inf(-1)
	for _, x := range values {
		if x-start > width {
			start, r.bins = x, append(r.bins, bin{})
		}
		b := &r.bins[len(r.bins)-1]
		b.count++
		b.value += (x - b.value) / b.count
	}
}

// shuffleP is twice the chance that as many items, drawn at random, have a sum as far out on the candidate's side.
// Units count as that many fewer items as their design effect says.
func (r *round) shuffleP(s *score) float64 {
	if r.bins == nil {
		r.fillBins()
	}
	bins, step := make([]bin, len(r.bins)), math.Inf(1)
	for i, b := range r.bins {
		if bins[i] = (bin{b.value * math.Copysign(1, s.sum), b.count / s.designEffect}); i > 0 {
			step = min(step, b.value-r.bins[i-1].value)
		}
	}
	// A sum of a few distinct values moves in steps, and half of one is given back.
	sum := math.Abs(s.sum)/math.Sqrt(r.variance)/s.designEffect - step/2
	s.tail = min(1, 2*upperTail(bins, float64(s.size)/float64(r.size), sum))
	return s.tail
}

// upperTail is the chance that a share of some values, whose mean is 0, has at least this sum.
// It draws each value independently, and conditions on their number (Skovgaard, 1987).
func upperTail(bins []bin, share, sum float64) float64 {
	if sum <= 0 {
		return 1
	}
	var count float64
	for _, b := range bins {
		count += b.count
	}
	size, logOdds := share*count, math.Log(share/(1-share))
	at := func(shift, tilt float64) (p tilted) {
		p = tilted{shift: shift, tilt: tilt, rate: shift*size + tilt*sum, sizeGap: size, sumGap: sum}
		for _, b := range bins {
			x := logOdds + shift + tilt*b.value
			chance := 1 / (1 + math.Exp(-x))
			variance := b.count * chance * (1 - chance)
			p.rate -= b.count * (max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) + math.Log1p(-share))
			p.sizeGap, p.sumGap = p.sizeGap-b.count*chance, p.sumGap-b.count*chance*b.value
			p.sizeVariance, p.covariance, p.sumVariance = p.sizeVariance+variance, p.covariance+variance*b.value, p.sumVariance+variance*b.value*b.value
		}
		return p
	}
	// Newton's method climbs to the highest rate, with shorter steps where one overshoots.
	p := at(0, 0)
	for steps, length := 0, 1.0; steps < 100 && p.determinant() > 0; steps++ {
		toShift, toTilt := p.sumVariance*p.sizeGap-p.covariance*p.sumGap, p.sizeVariance*p.sumGap-p.covariance*p.sizeGap
		next := at(p.shift+length*toShift/p.determinant(), p.tilt+length*toTilt/p.determinant())
		if gain := next.rate - p.rate; math.Abs(gain) < 1e-9 {
			break
		} else if gain > 0 {
			p, length = next, 1
		} else {
			length /= 4
		}
	}
	sizeVariance := size * (1 - share)
	root, curve := math.Sqrt(2*p.rate), p.tilt*math.Sqrt(p.determinant()/sizeVariance)
	// Chernoff's bound always holds, and takes over where the sum is about the largest possible.
	tail := math.Exp(-p.rate) * math.Sqrt(2*math.Pi*sizeVariance)
	if z := root + math.Log(curve/root)/root; z > 0 {
		tail = min(tail, normalP(z)/2)
	}
	return tail
}

// tilted is the draw with each value's log odds moved by shift + tilt × value. The gaps are to the observed size and sum.
type tilted struct {
	shift, tilt, rate, sizeGap, sumGap    float64
	sizeVariance, covariance, sumVariance float64
}

func (p tilted) determinant() float64 {
	return p.sizeVariance*p.sumVariance - p.covariance*p.covariance
}
