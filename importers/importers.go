// Package importers recognises an outside file or folder and records it.
package importers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/suggest"
)

// FormatNames lists the values of --from.
func FormatNames() []string {
	var names []string
	for _, format := range formats() {
		names = append(names, format.Name)
	}
	return names
}

// Import records each path in the job's transaction.
func Import(job *intake.Job, paths []string) error {
	for _, path := range paths {
		source, err := intake.NewSource(path)
		if err != nil {
			return err
		}
		format, err := formatOf(source, cmp.Or(job.From, impliedFormat(job, source)))
		if err != nil {
			return err
		}
		job.ReadsElsewhere = job.ReadsElsewhere || !slices.Contains(selfContained, format.Name)
		if err := format.Import(job, source); err != nil {
			return err
		}
	}
	return job.CheckDirections()
}

func formatOf(source intake.Source, named string) (intake.Format, error) {
	for _, format := range formats() {
		if strings.EqualFold(format.Name, named) || named == "" && format.Recognise(source) {
			return format, nil
		}
	}
	known := strings.Join(FormatNames(), ", ")
	if named != "" {
		return intake.Format{}, fmt.Errorf("unknown format %q%s\n  The formats are %s", named, suggest.Hint(named, FormatNames()), known)
	}
	return intake.Format{}, fmt.Errorf("%s: not in a format that evaldb recognises\n  Name one with --from: %s", source.Path, known)
}
