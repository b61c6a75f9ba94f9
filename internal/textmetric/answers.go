package textmetric

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/unicode/norm"

	"evaldb/internal/extract"
)

// An output from which no answer can be taken has answered wrongly, and scores 0. Leaving it
// out would reward a model for giving up on hard items.
var noAnswer = Score{Weight: 1, NoAnswer: true}

func answered(extracted string, right bool) (Score, bool) {
	score, _ := oneIf(right)
	score.Extracted = extracted
	return score, true
}

func (c Case) reply() extract.Reply { return extract.Reply{Text: c.Output.text, CutOff: c.CutOff} }

func numericMatch(c Case) (Score, bool) {
	if c.Reference == nil {
		return Score{}, false
	}
	want, known := extract.FinalNumber(extract.Reply{Text: c.Reference.text})
	if !known {
		return Score{}, false
	}
	got, found := extract.FinalNumber(c.reply())
	if !found {
		return noAnswer, true
	}
	return answered(got.Text, got.Equal(want))
}

func choiceMatch(c Case) (Score, bool) {
	if c.Reference == nil {
		return Score{}, false
	}
	want, known := c.References.choices.Naming().Index(c.Reference.text, c.Choices)
	if !known {
		return Score{}, false
	}
	got, found := extract.Choice(c.reply(), c.Choices)
	if !found {
		return noAnswer, true
	}
	return answered(extract.Letter(got), got == want)
}

// contains looks for the reference as whole words, so that 18 is not found in 180 or 1.8.
func contains(output, reference *Text) (Score, bool) {
	words, known := searchWords(extract.WithoutThinking(output.text)), false
	for _, alias := range aliases(reference.text) {
		wanted := searchWords(alias)
		if known = known || wanted != ""; wanted != "" && strings.Contains(" "+words+" ", " "+wanted+" ") {
			return answered(alias, true)
		}
	}
	return Score{Weight: 1}, known
}

// searchWords returns a text's words in lower case, parted by single spaces. A number keeps its sign and its decimals.
func searchWords(text string) string {
	runes := []rune(strings.ToLower(norm.NFKC.String(text)))
	var words strings.Builder
	for i, r := range runes {
		digitNext := i+1 < len(runes) && unicode.IsDigit(runes[i+1])
		betweenDigits := digitNext && i > 0 && unicode.IsDigit(runes[i-1])
		switch {
		case isUnspaced(r):
			words.WriteString(" " + string(r) + " ")
		case isWordRune(r) || unicode.IsMark(r) || r == '.' && betweenDigits || r == '-' && digitNext && (i == 0 || !isWordRune(runes[i-1])):
			words.WriteRune(r)
		case r != ',' || !betweenDigits:
			words.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(words.String()), " ")
}

// tokenF1 is SQuAD's F1, against the alias that suits the output best.
func tokenF1(output, reference *Text) (Score, bool) {
	best, got := Score{Weight: 1}, squadTokens(extract.WithoutThinking(output.text))
	for _, alias := range aliases(reference.text) {
		wanted, shared := squadTokens(alias), 0
		unmatched := map[string]int{}
		for _, token := range wanted {
			unmatched[token]++
		}
		for _, token := range got {
			if unmatched[token]--; unmatched[token] >= 0 {
				shared++
			}
		}
		if len(got)+len(wanted) == 0 {
			best.Value = 1
		}
		best.Value = max(best.Value, f1(shared, len(got), len(wanted)))
	}
	return best, true
}

// squadTokens drops letter case, punctuation and English articles. In a script without spaces, each character is a token.
func squadTokens(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		if isUnspaced(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else if !unicode.IsPunct(r) && !strings.ContainsRune("$+<=>^`|~", r) {
			spaced.WriteRune(r)
		}
	}
	return slices.DeleteFunc(strings.FieldsFunc(spaced.String(), isSpace), func(word string) bool { return word == "a" || word == "an" || word == "the" })
}

// aliases returns the right answers in a reference, which lists several as a JSON array of strings.
func aliases(reference string) []string {
	var several []string
	if strings.HasPrefix(reference, "[") && json.Unmarshal([]byte(reference), &several) == nil && len(several) > 0 {
		return several
	}
	return []string{reference}
}

func listsAliases(reference string) bool { return aliases(reference)[0] != reference }

// ExtractingVersion is raised whenever a change can alter what Extracting takes from an output.
const ExtractingVersion = 2

// Extracting returns a metric that scores only what a pattern finds in each output.
func Extracting(metric Metric, pattern *regexp.Regexp) Metric {
	whole := metric.Score
	metric.Extracts, metric.Score = true, func(c Case) (Score, bool) {
		answer, found := extract.Matching(pattern, c.reply())
		c.Output, c.CutOff = NewText(answer), false
		score, known := whole(c)
		score.Extracted, score.NoAnswer = answer, score.NoAnswer || !found
		return score, known
	}
	return metric
}

// NoAnswer names the metric that Unanswered makes.
const NoAnswer = "no_answer"

// Unanswered returns a metric that is 1 where another finds no answer in the output.
func Unanswered(metric Metric) Metric {
	return Metric{Name: NoAnswer, Version: metric.Version, Better: lower, NeedsReference: metric.NeedsReference, Score: func(c Case) (Score, bool) {
		score, known := metric.Score(c)
		score, _ = oneIf(score.NoAnswer)
		return score, known
	}}
}
