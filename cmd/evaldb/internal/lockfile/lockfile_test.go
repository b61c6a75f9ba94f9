package lockfile

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"evaldb/db"

	"pgregory.net/rapid"
)

func TestAnyItemKeySurvivesTheLock(t *testing.T) {
	key := rapid.OneOf(rapid.StringN(1, 200, -1), rapid.SampledFrom([]string{"007", "1e3", "true", "null", "~", "<<", "a: b", "2024-01-01", " x"}))
	rapid.Check(t, func(t *rapid.T) {
		lock := &Lock{Cohort: &Cohort{Dataset: "d", Splits: rapid.MapOfN(key, rapid.Just("holdout"), 1, 9).Draw(t, "splits")}}
		text, _ := lock.Text()
		read, err := Parse("lock", text)
		if err != nil || !maps.Equal(read.Cohort.Splits, lock.Cohort.Respelt(db.PublicKey).Splits) {
			t.Fatalf("%v from:\n%s", err, text)
		}
		if again, _ := read.Text(); string(again) != string(text) {
			t.Fatalf("two spellings:\n%s\n%s", text, again)
		}
	})
}

func TestDifferences(t *testing.T) {
	before, _ := (&Lock{Runs: map[string]Entry{"a": {Key: "k", Content: "x"}, "b": {Key: "k"}}}).Text()
	after, _ := (&Lock{Runs: map[string]Entry{"a": {Key: "k", Content: "y", Failed: 1}, "b": {Key: "k"}}}).Text()
	if got := Differences(before, after); !slices.Equal(got, []string{"runs.a.content", "runs.a.failed"}) {
		t.Errorf("got %v", got)
	}
}

func TestAMergeConflictIsRefused(t *testing.T) {
	if _, err := Parse("lock", []byte("version: 1\n<<<<<<< HEAD\nruns: {}\n=======\n>>>>>>> other\n")); err == nil {
		t.Error("it was read")
	}
}

func TestAnEarlierLockIsRespeltWithoutPrivateText(t *testing.T) {
	const earlier = `version: 1
runs: {a: {key: k, content: c, items: 1, figures: {polite: {value: 1, definition: "judge a, b, rubric 857ee479, in all 5e0ffae1b34ca5b9, lower is better"}}}}
other_cohorts: {d: {dataset: d, key: k, splits: {a@example.org: train}}}
`
	lock, err := Parse(Name, []byte(earlier))
	if err != nil {
		t.Fatal(err)
	}
	text, err := lock.Text()
	if err != nil || strings.Contains(string(text), "example.org") || !strings.Contains(string(text), "judge rubric 857ee479, in all 5e0ffae1b34ca5b9, lower is better") {
		t.Errorf("%v\n%s", err, text)
	}
}
