package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/cmd/evaldb/internal/backend/chat"
	"evaldb/cmd/evaldb/internal/backend/command"
	"evaldb/db"
	"evaldb/internal/chatapi"
	"evaldb/internal/fault"
	"evaldb/internal/prompt"
	"evaldb/internal/suggest"
	"evaldb/internal/transcript"
)

// BackendType is what runs, once a named backend has been resolved.
type BackendType string

// The backend types.
const (
	Command  BackendType = "command"
	Lines    BackendType = "lines"
	Vale     BackendType = "vale"
	Lead     BackendType = "lead"
	Centroid BackendType = "centroid"
)

func backendTypes() []string {
	types := []string{string(Command), string(Lines), string(Vale), string(Lead), string(Centroid)}
	for _, provider := range chatapi.Providers() {
		types = append(types, string(provider))
	}
	return types
}

func isProvider(name string) bool {
	return slices.Contains(chatapi.Providers(), chatapi.Provider(name))
}

// Backend is what makes a run's results.
type Backend struct {
	Type BackendType
	Name string // under backends in evaldb.yaml, if it came from there
	Pos  Position

	// Params holds params, and the keys at a run's top level and under a named backend that belong to the model.
	Params   backend.Params
	Chunking transcript.Chunking

	Program     *command.Spec // Command and Lines
	Chat        *chat.Spec    // a hosted model
	Directions  Directions    // Command: of the scores that it reports
	MaxWords    int           // Lead and Centroid
	ValeConfig  string        // Vale: a path
	ValeVersion string        // Vale: may be empty
}

// Directions says which way a program's own scores are better.
type Directions struct{ Higher, Lower []string }

// Of returns the direction of a score: as declared, or else by its well-known name.
func (d Directions) Of(name string) db.Direction {
	switch {
	case slices.Contains(d.Higher, name):
		return db.Higher
	case slices.Contains(d.Lower, name):
		return db.Lower
	}
	return db.KnownDirection(name)
}

// Check refuses a direction for a score that the program never reported, where it may be meant for one that has none.
func (d Directions) Check(reported []string, note func(string)) error {
	declared := slices.Concat(d.Higher, d.Lower)
	undeclared := slices.DeleteFunc(slices.Clone(reported), func(name string) bool { return slices.Contains(declared, name) })
	for _, name := range declared {
		if slices.Contains(reported, name) {
			continue
		}
		problem := fault.New("%q is given a direction, but no answer has such a score%s", name, suggest.Hint(name, undeclared)).
			WithHint("Its scores are: %s. Correct the name or take it out; the answers are cached", cmp.Or(suggest.List(reported, 20), "none"))
		if len(undeclared) > 0 || len(reported) == 0 {
			return problem
		}
		note(problem.Error())
	}
	return nil
}

func (s *section) addDirections(d *Directions) {
	d.Higher, d.Lower = append(d.Higher, s.texts("higher_is_better")...), append(d.Lower, s.texts("lower_is_better")...)
	for _, name := range d.Higher {
		if slices.Contains(d.Lower, name) {
			s.fault(s.at("lower_is_better"), "Keep one", "%s is given both directions", name)
		}
	}
}

// surroundings is what a run needs from its project.
type surroundings struct {
	root     string
	backends func() *node // nil without a project file
}

// backend reads a run's backend. Settings are the run's own parameters. The faults are warnings.
func (s *section) backend(env surroundings, settings []*node) (Backend, []Fault) {
	if len(s.node.children) > 0 {
		s.require("type", string(Command))
	}
	name := s.text("type")
	var b Backend
	var defaults []*node
	if slices.Contains(backendTypes(), name) && !(isProvider(name) && env.backends != nil && env.backends().child(name) != nil) {
		b = s.builtIn(BackendType(name), env.root)
		s.close()
	} else if name != "" {
		b, defaults = s.named(name, env)
		settings = append(settings, s.rest()...)
	}
	if b.Pos = s.at("type"); b.Chat != nil && b.Chat.Model == "" {
		s.fault(b.Pos, "Add it, as in model: gpt-4o-mini", "the backend has no model")
	}
	b.Params = s.params(defaults)
	maps.Copy(b.Params, s.params(settings))
	all := slices.Concat(settings, defaults)
	if at := slices.IndexFunc(all, func(n *node) bool { return n.added }); b.Type == Vale && at >= 0 {
		s.fault(all[at].pos, "Change the rules in Vale's own config", "Vale takes no parameters, so %q would change nothing", all[at].key)
	}
	if b.Type != Lead && b.Type != Centroid {
		return b, slips(all)
	}
	var unused []Fault
	b.MaxWords, unused = s.maxWords(all)
	return b, unused
}

// maxWords also warns of a --set flag that adds any other parameter.
func (l *loader) maxWords(settings []*node) (words int, unused []Fault) {
	s := l.section(&node{kind: yaml.MappingNode, children: settings}, "params")
	words = s.count("max_words", 1, transcript.DefaultMaxWords)
	for _, other := range s.rest() {
		if _, slip := nearMiss(other.key, s.known); slip {
			s.unknown(other)
		} else if other.added {
			unused = append(unused, Fault{other.pos, fmt.Sprintf("%q changes nothing in a built-in summarizer", other.key), `Did you mean "max_words"?`})
		}
	}
	return words, unused
}

