// Package transcript prepares spoken text for models: canonical clean-up,
// adapters, word chunking and two extractive summarizers.
//
// Canonical clean-up never removes speech, and applying it twice changes
// nothing more. Everything here is deterministic.
package transcript

import "strings"

// Version belongs in cache keys. Raise it with any change to what a rule, an
// adapter, chunking or a summarizer returns.
const Version = "1"

// Rules selects the canonical clean-up. The zero value changes nothing.
type Rules struct {
	RemoveJunkLines       bool `json:"remove_junk_lines"`
	RemoveStageDirections bool `json:"remove_stage_directions"`
	StripHeaders          bool `json:"strip_headers"`
	NormalizeWhitespace   bool `json:"normalize_whitespace"`
	// Cues are the stage directions to remove, without brackets. Nil means DefaultCues.
	Cues []string `json:"stage_directions,omitzero"`
}

// Removal is what one rule took out.
type Removal struct {
	Count   int // cues for stage directions, lines for the other rules
	Bytes   int
	Example string // the first piece removed; empty for whitespace
}

func (r *Removal) note(piece string, bytes int) {
	const longestExample = 60
	if r.Example == "" {
		r.Example = strings.Clone(strings.ToValidUTF8(piece[:min(len(piece), longestExample)], ""))
	}
	r.Count++
	r.Bytes += bytes
}

func (r *Removal) add(other Removal) {
	if r.Example == "" {
		r.Example = other.Example
	}
	r.Count += other.Count
	r.Bytes += other.Bytes
}

// Report says what cleaning did to one text or, through Add, to many.
type Report struct {
	JunkLines       Removal
	StageDirections Removal
	EmptyTurns      Removal // the second half of RemoveStageDirections
	Headers         Removal
	Whitespace      Removal
	Labels          int // turn labels that the adapter read
}

// Add sums other into r.
func (r *Report) Add(other Report) {
	r.JunkLines.add(other.JunkLines)
	r.StageDirections.add(other.StageDirections)
	r.EmptyTurns.add(other.EmptyTurns)
	r.Headers.add(other.Headers)
	r.Whitespace.add(other.Whitespace)
	r.Labels += other.Labels
}

// A Cleaner applies rules and then an adapter. It is safe for concurrent use.
type Cleaner struct {
	rules   Rules
	adapter Adapter
	cues    cueSet
}

// NewCleaner prepares rules and an adapter for any number of texts.
func NewCleaner(rules Rules, adapter Adapter) *Cleaner {
	cues := rules.Cues
	if cues == nil {
		cues = DefaultCues()
	}
	return &Cleaner{rules: rules, adapter: adapter, cues: newCueSet(cues)}
}

// Clean returns the materialized form of text, in time linear in its length.
func (c *Cleaner) Clean(text string) (string, Report) {
	var report Report
	lines := splitLines(text)
	// No pass can make work for an earlier one, which is why the whole is idempotent.
	if c.rules.RemoveStageDirections {
		lines = c.cues.removeFrom(lines, &report.StageDirections)
	}
	if c.rules.NormalizeWhitespace {
		normalizeSpaces(lines, &report.Whitespace)
	}
	if c.rules.RemoveJunkLines {
		lines = dropJunk(lines, &report.JunkLines)
	}
	if c.rules.RemoveStageDirections {
		lines = dropEmptyTurns(lines, &report.EmptyTurns)
	}
	if c.rules.StripHeaders {
		lines = dropHeaders(lines, &report.Headers)
	}
	if c.rules.NormalizeWhitespace {
		lines = dropRepeatedBlanks(lines, &report.Whitespace)
	}
	switch c.adapter.ID {
	case Dialogue:
		report.Labels = c.adapter.relabel(lines)
	case Narrative:
		lines, report.Labels = narrate(lines)
	}
	return joinLines(lines), report
}
