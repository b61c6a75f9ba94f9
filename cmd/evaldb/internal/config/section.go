package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A section is a mapping that is being read. It remembers which keys were decoded, so that
// the rest are the unknown ones. An absent or mistyped section reads as empty,
// and a key set to null as absent.
type section struct {
	*loader
	node    *node
	label   string // what messages call it
	present bool
	known   []string
}

func (l *loader) section(n *node, label string) *section {
	s := &section{loader: l, node: n, label: label, present: n.is(yaml.MappingNode)}
	if !s.present {
		if !n.isNull() {
			l.fault(n.pos, "Write it as {key: value}, with a space after each colon", "%s must be keys and values, not %s", label, describe(n))
		}
		s.node = &node{}
	}
	return s
}

// entries returns the values of a mapping, which may be absent.
func (l *loader) entries(n *node, label string) []*node { return l.section(n, label).node.children }

// document is section for a config that must not be empty.
func (l *loader) document(n *node, label string) *section {
	if n != nil && n.isNull() {
		l.fault(n.pos, "Write its keys, starting with id", "%s is empty", label)
	}
	return l.section(n, label)
}

func (s *section) has(key string) bool { return !s.node.child(key).isNull() }

// at is the position of key, or of the section if it lacks it.
func (s *section) at(key string) Position { return cmp.Or(s.node.child(key), s.node).pos }

// require faults on a key that is absent or empty, showing example as its value.
func (s *section) require(key, example string) (given bool) {
	n := s.node.child(key)
	given = !n.isNull() && (strings.TrimSpace(n.text) != "" || len(n.children) > 0)
	if s.present && !given {
		s.fault(s.at(key), fmt.Sprintf("Add it, as in %s: %s", key, example), "%s has no %s", s.label, key)
	}
	return given
}

// refuse faults on a key that belongs elsewhere.
func (s *section) refuse(key, why, wayOut string) {
	if n := s.node.child(key); n != nil {
		s.fault(n.pos, wayOut, "%s %s", key, why)
		s.known = append(s.known, key)
	}
}

// rest returns the entries that no struct has declared.
func (s *section) rest() []*node {
	return slices.DeleteFunc(slices.Clone(s.node.children), func(n *node) bool { return slices.Contains(s.known, n.key) })
}

func (s *section) close() {
	for _, n := range s.rest() {
		s.unknown(n)
	}
}

func (s *section) unknown(n *node) {
	s.fault(n.pos, chooseFrom(n.key, s.known), "unknown key %q in %s", n.key, s.label)
}

func (l *loader) distinct(names []Name, what string) {
	seen := map[string]Position{}
	for _, name := range names {
		if first, ok := seen[name.Value]; ok && name.Value != "" {
			l.fault(name.Pos, "Rename or remove one of them", "%s %q is already at %s", what, name.Value, first)
		} else {
			seen[name.Value] = name.Pos
		}
	}
}
