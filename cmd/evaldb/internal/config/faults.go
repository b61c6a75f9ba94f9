// Package config reads evaldb's YAML files: materialization configs, run
// configs and the project file, evaldb.yaml.
//
// Each key is declared once, as a field of a struct; decode.go explains the tags.
// A load reports every fault that it finds, as Faults. Paths in the results are
// already joined to the folder of the file that held them, except those in a
// command.Spec, which carries that folder.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// A Position is a line of a config file, or a --set flag.
type Position struct {
	File string
	Line int // 0 for a flag or a whole file
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// A Name is a run, metric or dataset that only the database can confirm, with
// the place to point at if it cannot. An absent name has an empty Value.
type Name struct {
	Value string
	Pos   Position
}

// Values returns names without their places.
func Values(names []Name) (texts []string) {
	for _, name := range names {
		texts = append(texts, name.Value)
	}
	return texts
}

func namesOf[T any](things []T, name func(T) Name) (names []Name) {
	for _, thing := range things {
		names = append(names, name(thing))
	}
	return names
}

// A Fault is one thing wrong with a config, or worth a warning.
type Fault struct {
	Pos     Position
	Message string
	WayOut  string
}

func (f Fault) Error() string { return f.Unwrap().Error() }

func (f Fault) Unwrap() error {
	return &fault.Error{Place: f.Pos.String(), Message: f.Message, Hint: f.WayOut}
}

// Faults is the error of every load. Callers may build their own from Names.
type Faults []Fault

func (faults Faults) Unwrap() (each []error) {
	for _, f := range faults {
		each = append(each, f)
	}
	return each
}

func (faults Faults) Error() string {
	const mostShown = 50
	var texts []string
	for _, f := range faults[:min(len(faults), mostShown)] {
		texts = append(texts, f.Error())
	}
	if len(faults) > mostShown {
		texts = append(texts, fmt.Sprintf("and %d more faults", len(faults)-mostShown))
	}
	return strings.Join(texts, "\n")
}

// A loader collects the faults of one load, so reading goes on after each.
type loader struct {
	faults Faults
	seen   map[Fault]bool // a named backend is read once for each of its runs
	nodes  int            // made so far, with aliases expanded
	bytes  int            // of files read, and of scalars made
}

func (l *loader) fault(pos Position, wayOut, format string, args ...any) {
	found := Fault{Pos: pos, Message: fmt.Sprintf(format, args...), WayOut: wayOut}
	if l.seen == nil {
		l.seen = map[Fault]bool{}
	}
	if !l.seen[found] {
		l.seen[found], l.faults = true, append(l.faults, found)
	}
}

// finish returns result, or the faults in file and line order.
func finish[T any](l *loader, result T) (T, error) {
	if len(l.faults) == 0 {
		return result, nil
	}
	slices.SortStableFunc(l.faults, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	var none T
	return none, l.faults
}

// chooseFrom advises on a word that is not among known.
func chooseFrom(word string, known []string) string {
	if closest, ok := suggest.Closest(word, known); ok {
		return fmt.Sprintf("Did you mean %q?", closest)
	}
	if len(known) == 0 {
		return "Remove it"
	}
	return "Use one of: " + strings.Join(known, ", ")
}
