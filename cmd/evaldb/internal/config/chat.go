package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/internal/extract"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
	"evaldb/internal/textfile"
)

type chatKeys struct {
	BaseURL           string `yaml:"base_url"`
	Model             string `help:"A hosted model's name."`
	Secrets           []secret
	System            string     `help:"A template, or its path."`
	Prompt            string     `help:"A template such as {{input}}, or its path."`
	InputAs           string     `yaml:"input_as" help:"How an input that is a list of messages is sent: messages or text."`
	Price             *priceKeys `help:"Dollars for a million tokens."`
	RequestsPerMinute int        `yaml:"requests_per_minute" least:"1"`
	Retries           *int
}

type priceKeys struct {
	Input       float64  `need:"0.15"`
	Output      float64  `need:"0.60"`
	CachedInput *float64 `yaml:"cached_input"`
}

func (k *priceKeys) check(s *section) {
	if k.Input < 0 || k.Output < 0 || k.CachedInput != nil && *k.CachedInput < 0 {
		s.fault(s.node.pos, "Give dollars for a million tokens", "a price is negative")
	}
}

// addChat reads the keys of a hosted model, over any that a named backend has set.
func (s *section) addChat(spec *chat.Spec) {
	var k chatKeys
	s.decode(&k)
	spec.BaseURL, spec.Model = cmp.Or(k.BaseURL, spec.BaseURL), cmp.Or(k.Model, spec.Model)
	spec.Price, spec.Retries = cmp.Or((*backend.Price)(k.Price), spec.Price), cmp.Or(k.Retries, spec.Retries)
	spec.RequestsPerMinute = cmp.Or(float64(k.RequestsPerMinute), spec.RequestsPerMinute)
	s.refuse("api_key", "would put a secret in a file", "Set it in the environment, and name its variable: secrets: [OPENAI_API_KEY]")
	if names := plain(k.Secrets); len(names) > 1 || len(names) == 1 && strings.ContainsRune(names[0], '-') {
		s.fault(s.at("secrets"), "Write secrets: [OPENAI_API_KEY], and set the value in the environment", "secrets must name the one variable that holds the key")
	} else if len(names) == 1 {
		spec.KeyVariable = names[0]
	}
	if spec.InputAs = cmp.Or(chat.InputForm(k.InputAs), spec.InputAs); !slices.Contains([]chat.InputForm{"", chat.AsMessages, chat.AsText}, spec.InputAs) {
		s.fault(s.at("input_as"), "Write messages or text", "input_as cannot be %q", spec.InputAs)
	}
	s.template("system", k.System, &spec.System)
	s.template("prompt", k.Prompt, &spec.Prompt)
}

// isInline tells a prompt that is written out from the path of one.
func isInline(n *node) bool {
	_, absent := os.Stat(n.resolve(n.text))
	return absent != nil && (strings.Contains(n.text, "{{") || strings.ContainsAny(n.text, " \n") && !slices.Contains([]string{".txt", ".md", ".j2"}, filepath.Ext(n.text)))
}

func (s *section) template(key, source string, into *prompt.Template) {
	if source == "" {
		return
	}
	var err error
	name := s.at(key).String()
	if n := s.node.child(key); !isInline(n) {
		name = n.resolve(n.text)
		source, err = textfile.Read(name)
	}
	if err == nil {
		*into, err = prompt.Parse(name, source)
	}
	if err != nil {
		s.fault(s.at(key), "Give a file's path, relative to this one, or write the text here in quotes", "%s: %v", key, err)
	}
}

// LoadJudge reads a file for `evaldb score --judge`. against names the other run, for a judge of two outputs.
func LoadJudge(path, against string) (Scorer, error) {
	var l loader
	root := l.readFile(path, Position{File: path})
	if against != "" && root.is(yaml.MappingNode) {
		root.set("against", &node{kind: yaml.ScalarNode, text: against, pos: Position{File: "--against"}})
	}
	return finish(&l, l.judge(root, l.surroundingsOf(path)))
}

