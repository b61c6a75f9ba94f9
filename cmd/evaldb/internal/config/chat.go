package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
	"evaldb/internal/textfile"
)

// addChat reads the keys of a hosted model, over any that a named backend has set.
func (s *section) addChat(spec *chat.Spec) {
	spec.BaseURL, spec.Model = cmp.Or(s.text("base_url"), spec.BaseURL), cmp.Or(s.text("model"), spec.Model)
	s.refuse("api_key", "would put a secret in a file", "Set it in the environment, and name its variable: secrets: [OPENAI_API_KEY]")
	if names := s.secrets(); len(names) > 1 || len(names) == 1 && strings.ContainsRune(names[0], '-') {
		s.fault(s.at("secrets"), "Write secrets: [OPENAI_API_KEY], and set the value in the environment", "secrets must name the one variable that holds the key")
	} else if len(names) == 1 {
		spec.KeyVariable = names[0]
	}
	s.template("system", &spec.System)
	s.template("prompt", &spec.Prompt)
	if price := s.sub("price"); price.present {
		price.require("input", "0.15")
		price.require("output", "0.60")
		spec.Price = &backend.Price{Input: *cmp.Or(price.number("input"), new(0.0)), Output: *cmp.Or(price.number("output"), new(0.0)), CachedInput: price.number("cached_input")}
		if price.close(); min(spec.Price.Input, spec.Price.Output, *cmp.Or(spec.Price.CachedInput, new(0.0))) < 0 {
			s.fault(s.at("price"), "Give dollars for a million tokens", "a price is negative")
		}
	}
	spec.RequestsPerMinute = float64(s.count("requests_per_minute", 1, int(spec.RequestsPerMinute)))
	if s.get("retries") != nil {
		spec.Retries = new(s.count("retries", 0, 0))
	}
}

// isInline tells a prompt that is written out from the path of one.
func isInline(n *node) bool {
	_, absent := os.Stat(n.resolve(n.text))
	return absent != nil && (strings.Contains(n.text, "{{") || strings.ContainsAny(n.text, " \n") && !slices.Contains([]string{".txt", ".md", ".j2"}, filepath.Ext(n.text)))
}

func (s *section) template(key string, into *prompt.Template) {
	name, source := s.at(key).String(), s.text(key)
	if source == "" {
		return
	}
	var err error
	if n := s.get(key); !isInline(n) {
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

func (l *loader) judge(n *node, env surroundings) Scorer {
	s := l.document(n, "the judge")
	defer s.close()
	s.require("metric", "helpful")
	s.require("backend", "{type: openai, model: gpt-4o-mini, prompt: rubric.txt}")
	s.text("id")
	s.text("description")
	judge := Scorer{ID: s.name("metric"), Options: s.options(), Against: s.name("against")}
	rubric := s.rubric(judge.Against.Value != "")
	faults := len(s.faults)
	judge.Backend, _ = s.sub("backend").backend(env, s.sub("params").node.children)
	judge.Backend.Directions = Directions{Higher: []string{rubric.Metric}}
	if rubric.LowerIsBetter = s.flag("lower_is_better", false); rubric.LowerIsBetter {
		judge.Backend.Directions = Directions{Lower: []string{rubric.Metric}}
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

func (s *section) rubric(pairwise bool) *chat.Rubric {
	r := &chat.Rubric{Metric: s.name("metric").Value, Choices: s.sub("choices").numbers(), Pairwise: pairwise}
	switch scale := s.texts("scale"); {
	case r.Choices != nil && scale != nil:
		s.fault(s.at("scale"), "Keep one", "the judge has both choices and a scale")
	case scale != nil:
		var lowKnown, highKnown bool
		r.Low, lowKnown = finite(scale[0])
		if r.High, highKnown = finite(scale[len(scale)-1]); len(scale) != 2 || !lowKnown || !highKnown || r.Low >= r.High {
			s.fault(s.at("scale"), "Write it as scale: [1, 5]", "scale must be the lowest and the highest rating")
		}
	case r.Choices == nil && pairwise:
		r.Choices = map[string]float64{"A": 1, "tie": 0.5, "B": 0}
	case len(r.Choices) < 2 && s.present:
		s.fault(s.node.pos, "Add choices: {yes: 1, no: 0} or scale: [1, 5]", "the judge needs two or more choices, or a scale")
	}
	return r
}
