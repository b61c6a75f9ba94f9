package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/internal/textfile"
)

// Limits of one load. Aliases count each time they are used.
const (
	maxFileBytes = 1 << 20
	maxNodes     = 200_000
	maxTextBytes = 16 << 20
	maxDepth     = 50
)

// A node is a YAML value with aliases and merge keys resolved. Unlike a
// yaml.Node it knows its file, since one project's tree spans several.
type node struct {
	kind     yaml.Kind
	tag      string
	text     string
	children []*node
	key      string   // in the parent mapping
	pos      Position // of the key, if it has one
	dir      string   // what its paths are relative to
	added    bool     // its key comes from a --set flag, and is in no file
}

func (n *node) is(kind yaml.Kind) bool { return n != nil && n.kind == kind }

func (n *node) isNull() bool { return n == nil || n.tag == "!!null" }

// child returns the value of key, or nil if n is no mapping or lacks it.
func (n *node) child(key string) *node {
	if n.is(yaml.MappingNode) {
		if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
			return n.children[i]
		}
	}
	return nil
}

// items reads a single value as a list of one, and skips blank entries.
func (n *node) items() []*node {
	if n.is(yaml.SequenceNode) {
		return slices.DeleteFunc(slices.Clone(n.children), func(item *node) bool { return item.isNull() && item.text == "" })
	}
	if n.isNull() {
		return nil
	}
	return []*node{n}
}

func (n *node) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(n.dir, path)
}

// readFile parses a config, blaming from if it cannot be opened. It returns nil after a fault.
func (l *loader) readFile(path string, from Position) *node {
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		if from.File == path {
			l.fault(from, "Check the path", "%v", pathErr.Err)
		} else {
			l.fault(from, "Paths are relative to the file that holds them", "cannot read %s: %v", path, pathErr.Err)
		}
		return nil
	}
	if info.IsDir() || info.Size() > maxFileBytes {
		l.fault(from, "Name a YAML config; long texts belong in files under deps", "%s is not a file of at most %d MB", path, maxFileBytes>>20)
		return nil
	}
	if l.bytes += int(info.Size()); l.bytes > maxTextBytes {
		l.fault(from, "Split the project", "the configs add up to more than %d MB", maxTextBytes>>20)
		return nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		l.fault(from, "", "%v", err)
		return nil
	}
	return l.parse(text, filepath.Dir(path), func(line int) Position { return Position{path, max(line, 1)} })
}

// invisibleSpace points out the first tab or no-break space where YAML needs a plain space.
func invisibleSpace(text string) string {
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimLeft(line, " ")
		key, value, _ := strings.Cut(line, ":")
		switch {
		case strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "":
		case line[0] == '\t':
			return fmt.Sprintf("Line %d is indented with a tab", i+1)
		case strings.Contains(key, "\u00a0") || strings.HasPrefix(value, "\u00a0"):
			return fmt.Sprintf("Line %d has a no-break space, as in text copied from a web page", i+1)
		}
	}
	return ""
}

func (l *loader) parse(text, dir string, at func(line int) Position) *node {
	var documents []yaml.Node
	if err := yaml.Load([]byte(text), &documents, yaml.WithAllDocuments()); err != nil {
		line, message := 1, err.Error()
		if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
			line, message = syntax.Mark.Line, syntax.Message
		}
		wayOut := "Indent with spaces, close every bracket and quote, and put text that holds : # { or [ in quotes"
		if blank := invisibleSpace(text); blank != "" {
			wayOut = blank + "; write plain spaces there"
		}
		l.fault(at(line), wayOut, "not valid YAML: %s", message)
		return nil
	}
	converter := converter{loader: l, dir: dir, at: at}
	root := &node{kind: yaml.ScalarNode, tag: "!!null", pos: at(1), dir: dir}
	for i := range documents {
		document := converter.convert(&documents[i], 0)
		if converter.refused {
			return nil
		}
		if root.isNull() {
			root = document
		} else if !document.isNull() {
			l.fault(document.pos, "Give each config a file of its own", "a second YAML document starts here")
		}
	}
	return root
}

type converter struct {
	*loader
	dir     string
	at      func(line int) Position
	refused bool
}

func (c *converter) convert(source *yaml.Node, depth int) *node {
	if source.Kind == yaml.DocumentNode && len(source.Content) == 1 {
		source = source.Content[0]
	}
	pos := c.at(source.Line)
	if source.Kind == yaml.AliasNode {
		source = source.Alias
	}
	n := &node{kind: source.Kind, tag: source.ShortTag(), text: source.Value, pos: pos, dir: c.dir}
	c.nodes, c.bytes = c.nodes+1, c.bytes+len(n.text)
	if !c.refused && (depth > maxDepth || c.nodes > maxNodes || c.bytes > maxTextBytes) {
		c.refused = true
		c.fault(pos, "Look for an alias that holds itself or repeats other aliases",
			"the config is too large: the limits are %d levels, %d values and %d MB with aliases expanded", maxDepth, maxNodes, maxTextBytes>>20)
	}
	switch {
	case c.refused:
	case len(n.tag) > 1 && n.tag[0] == '!' && n.tag[1] != '!':
		c.fault(pos, "Write the value itself, in quotes if it starts with !", "YAML tag %q is not supported", n.tag)
	case n.kind == yaml.MappingNode:
		c.convertEntries(n, source.Content, depth+1)
	default:
		for _, item := range source.Content {
			n.children = append(n.children, c.convert(item, depth+1))
		}
	}
	return n
}

func (c *converter) convertEntries(n *node, content []*yaml.Node, depth int) {
	seen := map[string]Position{}
	var merged []*node
	for pair := range slices.Chunk(content, 2) {
		key, value := c.convert(pair[0], depth), c.convert(pair[1], depth)
		first, repeated := seen[key.text]
		switch {
		case c.refused:
			return
		case key.tag == "!!merge" && value.is(yaml.SequenceNode):
			merged = append(merged, value.children...)
		case key.tag == "!!merge":
			merged = append(merged, value)
		case !key.is(yaml.ScalarNode):
			c.fault(key.pos, "Put it in quotes", "a key must be plain text")
		case repeated:
			c.fault(key.pos, "Keep one of them", "key %q is already set at %s", key.text, first)
		default:
			seen[key.text] = key.pos
			value.key, value.pos = key.text, key.pos
			n.children = append(n.children, value)
		}
	}
	for _, defaults := range merged {
		if !defaults.is(yaml.MappingNode) {
			c.fault(defaults.pos, "Point it at keys and values", "<< cannot merge %s", describe(defaults))
			continue
		}
		for _, entry := range defaults.children {
			if _, set := seen[entry.key]; !set {
				seen[entry.key] = entry.pos
				n.children = append(n.children, entry)
			}
		}
	}
}

// toYAML turns n back into something printable, with small values on one line.
func (n *node) toYAML() *yaml.Node {
	out := &yaml.Node{Kind: n.kind, Tag: n.tag, Value: n.text}
	for _, child := range n.children {
		value := child.toYAML()
		if !child.is(yaml.ScalarNode) {
			value.Style = yaml.FlowStyle
		}
		if n.kind == yaml.MappingNode {
			out.Content = append(out.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: child.key})
		}
		out.Content = append(out.Content, value)
	}
	return out
}
