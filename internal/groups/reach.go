package groups

import "math"

// Reach is about the least loss, against the rest, at which a group of some size is found 4 times in 5.
type Reach struct {
	Items      int
	Difference float64
}

// reach takes the harder cases: a word, and a group that is made of whole units.
func (r *round) reach(alpha float64) (all []Reach) {
	const fourInFive = 0.8416 // standard errors
	if len(r.scores) == 0 {
		return nil
	}
	bar := alpha / max(r.testsLike(ByWord), r.testsLike(ByField))
	z, n, sd := math.Sqrt2*math.Erfcinv(bar), float64(r.size), math.Sqrt(r.variance)
	designEffect := 1 + r.correlation*(r.squaredSizes/n-1)
	// Where scores are right or wrong, a loss comes in steps about this large, and so adds spread.
	var step float64
	for _, x := range r.residuals {
		step += math.Abs(x) * x * x / n / r.variance
	}
	for _, share := range []float64{0.05, 0.25} {
		size := math.Round(max(share, 2*z*z/float64(r.units)) * n)
		if 2*size > n || len(all) > 0 && int(size) <= all[0].Items {
			break
		}
		scale := math.Sqrt(designEffect * (1/size + 1/(n-size)))
		least := z * sd * scale
		for tries := 0; tries < 60 && r.shuffleP(&score{size: int(size), sum: -least * size * (1 - size/n), designEffect: designEffect}) > bar; tries++ {
			least *= 1.05
		}
		needed := least
		for range 3 { // the group's own spread also raises the bar
			needed = least*math.Sqrt(1+size/n*needed*step/r.variance) + fourInFive*scale*math.Sqrt(r.variance+needed*step)
		}
		all = append(all, Reach{int(size), needed})
	}
	return all
}
