package render

import (
	"fmt"
	"slices"
	"strings"

	"evaldb/internal/tabular"
)

// Section is the layout of every answer that has notes: a heading, the rows without their empty columns, and each note once.
type Section struct {
	Heading []Fact
	Below   []Fact // follows the notes
	// Arrange, if set, makes the rows into tables that fit.
	Arrange func(*tabular.Table) []*tabular.Table
	Columns []string
	// Citing is the column whose first line ends in the numbers of a row's notes. The default is the last.
	Citing string
	rows   [][]tabular.Cell
	notes  [][]string
}

// Add adds a row with its notes.
func (s *Section) Add(notes []string, row ...tabular.Cell) {
	s.rows, s.notes = append(s.rows, row), append(s.notes, notes)
}

// AddSection adds a section.
func (p *Page) AddSection(s Section) {
	notes, citing := newFootnotes(s.notes), len(s.Columns)-1
	if s.Citing != "" {
		citing = slices.Index(s.Columns, s.Citing)
	}
	for i, row := range s.rows {
		if marks := notes.marks(s.notes[i]); marks != "" {
			lines := strings.Split(row[citing].String(), "\n")
			lines[0] = strings.TrimSpace(lines[0] + " " + marks)
			row[citing] = tabular.TextCell(strings.Join(lines, "\n"))
		}
	}
	tables := []*tabular.Table{{Columns: s.Columns, Rows: s.rows}}
	if s.Arrange != nil {
		tables = s.Arrange(tables[0])
	}
	p.AddFacts(s.Heading...)
	for _, table := range tables {
		p.AddTable(table.WithoutEmptyColumns())
	}
	p.AddFacts(append(notes.facts, s.Below...)...)
}

// footnotes states each of the rows' notes once.
type footnotes struct {
	facts   []Fact
	numbers map[string]int
}

// newFootnotes takes the notes of each row. One that every row has needs no number.
func newFootnotes(rows [][]string) footnotes {
	f := footnotes{numbers: map[string]int{}}
	uses := map[string]int{}
	var ordered []string
	for _, note := range slices.Concat(rows...) {
		if uses[note]++; uses[note] == 1 {
			ordered = append(ordered, note)
		}
	}
	for _, sentence := range ordered {
		label := "note"
		if uses[sentence] < len(rows) {
			f.numbers[sentence] = len(f.numbers) + 1
			label = fmt.Sprintf("[%d]", f.numbers[sentence])
		}
		f.facts = append(f.facts, Fact{Label: label, Text: sentence})
	}
	return f
}

// marks cites a row's notes in order, such as [1-3,5].
func (f footnotes) marks(row []string) string {
	var numbers []int
	for _, note := range row {
		if number := f.numbers[note]; number > 0 {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	var marks []string
	for len(numbers) > 0 {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[0]+run {
			run++
		}
		if run > 2 {
			marks, numbers = append(marks, fmt.Sprint(numbers[0], "-", numbers[run-1])), numbers[run:]
		} else {
			marks, numbers = append(marks, fmt.Sprint(numbers[0])), numbers[1:]
		}
	}
	if len(marks) == 0 {
		return ""
	}
	return "[" + strings.Join(marks, ",") + "]"
}
