package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxCombinations = 1000

// backendKeys are those that a matrix sets under backend. Any other is one of params.
var backendKeys = strings.Fields("type model prompt system base_url secrets price command")

// runs reads a run's config: one run or, with a matrix, one for each combination of its values.
func (l *loader) runs(n *node, env surroundings) (runs []Run) {
	matrix := l.section(n.child("matrix"), "matrix")
	if len(matrix.node.children) == 0 {
		return []Run{l.run(n, env)}
	}
	combinations := []*node{n}
	for _, axis := range matrix.node.children {
		matrix.require(axis.key, "[small, large]")
		values := axis.items()
		if len(combinations)*len(values) > maxCombinations {
			l.fault(axis.pos, "Split it, or try fewer values", "the matrix makes more than %d runs", maxCombinations)
			return nil
		}
		var longer []*node
		for _, base := range combinations {
			for i, value := range values {
				run := base.with(axis.key, value)
				if id := run.child("id"); id != nil && len(values) > 1 {
					run.set("id", &node{kind: yaml.ScalarNode, pos: value.pos, text: id.text + "-" + labelOf(axis.key, value, i)})
				}
				longer = append(longer, run)
			}
		}
		combinations = longer
	}
	var ids []Name
	for _, combination := range combinations {
		faults := len(l.faults)
		run := l.run(combination, env)
		if runs, ids = append(runs, run), append(ids, run.ID); len(l.faults) > faults {
			return runs // the others would repeat its faults
		}
	}
	l.distinct(ids, "run")
	return runs
}

// with returns a copy of a run in which a key of a matrix has a value. A mapping with a name sets each of its other keys.
func (n *node) with(key string, value *node) *node {
	run := n.copy()
	if value.child("name") != nil {
		for _, member := range value.children {
			if member.key != "name" {
				run = run.with(member.key, member)
			}
		}
		return run
	}
	part, inner, dotted := strings.Cut(key, ".")
	if !dotted || part != "backend" && part != "params" {
		part, inner = "params", key
	}
	if slices.Contains(backendKeys, key) {
		part = "backend"
	}
	within := cmp.Or(run.child(part), &node{kind: yaml.MappingNode, pos: value.pos, dir: n.dir}).copy()
	within.set(inner, value.copy())
	run.set(part, within)
	return run
}

func (n *node) copy() *node {
	copied := *n
	copied.children = slices.Clone(n.children)
	return &copied
}

// labelOf names a value within a run's name: small for a model, cot for cot.txt, and temperature_0.7.
func labelOf(key string, value *node, index int) string {
	key = key[strings.LastIndexByte(key, '.')+1:]
	label := value.text
	switch isPrompt := key == "prompt" || key == "system"; {
	case value.child("name") != nil:
		label = value.child("name").text
	case !value.is(yaml.ScalarNode) || isPrompt && isInline(value) || len(label) > 60 || key == "base_url":
		label = key + strconv.Itoa(index+1)
	case isPrompt:
		label = strings.TrimSuffix(filepath.Base(label), filepath.Ext(label))
	case key != "model" && key != "type":
		label = key + "_" + label
	}
	return strings.NewReplacer("/", "-", ":", "-", "@", "-", " ", "-").Replace(label)
}
