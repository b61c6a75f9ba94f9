package shell

import (
	"context"
	"io"
	"slices"
	"strings"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

var (
	commandNames = []string{".exit", ".format", ".help", ".quit", ".schema", ".tables"}
	formatNames  = []string{string(render.Table), string(render.JSON), string(render.CSV), string(render.Markdown)}
)

const help = `End a statement with ; and run it with Enter. Tab completes names. Ctrl-C stops a query.
CREATE TEMP VIEW lasts for the session. Nothing can change the file.

.tables [TEXT]    list the views, or those whose names hold TEXT
.schema [NAME]    show how one is defined, or all that the file holds, evaldb's own tables too
.format [FORMAT]  print rows as table, json, csv or markdown
.help             show this
.quit             leave, as Ctrl-D does
`

func (s *Shell) dotCommand(ctx context.Context, words []string) error {
	command, argument := strings.ToLower(words[0]), strings.Trim(strings.Join(words[1:], " "), `"'`)
	switch command {
	case ".quit", ".exit":
		return errQuit
	case ".help":
		return s.say(help)
	case ".format":
		return s.setFormat(strings.ToLower(argument))
	case ".tables":
		return s.withFile(ctx, func(d *db.DB) error { return s.listRelations(ctx, d, argument) })
	case ".schema":
		return s.withFile(ctx, func(d *db.DB) error { return s.showSchema(ctx, d, argument) })
	}
	return fault.New("no command %s%s", command, suggest.Hint(command, commandNames)).WithHint("List the commands with .help")
}

func (s *Shell) say(text string) error {
	_, err := io.WriteString(s.Out.To, render.Plain(text))
	return err
}

func (s *Shell) setFormat(name string) error {
	if name == "" {
		return s.say(string(s.Out.Format) + "\n")
	}
	if !slices.Contains(formatNames, name) {
		return fault.New("no format named %q", name).WithHint("Use one of: %s", strings.Join(formatNames, ", "))
	}
	s.Out.Format = render.Format(name)
	return nil
}

// relation is something that a statement can select from.
type relation struct {
	name, kind, source string
	private            bool // it may change with any release
}

// relations lists them in the order in which a name is looked up.
func (s *Shell) relations(ctx context.Context, d *db.DB) ([]relation, error) {
	var all []relation
	for _, name := range s.session.Names() {
		all = append(all, relation{name, "this session", s.session.Source(name), false})
	}
	for _, name := range queries.ViewNames() {
		if !slices.Contains(s.session.Names(), name) {
			all = append(all, relation{name, "temporary view", queries.ViewSource(name), false})
		}
	}
	var stored tabular.Table
	err := d.Query(ctx, db.Query{Select: "SELECT name, type, sql FROM sqlite_schema WHERE type IN ('view', 'table') ORDER BY type DESC, name"}, &stored)
	for _, row := range stored.Rows {
		all = append(all, relation{row[0].Text, row[1].Text, row[2].Text + ";\n", db.IsPrivate(row[0].Text)})
	}
	return all, err
}

func (s *Shell) listRelations(ctx context.Context, d *db.DB, part string) error {
	all, err := s.relations(ctx, d)
	if err != nil {
		return err
	}
	var facts []render.Fact
	listing := &tabular.Table{Columns: []string{"name", "kind"}}
	for _, kind := range []string{"view", "this session", "temporary view", "table"} {
		var names []string
		for _, r := range all {
			if r.kind == kind && !r.private && strings.Contains(strings.ToLower(r.name), strings.ToLower(part)) {
				names = append(names, r.name)
				listing.Add([]tabular.Cell{tabular.TextCell(r.name), tabular.TextCell(kind)})
			}
		}
		if len(names) > 0 {
			facts = append(facts, render.Fact{Label: kind, Text: strings.Join(names, ", ")})
		}
	}
	if part == "" {
		facts = append(facts, render.Fact{Label: "queries", Text: "select from a saved query, as in compare('old', 'new'), and list them with: evaldb query"})
	}
	if s.Out.Format.ForPeople() {
		return s.Out.Facts(facts...)
	}
	return s.Out.Print(listing)
}

func (s *Shell) showSchema(ctx context.Context, d *db.DB, name string) error {
	all, err := s.relations(ctx, d)
	if err != nil {
		return err
	}
	var names, sources []string
	if builtin := queries.ViewSource(strings.ToLower(name)); strings.HasPrefix(name, "_") && builtin != "" {
		all = append(all, relation{name: name, source: builtin})
	}
	for _, r := range all {
		if strings.EqualFold(r.name, name) {
			return s.say(r.source)
		}
		if names = append(names, r.name); r.kind != "temporary view" {
			sources = append(sources, r.source)
		}
	}
	if name != "" {
		return fault.New("no view or table named %q%s", name, suggest.Hint(name, names)).WithHint("List them with .tables")
	}
	return s.say(strings.Join(sources, "\n"))
}
