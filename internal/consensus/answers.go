package consensus

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"evaldb/internal/extract"
)

// Answer is what an output or a reference comes to. Its zero value is no answer.
type Answer struct {
	Key   string // equal for the same answer
	Shown string
	// IsFree is set for words that are neither a number nor one of the item's choices.
	IsFree bool
}

// Question reads the answers to one item, in the way that its reference and choices call for.
type Question struct {
	Reference Answer

	choices   []string
	naming    extract.Naming
	isNumeric bool
}

// NewQuestion takes a reference that names a choice in the way of naming, if the item has any.
func NewQuestion(reference string, choices []string, naming extract.Naming) Question {
	q := Question{choices: choices, naming: naming, isNumeric: len(choices) == 0 && extract.IsNumber(reference)}
	for at, choice := range choices {
		if reference == strconv.Itoa(at)+" ("+choice+")" {
			q.Reference = q.choice(at)
			return q
		}
	}
	if len(choices) == 0 {
		q.Reference = q.read(reference)
	} else {
		q.Reference = q.named(reference)
	}
	return q
}

var declines = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\[invalid\]$|(i'm |i am )?sorry\b|i apologi[sz]e|as an ai\b|i (can't|cannot|can not|won't|don't know|do not know)|i('m| am) (not able|unable|not sure))`)
})

// Read takes an output, or what a scorer extracted from it.
func (q Question) Read(output string) Answer {
	if output = extract.WithoutThinking(output); declines().MatchString(normalised(output[:min(len(output), 60)])) {
		return Answer{}
	}
	return q.read(output)
}

func (q Question) read(text string) Answer {
	switch reply := (extract.Reply{Text: text}); {
	case q.isNumeric:
		if number, found := extract.FinalNumber(reply); found {
			return Answer{Key: number.Exact(), Shown: number.Text}
		}
		return Answer{}
	case len(q.choices) > 0:
		if at, found := extract.Choice(reply, q.choices); found {
			return q.choice(at)
		}
		return q.named(text)
	}
	if key := normalised(text); key != "" {
		return Answer{Key: key, Shown: strings.TrimSpace(text), IsFree: true}
	}
	return Answer{}
}

// named reads a text as the references are read.
func (q Question) named(text string) Answer {
	if at, known := q.naming.Index(text, q.choices); known {
		return q.choice(at)
	} else if at, err := strconv.Atoi(strings.TrimSpace(text)); err == nil && at >= 0 && at <= len(q.choices) {
		return Answer{Key: strconv.Itoa(at), Shown: strconv.Itoa(at)} // a position, which may count from 0 or from 1
	}
	return Answer{}
}

func (q Question) choice(at int) Answer {
	return Answer{Key: extract.Letter(at), Shown: extract.Letter(at) + " (" + q.choices[at] + ")"}
}

// normalised drops letter case, spacing, and the emphasis, quotes and full stop around a text.
func normalised(text string) string {
	words := strings.Fields(strings.ToLower(norm.NFKC.String(strings.ReplaceAll(text, "’", "'"))))
	return strings.TrimRight(strings.TrimLeft(strings.Join(words, " "), "*_`\"' "), "*_`\"'.!。 ")
}

// Usual returns the answer that more than half of a run's repeats gave, and their share.
func Usual(repeats []Answer) (Answer, float64) {
	counts := map[string]int{}
	for _, a := range repeats {
		counts[a.Key]++
	}
	if at := slices.IndexFunc(repeats, func(a Answer) bool { return 2*counts[a.Key] > len(repeats) }); at >= 0 {
		return repeats[at], float64(counts[repeats[at].Key]) / float64(len(repeats))
	}
	return Answer{}, 0
}
