package intake

import (
	"fmt"
	"strings"
)

// Some lists names for a message, with a count in place of a long tail.
func Some(names []string) string {
	const shown = 12
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Skip tells the user that a file or folder was left out.
func (j *Job) Skip(path, why string) { j.Note("skipped %s: %s", path, why) }
