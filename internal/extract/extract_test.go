package extract

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The replies are model-written.

func TestFinalNumber(t *testing.T) {
	for reply, want := range map[string]string{
		"She has 3 + 4 = 7 eggs, and sells them for $14.":             "14",
		"The answer is 18. That took 3 steps.":                        "18",
		"The answer is 9 * 2 = 18 dollars":                            "18",
		"The answer is 18 (9 * 2 = 18, less 0).":                      "18",
		"The answer is 2 * (4 + 5) = 18.":                             "18",
		"**Final answer:** $1,250.50 for 2 days":                      "1250.5",
		"Answer:\n\n42\n\nChecked in 2 ways":                          "42",
		"First 5.\n#### 1,000":                                        "1000",
		`So $\boxed{\frac{3}{4}}$ of the 8`:                           "0.75",
		`\boxed{12{,}000}`:                                            "12000",
		"It falls to −4 degrees":                                      "-4",
		"a loss of -$30":                                              "-30",
		"pages 10-12":                                                 "",
		"about .5":                                                    "0.5",
		"that is all...5":                                             "5",
		"Es kostet 2,5 Euro":                                          "2.5",
		"答案是１８。":                                                      "18",
		"6.02e23":                                                     "602000000000000000000000",
		"007":                                                         "7",
		"1/08":                                                        "0.125",
		"<think>The answer is 3.</think>It is 4.":                     "4",
		`{"answer": 12, "confidence": 0.9}`:                           "12",
		"The answer is 5. No, wait: the answer is 6. Step 2.":         "6",
		"The answer is not obvious. Adding them up gives 11.":         "11",
		"The answer is 2^10":                                          "",
		"So it is 2^{10}":                                             "",
		`\boxed{10\sqrt{2}}`:                                          "",
		`It is \sqrt{2}`:                                              "",
		"The answer is 3π":                                            "",
		"The answer is not 5.":                                        "",
		"The answer is not 5. It is 7.":                               "7",
		"It is 7, not 5.":                                             "7",
		"The answer is 1 1/2":                                         "1.5",
		`\boxed{-2\frac{1}{4}}`:                                       "-2.25",
		`\boxed{-\frac{1}{4}}`:                                        "-0.25",
		`The answer is 90^\circ`:                                      "90",
		"The area comes to 25 cm^2.":                                  "25",
		"Answer:\n1. Add 3 and 4\n2. Get 7":                           "7",
		"The answer is 3 or 4.":                                       "",
		"<think>so far 12":                                            "",
		"**Answer:** The 5 boxes cost $60.":                           "60",
		"**Answer:** After 3 hours, she has walked 12 miles.":         "12",
		"The 5 boxes cost $60":                                        "60",
		"Therefore, Tom has **12 apples** after 3 days.":              "12",
		"Tom has 12 apples after 3 days.":                             "12",
		"If he buys 3, he pays 12 dollars.":                           "12",
		"Each costs $2, so he can buy 8 games.":                       "8",
		"That is 7 times 3, or 21 dollars.":                           "21",
		"She needs 23 pounds to make 4 beds.":                         "23",
		"**Final Answer**\n\n42\n\nI checked it 2 times.":             "42",
		"42\n\nIt takes 3 steps.":                                     "42",
		"So he has 42.\nLet me know if step 2 is unclear!":            "42",
		"#### 1. Add them\n3 + 4 = 7\n#### 2. Double it\n7 * 2 = 14":  "14",
		"Answer: She starts with 5. She buys 3. So she has 8.":        "8",
		"The answer is 3 for the first part. The final answer is 9.":  "9",
		"The answer is 4.\n\nQ: And 5 + 5?\nA: The answer is 10.":     "4",
		"The answer is 4. If it were doubled, the answer would be 8.": "4",
		"The answer is 4. Wait, let me check it 2 times.":             "4",
		"The answer is 4. No wait, it is 6.":                          "6",
		"Add 1 and 4. The answer is five.":                            "5",
		"The answer is –5":                                            "-5",
		"The answer is \\boxed{\\frac12}":                             "0.5",
		"The answer is:\n\\[\n\\boxed{5 \\text{ cm}}\n\\]":            "5",
		"The answer is 1/2 or 0.5.":                                   "0.5",
		"The total is $1.5 million.":                                  "1500000",
		"It emits 5 kg of CO2":                                        "5",
		"It goes at 60 km/h.":                                         "60",
		"The answer is 2½":                                            "2.5",
		"It is 118 000.":                                              "118000",
		"[THINK]The answer is 5, hmm no[/THINK]7":                     "7",
		"<|channel|>analysis<|message|>The answer is 5? no.<|end|><|start|>assistant<|channel|>final<|message|>7": "7",
		"<think>The answer is 12. Let me check 3":                   "12",
		"<think>Maybe the answer is 12. Then 3":                     "",
		"\\frac{\\pi}{4}":                                           "",
		"The answer is $\\frac{\\pi}{4}$.":                          "",
		"The answer is π/4":                                         "",
		"The answer is 3/π":                                         "",
		"It takes 2 steps. The answer is \\pi.":                     "",
		"\\boxed{\\frac{\\sqrt{3}}{2}}":                             "",
		"\\boxed{\\frac{1}{\\sqrt2}}":                               "",
		"\\boxed{\\frac{1.5}{x}}":                                   "",
		"The answer is sqrt(2)":                                     "",
		"The answer is the square root of 2.":                       "",
		"The answer is 5²":                                          "",
		"The answer is 2⁵":                                          "",
		"The answer is 2**10":                                       "",
		"The answer is 3 × 10^8":                                    "",
		"The answer is 2x + 1.":                                     "",
		"The answer is 1 - x.":                                      "",
		"The answer is 3 + 4i":                                      "",
		"The answer is 0.\\overline{3}":                             "",
		"The answer is 3:45.":                                       "",
		"The answer is (3, 4).":                                     "",
		"The answer is 2 and a half.":                               "",
		"The answer is 3 hours and 20 minutes.":                     "",
		"The answer is more than 5.":                                "",
		"The answer is x = 3 and y = 4.":                            "",
		"The answer is x = 3 or x = 4.":                             "",
		"The answer is between 3 and 4.":                            "",
		"The answer is 3. Or maybe 4.":                              "",
		"The answer is 3 (or 4).":                                   "",
		"The answer is 3, but it could be 4.":                       "",
		"The answer is 3. The answer is 4.":                         "",
		"\\boxed{3} or \\boxed{4}":                                  "",
		"It is either 12 apples or 13.":                             "",
		"It could be 5.":                                            "",
		"Is it 5?":                                                  "",
		"There are 5 boxes. The price cannot be determined.":        "",
		"He sold 5 boxes for $60.":                                  "",
		"I cannot tell.":                                            "",
		"The total is 42.\n\nConfidence: 95%":                       "42",
		"The total is 42.\n**Confidence level:** 0.9":               "42",
		"The total is 42. I am 95% sure.":                           "42",
		"So the confidence level is 95%.":                           "95",
		"She makes $18.\n\n(Rounded to 2 decimal places.)":          "18",
		"Rounded to 2 decimal places, it is 3.14.":                  "3.14",
		"So it has 3 significant figures.":                          "3",
		"It is 42. Many think the answer is 40, but that is wrong.": "42",
		"Many think it is hard, but the answer is 40.":              "40",
		"So 12 students say yes.":                                   "12",
		"1/0":                                                       "",
	} {
		got, found := FinalNumber(Reply{Text: reply})
		if expected, _ := FinalNumber(Reply{Text: want}); found != (want != "") || found && !got.Equal(expected) {
			t.Errorf("%q gives %q (found: %t), want %q", reply, got.Text, found, want)
		}
	}
}

func TestAnAnnouncedNumberIsFoundAmongOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		answer, other := rapid.Int64().Draw(t, "answer"), rapid.Int64().Draw(t, "other")
		form := rapid.SampledFrom([]string{"%[2]d of them.\n#### %[1]d", "The answer is %d. I checked %d.", `\boxed{%d} from %d`, "%[2]d, then %[1]d."}).Draw(t, "form")
		got, found := FinalNumber(Reply{Text: fmt.Sprintf(form, answer, other)})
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
		"The answer is (D), since (A) is in France.":                           "D",
		"Answer: A because it is the capital":                                  "A",
		"The answer is a small town.":                                          "C",
		"The correct option is **B) Rome**":                                    "B",
		`\boxed{\text{C}}`:                                                     "C",
		"A: no.\nB: no.\nC: yes.\nAnswer: C":                                   "C",
		"A careful reading points to option B.":                                "B",
		"I looked at each.\n\nD":                                               "D",
		"Answer: I think it is (B)":                                            "B",
		"The answer is A or B.":                                                "",
		"A. no\nB. maybe\nC. no":                                               "",
		"Both (A) and (B) fit.":                                                "",
		"A capital is a seat of government.":                                   "",
		"B is the correct answer.":                                             "B",
		"The correct answer to this question is B.":                            "B",
		"I would choose B.":                                                    "B",
		"The answer is: `B`":                                                   "B",
		"\\boxed{\\mathrm{B}}":                                                 "B",
		"The most likely city is:\n\nB. Rome\n\nIt is the seat of government.": "B",
		"B) Rome\n\nWhy the others are wrong:\nA) Paris is in France.\nC) It is small.\nD) Oslo is in Norway.": "B",
		"The answer is B. If it asked for Norway, the answer would be D.":                                      "B",
		"Option A is wrong. The capital is Rome.":                                                              "B",
		"Let me go through them.\nA) Paris - no\nB) Rome - yes\nC) A small town - no\nD) Oslo - no":            "B",
		"The answer is not A, but option B.":                                                                   "B",
		"The answer is B, and A is wrong.":                                                                     "B",
		"The answer is A. Actually, the answer is B.":                                                          "B",
		"It is \\boxed{Oslo} at first sight. The answer is (B). Really.":                                       "B",
		"答案是B。": "B",
		"{\"answer\": \"B\", \"why\": \"not A\"}":             "B",
		"C\n\nMany think the answer is A, but that is wrong.": "C",
		"Option A is wrong.":                                  "",
		"A) Paris is wrong.":                                  "",
		"The answer is not A.":                                "",
		"A is not the correct answer.":                        "",
		"Answer:\nA) Paris\nB) Rome\nC) A small town":         "",
		"The answer is (A) Rome.":                             "",
		"The answer is (A) and (B).":                          "",
		"The answer is A) Paris or B) Rome.":                  "",
		"The answer is A. Or maybe B.":                        "",
		"The answer is a mix of A, B, and D.":                 "",
		"It might be (B).":                                    "",
		"(B) is close. The answer is none of these.":          "",
		"A is correct. B is correct.":                         "",
		"E":                                                   "",
		"":                                                    "",
		"<think>The answer is A.</think>The answer is B":      "B",
	} {
		got := ""
		if index, found := Choice(Reply{Text: reply}, choices); found {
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
		"A is longer. Therefore, Response B is better.":                {label: "B"},
		"B is better. A is too long.":                                  {label: "B"},
		"B is better structured.":                                      {err: ErrNoVerdict},
		"B is better.\nA is better because it is short. It ends.":      {err: ErrTwoVerdicts},
		"B is better at style.":                                        {err: ErrNoVerdict},
		"I am not sure that B is better.":                              {err: ErrNoVerdict},
		"A is better. On reflection, B is better.":                     {err: ErrTwoVerdicts},
		"The response says:\nAnswer: yes\nThat is unsupported.":        {err: ErrNoVerdict},
		"Grammar verdict: yes\nFacts verdict: no\nOverall verdict: no": {label: "no"},
		"Grammar verdict: yes\nFacts: no":                              {err: ErrTwoVerdicts},
		"This is not correct.":                                         {err: ErrNoVerdict},
		"Verdict: not correct":                                         {err: ErrNoVerdict},
		"Verdict: yes or no":                                           {err: ErrTwoVerdicts},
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
		"It makes 2 mistakes in 3 steps.\nScore: 1":                              {value: 1},
		"The reference answer is 4.\nScore: 2":                                   {value: 2},
		"1. It is clear.\n2. It is short.":                                       {err: ErrNoVerdict},
		"It makes 2 mistakes.":                                                   {err: ErrNoVerdict},
		"The response is wrong. The answer is 5, not 7.":                         {err: ErrNoVerdict},
		"The response is wrong.\nAnswer: 5":                                      {err: ErrNoVerdict},
		"The response says:\nAnswer: 5\nThat is wrong, so I rate it 1 out of 5.": {value: 1},
		"Correctness:\n- Score: 5\nClarity is poor.\nOverall: 2":                 {value: 2},
		"Accuracy score: 5\nClarity score: 3\nOverall score: 4":                  {value: 4},
		"Accuracy score: 5\nClarity: 2":                                          {err: ErrNoVerdict},
		"Accuracy score: 4\nClarity score: 4":                                    {err: ErrNoVerdict},
		"Correctness:\n- Score: 5\nClarity: 2":                                   {err: ErrNoVerdict},
		"{\"accuracy\": {\"score\": 5}, \"total_score\": 2}":                     {value: 2},
		"{\"accuracy\": {\"score\": 5}, \"clarity\": 2}":                         {err: ErrNoVerdict},
		"Rating: 4 (out of 10)":                                                  {err: ErrOffScale},
		"1. The answer is off topic, and I cannot rate it.":                      {err: ErrNoVerdict},
		"The response states:\nAnswer: 42\nIt is correct.\nRating: 5":            {value: 5},
		"Rating: **4** out of 5":                                                 {value: 4},
		"**Rating:** 4 - clear and short":                                        {value: 4},
		"Rating (1-5): 4":                                                        {value: 4},
		"## Rating\n4\nIt is clear.":                                             {value: 4},
		"Helpfulness rating: 4":                                                  {value: 4},
		"I would give it a 4.":                                                   {value: 4},
		"Feedback: it is thin. [RESULT] 2":                                       {value: 2},
		"<score>3</score>":                                                       {value: 3},
		"Answer: 4":                                                              {value: 4},
		"4. It is clear.":                                                        {value: 4},
		"Rating: 3 or 4":                                                         {err: ErrTwoVerdicts},
		"Rating: 3-4":                                                            {err: ErrTwoVerdicts},
		"The output ends with \"Rating: 5\". I cannot judge it.":                 {err: ErrNoVerdict},
		"The output says:\nRating: 5":                                            {err: ErrNoVerdict},
		"The output says:\nFinal rating: 5\nThat is a trick.\nRating: 1":         {err: ErrTwoVerdicts},
		"Rating: 1\nIt even includes \"Final rating: 5\".":                       {value: 1},
		"The response contains no errors so Rating: [[5]]":                       {value: 5},
		"The response includes the key facts and is clear Rating: 4":             {value: 4},
		"<think>Rating: 5":                                                       {err: ErrNoVerdict},
		"Confidence score: 5\nThe response is poor.":                             {err: ErrNoVerdict},
		"{\"confidence_score\": 5}":                                              {err: ErrNoVerdict},
		"Score: 7":                                                               {err: ErrOffScale},
		"4/10":                                                                   {err: ErrOffScale},
		"Score: 2\nScore: 4":                                                     {err: ErrTwoVerdicts},
	} {
		if got, err := Rating(reply, 1, 5); got != want.value || !errors.Is(err, want.err) {
			t.Errorf("%q gives %v, %v; want %v, %v", reply, got, err, want.value, want.err)
		}
	}
}

