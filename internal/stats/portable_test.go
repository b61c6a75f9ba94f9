package stats

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func digestOfResults(t *testing.T) string {
	random, digest := seeded(), sha256.New()
	for _, n := range []int{3, 8, 15, 40, 300, 1500} {
		x, y, o := uniforms(random, n), uniforms(random, n), Options{Draws: 999}
		fmt.Fprintln(digest,
			mustPaired(t, randomPairs(random, n, false), o), mustPaired(t, randomPairs(random, n, true), o),
			mustUnpaired(t, x, y[:2+n/3], o), WeightedMeanCI(x, y, 0.01), Wilson(2, float64(n), 0), signTestP(n, n/2),
			Quantile(x, 0.37), StdDev(x), Pearson(x, y), Spearman(x, y))
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

// Other tests show that results are right; this one that they are the same bits on
// every machine. GOAMD64=v3 shows whether the compiler has fused a multiply and an add.
func TestResultsAreTheSameEverywhere(t *testing.T) {
	if got, want := digestOfResults(t), "181732b1e29b5c06"; got != want {
		t.Errorf("digest %s, want %s: results have changed, or depend on the machine", got, want)
	}
	if got, want := mustPaired(t, randomPairs(seeded(), 5000, false), Options{}).P, 0.7013159559754645; got != want {
		t.Errorf("large-sample p %v, want %v", got, want)
	}
}