func (s *section) builtIn(kind BackendType, root string) Backend {
	b := Backend{Type: kind}
	if isProvider(string(kind)) {
		b.Chat, b.Directions.Lower = &chat.Spec{Endpoint: chatapi.Endpoint{Provider: chatapi.Provider(kind)}}, chat.LowerIsBetter
		b.Chat.Prompt, _ = prompt.Parse("", "{{input}}")
		s.addChat(b.Chat)
	}
	switch kind {
	case Vale:
		s.require("config", ".vale.ini")
		b.ValeConfig, b.ValeVersion = s.path("config"), s.text("version")
	case Command, Lines:
		s.require("command", "[python3, summarize.py]")
		b.Program = &command.Spec{Protocol: command.Protocol(kind), Dir: s.node.dir, Root: root, Command: s.texts("command")}
		if n := s.get("command"); n.is(yaml.ScalarNode) && strings.ContainsAny(n.text, " \t") {
			s.fault(n.pos, "No shell splits it. Write: command: ["+strings.Join(strings.Fields(n.text), ", ")+"]", "command must be a list of arguments")
		}
		s.addInputs(b.Program, false)
		s.addDirections(&b.Directions)
	}
	return b
}

// named resolves a backend of the project file, adding the inputs that s declares to it.
func (s *section) named(name string, env surroundings) (b Backend, defaults []*node) {
	var definitions *node
	if env.backends != nil {
		definitions = env.backends()
	}
	definition := definitions.child(name)
	if definition == nil {
		known := backendTypes()
		for _, other := range cmp.Or(definitions, &node{}).children {
			known = append(known, other.key)
		}
		s.fault(s.at("type"), chooseFrom(name, known)+"\nOr define it in "+ProjectFile+": backends: {"+name+": {command: [...]}}", "unknown backend type %q", name)
		return Backend{}, nil
	}
	b, defaults = s.definition(definition, env.root)
	s.refuse("command", "is set by the named backend", "Use type: command to run another")
	if b.Program != nil {
		s.addInputs(b.Program, true)
		s.addDirections(&b.Directions)
	} else if b.Chat != nil {
		s.addChat(b.Chat)
	}
	return b, defaults
}

// definition reads an entry of backends. Its other keys are defaults for the params of its runs.
func (l *loader) definition(n *node, root string) (b Backend, defaults []*node) {
	s := l.document(n, "backend "+n.key)
	if slices.Contains(backendTypes(), n.key) && !isProvider(n.key) {
		s.fault(n.pos, "Choose another name", "%q is already a backend type", n.key)
	}
	b = s.builtIn(BackendType(cmp.Or(s.choice("type", backendTypes()...), string(Command))), root)
	b.Name = n.key
	defaults = s.sub("params").node.children
	for _, extra := range s.rest() {
		if _, slip := nearMiss(extra.key, s.known); slip {
			s.unknown(extra)
		}
	}
	return b, slices.Concat(defaults, s.rest())
}

// addInputs adds what a program depends on to spec, whose Dir may be another file's.
func (s *section) addInputs(spec *command.Spec, named bool) {
	path := func(declared string) string {
		from, _ := filepath.Abs(spec.Dir)
		to, _ := filepath.Abs(s.node.resolve(declared))
		if relative, err := filepath.Rel(from, to); err == nil && declared != "" && !filepath.IsAbs(declared) {
			return relative
		}
		return declared
	}
	pinned := func(file *section) command.PinnedFile {
		defer file.close()
		file.require("path", "uv.lock")
		return command.PinnedFile{Path: path(file.text("path")), SHA256: file.text("sha256")}
	}
	for _, dep := range s.names("deps") {
		if dep.Value != "" {
			spec.Deps = append(spec.Deps, path(dep.Value))
		}
	}
	for _, pattern := range s.texts("ignore") {
		if strings.ContainsAny(pattern, `/\`) {
			pattern = path(pattern)
		}
		spec.Ignore = append(spec.Ignore, pattern)
	}
	if spec.Protocol == command.Command {
		spec.Fields = append(spec.Fields, s.texts("fields")...)
	}
	s.addVariables(spec)
	if lock := s.sub("runtime_lock"); lock.present {
		spec.RuntimeLock = new(pinned(lock))
	}
	if named && s.node.child("model").is(yaml.ScalarNode) {
		return // under a named backend, "model: small" is one of the model's own keys
	}
	if model := s.sub("model"); model.present {
		spec.Model = &command.Model{Source: model.text("source"), Revision: model.text("revision"), Manifest: path(model.text("manifest"))}
		for _, file := range model.list("files") {
			spec.Model.Files = append(spec.Model.Files, pinned(s.section(file, "a model file")))
		}
		model.close()
	}
}

func (s *section) addVariables(spec *command.Spec) {
	for _, variable := range s.sub("env").node.children {
		if !isVariable(variable.key) || variable.isNull() {
			s.fault(variable.pos, "Write env: {NAME: value}. To pass on one of your own variables, list it under secrets", "each entry of env needs a name and a value")
		}
		if spec.Env == nil {
			spec.Env = map[string]string{}
		}
		spec.Env[variable.key] = s.scalar(variable, "env "+variable.key)
	}
	spec.Secrets = append(spec.Secrets, s.secrets()...)
	for _, name := range spec.Secrets {
		if _, both := spec.Env[name]; both {
			s.fault(s.at("secrets"), "Take it out of env, which is hashed", "%s is under both env and secrets", name)
		}
	}
}

func isVariable(name string) bool { return name != "" && !strings.ContainsAny(name, "=$ \t\x00") }

// secrets never quotes an entry, which may be a pasted key.
func (s *section) secrets() (names []string) {
	for _, secret := range s.list("secrets") {
		if !secret.is(yaml.ScalarNode) || !isVariable(secret.text) {
			s.fault(secret.pos, "Write secrets: [API_KEY], and set the value in the environment", "secrets must be names of variables, without values")
		}
		names = append(names, secret.text)
	}
	return names
}
