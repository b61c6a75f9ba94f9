package content

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/internal/extract"
	"evaldb/internal/prompt"
)

// ScoredChoicesField is the field of an answer that lists its ScoredChoices. Its name makes it the run's own.
const ScoredChoicesField = "choice_logprobs"

// ScoredChoice is a continuation that a model was asked for the likelihood of.
type ScoredChoice struct {
	Text    string  `json:"text,omitzero"`
	LogProb float64 `json:"logprob"`
}

// Choice is one of the answers that an item offers.
type Choice struct {
	Letter, Text string
	Right        bool
}

// Pick is what one answer made of a choice.
type Pick struct {
	Scored  bool // it has a LogProb
	LogProb float64
	Chosen  bool
	// ChosenByLength is the likeliest for each character, which acc_norm goes by.
	ChosenByLength bool
}

func scoredChoicesIn(metadata object) (scored []ScoredChoice) {
	parse(metadata[ScoredChoicesField], &scored)
	return scored
}

func letterOf(i int) string {
	if i >= 26 {
		return strconv.Itoa(i + 1)
	}
	return string(rune('A' + i))
}

// ListedChoices also reads the list that a CSV cell holds as text. Any other text alone lists none.
func (d Description) ListedChoices() []string {
	if len(d.Choices) != 1 {
		return d.Choices
	}
	cell, _ := jsontext.AppendQuote(nil, d.Choices[0])
	choices, _ := prompt.List(cell)
	return choices
}

// MarkRight marks the options that a reference names, unless the harness has said which is right.
func (s *Sheet) MarkRight(reference string, naming extract.Naming) {
	var texts []string
	for _, option := range s.Options {
		if texts = append(texts, option.Text); option.Right {
			return
		}
	}
	for one := range strings.SplitSeq(reference, " | ") {
		at, known := naming.Index(one, texts)
		if label := slices.Index(s.labels, strings.TrimSpace(one)); label >= 0 && !known {
			at, known = label, true
		}
		if known && at < len(s.Options) {
			s.Options[at].Right = true
		}
	}
}

func (s *Sheet) setOptions(format string, scored []ScoredChoice) {
	choices := s.Choices
	if listed := s.ListedChoices(); len(listed) > 1 {
		choices, s.Choices = listed, listed
	}
	// What was scored counts, unless it only stands for the item's choices, as letters or a shared ending do.
	if len(scored) > 0 {
		standsFor, inOrder := len(scored) == len(choices), true
		choices = nil
		for i, c := range scored {
			text := strings.TrimSpace(c.Text)
			choices, inOrder = append(choices, text), inOrder && strings.Trim(text, "()") == letterOf(i)
		}
		if standsFor && (inOrder || len(slices.Compact(slices.Clone(choices))) == 1) {
			choices = s.Choices
		}
	}
	if len(choices) < 2 { // one text that lists them all has its own letters
		if len(choices) == 1 {
			s.Fields = append(s.Fields, Field{"choices", choices[0]})
		}
		return
	}
	for i, text := range choices {
		s.Options = append(s.Options, Choice{Letter: letterOf(i), Text: text})
		if len(s.labels) == len(choices) {
			s.Options[i].Letter = s.labels[i]
		}
	}
	if choices[0] == "" && len(s.Choices) > 0 {
		s.Fields = append(s.Fields, Field{"choices", strings.Join(s.Choices, "\n")})
	}
	// The harness's target is an index where it scored the choices. Elsewhere a number may also be a choice's text.
	number, _, _ := strings.Cut(s.Target, " (")
	index, err := strconv.Atoi(number)
	if err == nil && format == "lm-eval" && index >= 0 && index < len(choices) && choices[0] != "" &&
		(len(scored) > 0 || !s.numbered && s.optionNamed(number) < 0) {
		s.Options[index].Right = true
	}
}

// optionNamed finds the option with some letter or text. It returns -1 if there is none, or if the two readings disagree.
func (s Sheet) optionNamed(name string) int {
	name = strings.TrimSpace(name)
	byLetter := slices.IndexFunc(s.Options, func(c Choice) bool { return c.Letter == strings.Trim(name, "().") })
	byText := slices.IndexFunc(s.Options, func(c Choice) bool { return name != "" && strings.TrimSpace(c.Text) == name })
	if byLetter >= 0 && (byText < 0 || byText == byLetter) {
		return byLetter
	} else if byLetter < 0 {
		return byText
	}
	return -1
}

func (s Sheet) picksOf(scored []ScoredChoice, said string) []Pick {
	picks := make([]Pick, len(s.Options))
	if len(scored) == 0 || len(scored) != len(picks) {
		at := s.optionNamed(said)
		if at < 0 {
			return nil
		}
		picks[at].Chosen = true
		return picks
	}
	perCharacter := func(i int) float64 {
		// The harness counts the choice without the space that joins it to the question.
		return scored[i].LogProb / float64(utf8.RuneCountInString(strings.TrimPrefix(scored[i].Text, " ")))
	}
	best, bestByLength := 0, 0
	for i, c := range scored {
		picks[i] = Pick{Scored: true, LogProb: c.LogProb}
		if c.LogProb > scored[best].LogProb {
			best = i
		}
		if perCharacter(i) > perCharacter(bestByLength) {
			bestByLength = i
		}
	}
	picks[best].Chosen, picks[bestByLength].ChosenByLength = true, scored[0].Text != ""
	return picks
}
