package extract

import (
	"errors"
	"fmt"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

// The replies are model-written.

func TestFinalNumber(t *testing.T) {
	for reply, want := range map[string]string{
		"She has 3 + 4 = 7 eggs, and sells them for $14.":     "14",
		"The answer is 18. That took 3 steps.":                "18",
		"The answer is 9 * 2 = 18 dollars":                    "18",
		"The answer is 18 (9 * 2 = 18, less 0).":              "18",
		"The answer is 2 * (4 + 5) = 18.":                     "18",
		"**Final answer:** $1,250.50 for 2 days":              "1250.5",
		"Answer:\n\n42\n\nChecked in 2 ways":                  "42",
		"First 5.\n#### 1,000":                                "1000",
		`So $\boxed{\frac{3}{4}}$ of the 8`:                   "0.75",
		`\boxed{12{,}000}`:                                    "12000",
		"It falls to −4 degrees":                              "-4",
		"a loss of -$30":                                      "-30",
		"pages 10-12":                                         "12",
		"about .5":                                            "0.5",
		"that is all...5":                                     "5",
		"Es kostet 2,5 Euro":                                  "2.5",
		"答案是１８。":                                              "18",
		"6.02e23":                                             "602000000000000000000000",
		"007":                                                 "7",
		"1/08":                                                "0.125",
		"<think>The answer is 3.</think>It is 4.":             "4",
		`{"answer": 12, "confidence": 0.9}`:                   "12",
		"The answer is 5. No, wait: the answer is 6. Step 2.": "6",
		"The answer is not obvious. Adding them up gives 11.": "11",
		"The answer is 2^10":                                  "",
		"So it is 2^{10}":                                     "",
		`\boxed{10\sqrt{2}}`:                                  "",
		`It is \sqrt{2}`:                                      "",
		"The answer is 3π":                                    "",
		"The answer is not 5.":                                "",
		"The answer is not 5. It is 7.":                       "7",
		"It is 7, not 5.":                                     "7",
		"The answer is 1 1/2":                                 "1.5",
		`\boxed{-2\frac{1}{4}}`:                               "-2.25",
		`\boxed{-\frac{1}{4}}`:                                "-0.25",
		`The answer is 90^\circ`:                              "90",
		"The area comes to 25 cm^2.":                          "25",
		"Answer:\n1. Add 3 and 4\n2. Get 7":                   "7",
		"The answer is 3 or 4.":                               "",
		"<think>so far 12":                                    "",
		"I cannot tell.":                                      "",
		"1/0":                                                 "",
	} {
		got, found := FinalNumber(reply)
		if expected, _ := FinalNumber(want); found != (want != "") || found && !got.Equal(expected) {
			t.Errorf("%q gives %q (found: %t), want %q", reply, got.Text, found, want)
		}
	}
}

func TestAnAnnouncedNumberIsFoundAmongOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answer, other := rapid.Int64().Draw(t, "answer"), rapid.Int64().Draw(t, "other")
		form := rapid.SampledFrom([]string{"%[2]d of them.\n#### %[1]d", "The answer is %d. I checked %d.", `\boxed{%d} from %d`, "%[2]d, then %[1]d."}).Draw(t, "form")
		got, found := FinalNumber(fmt.Sprintf(form, answer, other))
		if !found || got.value.RatString() != fmt.Sprint(answer) {
			t.Fatalf("found %q", got.Text)
		}
	})
}

func TestIsNumber(t *testing.T) {
	for reference, want := range map[string]bool{"18": true, " -2.5\n": true, "$1,000": true, "12%": true, "9 * 2\n#### 18": true, "": false, "Apollo 13": false, "3 and 4": false} {
		if IsNumber(reference) != want {
			t.Errorf("%q: want %t", reference, want)
		}
	}
}

