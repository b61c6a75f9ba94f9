package prose

import (
	"slices"
	"strings"
	"testing"

	"evaldb/internal/edits/edittest"
)

func TestRewritingRealProseLeavesMarkupAlone(t *testing.T) {
	for _, r := range edittest.Revisions(t) {
		d := Parse(r.Before, Markdown)
		lines := texts(d)
		for i, line := range lines {
			if strings.ContainsAny(line, "`<*") || strings.Contains(line, "](") || strings.Contains(line, "{{") {
				t.Errorf("%s: markup in %q", r.Name, line)
			}
			lines[i] = strings.ToUpper(line)
		}
		text, _, err := d.Restore(lines)
		after := Parse(text, Markdown)
		if err != nil || text == r.Before || !slices.Equal(after.Code, d.Code) || !slices.Equal(after.Links, d.Links) || len(after.regions) != len(d.regions) {
			t.Errorf("%s: code, links or blocks changed, or nothing did: %v", r.Name, err)
		}
	}
}
