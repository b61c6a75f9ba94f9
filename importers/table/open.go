package table

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/importers/intake"
	"evaldb/internal/fault"
)

// opened is a table whose rows have been found, with the description of the tool that wrote it.
type opened struct {
	grid  *grid
	tool  *intake.Mapping // never nil, but may describe nothing
	about about
	// root is the file or folder that the user named.
	root string
	// path is where the rows are in a JSON file, and hasFigures says that there are scores outside them.
	path           string
	hasFigures     bool
	isJSON, isList bool
	// parts are what is recorded: one table, or one for each run that the description finds in the file.
	parts []*opened
}

func isJSON(source intake.Source) bool {
	extension := intake.Extension(source.Path)
	return strings.Contains(extension, "json") || extension == ".traj" || looksLikeJSON(source.Head) && extension != ".csv" && extension != ".tsv"
}

func open(job *intake.Job, source intake.Source, root string) (*opened, error) {
	t := &opened{root: root}
	switch head := source.Head; {
	case strings.TrimSpace(head) == "":
		return nil, fault.At(source.Path, "is empty").WithHint("Export the table again")
	case strings.HasPrefix(head, oldExcelMagic):
		return nil, fault.At(source.Path, "is an old or password-protected Excel file").WithHint("Save it as a plain .xlsx or .csv")
	case strings.HasPrefix(head, parquetMagic) && strings.ContainsRune(head, 0):
		return t, t.describe(job, func(named []string) *grid { return parquetGrid(source.Path, named) })
	case isJSON(source):
		return t, t.openJSON(job, source)
	case isTrecEval(head):
		return t, t.describe(job, func([]string) *grid { return trecGrid(source.Path) })
	case reportHeader().MatchString(head):
		return t, t.describe(job, func([]string) *grid { return reportGrid(source.Path) })
	}
	g, err := delimitedGrid(source, keyTest(job.Options), job.Note)
	if err != nil {
		return nil, err
	}
	return t, t.describe(job, func([]string) *grid { return g })
}

func (t *opened) openJSON(job *intake.Job, source intake.Source) error {
	whole, err := outlineFile(source)
	if err != nil {
		return err
	}
	m := job.Mapping
	if t.tool = job.Described; t.tool == nil && mayBeATools(job.Options) && m.Rows == "" {
		t.tool = toolOf(whole.paths(), true)
	}
	if t.tool != nil {
		m.Rows = cmp.Or(m.Rows, t.tool.Rows)
	}
	if t.tool == nil && m.Rows == "" {
		if item := loneConversation(source.Path); item != nil {
			t.isJSON, t.isList = true, true
			return t.describe(job, func(named []string) *grid { return listGrid(source.Path, []jsontext.Value{item}, named) })
		}
	}
	rows, err := whole.findRows(m, keyTest(job.Options))
	if err != nil {
		return fmt.Errorf("%s: %w", source.Path, err)
	}
	t.path, t.hasFigures, t.isJSON, t.isList = strings.Join(rows.path, "."), whole.hasFigures(), true, whole.kind == '['
	return t.describe(job, func(named []string) *grid {
		g := rows.grid(source.Path, named)
		g.isOneObject = whole.kind == '{' && rows.nesting == inLines
		return g
	})
}

// describe first looks whether a known tool wrote the table. open keeps objects whole in the columns that it is given.
func (t *opened) describe(job *intake.Job, open func(named []string) *grid) error {
	flagged := wholeColumns(job.Mapping)
	if t.tool = cmp.Or(t.tool, job.Described); t.tool == nil && mayBeATools(job.Options) {
		g := open(flagged)
		t.tool = toolOf(append(slices.Clip(g.firstNames()), "file:"+strings.ToLower(filepath.Base(g.place))), false)
	}
	t.tool = cmp.Or(t.tool, &intake.Mapping{Description: job.Description, Rows: t.path})
	named := slices.Concat(flagged, wholeColumns(*t.tool))
	g := open(named)
	abouts, err := t.readAbout(job, g.place)
	for _, a := range abouts {
		part, rows := *t, g
		part.about, part.tool = a, new(t.tool.With(intake.Mapping{HigherIsBetter: a.HigherIsBetter, LowerIsBetter: a.LowerIsBetter}))
		if a.Rows != nil {
			rows = listGrid(g.place, a.Rows, named)
		} else if files := filesBeside(g.place, a.Files...); len(files) > 0 || len(a.Files) > 0 && t.path == "" {
			rows, job.ReadElsewhere = filesGrid(g.place, files, named), true
		}
		if part.grid, err = part.change(job, rows, flagged); err != nil {
			return err
		}
		t.parts = append(t.parts, &part)
	}
	return err
}

// recordParts takes a name for a run that the file does not name. Two evaluations of one model on one task are numbered, as harness logs are.
func (t *opened) recordParts(job *intake.Job, fallback string) error {
	for _, part := range t.parts {
		own := part.about.Name
		name := own
		for number := 2; own != "" && job.Name == "" && slices.ContainsFunc(job.Entries, func(e intake.Entry) bool { return e.Name == name }); number++ {
			name = fmt.Sprintf("%s.%d", own, number)
		}
		if name != own {
			job.Note("%s: named %s, because %s is the name of another run", part.grid.place, name, own)
		}
		if err := part.record(job, cmp.Or(name, fallback)); err != nil {
			return err
		}
	}
	return nil
}

// listGrid has the rows that a program gave. Its lines count them.
func listGrid(place string, rows []jsontext.Value, named []string) *grid {
	g := &grid{place: place, files: new(slices.Repeat([]string{place}, len(rows)))}
	flat, r := newFlattener(g, named), intake.NewJSONReader(place, nil)
	g.scan = func(visit func(row) error) error {
		for i, text := range rows {
			r.Reset(place, bytes.NewReader(text))
			if err := flat.visit(r, int64(i+1), "", visit); err != nil {
				return err
			}
		}
		return nil
	}
	return g
}

// filesBeside finds the files that fit some patterns, which start from a file's folder unless they are absolute.
func filesBeside(file string, patterns ...string) (found []string) {
	folder := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(filepath.Dir(absolute(file)))
	for _, pattern := range patterns {
		if pattern = filepath.FromSlash(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(folder, pattern)
		}
		files, _ := filepath.Glob(filepath.Clean(pattern)) // a malformed pattern fits nothing
		found = append(found, files...)
	}
	return found
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return whole
}