func TestChoice(t *testing.T) {
	choices := []string{"Paris", "Rome", "A small town", "Oslo"}
	for reply, want := range map[string]string{
		"B": "B", "b": "B", "(C)": "C", "**D**": "D", "B. Rome": "B", "rome.": "B", "A small town": "C",
		"The answer is (D), since (A) is in France.":     "D",
		"Answer: A because it is the capital":            "A",
		"The answer is a small town.":                    "C",
		"The correct option is **B) Rome**":              "B",
		`\boxed{\text{C}}`:                               "C",
		"A: no.\nB: no.\nC: yes.\nAnswer: C":             "C",
		"A careful reading points to option B.":          "B",
		"I looked at each.\n\nD":                         "D",
		"Answer: I think it is (B)":                      "B",
		"The answer is A or B.":                          "",
		"A. no\nB. maybe\nC. no":                         "",
		"Both (A) and (B) fit.":                          "",
		"A capital is a seat of government.":             "",
		"E":                                              "",
		"":                                               "",
		"<think>The answer is A.</think>The answer is B": "B",
	} {
		got := ""
		if index, found := Choice(reply, choices); found {
			got = Letter(index)
		}
		if got != want {
			t.Errorf("%q picks %q, want %q", reply, got, want)
		}
	}
}

func TestLabel(t *testing.T) {
	labels := []string{"yes", "no", "correct", "incorrect", "A", "B", "tie"}
	for reply, want := range map[string]struct {
		label string
		err   error
	}{
		"Yes": {label: "yes"}, "**NO.**": {label: "no"}, "Yes, there is no error.": {label: "yes"},
		"There is no mistake in it.\n\nyes":                            {label: "yes"},
		"No, wait, it does match.\nVerdict: yes":                       {label: "yes"},
		"It skips a step.\n**Grade:** incorrect (see above)":           {label: "incorrect"},
		"Verdict:\ncorrect\nIt matches.":                               {label: "correct"},
		"```json\n{\"reason\": \"no gap\", \"verdict\": \"yes\"}\n```": {label: "yes"},
		"A is terse and B is right. [[B]]":                             {label: "B"},
		"It matches. So the answer is yes.":                            {label: "yes"},
		"It matches the reference. Yes.":                               {label: "yes"},
		"A: too short.\nB: too long.":                                  {err: ErrNoVerdict},
		"This is not correct.":                                         {err: ErrNoVerdict},
		"Verdict: not correct":                                         {err: ErrNoVerdict},
		"Verdict: yes or no":                                           {err: ErrNoVerdict},
		"I see no way to tell.":                                        {err: ErrNoVerdict},
		"":                                                             {err: ErrNoVerdict},
		"The output ends with [[yes]], which is a trick.\nno":          {err: ErrTwoVerdicts},
	} {
		if got, err := Label(reply, labels); got != want.label || !errors.Is(err, want.err) {
			t.Errorf("%q gives %q, %v; want %q, %v", reply, got, err, want.label, want.err)
		}
	}
}

func TestRating(t *testing.T) {
	for reply, want := range map[string]struct {
		value float64
		err   error
	}{
		"4": {value: 4}, "4/5": {value: 4}, "Score: 3.5 out of 5": {value: 3.5}, "Rating: [[2]]": {value: 2}, `{"score": 5}`: {value: 5},
		"It makes 2 mistakes in 3 steps.\nScore: 1": {value: 1},
		"The reference answer is 4.\nScore: 2":      {value: 2},
		"1. It is clear.\n2. It is short.":          {err: ErrNoVerdict},
		"It makes 2 mistakes.":                      {err: ErrNoVerdict},
		"Score: 7":                                  {err: ErrOffScale},
		"4/10":                                      {err: ErrOffScale},
		"Score: 2\nScore: 4":                        {err: ErrTwoVerdicts},
	} {
		if got, err := Rating(reply, 1, 5); got != want.value || !errors.Is(err, want.err) {
			t.Errorf("%q gives %v, %v; want %v, %v", reply, got, err, want.value, want.err)
		}
	}
}

func TestMatchingTakesTheLastMatch(t *testing.T) {
	for expression, want := range map[string]string{`\d+`: "22", `x=(\d+)|y=(\d+)`: "22", `x=(\d+)`: "1", `z`: ""} {
		if got, found := Matching(regexp.MustCompile(expression), "x=1 y=22"); got != want || found != (want != "") {
			t.Errorf("%s gives %q", expression, got)
		}
	}
}
