package transcript

import (
	"math"
	"slices"
	"testing"
)

func TestChunking(t *testing.T) {
	for _, c := range []struct {
		chunking Chunking
		text     string
		want     []string
	}{
		{Chunking{}, " a b ", []string{" a b "}},
		{Chunking{3, 1}, "a b\nc d e f\n", []string{"a b\nc", "c d e", "e f"}},
		{Chunking{3, 1}, "a b c d e", []string{"a b c", "c d e"}},
		{Chunking{2, 0}, "a b c", []string{"a b", "c"}},
		{Chunking{math.MaxInt, 0}, "a b", []string{"a b"}},
		{Chunking{2, 0}, " ", []string{""}},
	} {
		if got := c.chunking.Split(c.text); !slices.Equal(got, c.want) {
			t.Errorf("%+v on %q: got %q, want %q", c.chunking, c.text, got, c.want)
		}
	}
}

func TestSummarizers(t *testing.T) {
	const meeting = "Good morning.\nThe battery budget worries finance. Lunch arrives soon.\n" +
		"The battery budget worries finance. Battery suppliers raised the budget again."
	for _, c := range []struct{ got, want string }{
		{Lead(meeting, 4), "Good morning. The battery"},
		{Lead("a b", 9), "a b"},
		{Centroid(meeting, 5), "The battery budget worries finance."},
		{Centroid(meeting, 11), "The battery budget worries finance. Battery suppliers raised the budget again."},
		{Centroid("one long sentence without an end", 3), "one long sentence"},
		{Centroid(" \n", 3), ""},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
