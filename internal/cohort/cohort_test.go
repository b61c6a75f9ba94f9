package cohort

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var usual = [3]float64{0.6, 0.2, 0.2}

func TestSharesAreDealtByLargestRemainder(t *testing.T) {
	for n, want := range map[int]string{1: "1 0 0", 2: "1 1 0", 4: "2 1 1", 10: "6 2 2", 13: "8 3 2"} {
		var items []Item
		for i := range n {
			items = append(items, Item{Key: fmt.Sprint(i)})
		}
		splits, _ := Assign(items, "seed", usual, nil)
		counts := map[string]int{}
		for _, split := range splits {
			counts[split]++
		}
		if got := fmt.Sprint(counts["train"], counts["development"], counts["holdout"]); got != want {
			t.Errorf("%d items: got %s, want %s", n, got, want)
		}
	}
}

func TestGrowthKeepsSplitsAndClusters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Item {
			return Item{rapid.StringMatching(`[a-z]{2}`).Draw(t, "key"), rapid.StringMatching(`[xy]`).Draw(t, "type"), rapid.StringMatching(`[1-4]?`).Draw(t, "cluster")}
		}), func(item Item) string { return item.Key }).Draw(t, "items")
		before, _ := Assign(items[:rapid.IntRange(0, len(items)).Draw(t, "first")], "seed", usual, nil)
		after, err := Assign(items, "seed", usual, before)
		shuffled, _ := Assign(rapid.Permutation(items).Draw(t, "order"), "seed", usual, before)
		if err != nil || !maps.Equal(after, shuffled) {
			t.Fatalf("the order of items matters, or: %v", err)
		}
		clusters := map[string]string{}
		for _, item := range items {
			split := after[item.Key]
			if split == "" || before[item.Key] != "" && before[item.Key] != split {
				t.Fatalf("%s went from %q to %q", item.Key, before[item.Key], split)
			}
			if other := clusters[item.Cluster]; item.Cluster != "" && other != "" && other != split {
				t.Fatalf("cluster %s is in %s and %s", item.Cluster, other, split)
			}
			clusters[item.Cluster] = split
		}
	})
}

func TestAClusterAcrossSplitsIsRefused(t *testing.T) {
	_, err := Assign([]Item{{"a", "", "c"}, {"b", "", "c"}}, "seed", usual, map[string]string{"a": "train", "b": "holdout"})
	if err == nil || !strings.Contains(err.Error(), `cluster "c" now joins items of train and of holdout`) {
		t.Errorf("got %v", err)
	}
}
