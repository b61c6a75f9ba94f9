// Package rewrite turns a rewritten document into proposals that rebuild it exactly.
package rewrite

import (
	"strings"

	"evaldb/internal/edits"
	"evaldb/internal/edits/contract"
	"evaldb/internal/edits/prose"
	"evaldb/internal/edits/worddiff"
)

// Version changes whenever the same texts can give other proposals.
const Version = "1+diff." + worddiff.Version + "+prose." + prose.Version

// longLine is the length in bytes above which a line of Markdown is taken for an unwrapped paragraph.
const longLine = 200

// Proposals returns a suggestion for each word-level difference, in one proposal
// for each source line on which differences start. A long line of Markdown gets one
// for each sentence, since a reviewer must accept or reject a proposal whole.
func Proposals(source contract.Document, format prose.Format, rewritten string, note contract.Note) ([]contract.Proposal, error) {
	remaining := worddiff.Diff(source.Text, rewritten)
	var proposals []contract.Proposal
	for _, end := range groupEnds(source.Text, format) {
		count := 0
		for count < len(remaining) && remaining[count].Start < end {
			count++
		}
		if count == 0 {
			continue
		}
		proposal, err := source.Proposal(remaining[:count], note)
		if err != nil {
			return nil, err
		}
		proposals, remaining = append(proposals, proposal), remaining[count:]
	}
	return proposals, nil
}

// groupEnds returns the offset after each line or sentence. The last is past the end, where text can be added.
func groupEnds(text string, format prose.Format) []int {
	var ends []int
	var line edits.Range
	for content := range strings.SplitAfterSeq(text, "\n") {
		line = edits.Range{Start: line.End, End: line.End + len(content)}
		if format == prose.Markdown && len(content) > longLine {
			for i, sentence := range prose.Split(content) {
				if i > 0 {
					ends = append(ends, line.Start+sentence.Start)
				}
			}
		}
		ends = append(ends, line.End)
	}
	ends[len(ends)-1]++
	return ends
}
