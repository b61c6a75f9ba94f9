package render

import (
	"cmp"
	"io"
	"strings"

	"evaldb/internal/tabular"
)

// Fact is a labelled line above or below a table.
type Fact struct{ Label, Text string }

// Facts prints labelled lines for people: aligned in a terminal, a list in Markdown.
func (o Output) Facts(facts ...Fact) error {
	if o.Format == Markdown {
		var list strings.Builder
		for _, f := range facts {
			list.WriteString("- **" + escapeMarkdown(f.Label) + "** " + escapeMarkdown(f.Text) + "\n")
		}
		_, err := io.WriteString(o.To, list.String())
		return err
	}
	labelWidth := 1 // tablewriter leaves out a column of no width
	for _, f := range facts {
		labelWidth = max(labelWidth, width(Plain(f.Label)))
	}
	g := newGrid(o.To, gap, column{width: labelWidth}, column{})
	for _, f := range facts {
		if err := g.draw(strings.Split(Plain(f.Label), "\n"), wrap(Plain(f.Text), max(narrowestText, min(cmp.Or(o.Columns, Width), Width)-labelWidth-len(gap)))); err != nil {
			return err
		}
	}
	return nil
}

// Break prints an empty line between the parts of a page.
func (o Output) Break() error {
	_, err := io.WriteString(o.To, "\n")
	return err
}

// Page is what people read of a result: facts and tables, with an empty line between them.
type Page struct{ parts []func(Output) error }

// AddFacts adds labelled lines, if there are any.
func (p *Page) AddFacts(facts ...Fact) {
	if len(facts) > 0 {
		p.parts = append(p.parts, func(o Output) error { return o.Facts(facts...) })
	}
}

// AddCommands adds lines to be copied, which are never wrapped.
func (p *Page) AddCommands(commands ...string) {
	if len(commands) == 0 {
		return
	}
	p.parts = append(p.parts, func(o Output) error {
		indent := map[Format]string{Markdown: "    "}[o.Format]
		_, err := io.WriteString(o.To, indent+strings.ReplaceAll(Plain(strings.Join(commands, "\n")), "\n", "\n"+indent)+"\n")
		return err
	})
}

// AddTable adds a table, if it has any column.
func (p *Page) AddTable(t *tabular.Table) {
	if len(t.Columns) > 0 {
		p.parts = append(p.parts, func(o Output) error { return o.Print(t) })
	}
}

// PrintPage prints a page.
func (o Output) PrintPage(p *Page) error {
	for i, part := range p.parts {
		if i > 0 {
			if err := o.Break(); err != nil {
				return err
			}
		}
		if err := part(o); err != nil {
			return err
		}
	}
	return nil
}