type judgeKeys struct {
	Metric          Name  `need:"helpful"`
	Backend         *node `need:"{type: openai, model: gpt-4o-mini, prompt: rubric.txt}" is:"backend"`
	ID, Description string
	optionKeys
	Against       Name               `help:"The run to judge each output against."`
	Choices       map[string]float64 `help:"Such as {yes: 1, no: 0}."`
	Scale         []string           `help:"Such as [1, 5]."`
	Categories    []string           `help:"Kinds to sort outputs into, such as [wrong_tool, gave_up, other]."`
	Where         []string           `help:"Judge only the items that meet these conditions, such as [correct=0]."`
	Params        *node
	LowerIsBetter bool `yaml:"lower_is_better"`
}

func (l *loader) judge(n *node, env surroundings) Scorer {
	s := l.document(n, "the judge")
	var k judgeKeys
	s.decodeAll(&k)
	judge := Scorer{ID: k.Metric, Options: backend.Options(k.optionKeys), Against: k.Against, Where: s.conditions(k.Where)}
	rubric := s.rubric(k)
	faults := len(s.faults)
	judge.Backend, _ = s.section(k.Backend, "backend").backend(env, s.entries(k.Params, "params"))
	judge.Backend.Directions = Directions{Higher: []string{rubric.Metric}}
	if rubric.LowerIsBetter {
		judge.Backend.Directions = Directions{Lower: []string{rubric.Metric}}
	} else if rubric.Categories != nil {
		judge.Backend.Directions = Directions{}
	}
	if b := judge.Backend; b.Chat == nil && b.Type != "" {
		s.fault(b.Pos, "Use openai, anthropic or ollama. A program goes under scorers, or to --command", "a judge cannot be of type %s", b.Type)
	} else if b.Chat != nil && len(s.faults) == faults {
		b.Chat.Rubric = rubric
		if problem, ok := errors.AsType[*fault.Error](b.Chat.CheckRubric()); ok {
			s.fault(b.Pos, problem.Hint, "judge %s: %s", rubric.Metric, problem.Message)
		}
	}
	return judge
}

func (s *section) rubric(k judgeKeys) *chat.Rubric {
	r := &chat.Rubric{Metric: k.Metric.Value, Choices: k.Choices, Categories: k.Categories, Pairwise: k.Against.Value != "", LowerIsBetter: k.LowerIsBetter}
	switch scale := k.Scale; {
	case r.Categories != nil && (r.Choices != nil || scale != nil || r.Pairwise || r.LowerIsBetter):
		s.fault(s.at("categories"), "Take out choices, scale, against and lower_is_better, or make two judges", "categories have no scores, and are of one output")
	case r.Categories != nil:
		s.checkCategories(r.Categories)
	case r.Choices != nil && scale != nil:
		s.fault(s.at("scale"), "Keep one", "the judge has both choices and a scale")
	case scale != nil:
		var lowKnown, highKnown bool
		r.Low, lowKnown = finite(scale[0])
		if r.High, highKnown = finite(scale[len(scale)-1]); len(scale) != 2 || !lowKnown || !highKnown || r.Low >= r.High {
			s.fault(s.at("scale"), "Write it as scale: [1, 5]", "scale must be the lowest and the highest rating")
		}
	case r.Choices == nil && r.Pairwise:
		r.Choices = map[string]float64{"A": 1, "tie": 0.5, "B": 0}
	case len(r.Choices) < 2 && s.present:
		s.fault(s.node.pos, "Add choices: {yes: 1, no: 0}, scale: [1, 5] or categories: [wrong_tool, gave_up]", "the judge needs two or more choices, or a scale")
	}
	return r
}

// checkCategories refuses names that a reply could not tell apart, or that could not end a metric's name.
func (s *section) checkCategories(names []string) {
	if len(names) < 2 {
		s.fault(s.at("categories"), "Write categories: [wrong_tool, gave_up, other]", "the judge needs two or more categories")
	}
	seen := map[string]bool{}
	for _, name := range names {
		folded := extract.FoldCategory(name)
		isOdd := func(r rune) bool { return r != ' ' && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) }
		if folded == "" || folded != strings.TrimSpace(folded) || strings.ContainsFunc(folded, isOdd) {
			s.fault(s.at("categories"), "Use words with spaces, hyphens or underscores between them, and describe them in the prompt", "%q cannot name a category", name)
		} else if seen[folded] {
			s.fault(s.at("categories"), "Keep one", "the category %q is there twice", name)
		}
		seen[folded] = true
	}
}
