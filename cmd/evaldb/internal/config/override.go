package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/internal/suggest"
)

// override applies PATH=VALUE to the project's tree, before that is read, so an
// overridden value is checked like any other. The value is YAML.
func (l *loader) override(root *node, assignment string) {
	path, text, ok := strings.Cut(assignment, "=")
	path = strings.TrimSpace(path)
	pos := Position{File: "--set " + path}
	if steps := strings.Split(path, "."); !ok || slices.Contains(steps, "") || len(steps) > maxDepth {
		l.fault(pos, "Write it as in --set runs.mine.params.max_words=80", "expected PATH=VALUE")
		return
	}
	for parent := root; ; {
		if parent.isNull() {
			parent.kind, parent.tag = yaml.MappingNode, "!!map"
		}
		target, rest := parent.step(path)
		if target == nil {
			key, after, _ := strings.Cut(path, ".")
			if parent.is(yaml.SequenceNode) {
				l.fault(pos, chooseFrom(key, parent.labels()), "%s has no entry %q", parent.key, key)
				return
			}
			if !parent.is(yaml.MappingNode) {
				l.fault(pos, "End the path at "+parent.key, "%s is a single value, so it has no key %q", parent.key, key)
				return
			}
			target, rest = &node{kind: yaml.ScalarNode, tag: "!!null", pos: pos, dir: parent.dir, added: true}, after
			parent.set(key, target)
		}
		if rest != "" {
			parent, path = target, rest
			continue
		}
		if value := l.parse(text, parent.dir, func(int) Position { return pos }); value != nil {
			value.key, value.added = target.key, target.added
			*target = *value
		}
		return
	}
}

// slips warns of each parameter that a --set flag adds beside one of nearly its
// name. They cannot be refused: top_k beside top_p is no slip.
func slips(params []*node) (warnings []Fault) {
	var written []string
	for _, param := range params {
		if !param.added {
			written = append(written, param.key)
		}
	}
	for _, param := range params {
		if param.added && !slices.Contains(written, param.key) {
			if closest, ok := suggest.Closest(param.key, written); ok {
				warnings = append(warnings, Fault{param.pos, fmt.Sprintf("adds the parameter %q, and leaves %q as it is", param.key, closest), chooseFrom(param.key, written)})
			}
		}
		warnings = append(warnings, slips(param.children)...)
	}
	return warnings
}

// labels are what a path calls n's children: keys, or a list entry's id, name, metric or index.
func (n *node) labels() []string {
	labels := make([]string, len(n.children))
	for i, child := range n.children {
		if labels[i] = child.key; n.is(yaml.SequenceNode) {
			labels[i] = cmp.Or(child.child("id"), child.child("name"), child.child("metric"), &node{text: strconv.Itoa(i)}).text
		}
	}
	// An id that several materializations share is told apart as ID/DATASET.
	ids := slices.Clone(labels)
	for i, child := range n.children {
		if dataset := child.child("source").child("dataset_id"); dataset != nil && slices.Contains(slices.Concat(ids[:i], ids[i+1:]), ids[i]) {
			labels[i] = onDataset(ids[i], dataset.text)
		}
	}
	return labels
}

// step follows the longest label that starts path, since an id may hold dots.
func (n *node) step(path string) (child *node, rest string) {
	longest := 0
	for i, label := range n.labels() {
		if after, ok := strings.CutPrefix(path+".", label+"."); ok && len(label) > longest {
			child, rest, longest = n.children[i], strings.TrimSuffix(after, "."), len(label)
		}
	}
	first, after, _ := strings.Cut(path, ".")
	if i, err := strconv.Atoi(first); child == nil && err == nil && n.is(yaml.SequenceNode) && i >= 0 && i < len(n.children) {
		return n.children[i], after
	}
	return child, rest
}

func (n *node) set(key string, value *node) {
	value.key = key
	n.children = append(slices.DeleteFunc(n.children, func(c *node) bool { return c.key == key }), value)
}
