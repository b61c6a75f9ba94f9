package prose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"evaldb/internal/edits"
)

// A Change is the passage around some edits, parsed without and with them.
type Change struct {
	Before, After *Document

	whole *Document
	edits []edits.Edit // in order, by offsets in Before
}

// Change tries edits on the document. It fails if they overlap or lie outside it.
func (d *Document) Change(list []edits.Edit) (Change, error) {
	list, err := edits.Order(list)
	if err != nil {
		return Change{}, err
	}
	var extent edits.Range
	if len(list) > 0 {
		extent = edits.Extent(list)
	}
	// An edit can join its block to either neighbour, or open a fence that swallows the next.
	first, next := d.cutsAround(extent)
	first = max(first-1, 0)
	passage := d.between(first, next+1)
	edited, err := edits.ApplyWithin(d.text, passage, list)
	if err != nil {
		return Change{}, err
	}
	original, lead := passage.Of(d.text), d.cuts[first].lead
	if passage.Start > 0 {
		lead = "\n" + lead // so that a rule here is not taken for front matter
	}
	var definitions string
	if len(d.definitions) > 0 {
		definitions = d.definitionsFor(original+edited, Parse(lead+original, d.format))
	}
	for i := range list {
		list[i].Start += len(lead) - passage.Start
		list[i].End += len(lead) - passage.Start
	}
	return Change{Parse(lead+original+definitions, d.format), Parse(lead+edited+definitions, d.format), d, list}, nil
}

var labelPattern = pattern(`\[([^\[\]]+)\]`)

// definitionsFor writes out the link definitions that text needs from outside its passage.
func (d *Document) definitionsFor(text string, passage *Document) string {
	needed := map[string]bool{}
	for _, match := range labelPattern().FindAllStringSubmatch(text, -1) {
		label := normalLabel(match[1])
		_, defined := d.definitions[label]
		if _, inPassage := passage.definitions[label]; defined && !inPassage {
			needed[label] = true
		}
	}
	var definitions strings.Builder
	for _, label := range slices.Sorted(maps.Keys(needed)) {
		fmt.Fprintf(&definitions, "\n\n[%s]: <%s>", label, d.definitions[label])
	}
	return definitions.String()
}

// A Break names a way in which edits damage Markdown.
type Break string

// The breaks. Cleanly adding or removing markup is none.
const (
	Intact         Break = ""
	FrontMatter    Break = "front-matter"    // it no longer closes, or is no longer YAML
	BlockStructure Break = "block-structure" // untouched text leaves or enters a heading, list, quote, table or code block
	LinkDefinition Break = "link-definition" // a label that is in use loses its definition
	StrayMarkup    Break = "stray-markup"    // half of an emphasis, code span, link or tag shows as text
)

// Break returns the first way in which the change damages the Markdown, or Intact.
func (c Change) Break() Break {
	switch {
	case c.whole.format != Markdown:
		return Intact
	case c.Before.hasSoundFrontMatter() && !c.After.hasSoundFrontMatter() && !c.removesFrontMatter():
		return FrontMatter
	case c.movesUntouchedText():
		return BlockStructure
	case c.losesDefinition():
		return LinkDefinition
	case c.After.count(strayPattern()) > c.Before.count(strayPattern()) || c.After.unpairedBrackets() > c.Before.unpairedBrackets(),
		len(c.After.Links) < len(c.Before.Links) && c.After.count(labelPattern()) > c.Before.count(labelPattern()):
		return StrayMarkup
	}
	return Intact
}

func (d *Document) hasSoundFrontMatter() bool {
	if d.frontMatter == 0 {
		return false
	}
	text := strings.TrimSpace(strings.TrimPrefix(d.text[:d.frontMatter], byteOrderMark))
	body := text[3 : len(text)-3]
	var root yaml.Node
	return text[0] == '+' || strings.TrimSpace(body) == "" || yaml.Unmarshal([]byte(body), &root) == nil
}

func (c Change) removesFrontMatter() bool {
	return c.After.frontMatter == 0 && c.edits[0].Start == 0 && c.edits[0].End >= len(strings.TrimSpace(c.Before.text[:c.Before.frontMatter]))
}

func (c Change) movesUntouchedText() bool {
	before, after := c.Before.kindOfEachByte(), c.After.kindOfEachByte()
	from, shift := 0, 0
	for _, e := range append(slices.Clip(c.edits), edits.Replace(len(before), len(before), "")) {
		for i, r := range c.Before.text[from:e.Start] {
			if before[from+i] != after[from+i+shift] && isAlphanumeric(r) {
				return true
			}
		}
		from, shift = e.End, shift+e.Growth()
	}
	return false
}

func (d *Document) kindOfEachByte() []regionKind {
	kinds := make([]regionKind, len(d.text))
	for _, r := range d.regions {
		for i := r.Start; i < r.End; i++ {
			kinds[i] = r.kind
		}
	}
	return kinds
}

func (c Change) losesDefinition() bool {
	for label := range c.Before.definitions {
		_, kept := c.After.definitions[label]
		// Renaming a label together with its uses is judged by those uses.
		if !kept && c.whole.usedLabels[label] && !c.Before.usedLabels[label] {
			return true
		}
	}
	return false
}

// Marks that would be markup if their other half were there. "2 * 3" and snake_case are not.
var strayPattern = pattern("`+|\\*\\*+|\\*[^\\s\\d]|[^\\s\\d]\\*|__+|\\b_|_\\b|~~|\\]\\s?\\(|\\]\\[|<[a-zA-Z/!]")

// count returns how often something appears in the text that the document shows as written.
func (d *Document) count(something *regexp.Regexp) int {
	count := 0
	for _, r := range d.editable {
		count += len(something.FindAllStringIndex(r.Of(d.text), -1))
	}
	return count
}

func (d *Document) unpairedBrackets() int {
	open := 0
	for _, r := range d.editable {
		open += strings.Count(r.Of(d.text), "[") - strings.Count(r.Of(d.text), "]")
	}
	return max(open, -open)
}
