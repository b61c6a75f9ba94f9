package groups

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var usual = Options{Alpha: 0.05}

// randomWords gives 200 sets of 1% to half of n items.
func randomWords(r *rand.Rand, n int) []Candidate {
	words := Words{Field: "input"}
	for i := range n {
		for range 10 {
			words.Add(i, fmt.Sprint("w", int(math.Pow(300, r.Float64()))))
		}
	}
	return words.Candidates()
}

func firstItems(n int) Candidate {
	c := Candidate{Name: "planted", Where: []string{"input~planted"}, Kind: ByWord}
	for i := range n {
		c.Members = append(c.Members, int32(i))
	}
	return c
}

func itemsOf(n int, value func(i int) float64) []Item {
	items := make([]Item, n)
	for i := range items {
		items[i] = Item{Value: value(i), Weight: 1}
	}
	return items
}

// flip is a right-or-wrong item's change.
func flip(r *rand.Rand, wins, losses float64) float64 {
	x := r.Float64()
	return float64(oneIf(x < wins) - oneIf(x > 1-losses))
}

func TestTailIsNearTheHypergeometric(t *testing.T) {
	logChoose := func(n, k int) float64 {
		all, _ := math.Lgamma(float64(n + 1))
		some, _ := math.Lgamma(float64(k + 1))
		rest, _ := math.Lgamma(float64(n - k + 1))
		return all - some - rest
	}
	for _, c := range [][4]int{{1000, 30, 10, 4}, {1000, 30, 50, 10}, {1000, 300, 10, 10}, {1000, 300, 50, 32}, {1000, 10, 500, 10}, {60, 20, 20, 15}, {100000, 5000, 40, 14}} {
		n, ones, size, held := c[0], c[1], c[2], c[3]
		var exact float64
		for k := held; k <= min(size, ones); k++ {
			exact += math.Exp(logChoose(ones, k) + logChoose(n-ones, size-k) - logChoose(n, size))
		}
		mean := float64(ones) / float64(n)
		got := upperTail([]bin{{-mean, float64(n - ones)}, {1 - mean, float64(ones)}}, float64(size)/float64(n), float64(held)-0.5-float64(size)*mean)
		if ratio := got / exact; !(ratio > 0.9 && ratio < 2) {
			t.Errorf("%v: the tail is %g, and exactly %g", c, got, exact)
		}
	}
}

func TestNothingIsFoundWhereNoMeanDiffers(t *testing.T) {
	const n, trials = 600, 200
	r := rand.New(rand.NewPCG(1, 1))
	candidates := append(randomWords(r, n), firstItems(60))
	for name, draw := range map[string]func() []Item{
		"rare losses": func() []Item { return itemsOf(n, func(int) float64 { return flip(r, 0, 0.03) }) },
		"one group's spread": func() []Item {
			return itemsOf(n, func(i int) float64 { return r.NormFloat64() * float64(1+9*oneIf(i < 60)) })
		},
		"outliers": func() []Item { return itemsOf(n, func(int) float64 { return 1 / r.Float64() }) },
		"clusters": func() []Item {
			items := itemsOf(n, func(int) float64 { return r.NormFloat64() })
			for i := range items {
				items[i].Value, items[i].Unit = items[i-i%6].Value, int32(i/6+1)
			}
			return items
		},
		"rounding": func() []Item {
			return itemsOf(n, func(i int) float64 { return 0.1 + 1e-15*float64(oneIf(i < 60)) })
		},
	} {
		named := 0
		for range trials {
			named += oneIf(len(Search(draw(), candidates, usual).Findings) > 0)
		}
		if named > trials*6/100 {
			t.Errorf("%s: a group is named in %d of %d trials", name, named, trials)
		}
	}
}

func TestReachIsFoundAboutFourTimesInFive(t *testing.T) {
	const n, trials = 1000, 100
	r := rand.New(rand.NewPCG(2, 2))
	words := randomWords(r, n)
	for name, value := range map[string]func(loss float64) float64{
		"right or wrong": func(loss float64) float64 { return flip(r, 0.075, 0.075+loss) },
		"rare losses":    func(loss float64) float64 { return flip(r, 0, 0.03+loss) },
		"normal":         func(loss float64) float64 { return r.NormFloat64() - loss },
	} {
		all := Search(itemsOf(n, func(int) float64 { return value(0) }), words, usual).Reach
		if len(all) != 2 {
			t.Fatalf("%s: the reach is %v", name, all)
		}
		for _, reach := range all {
			found := 0
			for range trials {
				items := itemsOf(n, func(i int) float64 { return value(reach.Difference * float64(oneIf(i < reach.Items))) })
				findings := Search(items, append(slices.Clip(words), firstItems(reach.Items)), usual).Findings
				found += oneIf(len(findings) > 0 && findings[0].Name == "planted")
			}
			if t.Log(name, reach, found); found < 70 || found > 97 {
				t.Errorf("%s: %v is found in %d of %d trials", name, reach, found, trials)
			}
		}
	}
}

func namesFound(items []Item, o Options, candidates ...[]Candidate) (names []string) {
	for _, found := range Search(items, slices.Concat(candidates...), o).Findings {
		names = append(names, found.Name)
	}
	return names
}

func fieldOf(name string, n int, value func(i int) string) []Candidate {
	f := Field{Name: name}
	for i := range n {
		f.Values = append(f.Values, value(i))
	}
	return f.Candidates()
}

func TestEachCauseIsNamedOnceByItsBestDescription(t *testing.T) {
	const n = 1000
	losing := func(holds func(i int) bool) []Item {
		return itemsOf(n, func(i int) float64 { return -float64(oneIf(holds(i))) })
	}
	language := func(german int) []Candidate {
		return fieldOf("language", n, func(i int) string { return []string{"en", "de", "DE "}[oneIf(i < german)*(1+i%2)] })
	}
	for want, got := range map[string][]string{
		"[price<=122]":       namesFound(losing(func(i int) bool { return i < 123 }), usual, fieldOf("price", n, strconv.Itoa)),
		"[price 433 to 520]": namesFound(losing(func(i int) bool { return i >= 433 && i <= 520 }), usual, fieldOf("price", n, strconv.Itoa)),
		// The word fits a little better.
		"[language=de]": namesFound(losing(func(i int) bool { return i < 50 }), usual, language(53), []Candidate{firstItems(50)}),
		// The larger of two values is the one that fell.
		"[language=en]": namesFound(losing(func(i int) bool { return i >= 100 }), usual, language(100)),
		"[tags~high-risk]": namesFound(losing(func(i int) bool { return i < 40 }), usual,
			fieldOf("tags", n, func(i int) string {
				return fmt.Sprintf(`["t%d", "%s"]`, i%9, []string{"high-value", "low-risk", "high-risk"}[max(i%2, 2*oneIf(i < 40))])
			})),
		"[op===x]": namesFound(losing(func(i int) bool { return i%4 == 0 }), usual, fieldOf("op", n, func(i int) string { return []string{"=x", "x", "y", "z"}[i%4] })),
		// In one run a strong group is no finding.
		"[]": namesFound(losing(func(i int) bool { return i >= 50 && i%2 == 0 }), Options{Alpha: 0.05, WeakOnly: true}, []Candidate{firstItems(50)}),
	} {
		if fmt.Sprint(got) != want {
			t.Errorf("found %v, and not %s", got, want)
		}
	}
}
