package stats

import "math"

// The distributions are computed here because math.Exp, math.Log and the
// libraries built on them differ between processors in their last bits.

// normalDF is so many degrees of freedom that t is the normal distribution.
const normalDF = 1e20

// farthestZ is where a normal tail is about to round to 0.
const farthestZ = 37

// criticalT returns the value that Student's t exceeds with probability tail, at most 1/2.
func criticalT(tail, df float64) float64 {
	peak := peakDensityT(df)
	// The tail is convex, so Newton's steps from 0 rise to the root without passing it.
	t := 0.0
	for {
		density := float64(peak * exp(-(df+1)/2*log1p(t*t/df)))
		step := (upperTailT(t, df, density) - tail) / density
		if !finite(step) || step <= 1e-15*t {
			return t
		}
		t += step
	}
}

// twoSidedNormal returns the chance that a standard normal number is at least z from 0.
func twoSidedNormal(z float64) float64 {
	z = max(0, min(z, farthestZ))
	return 2 * upperTailT(z, normalDF, exp(-float64(z*z)/2)/math.Sqrt(2*math.Pi))
}

// studentP returns the chance that Student's t is at least as far from 0 as t.
func studentP(t, df float64) float64 {
	t = min(math.Abs(t), 1e100)
	return 2 * upperTailT(t, df, float64(peakDensityT(df)*exp(max(-(df+1)/2*log1p(t*t/df), -700))))
}

// upperTailT returns P(T > t), given the density at t, from a hypergeometric
// series near the centre and from Gauss's continued fraction beyond it.
func upperTailT(t, df, density float64) float64 {
	square := float64(t * t)
	if t < 1 {
		x, sum := square/(df+square), 0.0
		for k, term := 0.0, 1.0; term > 1e-18; k += 2 {
			sum += term
			term = term * x * (df + 1 + k) / (3 + k)
		}
		return 0.5 - float64(t*density*sum)
	}
	fraction := 1.0
	for j := 12 + math.Floor(500/t); j >= 1; j-- {
		far := df + j + j
		fraction = 1 + j*(df+j-1)*df/((far-2)*far*square*fraction)
	}
	return density * (df + square) / (df * t * fraction)
}

// peakDensityT returns Γ((df+1)/2) / (Γ(df/2)·√(df·π)), by raising df until Stirling's series is accurate.
func peakDensityT(df float64) float64 {
	raised, factor := df, 1.0
	for ; raised < 200; raised += 2 {
		factor *= raised / (raised + 1)
	}
	cube := raised * raised * raised
	series := -1/(4*raised) + 1/(24*cube) - 1/(20*cube*raised*raised)
	return factor * exp(series) * math.Sqrt(raised/(2*math.Pi*df))
}

func exp(x float64) float64 {
	twos := math.Round(x / math.Ln2)
	rest := float64(x) - float64(twos*math.Ln2)
	sum := 1.0
	for k := 16.0; k >= 1; k-- {
		sum = 1 + sum*rest/k
	}
	return math.Ldexp(sum, int(twos))
}

// log1p returns log(1+x) for x ≥ 0.
func log1p(x float64) float64 {
	s, twos := x/(2+x), 0
	if x > 1 {
		var fraction float64
		fraction, twos = math.Frexp(1 + x)
		s = (fraction - 1) / (fraction + 1)
	}
	sum := 0.0
	for k := 37.0; k >= 1; k -= 2 {
		sum = 1/k + float64(s*s*sum)
	}
	return float64(2*s*sum) + float64(float64(twos)*math.Ln2)
}

// signTestP returns the two-sided chance of a split as uneven as up against down in fair coin tosses.
func signTestP(up, down int) float64 {
	n, fewer := up+down, min(up, down)
	if n-2*fewer <= 1 {
		return 1
	}
	// term and sum are binomial coefficients over 2^twos.
	term, sum, twos := 1.0, 1.0, 0
	for i := range fewer {
		term = term * float64(n-i) / float64(i+1)
		sum += term
		if sum > 0x1p500 {
			term, sum, twos = float64(term*0x1p-500), float64(sum*0x1p-500), twos+500
		}
	}
	return min(1, math.Ldexp(sum, twos+1-n))
}
