package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"evaldb/internal/edits/prose"
)

// Addresses and code that no markup sets apart, as in plain text.
var (
	bareLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:https?://|www\.)\S*[\w/]|[\w.+-]+@\w[\w-]*(?:\.\w+)+`)
	})
	bareCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("`[^`]+`" + `|\B--[a-z][\w-]*|\b[^\W_]+_\w*[^\W_]|[\w/-]+\.(?:ya?ml|json|toml|ini|txt|md|csv|html|pdf|py|js|ts|rs|sh|exe)\b`)
	})
)

func code(passage *prose.Document, words []word) []feature {
	return verbatim(slices.Concat(passage.Code, bareCode().FindAllString(bareLink().ReplaceAllString(unusualText(words), " "), -1)))
}

func links(passage *prose.Document, words []word) []feature {
	return verbatim(slices.Concat(passage.Links, bareLink().FindAllString(unusualText(words), -1)))
}

// unusualText joins the words only if a mark within them could be part of an address or code, which spares most prose the patterns.
func unusualText(words []word) string {
	for i, w := range words {
		if strings.Contains(w.text, "_") || w.is("`") || w.is(".", "-", "/") && !at(words, i+1).spaced {
			return join(words)
		}
	}
	return ""
}

// linkChanges also fires when a heading that the document links to is reworded.
func (d *Detector) linkChanges(change prose.Change, before, after []word) difference {
	found := compareInOrder(links(change.Before, before), links(change.After, after))
	found.removed = append(found.removed, surplus(d.linkedHeadings(change.Before), d.linkedHeadings(change.After))...)
	return found
}

func anchorsOf(document *prose.Document) map[string]bool {
	anchors := map[string]bool{}
	for _, link := range document.Links {
		if strings.HasPrefix(link, "#") {
			anchors[link] = true
		}
	}
	return anchors
}

func (d *Detector) linkedHeadings(passage *prose.Document) []feature {
	if len(d.anchors) == 0 {
		return nil
	}
	var anchors []string
	for _, s := range passage.Sentences() {
		if anchor := anchorOf(s.Text); s.Heading && d.anchors[anchor] {
			anchors = append(anchors, anchor)
		}
	}
	return verbatim(anchors)
}

// anchorOf spells a heading as GitHub does in a link to it.
func anchorOf(heading string) string {
	return "#" + strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