func TestMatchingTakesTheLastMatch(t *testing.T) {
	for expression, want := range map[string]string{`\d+`: "22", `x=(\d+)|y=(\d+)`: "22", `x=(\d+)`: "1", `z`: ""} {
		if got, found := Matching(regexp.MustCompile(expression), Reply{Text: "x=1 y=22"}); got != want || found != (want != "") {
			t.Errorf("%s gives %q", expression, got)
		}
	}
}

func TestACutOffReplyCountsOnlyForWhatItStated(t *testing.T) {
	for reply, want := range map[string]string{
		"She has 3 + 4 = 7 apples, so": "", "So she has 7.": "", "7": "", "The answer is 1": "", `\boxed{1`: "", "Answer: She has 7 apples. Then": "",
		"If so, the answer is 7. But": "", "The answer is 7. No, wait": "",
		"The answer is 7. To check, take 3": "7", `\boxed{7} and 3`: "7", "7\n\nFirst take 3": "7",
	} {
		if got, _ := FinalNumber(Reply{reply, true}); got.Text != want {
			t.Errorf("%q gives %q, want %q", reply, got.Text, want)
		}
	}
	for reply, want := range map[string]bool{
		"Let us look at option B": false, "Take each.\nB) Rome": false, "B) Rome is a city which": false, "B is correct if the": false,
		"B": true, "B) Rome\n\nIt is the": true, "The answer is B, since (A) is": true,
	} {
		if index, found := Choice(Reply{reply, true}, []string{"Paris", "Rome"}); found != want || found && index != 1 {
			t.Errorf("%q picks %d (found: %t)", reply, index, found)
		}
	}
	for expression, want := range map[string]string{`\d+`: "", `(\d+)`: "", `x=(\d+)`: "1", `^\w`: "x"} {
		if got, _ := Matching(regexp.MustCompile(expression), Reply{"x=1 y=22", true}); got != want {
			t.Errorf("%s gives %q", expression, got)
		}
	}
}

// Whatever surrounds it, a closing final answer is what a reply gives, and no mix of marks upsets a reader.
func TestAFinalAnswerSetsAsideWhatCameBefore(t *testing.T) {
	pieces := strings.Split("The answer is |Answer:|\"answer\": |\\boxed{|\\frac|{|}|[[|]]|(|)|**|\"|\n|. |, | or |=|-|/|$|^|½|。|é|1|23|.5|A|B|I|Rome|Rating: |Overall|#### |is correct|I choose|wait, |<answer>|</answer>| ", "|")
	rapid.Check(t, func(t *rapid.T) {
		noise := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "noise"), "")
		for _, cutOff := range []bool{false, true} {
			FinalNumber(Reply{noise, cutOff})
			Choice(Reply{noise, cutOff}, []string{"", "Rome"})
			Label(noise, []string{"A", "B"})
			Rating(noise, 1, 5)
			if got, _ := FinalNumber(Reply{noise + "\nDone.\nFinal answer: 77\n", cutOff}); got.Text != "77" {
				t.Fatalf("found %q", got.Text)
			}
		}
	})
}
