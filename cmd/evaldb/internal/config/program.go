package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/cmd/evaldb/internal/backend/command"
)

type programKeys struct {
	Command     []string `need:"[python3, summarize.py]" help:"The program and its arguments. No shell splits it."`
	Deps        []Name   `help:"Further files that the program reads."`
	Ignore      []string `help:"Files that it names and that cannot change its answers, such as a log."`
	Fields      []string `help:"The item's fields that it needs."`
	Env         *node
	Secrets     []secret           `help:"Names of variables, whose values are never stored."`
	RuntimeLock *pinnedFile        `yaml:"runtime_lock"`
	Model       *modelKeys         `help:"A program's pinned weights."`
	Higher      []string           `yaml:"higher_is_better"`
	Lower       []string           `yaml:"lower_is_better"`
	Worst       map[string]float64 `help:"The worst value that a score can have, such as {rating: 1}."`
}

type modelKeys struct {
	Source, Revision, Manifest string
	Files                      []pinnedFile `entry:"a model file"`
}

type pinnedFile struct {
	Path   string `need:"uv.lock"`
	SHA256 string
}

// addProgram reads the keys of a program, adding to any that a named backend has set.
func (s *section) addProgram(b *Backend) {
	var without []string
	if b.Name != "" {
		without = append(without, "command")
	}
	if b.Name != "" && s.node.child("model").is(yaml.ScalarNode) {
		without = append(without, "model") // under a named backend, "model: small" is one of the model's own keys
	}
	if b.Type != Command {
		without = append(without, "fields")
	}
	var k programKeys
	s.decode(&k, without...)
	if n := s.node.child("command"); k.Command != nil && strings.ContainsAny(n.text, " \t") {
		s.fault(n.pos, "No shell splits it. Write: command: ["+strings.Join(strings.Fields(n.text), ", ")+"]", "command must be a list of arguments")
	}
	b.Program.Command, b.Program.Fields = append(b.Program.Command, k.Command...), append(b.Program.Fields, k.Fields...)
	s.addFiles(b.Program, k)
	s.addVariables(b.Program, k)
	d := &b.Directions
	d.Higher, d.Lower = append(d.Higher, k.Higher...), append(d.Lower, k.Lower...)
	if len(k.Worst) > 0 {
		d.Worst = maps.Collect(maps.All(d.Worst)) // a named backend's own stay as they are
		maps.Copy(d.Worst, k.Worst)
	}
	for _, name := range d.Higher {
		if slices.Contains(d.Lower, name) {
			s.fault(s.at("lower_is_better"), "Keep one", "%s is given both directions", name)
		}
	}
}

// addFiles adds what a program depends on to spec, whose Dir may be another file's.
func (s *section) addFiles(spec *command.Spec, k programKeys) {
	path := func(declared string) string {
		from, _ := filepath.Abs(spec.Dir)
		to, _ := filepath.Abs(s.node.resolve(declared))
		if relative, err := filepath.Rel(from, to); err == nil && declared != "" && !filepath.IsAbs(declared) {
			return relative
		}
		return declared
	}
	for _, dep := range k.Deps {
		if dep.Value != "" {
			spec.Deps = append(spec.Deps, path(dep.Value))
		}
	}
	for _, pattern := range k.Ignore {
		if strings.ContainsAny(pattern, `/\`) {
			pattern = path(pattern)
		}
		spec.Ignore = append(spec.Ignore, pattern)
	}
	if lock := k.RuntimeLock; lock != nil {
		spec.RuntimeLock = &command.PinnedFile{Path: path(lock.Path), SHA256: lock.SHA256}
	}
	if model := k.Model; model != nil {
		spec.Model = &command.Model{Source: model.Source, Revision: model.Revision, Manifest: path(model.Manifest)}
		for _, file := range model.Files {
			spec.Model.Files = append(spec.Model.Files, command.PinnedFile{Path: path(file.Path), SHA256: file.SHA256})
		}
	}
}

func (s *section) addVariables(spec *command.Spec, k programKeys) {
	for _, variable := range s.entries(k.Env, "env") {
		if !isVariable(variable.key) || variable.isNull() {
			s.fault(variable.pos, "Write env: {NAME: value}. To pass on one of your own variables, list it under secrets", "each entry of env needs a name and a value")
		}
		if spec.Env == nil {
			spec.Env = map[string]string{}
		}
		spec.Env[variable.key] = s.text(variable, "env "+variable.key)
	}
	spec.Secrets = append(spec.Secrets, plain(k.Secrets)...)
	for _, name := range spec.Secrets {
		if _, both := spec.Env[name]; both {
			s.fault(s.at("secrets"), "Take it out of env, which is hashed", "%s is under both env and secrets", name)
		}
	}
}

func isVariable(name string) bool { return name != "" && !strings.ContainsAny(name, "=$ \t\x00") }

// A secret is the name of a variable. No fault quotes one, since it may be a pasted key.
type secret string

func (l *loader) secret(n *node) secret {
	if !isVariable(n.text) {
		l.fault(n.pos, "Write secrets: [API_KEY], and set the value in the environment", "secrets must be names of variables, without values")
	}
	return secret(n.text)
}
