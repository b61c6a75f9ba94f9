package suggest

import (
	"fmt"
	"strings"
)

// List joins names for a message. Past the first few, a count stands for the rest, unless it would stand for one.
func List(names []string, shown int) string {
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
