package intake

import "evaldb/internal/suggest"

// Some lists names for a message, with a count in place of a long tail.
func Some(names []string) string { return suggest.List(names, 12) }

// Skip tells the user that a file or folder was left out.
func (j *Job) Skip(path, why string) { j.Note("skipped %s: %s", path, why) }
