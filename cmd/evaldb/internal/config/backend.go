package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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

// Directions says which way a program's own scores are better, and how bad they can be.
type Directions struct {
	Higher, Lower []string
	Worst         map[string]float64 `json:",omitempty"`
}

// Metric describes one of the program's scores.
func (d Directions) Metric(name, definition string) db.Metric {
	worst, isStated := d.Worst[name]
	return db.Metric{Name: name, Direction: d.Of(name), Definition: definition, Worst: db.Number{V: worst, Valid: isStated}}
}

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

// Check refuses a direction or worst value for a score that the program never reported, where it may be meant for one that has none.
func (d Directions) Check(reported []string, note func(string)) error {
	declared := slices.Concat(d.Higher, d.Lower)
	undeclared := slices.DeleteFunc(slices.Clone(reported), func(name string) bool { return slices.Contains(declared, name) })
	for _, name := range slices.Concat(declared, slices.Sorted(maps.Keys(d.Worst))) {
		if slices.Contains(reported, name) {
			continue
		}
		given := "a worst value"
		if slices.Contains(declared, name) {
			given = "a direction"
		}
		problem := fault.New("%q is given %s, but no answer has such a score%s", name, given, suggest.Hint(name, undeclared)).
			WithHint("Its scores are: %s. Correct the name or take it out; the answers are cached", cmp.Or(suggest.List(reported, 20), "none"))
		if len(undeclared) > 0 || len(reported) == 0 {
			return problem
		}
		note(problem.Error())
	}
	return nil
}

// surroundings is what a run needs from its project.
type surroundings struct {
	root     string
	backends func() *node // nil without a project file
}

// A backend's type decides which other keys it has.
type typeKey struct {
	Type string `help:"A built-in type, or a name under backends."`
}

type valeKeys struct {
	Config  string `need:".vale.ini" is:"path" help:"The path of Vale's config."`
	Version string
}

// definitionKeys are those of any entry of backends.
type definitionKeys struct {
	typeKey
	Params *node
}

// backend reads a run's backend. Settings are the run's own parameters. The faults are warnings.
func (s *section) backend(env surroundings, settings []*node) (Backend, []Fault) {
	var k typeKey
	s.decode(&k)
	s.require("type", string(Command))
	name := k.Type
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
func (l *loader) maxWords(settings []*node) (_ int, unused []Fault) {
	s := l.section(&node{kind: yaml.MappingNode, children: settings}, "params")
	k := struct {
		MaxWords int `yaml:"max_words" least:"1"`
	}{transcript.DefaultMaxWords}
	s.decode(&k)
	for _, other := range s.rest() {
		if _, slip := nearMiss(other.key, s.known); slip {
			s.unknown(other)
		} else if other.added {
			unused = append(unused, Fault{other.pos, fmt.Sprintf("%q changes nothing in a built-in summarizer", other.key), `Did you mean "max_words"?`})
		}
	}
	return k.MaxWords, unused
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
		var k valeKeys
		s.decode(&k)
		b.ValeConfig, b.ValeVersion = k.Config, k.Version
	case Command, Lines:
		b.Program = &command.Spec{Protocol: command.Protocol(kind), Dir: s.node.dir, Root: root}
		s.addProgram(&b)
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
		s.addProgram(&b)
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
	var k definitionKeys
	s.decode(&k)
	kind := s.choice(Name{k.Type, s.at("type")}, "type", backendTypes())
	b = s.builtIn(cmp.Or(BackendType(kind), Command), root)
	b.Name, defaults = n.key, s.entries(k.Params, "params")
	for _, extra := range s.rest() {
		if _, slip := nearMiss(extra.key, s.known); slip {
			s.unknown(extra)
		}
	}
	return b, slices.Concat(defaults, s.rest())
}
