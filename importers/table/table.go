// Package table imports CSV, TSV, JSON, JSON Lines, Parquet and xlsx tables as
// runs, references or datasets.
//
// Each spelling is a grid of cells, which a known tool's description or --wide may reshape. A grid is read once to learn what its
// columns are, and again to record its rows, so no table is held in memory.
package table

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"evaldb/importers/intake"
	"evaldb/internal/content"
	"evaldb/internal/fault"
)

const (
	formatName = "table"

	zipMagic      = "PK\x03\x04"
	parquetMagic  = "PAR1"
	oldExcelMagic = "\xd0\xcf\x11\xe0"
)

// Format reads a table, or a folder of them.
func Format() intake.Format {
	return intake.Format{Name: formatName, Recognise: recognise, Import: importSource}
}

func recognise(source intake.Source) bool {
	if source.Info.IsDir() {
		folder, err := intake.ListFolder(source.Path)
		return err == nil && folder.Leaning() < 0
	}
	head := source.Head
	return intake.IsTableName(source.Path) || looksLikeJSON(head) || strings.HasPrefix(head, parquetMagic) ||
		strings.HasPrefix(head, zipMagic) && strings.Contains(head, "xl/") || intake.Extension(source.Path) == ".xls" ||
		!strings.ContainsRune(head, 0) && (looksDelimited(head) || isTrecEval(head))
}

func importSource(job *intake.Job, source intake.Source) error {
	if !source.Info.IsDir() {
		return importFile(job, source, intake.NameOf(source))
	}
	folder, err := intake.ListFolder(source.Path)
	if err != nil {
		return fmt.Errorf("%s: %w", source.Path, err)
	}
	job.SkipFiles(source.Path, "not tables", slices.Concat(folder.Documents, folder.Others))
	job.SkipFiles(source.Path, "hidden, or links", folder.Hidden)
	imported := false
	for _, name := range folder.Tables {
		file, err := intake.NewSource(filepath.Join(source.Path, name))
		if err == nil {
			err = importFile(job, file, strings.ReplaceAll(path.Join(path.Dir(name), intake.NameOf(file)), "/", "-"))
		}
		// Folders of results often hold their settings too.
		if errors.Is(err, errNoID) && intake.Extension(name) == ".json" {
			job.Skip(file.Path, "it has no id column")
			continue
		} else if err != nil {
			return err
		}
		imported = true
	}
	if !imported {
		return fault.At(source.Path, "holds no table with an id column").WithHint("Name that column with --id-column")
	}
	return nil
}

func importFile(job *intake.Job, source intake.Source, name string) error {
	switch head, extension := source.Head, intake.Extension(source.Path); {
	case strings.TrimSpace(head) == "":
		return fault.At(source.Path, "is empty").WithHint("Export the table again")
	case strings.HasPrefix(head, oldExcelMagic):
		return fault.At(source.Path, "is an old or password-protected Excel file").WithHint("Save it as a plain .xlsx or .csv")
	case strings.HasPrefix(head, zipMagic):
		return importWorkbook(job, source.Path, name)
	case strings.HasPrefix(head, parquetMagic) && strings.ContainsRune(head, 0):
		return importGrid(job, name, func(named []string) *grid { return parquetGrid(source.Path, named) })
	case strings.Contains(extension, "json") || looksLikeJSON(head) && extension != ".csv" && extension != ".tsv":
		rows, err := findRows(source, job.Options, job.Note)
		if err != nil {
			return err
		}
		return importGrid(job, name, func(named []string) *grid { return rows.grid(source.Path, named) })
	case isTrecEval(head):
		return importAs(job, name, trecEval.reshape(trecGrid(source.Path)), trecEval)
	}
	g, err := delimitedGrid(source, keyTest(job.Options), job.Note)
	if err != nil {
		return err
	}
	return importGrid(job, name, func([]string) *grid { return g })
}

// importGrid first looks whether a known tool wrote the table. open keeps objects whole in the columns that it is given.
func importGrid(job *intake.Job, name string, open func(named []string) *grid) error {
	named := flagged(job.Columns)
	t := toolOf(open(named).firstNames())
	if t == nil || job.As == intake.AsDataset || job.Columns.Reference != "" || job.Shape.Wide != "" {
		return importAs(job, name, open(named), &tool{})
	}
	// A column that a flag names is wanted, whatever the tool thinks of it.
	return importAs(job, name, t.reshape(open(slices.Concat(named, t.named())), named...), t)
}

func importAs(job *intake.Job, name string, g *grid, t *tool) error {
	if g.skipped > 0 {
		job.Note("%s: the header is on line %d; what is above it is left out", g.place, g.skipped+1)
	}
	l, err := observe(job, g, t, job.Columns)
	if err == nil && job.Shape.Wide != "" {
		l, err = l.lengthen()
	}
	if err == nil {
		err = l.settle()
	}
	if err != nil {
		return err
	}
	if taken := l.String(); taken != "" {
		job.Note("%s: %s", g.place, taken)
	}
	if job.Readings = append(job.Readings, l.readings()...); t.caveat != "" {
		job.Note("%s: on %s's own figure: %s", g.place, t.name, t.caveat)
	}
	header := intake.Header{Name: name, Source: g.place, Format: formatName, Settings: g.graders.settings()}
	for _, c := range l.metadata {
		if l.taken[c] == "metadata" && content.IsAmbiguous(c.name) {
			header.RunColumns = append(header.RunColumns, content.PublicName(c.name))
		}
	}
	if l.isDataset {
		return recordDataset(job, l, header)
	}
	return recordRuns(job, l, header)
}
