package queries

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"evaldb/db"
	"evaldb/internal/fault"
	"evaldb/internal/suggest"
)

// statement is SQL without its semicolon. Its line is 0 if it is not from the query's own script.
type statement struct {
	text string
	line int
}

// plan is a query as SQLite gets it: the statements that it needs, each after those that it reads, and its own last.
type plan struct {
	query      *Query
	inFile     []string // the file's own tables and views
	stored     []string // the file's saved queries
	seen       map[string]bool
	views      []string // the built-in ones among them
	statements []statement
	calls      []call
	written    map[int]rewritten // by place in statements
	err        error
}

// planFor gathers the query's statements. Nothing is known of the file if d is nil.
func (q *Query) planFor(d *db.DB) *plan {
	p := &plan{query: q, seen: map[string]bool{}, written: map[int]rewritten{}}
	if d != nil && !q.builtin {
		if p.inFile, p.err = d.Relations(); p.err == nil {
			p.stored, p.err = AllNames(d)
		}
	}
	p.add(q.statement, true)
	return p
}

// add puts a statement after all that it reads, rewritten where evaldb's SQL is more than SQLite's.
// The file's own tables come before built-in views only in the script's own statements.
func (p *plan) add(s statement, isOwn bool) {
	t := scan(s.text)
	edits := t.adjustmentEdits()
	relations, _ := t.relations()
	for _, at := range relations {
		name, start := t.all[at].lower(), t.all[at].start
		isCalled, isQualified := t.spelling(at+1) == "(" && t.spelling(at-1) != "in", t.spelling(at-1) == "."
		saved := slices.IndexFunc(p.stored, func(saved string) bool { return strings.EqualFold(saved, name) })
		switch {
		case isCalled && db.IsTableFunction(name) && !isQualified:
			edits = append(edits, edit{start, t.all[at].end, p.defineFunction(name)})
		case isCalled && saved >= 0 && !isQualified && !db.IsBuiltIntoSQLite(name):
			edits = append(edits, p.addCall(t, at, p.stored[saved], s.line))
		case p.query.own[name] != nil || !isOwn || !slices.Contains(p.inFile, name):
			p.define(name)
		case ViewSource(name) != "" && !isQualified: // the file's own table is not hidden by a built-in view
			edits = append(edits, edit{start, start, "main."})
		}
	}
	p.written[len(p.statements)] = rewritten{s.text, edits}
	p.statements = append(p.statements, statement{t.edited(edits), s.line})
}

// define adds one of the script's own views, or else a built-in one.
func (p *plan) define(name string) {
	if p.seen[name] {
		return
	}
	p.seen[name] = true
	for _, s := range p.query.own[name] {
		// SQLite finds no fault in a view until it is read, and would blame the reader.
		if p.add(s, true); headOf(s.text).action == createsView && !p.query.builtin {
			p.statements = append(p.statements, statement{`EXPLAIN SELECT * FROM temp."` + name + `"`, ofViewBefore})
		}
	}
	if source := ViewSource(name); source != "" && p.query.own[name] == nil {
		for parameter, required := range parametersIn(source) {
			if required && !slices.Contains(p.query.paramNames(), parameter) {
				p.err = cmp.Or(p.err, fault.New("%s is a part of a saved query, and needs its parameter %s", name, parameter).WithHint(callHint))
			}
		}
		texts, _ := Split(source)
		for _, text := range texts {
			p.add(statement{text: text}, false)
		}
		p.views = append(p.views, name)
	}
}

// defineFunction returns the virtual table behind one of evaldb's table functions. Its name hides no table of the file.
func (p *plan) defineFunction(name string) string {
	table := "_" + name + "_function"
	if !p.seen[table] {
		p.seen[table], p.statements = true, append(p.statements, statement{text: "CREATE VIRTUAL TABLE temp." + table + " USING " + name})
	}
	return table
}

// ofViewBefore is the line of a statement that only checks the one before it.
const ofViewBefore = -1

const callHint = "Call a saved query with its arguments, as in: SELECT * FROM compare('old', 'new')"

func (p *plan) forSQLite() db.Query {
	var texts []string
	for _, s := range p.statements {
		texts = append(texts, s.text)
	}
	last := len(texts) - 1
	return db.Query{Setup: texts[:last], Select: texts[last]}
}

// Mistake is an error about some bytes of the SQL that was typed.
type Mistake struct {
	error
	Start, End int
}

func (m *Mistake) Unwrap() error { return m.error }

// placed makes a Mistake of an error at an offset in a statement, if that was typed and is run as it was planned, unlike in a dry run.
func (p *plan) placed(err error, at, offset int) error {
	q, s, written := p.query, p.statements[at], p.written[at]
	if !q.typed || q.depth > 0 || s.line <= 0 || s.text != scan(written.sql).edited(written.edits) {
		return err
	}
	fromItsLine := strings.SplitN(q.script, "\n", s.line)[s.line-1]
	start := len(q.script) - len(fromItsLine) + strings.Index(fromItsLine, written.sql) + min(written.offsetOf(offset), len(written.sql)-1)
	token, _ := scanToken(q.script, start)
	return &Mistake{err, start, token.end}
}

// explain adds a place and a way out to what SQLite says of a statement.
func (p *plan) explain(d *db.DB, err error) error {
	complaint, isSQLite := errors.AsType[*db.StatementError](err)
	if !isSQLite {
		return err
	}
	at := complaint.Statement
	if p.statements[at].line == ofViewBefore {
		at, complaint.Offset = at-1, -1
	}
	t := scan(p.statements[at].text)
	// SQLite points at most mistakes, and names the others.
	place := slices.IndexFunc(t.all, func(t token) bool { return t.end > complaint.Offset })
	if complaint.Offset < 0 {
		place = slices.IndexFunc(t.all, func(t token) bool { return t.kind == word && strings.EqualFold(t.text, complaint.Name) })
	}
	relations, columns, _ := d.SchemaNames()
	known, hint := slices.Concat(relations, ViewNames(), columns, db.FunctionNames()), ""
	if !slices.Contains(known, complaint.Name) {
		hint = suggest.Hint(complaint.Name, known)
	}
	if place >= 0 {
		err = p.placed(err, at, t.all[place].start)
	}
	explained := fault.At(p.query.place(p.statements[at].line, t, max(place, 0)), "%w%s", err, hint)
	if place < 0 && explained.Place != "" {
		explained.Message += ", in the statement that starts on this line"
	}
	isUnknownRelation := func(i int) bool { return t.all[i].text == complaint.Name && !slices.Contains(known, complaint.Name) }
	if read, _ := t.relations(); hint == "" && slices.ContainsFunc(read, isUnknownRelation) {
		return explained.WithHint("List the views with: evaldb sql .tables\n%s", callHint)
	}
	return explained
}

// place names the line of a token of one of the script's statements. It is empty for what was typed.
func (q *Query) place(line int, t scanned, at int) string {
	if line == 0 || q.typed || q.builtin || len(t.all) == 0 {
		return ""
	}
	return fault.Line(q.Name, line+strings.Count(t.sql[:t.all[at].start], "\n"))
}

// Show returns the query as a script that runs as it stands.
func (q *Query) Show() string { return fmt.Sprintln(strings.TrimSpace(q.script)) }

// Calls lists the saved queries that the query selects from.
func (q *Query) Calls(d *db.DB) (names []string) {
	for _, c := range q.planFor(d).calls {
		if !slices.Contains(names, c.query) {
			names = append(names, c.query)
		}
	}
	return names
}

// Views lists the built-in views that the query reads, directly or through others.
func (q *Query) Views() []string { return q.planFor(nil).views }
