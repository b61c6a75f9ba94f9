package prose

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"evaldb/internal/edits"
)

var (
	// What the parser leaves in text although it is not prose. The groups are: escapes and entities;
	// footnote marks, alert marks and heading IDs; template expressions and inline math.
	specialPattern = pattern(`(\\[[:punct:]]|&#?\w{1,32};)|(\[\^[^\]\s]+\]:?|\[![A-Z]+\]|\{#[\w-]+\})|(\{\{.*?\}\}+|\{%.*?%\}|\{[^{}]*\}|\$[^\s\d$](?:[^$]*[^\s$])?\$)`)
	codeTagPattern = pattern(`(?i)\A<(/?)(?:code|kbd|samp|var|tt|pre|script|style)[\s>]`)
)

// An inlineReader builds a block from its inline nodes.
type inlineReader struct {
	d       *Document
	source  []byte
	block   block
	text    strings.Builder
	done    int   // the end of the last piece's source
	pending piece // adjacent text nodes, joined before they are searched
	inCode  bool  // between tags such as <code> and </code>
}

func (r *inlineReader) readChildren(parent ast.Node, depth int, kind pieceKind) {
	for child := range parent.Children() {
		if text, ok := child.(*ast.Text); ok {
			r.readText(text, depth, kind)
			continue
		}
		r.flush()
		switch n := child.(type) {
		case *ast.CodeSpan:
			r.addCode(n.Value.Str(r.source), depth)
		case *ast.AutoLink:
			r.d.Links = append(r.d.Links, n.Destination.Str(r.source))
			r.add(opaque, Placeholder, r.here(), depth)
		case *ast.RawHTML:
			r.readTag(n.Value.Str(r.source), depth)
		case *ast.Image:
			r.addLink(n.Destination.Str(r.source), n.Reference)
			r.readChildren(n, depth+1, fixed)
		case *ast.Link:
			r.addLink(n.Destination.Str(r.source), n.Reference)
			if n.Reference != nil && n.Reference.ReferenceLinkKind != ast.ReferenceLinkKindFull {
				r.readChildren(n, depth+1, fixed) // its text is also its label
			} else {
				r.readChildren(n, depth+1, kind)
			}
		default:
			r.readChildren(n, depth+1, kind)
		}
		r.flush()
	}
}

// here is the source of a piece whose own bytes are never needed.
func (r *inlineReader) here() edits.Range { return edits.Range{Start: r.done, End: r.done} }

func (r *inlineReader) addLink(destination string, reference *ast.ReferenceLink) {
	r.d.Links = append(r.d.Links, destination)
	if reference != nil {
		r.d.usedLabels[normalLabel(reference.Value.Str(r.source))] = true
	}
}

func (r *inlineReader) addCode(code string, depth int) {
	r.d.Code = append(r.d.Code, strings.Join(strings.Fields(code), " "))
	r.add(opaque, Placeholder, r.here(), depth)
}

func (r *inlineReader) readTag(tag string, depth int) {
	if !strings.HasPrefix(tag, "<!--") {
		r.d.Code = append(r.d.Code, strings.Join(strings.Fields(tag), " "))
	}
	if match := codeTagPattern().FindStringSubmatch(tag); match != nil {
		r.inCode = match[1] == ""
	} else if strings.HasPrefix(strings.ToLower(tag), "<br") {
		r.add(fixed, " ", r.here(), depth)
	}
}

func (r *inlineReader) readText(n *ast.Text, depth int, kind pieceKind) {
	if n.Value.IsOwned() {
		r.flush()
		r.add(fixed, n.Value.Str(r.source), r.here(), depth)
		return
	}
	index := n.Value.Index()
	if r.pending.source.Empty() || r.pending.source.End != index.Start {
		r.flush()
		r.pending = piece{kind: kind, depth: depth, source: edits.Range{Start: index.Start}}
	}
	r.pending.source.End = index.Stop
	if !n.SoftLineBreak() && !n.HardLineBreak() {
		return
	}
	r.pending.source.End = r.pending.source.Start + len(strings.TrimRight(r.pending.source.Of(r.d.text), " \t\r"))
	end := r.pending.source.End
	r.flush()
	gap := edits.Range{Start: end, End: len(r.d.text) - len(strings.TrimLeft(r.d.text[end:], " \t\r\n>"))}
	if kind == literal && !n.HardLineBreak() && !r.inCode {
		r.add(wrap, " ", gap, depth)
	} else {
		r.add(fixed, " ", gap, depth)
	}
}

// flush turns the pending text into pieces.
func (r *inlineReader) flush() {
	p := r.pending
	r.pending = piece{}
	text := p.source.Of(r.d.text)
	if r.inCode && text != "" {
		r.addCode(text, p.depth)
		return
	}
	part := func(start, end int) edits.Range {
		return edits.Range{Start: p.source.Start + start, End: p.source.Start + end}
	}
	done := 0
	if strings.ContainsAny(text, `\&[{$`) {
		for _, match := range specialPattern().FindAllStringSubmatchIndex(text, -1) {
			r.add(p.kind, text[done:match[0]], part(done, match[0]), p.depth)
			special := text[match[0]:match[1]]
			if isEscape, isExpression := match[2] >= 0, match[6] >= 0; isEscape {
				r.add(fixed, html.UnescapeString(strings.TrimPrefix(special, `\`)), part(match[0], match[1]), p.depth)
			} else if isExpression {
				r.addCode(special, p.depth)
			}
			done = match[1]
		}
	}
	r.add(p.kind, text[done:], part(done, len(text)), p.depth)
}

func (r *inlineReader) add(kind pieceKind, text string, source edits.Range, depth int) {
	if text == "" {
		return
	}
	start := r.text.Len()
	r.text.WriteString(strings.ReplaceAll(text, "\r", " ")) // the parser ends no line at a lone CR
	r.block.pieces = append(r.block.pieces, piece{kind, edits.Range{Start: start, End: r.text.Len()}, source, depth})
	r.done = source.End
}
