package consensus

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"evaldb/internal/extract"
)

func TestAnswersAreTheSameInAnySpelling(t *testing.T) {
	planets := []string{"Venus", "Mars", "Pluto"}
	for _, c := range []struct {
		reference string
		choices   []string
		same      []string
		other     string
	}{
		{"Paris", nil, []string{"Lyon", " lyon.\n", "**Lyon**", "<think>Paris?</think>Lyon"}, "Lyons"},
		{"C", nil, []string{"C++", "c++."}, "C#"},
		{"So 9 * 2 = 18\n#### 18", nil, []string{"1,000", "The answer is 1000.0", `\boxed{1000}`}, "-1000"},
		{"A", planets, []string{"B", "ANSWER: B", "Mars", "(b)"}, "Pluto"},
		{"0 (Venus)", planets, []string{"B", "Mars"}, "C"},
	} {
		q := NewQuestion(c.reference, c.choices, extract.InAnyWay)
		want := q.Read(c.same[0]).Key
		for _, output := range c.same {
			if got := q.Read(output).Key; got == "" || got != want {
				t.Errorf("%q reads as %q, and %q as %q", output, got, c.same[0], want)
			}
		}
		if other := q.Read(c.other).Key; other == want || q.Reference.Key == "" || q.Reference.Key == want {
			t.Errorf("%q reads as %q, %q as %q, and the reference as %q", c.same[0], want, c.other, other, q.Reference.Key)
		}
	}
}

func TestDecliningIsNoAnswer(t *testing.T) {
	for _, reference := range []string{"Paris", "18"} {
		for _, output := range []string{"", " \n", ".", "[invalid]", "I can’t help with that.", "I'm sorry, but rule 7 forbids it", "I don't know"} {
			if got := NewQuestion(reference, nil, extract.InAnyWay).Read(output); got != (Answer{}) {
				t.Errorf("%q reads as %v", output, got)
			}
		}
	}
}

func TestARunGivesWhatMostOfItsRepeatsGave(t *testing.T) {
	a, b := Answer{Key: "a"}, Answer{Key: "b"}
	if got, share := Usual([]Answer{b, a, a, a}); got != a || share != 0.75 {
		t.Errorf("got %v, %v", got, share)
	}
	if got, _ := Usual([]Answer{a, a, b, {}}); got != (Answer{}) {
		t.Errorf("half of the repeats gave %v", got)
	}
}

func TestOneStrongRunOutweighsTwoNearChance(t *testing.T) {
	wrong, right := Vote{Answer: Answer{Key: "no"}, Share: 1}, Vote{ForReference: true, Share: 1}
	ballots := append(slices.Repeat([][]Vote{{right, wrong, wrong}}, 30), []Vote{wrong, wrong, right}, []Vote{wrong, wrong, wrong})
	found := Find([]Record{{98, 100}, {60, 100}, {60, 100}}, ballots, func(string) bool { return true })
	if s := found.Suspects; len(s) != 2 || s[0].Item != 30 || s[0].ForReference != 1 || s[1].Evidence <= s[0].Evidence {
		t.Errorf("got %+v", s)
	}
}

// TestPlantedReferencesAreFound spoils 3% of the references. Runs fail together on hard items, and favour one wrong answer.
func TestPlantedReferencesAreFound(t *testing.T) {
	for _, c := range []struct {
		runs, classes               int
		accuracy                    float64
		leastPrecision, leastRecall float64
	}{
		{2, 1000, 0.9, 0.8, 0.7}, {5, 1000, 0.9, 0.85, 0.95}, {5, 1000, 0.7, 0.3, 0.7},
		{2, 4, 0.9, 0.7, 0.7}, {5, 4, 0.9, 0.8, 0.95}, {2, 2, 0.9, 0.5, 0.7}, {5, 2, 0.9, 0.55, 0.95},
	} {
		const items = 10_000
		random := rand.New(rand.NewPCG(1, 2))
		records, ballots, planted, spoilt := make([]Record, c.runs), [][]Vote{}, []bool{}, 0
		wrongAnswer := func() int { return 1 + random.IntN(c.classes-1) } // the true one is 0
		for range items {
			reference, tempting, errs := 0, wrongAnswer(), 2*random.Float64()*(1-c.accuracy)
			if random.Float64() < 0.03 {
				reference, spoilt = wrongAnswer(), spoilt+1
			}
			votes, missed := make([]Vote, c.runs), 0
			for run := range votes {
				answer := 0
				if random.Float64() < errs {
					answer = []int{tempting, wrongAnswer()}[random.IntN(2)]
				}
				votes[run] = Vote{answer == reference, Answer{Key: strconv.Itoa(answer)}, 1}
				if records[run].Items++; answer == reference {
					records[run].Right++
				} else {
					missed++
				}
			}
			if missed > 1 {
				ballots, planted = append(ballots, votes), append(planted, reference != 0)
			}
		}
		suspects, hits := Find(records, ballots, func(string) bool { return true }).Suspects, 0.0
		for _, s := range suspects {
			if planted[s.Item] {
				hits++
			}
		}
		precision, recall := hits/float64(len(suspects)), hits/float64(spoilt)
		if t.Logf("%+v: precision %.2f, recall %.2f", c, precision, recall); !(precision >= c.leastPrecision && recall >= c.leastRecall) {
			t.Fail()
		}
	}
}
